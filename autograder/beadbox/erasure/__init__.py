"""Finding and removing the traces of one student in a course's files. `services/erase.py` has the order of steps."""

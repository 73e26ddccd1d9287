"""Explaining a wrong answer from the student's own code. The self-check and the grader share it."""

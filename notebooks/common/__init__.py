"""Code that several lessons share. Only the `draw_*.py` modules are included in handouts.

Public names and parameters are fixed, because `upgrade` replaces this package under lessons that a teacher has edited.
"""

"""The teacher's side of beadbox: building lessons, collecting and grading submissions, and reporting."""

__version__ = "0.1.0"

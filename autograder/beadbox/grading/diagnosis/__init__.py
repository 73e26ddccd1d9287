"""Explanations of a failed task."""

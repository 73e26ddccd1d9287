"""Notebook cells, their top-level statements, and the reader for submitted files."""

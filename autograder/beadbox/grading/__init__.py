"""From the files of one submission to its result."""

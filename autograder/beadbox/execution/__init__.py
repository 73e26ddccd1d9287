"""Running submissions in isolated workers. Nothing here knows an expected answer or a score."""

"""A built lesson in memory: its reference solutions, its editions and its test suites."""

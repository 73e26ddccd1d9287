"""Building, validating and packaging authored lessons."""

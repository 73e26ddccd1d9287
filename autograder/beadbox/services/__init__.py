"""One module for each use case. A service takes plain arguments, returns data, and never prints or prompts."""

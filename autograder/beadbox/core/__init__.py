"""The course directory, settings, results, errors and file formats that every layer uses."""

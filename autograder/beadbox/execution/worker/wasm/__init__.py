"""The code that runs only inside Pyodide."""

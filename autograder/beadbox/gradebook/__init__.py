"""The gradebook, which nbgrader also reads.

`database.Gradebook` holds the connection, and its `tables/` hold the SQL. The other modules compute from its records.
"""

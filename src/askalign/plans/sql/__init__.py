"""A plan as SQL, for DuckDB to run here or for a database to run elsewhere."""

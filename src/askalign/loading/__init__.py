"""Running a plan: source rows in, checked rows out to files or a database."""

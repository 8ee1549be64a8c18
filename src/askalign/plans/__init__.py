"""A plan says how to fill a target: what it is, its file, how it is drafted, and its SQL."""

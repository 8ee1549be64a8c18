"""Where a job starts: its candidate pairs, and what is believed of them before any question."""

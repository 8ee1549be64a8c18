"""A person's review of a job."""

"""Many `match` jobs from one table, on any executor."""

from askalign.batch.jobs import Job, Outcome, Settings
from askalign.batch.runner import run
from askalign.batch.table import read_jobs

__all__ = ["Job", "Outcome", "Settings", "read_jobs", "run"]

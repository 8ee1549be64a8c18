"""Handing jobs to an executor, and collecting their outcomes."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, as_completed
from pathlib import Path

from askalign.batch.claims import release_claim
from askalign.batch.jobs import Job, Outcome, Settings
from askalign.batch.stamps import fingerprint, is_current, remove_stamps, stamp
from askalign.batch.worker import run_job
from askalign.executors import cause_of


def run(batch: Iterable[Job], settings: Settings, executor: Executor) -> Iterator[Outcome]:
    """Yield each job's outcome as it comes. No job's failure reaches another.

    Args:
        batch: The jobs, as from `read_jobs`.
        settings: What each is run with.
        executor: Where they run. `askalign.executors` has local processes and a Dask cluster.
    """
    futures = {}
    for job in batch:
        # Taken first, so that an input that changes under a running job does not pass for seen.
        before = fingerprint(job, settings)
        if is_current(job, before):
            yield Outcome(job, "skipped", "up to date")
        else:
            remove_stamps(job)
            futures[executor.submit(run_job, job, settings)] = job, before
    for future in as_completed(futures):
        job, before = futures[future]
        try:
            outcome = future.result()
        except Exception as error:  # A fault of ours, or a worker that died.
            outcome = Outcome(job, "failed", cause_of(error))
        if outcome.state == "done":
            stamp(job, before, outcome.log)
            release_claim(job, Path(outcome.log))
        yield outcome

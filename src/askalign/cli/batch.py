"""The command that runs many jobs."""

import inspect
from collections import Counter
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from askalign.cli.options import Asking, Output, Proposing, grouped
from askalign.cli.terminal import plain, say
lazy from askalign.batch import Settings, read_jobs, run
lazy from askalign.executors import Processes, cluster


def _without_single_job_options(command: Callable[..., None]) -> Callable[..., None]:
    """The table names each job's files."""
    unset = dict.fromkeys(("output", "known", "answers", "dry_run"))

    @wraps(command)
    def narrowed(**given: object) -> None:
        command(**unset, **given)

    kept = [p for p in inspect.signature(command).parameters.values() if p.name not in unset]
    narrowed.__signature__ = inspect.Signature(kept)  # type: ignore[attr-defined]
    return narrowed


@_without_single_job_options
@grouped
def batch(
    jobs: Annotated[
        Path, Argument(metavar="JOBS", help="A table with the columns source, target and output.")
    ],
    writing: Output,
    asking: Asking,
    proposing: Proposing,
    workers: Annotated[
        int, Option(metavar="N", min=1, help="Local processes. Each loads its own models.")
    ] = 2,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
) -> None:
    """Match many pairs of inputs, here or on a cluster. The budget is per job."""
    settings = Settings(vars(proposing) | asking.options(writing), writing.all, writing.dialect)
    listed, states, here = read_jobs(jobs), Counter[str](), f"{Path.cwd()}/"
    with cluster(scheduler) if scheduler else Processes(workers) as executor:
        for job, state, detail, notes, _ in run(listed, settings, executor):
            states[state] += 1
            outputs = ", ".join(output.removeprefix(here) for output in job.outputs)
            say(plain(f"{state:<8} {outputs}: {detail}"))
            for note in notes:
                say(plain(f"note: {outputs}: {note}"), err=True)
    say(", ".join(f"{states[state]:,} {state}" for state in ("done", "skipped", "failed")) + ".")
    if states["failed"]:
        raise Exit(1)

"""`askalign batch`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from askalign.cli.options import Output, grouped, without
from askalign.cli.terminal import plain, say
from askalign.loop.options import JobOptions
lazy from askalign.batch import Settings, read_jobs, run
lazy from askalign.executors import Processes, cluster


# The table names each job's files.
@without("output", "known", "answers", "dry_run")
@grouped
def batch(
    jobs: Annotated[
        Path, Argument(metavar="JOBS", help="A table with the columns source, target and output.")
    ],
    output: Output,
    options: JobOptions,
    workers: Annotated[
        int, Option(metavar="N", min=1, help="Local processes. Each loads its own models.")
    ] = 2,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
) -> None:
    """Match many pairs of inputs, here or on a cluster. The budget is per job."""
    settings = Settings(
        options.given,
        all=output.all,
        dialect=output.dialect,
        author=output.author,
        license=output.license,
    )
    table, states, here = read_jobs(jobs), Counter[str](), f"{Path.cwd()}/"
    with cluster(scheduler) if scheduler else Processes(workers) as executor:
        for job, state, detail, notes, _ in run(table, settings, executor):
            states[state] += 1
            outputs = ", ".join(file.removeprefix(here) for file in job.outputs)
            say(plain(f"{state:<8} {outputs}: {detail}"))
            for note in notes:
                say(plain(f"note: {outputs}: {note}"), err=True)
    say(", ".join(f"{states[state]:,} {state}" for state in ("done", "skipped", "failed")) + ".")
    if states["failed"]:
        raise Exit(1)

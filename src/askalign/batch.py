"""Many `match` jobs from one table, on any executor."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, as_completed
from pathlib import Path
from typing import NamedTuple

from askalign import jobs
from askalign.errors import AskalignError, InputError
from askalign.given import File
from askalign.proposal import Matching
from askalign.readers import read_rows
from askalign.writers import check_output

_NEEDED = ("source", "target", "output")


class Job(NamedTuple):
    """Each is an absolute path, a database URL, or "" for none."""

    source: str
    target: str
    known: str
    answers: str
    outputs: tuple[str, ...]


class Settings(NamedTuple):
    """What every job is run with. Each job has the whole budget to itself."""

    options: jobs.Options
    matching: Matching = Matching()
    all: bool = False
    dialect: str | None = None


class Outcome(NamedTuple):
    job: Job
    # "done", "skipped" or "failed".
    state: str
    detail: str = ""
    notes: tuple[str, ...] = ()


def read_jobs(path: File) -> list[Job]:
    """Paths count from the table's folder. Rows with the same inputs are one job."""
    header, rows, _ = read_rows(path)
    names = [name.strip().lower() for name in header]
    if not set(_NEEDED) <= set(names):
        raise InputError(f"{path}: needs a header with source, target and output")

    def located(cell: str) -> str:
        whole = not cell or "://" in cell
        return cell if whole else os.path.realpath(Path(path).parent / Path(cell).expanduser())

    outputs: dict[tuple[str, str, str, str], list[str]] = {}
    for number, row in enumerate(rows, 1):
        cells = dict(zip(names, map(str.strip, row), strict=True))
        if blank := [name for name in _NEEDED if not cells[name]]:
            raise InputError(f"{path}: job {number} has no {blank[0]}")
        source, target, known, answers = (located(cells.get(n, "")) for n in Job._fields[:4])
        outputs.setdefault((source, target, known, answers), []).append(located(cells["output"]))
    if not outputs:
        raise InputError(f"{path}: lists no jobs")

    taken = {os.path.realpath(path), *(file for inputs in outputs for file in inputs)}
    for output in (output for each in outputs.values() for output in each):
        if output in taken:
            raise InputError(f"{path}: {output} is also an input, or another row's output")
        taken.add(output)
    return [Job(*inputs, tuple(each)) for inputs, each in outputs.items()]


def run(batch: list[Job], settings: Settings, executor: Executor) -> Iterator[Outcome]:
    """Yield each job's outcome as it comes. No job's failure reaches another."""
    futures = {}
    for job in batch:
        if _finished(job, settings):
            yield Outcome(job, "skipped", "up to date")
        else:
            futures[executor.submit(_work, job, settings)] = job
    for future in as_completed(futures):
        try:
            yield future.result()
        except CancelledError:
            yield Outcome(futures[future], "failed", "the scheduler cancelled it, or is gone")
        except Exception as error:  # A fault of ours, or a worker that died.
            cause = str(error) if isinstance(error, AskalignError) else repr(error)
            yield Outcome(futures[future], "failed", cause)


def _inputs(job: Job, settings: Settings) -> list[Path]:
    named = (job.source, job.target, job.known, job.answers, settings.matching.background)
    return [
        Path(n) for n in named if n and isinstance(n, str | os.PathLike) and "://" not in str(n)
    ]


def _finished(job: Job, settings: Settings) -> bool:
    """Outputs appear whole or not at all, so their dates are the only record needed."""
    try:
        written = min(Path(output).stat().st_mtime_ns for output in job.outputs)
        files = [file for path in _inputs(job, settings) for file in (path, *path.glob("*"))]
        return all(file.stat().st_mtime_ns <= written for file in files)
    except OSError:
        return False


def _work(job: Job, settings: Settings) -> Outcome:
    """Runs on a worker, whose models stay loaded for its next job."""
    options = settings.options.copy()
    options["known"], options["answers"] = job.known or (), job.answers or None
    try:
        for output in job.outputs:
            check_output(output, inputs=_inputs(job, settings), dialect=settings.dialect)
        # If the verifier gives out, nothing is written: the job would pass for finished.
        alignment = jobs.run(job.source, job.target, settings.matching, options).alignment()
        for output in job.outputs:
            alignment.write(
                output,
                all=settings.all,
                share_values=options.get("share_values", False),
                hide_values=options.get("hide_values", ()),
                dialect=settings.dialect,
            )
    except AskalignError as error:
        return Outcome(job, "failed", str(error))
    detail = f"{len(alignment):,} matched, {alignment.expected_errors:,.1f} errors expected"
    return Outcome(job, "done", detail, alignment.notes)

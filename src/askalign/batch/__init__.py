"""Many `match` jobs from one table, on any executor."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from askalign import api
from askalign.errors import AskalignError, InputError
from askalign.loop.answer_log import default_path, digest, state_folder
from askalign.proposals.from_matchers import Matching
from askalign.readers import read_rows
from askalign.readers.mappings.given import File
from askalign.writers import check_output

_NEEDED = ("source", "target", "output")
_FROM_FILES = ("replay:", "simulate:")


class Job(NamedTuple):
    """Each is an absolute path, a database URL, or "" for none."""

    source: str
    target: str
    known: str
    answers: str
    outputs: tuple[str, ...]


class Settings(NamedTuple):
    """What every job is run with. Each job has the whole budget to itself."""

    options: api.Options
    matching: Matching = Matching()
    all: bool = False
    dialect: str | None = None


class Outcome(NamedTuple):
    job: Job
    # "done", "skipped" or "failed".
    state: str
    detail: str = ""
    notes: tuple[str, ...] = ()
    # Where the answer log of a job that is done lies, or would lie.
    log: str = ""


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

    if len({(source, target, answers) for source, target, _, answers in outputs}) < len(outputs):
        raise InputError(
            f"{path}: rows that differ only in `known` would mix their decisions in one log; "
            "give each its own file under `answers`"
        )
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
        # Taken first, so that an input that changes under a running job does not pass for seen.
        before = _fingerprint(job, settings)
        if all(_is_current(output, before) for output in job.outputs):
            yield Outcome(job, "skipped", "up to date")
        else:
            _stamp(job, None)
            futures[executor.submit(_work, job, settings)] = job, before
    for future in as_completed(futures):
        job, before = futures[future]
        try:
            outcome = future.result()
        except CancelledError:
            outcome = Outcome(job, "failed", "the scheduler cancelled it, or is gone")
        except Exception as error:  # A fault of ours, or a worker that died.
            cause = str(error) if isinstance(error, AskalignError) else repr(error)
            outcome = Outcome(job, "failed", cause)
        if outcome.state == "done":
            _stamp(job, [before, outcome.log, _version(Path(outcome.log))])
        yield outcome


def _inputs(job: Job, settings: Settings) -> list[Path]:
    """The files that a job reads, other than its log."""
    specs = settings.options.get("verifier", ())
    names = map(str, specs if isinstance(specs, list | tuple) else [specs])
    recorded = [name.partition(":")[2] for name in names if name.startswith(_FROM_FILES)]
    named = (job.source, job.target, job.known, settings.matching.background, *recorded)
    return [
        Path(n) for n in named if n and isinstance(n, str | os.PathLike) and "://" not in str(n)
    ]


def _version(file: Path) -> str:
    try:
        found = file.stat()
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns}"


def _fingerprint(job: Job, settings: Settings) -> str:
    """A digest of what the result depends on, or "" if a database or an object hides that."""
    if "://" in job.source + job.target or " at 0x" in repr(settings):
        return ""
    found = {file for path in _inputs(job, settings) for file in (path, *path.rglob("*"))}
    files = sorted(file for file in found - set(map(Path, job.outputs)) if file.is_file())
    return digest(repr([job[:4], settings, files, *map(_version, files)]))


def _stamp_path(output: str) -> Path:
    return state_folder() / "batches" / f"{digest(output)}.json"


def _stamp(job: Job, made_from: list[str] | None) -> None:
    """Record what the outputs were made from. Without the record, the job merely runs again."""
    with suppress(OSError):
        for path in map(_stamp_path, job.outputs):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(made_from))


def _is_current(output: str, fingerprint: str) -> bool:
    with suppress(OSError, TypeError, ValueError):
        made_from, log, version = json.loads(_stamp_path(output).read_text())
        unchanged = (made_from, version) == (fingerprint, _version(Path(log)))
        return bool(fingerprint) and unchanged and Path(output).is_file()
    return False


def _work(job: Job, settings: Settings) -> Outcome:
    """Runs on a worker, whose models stay loaded for its next job."""
    options = settings.options.copy()
    options["known"], options["answers"] = job.known or (), job.answers or None
    try:
        for output in job.outputs:
            check_output(
                output, inputs=[*_inputs(job, settings), job.answers], dialect=settings.dialect
            )
        alignment = api.run(job.source, job.target, settings.matching, options).alignment()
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
    log = job.answers or default_path(alignment.source, alignment.target)
    return Outcome(job, "done", detail, alignment.notes, str(log))

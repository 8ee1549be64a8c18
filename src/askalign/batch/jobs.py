"""A job, what it is run with, and what came of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from askalign.loop.options import JobOptions
from askalign.readers import InputFile


class Job(NamedTuple):
    """Each is an absolute path, a database URL, or "" for none."""

    source: InputFile
    target: InputFile
    known: str
    answers: str
    outputs: tuple[str, ...]


class Settings(NamedTuple):
    """What every job is run with. Each job has the whole budget to itself."""

    # Keyword arguments of `askalign.match`.
    options: Mapping[str, Any]
    # For the outputs, as in `Alignment.write`.
    all: bool = False
    dialect: str | None = None
    author: str | None = None
    license: str | None = None


class Outcome(NamedTuple):
    job: Job
    state: Literal["done", "skipped", "failed"]
    detail: str = ""
    notes: tuple[str, ...] = ()
    # Where the answer log of a job that is done lies, or would lie.
    log: str = ""


def is_url(place: object) -> bool:
    return "://" in str(place)


def files_read(job: Job, settings: Settings) -> list[Path]:
    """The files and folders that a job reads, other than its log."""
    named = [
        Path(file) for file in (job.source, job.target, job.known) if file and not is_url(file)
    ]
    return [*named, *JobOptions(**settings.options).files]

"""Reading the table that lists the jobs."""

import os
from collections.abc import Mapping
from pathlib import Path

from askalign.batch.jobs import Job, is_url
from askalign.errors import InputError
from askalign.readers import InputFile, read_rows
from askalign.readers.terms.roles import parse_columns

_REQUIRED = ("source", "target", "output")


def read_jobs(path: str | os.PathLike[str]) -> list[Job]:
    """The jobs of a table with the columns `source`, `target` and `output`.

    Paths count from the table's folder. Rows with the same inputs are one job.
    """
    header, rows, _ = read_rows(path)
    names = ["_".join(name.lower().replace("-", " ").split()) for name in header]
    if not set(_REQUIRED) <= set(names):
        raise InputError(f"{path}: needs a header with source, target and output")
    outputs: dict[Job, list[str]] = {}
    for number, row in enumerate(rows, 1):
        cells = dict(zip(names, map(str.strip, row), strict=True))
        if blank := [name for name in _REQUIRED if not cells[name]]:
            raise InputError(f"{path}: job {number} has no {blank[0]}")
        try:
            job = _job(cells, Path(path).parent)
        except InputError as error:
            raise InputError(f"{path}: job {number}: {error}") from None
        outputs.setdefault(job._replace(outputs=()), []).extend(job.outputs)
    jobs = [job._replace(outputs=tuple(each)) for job, each in outputs.items()]
    _check(jobs, path)
    return jobs


def _job(cells: Mapping[str, str], folder: Path) -> Job:
    def located(column: str) -> str:
        cell = cells.get(column, "")
        if not cell or is_url(cell):
            return cell
        return os.path.realpath(folder / Path(cell).expanduser())

    def input_file(side: str) -> InputFile:
        roles = cells.get(f"{side}_column", "").split(";")
        return InputFile(
            located(side),
            cells.get(f"{side}_format") or None,
            header=cells.get(f"{side}_header") or None,
            separator=cells.get(f"{side}_separator") or None,
            encoding=cells.get(f"{side}_encoding") or None,
            columns=parse_columns(filter(None, map(str.strip, roles))),
            option_spelling=f"{{value}} in the column {side}_{{name}}",
        )

    return Job(
        source=input_file("source"),
        target=input_file("target"),
        known=located("known"),
        answers=located("answers"),
        outputs=(located("output"),),
    )


def _check(jobs: list[Job], path: str | os.PathLike[str]) -> None:
    if not jobs:
        raise InputError(f"{path}: lists no jobs")
    if len({(str(job.source), str(job.target), job.answers) for job in jobs}) < len(jobs):
        raise InputError(
            f"{path}: rows that differ only in `known`, or in how an input is read, would mix "
            "their decisions in one log; give each its own file under `answers`"
        )
    taken = {os.path.realpath(path)}
    for job in jobs:
        taken |= {str(job.source), str(job.target), job.known, job.answers}
    for output in (output for job in jobs for output in job.outputs):
        if output in taken:
            raise InputError(f"{path}: {output} is also an input, or another row's output")
        taken.add(output)

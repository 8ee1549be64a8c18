"""Alignment -> mapping files, SQL, a review sheet or a report. The ending picks the format."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path

from askalign.alignment import Alignment
from askalign.writers.files import check_place, ending, replacing
from askalign.writers.rows import HEADER, cell, columns
from askalign.writers.tables import write_delimited, write_table

__all__ = ["check_output", "columns", "write", "write_table"]

ENDINGS = (".tsv", ".csv")


def check_output(path: str | Path, *, inputs: Iterable[str | Path] = ()) -> None:
    """Raise InputError for an unknown ending, an unwritable place, or one of the inputs."""
    ending(Path(path), ENDINGS)
    check_place(Path(path), inputs)


def write(
    alignment: Alignment,
    path: Path,
    *,
    all: bool = False,
    share_values: bool = False,
    hide_values: Collection[str] = (),
    dialect: str | None = None,
) -> None:
    """Write the format that the file's ending names, whole or not at all."""
    check_output(path, inputs=(alignment.source.origin, alignment.target.origin))
    with replacing(path) as draft:
        table = zip(*columns(alignment, all=all).values(), strict=True)
        rows = ([cell(value) for value in row] for row in table)
        write_delimited(draft, HEADER, rows, "," if ending(path, ENDINGS) == ".csv" else "\t")

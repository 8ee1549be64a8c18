"""Plain tables, streamed, with their values unchanged."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

from askalign.writers.files import check_place, ending, replacing

Rows = Iterable[Sequence[object]]


def write_table(path: str | Path, header: Sequence[str], rows: Rows) -> None:
    """Write rows as they come, in the format that the file's ending names. None is empty."""
    path = Path(path)
    end = ending(path, (".csv", ".tsv"))
    check_place(path)
    with replacing(path) as draft:
        write_delimited(draft, header, rows, "," if end == ".csv" else "\t")


def write_delimited(
    path: Path, header: Sequence[str], rows: Rows, delimiter: str = ",", preamble: str = ""
) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(preamble)
        # Told to end lines with "\n", Python 3.11 would leave a lone "\r" in a value unquoted.
        lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
        writer = csv.writer(lines, delimiter=delimiter)
        writer.writerow(header)
        writer.writerows(rows)

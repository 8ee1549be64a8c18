"""Plain tables, streamed, with their values unchanged."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

lazy import polars as pl
lazy from xlsxwriter import Workbook
lazy from xlsxwriter.exceptions import FileCreateError

from askalign.errors import InputError
from askalign.writers.files import TABLE_ENDINGS, check_place, ending, replacing

type Rows = Iterable[Sequence[object]]

_CELLS_A_PART = 500_000


def check_table(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Raise InputError for an unknown ending, an unwritable place, or an input."""
    ending(Path(path), TABLE_ENDINGS)
    check_place(Path(path), inputs)


def write_table(path: str | Path, header: Sequence[str], rows: Rows) -> None:
    """Write rows as they come, with their values unchanged, whole or not at all.

    Args:
        path: Its ending picks the format: `.csv`, `.tsv`, `.jsonl`, `.parquet` or `.xlsx`.
        header: The columns' names.
        rows: One value for each column. None is an empty cell.

    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_table(file := Path(folder, "t.csv"), ["id", "note"], [["007", None]])
    ...     file.read_text()
    'id,note\\n007,\\n'
    """
    path = Path(path)
    end = ending(path, TABLE_ENDINGS)
    check_place(path)
    with replacing(path) as draft:
        if end == ".xlsx":
            with workbook(draft) as book:
                sheet = book.add_worksheet()
                for at, row in enumerate(chain([header], rows)):
                    put_row(path, sheet, at, row)
        elif end == ".jsonl":
            _write_json_lines(draft, header, rows)
        elif end == ".parquet":
            _write_parquet(draft, header, rows)
        else:
            write_delimited(draft, header, rows, "," if end == ".csv" else "\t")


def write_delimited(
    path: Path, header: Sequence[str], rows: Rows, delimiter: str, preamble: str = ""
) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(preamble)
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _write_json_lines(path: Path, header: Sequence[str], rows: Rows) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8") as file:
        file.writelines(encode(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def _write_parquet(path: Path, header: Sequence[str], rows: Rows) -> None:
    # Polars streams from files, not from an iterator. Every column is text: no type is guessed.
    schema, rest = dict.fromkeys(header, pl.String), iter(rows)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".askalign-") as folder:
        parts: list[Path] = []
        try:
            while (batch := list(islice(rest, 1 + _CELLS_A_PART // len(header)))) or not parts:
                parts.append(Path(folder, str(len(parts))))
                columns = list(zip(*batch, strict=True)) or None
                pl.DataFrame(columns, schema, orient="col", strict=False).write_parquet(parts[-1])
            pl.scan_parquet(parts, glob=False).sink_parquet(path)
        except pl.exceptions.ComputeError as error:
            raise OSError(str(error)) from error


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """An Excel file that keeps one row in memory, so rows must be written in order."""
    with tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        try:
            with Workbook(path, options) as book:
                yield book
        except FileCreateError as error:
            raise error.args[0] from error


def put_row(
    path: Path, sheet: Any, at: int, row: Sequence[object], styles: Sequence[object] = ()
) -> None:
    """Write floats as numbers and all else as text, never as a formula or a link."""
    for column, value in enumerate(row):
        style = styles[column : column + 1]
        text = "" if value is None else str(value)
        if not text:
            failed = sheet.write_blank(at, column, None, *style) or at >= sheet.xls_rowmax
        elif isinstance(value, float) and text not in ("nan", "inf", "-inf"):
            failed = sheet.write_number(at, column, value, *style)
        else:
            failed = sheet.write_string(at, column, text, *style)
        if failed:
            raise InputError(
                f"{path}: row {at + 1:,}, column {column + 1} does not fit: Excel holds 1,048,576 "
                "rows, 16,384 columns and 32,767 characters a cell; write .csv instead"
            )

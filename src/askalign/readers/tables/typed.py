"""Cells that have a type, from workbooks, Parquet, frames and databases, as text."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

lazy import polars as pl

from askalign.readers.tables.grid import Row


def cell_text(value: object) -> str:
    """A typed cell as it would be written in a CSV file, with no digit lost or added.

    >>> cell_text(20.0), cell_text(1.23456789012345e18), cell_text(timedelta(hours=36))
    ('20', '1234567890123450000', '36:00:00')
    """
    if type(value) is str:
        return value
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            # Past 2**53, int() spells out the binary rounding error and repr() does not.
            return str(int(value if abs(value) < 2**53 else Decimal(repr(float(value)))))
        case datetime():
            return value.isoformat()
        case timedelta():
            return _duration_text(value)
        case bytes() | memoryview():
            return value.hex()
        case list() | dict():
            return json_text(value)
    return str(value)


def _duration_text(duration: timedelta) -> str:
    hours, rest = divmod(abs(duration), timedelta(hours=1))
    minutes, seconds = divmod(rest.seconds, 60)
    fraction = f".{rest.microseconds:06}".rstrip(".0")
    return f"{'-' * (duration < timedelta())}{hours}:{minutes:02}:{seconds:02}{fraction}"


def json_text(value: object) -> str:
    """JSON in which a `Decimal` is a number with all its digits."""
    match value:
        case list():
            return f"[{', '.join(map(json_text, value))}]"
        case dict():
            pairs = (f"{json_text(str(key))}: {json_text(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        case Decimal():
            return str(value)
    return json.dumps(value, ensure_ascii=False, default=cell_text)


def encodable(text: str) -> str:
    """JSON can spell half of an emoji, which no output could hold."""
    return text.encode(errors="replace").decode()


def frame_rows(frame: Any) -> Iterator[Row]:
    """The rows of a pandas or Polars frame, without importing the other library."""
    if hasattr(frame, "iloc"):
        cells = frame.astype(object).where(frame.notna(), None)
        return ([*map(cell_text, row)] for row in cells.itertuples(index=False, name=None))
    return zip(*map(_column_texts, frame.lazy().collect()), strict=True)


def _column_texts(column: pl.Series) -> list[str]:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return [*map(cell_text, column.to_list())]
    # Polars takes a name such as `^a$` for a pattern, and its cast drops a time's fraction.
    column = column.alias("")
    texts = column.dt.to_string("%T%.f") if column.dtype == pl.Time else column.cast(pl.String)
    return texts.fill_null("").to_list()

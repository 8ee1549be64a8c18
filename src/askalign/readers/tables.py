"""Data tables: a column for each header, with values from rows sampled across the whole."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from askalign.progress import progress_bar
from askalign.readers.cells import clean, has_decimal_comma
from askalign.readers.grids import Grid, Row, cell_text, polars_rows
from askalign.readers.relational import Column, Table

SAMPLE_ROWS = 2000

T = TypeVar("T")


def sample(rows: Iterable[T], size: int = SAMPLE_ROWS) -> list[T]:
    """A uniform sample in the rows' order. Which are taken depends only on how many there are."""
    chance = random.Random(0).random
    kept: list[tuple[int, T]] = []
    for position, row in enumerate(rows):
        if position < size:
            kept.append((position, row))
        elif (slot := int(chance() * (position + 1))) < size:
            kept[slot] = position, row
    return [row for _, row in sorted(kept)]


def sampled_table(header: Row, rows: Sequence[Row]) -> Table:
    decimal_comma = has_decimal_comma([*chain.from_iterable(rows[:20])])
    table = Table("")
    columns = zip(*rows, strict=True) if rows else [()] * len(header)
    for name, cells in zip(header, columns, strict=True):
        values, type, guess = clean(cells, decimal_comma)
        table.columns.append(Column(name, type, values=values))
        if guess:
            table.notes.append(f"column {name!r}: {guess}")
    return table


def _with_progress(rows: Iterator[T]) -> Iterator[T]:
    """Only long tables pay for a progress bar."""
    yield from islice(rows, 100_000)
    for row in rows:
        yield row
        with progress_bar("Reading", None, "rows") as bar:
            for count, row in enumerate(rows, 1):
                yield row
                if not count % 1000:
                    bar.update(1000)


def data_table(grid: Grid) -> Table:
    rows = [row for _, row in sample(_with_progress(grid.rows))]
    if len(rows) > 1 and re.fullmatch(r"(grand )?totals?:?", rows[-1][0].strip().lower()):
        rows.pop()
        grid.notes.append("took no values from the row of totals")
    table = sampled_table(grid.header, rows)
    table.notes[:0] = grid.notes
    return table


def frame_table(frame: Any) -> Table:
    """A pandas or Polars frame, without importing either."""
    if hasattr(frame, "iloc"):
        part = frame.iloc[sample(range(len(frame)))].astype(object)
        typed = part.where(part.notna(), None).itertuples(index=False, name=None)
        rows: list[Row] = [[*map(cell_text, row)] for row in typed]
    else:
        frame = frame.lazy().collect()
        rows = list(polars_rows(frame[sample(range(len(frame)))])) if len(frame) else []
    return sampled_table([*map(str, frame.columns)], rows)

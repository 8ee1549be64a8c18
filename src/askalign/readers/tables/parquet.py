"""The rows of a Parquet file."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

lazy import polars as pl

from askalign.readers.files import File, reading
from askalign.readers.tables.grid import Grid, Row
from askalign.readers.tables.typed import frame_rows

# Some tens of megabytes as Python's strings.
_CELLS_PER_BATCH = 500_000
# A table with fewer rows than this many samples is as quickly read through.
_MIN_SAMPLES_TO_SPOT = 10


def parquet_grid(path: File) -> Grid:
    with reading(f"{path} (Parquet)", pl.exceptions.PolarsError):
        scan = pl.scan_parquet(Path(path).resolve(), glob=False)
        header = scan.collect_schema().names()

    def rows() -> Iterator[Row]:
        with reading(f"{path} (Parquet)", pl.exceptions.PolarsError):
            for batch in scan.collect_batches(
                chunk_size=1 + _CELLS_PER_BATCH // (len(header) or 1)
            ):
                yield from frame_rows(batch)

    return Grid(str(path), header, enumerate(rows(), 1), spot_rows=partial(_spot_rows, path, scan))


def _spot_rows(path: File, scan: pl.LazyFrame, count: int) -> list[Row] | None:
    with reading(f"{path} (Parquet)", pl.exceptions.PolarsError):
        height = scan.select(pl.len()).collect().item()
        if height < _MIN_SAMPLES_TO_SPOT * count:
            return None
        position = "\0position"  # No column has this name.
        chosen = pl.col(position).is_in(random.Random(0).sample(range(height), count))
        rows = scan.with_row_index(position).filter(chosen).drop(position)
        return [*frame_rows(rows.collect(engine="streaming"))]

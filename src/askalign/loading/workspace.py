"""The DuckDB that a run works in: limited in memory, and with no way out but its own folder."""

import csv
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import duckdb

from askalign.errors import InputError
from askalign.plans.sql.engine import literal
from askalign.plans.sql.values import sandbox

# What DuckDB may hold. With Python and its libraries, the process stays under a gigabyte.
DEFAULT_MEMORY = "512MB"
# A thread that reads and writes CSV needs about this much for its buffers.
_MEMORY_A_THREAD = 48_000_000
_UNITS = {"mb": 10**6, "gb": 10**9, "mib": 2**20, "gib": 2**30}
_ROWS_A_FETCH = 2048
# DuckDB's own limit on the bytes of one record, unless it is told of longer ones.
LINE_SIZE = 2_000_000


# What DuckDB raises for a row that it cannot read or convert.
DATA_ERRORS = (duckdb.InvalidInputException, duckdb.DataError)


def memory_bytes(memory: str) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mg]i?b)", memory.strip().lower())
    if not found or (size := float(found[1]) * _UNITS[found[2]]) < 2 * _MEMORY_A_THREAD:
        raise InputError(f"memory {memory!r}: write it as 500MB or 4GB, and allow at least 100MB")
    return int(size)


def csv_relation(path: Path, width: int, **options: object) -> str:
    """SQL that reads a delimited file as it is told to, into text columns `c0`, `c1` and so on."""

    def sql(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(sql, value))}]"
        return literal(value) if isinstance(value, str) else str(value)

    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
    fixed = {"header": False, "auto_detect": False, "strict_mode": True, "hive_partitioning": False}
    given = "".join(f", {name} = {sql(value)}" for name, value in (fixed | options).items())
    return f"read_csv({literal(str(path))}, columns = {{{columns}}}{given})"


class Workspace:
    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.connection, self.folder = connection, folder
        self._numbers = count()

    def new_name(self, kind: str) -> str:
        return f"{kind}{next(self._numbers)}"

    def new_file(self) -> Path:
        return self.folder / self.new_name("file")

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def one(self, sql: str) -> Any:
        return self.run(sql)[0][0]

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        result = self.connection.execute(sql)
        while batch := result.fetchmany(_ROWS_A_FETCH):
            yield from batch

    def read(self, rows: Iterable[Sequence[object]], width: int) -> str:
        """SQL that reads the rows as text. A file is by far DuckDB's fastest way in from Python."""
        path, longest = self.new_file(), 0
        with path.open("w", encoding="utf-8", newline="", errors="surrogatepass") as file:
            write = csv.writer(file, quoting=csv.QUOTE_NOTNULL, lineterminator="\n").writerow
            longest = max(map(write, rows), default=0)
        # A character takes up to four bytes.
        size = max(LINE_SIZE, 4 * longest + 1)
        marks = {
            "delim": ",",
            "quote": '"',
            "escape": '"',
            "new_line": "\\n",
            "compression": "none",
        }
        return csv_relation(path, width, **marks, allow_quoted_nulls=False, max_line_size=size)


@contextmanager
def workspace(
    *, near: Path | None = None, readable: Iterable[Path] = (), memory: str = DEFAULT_MEMORY
) -> Iterator[Workspace]:
    """
    Args:
        near: The output. What spills from memory goes beside it, since /tmp may be memory too.
        readable: Files that DuckDB is to read itself.
    """
    limit = memory_bytes(memory)
    beside = near and next(filter(Path.is_dir, near.resolve().parents))
    if beside and re.search(r"[*?\[]", str(beside)):
        beside = None  # DuckDB would take the path for a pattern.
    with tempfile.TemporaryDirectory(prefix=".askalign-", dir=beside) as name:
        folder = Path(name).resolve()
        connection = sandbox(
            temp_directory=str(folder / "spilt"),
            memory_limit=f"{limit}B",
            threads=min(os.process_cpu_count() or 1, limit // _MEMORY_A_THREAD),
            allowed_directories=[str(folder)],
            allowed_paths=[str(path) for path in readable],
        )
        with closing(connection):
            try:
                yield Workspace(connection, folder)
            except duckdb.OutOfMemoryException as error:
                raise InputError(f"the plan needs more memory than {memory}: allow more") from error
            except duckdb.InterruptException as error:
                raise KeyboardInterrupt from error
            except duckdb.Error as error:
                raise InputError(f"the plan cannot run: {str(error).splitlines()[0]}") from error

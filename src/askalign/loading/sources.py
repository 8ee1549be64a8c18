"""A source's rows, brought into the workspace as text."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path
from threading import Thread
from typing import Any

from askalign.errors import InputError
from askalign.loading.workspace import DATA_ERRORS, Workspace, csv_relation
from askalign.plans.tables import Table, Tables
from askalign.readers import Input, InputFile, read_schema, read_tables
from askalign.readers.databases.live import table_rows
from askalign.readers.formats import file_format
from askalign.readers.relational import distinct_ids
from askalign.readers.tables.cells import clean
from askalign.readers.tables.layout import Layout
from askalign.readers.tables.rows import TableRows
from askalign.readers.tables.typed import cell_text, frame_rows
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema

type Numbered = Iterable[tuple[int, Sequence[str | None]]]

# From this size, a plain delimited file is worth reading with DuckDB and not with our reader.
MIN_DIRECT_BYTES = 1_000_000
# Running a plan needs of the values only which columns are numbers or dates.
_HEAD_ROWS = 100
# Seconds. Most files that are not plain show it at once.
_FIRST_LOOK = 0.05
# Half of DuckDB's own, since each thread holds a few.
_BUFFER = 16_000_000


def is_url(address: object) -> bool:
    return isinstance(address, str | os.PathLike) and bool(re.match(r"[\w+]{2,}://", str(address)))


def database_address(given: Input) -> str | None:
    """The URL or the SQLite file that an input names, if it names one."""
    if not isinstance(given, str | os.PathLike):
        return None
    is_sqlite = not is_url(given) and Path(given).is_file()
    if is_url(given) or (is_sqlite and file_format(InputFile.of(given)) == "sqlite"):
        return os.fspath(given)
    return None


def database_texts(rows: Iterable[Sequence[Any]]) -> Iterator[list[str | None]]:
    def text(value: object) -> str | None:
        if isinstance(value, bytes | memoryview):
            return f"\\x{value.hex()}"  # As PostgreSQL writes and reads them.
        return None if value is None else cell_text(value)

    return ([value if type(value) is str else text(value) for value in row] for row in rows)


class _BigFile:
    """A delimited file, which DuckDB starts to read while a thread sees whether it may."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.path = layout, layout.path.resolve()
        self._is_plain = False
        self._scan = Thread(target=self._look, daemon=True)

    def _look(self) -> None:
        with suppress(InputError):  # Our own reader will then say what is wrong.
            self._is_plain = self.layout.is_plain()

    def may_be_plain(self, wait: float | None = None) -> bool:
        if self._scan.ident is None:
            self._scan.start()
        self._scan.join(wait)
        return self._scan.is_alive() or self._is_plain


@dataclass
class Source:
    """An input with rows. Each of its tables can be gone through once."""

    tables: Tables
    rows: Callable[[Table], Numbered]
    # A file cannot tell an empty text from a missing one. A database can.
    has_nulls: bool = False
    # Only some rows of each table are there, so keys cannot be followed.
    is_sample: bool = False
    files: dict[Table, _BigFile] = field(default_factory=dict)
    # One list for each table, complete once its rows have been read.
    notes: list[list[str]] = field(default_factory=list)
    _loaded: dict[Table, str] = field(default_factory=dict)

    @classmethod
    def open(cls, given: Input) -> Source:
        """Open a file, folder, database or frame. Of a Schema, there is only its sample."""
        if isinstance(given, Schema):
            return cls(Tables(given), _sampled_rows, is_sample=True)
        if address := database_address(given):
            return cls(Tables(read_schema(given)), _database_rows(address), has_nulls=True)
        if isinstance(given, str | os.PathLike):
            return _files(given)
        tables = Tables(read_schema(given))
        ids = distinct_ids([*map(str, given.columns)])
        places = [ids.index(name) for name in tables[""].columns]
        picked = ([row[at] for at in places] for row in frame_rows(given))
        return cls(tables, lambda _: enumerate(picked, 1))

    @property
    def readable(self) -> list[Path]:
        return [file.path for file in self.files.values()]

    def direct(self, table: Table) -> str | None:
        """SQL by which DuckDB reads the table's own file. Use its rows only if `was_plain`."""
        if not ((file := self.files.get(table)) and file.may_be_plain(_FIRST_LOOK)):
            return None
        layout = file.layout
        return csv_relation(
            file.path,
            len(table.columns),
            delim=layout.separator,
            quote=layout.quote,
            escape=layout.escape,
            nullstr=["", *filter(None, [layout.null])],
            skip=layout.lines_before_data,
            buffer_size=_BUFFER,
        )

    def was_plain(self, table: Table) -> bool:
        """Whether the rows that DuckDB read are those that our own reader gives."""
        return self.files[table].may_be_plain()

    def loaded(self, work: Workspace, table: Table) -> str:
        """The name of a relation with each row's number, `row`, and its cells from `c0` on."""
        if table not in self._loaded:
            self._loaded[table] = self._load(work, table)
        return self._loaded[table]

    def _load(self, work: Workspace, table: Table) -> str:
        name = work.new_name("source")
        if direct := self.direct(table):
            # Our reader pads a short row, or says what is wrong with it.
            with suppress(*DATA_ERRORS):
                work.run(f"CREATE TABLE {name}_cells AS FROM {direct}")
                if self.was_plain(table):
                    first = self.files[table].layout.lines_before_data + 1
                    numbered = f"SELECT rowid + {first} AS row, * FROM {name}_cells"
                    work.run(f"CREATE VIEW {name} AS {numbered}")
                    return name
                work.run(f"DROP TABLE {name}_cells")
        width = len(table.columns)
        relation = work.read(((*row, number) for number, row in self.rows(table)), width + 1)
        cell = "c{0}" if self.has_nulls else "NULLIF(c{0}, '') AS c{0}"
        cells = ", ".join(map(cell.format, range(width)))
        work.run(f"CREATE TABLE {name} AS SELECT c{width}::BIGINT AS row, {cells} FROM {relation}")
        return name


def _sampled_rows(table: Table) -> Numbered:
    return enumerate(zip_longest(*(column.cells for column in table.columns.values())), 1)


def _database_rows(address: str) -> Callable[[Table], Numbered]:
    on_server = is_url(address) and not address.startswith("sqlite")

    def rows(table: Table) -> Numbered:
        label = table.element.label if table.element else table.name
        names = [column.element.label for column in table.columns.values()]
        found = table_rows(
            address, label, names, namespace=table.declaration.namespace, as_text=on_server
        )
        return enumerate(database_texts(found), 1)

    return rows


def _files(path: str | os.PathLike[str]) -> Source:
    """Reading a Schema would go through every row for its sample, so the first rows stand in."""
    found = read_tables(path)
    if not found:
        raise InputError(f"{path}: has no table")
    heads = [list(islice(each.numbered_rows, _HEAD_ROWS)) for each in found]
    elements = [e for each, head in zip(found, heads, strict=True) for e in _elements(each, head)]
    real = Path(path).resolve()
    tables = Tables(Schema(Path(path).name or real.name, tuple(elements), str(real)))
    streams, files = {}, {}
    for table, each, head in zip(tables, found, heads, strict=True):
        streams[table] = chain(head, each.numbered_rows)
        if each.layout and _is_big(each.layout):
            files[table] = _BigFile(each.layout)
    return Source(tables, streams.pop, files=files, notes=[each.notes for each in found])


def _is_big(layout: Layout) -> bool:
    # DuckDB would take such a path for a pattern of files.
    is_pattern = re.search(r"[*?\[]", str(layout.path.resolve()))
    return layout.path.stat().st_size >= MIN_DIRECT_BYTES and not is_pattern


def _elements(table: TableRows, head: Sequence[tuple[int, Sequence[str]]]) -> Iterator[Element]:
    if table.name:
        yield Element(table.name, Kind.TABLE, (Name(table.name),))
    links = (Link(LinkType.PARENT, table.name),) if table.name else ()
    for at, id in enumerate(table.ids):
        cleaned = clean([row[at] for _, row in head])
        yield Element(id, Kind.COLUMN, type=cleaned.type, values=cleaned.values, links=links)

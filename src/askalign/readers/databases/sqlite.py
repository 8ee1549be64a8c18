"""SQLite files, opened read-only."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from askalign.readers.databases.samples import add_sample
from askalign.readers.files import reading
from askalign.readers.relational import Column, Reference, Table, declared_type, type_declaration
from askalign.schema import Declaration

# `pragma_table_xinfo` marks virtual and stored generated columns with these.
_GENERATED = (2, 3)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    with (
        reading(f"{path} (SQLite)", sqlite3.Error),
        closing(sqlite3.connect(f"{path.resolve(strict=True).as_uri()}?mode=ro", uri=True)) as db,
    ):
        yield db


def _select(table: str, columns: Sequence[str]) -> str:
    def quoted(name: str) -> str:
        return '"{}"'.format(name.replace('"', '""'))

    # Qualified, since SQLite takes an unknown quoted name alone for a string.
    return f"SELECT {', '.join(f't.{quoted(name)}' for name in columns)} FROM {quoted(table)} t"


def _foreign_keys(db: sqlite3.Connection, table: str) -> Iterator[Reference]:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for (_, other), rows in groupby(db.execute(query, [table]), itemgetter(0, 1)):
        _, _, columns, referenced = zip(*rows, strict=True)
        yield Reference(columns, other, referenced if all(referenced) else ())


def _declared_table(db: sqlite3.Connection, name: str) -> Table:
    table = Table(name, declaration=Declaration(dialect="sqlite"))
    table.foreign_keys += _foreign_keys(db, name)
    query = "SELECT name FROM pragma_table_xinfo(?) WHERE pk ORDER BY pk"
    table.primary_key = tuple(column for (column,) in db.execute(query, [name]))
    query = 'SELECT name, origin FROM pragma_index_list(?) WHERE "unique" AND NOT partial'
    indexes = dict(db.execute(query, [name]).fetchall())
    for index in indexes:
        columns = [c for (c,) in db.execute("SELECT name FROM pragma_index_info(?)", [index])]
        if all(columns):  # An expression has no name.
            table.unique_keys.append(tuple(columns))
    query = 'SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?)'
    for column, sql_type, not_null, default, is_key, hidden in db.execute(query, [name]):
        declaration = type_declaration(sql_type)._replace(
            default=None if str(default).upper() in ("NONE", "NULL") else default,
            # A key that needs no index of its own is the row's number.
            identity=bool(is_key) and "pk" not in indexes.values(),
            computed=hidden in _GENERATED,
        )
        table.columns.append(
            Column(
                column, declared_type(sql_type), required=bool(not_null), declaration=declaration
            )
        )
    return table


def sqlite_tables(path: Path) -> list[Table]:
    """The tables of the SQLite file at `path`, with values from a sample of their rows."""
    tables, skipped = [], []
    with _opened(path) as db:
        # A sample is only compared, so one damaged text need not stop the job.
        db.text_factory = lambda data: data.decode(errors="replace")
        query = "SELECT name, type FROM pragma_table_list WHERE name NOT GLOB 'sqlite_*' ORDER BY 1"
        for name, kind in db.execute(query).fetchall():
            if kind != "table":
                skipped.append(name)
                continue
            table = _declared_table(db, name)
            add_sample(table, db.execute(_select(name, [c.name for c in table.columns])))
            tables.append(table)
    if tables and skipped:
        tables[0].notes.append(f"skipped views and virtual tables: {', '.join(skipped)}")
    return tables


def sqlite_rows(path: Path, table: str, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Stream the named `columns` of every row of `table`, as they are stored."""
    with _opened(path) as db:
        yield from db.execute(_select(table, columns))

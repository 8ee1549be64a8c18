"""SQLite files, opened read-only."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from askalign.errors import InputError
from askalign.readers.databases.ddl import script_tables
from askalign.readers.databases.samples import add_sample
from askalign.readers.files import File, reading
from askalign.readers.relational import Column, Reference, Table, declared_type, type_declaration
from askalign.schema import Declaration

# `pragma_table_xinfo` marks virtual and stored generated columns with these.
_GENERATED = (2, 3)


@contextmanager
def _opened(path: File) -> Iterator[sqlite3.Connection]:
    with reading(f"{path} (SQLite)", sqlite3.Error):
        address = f"{Path(path).resolve(strict=True).as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as db:
            yield db


def _select(table: str, columns: Sequence[str]) -> str:
    def quoted(name: str) -> str:
        return '"{}"'.format(name.replace('"', '""'))

    # Qualified, since SQLite takes an unknown quoted name alone for a string.
    cells = ", ".join(f"t.{quoted(name)}" for name in columns)
    # An index would give the rows in an order that depends on the columns asked for.
    return f"SELECT {cells} FROM {quoted(table)} t NOT INDEXED"


def _foreign_keys(db: sqlite3.Connection, table: str) -> Iterator[Reference]:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for (_, other), rows in groupby(db.execute(query, [table]), itemgetter(0, 1)):
        _, _, columns, referenced = zip(*rows, strict=True)
        yield Reference(columns, other, referenced if all(referenced) else ())


def _defined_columns(db: sqlite3.Connection, table: str) -> dict[str, Column]:
    """The columns in the table's own DDL, since no pragma gives checks or comments."""
    (sql,) = db.execute(
        "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?", [table]
    ).fetchone()
    with suppress(InputError):
        tables, _ = script_tables(table, sql, "sqlite")
        return {column.name: column for found in tables for column in found.columns}
    return {}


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
    defined = _defined_columns(db, name)
    query = 'SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?)'
    for column, sql_type, not_null, default, is_key, hidden in db.execute(query, [name]):
        written = defined.get(column) or Column(column)
        declaration = type_declaration(sql_type)._replace(
            permitted=written.declaration.permitted if written.declaration else (),
            default=None if default is None or default.upper() == "NULL" else default,
            # A key that needs no index of its own is the row's number.
            identity=bool(is_key) and "pk" not in indexes.values(),
            computed=hidden in _GENERATED,
        )
        table.columns.append(
            Column(
                column,
                declared_type(sql_type),
                written.description,
                required=bool(not_null),
                declaration=declaration,
            )
        )
    return table


def sqlite_tables(path: File) -> list[Table]:
    """The tables of the SQLite file at `path`, with values from a sample of their rows."""
    tables, skipped = [], []
    with _opened(path) as db:
        # A sample is only compared, so one damaged text need not stop the job.
        db.text_factory = lambda data: data.decode(errors="replace")
        query = "SELECT name, type FROM pragma_table_list WHERE name NOT GLOB 'sqlite_*' ORDER BY 1"
        for name, kind in db.execute(query).fetchall():
            if kind == "table":
                tables.append(table := _declared_table(db, name))
                try:
                    add_sample(table, db.execute(_select(name, [c.name for c in table.columns])))
                except sqlite3.OperationalError as error:
                    # A column may need a function that only the file's own program has.
                    table.notes.append(f"{name}: no values read: {error}")
            elif kind != "shadow":  # Those hold the index of a virtual table.
                skipped.append(name)
    if tables and skipped:
        tables[0].notes.append(f"skipped views and virtual tables: {', '.join(skipped)}")
    return tables


def sqlite_rows(path: File, table: str, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Stream the named `columns` of every row of `table`, as they are stored."""
    with _opened(path) as db:
        yield from db.execute(_select(table, columns))

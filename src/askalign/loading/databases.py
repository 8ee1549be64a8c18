"""Checked rows, added to a database's tables in one transaction."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import batched
from pathlib import Path
from typing import Any

lazy import sqlalchemy as sa

from askalign.errors import InputError
from askalign.loading.checks import stored_type
from askalign.loading.staging import Staging, kept_name
from askalign.plans.sql.binding import BoundStep
from askalign.plans.sql.engine import POSTGRES, SQLITE, dialect_name, identifier, literal
from askalign.plans.sql.names import folded, table_path
from askalign.plans.tables import Column, Table, Tables, Type
from askalign.readers.databases.live import table_rows
from askalign.support.extras import require
lazy from askalign.readers.databases.server import connected

SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")
_ROWS_A_BATCH = 1000
_BYTES_A_BLOCK = 1 << 20
_SQLITE_TYPES = {Type.INTEGER: "INTEGER", Type.NUMBER: "NUMERIC", Type.BOOLEAN: "BOOLEAN"}
_NOW = re.compile(r"\(?(now|current_timestamp|getdate|sysdate)\b", re.IGNORECASE)
# The sequence that a column owns, or else the one that its default draws from.
_SEQUENCE = """
SELECT COALESCE(pg_get_serial_sequence(:t, :c), (
    SELECT CAST(CAST(MIN(s.seqrelid) AS regclass) AS text)
    FROM pg_attribute a
    JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
    JOIN pg_depend p ON (p.classid, p.objid) = (d.tableoid, d.oid)
    JOIN pg_sequence s ON s.seqrelid = p.refobjid
    WHERE a.attrelid = to_regclass(:t) AND a.attname = CAST(:c AS text)
        AND pg_get_expr(d.adbin, d.adrelid) ~ '^nextval[(][^()]*[)]$'
        AND CAST(a.atttypid AS regtype) IN ('smallint', 'integer', 'bigint')
))
"""


class Database:
    """A SQLite file or a server, by its path or its URL."""

    def __init__(self, address: str) -> None:
        self.address = address
        scheme, is_url, rest = address.partition("://")
        self.path: Path | None = Path(address)
        self.dialect = SQLITE
        if is_url and scheme.startswith("sqlite"):
            self.path = Path(rest.removeprefix("/").partition("?")[0])
        elif is_url:
            require("sqlalchemy", extra="database", purpose=f"writing to {scheme}://...")
            self.path, self.dialect = None, dialect_name(scheme.partition("+")[0]) or ""
        self.is_new = self.path is not None and not self.path.exists()

    def column_names(self, table: Table, columns: Sequence[Column]) -> list[str]:
        return [folded(table.stored_name(c), c.declaration.quoted, self.dialect) for c in columns]

    def held(self, table: Table, columns: Sequence[Column]) -> Iterator[tuple[Any, ...]]:
        """Some columns of the rows that a table holds."""
        if self.is_new:
            return iter(())
        *namespace, name = table_path(table, self.dialect)
        names = self.column_names(table, columns)
        return table_rows(self.address, name, names, namespace=".".join(namespace), as_text=True)

    def insert(self, staging: Staging, target: Tables) -> dict[Path, Path]:
        """Add the rows that fit. A new SQLite file is returned, to be put in its place."""
        if self.path is None:
            self._insert_on_server(staging)
            return {}
        file = staging.work.new_file() if self.is_new else self.path
        try:
            with closing(sqlite3.connect(file, autocommit=True)) as connection:
                connection.executescript("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE")
                connection.execute("PRAGMA defer_foreign_keys = ON")
                for table in target if self.is_new else ():
                    connection.execute(_create_table(table, target))
                for query in staging.queries:
                    self._insert_in_sqlite(connection, staging, query.step)
                connection.execute("COMMIT")
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: nothing was written: {error}") from error
        return {self.path: file} if self.is_new else {}

    def _insert_in_sqlite(
        self, connection: sqlite3.Connection, staging: Staging, step: BoundStep
    ) -> None:
        columns = [filling.column for filling in step.fillings.values()]
        values = ", ".join(_for_sqlite(kept_name(step.target, c.name), c) for c in columns)
        names = ", ".join(map(identifier, self.column_names(step.target, columns)))
        table, marks = (
            identifier(table_path(step.target, SQLITE)[-1]),
            ", ".join("?" * len(columns)),
        )
        rows = staging.work.stream(f"SELECT {values} {staging.rows_of(step, fitting=True)}")
        # ABORT overrules a table's own ON CONFLICT, which could drop or replace rows unseen.
        connection.executemany(f"INSERT OR ABORT INTO {table} ({names}) VALUES ({marks})", rows)

    def _insert_on_server(self, staging: Staging) -> None:
        with connected(self.address, read_only=False) as connection, connection.begin():
            for step in (query.step for query in staging.queries):
                columns = [filling.column for filling in step.fillings.values()]
                *namespace, name = table_path(step.target, self.dialect)
                names = self.column_names(step.target, columns)
                table = sa.table(name, *map(sa.column, names), schema=".".join(namespace) or None)
                kept = ", ".join(kept_name(step.target, column.name) for column in columns)
                query = f"SELECT {kept} {staging.rows_of(step, fitting=True)}"
                if connection.dialect.driver == "psycopg":
                    _copy(connection, table, staging, query)
                else:
                    for rows in batched(staging.work.stream(query), _ROWS_A_BATCH, strict=False):
                        connection.execute(
                            table.insert(), [dict(zip(names, r, strict=True)) for r in rows]
                        )
                if self.dialect == POSTGRES:
                    _advance_sequences(connection, table)


def _quoted_name(table: sa.TableClause) -> str:
    return ".".join(identifier(part) for part in (table.schema, table.name) if part)


def _copy(connection: sa.Connection, table: sa.TableClause, staging: Staging, query: str) -> None:
    """PostgreSQL's COPY: fast, takes given identities, and checks references only at its end."""
    file = staging.work.new_file()
    staging.work.run(
        f"COPY ({query}) TO {literal(str(file))} (FORMAT csv, HEADER false, FORCE_QUOTE *)"
    )
    name = _quoted_name(table)
    statement = f"COPY {name} ({', '.join(identifier(c.name) for c in table.c)}) FROM STDIN"
    cursor: Any = connection.connection.cursor()
    try:
        with (
            file.open("rb") as rows,
            cursor.copy(f"{statement} (FORMAT csv, ENCODING 'UTF8')") as copy,
        ):
            while block := rows.read(_BYTES_A_BLOCK):
                copy.write(block)
    except connection.dialect.loaded_dbapi.Error as error:
        raise InputError(
            f"{table.name}: nothing was written: {' '.join(str(error).split())}"
        ) from None


def _advance_sequences(connection: sa.Connection, table: sa.TableClause) -> None:
    """After keys have been given, the next one that PostgreSQL makes must lie beyond them."""
    name = _quoted_name(table)
    for column in table.c:
        if sequence := connection.scalar(sa.text(_SEQUENCE), {"t": name, "c": column.name}):
            own = sa.func.to_regclass(sequence)
            largest = sa.func.greatest(sa.func.max(column), sa.func.pg_sequence_last_value(own))
            connection.execute(sa.select(sa.func.setval(own, largest)).having(largest > 0))


def _for_sqlite(kept: str, column: Column) -> str:
    if re.match(r"blob|bytea|(var)?binary", column.declaration.sql_type.lower()):
        return (
            f"CASE WHEN STARTS_WITH({kept}, '\\x') THEN UNHEX({kept}[3:]) ELSE ENCODE({kept}) END"
        )
    if column.type is Type.INSTANT:
        return f"CAST({kept} AS TEXT) || ':00'"
    return kept if stored_type(column) in ("BIGINT", "BOOLEAN") else f"CAST({kept} AS TEXT)"


def _create_table(table: Table, target: Tables) -> str:
    def listed(owner: Table, names: Sequence[str]) -> str:
        return ", ".join(identifier(owner.stored_name(owner.columns[name])) for name in names)

    lines = [
        f"{listed(table, [name])} {_definition(column)}" for name, column in table.columns.items()
    ]
    for key in table.unique_keys:
        lines.append(
            f"{'PRIMARY KEY' if key == table.primary_key else 'UNIQUE'} ({listed(table, key)})"
        )
    for columns, name, referenced in table.references:
        other = target[name]
        parent = f"{identifier(table_path(other, SQLITE)[-1])} ({listed(other, referenced)})"
        lines.append(f"FOREIGN KEY ({listed(table, columns)}) REFERENCES {parent}")
    return f"CREATE TABLE {identifier(table_path(table, SQLITE)[-1])} ({', '.join(lines)})"


def _definition(column: Column) -> str:
    """A column of a new SQLite table, which drafts and checks the same when read back."""
    declared = column.declaration
    sql = _SQLITE_TYPES.get(column.type, "TEXT")
    if column.type in (Type.DATE, Type.TIME, Type.TIMESTAMP):
        sql = column.type.name
    elif column.type is Type.NUMBER and column.digits:
        sql += "({}, {})".format(*column.digits)
    elif column.type is Type.TEXT and declared.length:
        sql = f"VARCHAR({declared.length})"
    if column.constant_default:
        sql += f" DEFAULT {column.constant_default}"
    elif _NOW.match(declared.default or ""):
        sql += " DEFAULT CURRENT_TIMESTAMP"
    elif declared.fills_itself:
        return sql
    return sql + " NOT NULL" * column.needs_value

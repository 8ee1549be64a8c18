"""SQLite files and database servers: declared columns, and values from a sample of rows."""

import re
import sqlite3
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

lazy import sqlalchemy as sa
lazy from sqlalchemy import Connection

from askalign.errors import InputError
from askalign.readers.files import reading
from askalign.readers.relational import Column, Table, declared_type
from askalign.readers.tables.cells import clean
from askalign.readers.tables.data import sample, sampled_table, shortened
from askalign.readers.tables.grids import cell_text
from askalign.schema import DataType
from askalign.support.extras import require

# The most rows fetched from one table of a server.
MAX_FETCHED = 100_000
_READ_ONLY = ("postgresql", "mysql", "mariadb", "oracle")


def _fill(table: Table, rows: Iterable[Sequence[Any]]) -> None:
    cells = sample(rows, lambda row: shortened([*map(cell_text, row)]))
    data = sampled_table([column.name for column in table.columns], cells)
    table.notes += [f"{table.name}: {note}" for note in data.notes]
    for column, found in zip(table.columns, data.columns, strict=True):
        column.values = found.values or column.values
        # SQLite keeps dates as text, and so do staging tables.
        if found.type and column.type in (DataType.UNKNOWN, DataType.TEXT):
            column.type = found.type


def _noting_views(tables: list[Table], views: list[str]) -> list[Table]:
    if tables and views:
        tables[0].notes.append(f"skipped views and virtual tables: {', '.join(views)}")
    return tables


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def sqlite_tables(path: Path) -> list[Table]:
    tables, skipped = [], []
    with (
        reading(f"{path} (SQLite)", sqlite3.Error),
        closing(sqlite3.connect(f"{path.resolve(strict=True).as_uri()}?mode=ro", uri=True)) as db,
    ):
        db.text_factory = lambda data: data.decode(errors="replace")
        listed = (
            "SELECT name, type FROM pragma_table_list WHERE name NOT GLOB 'sqlite_*' ORDER BY 1"
        )
        for name, kind in db.execute(listed).fetchall():
            if kind != "table":
                skipped.append(name)
                continue
            keys = db.execute(
                'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', [name]
            )
            references = {own.lower(): (table, to or "") for own, table, to in keys}
            table = Table(name)
            for _, own, type, required, _, key, _ in db.execute(
                "SELECT * FROM pragma_table_xinfo(?)", [name]
            ):
                table.columns.append(
                    Column(
                        own,
                        declared_type(type),
                        required=bool(required),
                        key=bool(key),
                        references=references.get(own.lower()),
                    )
                )
            _fill(table, db.execute(f"SELECT * FROM {_quoted(name)}"))
            tables.append(table)
    return _noting_views(tables, skipped)


def _server_tables(connection: Connection) -> list[Table]:
    dialect = connection.dialect
    if dialect.name in _READ_ONLY:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    schemas: Sequence[str | None] = [None]
    if dialect.name in ("postgresql", "mssql"):
        names = sa.inspect(connection).get_schema_names()
        schemas = [name for name in names if name.lower() not in ("information_schema", "sys")]
    metadata = sa.MetaData()
    views = []
    for schema in schemas:
        views += sa.inspect(connection).get_view_names(schema)
        metadata.reflect(connection, schema, resolve_fks=False)

    tables = []
    for _, found in sorted(metadata.tables.items()):
        table = Table(found.name, description=found.comment or "", schema=found.schema or "")
        for c in found.columns:
            column = Column(
                c.name, declared_type(type(c.type).__name__.replace("_", " ")), c.comment or ""
            )
            column.required, column.key = not c.nullable, c.primary_key
            column.values = clean(getattr(c.type, "enums", ())).values
            for key in sorted(key.target_fullname for key in c.foreign_keys):
                column.references = key.rpartition(".")[::2]
            table.columns.append(column)
        tables.append(table)
        try:
            with connection.begin_nested():
                rows: sa.FromClause = found
                count = connection.execute(
                    sa.select(sa.func.count()).select_from(found)
                ).scalar_one()
                if count > MAX_FETCHED and dialect.name == "postgresql":
                    share = sa.func.bernoulli(50 * MAX_FETCHED / count)
                    rows = found.tablesample(share, seed=sa.literal_column("0"))
                elif count > MAX_FETCHED:
                    table.notes.append(f"{table.name}: sampled only the first {MAX_FETCHED:,} rows")
                # As text, since drivers refuse some values, such as a date of infinity.
                cells = [sa.cast(c, sa.Text) if dialect.name == "postgresql" else c for c in rows.c]
                query = sa.select(*cells).limit(MAX_FETCHED).execution_options(yield_per=1000)
                _fill(table, connection.execute(query))
        except sa.exc.ProgrammingError as error:
            table.notes.append(f"{table.name}: no values read: {str(error.orig).splitlines()[0]}")
    return _noting_views(tables, views)


def database_tables(url: str) -> tuple[str, list[Table]]:
    """The URL as it may be shown, and the tables there."""
    scheme, _, rest = url.partition("://")
    # Until the URL is parsed, any part of it could be the password.
    shown = f"{scheme}://..."
    if scheme.lower() in ("http", "https", "ftp", "s3", "file"):
        raise InputError(f"{shown}: nothing is downloaded; give the path of a local copy")
    if scheme.startswith("sqlite"):
        path = Path(rest.removeprefix("/").partition("?")[0])
        return f"sqlite:///{path.resolve()}", sqlite_tables(path)
    require("sqlalchemy", extra="database", purpose=f"reading {shown}")
    if re.search(r"(@|[?;]\w+=).*@", rest):
        raise InputError(f"{shown}: write any @ in the user name or password as %40")
    try:
        address = sa.make_url(re.sub("^postgres://", "postgresql://", url))
    except sa.exc.ArgumentError, ValueError:
        raise InputError(
            f"{shown}: write it as {scheme}://user:password@host:port/database"
        ) from None
    shown = sa.URL.create(
        address.drivername, None, None, address.host, address.port, address.database
    ).render_as_string()
    try:
        engine = sa.create_engine(address, poolclass=sa.NullPool)
        with engine.connect() as connection, warnings.catch_warnings():
            warnings.simplefilter("ignore", sa.exc.SAWarning)
            return shown, _server_tables(connection)
    except ImportError as error:
        raise InputError(f"{shown}: install the database's driver ({error})") from None
    except sa.exc.SQLAlchemyError as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        for secret in filter(
            None, (address.password, *address.normalized_query.get("password", ()))
        ):
            cause = cause.replace(secret, "***")
        raise InputError(f"{shown}: {cause}") from None

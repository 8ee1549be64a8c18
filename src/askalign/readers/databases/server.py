"""Database servers, through SQLAlchemy. No message shows a password."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from askalign.errors import InputError
from askalign.readers.databases.ddl import checked_values
from askalign.readers.databases.samples import add_sample
from askalign.readers.relational import Column, Reference, Table, declared_type, type_declaration
from askalign.schema import Declaration

# The most rows fetched from one table for a sample.
MAX_FETCHED = 100_000
_ROWS_A_FETCH = 1000
_HAVE_READ_ONLY = ("postgresql", "mysql", "mariadb", "oracle")
# Elsewhere a schema is another database or another user, which the URL did not ask for.
_HAVE_SCHEMAS = ("postgresql", "mssql")
# SQLAlchemy's names, where sqlglot has others.
_DIALECTS = {"postgresql": "postgres", "mssql": "tsql", "mariadb": "mysql"}
_POSTGRESQL_RELATIONS = """
    SELECT n.nspname, c.relname, c.relispartition, c.relkind IN ('m', 'f')
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relispartition OR c.relkind IN ('m', 'f') ORDER BY 1, 2
"""


# SQLAlchemy does not know the types of extensions, and drops the length of a domain's type.
_POSTGRESQL_TYPES = """
    SELECT n.nspname, c.relname, a.attname, CASE t.typtype
        WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
        ELSE format_type(a.atttypid, a.atttypmod) END
    FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
    JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND a.attnum > 0
"""


def _parsed(url: str) -> sa.URL:
    # Until the URL is parsed, any part of it could be the password.
    scheme, _, rest = url.partition("://")
    if re.search(r"(@|[?;]\w+=).*@", rest):
        raise InputError(f"{scheme}://...: write any @ in the user name or password as %40")
    try:
        return sa.make_url(re.sub("^postgres://", "postgresql://", url))
    except sa.exc.ArgumentError, ValueError:
        example = f"{scheme}://user:password@host:port/database"
        raise InputError(f"{scheme}://...: write it as {example}") from None


def _shown(url: sa.URL) -> str:
    public = sa.URL.create(url.drivername, host=url.host, port=url.port, database=url.database)
    return public.render_as_string()


@contextmanager
def connected(address: str, *, read_only: bool = True) -> Iterator[sa.Connection]:
    """A connection to the server at the URL `address`, whose errors become an `InputError`.

    Unless `read_only`, it may write; what it has not committed when it closes is rolled back.
    """
    url = _parsed(address)
    try:
        with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
            if read_only and connection.dialect.name in _HAVE_READ_ONLY:
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            yield connection
    except ImportError as error:
        # Without its extra, psycopg would next ask for a library of the system.
        driver = "'psycopg[binary]'" if error.name == "psycopg" else "the database's driver"
        raise InputError(f"{_shown(url)}: install {driver} ({error})") from None
    except sa.exc.SQLAlchemyError as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        for secret in filter(None, (url.password, *url.normalized_query.get("password", ()))):
            cause = cause.replace(secret, "***")
        raise InputError(f"{_shown(url)}: {cause}") from None


def _column(found: sa.Column[Any], dialect: sa.Dialect, checked: tuple[str, ...]) -> Column:
    # A domain stands for the type under it.
    kind = getattr(found.type, "data_type", found.type)
    sql_type = found.info.get("sql_type", "")
    if not sql_type and not isinstance(kind, sa.types.NullType):
        sql_type = kind.compile(dialect)
    default = getattr(found.type, "default", None)
    checked = checked or checked_values(str(getattr(found.type, "check", ""))).get("value", ())
    if isinstance(found.server_default, sa.DefaultClause):
        default = str(getattr(found.server_default.arg, "text", found.server_default.arg))
    identity = found.identity is not None or found.autoincrement is True
    declaration = type_declaration(sql_type)._replace(
        default=None if identity or re.match(r"NULL\b", default or "") else default,
        identity=identity,
        identity_always=bool(found.identity and found.identity.always),
        computed=found.computed is not None,
        permitted=checked or tuple(getattr(kind, "enums", ())),
    )
    return Column(
        str(found.name),
        declared_type(type(kind).__name__.replace("_", " ")),
        found.comment or "",
        required=not found.nullable,
        declaration=declaration,
    )


def _declared_table(found: sa.Table, dialect: sa.Dialect) -> Table:
    def names(key: sa.Index | sa.schema.ColumnCollectionConstraint) -> tuple[str, ...]:
        return tuple(str(column.name) for column in key.columns)

    schema = str(found.schema or "")
    dialect_name = _DIALECTS.get(dialect.name, dialect.name)
    checked: dict[str, tuple[str, ...]] = {}
    checks = (str(c.sqltext) for c in found.constraints if isinstance(c, sa.CheckConstraint))
    for check in sorted(checks):
        checked |= checked_values(check, dialect_name)
    table = Table(
        str(found.name),
        [
            _column(column, dialect, checked.get(column.name.lower(), ()))
            for column in found.columns
        ],
        description=found.comment or "",
        schema=schema,
        declaration=Declaration(dialect=dialect_name, namespace=schema),
        primary_key=names(found.primary_key),
    )
    for constraint in found.constraints:
        if isinstance(constraint, sa.UniqueConstraint):
            table.unique_keys.append(names(constraint))
        elif isinstance(constraint, sa.ForeignKeyConstraint):
            targets = [key.target_fullname.rpartition(".") for key in constraint.elements]
            referenced = tuple(column for _, _, column in targets)
            to = targets[0][0]
            if schema and "." not in to:  # The server leaves out its default schema.
                to = f"{dialect.default_schema_name}.{to}"
            table.foreign_keys.append(Reference(names(constraint), to, referenced))
    for index in found.indexes:
        partial = any(o.endswith("_where") and v is not None for o, v in index.kwargs.items())
        if (
            index.unique
            and not partial
            and all(isinstance(e, sa.Column) for e in index.expressions)
        ):
            table.unique_keys.append(names(index))
    # SQLAlchemy keeps them in sets.
    table.unique_keys.sort()
    table.foreign_keys.sort()
    return table


def _sample(connection: sa.Connection, found: sa.Table, table: Table) -> None:
    is_postgresql = connection.dialect.name == "postgresql"
    rows: sa.FromClause = found
    try:
        with connection.begin_nested():
            count = connection.execute(sa.select(sa.func.count()).select_from(found)).scalar_one()
            if count > MAX_FETCHED and is_postgresql:
                # A percentage that gives half the limit, so that the limit cuts nothing off.
                share = sa.func.bernoulli(50 * MAX_FETCHED / count)
                rows = found.tablesample(share, seed=sa.literal_column("0"))
            elif count > MAX_FETCHED:
                table.notes.append(f"{table.name}: sampled only the first {MAX_FETCHED:,} rows")
            # As text, since drivers refuse some values, such as a date of infinity.
            cells = [sa.cast(c, sa.Text) if is_postgresql else c for c in rows.c]
            query = sa.select(*cells).limit(MAX_FETCHED).execution_options(yield_per=_ROWS_A_FETCH)
            add_sample(table, connection.execute(query))
    except sa.exc.ProgrammingError as error:
        table.notes.append(f"{table.name}: no values read: {str(error.orig).splitlines()[0]}")


def _tables(connection: sa.Connection) -> list[Table]:
    inspector = sa.inspect(connection)
    schemas: Sequence[str | None] = [None]
    if connection.dialect.name in _HAVE_SCHEMAS:
        names = inspector.get_schema_names()
        schemas = [name for name in names if name.lower() not in ("information_schema", "sys")]
    views = [view for schema in schemas for view in inspector.get_view_names(schema)]
    # A partition's rows are read through its parent.
    partitions = set()
    if connection.dialect.name == "postgresql":
        for schema, name, is_partition, is_view in connection.execute(
            sa.text(_POSTGRESQL_RELATIONS)
        ):
            if is_partition:
                partitions.add((schema, name))
            elif is_view:
                views.append(name)

    metadata = sa.MetaData()
    for schema in schemas:
        wanted = [n for n in inspector.get_table_names(schema) if (schema, n) not in partitions]
        metadata.reflect(connection, schema, only=wanted, resolve_fks=False)
    if connection.dialect.name == "postgresql":
        for schema, name, column, sql_type in connection.execute(sa.text(_POSTGRESQL_TYPES)):
            if (reflected := metadata.tables.get(f"{schema}.{name}")) is not None:
                reflected.columns[column].info["sql_type"] = sql_type
    tables = []
    for _, found in sorted(metadata.tables.items()):
        if found.columns:
            tables.append(_declared_table(found, connection.dialect))
            _sample(connection, found, tables[-1])
    if tables and views:
        tables[0].notes.append(f"skipped views and foreign tables: {', '.join(views)}")
    return tables


def server_tables(url: str) -> tuple[str, list[Table]]:
    """`url` without its user and password, and the tables there, with sampled values."""
    with connected(url) as connection, warnings.catch_warnings():
        # It warns of each type and index that it does not know.
        warnings.simplefilter("ignore", sa.exc.SAWarning)
        return _shown(_parsed(url)), _tables(connection)


def server_rows(
    url: str, table: str, columns: Sequence[str], *, namespace: str, as_text: bool
) -> Iterator[tuple[Any, ...]]:
    """Stream the named `columns` of every row of `table`, as `live.table_rows` describes."""
    source = sa.table(table, *map(sa.column, columns), schema=namespace or None)
    with connected(url) as connection:
        cast = as_text and connection.dialect.name == "postgresql"
        query = sa.select(
            *(sa.cast(source.c[n], sa.Text) if cast else source.c[n] for n in columns)
        )
        yield from map(tuple, connection.execute(query.execution_options(yield_per=_ROWS_A_FETCH)))

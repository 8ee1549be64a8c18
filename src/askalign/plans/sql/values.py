"""From an expression's result to a value of the target column's type."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

import duckdb

from askalign.errors import InputError
from askalign.plans.numbers import NumberSpelling
from askalign.plans.plan import UNDECIDED
from askalign.plans.sql.binding import Filling
from askalign.plans.sql.dates import from_iso
from askalign.plans.sql.engine import DUCKDB, POSTGRES, SQLITE, Engine, literal, tidied
from askalign.plans.sql.expressions import ColumnSql, Tree, function_name, to_sql
from askalign.plans.sql.functions import as_boolean, number_text, plain_number
from askalign.plans.tables import DATES, NUMBERS, Type


class Result(Enum):
    """What an expression gives."""

    TEXT = auto()
    # Text that is known to be a number in SQL's spelling.
    DIGITS = auto()
    EXACT = auto()
    FLOAT = auto()
    BOOLEAN = auto()
    DATE = auto()
    TIME = auto()
    TIMESTAMP = auto()
    OTHER = auto()


class Value(NamedTuple):
    sql: str
    result: Result


_RESULTS = {
    "VARCHAR": Result.TEXT,
    "DOUBLE": Result.FLOAT,
    "FLOAT": Result.FLOAT,
    "BOOLEAN": Result.BOOLEAN,
    "DATE": Result.DATE,
    "TIME": Result.TIME,
}


def sandbox(**settings: object) -> duckdb.DuckDBPyConnection:
    """DuckDB with no way to the network, or to files other than those that `settings` allow."""
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    connection = duckdb.connect(config={**offline, "python_enable_replacements": False})
    # A long IN list would become a join, after which rows come in any order.
    fixed = {
        "TimeZone": "UTC",
        "ieee_floating_point_ops": False,
        "disabled_optimizers": "in_clause",
    }
    settings = fixed | settings
    # In this order: once access is off, no path can be allowed.
    settings |= {"enable_external_access": False, "lock_configuration": True}
    for name, value in settings.items():
        connection.execute(f"SET {name} = ?", [value])
    return connection


class Typist:
    """Asks DuckDB what expressions give, which also finds those that cannot run."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def result(self, tree: Tree) -> Result:
        if tree.key == "column":
            return Result.TEXT
        sql = to_sql(tree, Engine(), lambda *_: "cell")
        with explained():
            query = f"DESCRIBE SELECT {sql} FROM (SELECT '' AS cell)"
            type = self.connection.execute(query).fetchall()[0][1]
        if function_name(tree) == "as_number":
            return Result.DIGITS
        if type.startswith("TIMESTAMP"):
            return Result.TIMESTAMP
        if type.startswith("DECIMAL") or type.endswith(("INT", "INTEGER")):
            return Result.EXACT
        return _RESULTS.get(type, Result.OTHER)


@contextmanager
def explained() -> Iterator[None]:
    """DuckDB's complaint about an expression, as an InputError."""
    try:
        yield
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException) as error:
        complaint = str(error).splitlines()[0].partition(": ")[2]
        advice = " Source values are text: read them with as_number or as_date."
        raise InputError(complaint + advice * ("VARCHAR" in complaint)) from error


def as_text(engine: Engine, value: Value) -> str:
    """The same text in every engine: numbers have no trailing zeros, and dates are ISO 8601."""
    sql, result = value
    if result in (Result.TEXT, Result.DIGITS):
        return sql
    if result is Result.BOOLEAN:
        return f"CASE ({sql}) WHEN true THEN 'true' WHEN false THEN 'false' END"
    # Beyond 15 digits, a float's are noise. PostgreSQL drops them on the way to NUMERIC.
    if result is Result.FLOAT and engine.name == DUCKDB and engine.strict:
        return f"PRINTF('%.15g', {sql})"
    if result is Result.FLOAT and engine.name == POSTGRES:
        sql = f"CAST({sql} AS DOUBLE PRECISION)"
    if result in (Result.EXACT, Result.FLOAT):
        return number_text(engine, sql)
    return f"CAST({sql} AS TEXT)"


def evaluated(
    filling: Filling, tree: Tree, engine: Engine, typist: Typist, names: ColumnSql
) -> Value:
    """The column's expression, and then its value map."""
    value = Value(to_sql(tree, engine, names), typist.result(tree))
    if (values := filling.fill.values) is None:
        return value
    partners: dict[str | None, list[str]] = {}
    for old, new in values.items():
        if new != UNDECIDED:
            partners.setdefault(new, []).append(old)
    raw = as_text(engine, value)
    text = f"COALESCE({tidied(raw)}, '')" if "" in values else tidied(raw)
    cases = [(olds, literal(new)) for new, olds in partners.items()]
    return Value(engine.mapped(text, cases, "not in the plan's values", raw=raw), Result.TEXT)


def read_as(engine: Engine, value: Value, type: Type) -> Value:
    """A value of the right kind for a type. Text must be in SQL's own spelling to become one."""
    result = value.result
    if type in NUMBERS:
        if result is Result.BOOLEAN:
            return Value(f"CAST({value.sql} AS INTEGER)", Result.EXACT)
        if result in (Result.EXACT, Result.DIGITS):
            return value
        return Value(plain_number(engine, as_text(engine, value), NumberSpelling()), Result.DIGITS)
    if type in DATES:
        if result is Result.DATE:
            return value
        if result is Result.TIMESTAMP:
            sql = value.sql if engine.name == SQLITE else f"CAST({value.sql} AS TIMESTAMP)"
            return Value(sql, result)
        return Value(from_iso(engine, as_text(engine, value), "TIMESTAMP"), Result.TIMESTAMP)
    if type is Type.TIME and result is not Result.TIME:
        return Value(from_iso(engine, as_text(engine, value), "TIME"), Result.TIME)
    if type is Type.BOOLEAN and result is not Result.BOOLEAN:
        return Value(as_boolean(engine, as_text(engine, value)), Result.BOOLEAN)
    if type in (Type.TIME, Type.BOOLEAN):
        return value
    return Value(as_text(engine, value), Result.TEXT)


def date_or_timestamp(engine: Engine, value: Value) -> str:
    """ISO 8601 text, with a time only where there is one."""
    return engine.let(
        as_text(engine, value),
        lambda text: (
            f"CASE WHEN {text} LIKE '% 00:00:00' THEN SUBSTR({text}, 1, 10) ELSE {text} END"
        ),
    )

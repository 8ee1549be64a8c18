"""What a target column refuses, as DuckDB's SQL."""

from collections.abc import Iterator
from typing import NamedTuple

from askalign.plans.sql.engine import Engine, literal
from askalign.plans.sql.functions import has_scale
from askalign.plans.sql.values import Result, Value, as_text, date_or_timestamp
from askalign.plans.tables import MAX_DIGITS, NUMBERS, Column, Type

ENGINE = Engine(tuned=True)
_BIGINT = (-(2**63), 2**63 - 1)
_STORED = {
    Type.BOOLEAN: "BOOLEAN",
    Type.DATE: "DATE",
    Type.TIME: "TIME",
    Type.TIMESTAMP: "TIMESTAMP",
    Type.INSTANT: "TIMESTAMPTZ",
}


class Check(NamedTuple):
    fails: str
    # Reads on from the column's name.
    cause: str


def stored_type(column: Column) -> str:
    """The type in which a column's values are kept. Text, where another might lose digits."""
    if column.type is Type.INTEGER:
        return "BIGINT" if column.limits[1] < 2**63 else f"DECIMAL({MAX_DIGITS}, 0)"
    if column.type is Type.NUMBER and column.digits:
        return "DECIMAL({}, {})".format(*column.digits)
    return _STORED.get(column.type, "VARCHAR")


def stored(value: Value, column: Column) -> str:
    """SQL for the value as it is kept. NULL if it is out of range; `checks` finds the rest."""
    if column.type is Type.DATE_OR_TIMESTAMP:
        return date_or_timestamp(ENGINE, value)
    if stored_type(column) == "VARCHAR":
        return as_text(ENGINE, value)
    return f"TRY_CAST({value.sql} AS {stored_type(column)})"


def checks(value: Value, kept: str, column: Column) -> Iterator[Check]:
    """The tests of a value, given also SQL for it as it is `stored`."""
    sql, declared = value.sql, column.declaration
    if column.needs_value:
        yield Check(f"{sql} IS NULL", "is required, but empty")
    if column.type in NUMBERS and stored_type(column) != "VARCHAR":
        yield from _number_checks(value, kept, column)
    if column.type is Type.DATE and value.result is Result.TIMESTAMP:
        yield Check(f"{kept} <> {sql}", "is a date, and would lose the time of day")
    if column.type is Type.TEXT and declared.length:
        yield Check(f"LENGTH({sql}) > {declared.length}", f"is over {declared.length} characters")
    if column.type is Type.UUID:
        yield Check(f"{sql} IS NOT NULL AND TRY_CAST({sql} AS UUID) IS NULL", "is not a UUID")
    if column.type is Type.JSON:
        yield Check(f"NOT JSON_VALID({sql})", "is not JSON")
    if column.permitted:
        listed = f"[{', '.join(map(literal, column.permitted))}]"
        among = f"LIST_CONTAINS(TRY_CAST({listed} AS {stored_type(column)}[]), {kept})"
        yield Check(f"NOT {among}", "is not a permitted value")


def _number_checks(value: Value, kept: str, column: Column) -> Iterator[Check]:
    sql = value.sql
    scale = column.digits[1] if column.digits and column.type is Type.NUMBER else 0
    if value.result is Result.DIGITS:
        inexact = f"{sql} IS NOT NULL AND NOT {has_scale(sql, scale)}"
    else:
        inexact = f"{sql} <> ROUND({sql}, {scale})"
    yield Check(inexact, f"has more than {scale} decimals" if scale else "is not a whole number")
    beyond = f"({sql} IS NOT NULL AND {kept} IS NULL)"
    if column.type is Type.INTEGER and column.limits != _BIGINT:
        beyond += " OR {} NOT BETWEEN {} AND {}".format(kept, *column.limits)
    yield Check(beyond, f"is out of range for {column.declaration.sql_type or 'a whole number'}")

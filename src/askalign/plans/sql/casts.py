"""The last cast of a column in written SQL, which no checks in Python will follow."""

from askalign.plans.sql.engine import DUCKDB, POSTGRES, SQLITE, Engine
from askalign.plans.sql.functions import SQLITE_DECIMALS, exact_number
from askalign.plans.sql.values import Result, Value, date_or_timestamp
from askalign.plans.tables import DATES, NUMBERS, Column, Type

_DUCKDB_DECIMALS = 18
POSTGRES_TYPES = {
    **dict.fromkeys(NUMBERS, "NUMERIC"),
    **{type: type.name for type in (Type.BOOLEAN, Type.DATE, Type.TIME, Type.TIMESTAMP, Type.UUID)},
    Type.INSTANT: "TIMESTAMPTZ",
    Type.JSON: "JSONB",
}


def cast_to(engine: Engine, value: Value, column: Column) -> str:
    """The value in the column's type. Where a cast would round or cut it, the statement stops."""
    sql, type = value.sql, column.type
    if type in NUMBERS:
        return _number(engine, value, column)
    if type is Type.DATE_OR_TIMESTAMP:
        return date_or_timestamp(engine, value)
    if type is Type.DATE and value.result is Result.TIMESTAMP:

        def day(moment: str) -> str:
            if engine.name == SQLITE:
                date, whole = f"DATE({moment})", f"TIME({moment}) = '00:00:00'"
            else:
                date = f"CAST({moment} AS DATE)"
                whole = f"{date} = {moment}"
            failure = engine.failure(f"CAST({moment} AS TEXT)", "has a time of day", "DATE")
            return f"CASE WHEN {whole} THEN {date} ELSE {failure} END" if engine.strict else date

        return engine.let(sql, day)
    if engine.name == SQLITE:
        with_time = type in DATES and type is not Type.DATE and value.result is Result.DATE
        sql = f"DATETIME({sql})" if with_time else sql
        return f"{sql} || '+00:00'" if type is Type.INSTANT else sql
    if type in (Type.TIMESTAMP, Type.INSTANT):
        sql = sql if value.result is Result.TIMESTAMP else f"CAST({sql} AS TIMESTAMP)"
        return f"{sql} AT TIME ZONE 'UTC'" if type is Type.INSTANT else sql
    if type in (Type.UUID, Type.JSON) and engine.name == POSTGRES:
        return f"CAST({sql} AS {POSTGRES_TYPES[type]})"
    return sql


def _number(engine: Engine, value: Value, column: Column) -> str:
    scale = 0 if column.type is Type.INTEGER else column.digits[1] if column.digits else None
    sql = value.sql
    if value.result is Result.DIGITS:
        if scale is None and engine.name == DUCKDB:
            return f"CAST({sql} AS DOUBLE)"
        sql = exact_number(engine, sql, _DUCKDB_DECIMALS if engine.strict else scale or 0)
    elif engine.name == SQLITE:
        sql = f"ROUND({sql}, {SQLITE_DECIMALS})"
    if scale is None or not engine.strict:
        return sql

    def whole(number: str) -> str:
        failure = engine.failure(f"CAST({number} AS TEXT)", "would be rounded", "INTEGER")
        return f"CASE WHEN {number} = ROUND({number}, {scale}) THEN {number} ELSE {failure} END"

    checked = engine.let(sql, whole)
    return f"CAST({checked} AS BIGINT)" if column.type is Type.INTEGER else checked

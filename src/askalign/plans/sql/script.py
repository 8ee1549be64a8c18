"""A plan as SQL for a database that holds the source's tables: one statement for each step."""

import json
from contextlib import closing
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from askalign.errors import InputError
from askalign.plans.plan import UNDECIDED, Plan
from askalign.plans.sql.binding import BoundStep, Filling, KeyMap, bind, located
from askalign.plans.sql.casts import POSTGRES_TYPES, cast_to
from askalign.plans.sql.engine import (
    DUCKDB,
    POSTGRES,
    SQLITE,
    TESTED,
    Engine,
    Inexpressible,
    dialect_name,
    identifier,
    tidied,
)
from askalign.plans.sql.expressions import ColumnSql, Tree, to_sql
from askalign.plans.sql.keys import numbered
from askalign.plans.sql.names import folded, table_path
from askalign.plans.sql.values import (
    Typist,
    as_text,
    evaluated,
    read_as,
    sandbox,
)
from askalign.plans.tables import Column, Table, Tables, Type


class Script(NamedTuple):
    text: str
    # The columns that the SQL leaves NULL although the plan has a source for them, each with why.
    gaps: list[str]


def plan_script(
    plan: Plan, source: Tables, target: Tables, *, dialect: str | None = None, insert: bool = False
) -> Script:
    """The SQL that gives the rows that running the plan would.

    Args:
        dialect: One of sqlglot's. By default SQLite if either side is in it, else PostgreSQL.
        insert: Write `INSERT INTO ... SELECT`, not `SELECT` alone.
    """
    in_sqlite = SQLITE in (source.schema.dialect, target.schema.dialect)
    name = dialect_name(dialect) or (SQLITE if in_sqlite else POSTGRES)
    steps = bind(plan, source, target)
    with closing(sandbox()) as connection:
        writer = _Writer(name, steps, Typist(connection))
        blocks = [f"-- {_remark(source.schema.name)} as {_remark(target.schema.name)}, for {name}"]
        if name not in TESTED:
            blocks[0] += "\n-- In this dialect, conversions do not test how a value is spelt."
        for step in steps:
            with located(plan.name, step.name):
                blocks.append(writer.statement(step, insert=insert))
    return Script(
        "\n\n".join(blocks if steps else [*blocks, "-- No columns match."]) + "\n", writer.gaps
    )


def _remark(text: str) -> str:
    """Text for a comment: on one line, so that it cannot end the comment."""
    return json.dumps(text, ensure_ascii=False)


def output_columns(steps: list[BoundStep], table: Table) -> list[Column]:
    """A target table's columns, less those that no step fills and the database does."""
    filled = {name for step in steps if step.target is table for name in step.fillings}
    columns = table.columns.values()
    return [c for c in columns if c.name in filled or not c.declaration.fills_itself]


class _Writer:
    def __init__(self, dialect: str, steps: list[BoundStep], typist: Typist) -> None:
        self.dialect, self.steps, self.typist = dialect, steps, typist
        # Other dialects get DuckDB's SQL, translated.
        self.engine = Engine(dialect) if dialect in TESTED else Engine(strict=False)
        self.gaps: list[str] = []

    def statement(self, step: BoundStep, *, insert: bool) -> str:
        columns, lines = output_columns([step], step.target), []
        joins: list[str] = []
        for column in columns:
            value, todo = self.column(step, column, joins)
            name = self.finished(self.column_name(step.target, column))
            fill = step.fillings[column.name].fill if column.name in step.fillings else None
            if fill and not todo and "(" in fill.expression and "(" in value:
                lines.append(f"  -- {' '.join(fill.expression.split())}\n")
            comma = "" if column is columns[-1] else ","
            lines.append(f"  {value} AS {name}{comma}{f'  -- TODO: {todo}' if todo else ''}\n")
        try:
            rows = self.finished_clauses(self.clauses(step, joins))
        except Inexpressible as error:
            raise InputError(
                f"{self.dialect} cannot express its join or filter ({error})"
            ) from error
        head = f"-- into {_remark(step.target.name)}\n"
        if step.step.question:
            head += f"-- TODO: {_remark(step.step.question)}\n"
            self.gaps.append(f"{step.name}: {step.step.question}")
        if insert:
            names = ", ".join(self.finished(self.column_name(step.target, c)) for c in columns)
            head += f"INSERT INTO {self.table_name(step.target, self.dialect)} ({names})\n"
            if self.dialect == POSTGRES and any(c.declaration.identity_always for c in columns):
                head += "OVERRIDING SYSTEM VALUE\n"
        return f"{head}SELECT{' DISTINCT' * step.step.distinct}\n{''.join(lines)}{rows};"

    def column(self, step: BoundStep, column: Column, joins: list[str]) -> tuple[str, str]:
        """The column's SQL, and what is left to do about it."""
        filling = step.fillings.get(column.name)
        if filling is None:
            is_lacking = column.needs_value and column.name not in step.defaulted
            return self.null(column), "required, but no source" * is_lacking
        fill = filling.fill
        if not fill.sql:
            self.gaps.append(f"{step.name}.{column.name}: {fill.question}")
            return self.null(column), _remark(fill.question)
        if UNDECIDED in (fill.values or {}).values():
            self.gaps.append(f"{step.name}.{column.name}: stops at values that are not mapped yet")
        try:
            with located(column.name):
                if key_map := step.key_maps.get(column.name):
                    return self.finished(self.key(step, filling, key_map, joins)), ""
                return self.finished(self.value(step, filling)), ""
        except Inexpressible as error:
            why = f"{self.dialect} cannot express {fill.expression} ({error})"
            self.gaps.append(f"{step.name}.{column.name}: {why}")
            return self.null(column), _remark(why)

    def null(self, column: Column) -> str:
        # Under DISTINCT, PostgreSQL would take a bare NULL for text.
        sql_type = POSTGRES_TYPES.get(column.type) if self.dialect == POSTGRES else None
        return f"CAST(NULL AS {sql_type})" if sql_type else "NULL"

    def value(self, step: BoundStep, filling: Filling) -> str:
        tree, column = filling.tree, filling.column
        assert tree is not None
        if isinstance(tree, exp.Column) and filling.fill.values is None:
            origin = step.scope.column(tree)
            same = _stored_type(origin) is column.type and origin.digits == column.digits
            if same or (not self.engine.strict and column.type is Type.TEXT):
                return self.stored(step, tree.table, tree.name)
        value = evaluated(filling, tree, self.engine, self.typist, self.texts(step))
        return cast_to(self.engine, read_as(self.engine, value, column.type), column)

    def old_key(self, step: BoundStep, filling: Filling) -> str:
        if filling.tree is None:
            raise Inexpressible("a reference to rows that are only numbered")
        value = evaluated(filling, filling.tree, self.engine, self.typist, self.texts(step))
        return tidied(as_text(self.engine, value))

    def key(self, step: BoundStep, filling: Filling, key_map: KeyMap, joins: list[str]) -> str:
        """SQL for a new key or a reference to one, which adds a join."""
        table, key, by = key_map
        makers = [s for s in self.steps if s.target is table and key.name in s.fillings]
        if filling.tree is None and len(makers) == 1:
            return "ROW_NUMBER() OVER ()"
        old, alias = self.old_key(step, filling), f"key{len(joins) + 1}"
        if by:
            looked_up = f"CAST({self.column_name(table, by)} AS TEXT) AS old_key"
            keys = f"SELECT {looked_up}, {self.column_name(table, key)} AS new_key"
            keys += f" FROM {self.table_name(table, self.engine.name)}"
        else:
            every = (
                f"SELECT {self.old_key(s, s.fillings[key.name])} AS old_key {self.clauses(s, [])}"
                for s in makers
            )
            keys = numbered(self.engine, key_map, " UNION ALL ".join(every))
        joins.append(f"LEFT JOIN ({keys}) AS {alias} ON {alias}.old_key = {old}")
        new = f"{alias}.new_key"
        if filling.column.type is Type.TEXT:
            return f"COALESCE(CAST({new} AS TEXT), {self.engine.failure(old, 'no such key')})"
        type = "UUID" if filling.column.type is Type.UUID else "BIGINT"
        return f"COALESCE({new}, {self.engine.failure(old, 'no such key', type)})"

    def clauses(self, step: BoundStep, more_joins: list[str]) -> str:
        tables, engine = step.scope.tables, self.engine.name
        lines = [f"FROM {self.table_name(step.base, engine)} {self.alias(step, step.scope.base)}"]
        for alias, on in step.joins.items():
            table = f"{self.table_name(tables[alias], engine)} {self.alias(step, alias)}"
            lines.append(f"LEFT JOIN {table} ON {self.condition(step, on)}")
        where = [f"WHERE {self.condition(step, step.where)}"] if step.where else []
        return "\n".join([*lines, *more_joins, *where])

    def condition(self, step: BoundStep, tree: Tree) -> str:
        nodes = list(tree.walk())
        plain = all(isinstance(n, exp.And | exp.EQ | exp.Column | exp.Identifier) for n in nodes)
        types = {_stored_type(step.scope.column(n)) for n in nodes if isinstance(n, exp.Column)}
        # Keys of one type are compared as they are stored, so that their indexes serve.
        if plain and len(types) == 1:
            return to_sql(tree, self.engine, lambda table, name: self.stored(step, table, name))
        return to_sql(tree, self.engine, self.texts(step))

    def texts(self, step: BoundStep) -> ColumnSql:
        def text(table: str, name: str) -> str:
            stored, column = self.stored(step, table, name), step.scope.tables[table].columns[name]
            is_text = column.declaration.sql_type and column.type is Type.TEXT
            return stored if is_text else f"CAST({stored} AS TEXT)"

        return text

    def stored(self, step: BoundStep, alias: str, name: str) -> str:
        # Qualified, since SQLite reads an unknown quoted name alone as a string.
        table = step.scope.tables[alias]
        return f"{self.alias(step, alias)}.{self.column_name(table, table.columns[name])}"

    def alias(self, step: BoundStep, alias: str) -> str:
        position = list(step.scope.tables).index(alias)
        return identifier(f"s{position or ''}")

    def column_name(self, table: Table, column: Column) -> str:
        return identifier(
            folded(table.stored_name(column), column.declaration.quoted, self.dialect)
        )

    def table_name(self, table: Table, dialect: str) -> str:
        parts = (exp.to_identifier(part, quoted=True) for part in table_path(table, self.dialect))
        return ".".join(part.sql(dialect) for part in parts)

    def finished_clauses(self, clauses: str) -> str:
        if self.engine.strict:
            return clauses
        return self.finished(f"SELECT 1 {clauses}").removeprefix("SELECT 1 ")

    def finished(self, sql: str) -> str:
        """The SQL in the dialect that was asked for."""
        if self.engine.strict:
            return sql
        try:
            tree = sqlglot.parse_one(sql, DUCKDB)
            if unknown := tree.find(exp.Anonymous):
                raise Inexpressible(unknown.name)
            translated = tree.sql(self.dialect, unsupported_level=ErrorLevel.RAISE)
            # Where a dialect lacks a way, sqlglot writes its own name for the function.
            if "STR_TO_TIME(" in translated or "TIME_TO_STR(" in translated:
                raise Inexpressible("a date format")
            return translated
        except (SqlglotError, RecursionError) as error:
            raise Inexpressible(str(error).splitlines()[0]) from error


def _stored_type(column: Column) -> Type:
    """A source that is no database is taken to be loaded as text."""
    return column.type if column.declaration.sql_type else Type.TEXT

"""One SELECT per pair of tables, which gives a source table in a target table's columns."""

import json
from collections import Counter
from functools import cache
from pathlib import PurePath

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES, Dialect

from askalign.alignment import Alignment
from askalign.errors import InputError
from askalign.schema import Element, Kind, LinkType, Schema
from askalign.support.progress import logger

_SPELLINGS = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql", "mariadb": "mysql"}


def dialect_name(dialect: str | None) -> str | None:
    if dialect is None:
        return None
    name = _SPELLINGS.get(dialect.lower(), dialect.lower())
    if name not in DIALECT_MODULE_NAMES:
        known = ", ".join(sorted(DIALECT_MODULE_NAMES))
        raise InputError(f"SQL dialect {dialect!r} is unknown: use one of {known}")
    return name


class _Tables:
    """The tables of one side, and what SQL calls them and their columns."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.columns: dict[str, list[Element]] = {}
        for element in schema:
            if element.kind is Kind.COLUMN and not element.linked(LinkType.MEMBER):
                self.columns.setdefault(self.table_of(element), []).append(element)
        if not self.columns:
            raise InputError(f"{schema.name}: has no columns, and .sql needs tables on both sides")
        self._uses = Counter((t, c.label) for t, columns in self.columns.items() for c in columns)

    def members(self, id: str) -> list[Element]:
        return [self.schema[part] for part in self.schema[id].members]

    def table_of(self, column: Element) -> str:
        return next(iter(column.linked(LinkType.PARENT)), "")

    def table_name(self, table: str) -> list[str]:
        if not table:
            return [PurePath(self.schema.name.removesuffix(".gz")).stem]
        # Where the id is `sales.orders` and the label `orders`, the rest names the namespace.
        label = self.schema[table].label
        namespace = table.removesuffix(f".{label}")
        return [label] if namespace == table else [*namespace.split("."), label]

    def column_name(self, column: Element) -> str:
        """A repeated or blank header cannot name a column, so its id stands in."""
        table = self.table_of(column)
        if column.label and self._uses[table, column.label] == 1:
            return column.label
        return column.id.removeprefix(f"{table}.") if table else column.id


def _remark(*names: str) -> str:
    """Names for a comment: on one line, so that they cannot end it."""
    return ", ".join(json.dumps(name, ensure_ascii=False) for name in names)


def to_sql(alignment: Alignment, dialect: str | None) -> str:
    generator = Dialect.get_or_raise(dialect_name(dialect)).generator()
    source, target = _Tables(alignment.source), _Tables(alignment.target)

    @cache
    def quoted(*parts: str) -> str:
        return ".".join(generator.sql(exp.to_identifier(part, quoted=True)) for part in parts)

    # For each pair of tables and target column: its source columns, and whether it is a copy.
    fills: dict[tuple[str, str], dict[str, list[tuple[Element, bool]]]] = {}
    for pair in alignment:
        froms, intos = source.members(pair.source), target.members(pair.target)
        for origin in froms:
            for column in intos:
                fill = fills.setdefault((target.table_of(column), source.table_of(origin)), {})
                fill.setdefault(column.id, []).append((origin, len(froms) == len(intos) == 1))

    blocks = [f"-- {_remark(alignment.source.name)} as {_remark(alignment.target.name)}"]
    for (into, table), fill in sorted(fills.items()):
        lines = []
        for column in target.columns[into]:
            origins = fill.get(column.id, [])
            value, remark = "NULL", "  -- TODO: required, but no source" * column.required
            if len(origins) == 1 and origins[0][1]:
                # Qualified, since SQLite reads an unknown quoted name alone as a string.
                value, remark = quoted("s", source.column_name(origins[0][0])), ""
            elif origins:
                names = _remark(*dict.fromkeys(origin.id for origin, _ in origins))
                remark = f"  -- TODO: say how to fill this from {names}"
                logger.warning(
                    "The SQL leaves %s NULL: edit it to say how to fill it from %s.",
                    _remark(column.id),
                    names,
                )
            comma = "" if column is target.columns[into][-1] else ","
            lines.append(f"  {value} AS {quoted(target.column_name(column))}{comma}{remark}\n")
        blocks.append(
            f"-- into {_remark('.'.join(target.table_name(into)))}\nSELECT\n{''.join(lines)}"
            f"FROM {quoted(*source.table_name(table))} {quoted('s')};"
        )
    return "\n\n".join(blocks if fills else [*blocks, "-- No columns match."]) + "\n"

"""A schema as a plan sees it: tables, their keys, and what each column accepts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from askalign.errors import InputError
from askalign.schema import DataType, Declaration, Element, Kind, LinkType, Schema

_INTEGER_BITS = {"tiny": 8, "int1": 8, "small": 16, "int2": 16, "medium": 24, "int4": 32}
# In these, INT has 64 bits or more.
_WIDE_INTEGERS = ("sqlite", "snowflake", "bigquery", "oracle")
_CONSTANT = re.compile(r"\(*(-?\d+(?:\.\d+)?|true|false|'(?:[^']|'')*')\)*(::[\w .\"]+)?", re.I)
# DuckDB's widest exact number.
MAX_DIGITS = 38


class Type(StrEnum):
    """What a column holds. Each value finishes the sentence "... is not"."""

    TEXT = "text"
    INTEGER = "a whole number"
    NUMBER = "a number"
    BOOLEAN = "true or false"
    DATE = "a date"
    TIME = "a time of day"
    TIMESTAMP = "a date and time"
    INSTANT = "a date and time in UTC"
    # A dictionary's "date", which may or may not have a time.
    DATE_OR_TIMESTAMP = "a date, with or without a time"
    UUID = "a UUID"
    JSON = "JSON"


NUMBERS = (Type.INTEGER, Type.NUMBER)
DATES = (Type.DATE, Type.TIMESTAMP, Type.INSTANT, Type.DATE_OR_TIMESTAMP)

_BY_NAME = {
    Type.INSTANT: r"timestamptz|datetimeoffset|timestamp_[l]?tz|timestamp.*with (local )?time",
    Type.TIMESTAMP: r"(small)?datetime|timestamp",
    Type.DATE: r"date$",
    Type.TIME: r"time(\(\d\))?( without time zone)?$",
    Type.UUID: r"(uuid|uniqueidentifier)$",
    Type.JSON: r"jsonb?$",
}
_BY_DATA_TYPE = {
    DataType.INTEGER: Type.INTEGER,
    DataType.NUMBER: Type.NUMBER,
    DataType.BOOLEAN: Type.BOOLEAN,
    DataType.DATE: Type.DATE_OR_TIMESTAMP,
}


@dataclass(frozen=True, eq=False)
class Column:
    # What a plan calls it: its id, less its table's.
    name: str
    element: Element
    dialect: str = ""

    @cached_property
    def declaration(self) -> Declaration:
        return self.element.declaration or Declaration(nullable=not self.element.required)

    @cached_property
    def cells(self) -> tuple[str, ...]:
        """Its sampled values, as the input spells them."""
        values = self.element.values
        return () if values.permitted else values.written or values.cells

    @cached_property
    def permitted(self) -> tuple[str, ...]:
        values = self.element.values
        listed = (values.written or values.cells) if values.permitted else ()
        return self.declaration.permitted or tuple(dict.fromkeys(filter(None, listed)))

    @property
    def is_declared(self) -> bool:
        """Whether its type is stated. A type that was guessed from sample rows binds nobody."""
        return self.element.declaration is not None or not any(self.cells)

    @cached_property
    def type(self) -> Type:
        """What its values must be."""
        name = self.declaration.sql_type.strip().lower()
        if not self.is_declared or (self.element.declaration and not name and any(self.cells)):
            return Type.TEXT
        if name == "date" and self.dialect == "oracle":
            return Type.TIMESTAMP
        named = (type for type, pattern in _BY_NAME.items() if re.match(pattern, name))
        return next(named, _BY_DATA_TYPE.get(self.element.type, Type.TEXT))

    @cached_property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest whole number that it holds."""
        name, digits = self.declaration.sql_type.lower(), self.declaration.precision
        if digits and re.match(r"num|dec", name):
            return 1 - 10 ** min(digits, MAX_DIGITS), 10 ** min(digits, MAX_DIGITS) - 1
        bits = 32 if re.match(r"(int|integer|serial)\b", name) else 64
        bits = next((n for start, n in _INTEGER_BITS.items() if name.startswith(start)), bits)
        if self.dialect in _WIDE_INTEGERS:
            bits = 64
        if "unsigned" in name or (bits == 8 and self.dialect == "tsql"):
            return 0, 2**bits - 1
        return -(2 ** (bits - 1)), 2 ** (bits - 1) - 1

    @cached_property
    def digits(self) -> tuple[int, int] | None:
        """The precision and scale of an exact number, if they are declared."""
        declared = self.declaration
        if not declared.precision or not re.match(r"num|dec", declared.sql_type.lower()):
            return None
        return min(declared.precision, MAX_DIGITS), min(declared.scale or 0, MAX_DIGITS)

    @property
    def constant_default(self) -> str:
        """The SQL of its default value, if that is a constant, which any engine can read."""
        found = _CONSTANT.fullmatch(self.declaration.default or "")
        return found[1] if found else ""

    @property
    def needs_value(self) -> bool:
        """Whether a row that names the column must not leave it empty."""
        return self.element.required or self.element.key or not self.declaration.nullable


class Reference(NamedTuple):
    """A foreign key, by the names that a plan uses."""

    columns: tuple[str, ...]
    table: str
    referenced: tuple[str, ...]


@dataclass(eq=False)
class Table:
    name: str
    # None for the one table of a file that has no others.
    element: Element | None
    columns: dict[str, Column] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)

    @property
    def declaration(self) -> Declaration:
        return (self.element and self.element.declaration) or Declaration()

    @cached_property
    def primary_key(self) -> tuple[str, ...]:
        return tuple(name for name, column in self.columns.items() if column.element.key)

    @cached_property
    def unique_keys(self) -> list[tuple[str, ...]]:
        """The sets of columns in which no two rows agree, the primary key first."""
        names = {column.element.id: name for name, column in self.columns.items()}
        keys = [
            self.primary_key,
            *(tuple(map(names.__getitem__, ids)) for ids in self.declaration.unique_keys),
            *((name,) for name, column in self.columns.items() if column.declaration.unique),
        ]
        return list(dict.fromkeys(filter(None, keys)))

    def column(self, typed: str) -> Column:
        if (name := closest(typed, self.columns)) is None:
            raise InputError(f"{self.name} has no column {typed!r}{hint(typed, self.columns)}")
        return self.columns[name]

    def stored_name(self, column: Column) -> str:
        """What SQL calls a column. A repeated or blank header names none, so its id stands in."""
        label = column.element.label
        return label if self._labels[label] == 1 and column.element.names else column.name

    @cached_property
    def _labels(self) -> Counter[str]:
        return Counter(column.element.label for column in self.columns.values())


class Tables:
    """The tables of a source or a target."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._tables: dict[str, Table] = {}
        # By element id.
        self.columns: dict[str, tuple[Table, Column]] = {}
        for element in schema:
            if element.kind is Kind.COLUMN and not element.linked(LinkType.MEMBER):
                parent = next(iter(schema.parents(element)), None)
                name = parent.id if parent else PurePath(schema.name.removesuffix(".gz")).stem
                table = self._tables.setdefault(name, Table(name, parent))
                own = element.id.removeprefix(f"{name}.") if parent else element.id
                table.columns[own] = Column(own, element, schema.dialect)
                self.columns[element.id] = table, table.columns[own]
        if not self._tables:
            raise InputError(
                f"{schema.name}: has no columns, and a plan needs tables on both sides"
            )
        for table in self:
            table.references += self._references(table)

    def __iter__(self) -> Iterator[Table]:
        return iter(self._tables.values())

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, typed: str) -> Table:
        if (table := self.get(typed)) is None:
            lacking = f"no table {typed!r}" if typed else "several tables: name one under `from`"
            raise InputError(f"{self.schema.name} has {lacking}{hint(typed, self._tables)}")
        return table

    def get(self, typed: str) -> Table | None:
        """A table by its name. The only table of a file answers to any, since files get renamed."""
        first = next(iter(self))
        if len(self) == 1 and (first.element is None or not typed):
            return first
        return self._tables.get(closest(typed, self._tables) or "")

    def find(self, typed: str) -> tuple[Table, Column]:
        """A column by `table.column`."""
        if (id := closest(typed, self.columns)) is None:
            raise InputError(
                f"{self.schema.name} has no column {typed!r}{hint(typed, self.columns)}"
            )
        return self.columns[id]

    def _references(self, table: Table) -> Iterator[Reference]:
        keys = [(key.columns, key.referenced) for key in table.declaration.foreign_keys]
        declared = {id for ids, _ in keys for id in ids}
        for column in table.columns.values():
            if (id := column.element.id) not in declared:
                keys += [((id,), (to,)) for to in column.element.linked(LinkType.FOREIGN_KEY)]
        for own, others in keys:
            if others and all(id in self.columns for id in (*own, *others)):
                parent = self.columns[others[0]][0]
                yield Reference(self._names(own), parent.name, self._names(others))

    def _names(self, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.columns[id][1].name for id in ids)


def closest(typed: str, names: Collection[str]) -> str | None:
    """The name as typed or, if only one fits, in another letter case or spacing."""
    if typed in names:
        return typed
    fitting = [name for name in names if name.strip().casefold() == typed.strip().casefold()]
    return fitting[0] if len(fitting) == 1 else None


def hint(typed: str, names: Iterable[str]) -> str:
    near = get_close_matches(typed, list(names), n=1)
    return f" (did you mean {near[0]!r}?)" if near else ""

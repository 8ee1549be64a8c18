"""Tables and columns as their readers find them, and the elements made of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from askalign.schema import (
    DataType,
    Declaration,
    Element,
    ForeignKey,
    Kind,
    Link,
    LinkType,
    Name,
    Values,
)

_TYPES = {
    DataType.BOOLEAN: r"bool(ean)?|bit|logical|flag|yes ?/? ?no",
    DataType.INTEGER: r"u?(tiny|small|medium|big|huge)?(int(eger)?|serial)\d*|long|short|byte"
    r"|\w+integer|unsigned\w+|(number|numeric|decimal)(?= ?\((\d+|\*(?=,))(, ?0)?\))",
    DataType.NUMBER: r"num(ber|eric)?|dec(imal)?|big(numeric|decimal)"
    r"|(binary_)?(float|double|real)\d*|(small)?money|currency",
    DataType.DATE: r"(small)?date\w*|timestamp\w*",
    DataType.TEXT: r"n?(var)?char(acter)?2?|\w*(text|string)|str|n?clob|enum|uuid|categor\w+"
    r"|uniqueidentifier|anyuri|national|bpchar|sysname",
}

_SIZE = re.compile(
    r"\(\s*(\d{1,10}|\*)\s*(?:,\s*(-?\d{1,10}))?\s*(?:byte|char)?\s*\)(?!\s*\[)", re.I
)
# The brackets after other numeric types hold bits, or a width for display.
_DECIMAL = re.compile(r"\s*(big)?(num|dec)", re.I)


@lru_cache
def declared_type(name: str) -> DataType:
    """The type that SQL, XML Schema or a dictionary's author means by `name`.

    >>> declared_type("NUMBER(9, 0)").value
    'integer'
    """
    name = name.strip().lower()
    found = (type for type, pattern in _TYPES.items() if re.match(rf"({pattern})\b(?!\[)", name))
    return next(found, DataType.UNKNOWN)


@lru_cache
def type_declaration(sql_type: str) -> Declaration:
    """A declaration of the type `sql_type`, with the length or digits that it states.

    >>> type_declaration("varchar(40)").length, type_declaration("numeric(9, 2)").scale
    (40, 2)
    """
    declaration = Declaration(sql_type=sql_type)
    if not (size := _SIZE.search(sql_type)):
        return declaration
    first = None if size[1] == "*" else int(size[1])
    if _DECIMAL.match(sql_type):
        return declaration._replace(precision=first, scale=int(size[2] or 0))
    is_text = declared_type(sql_type) is DataType.TEXT and not sql_type.lower().startswith("enum")
    return declaration._replace(length=first) if is_text else declaration


class Reference(NamedTuple):
    """A foreign key, by the names that its input uses."""

    columns: tuple[str, ...]
    # Perhaps after its schema and a dot.
    table: str
    # None at all means the table's primary key.
    referenced: tuple[str, ...] = ()


@dataclass
class Column:
    """A column as its reader finds it."""

    name: str
    type: DataType = DataType.UNKNOWN
    description: str = ""
    values: Values = field(default_factory=Values)
    # It accepts no NULL, whether or not it has a default.
    required: bool = False
    key: bool = False
    # Short for a `Reference` of one column: the table, and its column or "".
    references: tuple[str, str] | None = None
    # `table_elements` adds what follows from the other fields and from the table's keys.
    declaration: Declaration | None = None


@dataclass
class Table:
    """A table as its reader finds it. Its `schema` tells it from others of its name."""

    # Blank for an input that is one table, whose columns then stand alone.
    name: str
    columns: list[Column] = field(default_factory=list)
    description: str = ""
    schema: str = ""
    notes: list[str] = field(default_factory=list)
    declaration: Declaration | None = None
    # By column name. Without a `primary_key`, the columns marked `key` are it.
    primary_key: tuple[str, ...] = ()
    unique_keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[Reference] = field(default_factory=list)


def distinct_ids(names: Sequence[str]) -> list[str]:
    """The names themselves, except that repeated and blank ones get an id that no other has.

    >>> distinct_ids(["phone", "phone", ""])
    ['phone', 'phone (2)', '(column 3)']
    """
    taken = set(names)
    seen: Counter[str] = Counter()
    ids = []
    for position, name in enumerate(names, 1):
        seen[name] += 1
        id = name
        if not name.strip() or seen[name] > 1:
            id = f"{name} ({seen[name]})" if name.strip() else f"(column {position})"
            while id in taken:
                id += "'"
            taken.add(id)
        ids.append(id)
    return ids


@dataclass
class _Identified:
    """A table, with the ids of its elements."""

    table: Table
    id: str
    columns: dict[str, Column]

    def __post_init__(self) -> None:
        # SQL names ignore case, unless that is all that tells two of them apart.
        self._ids = {column.name.lower(): id for id, column in self.columns.items()}
        self._ids |= {column.name: id for id, column in self.columns.items()}
        marked = tuple(id for id, column in self.columns.items() if column.key)
        self.primary_key = self.ids(self.table.primary_key) or marked

    def ids(self, names: Sequence[str]) -> tuple[str, ...]:
        """The ids of the named columns, or none if any of them is missing."""
        found = tuple(self._ids.get(name) or self._ids.get(name.lower(), "") for name in names)
        return found if all(found) else ()


def _identified(tables: Sequence[Table]) -> list[_Identified]:
    uses = Counter(table.name for table in tables)
    wanted: list[str] = []
    kept: list[list[Column]] = []
    for table in tables:
        title = table.name
        if table.schema and uses[title] > 1:
            title = f"{table.schema}.{title}"
        names = distinct_ids([column.name for column in table.columns])
        # A column with no name and no values is a margin, or separators at the end of each line.
        columns = {
            f"{title}.{name}" if title else name: column
            for name, column in zip(names, table.columns, strict=True)
            if column.name.strip() or column.values
        }
        wanted += [title, *columns] if title else columns
        kept.append([*columns.values()])
    ids = iter(distinct_ids(wanted))
    return [
        _Identified(table, next(ids) if table.name else "", {next(ids): c for c in columns})
        for table, columns in zip(tables, kept, strict=True)
    ]


def _foreign_keys(own: _Identified, by_name: dict[str, _Identified]) -> Iterator[ForeignKey]:
    """The table's foreign keys whose both ends are in the input."""
    references = [(own.ids(key.columns), *key[1:]) for key in own.table.foreign_keys]
    for id, column in own.columns.items():
        if column.references:
            table, name = column.references
            references.append(((id,), table, (name,) if name else ()))
    for columns, table, names in references:
        spellings = (f"{own.table.schema}.{table}", table, table.rpartition(".")[2])
        other = next(filter(None, (by_name.get(name.lower()) for name in spellings)), None)
        if other and columns:
            referenced = other.ids(names) if names else other.primary_key
            if len(referenced) == len(columns):
                yield ForeignKey(columns, other.id, referenced)
            elif not names:
                yield ForeignKey(columns, other.id, ())


def _elements(own: _Identified, by_name: dict[str, _Identified]) -> Iterator[Element]:
    table = own.table
    foreign_keys = tuple(dict.fromkeys(_foreign_keys(own, by_name)))
    unique_keys = dict.fromkeys(filter(None, map(own.ids, table.unique_keys)))
    unique_keys.pop(own.primary_key, None)
    if own.id:
        declaration = table.declaration
        if declaration or own.primary_key or foreign_keys:
            declaration = (declaration or Declaration())._replace(
                primary_key=own.primary_key,
                unique_keys=tuple(unique_keys),
                foreign_keys=tuple(key for key in foreign_keys if key.referenced),
            )
        names = (Name(table.name),)
        yield Element(own.id, Kind.TABLE, names, table.description, declaration=declaration)

    links = {id: [Link(LinkType.PARENT, own.id)] if own.id else [] for id in own.columns}
    for key in foreign_keys:
        # Where the referenced columns are not known, the link leads to their table.
        for id, to in zip(key.columns, key.referenced or repeat(key.table), strict=False):
            links[id].append(Link(LinkType.FOREIGN_KEY, to))
    for id, column in own.columns.items():
        is_key = id in own.primary_key
        not_null, values = column.required or is_key, column.values
        if declared := column.declaration:
            declared = declared._replace(
                nullable=declared.nullable and not not_null,
                unique=declared.unique or (id,) == own.primary_key or (id,) in unique_keys,
                permitted=declared.permitted or (values.cells if values.permitted else ()),
            )
            if declared.permitted and not values:
                values = Values(declared.permitted, permitted=True)
        yield Element(
            id,
            Kind.COLUMN,
            names=(Name(column.name),) if column.name.strip() else (),
            description=column.description,
            type=column.type,
            values=values,
            links=tuple(dict.fromkeys(links[id])),
            required=not_null and not (declared and declared.fills_itself),
            key=is_key,
            declaration=declared,
        )


def table_elements(tables: Sequence[Table]) -> tuple[list[Element], list[str]]:
    """The elements of `tables`, each table before its columns, and the tables' notes.

    >>> elements, notes = table_elements([Table("client", [Column("id"), Column("name")])])
    >>> [element.id for element in elements]
    ['client', 'client.id', 'client.name']
    """
    identified = _identified(tables)
    by_name = {
        name.lower(): found
        for found in identified
        for name in (found.table.name, f"{found.table.schema}.{found.table.name}")
    }
    elements = [element for found in identified for element in _elements(found, by_name)]
    return elements, [note for table in tables for note in table.notes]

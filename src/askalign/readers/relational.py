"""Tables and columns as their readers find them, and the elements made of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from askalign.schema import DataType, Element, Kind, Link, LinkType, Name, Values

_TYPES = {
    DataType.BOOLEAN: r"bool(ean)?|bit|logical|flag|yes ?/? ?no",
    DataType.INTEGER: r"u?(tiny|small|medium|big|huge)?(int(eger)?|serial)\d*|long|short|byte"
    r"|\w+integer|unsigned\w+|(number|numeric|decimal)(?= ?\(\d+(, ?0)?\))",
    DataType.NUMBER: r"num(ber|eric)?|dec(imal)?|(float|double|real)\d*|(small)?money|currency",
    DataType.DATE: r"(small)?date\w*|timestamp\w*",
    DataType.TEXT: r"n?(var)?char(acter)?2?|\w*(text|string)|str|n?clob|enum|uuid|categor\w+"
    r"|uniqueidentifier|anyuri",
}


@lru_cache
def declared_type(name: str) -> DataType:
    """The type that SQL, XML Schema or a dictionary's author means by `name`."""
    name = name.strip().lower()
    found = (type for type, pattern in _TYPES.items() if re.match(rf"({pattern})\b(?!\[)", name))
    return next(found, DataType.UNKNOWN)


@dataclass
class Column:
    name: str
    type: DataType = DataType.UNKNOWN
    description: str = ""
    values: Values = field(default_factory=Values)
    required: bool = False
    key: bool = False
    # A table, perhaps with its schema, and a column of it; no column means the table's key.
    references: tuple[str, str] | None = None


@dataclass
class Table:
    # Blank for an input that is one table, whose columns then stand alone.
    name: str
    columns: list[Column] = field(default_factory=list)
    description: str = ""
    schema: str = ""
    notes: list[str] = field(default_factory=list)


def distinct_ids(names: Sequence[str]) -> list[str]:
    """The names themselves, except that repeated and blank ones get an id that no other has."""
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


def table_elements(tables: Sequence[Table]) -> tuple[list[Element], list[str]]:
    """The elements of some tables, and their notes."""
    shared = Counter(table.name for table in tables)
    titles = [f"{t.schema}.{t.name}" if t.schema and shared[t.name] > 1 else t.name for t in tables]
    # Each table, then its columns, with the id it would like to have.
    entries: list[tuple[str, Table, Column | None]] = []
    notes = []
    for title, table in zip(titles, tables, strict=True):
        notes += table.notes
        if title:
            entries.append((title, table, None))
        ids = distinct_ids([column.name for column in table.columns])
        for own, column in zip(ids, table.columns, strict=True):
            # A margin, or separators at the end of each line.
            if column.name.strip() or column.values:
                entries.append((f"{title}.{own}" if title else own, table, column))
    ids = distinct_ids([own for own, _, _ in entries])

    # SQL names ignore case. A reference to a whole table leads to its key, if that is one column.
    places: dict[tuple[str, str], str] = {}
    keys = Counter(id(table) for _, table, column in entries if column and column.key)
    for own, (_, table, found) in zip(ids, entries, strict=True):
        for name in (table.name.lower(), f"{table.schema}.{table.name}".lower()):
            if found is None or (found.key and keys[id(table)] == 1):
                places[name, ""] = own
            if found:
                places[name, found.name.lower()] = own

    elements = []
    parent = ""
    for own, (_, table, found) in zip(ids, entries, strict=True):
        if found is None:
            elements.append(
                Element(parent := own, Kind.TABLE, (Name(table.name),), table.description)
            )
            continue
        links = [Link(LinkType.PARENT, parent)] if table.name else []
        if found.references:
            name, key = (part.lower() for part in found.references)
            for to in (f"{table.schema.lower()}.{name}", name, name.rpartition(".")[2]):
                if (to, key) in places:
                    links.append(Link(LinkType.FOREIGN_KEY, places[to, key]))
                    break
        names = (Name(found.name),) if found.name.strip() else ()
        elements.append(
            Element(
                *(own, Kind.COLUMN, names, found.description, found.type, found.values),
                links=tuple(links),
                required=found.required or found.key,
                key=found.key,
            )
        )
    return elements, notes

"""Handles: what a prompt calls each element, and what a reply writes back.

A handle is the element's own name, not a number. A model that slips by one in a long numbered
list names a wrong element and nobody notices, whereas a wrong name fits nothing. Names also cost
no extra tokens in the prompt.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from askalign.schema import Element, Kind, LinkType, Schema
from askalign.verifiers.prompts import quote

NONE = "none"
# Characters. Enough to tell survey questions apart; the rest of a name is shown beside it.
MAX_NAME = 100
# What models and chat windows add to a name or take from it.
_DECORATION = str.maketrans("", "", "\"'`*\\\u2018\u2019\u201c\u201d")


def spelt(name: str) -> str:
    """One word stands bare. Anything else is quoted, so that it cannot pass for our own text."""
    bare = re.fullmatch(r"\w+", name) and len(name) <= MAX_NAME and name.casefold() != NONE
    return name if bare else quote(name, MAX_NAME)


def table_of(element: Element, schema: Schema) -> Element | None:
    tables = (schema[id] for id in element.linked(LinkType.PARENT))
    return next((table for table in tables if table.kind is Kind.TABLE), None)


def own_name(element: Element, schema: Schema) -> str:
    """A term's label, or a column's id without its table's."""
    table = table_of(element, schema)
    return element.title.removeprefix(f"{table.id}.") if table else element.title


class Handles:
    """The handles of one side of a question. No two differ only in case, spacing or quotes."""

    def __init__(self, elements: Sequence[Element], schema: Schema) -> None:
        tables = {element.id: table_of(element, schema) for element in elements}
        prefixes = {id: f"{spelt(table.id)}." if table else "" for id, table in tables.items()}
        # Whether replies must name the table too.
        self.qualified = len(set(prefixes.values())) > 1
        # By id: as listed under its table's heading.
        self.short = {element.id: spelt(own_name(element, schema)) for element in elements}
        self._number_namesakes(prefixes)
        with_table = {id: prefixes[id] + name for id, name in self.short.items()}
        # By id: as a reply should write it.
        self.full = with_table if self.qualified else self.short

        others: dict[str, set[str]] = defaultdict(set)
        for id in self.short:
            others[_loose(self.short[id])].add(id)
            others[_loose(with_table[id])].add(id)
        self._ids = {key: ids.pop() for key, ids in others.items() if len(ids) == 1}
        self._ids |= {_loose(handle): id for id, handle in self.full.items()}

    def find(self, written: str) -> str | None:
        """The id of the one element that this names, with or without its table."""
        return self._ids.get(_loose(written))

    def _number_namesakes(self, prefixes: dict[str, str]) -> None:
        keys = {id: _loose(prefixes[id] + name) for id, name in self.short.items()}
        counts = Counter(keys.values())
        numbers: Counter[str] = Counter()
        for id, key in keys.items():
            if counts[key] > 1 or not key:
                numbers[key] += 1
                while f"{key}#{numbers[key]}" in counts:
                    numbers[key] += 1
                self.short[id] += f"#{numbers[key]}"


def _loose(text: str) -> str:
    return "".join(text.translate(_DECORATION).casefold().split())

"""Which source table gives a target table its rows, and how the others are joined to it."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from askalign.plans.drafting.guess import words
from askalign.plans.plan import Join
from askalign.plans.sql.expressions import quoted
from askalign.plans.tables import Column, Reference, Table, Tables
from askalign.readers.tables.data import SAMPLE_ROWS

# Of a column that points at a table which was sampled whole, this share must be found there.
_MIN_FOUND = 0.5


class Edge(NamedTuple):
    """Each row of `table` has at most one row of `parent`."""

    table: Table
    reference: Reference
    parent: Table

    @property
    def join(self) -> Join:
        own, parent = quoted(self.table.name), quoted(self.parent.name)
        pairs = zip(self.reference.columns, self.reference.referenced, strict=True)
        on = " AND ".join(f"{own}.{quoted(a)} = {parent}.{quoted(b)}" for a, b in pairs)
        return Join(self.parent.name, on)


def _stem(name: str) -> str:
    return re.sub(r"(?<=[sxh])es$|(?<!s)s$", "", re.sub("ies$", "y", words(name).replace(" ", "")))


def is_unique(column: Column) -> bool:
    return all(column.cells) and 0 < len(set(column.cells)) == len(column.cells)


def key_of(table: Table) -> tuple[str, ...]:
    """The table's primary key or, in a file, a column such as `id` that has no value twice."""
    names = (
        f"{stem}{end}" for stem in ("", _stem(table.name)) for end in ("id", "no", "code", "key")
    )
    wanted = set(names)
    found = (c for c in table.columns.values() if words(c.name).replace(" ", "") in wanted)
    return table.primary_key or next(((column.name,) for column in found if is_unique(column)), ())


class JoinGraph:
    """A source's foreign keys. Where it declares none, names and values stand in for them."""

    def __init__(self, source: Tables) -> None:
        self.source = source
        self.is_declared = any(table.references for table in source)
        self.edges = cache(lambda table: list(self._edges(table)))
        self.paths = cache(self._paths)

    def _edges(self, table: Table) -> Iterator[Edge]:
        for reference in table.references:
            yield Edge(table, reference, self.source[reference.table])
        for parent in () if self.is_declared else self.source:
            for column in table.columns.values() if parent is not table else ():
                if key := _pointed_at(column, table, parent):
                    yield Edge(table, Reference((column.name,), parent.name, (key,)), parent)

    def _paths(self, base: Table) -> dict[Table, list[Edge]]:
        """The shortest way to each table that can be joined without multiplying rows."""
        paths: dict[Table, list[Edge]] = {base: []}
        pending = deque([base])
        while pending:
            table = pending.popleft()
            for edge in self.edges(table):
                if edge.parent not in paths:
                    paths[edge.parent] = [*paths[table], edge]
                    pending.append(edge.parent)
        return paths

    def rivals(self, edge: Edge) -> list[Edge]:
        """Other foreign keys between the same two tables, such as billing and shipping."""
        return [e for e in self.edges(edge.table) if e.parent is edge.parent and e != edge]

    def groups(self, needed: Sequence[Table]) -> Iterator[tuple[Table, list[Table]]]:
        """Base tables, each with those of the needed that it reaches. The earlier win ties."""
        rest = list(needed)
        while rest:
            # A table that links the needed ones can lead, though it fills no column itself.
            candidates = [*rest, *(table for table in self.source if table not in rest)]
            base = max(candidates, key=lambda base: sum(t in self.paths(base) for t in rest))
            yield base, [table for table in rest if table in self.paths(base)]
            rest = [table for table in rest if table not in self.paths(base)]


def _pointed_at(column: Column, table: Table, parent: Table) -> str | None:
    """The column of `parent` that a column points at: `customer_id` at `customers.id`."""
    name, stem = words(column.name).replace(" ", ""), _stem(parent.name)
    key = key_of(parent)
    names_parent = re.fullmatch(
        rf".*{re.escape(stem)}(id|no|nr|code|key|ref)|{re.escape(stem)}", name
    )
    twin = parent.columns.get(column.name)
    if twin and is_unique(twin) and re.search(r"(.id|.no|.code|.key|sku)$", name):
        # A column that two tables share belongs to the one that it is named after.
        if is_unique(column) and not names_parent and key_of(table) == (column.name,):
            return None
        key = (twin.name,)
    elif not names_parent:
        return None
    if len(key) != 1:
        return None
    there, here = set(parent.columns[key[0]].cells), set(filter(None, column.cells))
    is_whole = len(there) < SAMPLE_ROWS
    return None if is_whole and len(here & there) < _MIN_FOUND * len(here) else key[0]

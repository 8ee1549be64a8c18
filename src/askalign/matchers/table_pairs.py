"""Which tables correspond: as a user says beforehand, and as the column pairs show afterwards."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from askalign.errors import InputError
from askalign.questions import Ids
from askalign.schema import Kind, LinkType, Schema

# Column pairs less likely than this are many, and together would link any two wide tables.
_MIN_COLUMN_PROBABILITY = 0.1


class TablePair(NamedTuple):
    source: str
    target: str
    probability: float


def table_pairs(
    source: Schema, target: Schema, pairs: Iterable[tuple[str, str, float]]
) -> list[TablePair]:
    """The pairs of tables that correspond, likeliest first.

    Two tables correspond if at least two pairs of their columns match, or one where a table has
    no more columns than two.

    Args:
        source: The source schema.
        target: The target schema.
        pairs: The ids of two columns and their probability, for each candidate pair.
    """
    between = defaultdict(list)
    for s, t, probability in pairs:
        if probability >= _MIN_COLUMN_PROBABILITY:
            for left in source[s].linked(LinkType.PARENT):
                for right in target[t].linked(LinkType.PARENT):
                    between[left, right].append(probability)
    found = []
    for (left, right), probabilities in between.items():
        if source[left].kind is Kind.TABLE and target[right].kind is Kind.TABLE:
            none, one = 1.0, 0.0
            for p in probabilities:
                none, one = none * (1 - p), one * (1 - p) + none * p
            width = min(len(source.children(source[left])), len(target.children(target[right])))
            found.append(TablePair(left, right, 1 - none - one * (width > 2)))
    likely = (pair for pair in found if pair.probability >= _MIN_COLUMN_PROBABILITY)
    return sorted(likely, key=lambda pair: (-pair.probability, pair[:2]))


def table_id(schema: Schema, typed: str) -> str:
    """The id of the table that a user named. Raises InputError if there is none."""
    id = schema.resolve(typed)
    if id in schema and schema[id].kind is Kind.TABLE:
        return id
    tables = [element.id for element in schema if element.kind is Kind.TABLE]
    known = f"it has {', '.join(tables[:20])}" if tables else "it has no named tables"
    raise InputError(f"{schema.name} has no table {typed!r}: {known}")


def table_ids(source: Schema, target: Schema, pairs: Iterable[Ids]) -> list[Ids]:
    return [(table_id(source, s), table_id(target, t)) for s, t in pairs]


def only_tables(schema: Schema, tables: Collection[str]) -> Schema:
    """The schema, in which other tables' columns are context and cannot be matched."""
    wanted = {table_id(schema, table) for table in tables}
    elements = (
        replace(element, context_only=True)
        if element.kind is Kind.COLUMN and wanted.isdisjoint(element.linked(LinkType.PARENT))
        else element
        for element in schema
    )
    return replace(schema, elements=tuple(elements)) if wanted else schema


def column_pairs(source: Schema, target: Schema, tables: Iterable[Ids]) -> list[Ids]:
    """Every pair of columns of the pairs of tables."""
    return [
        (left.id, right.id)
        for s, t in tables
        for left in source.children(source[s])
        for right in target.children(target[t])
        if left.matchable and right.matchable
    ]

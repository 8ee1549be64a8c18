"""Rewriting a table in a target's columns, a row at a time."""

import os
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from askalign.errors import InputError
from askalign.readers import Input, read_rows, read_schema
from askalign.readers.mappings.given import File, Given, Pairs, listed
from askalign.schema import Element, Kind, LinkType, Schema, with_named_groups
from askalign.support.progress import progress_bar
from askalign.writers import check_table, write_table


class Applied(NamedTuple):
    rows: int
    # Target columns that stayed empty, and source columns whose values were not written.
    empty: list[Element]
    unused: list[Element]
    notes: list[str]


def apply(source: File, target: Input, mapping: Pairs, output: File) -> Applied:
    """Write the source's rows under the target's columns, whole or not at all."""
    into, given = read_schema(target), Given.read(mapping, "the mapping")
    source, output = os.fspath(source), os.fspath(output)
    check_table(output, [source, into.origin, given.name])
    ids, rows, notes = read_rows(source)
    origin = Schema(source, tuple(Element(id, Kind.COLUMN) for id in ids))
    fills = _fills(given, origin, into)
    table, columns = _table(given.name, into, list(fills))

    # Each row gets one more cell, which is empty, for the columns with no source.
    places = {id: place for place, id in enumerate(ids)}
    picks = [places[fills[column.id]] if column.id in fills else -1 for column in columns]
    pick = itemgetter(*picks) if len(picks) > 1 else itemgetter(slice(picks[0], picks[0] + 1))
    count = 0

    def rewritten() -> Iterator[Sequence[object]]:
        nonlocal count
        with progress_bar("Writing", None, "rows") as bar:
            for count, row in enumerate(rows, 1):
                yield pick((*row, None))
                if not count % 1000:
                    bar.update(1000)

    prefix = f"{table}." if table else ""
    write_table(output, [column.id.removeprefix(prefix) for column in columns], rewritten())
    used = set(fills.values())
    empty = [column for column in columns if column.id not in fills]
    return Applied(count, empty, [column for column in origin if column.id not in used], notes)


def _fills(given: Given, source: Schema, target: Schema) -> dict[str, str]:
    """For each target column that the mapping fills, the source column to copy."""
    chosen = [row[:2] for row in given.rows if row.match]
    if not chosen:
        raise InputError(f"{given.name}: chooses no pairs, so there is nothing to apply")
    pairs = list(dict.fromkeys((source.resolve(s), target.resolve(t)) for s, t in chosen))
    source, target = with_named_groups(source, target, pairs)
    # Going on without a column would lose its values unnoticed.
    for side, schema in enumerate((source, target)):
        if lacking := [pair for pair in pairs if pair[side] not in schema]:
            swapped = all(s in target and t in source for s, t in pairs)
            advice = "source and target look swapped" if swapped else "match the two again"
            raise InputError(
                f"{given.name}: {schema.name} has no column {lacking[0][side]!r} "
                f"({listed(lacking)}): {advice}"
            )

    claims: dict[str, list[tuple[str, str]]] = {}
    for s, t in pairs:
        for column in target[t].members:
            claims.setdefault(column, []).append((s, t))
    unclear = [
        f"{column} ({listed([(source[s].title, target[t].title) for s, t in claim])})"
        for column, claim in claims.items()
        if len(claim) > 1 or claim[0][1] != column or source[claim[0][0]].linked(LinkType.MEMBER)
    ]
    if unclear:
        raise InputError(
            f"{given.name}: does not say how to fill {'; '.join(unclear)}. Values are only copied, "
            "never joined or split: leave each column one source, or none."
        )
    return {t: s for s, t in pairs}


def _table(mapping: str, target: Schema, filled: list[str]) -> tuple[str, list[Element]]:
    """The id of the table that has these columns ("" for a lone one), and all its columns."""
    if others := [id for id in filled if target[id].kind is not Kind.COLUMN]:
        raise InputError(f"{mapping}: {others[0]} is a {target[others[0]].kind}, not a column")
    tables = {e.id: "".join(e.linked(LinkType.PARENT)) for e in target if e.kind is Kind.COLUMN}
    named = sorted({tables[id] for id in filled})
    if len(named) > 1:
        raise InputError(
            f"{mapping}: fills several tables of {target.name} ({', '.join(named)}); "
            "keep the pairs of one table"
        )
    return named[0], [target[id] for id, table in tables.items() if table == named[0]]

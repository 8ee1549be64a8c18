"""Which elements' values stay hidden even when values are shared."""

from __future__ import annotations

from collections.abc import Collection

from askalign.errors import InputError
from askalign.schema import DataType, Element, Kind, Relation, Schema


def hidden_ids(source: Schema, target: Schema, names: Collection[str]) -> list[set[str]]:
    """For each side, the ids that these names stand for, ignoring case. A table means all of it."""
    wanted = {
        name.strip().casefold(): name for name in ([names] if isinstance(names, str) else names)
    }
    missing = dict(wanted)
    schemas = source, target
    hidden: list[set[str]] = [set(), set()]
    for schema, ids in zip(schemas, hidden, strict=True):
        for element in schema if wanted else ():
            for text in (element.id, *(name.text for name in element.names)):
                if (key := text.strip().casefold()) in wanted:
                    missing.pop(key, None)
                    ids |= parts(element)
                    if element.kind is Kind.TABLE:
                        ids.update(column.id for column in schema.children(element))
    if missing:
        raise InputError(
            f"cannot hide the values of {', '.join(map(repr, missing.values()))}: "
            f"neither {source.name} nor {target.name} has such a column"
        )
    # Another column may hold the very same values. Short ones coincide by chance.
    secrets = {
        value
        for schema, ids in zip(schemas, hidden, strict=True)
        for id in ids
        if schema[id].type is not DataType.BOOLEAN
        for value in schema[id].values.counts
        if len(value) > 3
    }
    for schema, ids in zip(schemas, hidden, strict=True):
        ids.update(e.id for e in schema if secrets and not secrets.isdisjoint(e.values.counts))
    return hidden


def parts(element: Element) -> set[str]:
    """A group is hidden if any of its members is."""
    return {element.id, *element.linked(Relation.MEMBER)}

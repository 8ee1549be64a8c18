"""Columns that together equal one: `first name` and `last name` against `full name`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from askalign.schema import (
    DataType,
    Element,
    Kind,
    Link,
    Name,
    Relation,
    Schema,
    Values,
    group_id,
    group_members,
)

# The places where a whole value may have been joined.
_JOINT = re.compile(r", | - | ")
_EXAMPLES = 200
# A group is proposed when it spells at least this many of the whole's values, and this share.
_LEAST_VALUES, _LEAST_SHARE = 3, 0.3


def with_groups(
    source: Schema, target: Schema, given: Collection[tuple[str, str]]
) -> tuple[Schema, Schema, list[tuple[str, str]]]:
    """Add the groups that the values show or the given pairs name; return the former's pairs."""

    def shown(parts: Schema, wholes: Schema, ids: list[str]) -> list[tuple[Element, str]]:
        # A person may have listed the same members in another order.
        named = {frozenset(group_members(id)): id for id in sorted(ids)}
        found = _shown(parts, wholes)
        return [(replace(g, id=named.get(frozenset(g.members), g.id)), whole) for g, whole in found]

    left = shown(source, target, [id for id, _ in given])
    right = shown(target, source, [id for _, id in given])
    pairs = [(group.id, whole) for group, whole in left] + [(w, group.id) for group, w in right]
    source = _extended(source, [group for group, _ in left])
    target = _extended(target, [group for group, _ in right])
    return *with_named_groups(source, target, given), pairs


def with_named_groups(
    source: Schema, target: Schema, pairs: Collection[tuple[str, str]]
) -> tuple[Schema, Schema]:
    return (
        _extended(source, _named(source, {id for id, _ in pairs})),
        _extended(target, _named(target, {id for _, id in pairs})),
    )


def _extended(schema: Schema, groups: Iterable[Element]) -> Schema:
    new = {group.id: group for group in groups if group.id not in schema}
    return replace(schema, elements=(*schema.elements, *new.values())) if new else schema


def _named(schema: Schema, ids: set[str]) -> Iterator[Element]:
    for id in sorted(ids):
        members = group_members(id)
        if id not in schema and members and all(member in schema for member in members):
            yield replace(_group([schema[member] for member in members], " "), id=id)


def _group(members: Sequence[Element], joint: str) -> Element:
    rows = zip(*(member.values.cells for member in members), strict=False)
    return Element(
        group_id(member.id for member in members),
        Kind.COLUMN,
        (Name(" + ".join(member.label for member in members)),),
        type=DataType.TEXT,
        values=Values(tuple(joint.join(filter(None, row)) for row in rows)),
        links=(
            *(link for link in members[0].links if link.relation is Relation.PARENT),
            *(Link(Relation.MEMBER, member.id) for member in members),
        ),
    )


def _shown(parts: Schema, wholes: Schema) -> Iterator[tuple[Element, str]]:
    """Each group of two columns whose values, joined, are a column's of the other side."""
    holders = defaultdict(list)
    for column in parts:
        if column.kind is Kind.COLUMN:
            for value in column.values.counts:
                holders[value].append(column.id)
    for whole in sorted(wholes, key=lambda element: element.id):
        if whole.kind is not Kind.COLUMN or whole.type is not DataType.TEXT:
            continue
        examples = whole.values.examples(_EXAMPLES)
        votes = Counter(
            (first, last, joint[0])
            for value in examples
            if value not in holders
            for joint in _JOINT.finditer(value[:100])
            for first in holders.get(value[: joint.start()], ())[:20]
            for last in holders.get(value[joint.end() :], ())[:20]
            if first != last
        )
        for (*ids, joint), count in sorted(votes.items(), key=lambda v: (-v[1], v[0]))[:1]:
            members = [parts[id] for id in ids]
            together = members[0].linked(Relation.PARENT) == members[1].linked(Relation.PARENT)
            if together and count >= max(_LEAST_VALUES, _LEAST_SHARE * len(examples)):
                yield _group(members, joint), whole.id

"""Columns that together equal one: `first name` and `last name` against `full name`."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from askalign.schema import (
    DataType,
    Element,
    Kind,
    LinkType,
    Schema,
    group_members,
    group_of,
    with_named_groups,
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
    source = source.extended(group for group, _ in left)
    target = target.extended(group for group, _ in right)
    return *with_named_groups(source, target, given), pairs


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
            together = members[0].linked(LinkType.PARENT) == members[1].linked(LinkType.PARENT)
            if together and count >= max(_LEAST_VALUES, _LEAST_SHARE * len(examples)):
                yield group_of(members, joint), whole.id

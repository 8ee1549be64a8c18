"""Which elements' values stay hidden even when values are shared."""

import re
from collections.abc import Collection

from askalign.errors import InputError
from askalign.schema import Element, Kind, LinkType, Schema

_WORD = re.compile(r"[^\W\d_]{3,}|\d{5,}")
_FLAGS = {"true", "false"}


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
    secret = [schema[id] for schema, ids in zip(schemas, hidden, strict=True) for id in ids]
    values = {value for element in secret for value in element.values.counts}
    words = {word for element in secret for word in _words(element)}
    for schema, ids in zip(schemas, hidden, strict=True):
        ids.update(element.id for element in schema if values and _repeats(element, values, words))
    return hidden


def _repeats(element: Element, values: set[str], words: set[str]) -> bool:
    """Whether another column holds hidden values, or parts of them. Short ones recur by chance."""
    shared = values & element.values.counts.keys()
    mostly = 2 * len(shared) > len(element.values.counts) > 2
    return (
        mostly or any(len(v) > 3 for v in shared - _FLAGS) or not words.isdisjoint(_words(element))
    )


def _words(element: Element) -> set[str]:
    return set(_WORD.findall(" ".join(element.values.counts))) - _FLAGS


def parts(element: Element) -> set[str]:
    """A group is hidden if any of its members is."""
    return {element.id, *element.linked(LinkType.MEMBER)}

"""The conventions of classifications' labels: exclusions, and classes for whatever is left."""

import re
from dataclasses import replace

from askalign.schema import Element, Name, Schema

# `Fruit (except citrus)` is the one place where citrus does not belong.
_EXCLUSION = re.compile(
    r"\((?:except|excluding|excl\b|other than)[^()]*\)|\b(?:except|excluding|excl\.|other than) [^;]*",
    re.IGNORECASE,
)
_RESIDUAL = re.compile(
    r"\b(?:(?:all )?other(?: and)?(?: specified)?|miscellaneous|misc|unspecified|not otherwise specified"
    r"|not elsewhere (?:classified|specified)|n\.e\.[cs]|(?-i:NEC|NOS))\b\.?",
    re.IGNORECASE,
)


def is_residual(label: str) -> bool:
    """Whether a label is for what its siblings leave over.

    >>> is_residual("Other nuts"), is_residual("Nuts n.e.c."), is_residual("Mother of pearl")
    (True, True, False)
    """
    return bool(_RESIDUAL.search(label.replace("_", " ")))


def core(label: str) -> str:
    """A label without the words that only set it off from its siblings.

    >>> core("Other fruit (except citrus), not elsewhere classified")
    'fruit'
    """
    bare = _RESIDUAL.sub("", _EXCLUSION.sub("", label.replace("_", " ")))
    return " ".join(bare.split()).strip(" ,;:") or label


def with_core_labels(schema: Schema) -> Schema:
    """The schema as it is matched: each label is cut to its core."""

    def cut(element: Element) -> Element:
        if not element.names or (text := core(element.label)) == element.label:
            return element
        return replace(element, names=(Name(text, *element.names[0][1:]), *element.names[1:]))

    return replace(schema, elements=tuple(map(cut, schema)))

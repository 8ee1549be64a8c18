"""Conventions of labels: exclusions, classes for whatever is left, and more or less."""

import re
from dataclasses import replace

from askalign.schema import Element, Schema
from askalign.text.tokens import split, stems

# `Fruit (except citrus)` is the one place where citrus does not belong.
_EXCLUSION = re.compile(
    r"\((?:except|excluding|excl\b|other than)[^()]*\)"
    r"|\b(?:except|excluding|excl\.|other than) [^;]*",
    re.IGNORECASE,
)
_RESIDUAL = re.compile(
    r"\b(?:(?:all )?other(?: and)?(?: specified)?|miscellaneous|misc|unspecified"
    r"|not otherwise specified"
    r"|not elsewhere (?:classified|specified)|n\.e\.[cs]|(?-i:NEC|NOS))\b\.?",
    re.IGNORECASE,
)
_TWO_PARTS = re.compile(r"([^,:()]+)[,:(]([^,:()]+)\)?")
_SEVERAL = re.compile(r"\b(and|or)\b|[&/;]")
_MORE = re.compile(
    r"\b(increas|elevat|rais|high|excess|enlarg|large|long|prolong|hyper|macro|thick|wide)"
)
_LESS = re.compile(
    r"\b(decreas|reduc|low\b|lowered|deficien|small|short|absen|hypo|micro|thin|narrow|diminish"
    r"|lack|loss)"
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


def spellings(label: str) -> list[str]:
    """An acronym's expansion and the acronym, if the label is just those two; else the label.

    >>> spellings("GIF, Graphics Interchange Format"), spellings("Gout (NOS)")
    (['Graphics Interchange Format', 'GIF'], ['Gout (NOS)'])
    """
    if found := _TWO_PARTS.fullmatch(label):
        short, full = sorted(map(str.strip, found.groups()), key=len)
        words = split(full.lower())
        initials = ("".join(word[0] for word in own) for own in (words, stems(words)))
        if len(short) > 1 and short.isupper() and short.lower() in initials:
            return [full, short]
    return [label]


def with_core_labels(schema: Schema) -> Schema:
    """The schema as it is matched: each label is cut to its core, and parted from its acronym."""

    def cut(element: Element) -> Element:
        if not element.names or (texts := spellings(core(element.label))) == [element.label]:
            return element
        labels = (element.names[0]._replace(text=text) for text in texts)
        return replace(element, names=(*labels, *element.names[1:]))

    return replace(schema, elements=tuple(map(cut, schema)))


def direction(text: str) -> int:
    """1 if a name in lower case speaks of more than is usual, -1 if of less, and else 0.

    >>> direction("raised glucose"), direction("hypoglycemia"), direction("glucose")
    (1, -1, 0)
    """
    return bool(_MORE.search(text)) - bool(_LESS.search(text))


def lists_several(text: str) -> bool:
    """Whether a name in lower case joins several things, so that more words make it broader.

    >>> lists_several("milk and eggs"), lists_several("goat milk")
    (True, False)
    """
    return bool(_SEVERAL.search(text))

"""Small inputs, and their alignment with no verifier."""

import askalign
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema, Scope, Values


def match(source, target, **options):
    return askalign.match(source, target, verifier="none", answers=False, **options)


def found(source, target, **options):
    return {pair[:2] for pair in match(source, target, **options)}


def table(**values):
    elements = (
        Element(id, Kind.COLUMN, (Name(id),), values=Values(tuple(cells.split("|"))))
        for id, cells in values.items()
    )
    return Schema("table", tuple(elements))


def terms(*entries, language=""):
    """Each is `label/synonym/...<parent`, and its label is its id."""
    elements = []
    for entry in entries:
        names, _, parent = entry.partition("<")
        label, *synonyms = names.split("/")
        names = (Name(label, language=language), *(Name(text, Scope.EXACT) for text in synonyms))
        links = (Link(LinkType.PARENT, parent),) if parent else ()
        elements.append(Element(label, Kind.CLASS, names, links=links))
    return Schema("terms", tuple(elements))

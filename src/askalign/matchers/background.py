"""Synonyms borrowed from a third ontology."""

from collections import defaultdict
from dataclasses import replace

from askalign.schema import Element, Name, Schema, Scope
from askalign.text.tokens import phrase, split, stems

_EXACT = (Scope.LABEL, Scope.EXACT)


def with_synonyms(
    source: Schema, target: Schema, background: Schema | None
) -> tuple[Schema, Schema]:
    """An element that bears a background term's name gains those that the other side uses."""
    if background is None:
        return source, target
    terms: dict[frozenset[str], list[tuple[Scope, Element]]] = defaultdict(list)
    for term in background:
        for name in term.names if term.matchable else ():
            terms[_key(name)].append((name.scope, term))

    def enriched(schema: Schema, other: Schema) -> Schema:
        wanted = {_key(name) for element in other for name in element.names}
        elements = []
        for element in schema:
            own = {_key(name) for name in element.names}
            borrowed = {
                Name(
                    name.text,
                    Scope.EXACT if scope in _EXACT and name.scope in _EXACT else Scope.BROAD,
                )
                for label in element.names[:1]
                for scope, term in terms.get(_key(label), ())
                for name in term.names
                if _key(name) in wanted and _key(name) not in own
            }
            ordered = sorted(borrowed, key=lambda name: (name.scope is Scope.BROAD, name.text))
            elements.append(replace(element, names=(*element.names, *ordered)))
        return replace(schema, elements=tuple(elements))

    return enriched(source, target), enriched(target, source)


def _key(name: Name) -> frozenset[str]:
    return frozenset(stems(split(phrase(name.text))))

"""IRIs for elements, and CURIEs for IRIs.

The `curies` library shortens IRIs by prefixes that it is given. The work here is to choose
prefixes for IRIs that have none, and that library would only add to the start-up time.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count

lazy from pyoxigraph import NamedNode

from askalign.readers.mappings.cells import mint_iri
from askalign.readers.mappings.sssom import BUILT_IN_PREFIXES
from askalign.schema import Element, Kind, Schema

_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]\w*?)_(?=[A-Za-z0-9]+$)", re.ASCII)
_PREFIX = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)
# A code such as `MP:0001` or `MP_0001`.
_CODE = re.compile(r"([A-Za-z][A-Za-z0-9.]*)[:_]([\w.-]+)", re.ASCII)
# What may follow a prefix. sssom-py drops the row if anything else does, even an accent.
_LOCAL = re.compile(r"(?:[\w.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*", re.ASCII)


def element_iri(element: Element, side: str) -> str:
    """A term's own IRI. Columns, and terms whose ids are no valid IRIs, get one of ours."""
    # `field::arts` would parse as an IRI, but is a path.
    if element.kind is not Kind.COLUMN and not element.id.partition(":")[2].startswith(":"):
        with suppress(ValueError):
            return NamedNode(element.id).value
    return mint_iri(side, element.id)


class CurieMap:
    """Shortens IRIs, by a curated set's prefixes or the inputs' own where they fit."""

    def __init__(self, curated: Mapping[str, str], schemas: Iterable[Schema]) -> None:
        # The prefixes that the file has to declare.
        self.used = {name: BUILT_IN_PREFIXES[name] for name in ("semapv", "skos")} | dict(curated)
        self._curated = curated
        declared = BUILT_IN_PREFIXES | dict(curated)
        self._names = {namespace: name for name, namespace in declared.items()}
        self._taken = set(declared)
        self._numbers = count(2)
        for schema in schemas:
            for name, namespace in sorted(schema.prefixes.items()):
                if _PREFIX.fullmatch(name):
                    self._declare(name, namespace)
        self._longest_first = sorted(self._names, key=len, reverse=True)

    def of_element(self, element: Element, side: str) -> str:
        code = None if element.kind is Kind.COLUMN else _CODE.fullmatch(element.id)
        if code and code[1] in self._curated:
            return f"{code[1]}:{code[2]}"
        return self.of_iri(element_iri(element, side), new_prefix=side)

    def of_iri(self, iri: str, *, new_prefix: str) -> str:
        name, namespace = next(
            (name, namespace)
            for name, namespace in self._splits(iri, new_prefix)
            if _LOCAL.fullmatch(iri, len(namespace))
        )
        name = self._declare(name, namespace)
        self.used[name] = namespace
        return f"{name}:{iri[len(namespace) :]}"

    def _declare(self, wanted: str, namespace: str) -> str:
        if namespace not in self._names:
            name = wanted
            while name in self._taken:
                name = f"{wanted}{next(self._numbers)}"
            self._taken.add(name)
            self._names[namespace] = name
        return self._names[namespace]

    def _splits(self, iri: str, new_prefix: str) -> Iterator[tuple[str, str]]:
        """Prefixes and their namespaces, best first. The last always fits."""
        if obo := _OBO.match(iri):
            yield obo[1], obo[0]
        yield from ((new_prefix, known) for known in self._longest_first if iri.startswith(known))
        if code := _CODE.fullmatch(iri):
            yield code[1], iri.removesuffix(code[2])
        if mark := next((mark for mark in "#/:" if mark in iri), None):
            yield new_prefix, iri[: iri.rindex(mark) + 1]
        yield new_prefix, iri

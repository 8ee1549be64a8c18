"""The ontology community's mapping files: SSSOM and the Alignment format."""

import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from html import escape
from importlib.metadata import version
from itertools import count
from pathlib import Path
from urllib.parse import quote

lazy import yaml
lazy from pyoxigraph import NamedNode

from askalign.alignment import Alignment
from askalign.questions import PERSON
from askalign.schema import Element, Kind
from askalign.writers.rows import decided, inert, number, public_name
from askalign.writers.tables import write_delimited

_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]\w*?)_(?=[A-Za-z0-9]+$)", re.ASCII)
_PREFIX = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)
# What may follow a prefix. sssom-py drops the row if anything else does, even an accent.
_LOCAL = re.compile(r"(?:[\w.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*", re.ASCII)
_BUILT_IN = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
_FLOAT = "http://www.w3.org/2001/XMLSchema#float"
_SSSOM_HEADER = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier"),
    *("object_id", "object_label", "mapping_justification", "confidence", "comment"),
)


def _iri(element: Element, side: str) -> str:
    """A term's own IRI. Columns, and terms whose ids are no valid IRIs, get one of ours."""
    if element.kind is not Kind.COLUMN:
        with suppress(ValueError):
            return NamedNode(element.id).value
    return f"urn:askalign:{side}:{quote(element.id, safe='')}"


class _Prefixes:
    """Shortens IRIs, by the inputs' own prefixes where they fit, and records those it used."""

    def __init__(self, alignment: Alignment) -> None:
        self.used = {name: _BUILT_IN[name] for name in ("semapv", "skos")}
        self._names = {namespace: name for name, namespace in _BUILT_IN.items()}
        self._taken = set(_BUILT_IN)
        self._numbers = count(2)
        for schema in (alignment.source, alignment.target):
            for name, namespace in sorted(schema.prefixes.items()):
                if _PREFIX.fullmatch(name):
                    self._declare(name, namespace)
        self._given = sorted(self._names, key=len, reverse=True)

    def _declare(self, wanted: str, namespace: str) -> str:
        if namespace not in self._names:
            name = wanted
            while name in self._taken:
                name = f"{wanted}{next(self._numbers)}"
            self._taken.add(name)
            self._names[namespace] = name
        return self._names[namespace]

    def _splits(self, iri: str, side: str) -> Iterator[tuple[str, str]]:
        """Prefixes and their namespaces, best first. The last always fits."""
        if obo := _OBO.match(iri):
            yield obo[1], obo[0]
        yield from ((side, namespace) for namespace in self._given if iri.startswith(namespace))
        for mark in "#/:":
            if mark in iri:
                yield side, iri[: iri.rindex(mark) + 1]
                break
        yield side, iri

    def shorten(self, element: Element, side: str) -> str:
        iri = _iri(element, side)
        name, namespace = next(
            split for split in self._splits(iri, side) if _LOCAL.fullmatch(iri, len(split[1]))
        )
        name = self._declare(name, namespace)
        self.used[name] = namespace
        return f"{name}:{iri[len(namespace) :]}"


def write_sssom(alignment: Alignment, path: Path, *, all: bool) -> None:
    prefixes = _Prefixes(alignment)

    @cache
    def named(side: str, id: str) -> tuple[str, str]:
        element = (alignment.source if side == "source" else alignment.target)[id]
        return prefixes.shorten(element, side), inert(" ".join(element.label.split()))

    pairs, rows = decided(alignment, all=all), []
    # The specification asks for no empty columns.
    negates = any(not pair.chosen for pair in pairs)
    header = [name for name in _SSSOM_HEADER if negates or name != "predicate_modifier"]
    for pair in pairs:
        how = "ManualMappingCuration" if pair.decided_by == PERSON else "CompositeMatching"
        rows.append(
            [
                *named("source", pair.source),
                "skos:exactMatch",
                *(["" if pair.chosen else "Not"] if negates else []),
                *named("target", pair.target),
                f"semapv:{how}",
                # The confidence in the row's statement, which may be that the two differ.
                number(pair.probability if pair.chosen else 1 - pair.probability),
                f"decided by {public_name(pair.decided_by)}",
            ]
        )
    metadata = {
        "curie_map": prefixes.used,
        "license": "https://w3id.org/sssom/license/unspecified",
        # Made from the content, so that the same run gives the same bytes.
        "mapping_set_id": uuid.uuid5(uuid.NAMESPACE_URL, repr((prefixes.used, rows))).urn,
        "mapping_set_title": f"{alignment.source.name} to {alignment.target.name}",
        "mapping_tool": "askalign",
        "mapping_tool_version": version("askalign"),
    }
    preamble = "".join(f"#{line}\n" for line in yaml.safe_dump(metadata, width=9999).splitlines())
    write_delimited(path, header, rows, "\t", preamble)


def to_rdf(alignment: Alignment) -> str:
    """Only matches: the format has no relation for a rejection, and tools ignore low measures."""
    cells = "".join(
        f"""  <map>
    <Cell>
      <entity1 rdf:resource="{escape(_iri(alignment.source[pair.source], "source"))}"/>
      <entity2 rdf:resource="{escape(_iri(alignment.target[pair.target], "target"))}"/>
      <relation>=</relation>
      <measure rdf:datatype="{_FLOAT}">{number(pair.probability)}</measure>
      <askalign:decidedBy>{escape(public_name(pair.decided_by))}</askalign:decidedBy>
    </Cell>
  </map>
"""
        for pair in alignment
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="{_BUILT_IN["rdf"]}"
         xmlns:askalign="urn:askalign:terms#">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>**</type>
  <onto1><Ontology rdf:about="urn:askalign:input:{quote(alignment.source.name)}"/></onto1>
  <onto2><Ontology rdf:about="urn:askalign:input:{quote(alignment.target.name)}"/></onto2>
{cells}</Alignment>
</rdf:RDF>
"""

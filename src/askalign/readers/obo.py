"""OBO flat files, read into the graph that their OWL form would give."""

from __future__ import annotations

import re
from collections.abc import Iterator

from askalign.errors import InputError
from askalign.readers.files import Text
from askalign.readers.ontology import BLANK, OBO, OIO, OWL, RDF, RDFS, Graph, Node

_STANZAS = {
    "[Term]": OWL + "Class",
    "[Typedef]": OWL + "ObjectProperty",
    "[Instance]": OWL + "NamedIndividual",
}
_TEXTS = {"name": RDFS + "label", "comment": RDFS + "comment", "is_obsolete": OWL + "deprecated"}
_LINKS = {
    "is_a": RDFS + "subClassOf",
    "intersection_of": RDFS + "subClassOf",
    "relationship": RDFS + "subClassOf",
    "disjoint_from": OWL + "disjointWith",
    "domain": RDFS + "domain",
    "range": RDFS + "range",
    "instance_of": RDF + "type",
}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(EXACT|NARROW|BROAD|RELATED)?')
# Up to a comment, or to qualifiers such as {source="x"}.
_UNQUOTED = re.compile(r'(?:(?!\s!|\s\{[\w:]+=")(?:\\.|.))*+')


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntW" else found[1], text)


def _stanzas(text: Text) -> Iterator[tuple[str, int, list[tuple[str, str, str]]]]:
    """The header and each stanza: its kind, its line, and its tags, values and synonym scopes."""
    kind, start = "", 1
    clauses: list[tuple[str, str, str]] = []
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        tag, colon, value = line.partition(":")
        if line.startswith("[") and line.endswith("]"):
            yield kind, start, clauses
            kind, start, clauses = line, number, []
        elif tag == "def" or tag.endswith("synonym"):
            if not (found := _QUOTED.match(value.strip())):
                raise InputError(f"{text.path}, line {number}: expected text between two quotes")
            clauses.append((tag, _unescape(found[1]), found[2] or tag[:-8] or "related"))
        elif colon:
            if "!" in value or "{" in value or "\\" in value:
                value = _unescape(next(_UNQUOTED.finditer(value))[0])
            clauses.append((tag, value.strip(), ""))
        elif line and not line.startswith("!"):
            raise InputError(f"{text.path}, line {number}: expected `tag: value`")
    yield kind, start, clauses


def obo_graph(text: Text) -> Graph:
    graph = Graph(prefixes={"obo": OBO}, notes=text.notes)
    ontology = ""

    def add(subject: str, predicate: str, node: Node) -> None:
        graph.statements[predicate][subject].append(node)

    def iri(id: str) -> str:
        prefix, colon, local = id.partition(":")
        if not colon:
            return f"{OBO}{ontology}#{id}"
        if local.startswith("//"):
            return id
        return graph.prefixes.setdefault(prefix, f"{OBO}{prefix}_") + local

    for kind, line, clauses in _stanzas(text):
        if not kind:
            for tag, value, _ in clauses:
                if tag == "ontology":
                    ontology = value
                elif tag == "idspace" and len(words := value.split()) > 1:
                    graph.prefixes[words[0]] = words[1]
                elif tag == "import":
                    add(BLANK, OWL + "imports", value)
        if kind not in _STANZAS:
            continue
        single = {tag: value for tag, value, _ in clauses}
        if not single.get("id"):
            raise InputError(f"{text.path}, line {line}: this {kind} has no id")
        id = iri(single["id"])
        annotation = single.get("is_metadata_tag") == "true"
        add(id, RDF + "type", OWL + "AnnotationProperty" if annotation else _STANZAS[kind])
        for position, (tag, value, scope) in enumerate(clauses):
            if scope:
                predicate = (
                    OBO + "IAO_0000115" if tag == "def" else f"{OIO}has{scope.title()}Synonym"
                )
                add(id, predicate, (value, ""))
            elif tag in _TEXTS:
                add(id, _TEXTS[tag], (value, ""))
            elif tag in _LINKS and (terms := [*map(iri, value.split())]):
                if len(terms) > 1:
                    add(restriction := f"{BLANK}{line}.{position}", OWL + "onProperty", terms[0])
                    add(restriction, OWL + "someValuesFrom", terms[1])
                add(id, _LINKS[tag], restriction if len(terms) > 1 else terms[0])
    return graph

"""OBO flat files, read into the graph that their OWL form would give."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from askalign.errors import InputError
from askalign.readers.files import Text
from askalign.readers.ontologies.graph import (
    BLANK,
    OBO,
    OIO,
    OWL,
    RDF,
    RDFS,
    SKOS,
    XSD,
    Graph,
    Node,
)

_STANZAS = {
    "[Term]": OWL + "Class",
    "[Typedef]": OWL + "ObjectProperty",
    "[Instance]": OWL + "NamedIndividual",
}
_TEXTS = {
    "name": RDFS + "label",
    "comment": RDFS + "comment",
    "is_obsolete": OWL + "deprecated",
    "def": OBO + "IAO_0000115",
}
_LINKS = {
    "is_a": RDFS + "subClassOf",
    "intersection_of": RDFS + "subClassOf",
    "relationship": RDFS + "subClassOf",
    "disjoint_from": OWL + "disjointWith",
    "equivalent_to": OWL + "equivalentClass",
    "union_of": OWL + "unionOf",
    "domain": RDFS + "domain",
    "range": RDFS + "range",
    "instance_of": RDF + "type",
}
# Format 1.0 had three tags for a cross-reference.
_XREFS = ("xref", "xref_analog", "xref_unk")
_EXACT_MATCH = ("exactMatch", "skos:exactMatch", SKOS + "exactMatch")
_BUILT_IN = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD}
_STANZA = re.compile(r"(\[[^\]]*\])\s*(!.*)?")
_QUOTED = re.compile(r'\s*"((?:[^"\\]++|\\.)*+)"\s*(EXACT|NARROW|BROAD|RELATED)?')
_SYNONYMS = {"synonym": "related"} | {
    f"{scope}_synonym": scope for scope in ("exact", "narrow", "broad", "related")
}
# Up to a comment, or to qualifiers such as {source="x"}. Names may hold `!` and `{`; ids do not.
_TEXT = re.compile(r'(?:[^\s\\]++|\\.?|\s(?!!|\{[\w:]+\s*=\s*"))*+')
_IDS = re.compile(r"(?:[^!{\\]++|\\.?)*+")

# A tag, or the predicate of a synonym, and its value.
type Clause = tuple[str, str]


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntW" else found[1], text)


def _stanzas(text: Text) -> Iterator[tuple[str, int, list[Clause]]]:
    """The header and each stanza: its kind, its line and its clauses."""
    kind, start = "", 1
    clauses: list[Clause] = []
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        if not line or line[0] == "!":
            continue
        tag, colon, value = line.partition(":")
        if line[0] == "[" and (found := _STANZA.fullmatch(line)):
            yield kind, start, clauses
            kind, start, clauses = found[1], number, []
        elif tag == "def" or tag in _SYNONYMS:
            if not (found := _QUOTED.match(value)):
                raise InputError(f"{text.path}, line {number}: expected text between two quotes")
            if tag != "def":
                tag = f"{OIO}has{(found[2] or _SYNONYMS[tag]).title()}Synonym"
            clauses.append((tag, _unescape(found[1])))
        elif colon:
            if "!" in value or "{" in value:
                value = next((_TEXT if tag in _TEXTS else _IDS).finditer(value))[0]
            clauses.append((tag, _unescape(value).strip()))
        else:
            raise InputError(f"{text.path}, line {number}: expected `tag: value`")
    yield kind, start, clauses


def _shorthands(stanzas: Iterable[tuple[str, int, list[Clause]]]) -> Iterator[tuple[str, str]]:
    """A relation such as `part_of` stands for its xref, from BFO or RO if it has several."""
    for kind, _, clauses in stanzas:
        if kind == "[Typedef]":
            xrefs = [id for tag, value in clauses if tag == "xref" for id in value.split()[:1]]
            xrefs.sort(key=lambda id: not id.startswith(("BFO:", "RO:")))
            yield from ((dict(clauses).get("id", ""), id) for id in xrefs[:1] if ":" in id)


def obo_graph(text: Text) -> Graph:
    """The statements of an OBO file. Tags that matching has no use for are passed over."""
    graph = Graph(prefixes={"obo": OBO}, notes=text.notes)
    stanzas = deque(_stanzas(text))
    _, _, header = stanzas.popleft()
    ontology, shorthands = dict(header).get("ontology", ""), dict(_shorthands(stanzas))

    def add(subject: str, predicate: str, node: Node) -> None:
        graph.statements[predicate][subject].append(node)

    def iri(id: str) -> str:
        prefix, colon, local = id.partition(":")
        if not colon:
            return iri(shorthands[id]) if id in shorthands else f"{OBO}{ontology}#{id}"
        if local.startswith("//") or prefix == "urn":
            return id
        return graph.prefixes.setdefault(prefix, _BUILT_IN.get(prefix, f"{OBO}{prefix}_")) + local

    for tag, value in header:
        if tag == "idspace" and len(words := value.split()) > 1:
            graph.prefixes[words[0]] = words[1]
        elif tag == "import":
            add(BLANK, OWL + "imports", value)
        elif tag == "data-version":
            add(BLANK, RDF + "type", OWL + "Ontology")
            add(BLANK, OWL + "versionInfo", (value, ""))
    while stanzas:
        kind, line, clauses = stanzas.popleft()  # Its memory is reused for the graph.
        if kind not in _STANZAS:
            continue
        single = dict(clauses)
        if not single.get("id"):
            raise InputError(f"{text.path}, line {line}: this {kind} has no id")
        id = iri(single["id"])
        annotation = single.get("is_metadata_tag") == "true"
        add(id, RDF + "type", OWL + "AnnotationProperty" if annotation else _STANZAS[kind])
        for position, (tag, value) in enumerate(clauses):
            if tag in _TEXTS or tag.startswith(OIO):
                add(id, _TEXTS.get(tag, tag), (value, ""))
            elif tag in _XREFS and value:
                add(id, OIO + "hasDbXref", (value.split()[0], ""))
            elif tag == "property_value" and len(words := value.split()) > 1:
                if words[0] in _EXACT_MATCH:
                    add(id, SKOS + "exactMatch", (words[1].strip('"'), ""))
            # An instance's relationships must not make a class of it.
            elif tag in _LINKS and (kind == "[Instance]") == (tag == "instance_of"):
                terms = [*map(iri, value.split())]
                if len(terms) > 1:
                    add(restriction := f"{BLANK}{line}.{position}", OWL + "onProperty", terms[0])
                    add(restriction, OWL + "someValuesFrom", terms[1])
                if terms:
                    add(id, _LINKS[tag], restriction if len(terms) > 1 else terms[0])
    return graph

"""The classes, properties and concepts that a graph of OWL, RDFS or SKOS statements describes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from askalign.readers.relational import declared_type
from askalign.readers.tables.cells import MAX_CELL
from askalign.readers.tables.data import sample
from askalign.schema import DataType, Element, Kind, Link, LinkType, Name, Scope, Values

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OIO = "http://www.geneontology.org/formats/oboInOwl#"
_DC = "http://purl.org/dc/elements/1.1/"
_DCTERMS = "http://purl.org/dc/terms/"
_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
_IN_ALIGNMENT = "http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment"
BLANK = "_:"
_NOT_ELEMENTS = (BLANK, RDF, RDFS, OWL, XSD, SKOS, SKOSXL, OIO)

# Later kinds win, for a term that is declared as several.
_SORTS = "Object Datatype Functional InverseFunctional Transitive Symmetric Deprecated"
_KINDS = {
    RDF + "Property": Kind.PROPERTY,
    **{f"{OWL}{sort}Property": Kind.PROPERTY for sort in _SORTS.split()},
    SKOS + "Concept": Kind.CONCEPT,
    **dict.fromkeys((RDFS + "Class", OWL + "Class", OWL + "DeprecatedClass"), Kind.CLASS),
}
_SCOPES = {
    **dict.fromkeys((RDFS + "label", SKOS + "prefLabel", SKOSXL + "prefLabel"), Scope.LABEL),
    **dict.fromkeys((SKOS + "altLabel", SKOSXL + "altLabel", OBO + "IAO_0000118"), Scope.EXACT),
    **dict.fromkeys((OIO + "hasExactSynonym", _NCIT + "P90", _NCIT + "P108"), Scope.EXACT),
    **dict.fromkeys((SKOS + "hiddenLabel", SKOSXL + "hiddenLabel"), Scope.RELATED),
    **dict.fromkeys((OIO + "hasRelatedSynonym", OIO + "hasSynonym"), Scope.RELATED),
    OIO + "hasNarrowSynonym": Scope.NARROW,
    OIO + "hasBroadSynonym": Scope.BROAD,
}
# The first of these that a term has describes it.
_DESCRIPTIONS = (
    *(OBO + "IAO_0000115", SKOS + "definition", OIO + "hasDefinition", _NCIT + "P97"),
    *(_DCTERMS + "description", _DC + "description", RDFS + "comment", SKOS + "scopeNote"),
)
_RELATIONS = {
    **dict.fromkeys((RDFS + "subClassOf", RDFS + "subPropertyOf"), LinkType.PARENT),
    SKOS + "broader": LinkType.PARENT,
    RDFS + "domain": LinkType.DOMAIN,
    RDFS + "range": LinkType.RANGE,
    OWL + "disjointWith": LinkType.DISJOINT,
}
_CARRIERS = (RDFS + "label", SKOSXL + "literalForm", RDF + "value")
_PART_OF = re.compile(r"(^|[^a-z])(is)?part[-_ ]?of$|BFO_0000050$", re.IGNORECASE)
_PART_OF_LABEL = re.compile(r"\s*part[ _]of\s*", re.IGNORECASE)
# One statement that n classes are disjoint makes n * n links.
MAX_DISJOINT = 300
_ORDER = {scope: rank for rank, scope in enumerate(Scope)}

# An IRI or blank node, or a literal's text and language.
Node = str | tuple[str, str]


@dataclass
class Graph:
    # By predicate, then by subject.
    statements: dict[str, dict[str, list[Node]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list))
    )
    prefixes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def nodes(self, subject: str, predicate: str) -> list[str]:
        return [
            node for node in self.statements[predicate].get(subject, ()) if isinstance(node, str)
        ]

    def edges(self, predicate: str) -> Iterator[tuple[str, str]]:
        for subject, nodes in self.statements[predicate].items():
            for node in nodes:
                if isinstance(node, str):
                    yield subject, node

    def texts(self, predicate: str) -> Iterator[tuple[str, str, str]]:
        """Subject, text and language, also where a node in between carries the text."""
        carriers = [self.statements[carrier] for carrier in _CARRIERS]
        for subject, nodes in self.statements[predicate].items():
            for node in nodes:
                for literal in (
                    (node,)
                    if isinstance(node, tuple)
                    else [n for c in carriers for n in c.get(node, ())]
                ):
                    if isinstance(literal, tuple) and (text := " ".join(literal[0].split())):
                        yield subject, text, literal[1]

    def operands(self, node: str, operator: str) -> list[str]:
        """A named node itself, or what an anonymous one combines, however it is nested."""
        if not node.startswith(BLANK):
            return [node]
        reached, seen = [node], {node}
        for at in reached:
            for predicate in (
                (operator, RDF + "first", RDF + "rest") if at.startswith(BLANK) else ()
            ):
                new = set(self.nodes(at, predicate)) - seen
                seen |= new
                reached += new
        return reached


def local_name(iri: str) -> str:
    iri = iri.rstrip("/#")
    return iri[max(map(iri.rfind, "#/:")) + 1 :]


def _foreign(language: str) -> bool:
    return language.partition("-")[0] not in ("", "en")


def _kinds(graph: Graph, members: dict[str, list[str]]) -> dict[str, Kind]:
    kinds = dict.fromkeys(graph.statements[RDFS + "subClassOf"], Kind.CLASS)
    for predicate in ("broader", "narrower"):
        kinds |= dict.fromkeys(graph.statements[SKOS + predicate], Kind.CONCEPT)
    for type, kind in _KINDS.items():
        kinds |= dict.fromkeys(members.get(type, ()), kind)
    # Thesauri often type their concepts with a class of their own.
    for type, parent in graph.edges(RDFS + "subClassOf"):
        if parent == SKOS + "Concept":
            kinds |= dict.fromkeys(members.get(type, ()), Kind.CONCEPT)
    for id in members.get(OWL + "AnnotationProperty", ()):
        kinds.pop(id, None)
    # A graph of nothing but instances still has classes: their types.
    kinds = kinds or dict.fromkeys(members, Kind.CLASS)
    in_order = [*graph.statements[RDF + "type"], *kinds]
    return {id: kinds[id] for id in in_order if id in kinds and not id.startswith(_NOT_ELEMENTS)}


def _names(graph: Graph) -> dict[str, tuple[Name, ...]]:
    found = defaultdict(list)
    for predicate, scope in _SCOPES.items():
        # Labels come first; then, among labels and among synonyms, English.
        ranks = [(scope is not Scope.LABEL, foreign, _ORDER[scope]) for foreign in (False, True)]
        for id, text, language in graph.texts(predicate):
            order = ranks[bool(language) and _foreign(language)]
            found[id].append((order, text, language, scope))
    names = {}
    for id, entries in found.items():
        first: dict[str, Name] = {}
        for _, text, language, scope in sorted(entries):
            if text not in first:
                first[text] = Name(text, scope, language)
        names[id] = tuple(first.values())
    return names


def _links(graph: Graph, members: dict[str, list[str]]) -> Iterator[tuple[str, LinkType, str]]:
    properties = {property for _, property in graph.edges(OWL + "onProperty")}
    labels = graph.statements[RDFS + "label"]
    part_of = {
        id
        for id in properties
        if _PART_OF.search(id)
        or any(isinstance(n, tuple) and _PART_OF_LABEL.fullmatch(n[0]) for n in labels.get(id, ()))
    }
    defined = {OWL + "equivalentClass": LinkType.PARENT}
    for predicate, relation in (_RELATIONS | defined).items():
        operator = OWL + ("intersectionOf" if relation is LinkType.PARENT else "unionOf")
        for id, node in graph.edges(predicate):
            if predicate in defined and not node.startswith(BLANK):
                continue
            for to in graph.operands(node, operator):
                if not to.startswith(BLANK):
                    yield id, relation, to
                    if relation is LinkType.DISJOINT:
                        yield to, relation, id
                elif relation is LinkType.PARENT and part_of.intersection(
                    graph.nodes(to, OWL + "onProperty")
                ):
                    for whole in graph.nodes(to, OWL + "someValuesFrom"):
                        yield id, LinkType.PART_OF, whole
    for id, node in graph.edges(OWL + "intersectionOf"):
        if not id.startswith(BLANK):
            yield from (
                (id, LinkType.PARENT, to) for to in graph.operands(node, OWL + "intersectionOf")
            )
    for parent, id in graph.edges(SKOS + "narrower"):
        yield id, LinkType.PARENT, parent
    for axiom in members.get(OWL + "AllDisjointClasses", ()):
        group = [id for id in graph.operands(axiom, OWL + "members") if not id.startswith(BLANK)]
        if len(group) <= MAX_DISJOINT:
            yield from ((id, LinkType.DISJOINT, to) for id in group for to in group)
        else:
            graph.notes.append(f"ignored that {len(group):,} classes are all disjoint")


def ontology_elements(graph: Graph) -> tuple[list[Element], list[str]]:
    """The elements of a graph, and its notes."""
    members = defaultdict(list)
    for id, type in graph.edges(RDF + "type"):
        members[type].append(id)
    kinds, names = _kinds(graph, members), _names(graph)

    def flagged(predicate: str, *values: str) -> set[str]:
        return {id for id, text, _ in graph.texts(predicate) if text.lower() in values}

    context = flagged(_IN_ALIGNMENT, "false", "0")
    obsolete = flagged(OWL + "deprecated", "true", "1")
    obsolete.update(members[OWL + "DeprecatedClass"], members[OWL + "DeprecatedProperty"])

    links = defaultdict(set)
    types = defaultdict(set)
    for id, relation, to in _links(graph, members):
        if to in kinds and to != id:
            links[id].add(Link(relation, to))
        elif relation is LinkType.RANGE and to.startswith(XSD):
            types[id].add(declared_type(local_name(to)))
        elif (
            to in (OIO + "ObsoleteClass", OIO + "ObsoleteProperty") and relation is LinkType.PARENT
        ):
            obsolete.add(id)

    descriptions: dict[str, tuple[bool, int, str]] = {}
    for rank, predicate in enumerate(_DESCRIPTIONS):
        for id, text, language in graph.texts(predicate):
            offer = (_foreign(language), rank, text)
            descriptions[id] = min(offer, descriptions.get(id, offer))

    def named(id: str) -> tuple[Name, ...]:
        found = names.get(id, ())
        if found and found[0].scope is Scope.LABEL:
            return found
        return (Name(unquote(local_name(id))), *found)

    elements = []
    nothing = Values()
    for id, kind in kinds.items():
        values = nothing
        if id in members:
            instances = (m for m in members[id] if m in names or not m.startswith(BLANK))
            labels = sorted({named(m)[0].text[:MAX_CELL] for m in instances})
            values = Values(tuple(sample(labels)))
        elements.append(
            Element(
                id,
                kind,
                named(id),
                descriptions[id][2] if id in descriptions else "",
                types[id].pop() if len(types.get(id, ())) == 1 else DataType.UNKNOWN,
                values,
                tuple(sorted(links.get(id, ()))),
                obsolete=id in obsolete,
                context_only=id in context,
            )
        )
    if imports := sorted({to for _, to in graph.edges(OWL + "imports")}):
        graph.notes.append(f"imports not followed: {', '.join(imports)}")
    return elements, graph.notes

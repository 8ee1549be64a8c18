"""The classes, properties and concepts that a graph of OWL, RDFS or SKOS statements describes."""

from collections import defaultdict
from urllib.parse import unquote

from askalign.readers.ontologies.axioms import links
from askalign.readers.ontologies.graph import (
    BLANK,
    DC,
    DCTERMS,
    NCIT,
    OBO,
    OIO,
    OWL,
    RDF,
    RDFS,
    SKOS,
    SKOSXL,
    XSD,
    Graph,
    local_name,
)
from askalign.readers.ontologies.xrefs import cross_references
from askalign.readers.relational import declared_type
from askalign.readers.tables.cells import MAX_CELL
from askalign.readers.tables.data import sample
from askalign.schema import DataType, Element, Kind, Link, LinkType, Name, Scope, Values

_IN_ALIGNMENT = "http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment"
_NOT_ELEMENTS = (BLANK, RDF, RDFS, OWL, XSD, SKOS, SKOSXL, OIO)
_OBSOLETE_PARENTS = (OIO + "ObsoleteClass", OIO + "ObsoleteProperty")
_SCOPE_RANKS = {scope: rank for rank, scope in enumerate(Scope)}

# Later kinds win, for a term that is declared as several.
_PROPERTY_SORTS = "Object Datatype Functional InverseFunctional Transitive Symmetric Deprecated"
_KINDS = {
    RDF + "Property": Kind.PROPERTY,
    **{f"{OWL}{sort}Property": Kind.PROPERTY for sort in _PROPERTY_SORTS.split()},
    SKOS + "Concept": Kind.CONCEPT,
    **dict.fromkeys((RDFS + "Class", OWL + "Class", OWL + "DeprecatedClass"), Kind.CLASS),
}
_SCOPES = {
    **dict.fromkeys((RDFS + "label", SKOS + "prefLabel", SKOSXL + "prefLabel"), Scope.LABEL),
    **dict.fromkeys((SKOS + "altLabel", SKOSXL + "altLabel", OBO + "IAO_0000118"), Scope.EXACT),
    **dict.fromkeys((OIO + "hasExactSynonym", NCIT + "P90", NCIT + "P108"), Scope.EXACT),
    **dict.fromkeys((SKOS + "hiddenLabel", SKOSXL + "hiddenLabel"), Scope.RELATED),
    **dict.fromkeys((OIO + "hasRelatedSynonym", OIO + "hasSynonym"), Scope.RELATED),
    OIO + "hasNarrowSynonym": Scope.NARROW,
    OIO + "hasBroadSynonym": Scope.BROAD,
}
# The first of these that a term has describes it.
_DESCRIPTIONS = (
    *(OBO + "IAO_0000115", SKOS + "definition", OIO + "hasDefinition", NCIT + "P97"),
    *(DCTERMS + "description", DC + "description", RDFS + "comment", SKOS + "scopeNote"),
)
# The first of these that an ontology or a concept scheme has names its release.
_VERSIONS = (
    OWL + "versionIRI",
    OWL + "versionInfo",
    "http://purl.org/pav/version",
    DCTERMS + "hasVersion",
)


def _is_foreign(language: str) -> bool:
    return language.partition("-")[0] not in ("", "en")


def _kinds(graph: Graph, instances: dict[str, list[str]]) -> dict[str, Kind]:
    kinds = dict.fromkeys(graph.statements[RDFS + "subClassOf"], Kind.CLASS)
    for predicate in ("broader", "narrower"):
        kinds |= dict.fromkeys(graph.statements[SKOS + predicate], Kind.CONCEPT)
    for type, kind in _KINDS.items():
        kinds |= dict.fromkeys(instances.get(type, ()), kind)
    # Thesauri often type their concepts with a class of their own.
    for type, parent in graph.edges(RDFS + "subClassOf"):
        if parent == SKOS + "Concept":
            kinds |= dict.fromkeys(instances.get(type, ()), Kind.CONCEPT)
    for id in instances.get(OWL + "AnnotationProperty", ()):
        kinds.pop(id, None)
    # A graph of nothing but instances still has classes: their types.
    kinds = kinds or dict.fromkeys(instances, Kind.CLASS)
    in_order = [*graph.statements[RDF + "type"], *kinds]
    return {id: kinds[id] for id in in_order if id in kinds and not id.startswith(_NOT_ELEMENTS)}


def _names(graph: Graph) -> dict[str, tuple[Name, ...]]:
    found = defaultdict(list)
    for predicate, scope in _SCOPES.items():
        # Labels come first; then, among labels and among synonyms, English.
        ranks = [
            (scope is not Scope.LABEL, foreign, _SCOPE_RANKS[scope]) for foreign in (False, True)
        ]
        for id, text, language in graph.texts(predicate):
            order = ranks[bool(language) and _is_foreign(language)]
            found[id].append((order, text, language, scope))
    names = {}
    for id, entries in found.items():
        first: dict[str, Name] = {}
        for _, text, language, scope in sorted(entries):
            if text not in first:
                first[text] = Name(text, scope, language)
        names[id] = tuple(first.values())
    return names


def _descriptions(graph: Graph) -> dict[str, str]:
    """Each term's best description: in English if there is one, then by predicate."""
    best: dict[str, tuple[bool, int, str]] = {}
    for rank, predicate in enumerate(_DESCRIPTIONS):
        for id, text, language in graph.texts(predicate):
            ranked = (_is_foreign(language), rank, text)
            best[id] = min(ranked, best.get(id, ranked))
    return {id: text for id, (_, _, text) in best.items()}


def ontology_version(graph: Graph) -> str:
    """The release that the file says it is, as an IRI or as text; "" if it does not say."""
    heads = [
        id
        for id, type in graph.edges(RDF + "type")
        if type in (OWL + "Ontology", SKOS + "ConceptScheme")
    ]
    for predicate in _VERSIONS:
        stated = [node for id in heads for node in graph.statements[predicate].get(id, ())]
        if stated:
            return max(node if isinstance(node, str) else node[0].strip() for node in stated)
    return ""


def ontology_elements(graph: Graph) -> tuple[list[Element], list[str]]:
    """The elements of a graph, and its notes."""
    instances = graph.instances()
    kinds, names = _kinds(graph, instances), _names(graph)
    descriptions, xrefs = _descriptions(graph), cross_references(graph)

    def flagged(predicate: str, *values: str) -> set[str]:
        return {id for id, text, _ in graph.texts(predicate) if text.lower() in values}

    context = flagged(_IN_ALIGNMENT, "false", "0")
    obsolete = flagged(OWL + "deprecated", "true", "1")
    obsolete.update(instances[OWL + "DeprecatedClass"], instances[OWL + "DeprecatedProperty"])

    linked = defaultdict(set)
    types = defaultdict(set)
    for id, link_type, to in links(graph, instances):
        if to in kinds and to != id:
            linked[id].add(Link(link_type, to))
        elif link_type is LinkType.RANGE and to.startswith(XSD):
            types[id].add(declared_type(local_name(to)))
        elif link_type is LinkType.PARENT and to in _OBSOLETE_PARENTS:
            obsolete.add(id)

    def named(id: str) -> tuple[Name, ...]:
        found = names.get(id, ())
        if found and found[0].scope is Scope.LABEL:
            return found
        return (Name(unquote(local_name(id))), *found)

    def instance_labels(id: str) -> Values:
        with_names = (each for each in instances[id] if each in names or not each.startswith(BLANK))
        return Values(
            tuple(sample(sorted({named(each)[0].text[:MAX_CELL] for each in with_names})))
        )

    no_values = Values()
    elements = [
        Element(
            id,
            kind,
            names=named(id),
            description=descriptions.get(id, ""),
            type=types[id].pop() if len(types.get(id, ())) == 1 else DataType.UNKNOWN,
            values=instance_labels(id) if id in instances else no_values,
            links=tuple(sorted(linked.get(id, ()))),
            obsolete=id in obsolete,
            context_only=id in context,
            xrefs=xrefs.get(id, ()),
        )
        for id, kind in kinds.items()
    ]
    if imports := sorted({to for _, to in graph.edges(OWL + "imports")}):
        graph.notes.append(f"imports not followed: {', '.join(imports)}")
    return elements, graph.notes

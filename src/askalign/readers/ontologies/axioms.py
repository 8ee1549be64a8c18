"""The links between named terms that axioms state: parents, parts, domains and disjointness."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, combinations, product

from askalign.readers.ontologies.graph import BLANK, OWL, RDF, RDFS, SKOS, Graph
from askalign.schema import LinkType

# One statement that n classes are disjoint makes n * n links.
MAX_DISJOINT = 300

_AND, _OR = OWL + "intersectionOf", OWL + "unionOf"
_PART_OF = re.compile(r"(^|[^a-z])(is)?part[-_ ]?of$|BFO_0000050$", re.IGNORECASE)
_PART_OF_LABEL = re.compile(r"\s*part[ _]of\s*", re.IGNORECASE)

type _Links = Iterator[tuple[str, LinkType, str]]


def links(graph: Graph, instances: Mapping[str, list[str]]) -> _Links:
    """Each link as (from, type, to). `instances` is `graph.instances()`."""
    inclusions = list(_inclusions(graph))
    yield from _hierarchy(graph, inclusions)
    for link_type in (LinkType.DOMAIN, LinkType.RANGE):
        for id, node in graph.edges(RDFS + link_type):
            yield from ((id, link_type, to) for to in graph.named_operands(node, _OR))
    for one, other in chain(_disjoint_pairs(graph, inclusions), _disjoint_groups(graph, instances)):
        yield one, LinkType.DISJOINT, other
        yield other, LinkType.DISJOINT, one


def _inclusions(graph: Graph) -> Iterator[tuple[str, str]]:
    """Each (narrower, broader) that an axiom states. Either may be a class expression."""
    for predicate in (RDFS + "subClassOf", RDFS + "subPropertyOf", SKOS + "broader", _AND):
        for id, node in graph.edges(predicate):
            if predicate != _AND or not id.startswith(BLANK):
                yield id, node
    for predicate in (SKOS + "narrower", _OR, OWL + "disjointUnionOf"):
        yield from ((node, id) for id, node in graph.edges(predicate) if not id.startswith(BLANK))
    for one, other in graph.edges(OWL + "equivalentClass"):
        if one.startswith(BLANK) or other.startswith(BLANK):
            yield from ((one, other), (other, one))


def _hierarchy(graph: Graph, inclusions: list[tuple[str, str]]) -> _Links:
    labels = graph.statements[RDFS + "label"]
    part_of = {
        id
        for id in {property for _, property in graph.edges(OWL + "onProperty")}
        if _PART_OF.search(id)
        or any(isinstance(n, tuple) and _PART_OF_LABEL.fullmatch(n[0]) for n in labels.get(id, ()))
    }
    for narrower, broader in inclusions:
        for id in graph.named_operands(narrower, _OR):
            for to in graph.operands(broader, _AND):
                if not to.startswith(BLANK):
                    yield id, LinkType.PARENT, to
                elif part_of.intersection(graph.nodes(to, OWL + "onProperty")):
                    for whole in graph.nodes(to, OWL + "someValuesFrom"):
                        yield id, LinkType.PART_OF, whole


def _disjoint_pairs(graph: Graph, inclusions: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Disjointness as stated, through a complement, or through an empty intersection."""
    stated = [*graph.edges(OWL + "disjointWith"), *graph.edges(OWL + "propertyDisjointWith")]
    if complements := dict(graph.edges(OWL + "complementOf")):
        stated += complements.items()
        stated += [
            (narrower, complements[node])
            for narrower, broader in inclusions
            for node in graph.operands(broader, _AND)
            if node.startswith(BLANK) and node in complements
        ]
    for narrower, broader in inclusions:
        if broader == OWL + "Nothing" and len(operands := _direct_operands(graph, narrower)) == 2:
            stated.append((operands[0], operands[1]))
    for one, other in stated:
        yield from product(graph.named_operands(one, _OR), graph.named_operands(other, _OR))


def _direct_operands(graph: Graph, intersection: str) -> list[str]:
    cells = graph.operands(intersection, _AND)
    return [operand for cell in cells for operand in graph.nodes(cell, RDF + "first")]


def _disjoint_groups(graph: Graph, instances: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    lists = [node for _, node in graph.edges(OWL + "disjointUnionOf")]
    for type in (OWL + "AllDisjointClasses", OWL + "AllDisjointProperties"):
        lists += instances.get(type, ())
    for node in lists:
        group = graph.named_operands(node, OWL + "members")
        if len(group) <= MAX_DISJOINT:
            yield from combinations(group, 2)
        else:
            graph.notes.append(f"ignored that {len(group):,} classes are all disjoint")

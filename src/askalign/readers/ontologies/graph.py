"""RDF statements, indexed for the few ways in which an ontology is read from them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OIO = "http://www.geneontology.org/formats/oboInOwl#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
# What the id of a blank node starts with.
BLANK = "_:"

# Some files put a name's text on a node of its own, under one of these.
_TEXT_CARRIERS = (RDFS + "label", SKOSXL + "literalForm", RDF + "value")

# An IRI or blank node, or a literal's text and language.
type Node = str | tuple[str, str]


@dataclass
class Graph:
    """The statements of one file, with the prefixes it declares and what its parser skipped."""

    # By predicate, then by subject.
    statements: dict[str, dict[str, list[Node]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list))
    )
    prefixes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def nodes(self, subject: str, predicate: str) -> list[str]:
        """The objects of a subject and predicate, other than literals."""
        return [
            node for node in self.statements[predicate].get(subject, ()) if isinstance(node, str)
        ]

    def edges(self, predicate: str) -> Iterator[tuple[str, str]]:
        """Each subject and object that a predicate joins, other than literals."""
        for subject, nodes in self.statements[predicate].items():
            for node in nodes:
                if isinstance(node, str):
                    yield subject, node

    def texts(self, predicate: str) -> Iterator[tuple[str, str, str]]:
        """Subject, text and language, also where a node in between carries the text."""
        carriers = [self.statements[carrier] for carrier in _TEXT_CARRIERS]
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

    def named_operands(self, node: str, operator: str) -> list[str]:
        return [id for id in self.operands(node, operator) if not id.startswith(BLANK)]

    def instances(self) -> defaultdict[str, list[str]]:
        """The subjects of each `rdf:type`."""
        instances = defaultdict(list)
        for id, type in self.edges(RDF + "type"):
            instances[type].append(id)
        return instances


def local_name(iri: str) -> str:
    """The last part of an IRI.

    >>> local_name("http://example.org/art#Painting")
    'Painting'
    """
    iri = iri.rstrip("/#")
    return iri[max(map(iri.rfind, "#/:")) + 1 :]

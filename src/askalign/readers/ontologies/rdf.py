"""RDF and OWL syntaxes, read into a graph."""

import re
from itertools import accumulate

lazy import pyhornedowl
lazy from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from askalign.readers.files import File, Text, check_depth, read_xml, reading
from askalign.readers.ontologies.graph import BLANK, Graph
from askalign.readers.ontologies.obo import obo_graph
from askalign.support.extras import require

# For relative IRIs in a file that declares no base. Ids must not depend on where the file lies.
_BASE = "file:///"
# Brackets, and the strings, IRIs and comments in which they do not count.
_TOKENS = re.compile(
    r"""(<<|[(\[{])|(>>|[)\]}])|<[^<>\s]*+>|#.*"""
    r"""|("{3}|'{3}|"|')(?:(?!\3)[^\\]|\\[\s\S])*+\3?"""
)


def _parse(path: File, data: bytes | str, syntax: str) -> Graph:
    graph = Graph()
    statements = graph.statements
    with reading(path, SyntaxError, ValueError):
        quads = parse(data, RdfFormat.from_extension(syntax), base_iri=_BASE, lenient=True)
        for quad in quads:
            subject, node = quad.subject, quad.object
            id = subject.value if type(subject) is NamedNode else str(subject)
            found = statements[quad.predicate.value][id]
            if type(node) is Literal:
                found.append((node.value, (node.language or "").lower()))
            elif type(node) is NamedNode:
                found.append(node.value)
            elif type(node) is BlankNode:
                found.append(BLANK + node.value)
    graph.prefixes = dict(quads.prefixes)
    return graph


def _parse_owl(path: File, text: str, *, xml: bool) -> Graph:
    require("pyhornedowl", extra="owl", purpose=f"reading {path}")
    with reading(path, ValueError):
        ontology = pyhornedowl.open_ontology_from_string(text, "owx" if xml else "ofn")
        graph = _parse(path, ontology.save_to_string("rdf"), "rdf")
    graph.prefixes = dict(ontology.prefix_mapping)
    return graph


def read_graph(path: File, format: str) -> Graph:
    """The statements of a file in `format`, one of the ontology formats in `readers.FORMATS`."""
    if format == "rdf-xml":
        return _parse(path, read_xml(path), "rdf")
    if format == "owl-xml":
        return _parse_owl(path, read_xml(path).decode(), xml=True)
    text = Text(path)
    if format == "obo":
        return obo_graph(text)
    content = text.read()
    # These parsers recurse, and would take the process down. Turtle's does only on `<<`.
    if format != "turtle" or "<<" in content:
        steps = (bool(token[1]) - bool(token[2]) for token in _TOKENS.finditer(content))
        check_depth(path, max(accumulate(steps), default=0))
    if format == "owl-functional":
        return _parse_owl(path, content, xml=False)
    graph = _parse(path, content, "jsonld" if format == "json-ld" else "trig")
    graph.notes += text.notes
    return graph

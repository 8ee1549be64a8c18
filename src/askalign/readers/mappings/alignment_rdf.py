"""The Alignment format of the OAEI.

It is read as plain XML by local names, because many published references are not valid RDF.
"""

from collections.abc import Iterator
from pathlib import Path
lazy from xml.etree import ElementTree

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.questions import PERSON
from askalign.readers.files import read_xml, reading
from askalign.readers.mappings.cells import (
    NON_RELATIONS,
    RELATIONS,
    id_of_iri,
    read_number,
    relation_word,
    word,
)
from askalign.schema import Relation

# The Alignment API's own names, which it may write after those of their Java packages.
_API_RELATIONS = {"equivrelation": "=", "subsumedrelation": "<", "subsumerelation": ">"}


def read_alignment_rdf(path: Path) -> Iterator[Correspondence]:
    with reading(path, ElementTree.ParseError):
        nodes = list(ElementTree.fromstring(read_xml(path)).iter())
    if not any(_local(node.tag) == "Alignment" for node in nodes):
        raise InputError(f"{path}: this XML has no Alignment element, so it is not a mapping")
    for number, cell in enumerate((node for node in nodes if _local(node.tag) == "Cell"), 1):
        # RDF/XML may give a literal as an attribute.
        parts = {_local(name): value for name, value in cell.items()}
        parts |= {_local(child.tag): _value(child) for child in cell}
        yield _read_cell(f"{path}, cell {number}", parts)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _value(node: ElementTree.Element) -> str:
    iris = (
        value
        for named in (node, *node)
        for name, value in named.items()
        if _local(name) in ("resource", "about")
    )
    return next(iris, (node.text or "").strip())


def _read_cell(where: str, parts: dict[str, str]) -> Correspondence:
    if not (parts.get("entity1") and parts.get("entity2")):
        raise InputError(f"{where}: entity1 and entity2 must each name one element")
    name = relation_word(parts.get("relation", "=")).rpartition(".")[2]
    name = _API_RELATIONS.get(name, name)
    measure = read_number(where, parts.get("measure", ""))
    match = NON_RELATIONS.get(name, None if measure == 0 else True)
    return Correspondence(
        id_of_iri(parts["entity1"]),
        id_of_iri(parts["entity2"]),
        match=match,
        probability=measure,
        predicted=word(parts.get("decidedBy", PERSON)) != PERSON,
        # The format allows any relation. One of another kind rules out an equivalence.
        relation=RELATIONS.get(name, Relation.EXACT if name in NON_RELATIONS else Relation.RELATED),
    )

import random
import socket
import sys

import pyhornedowl
import pyoxigraph
import pytest

from askalign.errors import InputError
from askalign.readers import read_schema
from askalign.readers.ontologies.elements import ontology_version
from askalign.readers.ontologies.graph import OBO, OIO, OWL, RDF, RDFS, SKOS, SKOSXL, XSD
from askalign.readers.ontologies.rdf import read_graph
from askalign.readers.ontologies.xrefs import own_ids

X = "http://x.example/"
PREFIXES = {"": X, "owl": OWL, "rdfs": RDFS, "skos": SKOS, "xl": SKOSXL, "oio": OIO, "xsd": XSD}
HEAD = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())
TURTLE = (
    HEAD
    + """
: a owl:Ontology ; owl:imports :other .
owl:Thing a owl:Class . :note a owl:AnnotationProperty .
:Body_Part a owl:Class ; rdfs:subClassOf owl:Thing .
:heart a owl:Class ; rdfs:label "cœur"@fr, "heart"@en ; rdfs:comment "A pump." ;
  oio:hasBroadSynonym "organ" ; oio:hasRelatedSynonym [ rdfs:label "ticker" ] ;
  oio:hasExactSynonym "cor", "heart" ; rdfs:subClassOf :Body_Part, :elsewhere ;
  owl:disjointWith :valve .
:valve a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :Body_Part
  [ a owl:Restriction ; owl:onProperty :part_of ; owl:someValuesFrom :heart ]
  [ a owl:Restriction ; owl:onProperty :near ; owl:someValuesFrom :old ] ) ] .
:old a owl:Class ; owl:deprecated true .
:aside a owl:Class ; <http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment> false .
:weight a owl:DatatypeProperty ; rdfs:range xsd:decimal ;
  rdfs:domain [ a owl:Class ; owl:unionOf ( :valve :heart ) ] .
:mitral a :valve ; rdfs:label "mitral valve" . :aortic a :valve .
"""
)
CLASSES = ":a a owl:Class . :b a owl:Class . :c a owl:Class . "
XML = f"""<rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}">
<rdfs:Class rdf:about="{X}a"><rdfs:label>%s</rdfs:label></rdfs:Class></rdf:RDF>"""


def links(element):
    return [(link.type, link.to.removeprefix(X)) for link in element.links]


def by_id(schema):
    return {element.id: element for element in schema}


def test_owl(file):
    schema = read_schema(file("o.ttl", TURTLE))
    assert [e.label for e in schema] == ["Body_Part", "heart", "valve", "old", "aside", "weight"]
    _, heart, valve, old, aside, weight = schema
    assert heart.names == (
        ("heart", "label", "en"),
        ("cœur", "label", "fr"),
        ("cor", "exact", ""),
        ("ticker", "related", ""),
        ("organ", "broad", ""),
    )
    assert heart.description == "A pump."
    assert links(heart) == [("disjoint", "valve"), ("parent", "Body_Part")]
    assert links(valve) == [("disjoint", "heart"), ("parent", "Body_Part"), ("part of", "heart")]
    assert valve.values.cells == ("aortic", "mitral valve")
    assert (old.obsolete, aside.context_only, heart.matchable) == (True, True, True)
    assert (weight.kind, weight.type) == ("property", "number")
    assert links(weight) == [("domain", "heart"), ("domain", "valve")]
    assert schema.prefixes == PREFIXES
    assert schema.notes == (f"imports not followed: {X}other",)


@pytest.mark.parametrize("syntax", ["rdf", "nt", "ttl", "jsonld"])
def test_neither_syntax_nor_order_matters(file, syntax):
    triples = list(pyoxigraph.parse(TURTLE, pyoxigraph.RdfFormat.TURTLE, rename_blank_nodes=True))
    random.Random(0).shuffle(triples)
    data = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.from_extension(syntax))
    assert by_id(read_schema(file("o.owl", data))) == by_id(read_schema(file("o.ttl", TURTLE)))


def test_skos(file):
    text = """
:a a skos:Concept ; xl:prefLabel [ xl:literalForm "Pottery"@en ] ; skos:narrower :b ;
  skos:definition "Gebrannter Ton"@de, "Fired clay"@en .
:b a skos:Concept ; skos:prefLabel "Jug" ; skos:altLabel "Pitcher" . :s a skos:ConceptScheme ."""
    a, b = read_schema(file("o.ttl", HEAD + text))
    assert (a.kind, a.label, a.description) == ("concept", "Pottery", "Fired clay")
    assert (b.names[1], links(b)) == (("Pitcher", "exact", ""), [("parent", "a")])


def test_obo(file):
    text = r"""format-version: 1.2
date: not a date

[Term]
id: X:1
name: heart ! a comment
def: "A \"pump\"." [ref:1]
synonym: "cor" EXACT []
synonym: "organ" BROAD [] {source="x"}

[Term]
id: X:2
is_a: X:1 {source="x"} ! heart
relationship: part_of X:1
is_obsolete: true
"""
    schema = read_schema(file("o.obo", text))
    heart, other = schema
    assert (heart.id, heart.description) == (f"{OBO}X_1", 'A "pump".')
    assert heart.names == (("heart", "label", ""), ("cor", "exact", ""), ("organ", "broad", ""))
    assert other.links == (("parent", heart.id), ("part of", heart.id))
    assert other.obsolete
    assert schema.prefixes["X"] == f"{OBO}X_"


def test_obo_relations_qualifiers_and_instances(file):
    text = """[Term] ! the first
id: X:1
name: 2{a}-ol!
[Term]
id: X:2
is_a: X:1 {is_inferred=true}
relationship: within X:1! no space
[Typedef]
id: within
xref: A:1
xref: BFO:0000050
range: xsd:date
[Instance]
id: X:3
name: mine
instance_of: X:1
relationship: within X:2
"""
    whole, part, relation = read_schema(file("o.obo", text))
    assert (whole.label, whole.values.cells) == ("2{a}-ol!", ("mine",))
    assert part.links == (("parent", whole.id), ("part of", whole.id))
    assert (relation.id, relation.type) == (f"{OBO}BFO_0000050", "date")


def test_owl_xml_and_functional_syntax(file, monkeypatch):
    functional = f"""Prefix(:=<{X}>) Ontology(Declaration(Class(:a)) Declaration(Class(:b))
        SubClassOf(:b :a) AnnotationAssertion(<{RDFS}label> :a "A & B"))"""
    xml = pyhornedowl.open_ontology_from_string(functional, "ofn").save_to_string("owx")
    for text in (functional, xml):
        schema = read_schema(file("o.owl", text))
        assert (schema[X + "a"].label, links(schema[X + "b"])) == ("A & B", [("parent", "a")])
    monkeypatch.setitem(sys.modules, "pyhornedowl", None)
    with pytest.raises(InputError, match=r"askalign\[owl\]"):
        read_schema(file("o.owl", xml))


@pytest.mark.parametrize(
    "content",
    [
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + XML % "é &lt;").encode("latin-1"),
        (XML % "é &lt;").encode("utf-16"),
        "<!DOCTYPE r [<!ENTITY e 'é'>]>" + XML % "&e; &lt;",
    ],
    ids=["latin-1", "utf-16", "entity"],
)
def test_xml_as_editors_save_it(file, content):
    assert read_schema(file("o.rdf", content))[X + "a"].label == "é <"


def test_nothing_is_fetched(file):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        with pytest.raises(InputError, match="external entity"):
            read_schema(file("o.rdf", f'<!DOCTYPE r [<!ENTITY e SYSTEM "{url}">]>' + XML % "&e;"))
        with pytest.raises(InputError, match="remote context"):
            read_schema(file("o.jsonld", f'{{"@context": "{url}", "@id": "a"}}'))
        assert read_schema(file("o.rdf", f'<!DOCTYPE r SYSTEM "{url}">' + XML % "a"))
        imports = f"Ontology(<{X}> Import(<{url}>) Declaration(Class(<{X}a>)))"
        assert url in read_schema(file("o.ofn", imports)).notes[0]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("o.owl", (XML % "a")[:-10], "XML.*no element found"),
        ("o.owl", f'<!DOCTYPE r [<!ENTITY e0 "ha">{BOMB}]>' + XML % "&e10;", "amplification"),
        ("o.owl", XML % ("<a>" * 2000), "nested deeper"),
        ("o.ofn", "Ontology(" + "ObjectComplementOf(" * 2000, "nested deeper"),
        ("o.ofn", "Ontology(Declaration(", "cannot be read"),
        ("o.ttl", "<a> <b> " + "<<( <s> <p> " * 2000, "nested deeper"),
        ("o.ttl", TURTLE[:-12], "line"),
        ("o.ttl", HEAD, "found no"),
        ("o.jsonld", '{"@id": "a", ', "cannot be read"),
        ("o.obo", '[Term]\nid: X:1\ndef: "cut', "line 3"),
        ("o.obo", "[Term]\nname: x", "no id"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_input(file, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_schema(file(name, content))


@pytest.mark.parametrize(
    "axiom",
    [
        ":a owl:disjointWith :b .",
        ":a owl:disjointWith [ owl:unionOf ( :b :elsewhere ) ] .",
        "[ owl:unionOf ( :b :elsewhere ) ] owl:disjointWith :a .",
        "[] a owl:AllDisjointClasses ; owl:members ( :a :b ) .",
        ":c owl:disjointUnionOf ( :a :b ) .",
        ":a owl:complementOf :b .",
        ":a rdfs:subClassOf [ owl:complementOf :b ] .",
        ":a owl:equivalentClass [ owl:intersectionOf ( :c [ owl:complementOf :b ] ) ] .",
        "[ owl:intersectionOf ( :a :b ) ] rdfs:subClassOf owl:Nothing .",
        "owl:Nothing owl:equivalentClass [ owl:intersectionOf ( :a :b ) ] .",
    ],
)
def test_every_form_of_disjointness(file, axiom):
    a, b, c = read_schema(file("o.ttl", HEAD + CLASSES + axiom))
    assert [e.linked("disjoint") for e in (a, b, c)] == [[b.id], [a.id], []]


@pytest.mark.parametrize(
    "axiom",
    [
        "[ owl:intersectionOf ( :a :b :c ) ] rdfs:subClassOf owl:Nothing .",
        "[ owl:intersectionOf ( :a :b [ owl:onProperty :p ] ) ] rdfs:subClassOf owl:Nothing .",
        ":a rdfs:subClassOf [ owl:unionOf ( :c [ owl:complementOf :b ] ) ] .",
        ":a owl:disjointWith [ owl:intersectionOf ( :b :c ) ] .",
    ],
)
def test_weaker_axioms_are_no_disjointness(file, axiom):
    assert not any(e.links for e in read_schema(file("o.ttl", HEAD + CLASSES + axiom)))


@pytest.mark.parametrize(
    "axiom",
    [
        ":c owl:equivalentClass [ owl:unionOf ( :a :b ) ] .",
        ":c owl:unionOf ( :a :b ) .",
        ":c owl:disjointUnionOf ( :a :b ) .",
    ],
)
def test_a_union_is_the_parent_of_its_operands(file, axiom):
    a, b, c = read_schema(file("o.ttl", HEAD + CLASSES + axiom))
    assert [e.linked("parent") for e in (a, b, c)] == [[c.id], [c.id], []]


def test_cross_references_compare_across_syntaxes(file):
    obo = """idspace: Y http://y.example/terms/
[Term]
id: Y:1
xref: MSH:D006073 "Gout" {source="x"}
xref: SNOMEDCT_US_2023_03_01:90560007
xref: PMID:1
property_value: exactMatch http://purl.obolibrary.org/obo/DOID_13189
"""
    turtle = """:a a owl:Class ; oio:hasDbXref "MeSH:D006073", "y:1", "ISBN:2", "see notes" ;
  skos:exactMatch <http://snomed.info/id/90560007> ; skos:broadMatch :z ;
  owl:equivalentClass <https://identifiers.org/doid:13189>, [ owl:onProperty :p ] ."""
    one, other = read_schema(file("o.obo", obo)), read_schema(file("o.ttl", HEAD + turtle))
    shared = ("DOID:13189", "MESH:D006073", "SNOMEDCT:90560007")
    assert one.elements[0].xrefs == shared
    assert other.elements[0].xrefs == (*shared, "Y:1")
    assert own_ids(one) == [{"Y:1", "y.example/terms/1"}]


@pytest.mark.parametrize(
    ("name", "content", "version"),
    [
        ("o.obo", "data-version: 2026-01-01\n[Term]\nid: X:1", "2026-01-01"),
        ("o.ttl", HEAD + ': a owl:Ontology ; owl:versionInfo "2" ; owl:versionIRI :v2 .', X + "v2"),
        ("o.ttl", HEAD + ':s a skos:ConceptScheme ; owl:versionInfo "2" .', "2"),
        ("o.ttl", HEAD + ':a a owl:Class ; owl:versionInfo "2" .', ""),
    ],
    ids=["obo", "iri", "scheme", "of a class"],
)
def test_version(file, name, content, version):
    format = "obo" if name == "o.obo" else "turtle"
    assert ontology_version(read_graph(file(name, content), format)) == version

"""Alignments built by hand."""

import math

import pytest

from askalign.alignment import Alignment, Pair, Round, Spending
from askalign.questions import Budget, Cost
from askalign.schema import (
    DataType,
    Element,
    Kind,
    Link,
    LinkType,
    Name,
    Relation,
    Schema,
    Values,
    group_id,
)

AWKWARD = (
    "</script><script>window.ran = 1</script>",
    "<img src=x onerror='window.ran = 1'><!--",
    "=CMD()",
    "'=quoted",
    "-5",
    "@home",
    " =spaced",
    "\t+tabbed",
    '"; DROP TABLE src; --',
    "tab\there, new\nline",
    "lone\rreturn",
    " Größe & 100% ",
    "<r>rich</r>",
    "{=SUM(1)}",
    "a:b.c|d",
    "http://example.org/x",
    "007",
    "NA",
    "#hash",
    "_x0041_ \x01",
)
IRIS = (
    "http://purl.obolibrary.org/obo/MA_0000001",
    "http://example.org/zoo#Lion",
    "http://example.org/zoo#a&b",
    "http://example.org/zoo#Größe",
    "http://example.org/zoo#with space",
    "http://example.org/not-skos/x",
    "http://example.org/undeclared/x[1]",
    "http://example.org/undeclared/y",
    "urn:isbn:123",
    "_:blank",
)


def column(id, *cells, label=None, **fields):
    name = Name(id if label is None else label)
    return Element(id, Kind.COLUMN, (name,), values=Values(cells), **fields)


def align(source, target, *pairs, names=("src.csv", "dst.csv"), **fields):
    """Sides are schemas, or lists of elements and column names. Pairs are tuples."""
    schemas = [
        side
        if isinstance(side, Schema)
        else Schema(name, tuple(column(e) if isinstance(e, str) else e for e in side))
        for name, side in zip(names, (source, target), strict=True)
    ]
    candidates = sorted((Pair(*pair) for pair in pairs), key=lambda pair: -pair.probability)
    return Alignment(*schemas, candidates, **fields)


@pytest.fixture(name="column")
def column_fixture():
    return column


@pytest.fixture(name="align")
def align_fixture():
    return align


@pytest.fixture
def awkward():
    """Columns whose names, descriptions and values look like code, each matched with itself."""
    side = [column(name, name, description=name) for name in AWKWARD]
    return align(side, side, *((name, name, 0.75, True) for name in AWKWARD))


@pytest.fixture
def terms():
    """Ontologies with clashing prefixes, and ids that are barely IRIs or none."""

    def schema(name, ids, prefixes):
        elements = tuple(Element(id, Kind.CLASS, (Name("=a <b> & c"),)) for id in ids)
        return Schema(name, elements, prefixes=prefixes)

    ours = {"zoo": "http://example.org/zoo#", "skos": "http://example.org/not-skos/", "": "urn:"}
    return align(
        schema("zoo: 1 & 2\n.owl", IRIS, ours),
        schema("park.owl", ["http://example.org/park/x"], {"zoo": "http://example.org/park/"}),
        *((iri, "http://example.org/park/x", 0.9, True) for iri in IRIS),
    )


@pytest.fixture
def linked():
    """A link of each relation, a person's link that the job did not choose, and two noes."""
    return align(
        list("abcdefg"),
        list("stuvwxyz"),
        *(
            (s, t, 0.9, True, "evidence", r)
            for s, t, r in zip("abcd", "stuv", Relation, strict=True)
        ),
        ("e", "w", 0.0, False, "person", Relation.BROADER),
        ("f", "x", 0.0, False, "person", Relation.EXACT, True),
        # It lost because g has no partner. Nobody said no to the pair itself.
        ("g", "y", 0.0, False, "person"),
        no_partner=(frozenset("g"), frozenset("z")),
        comments={("e", "w"): "=ours is smaller"},
    )


@pytest.fixture
def crm():
    """One of everything: a group, rivals, a person's yes and no, a verifier, the unmatched."""
    name = group_id(["first", "last"])
    source = [
        column("cust_no", "C-1001", "C-1002", type=DataType.TEXT, key=True),
        column("first", "Ada", "Grace"),
        column("last", "Lovelace", "Hopper"),
        Element(
            name,
            Kind.COLUMN,
            values=Values(("Ada Lovelace", "Grace Hopper")),
            links=(Link(LinkType.MEMBER, "first"), Link(LinkType.MEMBER, "last")),
        ),
        column("tel", "555-0100", "555-0199", description="Daytime number"),
        column("mail", "ada@example.org"),
        column("fax", "555-0777"),
    ]
    target = [
        column("customer_id", "C-2001"),
        column("full_name", "Ada Lovelace"),
        column("mobile", "555-0123"),
        column("phone", "555-0142"),
        column("email", "grace@example.org"),
        column("vat", required=True),
    ]
    model = "replay:/home/someone/answers.jsonl"
    pairs = [
        ("mail", "email", 1.0, True, "person"),
        ("cust_no", "customer_id", 0.99, True),
        (name, "full_name", 0.8, True),
        ("tel", "phone", 0.6, True, model),
        ("tel", "mobile", 0.3, False, model, Relation.EXACT, True),
        ("cust_no", "vat", 0.001, False),
        ("fax", "phone", 0.0, False, "person", Relation.EXACT, True),
    ]
    said = [0, 0, 0, 1, -1, 0, 0]
    odds = [0, *(math.log(p / (1 - p)) for _, _, p, *_ in pairs[1:-1]), 0]
    return align(
        source,
        target,
        *pairs,
        contributions={
            "base rate": [-2.0] * 7,
            "names": [total + 2 - part for total, part in zip(odds, said, strict=True)],
            model: said,
            "person": [math.inf, 0, 0, 0, 0, 0, -math.inf],
        },
        spending=(Spending(model, Budget(math.inf), Cost(2, 150), 2, 0, 0.83, 0.71),),
        rounds=(Round("", Cost(), 3.0, 1.8), Round(model, Cost(2, 150), 1.9, 0.9)),
        notes=("Read /home/someone/src.csv",),
    )

import random

import polars as pl
import pytest

from askalign.errors import InputError
from askalign.readers import read_schema
from askalign.readers.terms.roles import column_roles


@pytest.fixture
def terms(file):
    def read(text, **columns):
        return read_schema(file("terms.csv", text), "terms", columns=columns)

    return read


def parents(schema):
    return {term.id: term.linked("parent") for term in schema}


def test_every_role(terms):
    schema = terms(
        "Test ID,Test name,Synonyms,Parent code,Parent name,Definition,Count,Specimen,Lab\n"
        "1,Chemistry,,,,,,,North\n"
        '2,Glucose,"sugar, blood | GLU",1,Chemistry,Free glucose,"1,200",serum,North\n'
        '3,Urea,,1,Chemistry,,"1,200,000",urine,North\n'
    )
    glucose = schema["2"]
    assert [name.text for name in glucose.names] == ["Glucose", "sugar, blood", "GLU"]
    assert (glucose.frequency, glucose.linked("parent")) == (1200, ["1"])
    assert glucose.description == "Free glucose; Specimen: serum"
    assert schema.term_list
    assert "code=Test ID, label=Test name" in schema.notes[0]


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("Code,Diagnosis", "code label"),
        ("ICD10,Description", "code label"),
        ("ICD code,Short description,Long description", "code label description"),
        ("source_code,source_code_description,target_concept_id", "code label ignore"),
        ("concept_id,concept_name,domain_id,concept_code", "code label context ignore"),
        ("LOINC_NUM,COMPONENT,LONG_COMMON_NAME,RELATEDNAMES2", "code context label synonyms"),
        ("id,parentId,prefLabel,altLabels", "code parent label synonyms"),
        ("NAICS Code,NAICS Title", "code label"),
    ],
)
def test_headers_as_people_write_them(header, roles):
    assert column_roles(header.split(","), {}, where="") == roles.split()


def test_roles_can_be_overruled(terms):
    text = "code,name,wording,owner\n1,x1,Saw,Ann\n2,x2,Drill,Bo\n"
    schema = terms(text, label="Wording", code="2", ignore=["owner", "code"])
    assert [(term.id, term.label, term.description) for term in schema] == [
        ("x1", "Saw", ""),
        ("x2", "Drill", ""),
    ]
    assert [term.id for term in terms(text, code="")] == ["x1", "x2"]


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("a,b\nx,y\n", {}, "cannot tell which of a, b holds"),
        ("code,label\n", {}, "lists no terms"),
        ("code,label\n1,x\n", {"label": "nme"}, "no column 'nme'; its headers are code, label"),
        ("code,label\n1,x\n", {"title": "label"}, "unknown role 'title'"),
        ("code,label\n1,x\n", {"label": "code", "code": "code"}, "two roles"),
    ],
)
def test_refusals(terms, text, columns, cause):
    with pytest.raises(InputError, match=cause):
        terms(text, **columns)


def test_faulty_rows_are_named_and_kept(terms):
    schema = terms(
        "code,label,parent\nA1,Saw,A2\nA2,Tool,A1\n,Drill,A2\nB1,Nail,Z9\nB1,Screw,\nA1,Saw,C1\nC1,,\n"
    )
    assert parents(schema) == {
        "A1": ["A2", "C1"],
        "A2": [],
        "Drill": ["A2"],
        "B1 (Nail)": [],
        "B1 (Screw)": [],
        "C1": [],
    }
    assert [row.id for row in schema.rows] == [*list(parents(schema))[:5], "A1", "C1"]
    assert [note.partition(":")[0] for note in schema.notes] == [
        "blank code in row 4",
        "blank label in row 8",
        "repeated term in row 7",
        "repeated code with different labels in row 5, 6",
        "a parent that does not exist in row 5 (Z9)",
        "a cycle of parents in row 3 (A2)",
    ]


def test_labels_as_paths(terms):
    schema = terms("label\nTools\nTools > Saws > Hand saws\ntools>Drills\nTools > Blades > 30 cm\n")
    assert [(t.label, [p.label for p in schema.parents(t)], t.matchable) for t in schema] == [
        ("Tools", [], True),
        ("Hand saws", ["Saws"], True),
        ("Drills", ["Tools"], True),
        ("Blades > 30 cm", ["Tools"], True),
        ("Saws", ["Tools"], False),
    ]
    assert not any(term.links for term in terms("label\nAge > 65\nA > B\nGout\nAsthma\nFlu\n"))


@pytest.mark.parametrize("parent", ["011", "11", "11.0", "crops", "Crops | 011", "Crops > Rice"])
def test_a_parent_however_it_is_written(terms, parent):
    schema = terms(f"code,label,parent\n011,Crops,0\n0112,Rice,{parent}\n")
    assert parents(schema) == {"011": [], "0112": ["011"]}
    assert not schema.notes


def test_without_codes_context_tells_terms_apart(terms):
    schema = terms(
        "test,specimen,n\nGlucose,serum,2\nGlucose,urine,3\nGlucose,serum,5\n", label="test"
    )
    assert {term.id: term.frequency for term in schema} == {
        "Glucose (specimen: serum)": 7,
        "Glucose (specimen: urine)": 3,
    }


def test_a_list_gets_a_hint_and_no_guess(file):
    schema = read_schema(file("terms.csv", "code,label,parent\n1,Saw,\n2,Hand saw,1\n"))
    assert [element.id for element in schema] == ["code", "label", "parent"]
    assert "looks like a list of terms" in schema.notes[-1]


def test_a_data_frame():
    schema = read_schema(pl.DataFrame({"code": [1, 2], "label": ["Saw", "Awl"]}), "terms")
    assert [(term.id, term.label) for term in schema] == [("1", "Saw"), ("2", "Awl")]


def check_random_list(seed):
    rng = random.Random(seed)
    cells = ["", "a", "A", "b", "1", "01", "0", "a > b", "b>a>b", "a|1", "a (b)", "-", ">", "row 1"]
    header = ["label", *rng.sample(["code", "parent", "synonyms", "n", "unit"], rng.randint(0, 5))]
    rows = [[rng.choice(cells) for _ in header] for _ in range(rng.randint(1, 12))]
    rows = [row for row in rows if any(row)] or [["x"] * len(header)]
    schema = read_schema(pl.DataFrame(rows, schema=header, orient="row"), "terms")
    assert [list(row.cells) for row in schema.rows] == rows
    assert {row.id for row in schema.rows} == {term.id for term in schema if term.matchable}
    assert len({term.id for term in schema}) == len(schema)
    assert all(term.id and term.label for term in schema)
    left = parents(schema)
    while roots := [id for id, above in left.items() if not left.keys() & above]:
        assert all(parent in schema for id in roots for parent in left.pop(id))
    assert not left, "a cycle is left"


def test_no_row_is_lost_from_random_lists():
    for seed in range(300):
        check_random_list(seed)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [("1.200;35", [1200, 35]), ("0.125;2.5", [0.125, 2.5]), ("<5;1 200", [None, 1200])],
)
def test_frequencies(terms, cells, expected):
    rows = "".join(f"term {at},{cell}\n" for at, cell in enumerate(cells.split(";")))
    assert [term.frequency for term in terms("label,count\n" + rows)] == expected


def test_a_list_without_a_header_loses_no_term(file):
    path = file("terms.txt", "painting\nsculpture\nprint\n")
    with pytest.raises(InputError, match=r"painting holds.*no header, header='none'"):
        read_schema(path, "terms")
    schema = read_schema(path, "terms", header="none")
    assert [term.id for term in schema] == ["painting", "sculpture", "print"]


def test_an_ontology_exported_as_a_table(terms):
    schema = terms(
        "Class ID,Preferred Label,Synonyms,hasBroadSynonym,Definitions,Obsolete,a,b,c,d,e,f\n"
        "x:1,Oak,Quercus,Tree|Quercus,Bears acorns.,FALSE,,,,,,\nx:2,Old oak,,,,TRUE,,,,,,\n"
    )
    oak, old = schema
    assert [name[:2] for name in oak.names] == [
        ("Oak", "label"),
        ("Quercus", "exact"),
        ("Tree", "broad"),
    ]
    assert (oak.description, oak.matchable, old.matchable) == ("Bears acorns.", True, False)
    assert schema.notes[0].endswith("context=d and 2 more")


def test_a_first_column_of_distinct_words_is_the_code(terms, file):
    text = "field::arts,Arts\nfield::law,Law\n"
    assert list(parents(terms("Tag,Name\n" + text))) == ["field::arts", "field::law"]
    assert list(parents(terms("Tag,Name\nx,Arts\nx,Law\n"))) == ["Arts", "Law"]
    bare = read_schema(file("bare.csv", text), "terms", header="none")
    assert [(term.id, term.label) for term in bare] == [
        ("field::arts", "Arts"),
        ("field::law", "Law"),
    ]

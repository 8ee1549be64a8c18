import pytest

from askalign.alignment import Correspondence as C
from askalign.errors import InputError
from askalign.questions import NO_PARTNER
from askalign.readers.mappings.files import read_candidates, read_mapping
from askalign.readers.mappings.recordings import read_recording

SSSOM = """\
#curie_map:
#  A: http://a.example/
#  S: "urn:askalign:source:"
#comment: one, two
subject_id,predicate_id,predicate_modifier,object_id,mapping_justification,confidence
S:first%20name,skos:exactMatch,,A:1,semapv:ManualMappingCuration,
A:2,owl:equivalentClass,Not,A:3,semapv:CompositeMatching,0.9
A:4,skos:broadMatch,,A:5,semapv:ManualMappingCuration,
A:6,skos:exactMatch,,sssom:NoTermFound,semapv:ManualMappingCuration,
"""
SSSOM_PAIRS = [
    C("first name", "http://a.example/1"),
    C("http://a.example/2", "http://a.example/3", False, 0.1, True),
    C("http://a.example/4", "http://a.example/5", relation="broader"),
    C("http://a.example/6", NO_PARTNER),
]


@pytest.mark.parametrize(
    ("name", "text", "pairs"),
    [
        (
            "m.tsv",
            "source\ttarget\tprobability\tchosen\tdecided_by\n"
            "'=a\t''-b\t1\ttrue\tperson\n'c\t d\t0,25\tFALSE\tlocal\n",
            [C("=a", "'-b", True, 1), C("'c", " d", False, 0.25, True)],
        ),
        (
            "m.json",
            '{"pairs": [{"source": "\'=a", "target": "b", "probability": 0.5, "chosen": false,'
            ' "decided_by": "evidence"}]}',
            [C("'=a", "b", False, 0.5, True)],
        ),
        ("m.csv", "a,b\nfrom,to\nc,\n", [C("a", "b"), C("from", "to")]),
        ("m.csv", "a;b;0,5\n", [C("a", "b", True, 0.5)]),
        ("m.csv", "crm,billing,score\na,b,50%\n", [C("a", "b", True, 0.5)]),
        ("m.csv", "My pairs\n\nTarget column,Source column\nb,a\n", [C("a", "b")]),
        ("m.csv", "source,target\n", []),
        ("m.tsv", "SrcEntity\tTgtEntity\tScore\na\tb\t1.0\n", [C("a", "b", True, 1)]),
        ("m.sssom.tsv", SSSOM.replace(",", "\t").replace("one\t", "one,"), SSSOM_PAIRS),
        ("m.csv", SSSOM.replace("#  A", "#  B: b\n" * 300 + "#  A"), SSSOM_PAIRS),
    ],
    ids=range(10),
)
def test_formats(file, name, text, pairs):
    assert read_mapping(file(name, text)) == pairs


def test_candidates_are_the_links_of_every_relation(file):
    rows = read_candidates(file("m.csv", SSSOM))
    assert rows[:2] == SSSOM_PAIRS[:2]
    assert [row.relation for row in rows[2:]] == ["broader"]


def test_sssom_metadata_in_a_file_of_its_own(file):
    metadata, _, table = SSSOM.partition("subject_id")
    file("m.sssom.yml", metadata.replace("#", ""))
    assert read_mapping(file("m.sssom.csv", "subject_id" + table)) == SSSOM_PAIRS


def test_alignment_rdf(file):
    cells = "".join(
        f'<map><Cell><entity1 resource="urn:askalign:source:a%26b"/><entity2 r:resource="x:{n}"/>'
        f"<relation>{relation}</relation><measure>0.5</measure>{more}</Cell></map>"
        for n, (relation, more) in enumerate(
            [("=", ""), ("?", ""), ("%", "<r:decidedBy>local</r:decidedBy>"), ("&lt;", "")]
        )
    )
    path = file("m.rdf", f'<r:RDF xmlns:r="r:" xmlns="a:"><Alignment>{cells}</Alignment></r:RDF>')
    assert read_mapping(path) == [
        C("a&b", "x:0", True, 0.5),
        C("a&b", "x:1", None, 0.5),
        C("a&b", "x:2", False, 0.5, True),
        C("a&b", "x:3", True, 0.5, relation="broader"),
    ]


def test_a_review_sheet(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["source", "target"])
    book.active.append(["for", "information"])
    sheet = book.create_sheet("Review")
    sheet.append(["Please fill in"])
    sheet.append(["Verdict", "Source", "Target", "decided_by"])
    for n, verdict in enumerate(["Y", "yes ", True, "No", 0, None, "unsure"]):
        sheet.append([verdict, "a", n, "evidence"])
    book.save(path := tmp_path / "r.xlsx")
    matches = [True, True, True, False, False, None, None]
    assert read_mapping(path) == [
        C("a", str(n), match, predicted=n == 5) for n, match in enumerate(matches)
    ]
    sheet.append(["ask Bo", "a", "z"])
    book.save(path)
    with pytest.raises(InputError, match="sheet Review, row 10: cannot read 'ask Bo'"):
        read_mapping(path)


def test_candidates_do_not_give_the_answer_away(file):
    text = "SrcEntity\tTgtEntity\tTgtCandidates\na\t{}\t['y', 'x']\nb\tUnMatched\t(\"o'k\",)\n"
    for answer in "xy":
        path = file("c.tsv", text.format(answer))
        assert read_candidates(path) == [C("a", "x", None), C("a", "y", None), C("b", "o'k", None)]
        assert read_mapping(path) == [C("a", answer)]


def test_recorded_answers(file):
    path = file("r.csv", "source,target,answer,confidence\na,b,Yes,0.9\na,c,passed,\na,d,unsure,\n")
    recording = read_recording(path)
    assert not recording.whole_job
    assert {pair: judgement[:2] for pair, judgement in recording.judgements.items()} == {
        ("a", "b"): ("yes", 0.9),
        ("a", "c"): ("passed", None),
        ("a", "d"): ("unsure", None),
    }
    with pytest.raises(InputError, match="need the header"):
        read_recording(file("r.csv", "a,b\n"))


def test_a_recording_of_a_whole_job(file):
    recording = read_recording(file("r.csv", "source,target,probability\na,b,0.9\na,c,0.25\n"))
    assert recording.whole_job
    assert [judgement[:2] for judgement in recording.judgements.values()] == [
        ("yes", 0.9),
        ("no", 0.75),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.csv", "a,b,c,d\n", "row 1: expected a source"),
        ("m.csv", "source,target,score\na,b,7\n", "row 2: '7' is not a number from 0 to 1"),
        ("m.csv", SSSOM.replace("A:1", "B:1"), "row 6: the prefix of 'B:1'"),
        ("m.json", '{"pairs": [{"source": "a"}]}', "pair 1"),
        ("m.csv", SSSOM.replace("Not", "No"), "row 7: the predicate_modifier 'No'"),
        ("m.json", "{}", "a list"),
        ("m.csv", "source,target,suggestion,Bo says\na,b,match,no\n", "one column `verdict`"),
        ("m.csv", "source,target,verdict,Bo's verdict\na,b,yes,no\n", "one column `verdict`"),
        ("m.rdf", "<RDF></RDF>", "no Alignment"),
        ("m.rdf", "<Alignment><Cell/></Alignment>", "cell 1"),
        ("m.rdf", "<Alignment><Cell>", "XML"),
    ],
    ids=range(11),
)
def test_bad_input(file, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_mapping(file(name, text))

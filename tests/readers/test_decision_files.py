"""Whatever a file of decisions says is honoured or refused. It never becomes a yes."""

import json

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from askalign.errors import InputError
from askalign.questions import NO_PARTNER
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.schema import Element, Kind, Name, Schema, Scope, group_id

OBO = "http://purl.obolibrary.org/obo/"
SOURCE = Schema("a.csv", tuple(Element(id, Kind.COLUMN, (Name(id),)) for id in "abc"))
TARGET = Schema(
    "b.obo",
    (
        *(Element(id, Kind.COLUMN, (Name(id),)) for id in "xyz"),
        Element(f"{OBO}T_1", Kind.CLASS, (Name("saw"), Name("handsaw", Scope.EXACT))),
        Element(f"{OBO}T_2", Kind.CLASS, (Name("file"),)),
        Element(f"{OBO}T_3", Kind.CLASS, (Name("File"),)),
    ),
)
V1 = "source_label,target_label,verdict,suggestion,source,target\n"
V2 = "source_label,target_label,verdict,correct_target,relation,suggestion,source,target\n"
SSSOM = (
    '#curie_map: {S: "urn:askalign:source:", T: "urn:askalign:target:"}\n'
    "subject_id,predicate_id,predicate_modifier,object_id,mapping_justification,reviewer_agreement\n"
)
MANUAL, LEXICAL = "semapv:ManualMappingCuration", "semapv:LexicalMatching"


def decisions(path):
    """People's decisions, each in the form `a x yes`."""
    rows, _ = MappingSet.read(path).place(SOURCE, TARGET)
    words = {True: "yes", False: "no", None: "unsure"}
    return [
        f"{row.source or '-'} {row.target.removeprefix(OBO) or '-'} "
        + (row.relation if row.match and row.relation != "exact" else words[row.match])
        for row in rows
        if not row.predicted
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("source,target,approved\na,x,yes\nb,y,no\nc,z,\n", ["a x yes", "b y no"]),
        ("source,target,OK?\na,x,✔️\nb,y,✗\nc,z,?\n", ["a x yes", "b y no", "c z unsure"]),
        ("source,target,Status\na,x,Accepted\nb,y,REJECTED\n", ["a x yes", "b y no"]),
        ("source,target,is_match\na,x,1\nb,y,0\n", ["a x yes", "b y no"]),
        ("source,target,label\na,x,1\nb,y,0\n", ["a x yes", "b y no"]),
        (",source,target,score,confidence\n0,a,x,0.9,1\n1,b,y,0.8,1\n", ["a x yes", "b y yes"]),
        ("source,target,score\na,x,0.99\nb,y,0.02\n", ["a x yes"]),
        ("source,target,notes\na,x,trim spaces\nb,,not needed\n", ["a x yes"]),
        ("a,x,yes\nb,y,no\n", ["a x yes", "b y no"]),
        ("crm,billing,approved\na,x,no\n", ["a x no"]),
        ("a,x,1\nb,y,0\n", ["a x yes", "b y no"]),
        ("a,x,=\nb,y,<\n", ["a x yes", "b y broader"]),
        (
            "source,target,relation\na,x,<\nb,y,>\nc,z,~\na,y,%\n",
            ["a x broader", "b y narrower", "c z related", "a y no"],
        ),
        ("source,target,Match type\na,x,Broad match\nb,y,\n", ["a x broader", "b y yes"]),
        ("source,target,notes,source type,date\na,x,no doubt,text,May\n", ["a x yes"]),
        ("source,target,verdict,ticket\na,x,no,ABC-1\n", ["a x no"]),
        ("source,target,chosen,decided_by,ok\na,x,true,evidence,no\n", ["a x no"]),
        ("source,target,chosen,decided_by\na,x,true,evidence\nb,y,true,\n", ["b y yes"]),
        ("source,target,verdict\na,,no match\nb,y,no match\n", ["a - yes", "b y no"]),
        ("source,target\na,T:1\n", ["a T_1 yes"]),
        # Rows added to a sheet, by id, label or synonym.
        (V1 + "a,x,,match,a,x\nb,Y,yes,,,\nc,Handsaw,no,,,\n", ["b y yes", "c T_1 no"]),
        (V1 + "a + b,x,yes,,,\n", [f"{group_id('ab')} x yes"]),
        (V1 + f"a,handsaw,yes,match,a,{OBO}T_1\nb,renamed,,match,b,y\n", ["a T_1 yes"]),
        (V2 + "a,x,,saw,,match,a,x\n", ["a T_1 yes", "a x no"]),
        (V2 + "a,,yes,y,narrower,none,a,\n", ["a y narrower"]),
        (V2 + "a,x,,,broader,match,a,x\nb,y,,,broader,match: broader,b,y\n", ["a x broader"]),
        (V2 + "a,x,yes,,,match: related,a,x\n", ["a x related"]),
        (V2 + "a,x,No match,,,match,a,x\n", ["a x no", "a - yes"]),
        (V2 + "a,x,no match,,,match,a,x\na,y,yes,,,candidate,a,y\n", ["a x no", "a y yes"]),
        (V2.replace("t_target", "t_source") + "a,x,no match,,,match,a,x\n", ["a x no", "- x yes"]),
        (SSSOM + f"S:a,skos:broadMatch,,T:x,{MANUAL},\n", ["a x broader"]),
        (SSSOM + f"S:a,oboInOwl:hasDbXref,,T:x,{MANUAL},\n", ["a x related"]),
        (SSSOM + f"S:a,owl:differentFrom,,T:x,{MANUAL},\n", ["a x no"]),
        (
            SSSOM + f"S:a,skos:exactMatch,Not,T:x,{MANUAL},\nS:a,skos:broadMatch,,T:x,{MANUAL},\n",
            ["a x broader"],
        ),
        (SSSOM + f"S:a,skos:broadMatch,Not,T:x,{MANUAL},\n", []),
        (SSSOM + f"sssom:NoTermFound,skos:exactMatch,,T:x,{MANUAL},\n", ["- x yes"]),
        (SSSOM + f"S:a,skos:exactMatch,,T:x,{MANUAL},-0.9\n", ["a x no"]),
        (SSSOM + f"S:a,skos:exactMatch,,T:x,{MANUAL},-0.1\n", ["a x unsure"]),
        (SSSOM + f"S:a,skos:exactMatch,Not,T:x,{MANUAL},-1\n", ["a x unsure"]),
        (SSSOM + f"S:a,skos:exactMatch,,T:x,{LEXICAL},1\n", ["a x yes"]),
    ],
    ids=repr,
)
def test_honoured(file, text, expected):
    assert decisions(file("known.csv", text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,target,geprüft\na,x,nein\n", "row 2: cannot tell what 'nein' under 'geprüft'"),
        ("source,target,exclude\na,x,\nb,y,yes\n", "row 3: .* under 'exclude'"),
        ("source,target,\na,x,no\n", "the unnamed column 3"),
        ("source,target,approved\na,x,x\n", "cannot read 'x'"),
        ("source,target,notes\na,x,WRONG - ask Bo\n", "under 'notes'"),
        ("source,target,notes\na,x,these are different things\n", "under 'notes'"),
        ("source,target,comment\na,x,Bo says don't use\n", "under 'comment'"),
        ("source,target\na,x\nNot these:,\nb,y\n", "pairs under 'Not these:'"),
        ("Bad matches\nsource,target\na,x\n", "pairs under 'Bad matches'"),
        ("source,target,reviewer\na,x,no\n", "under 'reviewer'"),
        ("source,target,verdict,Bo\na,x,yes,no\n", "under 'Bo'"),
        ("source,target,verdict,Bo's verdict\na,x,,nope\n", "one column `verdict`"),
        ("source,target,chosen,decided_by,Bo\na,x,true,person,nein\n", "under 'Bo'"),
        ("source,target,chosen,decided_by\na,x,,person\n", "`chosen` is blank"),
        ("source,target,relation\na,x,part of\n", "cannot read the relation 'part of'"),
        ("source,target,correct target\na,x,y\n", "needs a column `verdict`"),
        ("source,target\na,x\nRejected:,\nb,y\n", "pairs under 'Rejected:'"),
        ("Wrong pairs\nsource,target\na,x\n", "pairs under 'Wrong pairs'"),
        ("source,target,rejected by\na,x,Bo\n", "under 'rejected by'"),
        ("source,target,type\na,x,narrow\n", "add a column `relation`"),
        ("source,target,verdict,kind\na,x,yes,<\n", "call the column `relation`"),
        ("a,x,nope\n", "'nope' is not a number"),
        (V1 + "a,y,yes,match,a,x\n", "row 2: the label 'y' does not belong to the id 'x'"),
        (V1 + "a,y,,match,a,x\n", "the label 'y'"),
        (V1 + f"a,sew,yes,match,a,{OBO}T_1\n", "the label 'sew'"),
        (V1 + "a,x,,WRONG,a,x\n", "typed over the suggestion"),
        (V1 + "a,x,yes,match,a,x\nb,nowhere,yes,,,\n", "row 3: in b.obo, 'nowhere' names nothing"),
        (V1 + "b,y,,,,\n", "added with no verdict"),
        (V2 + "a,x,,file,,match,a,x\n", "names several"),
        (V2 + "a,x,yes,y,,match,a,x\n", "and corrects it too"),
        (V2 + "a,,yes,,,none,a,\n", "no partner for 'a'"),
        (SSSOM + f"S:a,skos:exactMatch,,T:x,{MANUAL},high\n", "not a number from -1 to 1"),
        ("subject_id,predicate_id,object_id,ok\nurn:a,owl:sameAs,urn:x,no\n", "under 'ok'"),
    ],
    ids=repr,
)
def test_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        decisions(file("known.csv", text))


def test_json_follows_the_same_rules(file):
    pair = {"source": "a", "target": "x"}
    assert decisions(file("k.json", json.dumps([pair | {"approved": False}]))) == ["a x no"]
    with pytest.raises(InputError, match="pair 1: cannot tell what 'true' under 'dropped'"):
        decisions(file("k.json", json.dumps([pair | {"dropped": True}])))


def test_a_tab_of_rejected_pairs_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for tab in (book.active, book.create_sheet("Rejected")):
        tab.append(["source", "target"])
        tab.append(["a", "x"])
    book.save(tmp_path / "k.xlsx")
    with pytest.raises(InputError, match="pairs under 'Rejected'"):
        decisions(tmp_path / "k.xlsx")


@pytest.mark.parametrize(
    ("mark", "value"), [("font", Font(strike=True)), ("comment", Comment("wrong", "Bo"))]
)
def test_a_pair_that_is_struck_through_or_noted_is_no_yes(tmp_path, mark, value):
    book = openpyxl.Workbook()
    book.active.append(["source", "target"])
    book.active.append(["a", "x"])
    book.save(tmp_path / "k.xlsx")
    assert decisions(tmp_path / "k.xlsx") == ["a x yes"]
    setattr(book.active["B2"], mark, value)
    book.save(tmp_path / "k.xlsx")
    with pytest.raises(InputError, match=r"struck-through text|notes on cells"):
        decisions(tmp_path / "k.xlsx")


def test_a_comment_is_kept_without_a_verdict(file):
    text = "source,target,verdict,Bo's notes,comment\na,x,,ask Ann,soon\nb,,,obsolete?,\nc,,,,\n"
    rows, notes = MappingSet.read(file("k.csv", text)).place(SOURCE, TARGET)
    assert [(*row[:3], row.comment) for row in rows] == [
        ("a", "x", None, "ask Ann; soon"),
        ("b", NO_PARTNER, None, "obsolete?"),
    ]
    assert not notes


def test_a_yes_that_is_struck_through_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["source", "target", "verdict"])
    book.active.append(["a", "x", "yes"])
    book.active["C2"].font = Font(strike=True)
    book.save(tmp_path / "k.xlsx")
    with pytest.raises(InputError, match="struck-through"):
        decisions(tmp_path / "k.xlsx")

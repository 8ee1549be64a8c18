from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

from askalign.errors import InputError
from askalign.readers import read_mapping
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.schema import Element, Kind, Name
from askalign.writers import check_output, write

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "r.xlsx"


def rows(alignment, path, **options):
    write(alignment, path, **options)
    header, *body = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in body]


def fill(path, source, target, **cells):
    """Type into the row of one pair, as a reviewer would."""
    book = openpyxl.load_workbook(path)
    header, *body = book["Review"].rows
    for row in body:
        named = dict(zip((cell.value for cell in header), row, strict=True))
        if (named["source"].value, named["target"].value) == (source, target):
            for name, value in cells.items():
                named[name].value = value
    book.save(path)


def decisions(alignment, path):
    placed, _ = MappingSet.read(path).place(alignment.source, alignment.target)
    return {(*row[:2], row.match and row.relation) for row in placed if not row.predicted}


def test_every_element_has_a_row_and_doubts_come_first(crm, path):
    found = rows(crm, path)
    assert [(row["source_label"], row["target"], row["suggestion"]) for row in found] == [
        ("tel", "phone", "match"),
        ("tel", "mobile", "candidate"),
        ("first + last", "full_name", "match"),
        ("cust_no", "customer_id", "match"),
        ("first", None, "in a group"),
        ("last", None, "in a group"),
        ("fax", None, "none"),
        ("mail", "email", "confirmed"),
    ]
    assert {row["verdict"] for row in found} == {None}
    assert found[0]["source_context"] == "Description: Daytime number\nValue shapes: 999-9999"
    assert "vat" in [row["target"] for row in rows(crm, path, all=True)]


def test_the_smaller_side_is_reviewed_unless_the_source_is_a_list_of_terms(align, path):
    alignment = align(["a", "b", "c"], ["x", "y"], ("a", "x", 0.01, False))
    found = rows(alignment, path)
    assert [(row["target"], row["source"]) for row in found] == [("x", "a"), ("y", None)]
    fill(path, None, "y", correct_source="B")
    fill(path, "a", "x", verdict="no match")
    assert decisions(alignment, path) == {
        ("b", "y", "exact"),
        ("a", "x", False),
        ("", "x", "exact"),
    }
    terms = replace(alignment, source=replace(alignment.source, term_list=True))
    assert [row["source"] for row in rows(terms, path.with_stem("terms"))] == ["a", "b", "c"]


def test_frequent_terms_come_first(align, column, path):
    source = [column("rare", frequency=1), column("common", frequency=100)]
    alignment = align(source, ["x", "y"], ("rare", "x", 0.5, True), ("common", "y", 0.9, True))
    assert [row["source"] for row in rows(alignment, path)] == ["common", "rare"]


@pytest.mark.parametrize("name", ["crm", "awkward", "terms", "linked"])
def test_an_untouched_sheet_decides_nothing_and_is_replaced(request, path, name):
    alignment = request.getfixturevalue(name)
    write(alignment, path)
    assert decisions(alignment, path) == set()
    assert {row[:2] for row in read_mapping(path)} >= {pair[:2] for pair in alignment}
    check_output(path)
    write(alignment, path)


def test_every_kind_of_answer_comes_back(linked, path):
    write(linked, path)
    fill(path, "a", "s", relation="narrower")
    fill(path, "b", "t", verdict="yes")
    fill(path, "c", "u", correct_target="x", comment="u is retired")
    fill(path, "d", "v", verdict="unsure")
    fill(path, "f", None, verdict="no match")
    assert decisions(linked, path) == {
        *(("a", "s", "narrower"), ("b", "t", "broader"), ("c", "x", "narrower")),
        *(("c", "u", False), ("d", "v", None), ("f", "", "exact")),
    }
    assert {row.comment for row in read_mapping(path)} == {"", "u is retired", "=ours is smaller"}


def test_each_partner_in_the_drop_down_names_one_element(align, path):
    labels = {"T1": "Saw", "T2": "File", "T3": "file", "T4": "T1"}
    alignment = align(["a"], [Element(id, Kind.CLASS, (Name(n),)) for id, n in labels.items()])
    write(alignment, path)
    book = openpyxl.load_workbook(path)
    rules = {
        str(rule.sqref): rule.formula1 for rule in book["Review"].data_validations.dataValidation
    }
    assert (rules["C2"], rules["D2"]) == ('"yes,no,unsure,no match"', "Targets!$A$2:$A$5")
    picked = set()
    for name, _ in list(book["Targets"].values)[1:]:
        fill(path, "a", None, correct_target=name)
        picked |= decisions(alignment, path)
    assert picked == {("a", id, "exact") for id in labels}


def test_awkward_names_stay_text(awkward, path):
    assert "=CMD()" in [row["source_label"] for row in rows(awkward, path)]
    cells = [cell for tab in openpyxl.load_workbook(path) for row in tab for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_a_filled_sheet_is_replaced_only_once_its_answers_are_used(crm, path):
    write(crm, path)
    fill(path, "tel", "phone", verdict="Y", comment="asked Bo")
    filled = path.read_bytes()
    used = [p._replace(decided_by="person") if p.target == "phone" else p for p in crm.candidates]
    for unread, alignment in (("verdicts", crm), ("comments", replace(crm, candidates=used))):
        with pytest.raises(InputError, match=f"holds {unread} .* would be lost"):
            write(alignment, path)
    assert path.read_bytes() == filled
    found = rows(replace(crm, candidates=used, comments={("tel", "phone"): "asked Bo"}), path)
    assert ("confirmed", "asked Bo") in [(row["suggestion"], row["comment"]) for row in found]


@pytest.mark.parametrize(
    "edit",
    [
        lambda tab: tab.cell(2, 13, "a new column"),
        lambda tab: tab.cell(2, 2, "mobile"),
        lambda tab: tab.cell(2, 5, "too high"),
        lambda tab: tab.cell(2, 7, "a note in the context"),
        lambda tab: tab.cell(2, 3, "ask Bo"),
        lambda tab: tab.cell(9, 3, "unsure"),
        lambda tab: tab.cell(2, 9, "broader"),
        lambda tab: tab.cell(30, 10, "a comment on nothing"),
        lambda tab: tab.append(["fax", "vat"]),
        lambda tab: setattr(tab["A2"], "comment", Comment("a pop-up note", "Bo")),
        lambda tab: tab.parent.create_sheet().append(["a new tab"]),
    ],
)
def test_no_edit_is_overwritten(crm, path, edit):
    write(crm, path)
    book = openpyxl.load_workbook(path)
    edit(book["Review"])
    book.save(path)
    with pytest.raises(InputError, match="would be lost"):
        write(crm, path)


def test_any_other_workbook_is_refused_before_the_job_runs(path):
    (STORED / "review-v1.xlsx").copy(path)
    with pytest.raises(InputError, match="would be lost"):
        check_output(path)


def test_a_version_2_sheet_opens_whole():
    found = read_mapping(STORED / "review-v2.xlsx")
    assert {
        (*row[:2], row.match and row.relation, row.predicted, row.comment) for row in found
    } == {
        ("=a", "x", "exact", False, "checked"),
        ("b", "z", "broader", False, ""),
        ("b", "y", False, False, ""),
        ("c", "z", None, True, ""),
        ("d", "", "exact", False, ""),
    }


def test_a_later_version_is_refused(path):
    book = openpyxl.load_workbook(STORED / "review-v2.xlsx")
    book["About"]["B1"] = "format version 3"
    book.save(path)
    with pytest.raises(InputError, match="upgrade askalign"):
        read_mapping(path)

"""Files of decisions, from `known` through a whole job to the files that it writes."""

from pathlib import Path

import openpyxl
import pytest

import askalign
from askalign import InputError, read_mapping

FILES = Path(__file__).parent / "decision_files"
EXAMPLES = Path(__file__).parents[1] / "examples"
OBO = "http://purl.obolibrary.org/obo/"


def match_crm(**options):
    options = {"verifier": "none", "answers": False} | options
    return askalign.match(EXAMPLES / "crm.csv", EXAMPLES / "billing.csv", **options)


def match_terms(folder, known):
    source, target = FILES / folder / "a.obo", FILES / folder / "b.obo"
    return askalign.match(source, target, known=known, verifier="none", answers=False)


def peoples(alignment):
    decided = (pair for pair in alignment.candidates if pair.decided_by == "person")
    return {pair[:2]: pair.chosen for pair in decided if pair.chosen or pair.rejected}


def table(path):
    return [line.split("\t") for line in path.read_text().splitlines() if line[0] != "#"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "approved.csv",
            {
                ("zip", "PostalCode"): True,
                ("fax", "MobilePhone"): False,
                ("owed", "CreditLimit"): False,
            },
        ),
        ("verdict-renamed.xlsx", {("rep", "AccountManager"): False}),
        ("row-added.xlsx", {("zip", "PostalCode"): True, ("cust_no", "AccountId"): True}),
    ],
)
def test_an_edit_is_honoured(name, expected):
    assert peoples(match_crm(known=FILES / name)) == expected


def test_a_corrected_label_does_not_confirm_the_old_pair():
    with pytest.raises(InputError, match="'CreditLimit' does not belong to the id 'BalanceDue'"):
        match_crm(known=FILES / "label-corrected.xlsx")


def test_a_colleagues_comments_are_not_overwritten(tmp_path):
    path = (FILES / "with-comments.xlsx").copy_into(tmp_path)
    with pytest.raises(InputError, match="would be lost"):
        match_crm().write(path)
    assert path.read_bytes() == (FILES / "with-comments.xlsx").read_bytes()


def test_a_filled_sheet_is_used_remembered_and_then_replaced(tmp_path):
    path, log = tmp_path / "review.xlsx", tmp_path / "answers.jsonl"
    match_crm().write(path)
    edits = {
        "owed": {"correct_target": "creditlimit", "comment": "asked finance"},
        "fax": {"verdict": "no match", "comment": "nobody has one"},
        "zip": {"verdict": "yes"},
        "town": {"relation": "broader"},
        "tier": {"verdict": "unsure"},
        "dob": {"comment": "is this needed?"},
    }
    book = openpyxl.load_workbook(path)
    header, *rows = book["Review"].rows
    for row in rows:
        cells = dict(zip((cell.value for cell in header), row, strict=True))
        for column, value in edits.pop(cells["source"].value, {}).items():
            cells[column].value = value
    book.save(path)

    match_crm(known=path, answers=log)
    later = match_crm(answers=log)
    assert peoples(later)["owed", "CreditLimit"]
    assert not {"fax", "town"} & {pair.source for pair in later}
    later.write(tmp_path / "m.json")
    rows = [row for row in read_mapping(tmp_path / "m.json") if row.match and not row.predicted]
    assert {(*row[:2], row.relation) for row in rows} == {
        ("owed", "CreditLimit", "exact"),
        ("zip", "PostalCode", "exact"),
        ("town", "City", "broader"),
        ("fax", "", "exact"),
    }
    later.write(path)
    comments = {row.comment for row in read_mapping(path)}
    assert comments == {"", "asked finance", "nobody has one", "is this needed?"}


def test_a_curated_set_stands(tmp_path):
    known, path = FILES / "curated" / "curated.sssom.tsv", tmp_path / "next.sssom.tsv"
    match_terms("curated", known).write(path, all=True)
    curated, written = table(known), table(path)
    assert [row[: len(curated[0])] for row in written[: len(curated)]] == curated
    assert not {"AA:1", "AA:2", "AA:3"} & {row[0] for row in written[len(curated) :]}
    assert "#mapping_set_id: https://example.org/tools.sssom.tsv" in path.read_text()


def test_a_narrower_source_is_no_equivalence():
    known = FILES / "relation-column" / "known.tsv"
    alignment = match_terms("relation-column", known)
    assert peoples(alignment) == {(f"{OBO}AA_2", f"{OBO}BB_2"): True}
    assert f"{OBO}AA_3" not in {pair.source for pair in alignment}
    assert askalign.evaluate(alignment, read_mapping(known)).expected == 1

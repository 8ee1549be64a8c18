"""Every mapping format reads back as it was written."""

import openpyxl
import pytest

from askalign.alignment import Correspondence
from askalign.readers import read_mapping
from askalign.writers import write


@pytest.mark.parametrize("all", [False, True])
@pytest.mark.parametrize("end", [".tsv", ".csv", ".json", ".sssom.tsv", ".rdf"])
@pytest.mark.parametrize("name", ["crm", "awkward", "terms"])
def test_mappings(request, tmp_path, name, end, all):
    alignment = request.getfixturevalue(name)
    write(alignment, tmp_path / f"m{end}", all=all)
    assert read_mapping(tmp_path / f"m{end}") == [
        Correspondence(*p[:2], p.chosen, pytest.approx(p.probability), p.decided_by != "person")
        for p in alignment.candidates
        if p.chosen
        or (all and end != ".rdf")
        or (p.decided_by == "person" and end in (".json", ".sssom.tsv"))
    ]


@pytest.mark.parametrize("end", [".tsv", ".csv", ".json", ".sssom.tsv", ".rdf", ".xlsx"])
def test_no_matches(align, tmp_path, end):
    write(align(["a"], ["b"]), tmp_path / f"m{end}")
    assert read_mapping(tmp_path / f"m{end}") == []


def test_an_untouched_sheet_decides_nothing(awkward, tmp_path):
    write(awkward, tmp_path / "r.xlsx")
    found = [row[:3] for row in read_mapping(tmp_path / "r.xlsx")]
    assert found == [(pair.source, pair.target, None) for pair in awkward]


def test_a_half_filled_sheet_gives_a_persons_decisions(crm, tmp_path):
    write(crm, tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    book.active["C2"], book.active["C3"], book.active["C4"] = "no", "yes", "unsure"
    book.save(tmp_path / "r.xlsx")
    found = [row[:5] for row in read_mapping(tmp_path / "r.xlsx") if row.match is not None]
    assert found == [("tel", "phone", False, 0.6, False), ("tel", "mobile", True, 0.3, False)]

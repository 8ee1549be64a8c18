import csv

import openpyxl
import pytest

from askalign.readers import read_mapping, read_schema
from askalign.schema import Element, Kind, Name, Relation
from askalign.writers import check_output, write


@pytest.fixture
def mapped(align, tmp_path):
    (tmp_path / "tests.csv").write_text(
        "code,label,unit\n007,Sodium,mmol\n008,Other,\n007,Sodium,mg\n"
    )
    target = [Element("T1", Kind.CONCEPT, (Name("+ion"),))]
    pairs = ("007", "T1", 0.9, True, "evidence", Relation.BROADER), ("008", "T1", 0.1, False)
    return align(read_schema(tmp_path / "tests.csv", "terms"), target, *pairs)


def test_every_row_comes_back_with_its_link(mapped, tmp_path):
    write(mapped, tmp_path / "out.mapped.csv")
    link = ["T1", "'+ion", "broader", "0.9", "evidence"]
    header, *rows = csv.reader((tmp_path / "out.mapped.csv").read_text().splitlines())
    assert header[:5] == ["code", "label", "unit", "target_code", "target_label"]
    assert rows == [
        ["007", "Sodium", "mmol", *link],
        ["008", "Other", "", *[""] * 5],
        ["007", "Sodium", "mg", *link],
    ]


def test_a_workbook_keeps_codes_as_text_and_can_be_written_again(mapped, tmp_path):
    for _ in range(2):
        check_output(path := tmp_path / "out.mapped.xlsx")
        write(mapped, path)
    assert list(openpyxl.load_workbook(path).active.values)[1][::4] == ("007", "+ion")


def test_for_any_other_source_the_name_means_a_list_of_pairs(crm, tmp_path):
    write(crm, tmp_path / "out.mapped.csv")
    assert len(read_mapping(tmp_path / "out.mapped.csv")) == len(crm)

import csv
import json
import math
import subprocess
import sys

import polars as pl
import pytest

from askalign.writers import columns, write


def rows(alignment, path, **options):
    write(alignment, path, **options)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))


@pytest.mark.parametrize("name", ["m.tsv", "m.csv"])
def test_only_chosen_pairs_unless_all(crm, tmp_path, name):
    header, *chosen = rows(crm, tmp_path / name)
    assert header[:5] == ["source", "target", "probability", "chosen", "decided_by"]
    assert chosen[1] == [
        "cust_no",
        "customer_id",
        "0.99",
        "true",
        "evidence",
        *chosen[1][:2],
        "exact",
    ]
    assert len(chosen) == 4
    everything = rows(crm, tmp_path / name, all=True)[1:]
    assert [row[3] for row in everything] == ["true"] * 4 + ["false"] * 3


def test_no_cell_is_a_formula(awkward, tmp_path):
    cells = {cell for row in rows(awkward, tmp_path / "m.csv") for cell in row}
    assert {"'=CMD()", "''=quoted", "'-5", "'@home", "lone\rreturn"} <= cells
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_json_is_strict_and_holds_rejections_reasons_and_the_rest(crm, tmp_path):
    write(crm, tmp_path / "m.json")
    found = json.loads((tmp_path / "m.json").read_bytes(), parse_constant=pytest.fail)
    assert [pair["chosen"] for pair in found["pairs"]] == [True] * 4 + [False]
    assert sum(found["pairs"][1]["reasons"].values()) == pytest.approx(math.log(99))
    assert float(found["pairs"][-1]["reasons"]["person"]) == -math.inf
    assert found["unmatched"] == {"source": ["fax"], "target": ["vat", "mobile"]}
    assert found["spending"][0]["cost"]["tokens"] == 150
    assert found["spending"][0]["budget"] is None
    assert found["expected_wrong"] == pytest.approx(0.01 + 0.2 + 0.4)
    assert found["expected_missed"] == pytest.approx(0.301)
    assert found["notes"] == list(crm.notes)


def test_columns_make_a_frame_of_untouched_values(awkward, crm):
    assert "=CMD()" in pl.DataFrame(columns(awkward))["source"]
    frame = pl.DataFrame(columns(crm, all=True))
    assert (frame.shape, frame["chosen"].sum()) == ((7, 8), 4)


def test_a_plain_job_imports_no_library_of_another_format_or_verifier(tables, tmp_path):
    code = """
import sys, askalign
askalign.match(*sys.argv[1:3], verifier="none").write(sys.argv[3])
heavy = "jinja2 openai polars pydantic rich sqlglot xlsxwriter yaml".split()
print([name for name in heavy if name in sys.modules])
"""
    command = [sys.executable, "-c", code, *tables[:2], tmp_path / "m.tsv"]
    assert subprocess.check_output(command, text=True) == "[]\n"

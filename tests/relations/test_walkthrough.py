"""Runs the commands of docs/walkthrough-terms.md as they are printed."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import openpyxl
from typer.testing import CliRunner

from askalign.cli import app
from askalign.readers import read_mapping

ROOT = Path(__file__).parents[2]


def fill_in(path, right):
    """Be the colleague, who knows the reference. Returns the pairs that were confirmed."""
    book = openpyxl.load_workbook(path)
    header, *rows = book["Review"].rows
    confirmed = {}
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        pair = cells["source"].value, cells["target"].value
        cells["verdict"].value = "yes" if pair in right else "no"
        if pair in right:
            cells["relation"].value = confirmed[pair] = str(right[pair])
    book.save(path)
    return confirmed


def test_the_list_of_supplies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    right = {row[:2]: row.relation for row in read_mapping("supplies-purchasing.reference.tsv")}
    page, printed = (ROOT / "docs" / "walkthrough-terms.md").read_text(encoding="utf-8"), ""
    for language, block in re.findall(r"```(\w*)\n(.*?)```", page, re.DOTALL):
        if language == "text":
            assert block in printed
            continue
        for _, *words in map(shlex.split, block.replace("\\\n", "").splitlines()):
            if "--known" in words:
                confirmed = fill_in("review.xlsx", right)
            result = CliRunner().invoke(app, words, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            printed += result.output

    assert len(confirmed) >= 9
    with Path("supplies.mapped.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["Item code"] for row in rows] == [f"P{number:02}" for number in range(1, 14)]
    links = {(row["Item code"], row["target_code"]): row["relation"] for row in rows}
    assert confirmed.items() <= links.items()
    assert links["P13", ""] == ""
    assert "skos:broadMatch" in Path("supplies.sssom.tsv").read_text(encoding="utf-8")
    assert "Okafor" not in printed + Path("supplies.jsonl").read_text(encoding="utf-8")

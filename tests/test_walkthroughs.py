"""Runs the commands of the walk-throughs as they are printed."""

import os
import pty
import re
import select
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from askalign.cli import app
from askalign.readers import read_mapping

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))


def review_and_quit(words):
    ours, theirs = pty.openpty()
    command, env = [sys.executable, "-m", "askalign", *words], os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # Linux's way of saying that the other end has closed.
        while process.poll() is None:
            if select.select([ours], [], [], 0.1)[0]:
                shown += os.read(ours, 65536)
            elif b"quit" in shown:
                os.write(ours, b"q")
    status = process.wait()
    os.close(ours)
    assert status == 0, shown.decode()
    return shown.decode()


def fill_in(path, reference):
    """Be the colleague, who knows the reference."""
    right = {row[:2] for row in read_mapping(reference)}
    book = openpyxl.load_workbook(path)
    header, *rows = book["Review"].rows
    verdicts = {}
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        pair = cells["source"].value, cells["target"].value
        verdicts[pair] = pair in right
        cells["verdict"].value = "yes" if pair in right else "no"
    book.save(path)
    assert set(verdicts.values()) == {True, False}
    return verdicts


def edit_plan(diff):
    old, new = ([line[1:] for line in diff.splitlines() if line[0] == sign] for sign in "-+")
    lines = Path("plan.yaml").read_text().splitlines()
    lines[lines.index(*old)] = "\n".join(new)
    Path("plan.yaml").write_text("\n".join([*lines, ""]))


def run(words):
    if words[0] in ("match", "review") and "--verifier" not in words:
        words = [*words, "--verifier", "none"]
    if words[0] == "review":
        return review_and_quit(words).replace("\r\n", "\n")
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def follow(page, reference):
    """Return the colleague's verdicts. Whatever the page quotes must have been printed."""
    text, printed = (ROOT / "docs" / page).read_text(encoding="utf-8"), ""
    for language, block in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
        if language == "text":
            assert block in printed
        elif language == "diff":
            edit_plan(block)
        elif language == "sh":
            for program, *words in map(shlex.split, block.replace("\\\n", "").splitlines()):
                assert program == "askalign"
                if "--known" in words:
                    verdicts = fill_in(words[words.index("--known") + 1], reference)
                printed += run(words)
    return verdicts


def test_the_data_engineer():
    follow("walkthrough-tables.md", "supplier-catalogue.reference.tsv")
    query = "SELECT sku, cost_price, weight_kg, stock, made_in, colour FROM product ORDER BY sku"
    with closing(sqlite3.connect("shop.db")) as shop:
        rows = shop.execute(query).fetchall()
    assert len(rows) == 9
    assert rows[0] == ("00412", 4.1, 0.21, 140, "DE", None)
    assert rows[6] == ("02204", 3.9, 5, 600, "NA", None)
    assert rows[8] == ("03001", 2.95, 0.18, 300, "GB", "green")


def test_the_ontology_curator():
    verdicts = follow("walkthrough-ontologies.md", "museum-library.reference.tsv")
    for name, gone in (("museum-library", "none"), ("museum-library-v2", "#M08")):
        rows = read_mapping(f"{name}.sssom.tsv")
        kept = {pair: yes for pair, yes in verdicts.items() if not pair[0].endswith(gone)}
        assert {row[:2]: row.match for row in rows if not row.predicted} == kept
        assert not any(row.target.endswith("#L17") for row in rows)

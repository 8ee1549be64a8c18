"""Runs the commands of the walk-throughs as they are printed."""

import csv
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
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


def follow(page, reference):
    """Return the colleague's verdicts. Whatever the page quotes must have been printed."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    printed = ""
    for program, *words in map(shlex.split, commands.splitlines()):
        assert program == "askalign"
        if words[0] in ("match", "review") and "--verifier" not in words:
            words += ["--verifier", "none"]
        if "--known" in words:
            verdicts = fill_in(words[words.index("--known") + 1], reference)
        if words[0] == "review":
            printed += review_and_quit(words)
        else:
            result = CliRunner().invoke(app, words, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            printed += result.output
    for quoted in re.findall(r"```text\n(.*?)```", text, re.DOTALL):
        assert quoted in printed
    return verdicts


def test_the_data_engineer():
    verdicts = follow("walkthrough-tables.md", "supplier-catalogue.reference.tsv")
    for month, gone in (("january", ()), ("february", ("weight", "remark"))):
        chosen = {row[:2] for row in read_mapping(f"{month}.tsv")}
        assert all((pair in chosen) == yes for pair, yes in verdicts.items() if pair[0] not in gone)
        given = Path(f"supplier-{month}.csv").read_text().splitlines()
        written = Path(f"products-{month}.csv").read_text().splitlines()
        assert written[0].startswith("sku,title,brand,barcode,")
        rows = zip(csv.DictReader(given, delimiter=";"), csv.DictReader(written), strict=True)
        for before, after in rows:
            assert all(before[s] == after[t.removeprefix("product.")] for s, t in chosen)


def test_the_ontology_curator():
    verdicts = follow("walkthrough-ontologies.md", "museum-library.reference.tsv")
    for name, gone in (("museum-library", "none"), ("museum-library-v2", "#M08")):
        rows = read_mapping(f"{name}.sssom.tsv")
        kept = {pair: yes for pair, yes in verdicts.items() if not pair[0].endswith(gone)}
        assert {row[:2]: row.match for row in rows if not row.predicted} == kept
        assert not any(row.target.endswith("#L17") for row in rows)

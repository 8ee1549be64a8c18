"""Checks, rejects and outputs of one table."""

import json
import random
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest

from askalign.errors import InputError
from askalign.loading import running, sources
from askalign.loading.applying import apply
from askalign.loading.previews import preview
from askalign.loading.refusals import RowsRefused
from askalign.loading.workspace import workspace
from askalign.readers import read_schema

TARGET = """id INT PRIMARY KEY, sum NUMERIC(6, 2) NOT NULL, day DATE,
    sex VARCHAR(6) CHECK (sex IN ('male', 'female'))"""
SOURCE = {"id": "12", "sum": ["1,50", "2.000,00"], "day": ["31.03.2019", ""], "sex": "MF"}
PAIRS = "id=id, sum=sum, day=day, sex=sex"


def add(*lines):
    with Path("src.csv").open("a", newline="") as file:
        file.writelines(f"{line}\r\n" for line in lines)


@pytest.fixture(params=["our reader", "DuckDB's"])
def either_reader(request, monkeypatch):
    if request.param == "DuckDB's":
        monkeypatch.setattr(sources, "MIN_DIRECT_BYTES", 0)


@pytest.mark.usefixtures("either_reader")
def test_unfit_rows_stop_the_run_and_are_named(job):
    drafted = job(SOURCE, TARGET, PAIRS)
    Path("out.csv").write_text("old")
    add("3,,,X", "4,abc,,M", "2,1,,M")
    with pytest.raises(RowsRefused) as refused:
        drafted.apply()
    assert str(refused.value).splitlines()[:-1] == [
        "3 rows do not fit, so nothing was written:",
        "  t.sex has a value that is not mapped: row 4 'X'",
        "  t.sum is required, but empty: row 4",
        "  t.sum cannot be made by as_number(sum, '1.234,56'): row 5 'abc'",
        "  t.id repeats an earlier row's: row 6 '2'",
    ]
    assert Path("out.csv").read_text() == "old"


@pytest.mark.usefixtures("either_reader")
def test_no_row_is_lost(job):
    """Against a plain reference: each row ends up written, rejected or filtered."""
    drafted = job(SOURCE, TARGET, PAIRS).edit(
        "    columns:", "    where: id % 7 <> 0\n    columns:"
    )
    rng, seen, fates = random.Random(0), {1, 2}, {"written": [1, 2], "rejected": []}
    for number in range(4, 3000):
        id, good = rng.randrange(4000), rng.random() < 0.9
        add(f"{id},{5 if good else rng.choice(['', 'x', '10000'])},,{rng.choice('MF')}")
        if id % 7 and good and id not in seen:
            fates["written"].append(id)
            seen.add(id)
        elif id % 7:
            fates["rejected"].append(number)
    (count,) = drafted.apply(rejects="rejects.jsonl").counts
    assert [*map(int, pd.read_csv("out.csv").id)] == fates["written"]
    rejected = [json.loads(line) for line in Path("rejects.jsonl").read_text().splitlines()]
    assert [row["rejected_row"] for row in rejected] == fates["rejected"]
    assert count.read == 2998 == count.written + count.rejected + count.filtered


def test_a_big_clean_file_is_not_staged_unless_a_key_repeats(job, monkeypatch):
    drafted = job(SOURCE, TARGET, PAIRS)
    expected = drafted.rows()
    monkeypatch.setattr(sources, "MIN_DIRECT_BYTES", 0)
    with monkeypatch.context() as patch:
        patch.setattr(running, "Staging", None)
        assert drafted.rows(rejects="rejects.csv") == expected
    assert Path("rejects.csv").read_text().count("\n") == 1
    add("1,5,,M")
    with pytest.raises(RowsRefused, match="id repeats"):
        drafted.apply()


def test_typed_outputs(job):
    drafted = job(SOURCE, TARGET, PAIRS)
    for ending in ("parquet", "jsonl", "xlsx"):
        drafted.apply(f"out.{ending}")
    assert duckdb.sql("FROM 'out.parquet'").fetchall()[0] == (
        1,
        Decimal("1.50"),
        date(2019, 3, 31),
        "male",
    )
    last = json.loads(Path("out.jsonl").read_text().splitlines()[1])
    assert last == {"id": 2, "sum": 2000, "day": None, "sex": "female"}
    assert [*openpyxl.load_workbook("out.xlsx").active.values][1] == (1, 1.5, "2019-03-31", "male")


def test_a_frame_is_a_source(job):
    job(SOURCE, TARGET, PAIRS)
    frame = pd.DataFrame({"id": [5], "sum": ["7,25"], "day": [None], "sex": ["F"]})
    apply(frame, "t.sql", "plan.yaml", "out.csv")
    apply(frame, "t.sql", [("sum", "t.sum")], "copy.csv")
    assert Path("out.csv").read_text().splitlines()[1] == "5,7.25,,female"
    assert Path("copy.csv").read_text().splitlines()[1] == ',"7,25",,'


def test_a_plain_mapping_copies_and_says_what_would_be_refused(job, cli):
    job(SOURCE, TARGET, PAIRS)
    Path("map.csv").write_text("source,target\nid,t.id\nsum,t.sum\nsex,t.sex\n")
    done = cli("apply", "src.csv", "t.sql", "map.csv", "-o", "out.csv")
    assert Path("out.csv").read_text().splitlines()[1] == '1,"1,50",,M'
    assert "t.sex is not a permitted value: row 2 'M', row 3 'F'" in done.stderr
    assert "t.sum is not a number in SQL's spelling: row 2 '1,50'" in done.stderr


@pytest.mark.parametrize("rejects", ["src.csv", "out.csv"])
def test_rejects_replace_no_other_file(job, rejects):
    with pytest.raises(InputError, match="would be overwritten"):
        job(SOURCE, TARGET, PAIRS).apply(rejects=rejects)


def test_a_required_column_that_was_deleted_from_the_plan(job):
    drafted = job(SOURCE, TARGET, PAIRS).edit("      id: id\n", "")
    with pytest.raises(InputError, match=r"does not fill what is required: t\.id"):
        drafted.apply()


def test_the_engine_reaches_no_other_file():
    Path("mine.csv").write_text("a\n1\n")
    for statement in ("FROM 'mine.csv'", "COPY (SELECT 1) TO 'mine.csv'", "RESET allowed_paths"):
        with pytest.raises(InputError, match=r"Permission|locked"), workspace() as work:
            work.run(statement)


def test_a_preview_shows_what_is_settled(job):
    drafted = job(SOURCE | {"sex": ["Male", "X"], "day": ["03/04/2020"] * 2}, TARGET, PAIRS)
    plan, source = drafted.plan, read_schema("src.csv")
    shown = preview(plan, source, "t.sql")
    assert shown.examples["t", "sum"][1] == (2, "2.000,00", "2000.00", "")
    assert ("t", "day") not in shown.examples
    assert [(refusal.place, refusal.examples) for refusal in shown.refusals] == [
        ("sex", [(2, "X")])
    ]
    settled = preview(plan.settle(plan.open_items[0], "day first"), source, "t.sql")
    assert [example.after for example in settled.examples["t", "day"]] == ["2020-04-03"]

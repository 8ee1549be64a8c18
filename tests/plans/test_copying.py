import csv
import json
import tracemalloc
from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.loading import sources
from askalign.loading.applying import apply
from askalign.readers import read_rows

DDL = "CREATE TABLE a (id INT PRIMARY KEY, z TEXT NOT NULL, x TEXT); CREATE TABLE b (x TEXT);"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("no,first,last\n007,Ada,NA\n008,Bo,\n")
    Path("to.csv").write_text("Name,Extra,Id\nAda King,x,1\n")
    Path("to.sql").write_text(DDL)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_values_pass_through_unchanged(ending):
    values = ["007", "12345678901234567890", "NA", "null", "1.10", "1,5", "03/04/2020", " a "]
    values += ["=CMD()", '"; DROP TABLE', "two\nlines", "Größe", "", "007"]
    with Path("in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("no", "first"), *((value, "x") for value in values)])
    applied = apply("in.csv", "to.csv", [("no", "Id"), ("first", "Name")], f"out.{ending}")
    header, rows, _ = read_rows(f"out.{ending}")
    assert header == ["Name", "Extra", "Id"]
    assert [list(row) for row in rows] == [["x", "", value] for value in values]
    assert applied.rows == len(values)


def test_the_command_uses_chosen_pairs_and_reports_the_rest(cli):
    Path("map.csv").write_text(
        "source,target,chosen\nNO,A.id,true\nfirst,a.x,false\nno,a.id,true\n"
    )
    done = cli("apply", "in.csv", "to.sql", "map.csv", "-o", "new folder/out.csv")
    assert Path("new folder/out.csv").read_text() == "id,z,x\n007,,\n008,,\n"
    assert done.stderr.splitlines() == [
        "Left empty, having no source: a.z (required), a.x",
        "Left out, having no target: first, last",
        "Wrote 2 rows to new folder/out.csv",
    ]


def test_a_dictionary_target_and_one_source_for_two_columns():
    Path("to.csv").write_text("column,type\nb,text\nnone,int\na,text\n")
    apply("in.csv", "to.csv", [("no", "a"), ("no", "b")], "out.jsonl")
    first = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert list(first.items()) == [("b", "007"), ("none", None), ("a", "007")]


def test_a_target_of_one_column():
    apply("in.csv", "to.sql", [("first", "b.x")], "out.csv")
    assert Path("out.csv").read_text() == "x\nAda\nBo\n"


def test_repeated_headers_and_no_rows():
    Path("in.csv").write_text("n,n\n1,2\n")
    Path("to.csv").write_text("m,m\n")
    apply("in.csv", "to.csv", [("n (2)", "m"), ("n", "m (2)")], "out.csv")
    assert Path("out.csv").read_text() == "m,m (2)\n2,1\n"
    assert apply("to.csv", "in.csv", [("m", "n")], "out.csv").rows == 0


@pytest.mark.parametrize(
    ("target", "pairs", "message"),
    [
        ("to.csv", [("first", "Name"), ("last", "Name")], r"fill Name \(first = Name, last = Name"),
        ("to.csv", [('["first", "last"]', "Name")], r"fill Name \(first \+ last = Name"),
        ("to.csv", [("first", '["Name", "Extra"]')], r"fill Name \(.*; Extra \("),
        ("to.csv", [("no", "Id"), ("gone", "Name")], "in.csv has no column 'gone'"),
        ("to.csv", [("no", "Id"), ("first", "gone")], "to.csv has no column 'gone'"),
        ("to.csv", [("Id", "no")], "swapped"),
        ("to.csv", [], "chooses no pairs"),
        ("to.sql", [("no", "a.id"), ("first", "b.x")], r"several tables of to.sql \(a, b\)"),
        ("to.sql", [("no", "a")], "a is a table, not a column"),
    ],
)
def test_it_stops_rather_than_guess(target, pairs, message):
    with pytest.raises(InputError, match=message):
        apply("in.csv", target, pairs, "out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("output", ["in.csv", "to.csv", "map.csv", "link.csv"])
def test_an_input_is_never_overwritten(output):
    Path("map.csv").write_text("source,target\nno,Id\n")
    Path("link.csv").symlink_to("in.csv")
    before = Path(output).read_bytes()
    with pytest.raises(InputError, match="is an input"):
        apply("in.csv", "to.csv", "map.csv", output)
    assert Path(output).read_bytes() == before


def test_a_bad_row_far_down_leaves_the_old_output():
    Path("in.csv").write_text("no,first\n" + "1,a\n" * 500 + "1,a,b\n")
    Path("out.csv").write_text("old")
    with pytest.raises(InputError, match="row 502"):
        apply("in.csv", "to.csv", [("no", "Id")], "out.csv")
    assert Path("out.csv").read_text() == "old"


def test_memory_does_not_grow_with_the_table():
    Path("big.csv").write_text("no,first\n" + f"1,{'word ' * 400}\n" * 15_000)
    apply("in.csv", "to.csv", [("first", "Name")], "out.csv")  # Imports happen here.
    tracemalloc.start()
    try:
        assert apply("big.csv", "to.csv", [("first", "Name")], "out.csv").rows == 15_000
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < Path("big.csv").stat().st_size / 3


def test_empty_lines_are_missing_values_in_one_column_and_reported_in_several(tmp_path):
    one, two, out = (tmp_path / name for name in ("one.csv", "two.csv", "out.csv"))
    one.write_text("a\n1\n\n2\n")
    two.write_text("a,b\n1,x\n,\n2,y\n")
    assert apply(one, two, [("a", "b")], out).rows == 3
    assert out.read_text() == "a,b\n,1\n,\n,2\n"
    assert apply(two, one, [("b", "a")], out)[:4:3] == (2, ["skipped rows with nothing in them: 1"])


@pytest.mark.parametrize(
    ("content", "copied"),
    [
        (b'id,note\n1,"said \\"hi\\" twice"\n2,\\N\n', 'id,note\n1,"said ""hi"" twice"\n2,\n'),
        (
            "id,note\n1,Иван Петров из Москвы\n".encode("cp1251"),
            "id,note\n1,Иван Петров из Москвы\n",
        ),
        (b'id\tnote\n1\t"a\n2\tb\n3\t1/2"\n', 'id,note\n1,"""a"\n2,b\n3,"1/2"""\n'),
        (b"id,note\n1,a\n\n2,b\r\n3\n", "id,note\n1,a\n2,b\n3,\n"),
    ],
)
def test_awkward_files_are_copied_right_however_big(monkeypatch, content, copied):
    monkeypatch.setattr(sources, "MIN_DIRECT_BYTES", 0)
    monkeypatch.setattr(sources, "_FIRST_LOOK", 0)
    Path("in.csv").write_bytes(content)
    Path("to.csv").write_text("id,note\n")
    apply("in.csv", "to.csv", [("id", "id"), ("note", "note")], "out.csv")
    assert Path("out.csv").read_text() == copied

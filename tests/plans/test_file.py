"""The plan's file: what it may say, and that writing it again keeps what people did to it."""

import random
import shutil
from pathlib import Path

import pytest
import yaml

from askalign.errors import InputError
from askalign.plans.file import parse_plan, read_plan
from askalign.plans.plan import Fill, Plan, Step
from askalign.plans.saving import changed_text
from askalign.writers import check_output

STORED = Path(__file__).parents[1] / "stored" / "plan-v1.yaml"
SOURCE = {"a": ["1,5", "2,5"], "b": ["Male", "X"], "c": ["25/04/2020", "03/04/2020"], "d": "xy"}
TARGET = "n REAL, sex TEXT CHECK (sex IN ('male', 'other')), day DATE, note TEXT, more TEXT"
PAIRS = "a=n, b=sex, c=day, d=note"


def text():
    return Path("plan.yaml").read_text()


def test_a_stored_plan_still_runs(job):
    source = {
        "customers": {"id": ["C1", "C2"], "name": ["Ada", "Bob"], "sex": ["F", "X"]},
        "orders": {"customer_id": ["C2", "C1"], "sum": ["1,50", "-1,00"]},
    }
    target = """CREATE TABLE buyer (id INT PRIMARY KEY, name TEXT, kind TEXT);
        CREATE TABLE sale (buyer_id INT, friend_id INT REFERENCES buyer (id), currency TEXT);"""
    drafted = job(source, target, [])
    shutil.copy(STORED, "plan.yaml")
    assert "buyer.kind is as openai:some-model proposed" in drafted.apply("out").notes[0]
    assert Path("out/buyer.csv").read_text() == "id,name,kind\n1,Ad,female\n2,Bo,\n"
    assert Path("out/sale.csv").read_text() == "buyer_id,friend_id,currency\n2,2,EUR\n"


def test_writing_again_changes_nothing(job):
    drafted = job(SOURCE, TARGET, PAIRS)
    before = text()
    drafted.draft()
    assert text() == before


def test_edits_survive_and_the_rest_follows_the_mapping(job):
    drafted = job(SOURCE, TARGET, PAIRS)
    drafted.edit(
        "      n: as_number(a, '1.234,56')",
        "      # Doubled!\n      n: as_number(a, '1.234,56') * 2  # Sic",
    )
    drafted.edit("X: ???", "X: other").edit("      note: d\n", "")
    Path("plan.yaml").write_text(text() + "# A last word.\n")
    # Next month: a new value, dates that could be either way, and a pair more.
    Path("src.csv").write_text('a,b,c,d\n"1,5",Male,01/02/2020,x\n"2,5",Q,03/04/2020,y\n')
    drafted.pairs += [("a", "t.more")]
    drafted.draft()
    assert "# Doubled!\n      n: as_number(a, '1.234,56') * 2  # Sic" in text()
    assert "# A last word." in text()
    assert drafted.fill("sex").values == {"Male": "male", "X": "other", "Q": "???"}
    assert drafted.settle(None).rows()[0] == ["3", "male", "2020-02-01", "", "1,5"]
    # What nobody touched goes or changes with its pair. What somebody did stays.
    drafted.pairs = [("d", "t.more")]
    assert list(drafted.draft().plan.steps["t"].columns) == ["n", "sex", "more"]
    assert drafted.fill("more").sql == "d"


def test_a_plan_that_another_tool_rewrote_is_all_edits(job):
    drafted = job(SOURCE, TARGET, PAIRS).settle("other")
    before = drafted.plan
    Path("plan.yaml").write_text(yaml.safe_dump(yaml.safe_load(text()), indent=4))
    drafted.pairs = [("a", "t.note"), ("d", "t.more")]
    assert drafted.draft().plan == before.with_fill("t", "more", Fill("d"))


def test_a_renamed_template_or_entry_is_not_filled_twice(job):
    drafted = job({"v": "a", "w": "b"}, {"x": [], "y": []}, "v=x").edit("x: v", "X: upper(v)")
    drafted.target, drafted.pairs = shutil.copy("t.csv", "new.csv"), [("v", "x"), ("w", "y")]
    assert drafted.draft().rows() == [["A", "b"]]


def test_any_text_is_written_and_read_back():
    rng = random.Random(0)
    pieces = [*"'\"#:-?{}[]&*!|>%@`\\ \n\t\x85é", "null", "no", "~", "1", "007", ": ", " #", "<<"]

    def word():
        return "".join(rng.choices(pieces, k=rng.randint(1, 4))).strip() or "x"

    written = "version: 1\ntables:\n  t:  # Mine\n    columns: {a: b}\n"
    for _ in range(60):
        fills = [Fill(word(), note=word()), Fill(word(), {word(): word(), word(): None})]
        fills.append(Fill(question=word(), choices={word(): word()}))
        plan = Plan({"t": Step("t", columns={word(): rng.choice(fills) for _ in range(3)})})
        written = changed_text(written, plan)
        assert parse_plan(written, "plan") == plan
    assert "# Mine" in written


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("x: w", "t.x: the source has no column 'w'"),
        ("x: 'EUR'", r"write `\{constant: EUR\}`"),
        ("z: v", "has no column 'z'"),
        ("x: v\n      x: v", "line 10: 'x' is there twice"),
        ("x: {form: v}", "did you mean 'from'"),
        ('x: "v" || "v"', r"goes on a line under `\|`"),
        ("x: as_date(v, '%Q')", "%Q in '%Q' is none of"),
        ("x: as_number(v, '9.99')", "no spelling of numbers"),
        ("x: as_number()", "write as_number"),
        ("x: nosuch(v)", "nosuch does not exist"),
        ("x: coalesce(v, v) * 2", "read them with as_number"),
        ("x: v; COPY (SELECT 1) TO 'leak.csv'", "no statements or subqueries|no SQL expression"),
        ("x: (SELECT content FROM read_text('t.sql'))", "no statements or subqueries"),
        ("x: read_text('t.sql')", "t.x"),
        ("x: sum(v)", "one expression on one row"),
        (f"x: {'(' * 3000}v{')' * 3000}", "nested too deeply|no SQL expression"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(job, entry, message):
    drafted = job({"v": "1"}, "x TEXT", "v=x").edit("x: v", entry)
    with pytest.raises(InputError, match=message):
        drafted.apply()
    assert not list(Path().glob("[lo]*.csv"))


def test_only_a_plan_of_this_version_is_read_or_updated():
    Path("dbt.yml").write_text("version: 2\nmodels: []\n")
    with pytest.raises(InputError, match="is not a plan"):
        check_output("dbt.yml")
    Path("plan.yaml").write_text("version: 2\ntables: {}\n")
    with pytest.raises(InputError, match="upgrade askalign"):
        read_plan("plan.yaml")

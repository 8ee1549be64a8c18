"""What is drafted from a mapping, judged by the rows that it gives."""

from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.schema import group_id

SEX = "sex TEXT CHECK (sex IN ('male', 'female', 'unknown'))"
NAMES = ["Mary Ann Smith", "Ludwig van der Meer", "King, Ada", "Cher", "Sam Davis, Jr."]


@pytest.mark.parametrize(
    ("source", "target", "pairs", "rows"),
    [
        ({"v": [" 007 ", "1,5", "NA"]}, "x TEXT", "v=x", [[" 007 "], ["1,5"], ["NA"]]),
        ({"v": ["1.5", "n/a", "-"], "w": "abc"}, "x REAL", "v=x", [["1.5"], [""], [""]]),
        ({"v": ["1.234"], "w": ["2,5"]}, "x INT", "v=x", [["1234"]]),
        ({"v": ["Y", "no", "Ja"]}, "x BOOLEAN", "v=x", [["true"], ["false"], ["true"]]),
        ({"v": ["Active", "Inactive"]}, "is_active BOOL", "v=is_active", [["true"], ["false"]]),
        ({"v": ["0830", "1745"]}, "x TIME", "v=x", [["08:30:00"], ["17:45:00"]]),
        ({"v": ["Y", "N"]}, "x SMALLINT", "v=x", [["1"], ["0"]]),
        ({"v": ["03/04/2020"], "w": ["25/04/2020"]}, "x DATE", "v=x", [["2020-04-03"]]),
        ({"On (MM/DD/YYYY)": ["03/04/2020"]}, "x DATE", "On (MM/DD/YYYY)=x", [["2020-03-04"]]),
        ({"dob": ["25/04/45"]}, "x DATE", "dob=x", [["1945-04-25"]]),
        (
            {"v": ["2020-03-04T10:00:00+02:00", "2020-03-04T10:00:00-05:30"]},
            "x TIMESTAMPTZ",
            "v=x",
            [["2020-03-04 08:00:00+00"], ["2020-03-04 15:30:00+00"]],
        ),
        (
            {"day": ["25.04.2020"], "at": ["6:50 PM"]},
            "x TIMESTAMP",
            "at=x, day=x",
            [["2020-04-25 18:50:00"]],
        ),
        (
            {"day": "4", "month": "3", "year": ["2020"]},
            "x DATE",
            "day=x, month=x, year=x",
            [["2020-03-04"]],
        ),
        (
            {"v": ["25.04.2020 08:30"]},
            "d DATE, t TIME, birth_year INT",
            "v=d, v=t, v=birth_year",
            [["2020-04-25", "08:30:00", "2020"]],
        ),
        ({"Weight (kg)": ["0.25", "1.5"]}, "grams INT", "Weight (kg)=grams", [["250"], ["1500"]]),
        ({"temp_f": ["212", "50"]}, "temp_c NUMERIC(4, 1)", "temp_f=temp_c", [["100.0"], ["10.0"]]),
        ({"Price": ["$19.99"]}, "price_cents INT", "Price=price_cents", [["1999"]]),
        ({"cost_cents": ["1999"]}, "cost NUMERIC(8, 2)", "cost_cents=cost", [["19.99"]]),
        (
            {"Paid out": ["1.000,10", "", ""], "Paid in": ["", "2,50", ""], "n": "abc"},
            "x NUMERIC(8, 2)",
            "Paid out=x, Paid in=x",
            [["-1000.10"], ["2.50"], [""]],
        ),
        (
            {"Debit": ["-3.50", ""], "Credit": ["", "2.00"]},
            "x NUMERIC(8, 2)",
            "Debit=x, Credit=x",
            [["-3.50"], ["2.00"]],
        ),
        (
            {"surname": ["King", "Cher"], "first_name": ["Ada", ""]},
            "x TEXT",
            "surname=x, first_name=x",
            [["Ada King"], ["Cher"]],
        ),
        (
            {"name": NAMES},
            "first_name TEXT, last_name TEXT",
            "name=first_name, name=last_name",
            [
                ["Mary Ann", "Smith"],
                ["Ludwig", "van der Meer"],
                ["Ada", "King"],
                ["", "Cher"],
                ["Sam", "Davis, Jr."],
            ],
        ),
        (
            {"street": ["Elm St 4"], "zip": ["10115"], "city": ["Berlin"]},
            "x TEXT",
            "street=x, city=x, zip=x",
            [["Elm St 4, 10115 Berlin"]],
        ),
        ({"v": ["M", "f", "Male"]}, SEX, "v=sex", [["male"], ["female"], ["male"]]),
        ({"v": ["3", ""], "w": "ab"}, "x INT NOT NULL DEFAULT 1", "v=x", [["3"], ["1"]]),
        (
            {"v": ["a"]},
            "id SERIAL PRIMARY KEY, x TEXT, n INT NOT NULL DEFAULT 0, y TEXT",
            "v=x",
            [["a", ""]],
        ),
        ({"v": ["25.04.2020"]}, {"x": ["12/31/2019"]}, "v=x", [["04/25/2020"]]),
        ({"v": ["1,234.50"]}, {"x": ["7,25", "3,5"], "y": "ab"}, "v=x", [["1234,5", ""]]),
        ({"v": ["1", "0"]}, {"x": ["YES", "NO"]}, "v=x", [["YES"], ["NO"]]),
        (
            {"v": ["00412", "12s"]},
            {"x": ["1", "2"], "y": "ab"},
            "v=x",
            [["00412", ""], ["12s", ""]],
        ),
    ],
)
def test_conversions(job, same_in_sql, source, target, pairs, rows):
    drafted = job(source, target, pairs)
    assert drafted.rows() == rows
    same_in_sql(drafted)


def test_an_address_is_split(job, same_in_sql):
    source = {"v": ["12 Elm St, Salem, MA 01970", "4 Oak Ave, New York, NY 10019-2200"]}
    drafted = job(
        source,
        "street TEXT, city TEXT, state CHAR(2), zip TEXT",
        "v=street, v=city, v=state, v=zip",
    )
    assert drafted.rows()[1] == ["4 Oak Ave", "New York", "NY", "10019-2200"]
    same_in_sql(drafted, ["postgres", "duckdb"])


def test_a_group_is_split_at_its_separator(job, same_in_sql):
    pairs = [("v", group_id(["t.lat", "t.lon"]))]
    drafted = job({"v": ["52.5; 13.4"], "w": "a"}, "lat REAL, lon REAL", pairs)
    assert drafted.rows() == [["52.5", "13.4"]]
    same_in_sql(drafted)


@pytest.mark.parametrize(
    ("source", "target", "pairs", "results"),
    [
        (
            {"v": ["03/04/2020"]},
            "x DATE",
            "v=x",
            {"day first": "2020-04-03", "month first": "2020-03-04"},
        ),
        ({"v": ["1,234"]}, "x REAL", "v=x", {"decimal point": "1234", "decimal comma": "1.234"}),
        (
            {"v": ["2"]},
            "weight_kg REAL",
            "v=weight_kg",
            {"kg": "2", "g": "0.002", "lb": "0.90718474"},
        ),
        ({"v": ["12%"]}, "x REAL", "v=x", {"%": "12", "fraction": "0.12"}),
        ({"v": ["2.00"]}, "amount INT", "v=amount", {"cents": "200", "whole units": "2"}),
        ({"v": ["1.5"]}, "x INT", "v=x", {"round": "2"}),
        ({"v": ["2020-03-04 10:30"]}, "x DATE", "v=x", {"drop it": "2020-03-04"}),
        ({"v": ["Mar 2020"]}, "x DATE", "v=x", {"the first": "2020-03-01"}),
        (
            {"v": ["2020-03-04T10:00:00+02:00"]},
            "x TIMESTAMP",
            "v=x",
            {"in UTC": "2020-03-04 08:00:00", "as on the clock": "2020-03-04 10:00:00"},
        ),
        (
            {"v": ["5.50"], "kind": ["Debit"]},
            "amount NUMERIC(6, 2)",
            "v=amount",
            {"debits negative": "-5.50", "no sign": "5.50"},
        ),
        (
            {"a": "2", "b": "3"},
            "x INT",
            "a=x, b=x",
            {"a if filled": "2", "b if filled": "3", "their sum": "5"},
        ),
        ({"v": "a"}, "x CHAR(3) NOT NULL, y TEXT", "v=y", {"'EUR'": "EUR", "upper(v)": "A"}),
        ({"v": ["X"]}, SEX, "v=sex", {"unknown": "unknown", None: ""}),
    ],
)
def test_what_cannot_be_known_is_asked(job, same_in_sql, source, target, pairs, results):
    drafted = job(source, target, pairs)
    text = Path("plan.yaml").read_text()
    with pytest.raises(InputError, match="has open items"):
        drafted.apply()
    assert not Path("out.csv").exists()
    for answer, result in results.items():
        Path("plan.yaml").write_text(text)
        assert drafted.settle(answer).column() == [result]
    same_in_sql(drafted, ["postgres", "duckdb"] + ["sqlite"] * (answer != "upper(v)"))


@pytest.mark.parametrize(
    ("values", "permitted", "undecided"),
    [
        (["H", "M"], "'male', 'female'", ["H", "M"]),
        (["M", "S"], "'married', 'missing', 'single'", ["M", "S"]),
        (["NA", "White"], "'native', 'white'", ["NA"]),
        (["1", "2"], "'yes', 'no'", ["1", "2"]),
        (["A+", "a-"], "'A-', 'B+'", ["A+"]),
    ],
)
def test_a_value_is_not_mapped_by_chance(job, values, permitted, undecided):
    drafted = job({"v": values, "w": "ab"}, f"x TEXT CHECK (x IN ({permitted}))", "v=x")
    assert [item.value for item in drafted.plan.open_items] == undecided


def test_a_plan_holds_no_cell_value_outside_its_maps(job):
    source = {"who": ["Zyx Qwerty"], "on": ["03/04/1987"], "sum": ["9,876"], "v": ["Xeno"]}
    target = f"first_name CHAR(1), last_name TEXT, d DATE, n REAL, i INT, {SEX}"
    job(source, target, "who=first_name, who=last_name, on=d, sum=n, who=i, v=sex")
    text = Path("plan.yaml").read_text().partition("# Checksums")[0]
    assert [word for word in ("Zyx", "Qwerty", "1987", "876", "Xeno") if word in text] == ["Xeno"]

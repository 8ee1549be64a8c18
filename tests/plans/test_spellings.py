"""Values written in each spelling convert back exactly, here and in each engine's SQL."""

import random
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.loading.refusals import RowsRefused

ROWS = 40


def spelt(number, point=".", thousands="", layout="{}", negative="-{}"):
    digits = f"{abs(number):,f}".translate(str.maketrans({",": thousands, ".": point}))
    return (negative if number < 0 else "{}").format(layout.format(digits))


def indian(number):
    whole, _, cents = f"{abs(number):f}".partition(".")
    pairs = [whole[max(at - 2, 0) : at] for at in range(len(whole) - 3, 0, -2)]
    return f"{'-' * (number < 0)}₹{','.join([*reversed(pairs), whole[-3:]])}.{cents}"


NUMBERS = [
    spelt,
    lambda n: spelt(n, ".", ","),
    lambda n: spelt(n, ","),
    lambda n: spelt(n, ",", "."),
    lambda n: spelt(n, ".", "'"),
    lambda n: spelt(n, ".", "\u2019", "CHF {}"),
    lambda n: spelt(n, ",", " "),
    lambda n: spelt(n, ",", "\u202f", "{}\u00a0€", "\u2212{}"),
    lambda n: spelt(n, ".", ",", "${}"),
    lambda n: spelt(n, ".", ",", "${}", "({})"),
    lambda n: "£" + spelt(n, ".", ","),
    lambda n: spelt(n, ",", ".", "R$ {}"),
    lambda n: spelt(n, ",", ".", negative="{}-"),
    lambda n: spelt(abs(n), ".", ",") + (" DR" if n < 0 else " CR"),
    lambda n: spelt(n, negative="\u2013{}"),
    lambda n: f" {n:+} ",
    indian,
]
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
FRENCH = "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."
ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%-d.%-m.%y", "%d/%m/%Y", "%-m/%-d/%Y", "%m/%d/%y"),
    *("%d-%m-%Y", "%Y%m%d", "%d%m%Y", "%d-%b-%y", "%d %B %Y", "%b %-d, %Y", "%A, %B %d, %Y"),
    "%Y年%-m月%-d日",
    lambda d: d.strftime("%d%b%Y").upper(),
    lambda d: f"{d.day}. {GERMAN.split()[d.month - 1]} {d.year}",
    lambda d: f"{d.day} {FRENCH.split()[d.month - 1]} {d.year}",
    lambda d: f"{d:%B} {d.day}{ENDINGS.get(d.day, 'th')}, {d.year}",
    lambda d: str((d - datetime(1899, 12, 30)).days),
]
MOMENTS = [
    *("%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%fZ", "%d.%m.%Y %H:%M:%S"),
    *("%-m/%-d/%Y %-I:%M:%S %p", "%Y%m%d%H%M%S", "%a, %d %b %Y %H:%M:%S GMT"),
    "%d-%b-%y %I.%M.%S.%f %p",
    lambda d: str(round((d - datetime(1970, 1, 1)).total_seconds())),
    lambda d: str(round((d - datetime(1970, 1, 1)).total_seconds() * 1000)),
]


def check(job, same_in_sql, values, spellings, sql_type, read):
    """One table for each spelling, so that no column can lend another its order or its mark."""
    source = {
        f"s{at:02}": {"n": range(len(values)), "v": [*map(write, values)]}
        for at, write in enumerate(spellings)
    }
    ddl = "".join(f"CREATE TABLE {name} (v {sql_type});\n" for name in source)
    drafted = job(source, ddl, [(f"{name}.v", f"{name}.v") for name in source])
    assert not drafted.plan.open_items
    same_in_sql(drafted)
    for name in source:
        lines = Path(f"out/{name}.csv").read_text().splitlines()
        assert [*map(read, lines[1:])] == values, source[name]["v"][0]


def test_numbers(job, same_in_sql):
    rng = random.Random(0)
    sizes = (rng.randrange(10 ** rng.randint(1, 13)) * rng.choice((1, -1)) for _ in range(ROWS))
    numbers = [Decimal(size).scaleb(-2) for size in sizes]
    check(job, same_in_sql, numbers, NUMBERS, "NUMERIC(15, 2)", Decimal)


@pytest.mark.parametrize(("formats", "sql_type"), [(DAYS, "DATE"), (MOMENTS, "TIMESTAMP")])
def test_dates(job, same_in_sql, formats, sql_type):
    rng, unit = random.Random(1), 86400 if sql_type == "DATE" else 1
    seconds = (rng.randrange(10**9 // unit) * unit for _ in range(ROWS))
    moments = [datetime(1999, 1, 1) + timedelta(seconds=count) for count in seconds]
    spellings = [f if callable(f) else lambda d, f=f: d.strftime(f) for f in formats]
    check(job, same_in_sql, moments, spellings, sql_type, datetime.fromisoformat)


def test_every_digit_is_kept(job):
    cells = ["12345678901234567890.123456789012345678", "0.1", "1e-20"]
    assert job({"v": cells}, "x NUMERIC", "v=x").column() == cells


@pytest.mark.parametrize(
    ("good", "sql_type", "bad"),
    [
        ("12", "INT", ["1.7", "0x10", "1_000", "1e-1", "12 apples", "3000000000", "NaN"]),
        ("1.25", "NUMERIC(4, 2)", ["1.255", "100", "1,5", "inf", "1e-3"]),
        ("$1,234.50", "NUMERIC(9, 2)", ["€5.00", "12,50", "1,23.4", "(5.00)"]),
        ("31.03.2019", "DATE", ["31.02.2019", "31.03.19", "2019-03-31", "31.03.2019 10:00"]),
        ("2019-03-31", "DATE", ["2019-03-31 10:00", "epoch", "19-03-31", "2019-02-30"]),
        ("2019-03-31 10:00:00", "TIMESTAMP", ["2019-03-31 10:00:00+02", "2019-03-31 25:00"]),
        ("yes", "BOOLEAN", ["maybe", "2"]),
        ("1.5", "REAL", ["abc", "½", "1.2.3", "5,-", "-"]),
        ("5,25-", "REAL", ["5,-"]),
        ("abc", "VARCHAR(3)", ["abcd"]),
    ],
)
def test_nothing_is_rounded_cut_or_blanked(job, good, sql_type, bad):
    drafted = job({"id": ["a"], "v": [good]}, f"x {sql_type}", "v=x")
    with Path("src.csv").open("a") as file:
        file.writelines(f'b,"{cell}"\n' for cell in bad)
    with pytest.raises(RowsRefused, match=f"^{len(bad)} row"):
        drafted.apply()


@pytest.mark.parametrize(
    ("good", "sql_type", "bad"),
    [
        ("1,234.50", "NUMERIC(9, 2)", "12,50"),
        ("12", "INT", "1.7"),
        ("31.03.2019", "DATE", "31.02.2019"),
    ],
)
def test_the_sql_stops_on_a_bad_value_too(job, engines, good, sql_type, bad):
    drafted = job({"id": ["a"], "v": [good]}, f"x {sql_type}", "v=x")
    for dialect, database in engines.items():
        drafted.apply("load.sql", dialect=dialect)
        database.execute(f"CREATE TABLE src AS SELECT '{bad}' AS v")
        with pytest.raises(Exception, match=f"{bad}|out of range"):
            database.execute(Path("load.sql").read_text()).fetchall()


@pytest.mark.parametrize(
    ("sql", "cell", "result"),
    [
        ("cast(v AS int)", "1.7", None),
        ("v::decimal(4, 1)", "1.25", None),
        ("v::decimal(4, 1)", "1.2", "1.2"),
        ("v::date", "19-03-31", None),
        ("1 / v", "0", None),
        ("coalesce(as_number(v), 0)", "x", None),
        ("case when v <> 'x' then v / 8 else 0 end", "3", "0.375"),
        ("2020-01-02", "", "2020-01-02"),
        ("007", "", "007"),
    ],
)
def test_typed_sql_has_no_silent_traps(job, sql, cell, result):
    drafted = job({"id": "a", "v": [cell]}, "x TEXT", "v=x").edit("x: v", f"x: {sql}")
    if result is None:
        with pytest.raises(RowsRefused):
            drafted.apply()
    else:
        assert drafted.column() == [result]


def test_another_dialect_gets_a_translation_or_a_refusal(job):
    drafted = job({"id": "a", "v": ["31.03.2019"]}, "x DATE", "v=x")
    drafted.apply("load.sql", dialect="mysql")
    assert "STR_TO_DATE(" in Path("load.sql").read_text()
    with pytest.raises(InputError, match=r"t\.x: tsql cannot express"):
        drafted.apply("load.sql", dialect="tsql")


def test_a_column_that_an_engine_cannot_express_is_named(job):
    drafted = job({"v": ["a"]}, "x TEXT", "v=x").edit("x: v", "x: strip_accents(v)")
    drafted.apply("load.sql", dialect="duckdb")
    with pytest.raises(InputError, match=r"t\.x: sqlite cannot express strip_accents"):
        drafted.apply("load.sql", dialect="sqlite")

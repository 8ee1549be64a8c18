"""Plans on real jobs, and their speed on a big file.

python -m benchmarks.plans loads --data FOLDER --postgres URL
python -m benchmarks.plans speed --gigabytes 5
"""

import argparse
import filecmp
import re
import sys
import tempfile
from collections import Counter
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import psycopg
import sqlglot

from askalign.alignment import Alignment, Pair
from askalign.loading.applying import apply
from askalign.plans.file import read_plan
from askalign.plans.plan import Fill
from askalign.readers import read_mapping, read_rows, read_schema
from askalign.writers import write
from askalign.writers.plan import save_plan
from benchmarks.timing import ASKALIGN, measure

# For checking the loads, not for making them: each bank's date column and format, and its columns
# for money in and money out.
BANKS = {
    "capitalone": ("Transaction Date", "%Y-%m-%d", "Credit", "Debit"),
    "creditunion": ("Date", "%m/%d/%y", "Amount", ""),
    "gls": ("Buchungstag", "%d.%m.%Y", "Betrag", ""),
    "ingesp": ("date", "%d/%m/%Y", "amount", ""),
    "mint": ("Date", "%m/%d/%y", "Amount", ""),
    "n26-fr": ("Booking Date", "%Y-%m-%d", "Amount (EUR)", ""),
    "outbank": ("Date", "%m/%d/%y", "Amount", ""),
    "payoneer": ("Transaction Date", "%m/%d/%Y", "Credit Amount", "Debit Amount"),
    "pcmastercard": ("Date", "%m/%d/%Y", "Amount", ""),
    "schwab-checking": ("Date", "%m/%d/%Y", "Deposit", "Withdrawal"),
    "ubs-ch-fr": ("Date de valeur", "%d.%m.%Y", "Crédit", "Débit"),
}
# What the job's owner picks among the choices that a plan offers.
PICKS = ("cents", "debits negative, cents", "month first", "Sale price if filled")
VALUES = {("Variant Inventory Policy", "0"): "deny"}
# Every expression that is typed, constants included.
NORTHWIND = {
    "categories.category_name": "left(Name, 15)",
    "customers.company_name": "left(coalesce(Company, joined(' ', FirstName, LastName)), 40)",
    "customers.city": "left(City, 15)",
    "suppliers.company_name": "left(Name, 40)",
    "orders.ship_city": "left(BillingCity, 15)",
    "products.product_name": "left(Name, 40)",
    "products.discontinued": "0",
    "order_details.discount": "0",
}
SHOPIFY = {"target.Handle": "coalesce(Parent, SKU)"}


def settled(case: Path, plan_file: Path, typed: dict[str, str], tally: Counter) -> list[Path]:
    """Draft a case's plan from its reference, and settle it. Returns the arguments for `apply`."""
    inputs = [next(case.glob(f"{side}.*")) for side in ("source", "target")]
    pairs = [Pair(*row[:2], 1.0, True) for row in read_mapping(case / "reference.tsv")]
    write(Alignment(*map(read_schema, inputs), pairs), plan_file)
    plan = read_plan(plan_file)
    for place, sql in typed.items():
        plan = plan.with_fill(*place.split("."), Fill(sql))
    for item in plan.open_items:
        picks = [VALUES[item.column, item.value]] if item.value else item.choices.keys() & PICKS
        (answer,) = picks
        print(f"  {case.name}: {item.question} {answer}")
        plan = plan.settle(item, answer)
        tally["picked"] += 1
    save_plan(plan, plan_file)
    tally.update(filled=len(list(plan.fills())), typed=len(typed))
    return [*inputs, plan_file]


def bank_rows(case: Path) -> list[tuple[datetime, int]]:
    day, format, credit, debit = BANKS[case.name]

    def cents(cell: str) -> Decimal:
        cell = re.sub(r",(\d\d)$", r".\1", cell)
        return Decimal(re.sub("[$,]", "", cell) or 0) * 100

    header, rows, _ = read_rows(case / "source.csv")
    expected = []
    for row in (dict(zip(header, cells, strict=True)) for cells in rows):
        amount = cents(row[credit]) - cents(row.get(debit, ""))
        sign = -1 if row.get("Transaction Type") == "debit" else 1
        expected.append((datetime.strptime(row[day], format), int(sign * amount)))
    return expected


def loads(data: Path, url: str, work: Path) -> None:
    """The database at `url` must be one to spare: its `public` schema is replaced."""
    tables, tallies = data / "tables", {name: Counter() for name in ("banks", "chinook", "woo")}
    database = psycopg.connect(url, autocommit=True)

    def start(ddl: str) -> None:
        database.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {ddl}")

    for name in BANKS:
        case = tables / "export-banks" / name
        start(sqlglot.transpile((case / "target.sql").read_text(), "mysql", "postgres")[0])
        apply(*settled(case, work / f"{name}.yaml", {}, tallies["banks"]), url)
        loaded = database.execute("SELECT date, amount FROM transactions ORDER BY id").fetchall()
        print(f"{name}: {len(loaded)} rows, {'right' if loaded == bank_rows(case) else 'WRONG'}")

    case = tables / "db-samples" / "chinook-northwind"
    start(re.sub(r"(?m)^INSERT .*\n", "", (case / "target.sql").read_text()))
    applied = apply(*settled(case, work / "chinook.yaml", NORTHWIND, tallies["chinook"]), url)
    keys = "SELECT COUNT(*) FROM pg_constraint WHERE contype = 'f' AND convalidated"
    print(f"chinook: {database.execute(keys).fetchone()[0]} foreign keys in force")
    for count in applied.counts:
        held = database.execute(f"SELECT COUNT(*) FROM {count.table}").fetchone()[0]
        print(f"  {count.table}: {count.read} read, {held} in the database")

    case, output = tables / "export-products" / "woo-shopify", work / "shopify.csv"
    applied = apply(*settled(case, work / "woo.yaml", SHOPIFY, tallies["woo"]), output)
    same = read_rows(output)[0] == read_rows(case / "target.csv")[0]
    print(f"woo: {applied.rows} rows, {'in' if same else 'NOT in'} the template's columns")

    for name, tally in (tallies | {"all": sum(tallies.values(), Counter())}).items():
        share = tally["typed"] / tally["filled"]
        print(
            f"{name}: {tally['filled']} columns filled, {tally['typed']} typed ({share:.1%}), "
            f"{tally['picked']} open items settled by a pick"
        )


_ROWS = """
SELECT i AS "Nr", strftime(DATE '2015-01-01' + (hash(i) % 3650)::INT, '%d.%m.%Y') AS "Datum",
  format('{}.{:03},{:02}', hash(i, 1) % 99 + 1, hash(i, 2) % 1000, hash(i, 3) % 100) AS "Betrag",
  ['M', 'F'][(hash(i, 4) % 2)::INT + 1] AS "Geschlecht",
  ['ja', 'nein'][(i % 2)::INT + 1] AS "Aktiv",
  'Kunde ' || hash(i, 5) % 100000 AS "Name", 'Rechnung ' || md5(i::TEXT) AS "Zweck"
FROM range(ROWS) AS numbers (i)
"""
_BYTES_A_ROW = 90
_TARGET = """CREATE TABLE payment (
  id BIGINT KEY_OR_NOT, day DATE NOT NULL, amount NUMERIC(12, 2) NOT NULL,
  sex TEXT CHECK (sex IN ('male', 'female')), active BOOLEAN, name VARCHAR(40), purpose TEXT
);"""
_BY_HAND = """
import duckdb
duckdb.connect(config={"memory_limit": "512MB"}).execute('''COPY (
  SELECT Nr::BIGINT AS id, strptime(Datum, '%d.%m.%Y')::DATE AS day,
    replace(replace(Betrag, '.', ''), ',', '.')::DECIMAL(12, 2) AS amount,
    CASE Geschlecht WHEN 'M' THEN 'male' WHEN 'F' THEN 'female' END AS sex,
    Aktiv = 'ja' AS active, Name AS name, Zweck AS purpose
  FROM read_csv('big.csv', delim = ';', all_varchar = true)) TO 'duckdb.csv' ''')
"""
_IN_PANDAS = """
import pandas as pd
chunks = pd.read_csv("big.csv", sep=";", decimal=",", thousands=".", dtype={"Datum": str},
                     chunksize=500_000)
for number, old in enumerate(chunks):
    pd.DataFrame({
        "id": old.Nr, "day": pd.to_datetime(old.Datum, format="%d.%m.%Y"), "amount": old.Betrag,
        "sex": old.Geschlecht.map({"M": "male", "F": "female"}), "active": old.Aktiv == "ja",
        "name": old.Name, "purpose": old.Zweck,
    }).to_csv("pandas.csv", mode="a" if number else "w", header=not number, index=False)
"""


def speed(gigabytes: float, work: Path, skip: list[str]) -> None:
    for name, rows in (("head.csv", 1000), ("big.csv", int(gigabytes * 1e9 / _BYTES_A_ROW))):
        duckdb.execute(f"COPY ({_ROWS.replace('ROWS', str(rows))}) TO '{work / name}' (SEP ';')")
    for name, key in (("target.sql", "NOT NULL"), ("keyed.sql", "PRIMARY KEY")):
        (work / name).write_text(_TARGET.replace("KEY_OR_NOT", key))
    source, target = read_schema(work / "head.csv"), read_schema(work / "target.sql")
    columns = (column for column in target if column.matchable)
    pairs = [Pair(s.id, t.id, 1.0, True) for s, t in zip(source, columns, strict=True)]
    write(Alignment(source, target, pairs), work / "plan.yaml")
    commands = {
        "duckdb": [sys.executable, "-c", _BY_HAND],
        "askalign": [
            *ASKALIGN,
            "apply",
            "big.csv",
            "target.sql",
            "plan.yaml",
            "-o",
            "askalign.csv",
        ],
        "keyed": [*ASKALIGN, "apply", "big.csv", "keyed.sql", "plan.yaml", "-o", "keyed.csv"],
        "pandas": [sys.executable, "-c", _IN_PANDAS],
    }
    print(f"{(work / 'big.csv').stat().st_size / 1e9:.2f} GB", flush=True)
    for name, command in commands.items():
        if name not in skip:
            seconds, megabytes = measure(*command, cwd=work)
            print(f"{name:9} {seconds:7.1f} s {megabytes:6.0f} MB", flush=True)
    if not {"duckdb", "askalign"} & set(skip):
        same = filecmp.cmp(work / "duckdb.csv", work / "askalign.csv", shallow=False)
        print(f"askalign's output is {'the same as' if same else 'NOT'} DuckDB's")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.plans")
    commands = parser.add_subparsers(dest="command", required=True)
    real = commands.add_parser("loads", help="load real exports into PostgreSQL")
    real.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    real.add_argument("--postgres", required=True, help="the URL of a database to overwrite")
    big = commands.add_parser("speed", help="a big CSV, against DuckDB by hand and pandas")
    big.add_argument("--gigabytes", type=float, default=5)
    big.add_argument("--skip", nargs="*", default=[], choices=("duckdb", "keyed", "pandas"))
    given = parser.parse_args()
    Path("build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="build") as work:
        if given.command == "loads":
            loads(given.data, given.postgres, Path(work))
        else:
            speed(given.gigabytes, Path(work).resolve(), given.skip)


if __name__ == "__main__":
    main()

"""A small job in the test's folder: source tables, a target, a mapping, and the plan they give."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import duckdb
import psycopg
import pytest

from askalign.alignment import Alignment, Pair
from askalign.loading.applying import apply
from askalign.plans.file import read_plan
from askalign.plans.tables import Tables, Type
from askalign.readers import read_schema, read_tables
from askalign.writers import write
from askalign.writers.plan import save_plan


def write_csv(path, columns):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@dataclass
class Job:
    source: str
    target: str
    pairs: list

    def alignment(self):
        source, target = read_schema(self.source), read_schema(self.target)
        source = source.with_groups(s for s, _ in self.pairs)
        target = target.with_groups(t for _, t in self.pairs)
        return Alignment(source, target, [Pair(*pair, 1.0, True) for pair in self.pairs])

    def draft(self):
        write(self.alignment(), "plan.yaml")
        return self

    @property
    def plan(self):
        return read_plan("plan.yaml")

    def fill(self, column):
        return next(fill for _, name, fill in self.plan.fills() if name == column)

    def settle(self, *answers):
        plan = self.plan
        for item, answer in zip(plan.open_items, answers, strict=True):
            plan = plan.settle(item, answer)
        save_plan(plan, "plan.yaml")
        return self

    def edit(self, old, new):
        text = Path("plan.yaml").read_text()
        assert old in text
        Path("plan.yaml").write_text(text.replace(old, new, 1))
        return self

    def apply(self, output="out.csv", **options):
        return apply(self.source, self.target, "plan.yaml", output, **options)

    def rows(self, **options):
        self.apply(**options)
        return read_csv("out.csv")[1:]

    def column(self):
        return [row[0] for row in self.rows()]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def job():
    def job(source, target, pairs):
        """
        Args:
            source: Cells by column, or such tables by name.
            target: DDL; the columns of a table `t`; or a template's cells by column.
            pairs: Such as `"a=x, b=y"`, or a list.
        """
        is_folder = isinstance(next(iter(source.values())), dict)
        for name, columns in source.items() if is_folder else ():
            write_csv(f"src/{name}.csv", columns)
        if not is_folder:
            write_csv("src.csv", source)
        prefix = ""
        if isinstance(target, dict):
            write_csv(path := "t.csv", target)
        else:
            if "CREATE" not in target:
                target, prefix = f"CREATE TABLE t ({target});", "t."
            Path(path := "t.sql").write_text(target)
        if isinstance(pairs, str):
            pairs = [(s, prefix + t) for s, t in (pair.split("=") for pair in pairs.split(", "))]
        Path("plan.yaml").unlink(missing_ok=True)
        return Job("src" if is_folder else "src.csv", path, pairs).draft()

    return job


@pytest.fixture
def postgres(postgres_port):
    """An empty database: a connection, and the URL."""
    options = {"host": "127.0.0.1", "port": postgres_port, "user": "test", "autocommit": True}
    with psycopg.connect(dbname="postgres", **options) as server:
        server.execute("DROP DATABASE IF EXISTS plans WITH (FORCE)")
        server.execute("CREATE DATABASE plans")
    with psycopg.connect(dbname="plans", **options) as connection:
        yield connection, f"postgresql+psycopg://test@127.0.0.1:{postgres_port}/plans"


@pytest.fixture
def engines(postgres_port):
    """Connections by dialect. What is made in them ends with the test."""
    server = psycopg.connect(host="127.0.0.1", port=postgres_port, user="test", dbname="postgres")
    with closing(server), closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        yield {"postgres": server, "sqlite": lite, "duckdb": duck}


def _comparable(value, type):
    """The same for one value, however an engine or a CSV file gives it."""
    if value in (None, ""):
        return None
    if type in (Type.INTEGER, Type.NUMBER):
        return Decimal(str(value))
    if type is Type.BOOLEAN:
        return value in (True, "true")
    if type is Type.INSTANT:
        return datetime.fromisoformat(str(value)).astimezone(UTC)
    return str(value) if isinstance(value, date | time) else value


@pytest.fixture
def same_in_sql(engines):
    def check(job, dialects=tuple(engines)):
        """The plan's SQL gives the rows that applying it does, where the source is text."""
        applied, target = job.apply("out/"), Tables(read_schema(job.target))
        for dialect in dialects:
            database, mark = engines[dialect], "%s" if dialect == "postgres" else "?"
            for table in read_tables(job.source):
                names = [f'"{id.removeprefix(f"{table.name}.")}" TEXT' for id in table.ids]
                name, marks = f'"{table.name or "src"}"', ", ".join([mark] * len(names))
                database.execute(f"DROP TABLE IF EXISTS {name}")
                database.execute(f"CREATE TABLE {name} ({', '.join(names)})")
                rows = [[cell or None for cell in row] for row in table.rows]
                database.cursor().executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
            job.apply("load.sql", dialect=dialect)
            statements = Path("load.sql").read_text().split("\n\n")[1:]
            for count, statement in zip(applied.counts, statements, strict=True):
                header, *expected = read_csv(f"out/{count.table}.csv")
                types = [target[count.table].columns[name].type for name in header]
                if dialect == "duckdb":  # Its driver needs another library for a time zone.
                    statement = f"SELECT COLUMNS(*)::TEXT FROM ({statement.strip()[:-1]}\n)"
                found = database.execute(statement).fetchall()
                mine, theirs = (
                    sorted(
                        ([*map(_comparable, row, types, strict=True)] for row in rows), key=_order
                    )
                    for rows in (expected, found)
                )
                assert theirs == mine, dialect

    return check


def _order(row):
    return [(value is None, value if value is not None else 0) for value in row]

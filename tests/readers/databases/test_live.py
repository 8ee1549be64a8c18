"""Real databases, which are also the reference for what a script leaves behind."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from decimal import Decimal
from itertools import count
from pathlib import Path

import psycopg
import pytest

from askalign.errors import InputError
from askalign.readers import read_schema
from askalign.readers.databases.live import table_rows

DUMPS = Path(__file__).parent / "dumps"
DATABASE_NUMBERS = count()
MORE_POSTGRESQL = r"""
CREATE SCHEMA "odd one";
CREATE DOMAIN answer AS text CHECK (VALUE IN ('Y', 'N'));
CREATE TABLE "odd one"."Line ""A" (
    n serial, m int GENERATED ALWAYS AS IDENTITY, buyer bigint, day timestamp, paid answer,
    state varchar(9) DEFAULT 'it''s; new' CHECK (state IN ('it''s; new', 'C:\')),
    size int CHECK (size IN (1, -2)), tags text[], "go" interval day to second, UNIQUE (n, m),
    FOREIGN KEY (buyer, day) REFERENCES sale, EXCLUDE USING btree (size WITH =)
);
CREATE TABLE "odd one".client (id int PRIMARY KEY REFERENCES client) ;
CREATE TABLE vip (since date) INHERITS (client);
COMMENT ON COLUMN vip.tier IS 'Its own';
CREATE TABLE sale_rest PARTITION OF sale DEFAULT;
CREATE MATERIALIZED VIEW totals AS SELECT sum(total) FROM sale;
CREATE RULE twice AS ON UPDATE TO vip DO ALSO (NOTIFY a; NOTIFY b);
CREATE FUNCTION one() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; END;
INSERT INTO client (name, tier) VALUES (E'O''Hara\nCREATE TABLE no (a int);', 'Gold');
INSERT INTO sale (buyer, day, total) VALUES (1, '2021-03-25', 1.5), (1, '2030-01-01', NULL);
"""


def declared(schema):
    """What a script and a database must agree on. Each spells types and defaults in its own way."""
    outline = {}
    for e in schema:
        d = e.declaration
        outline[e.id] = (
            *(e.description, e.required, e.key, e.links, d.length, d.precision, d.scale),
            *(d.nullable, d.unique, d.identity, d.identity_always, d.computed, bool(d.default)),
            *(d.permitted, d.primary_key, set(d.unique_keys), set(d.foreign_keys)),
        )
    return outline


@pytest.fixture
def sqlite(tmp_path):
    def create(script):
        path = tmp_path / "my shop#1.db"
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
        return path

    return create


def test_sqlite_agrees_with_its_script(sqlite):
    rows = "INSERT INTO client VALUES (1, 'Ann', 'Tin');"
    schema = read_schema(sqlite((DUMPS / "sqlite.sql").read_text() + rows))
    assert declared(schema) == declared(read_schema(DUMPS / "sqlite.sql"))
    tier = schema["client.tier"]
    assert (tier.values.cells, tier.values.permitted) == (("Tin",), False)


def test_sqlite_is_left_as_it_was(sqlite):
    path = sqlite("""
        CREATE TABLE "x""; DROP" (day, n INT PRIMARY KEY);
        INSERT INTO "x""; DROP" VALUES ('2021-03-25', 7), ('', NULL);
        CREATE VIEW recent AS SELECT 1; CREATE VIRTUAL TABLE words USING fts5(a);
    """)
    before, name = path.read_bytes(), 'x"; DROP'
    for source in (path, f"sqlite:///{path}"):
        schema = read_schema(source)
        assert [(e.label, e.type) for e in schema] == [
            (name, ""),
            ("day", "date"),
            ("n", "integer"),
        ]
        assert schema[f"{name}.n"].required
        assert schema.notes == ("skipped views and virtual tables: recent, words",)
        assert [*table_rows(source, name, ["n", "day"])] == [(7, "2021-03-25"), (None, "")]
        assert [*table_rows(source, name, ["n"], as_text=True)] == [("7",), (None,)]
    with pytest.raises(InputError, match="no such column"):
        next(table_rows(path, name, ["missing"]))
    assert path.read_bytes() == before


def test_sqlite_with_a_function_of_its_own_program(tmp_path):
    with closing(sqlite3.connect(tmp_path / "t.db")) as db:
        db.create_function("own", 1, str, deterministic=True)
        db.execute("CREATE TABLE t (a int, b AS (own(a)))")
    schema = read_schema(tmp_path / "t.db")
    assert schema["t.b"].declaration.computed
    assert "t: no values read" in schema.notes[0]


def test_a_damaged_sqlite_file(file):
    with pytest.raises(InputError, match=r"t\.db.*not a database"):
        read_schema(file("t.db", "SQLite format 3\0 cut"))


@pytest.fixture
def postgres(postgres_port):
    """Run a script in a new database, and give its URL."""
    server = f"postgresql://test:s3cret@127.0.0.1:{postgres_port}"
    name = f"declared{next(DATABASE_NUMBERS)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name}")

    def run(*scripts):
        with psycopg.connect(f"{server}/{name}", autocommit=True) as db:
            for script in scripts:
                db.execute(script)
        return f"{server}/{name}"

    return run


def shop_script():
    # Sent in one piece, all that precedes a BEGIN would belong to its transaction.
    return (DUMPS / "postgres.sql").read_text().replace("'Tin';", "'Tin'; COMMIT;")


def test_postgresql_agrees_with_its_script(postgres):
    schema = read_schema(postgres(shop_script()))
    assert declared(schema) == declared(read_schema(DUMPS / "postgres.sql"))
    assert "s3cret" not in repr(schema)


@pytest.mark.parametrize(
    "options", [[], ["--clean", "--create", "--inserts", "--quote-all-identifiers"]]
)
def test_postgresql_agrees_with_pg_dump(postgres, need, tmp_path, options):
    url = postgres(shop_script(), MORE_POSTGRESQL)
    found = max(Path("/usr/lib/postgresql").glob("*/bin/pg_dump"), default=None)
    program = need(shutil.which("pg_dump") or found, "pg_dump")
    subprocess.run([program, *options, "-f", tmp_path / "dump.sql", url], check=True)
    assert declared(read_schema(tmp_path / "dump.sql")) == declared(read_schema(url))


def test_a_partitioned_table_is_one_table(postgres):
    url = postgres(shop_script(), MORE_POSTGRESQL)
    schema = read_schema(url)
    assert [e.id for e in schema if e.kind == "table" and "sale" in e.id] == ["sale"]
    assert schema["sale.day"].values.cells == ("2021-03-25", "2030-01-01")
    assert schema.notes == ("skipped views and foreign tables: totals",)
    assert [*table_rows(url, "sale", ["total", "buyer"])] == [(Decimal("1.50"), 1), (None, 1)]


def test_samples_rows_and_permissions(postgres, monkeypatch):
    url = postgres("""
        CREATE SCHEMA "odd one";
        CREATE TABLE "odd one"."a%""b" AS
            SELECT n, 'infinity'::date AS never FROM generate_series(1, 20000) n;
        CREATE TABLE sale AS SELECT '2021-03-25'::date AS day;
        CREATE USER sampler PASSWORD 'other'; GRANT SELECT ON sale TO sampler;
    """)
    monkeypatch.setattr("askalign.readers.databases.server.MAX_FETCHED", 1000)
    schema = read_schema(url)
    numbers = [*map(int, schema['a%"b.n'].values.cells)]
    assert min(numbers) < 1000 < 19_000 < max(numbers)
    assert read_schema(url) == schema

    rows = [*table_rows(url, 'a%"b', ["never", "n"], namespace="odd one", as_text=True)]
    assert (len(rows), rows[0]) == (20_000, ("infinity", "1"))
    assert [*table_rows(url, "sale", ["day"])] == [(date(2021, 3, 25),)]

    limited = read_schema(url.replace("test:s3cret", "sampler:other"))
    assert limited["sale.day"].values.cells == ("2021-03-25",)
    assert any("no values read: permission denied" in note for note in limited.notes)


def test_no_message_shows_the_password(postgres_port):
    place = f"127.0.0.1:{postgres_port}/postgres"
    for url, cause in [
        (f"postgres://ann:hunter2@{place}", "does not exist"),
        (f"postgresql://ann@{place}?password=hunter2", "does not exist"),
        (f"postgresql://ann:x@hunter2@{place}", "%40"),
        (f"postgresql://{place}?password=x@hunter2", "%40"),
        ("postgresql://ann:hunter2", "user:password@host"),
        (f"nosuch://ann:hunter2@{place}", "nosuch"),
        (f"http://ann:hunter2@{place}", "nothing is downloaded"),
    ]:
        with pytest.raises(InputError, match=cause) as caught:
            read_schema(url)
        assert "hunter2" not in str(caught.value)


def test_a_missing_driver_is_named(monkeypatch, postgres_port):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(InputError, match=r"install 'psycopg\[binary\]'"):
        read_schema(f"postgresql://test@127.0.0.1:{postgres_port}/postgres")

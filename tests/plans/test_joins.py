"""Several tables: joins, load order, keys, and databases as outputs."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.loading.applying import apply
from askalign.loading.planning import write_plan
from askalign.loading.refusals import RowsRefused
from askalign.loop.options import JobOptions

SHOP = """
CREATE TABLE sale (
  no INT PRIMARY KEY, buyer_id INT NOT NULL REFERENCES buyer (id), city TEXT, total NUMERIC(6, 2)
);
CREATE TABLE buyer (
  id SERIAL PRIMARY KEY, name VARCHAR(5) NOT NULL, boss INT REFERENCES buyer (id)
);
"""
PAIRS = (
    "customers.id=buyer.id, customers.name=buyer.name, customers.boss=buyer.boss, "
    "orders.no=sale.no, orders.customer_id=sale.buyer_id, customers.city=sale.city, "
    "orders.sum=sale.total"
)


def source(**changes):
    customers = {"id": ["C10", "C9", "C11"], "name": ["Ada", "Bo", "Cy"], "boss": ["C9", "", "C10"]}
    customers["city"] = ["Oslo", "Rome", "Bern"]
    orders = {"no": "123", "customer_id": ["C9", "C10", "C9"], "sum": ["1,50", "2,00", "3,25"]}
    tables = {"customers": customers, "orders": orders}
    return {
        name: {c: changes.get(c, v) for c, v in table.items()} for name, table in tables.items()
    }


def lines(path):
    return Path(path).read_text().splitlines()


def rewrite(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new, 1))


def test_joins_load_order_and_new_keys(job, same_in_sql):
    drafted = job(source(), SHOP, PAIRS)
    assert [count.table for count in drafted.apply("out").counts] == ["buyer", "sale"]
    assert lines("out/buyer.csv") == ["id,name,boss", "2,Ada,1", "1,Bo,", "3,Cy,2"]
    assert lines("out/sale.csv")[1:] == ["1,1,Rome,1.50", "2,2,Oslo,2.00", "3,1,Rome,3.25"]
    same_in_sql(drafted)
    with pytest.raises(InputError, match="name a folder or a database"):
        drafted.apply("out.csv")


def test_a_refused_row_takes_those_that_refer_to_it(job):
    drafted = job(source(name=["Adelheid", "Bo", "Cy"]), SHOP, PAIRS)
    applied = drafted.apply("out", rejects="rejects.csv")
    assert [count[2:5] for count in applied.counts] == [(3, 1, 2), (3, 2, 1)]
    assert lines("rejects.csv")[1:] == [
        "customers,2,buyer,name is over 5 characters: Adelheid,C10,Adelheid,C9,Oslo,,,",
        "customers,4,buyer,boss refers to no row of buyer: 2,C11,Cy,C10,Bern,,,",
        'orders,3,sale,buyer_id refers to no row of buyer: 2,,,,,2,C10,"2,00"',
    ]


def test_a_join_neither_multiplies_nor_drops_rows_unnoticed(job):
    drafted = job(source(), SHOP, PAIRS)
    rewrite("src/orders.csv", "C10", "C77")
    with pytest.raises(RowsRefused, match="join customers finds no row: row 3 'C77'"):
        drafted.apply("out")
    rewrite("src/customers.csv", "C11", "C9")
    with pytest.raises(InputError, match=r"multiplies the rows of orders \(row 2 gives 2, row 4"):
        drafted.apply("out", rejects="rejects.csv")
    assert sorted(path.name for path in Path().iterdir()) == ["plan.yaml", "src", "t.sql"]


def test_a_flat_file_fills_several_tables(job, same_in_sql):
    flat = {"no": "123", "who": ["Bo", "Ada", "Bo"]}
    drafted = job(flat, SHOP, "no=sale.no, who=buyer.name")
    assert drafted.apply("out").counts[0][2:] == (3, 2, 0, 0, 1)
    assert lines("out/buyer.csv")[1:] == ["1,Bo,", "2,Ada,"]
    assert lines("out/sale.csv")[1:] == ["1,1,,", "2,2,,", "3,1,,"]
    same_in_sql(drafted)


def test_tables_of_like_rows_are_stacked_once_a_person_agrees(job):
    people = {"staff": {"a": ["Ada"], "b": ["Oslo"]}, "clients": {"c": ["Bo"], "d": ["Rome"]}}
    drafted = job(people, "x TEXT, y TEXT", "staff.a=x, staff.b=y, clients.c=x, clients.d=y")
    assert drafted.settle("yes").rows() == [["Bo", "Rome"], ["Ada", "Oslo"]]


def test_sqlite_is_made_then_added_to_whole_or_not_at_all(job):
    drafted = job(source(), SHOP, PAIRS)

    def held():
        with closing(sqlite3.connect("shop.db")) as database:
            query = (
                "SELECT no, id, name FROM buyer LEFT JOIN sale ON buyer_id = id WHERE name = 'Ada'"
            )
            return database.execute(query).fetchall()

    drafted.apply("shop.db")
    with pytest.raises(RowsRefused, match="no is in sale already"):
        drafted.apply("shop.db")
    assert held() == [(2, 2, "Ada")]
    drafted.edit("'no': 'no'", "'no': no + 10")
    apply("src", "shop.db", "plan.yaml", "shop.db")
    assert held() == [(2, 2, "Ada"), (12, 5, "Ada")]


def test_a_flat_file_fills_two_tables_and_their_link(job, same_in_sql):
    ddl = """CREATE TABLE film (id SERIAL PRIMARY KEY, title TEXT NOT NULL);
        CREATE TABLE genre (id SERIAL PRIMARY KEY, name TEXT NOT NULL);
        CREATE TABLE film_genre (film INT REFERENCES film, genre INT REFERENCES genre,
            PRIMARY KEY (film, genre));"""
    films = {"title": ["A", "B", "C", "C", "D"], "kind": ["war", "war", "war", "noir", ""]}
    drafted = job(films, ddl, "title=film.title, kind=genre.name")
    same_in_sql(drafted)
    assert lines("out/film.csv")[1:] == ["1,A", "2,B", "3,C", "4,D"]
    assert lines("out/genre.csv")[1:] == ["1,war", "2,noir"]
    assert lines("out/film_genre.csv")[1:] == ["1,1", "2,1", "3,1", "3,2"]
    films = {"id": "12345", "title": "ABCCD", "kind": ["war", "war", "war", "noir", "war"]}
    job(films, ddl, "title=film.title, kind=genre.name").apply("out/")
    assert lines("out/film.csv")[1:] == ["1,A", "2,B", "3,C", "4,C", "5,D"]
    assert lines("out/film_genre.csv")[1:] == ["1,1", "2,1", "3,1", "4,2", "5,1"]


def test_a_key_that_means_something_is_not_renumbered(job):
    with closing(sqlite3.connect("t.db")) as database, database:
        database.execute("CREATE TABLE t (atomic_number INTEGER PRIMARY KEY, symbol TEXT)")
        database.execute("INSERT INTO t VALUES (1, 'H')")
    drafted = job({"z": ["26", "8"], "sign": ["Fe", "O"]}, "x TEXT", [])
    drafted.target, drafted.pairs = "t.db", [("z", "t.atomic_number"), ("sign", "t.symbol")]
    assert drafted.draft().rows() == [["26", "Fe"], ["8", "O"]]


def test_a_trigger_fills_a_column_and_a_free_sequence_goes_on(job, postgres):
    database, url = postgres
    ddl = """CREATE SEQUENCE n; CREATE TABLE t (
        id INT PRIMARY KEY DEFAULT nextval('n'), title TEXT, words TSVECTOR NOT NULL);
        CREATE TRIGGER w BEFORE INSERT ON t FOR EACH ROW
        EXECUTE FUNCTION tsvector_update_trigger('words', 'pg_catalog.simple', 'title');"""
    database.execute(ddl)
    drafted = job({"no": ["7"], "name": ["Jaws"]}, ddl, "no=t.id, name=t.title")
    assert not drafted.settle("DEFAULT").apply(url).empty
    assert write_plan(drafted.alignment(), Path("plan.yaml"), JobOptions(verifier="none")) == []
    database.execute("INSERT INTO t (title) VALUES ('Up')")
    rows = database.execute("SELECT * FROM t ORDER BY id").fetchall()
    assert rows == [(7, "Jaws", "'jaws':1"), (8, "Up", "'up':1")]


def test_postgresql_gets_the_rows_and_goes_on_numbering(job, postgres):
    database, url = postgres
    database.execute(";".join(reversed(SHOP.split(";"))))
    database.execute("INSERT INTO buyer (name) VALUES ('Old')")
    database.execute("ALTER TABLE sale ADD CHECK (total < 3)")
    drafted = job(source(), SHOP, PAIRS)
    with pytest.raises(InputError, match=r"nothing was written.*check constraint"):
        drafted.apply(url)
    assert database.execute("SELECT COUNT(*) FROM buyer").fetchone() == (1,)
    drafted.edit("from: orders", "from: orders\n    where: as_number(sum, '1234,56') < 3")
    assert drafted.apply(url).counts[1][2:] == (3, 2, 0, 1, 0)
    query = "SELECT no, id, name FROM sale JOIN buyer ON buyer_id = id ORDER BY no"
    assert database.execute(query).fetchall() == [(1, 2, "Bo"), (2, 3, "Ada")]
    assert database.execute("INSERT INTO buyer (name) VALUES ('New') RETURNING id").fetchone() == (
        5,
    )


def test_a_name_is_looked_up_in_the_targets_own_rows(job):
    drafted = job({"no": "12", "who": ["Bo", "Zed"]}, SHOP, "no=sale.no")
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(SHOP + "INSERT INTO buyer VALUES (7, 'Ada', NULL), (8, 'Bo', NULL)")
    drafted.target, drafted.pairs = "shop.db", [("no", "sale.no"), ("who", "sale.buyer_id")]
    assert drafted.draft().rows(rejects="rejects.csv") == [["1", "8", "", ""]]
    assert "stands for no one row of buyer: Zed" in lines("rejects.csv")[1]


def test_a_database_as_the_source_keeps_null_apart_from_empty(job):
    drafted = job({"v": "a"}, "x TEXT, y BLOB", "v=x")
    with closing(sqlite3.connect("old.db")) as old:
        old.executescript(
            "CREATE TABLE o (v TEXT, b BLOB); INSERT INTO o VALUES ('', x'00ff'), (NULL, NULL)"
        )
    drafted.source, drafted.pairs = "old.db", [("o.v", "t.x"), ("o.b", "t.y")]
    drafted.draft().apply("new.db")
    with closing(sqlite3.connect("new.db")) as new:
        assert new.execute("SELECT * FROM t").fetchall() == [("", b"\0\xff"), (None, None)]


def test_sql_for_another_schema_and_for_bare_names(job, postgres):
    database, _ = postgres
    old = 'CREATE SCHEMA Sales; CREATE TABLE Sales.Orders (OrderNo INT, "Day" DATE, Note TEXT);'
    new = "CREATE SCHEMA Dw; CREATE TABLE Dw.Fact "
    new += "(Id INT GENERATED ALWAYS AS IDENTITY, Day DATE, No TEXT);"
    database.execute(f"{old} {new} INSERT INTO Sales.Orders VALUES (7, '2020-03-04', NULL)")
    drafted = job({"v": "a"}, new, "v=Fact.No")
    Path("old.sql").write_text(old)
    drafted.source, drafted.pairs = (
        "old.sql",
        [("Orders.OrderNo", "Fact.No"), ("Orders.Day", "Fact.Day")],
    )
    drafted.draft().apply("load.sql", insert=True)
    database.execute(Path("load.sql").read_text())
    assert database.execute("SELECT id, day::text, no FROM dw.fact").fetchall() == [
        (1, "2020-03-04", "7")
    ]


def test_from_one_postgresql_schema_to_another(job, postgres, cli):
    database, url = postgres
    types = (
        "at TIMESTAMPTZ, ok BOOL, sum NUMERIC(30, 10), size REAL, key UUID, data BYTEA, doc JSONB"
    )
    database.execute(f"CREATE SCHEMA dw; CREATE TABLE dw.new ({types}); CREATE TABLE old ({types})")
    database.execute(
        "INSERT INTO old VALUES ('2020-03-04 10:00:00.123456+02', true, 12345678901234567890.1,"
        " 1e-7, gen_random_uuid(), '\\x00ff', '{\"a\": \"\\\\n\"}'); INSERT INTO old DEFAULT VALUES"
    )
    drafted = job({"v": "a"}, "x TEXT", [])
    names = [column.split()[0] for column in types.replace(", 10", "").split(", ")]
    drafted.source = drafted.target = url
    drafted.pairs = [(f"old.{name}", f"new.{name}") for name in names]
    drafted.draft().apply("load.sql", insert=True)
    database.execute(Path("load.sql").read_text())
    done = cli("apply", url, url, "plan.yaml", "-o", url)
    assert done.stderr.endswith("Wrote 2 rows to the database\n")
    old, new = (database.execute(f"SELECT * FROM {t}").fetchall() for t in ("old", "dw.new"))
    assert new == old * 2

import sqlite3
from contextlib import closing

import psycopg
import pytest
import sqlglot

from askalign.errors import InputError
from askalign.schema import Element, Kind, Link, LinkType, Name
from askalign.writers import check_output, write


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    if request.param == "sqlite":
        connection = sqlite3.connect(":memory:")
    else:
        port = request.getfixturevalue("postgres_port")
        connection = psycopg.connect(host="127.0.0.1", port=port, user="test", dbname="postgres")
    with closing(connection):
        yield connection


@pytest.fixture
def sql(tmp_path):
    def sql(alignment, dialect=None):
        write(alignment, tmp_path / "m.sql", dialect=dialect)
        return (tmp_path / "m.sql").read_bytes().decode()

    return sql


def create(database, table, names):
    """One row, whose every value is its column's position."""
    quoted = ['"' + name.replace('"', '""') + '"' for name in (table, *names)]
    database.execute(f"CREATE TABLE {quoted[0]} ({' int, '.join(quoted[1:])} int)")
    database.execute(f"INSERT INTO {quoted[0]} VALUES ({str(list(range(len(names))))[1:-1]})")


def select(database, query):
    cursor = database.execute(query)
    return list(zip((about[0] for about in cursor.description), cursor.fetchone(), strict=True))


def test_awkward_names_stay_names(awkward, database, sql):
    names = [element.id for element in awkward.source]
    create(database, "src", names)
    assert select(database, sql(awkward)) == [(name, at) for at, name in enumerate(names)]


def test_the_targets_order_and_a_joined_name(crm, database, sql):
    create(database, "src", ["cust_no", "first", "last", "tel", "mail"])
    query = sql(crm)
    names, values = zip(*select(database, query), strict=True)
    assert list(names) == [element.id for element in crm.target]
    assert values == (0, "1 2", None, 3, 4, None)
    assert '"vat"  -- TODO: "Required' in query


def test_no_guess_between_two_sources_and_no_way_out_of_the_comment(align, database, sql, caplog):
    trick = "x\n; DROP TABLE src; --"
    create(database, "src", ["a", trick])
    query = sql(align(["a", trick], ["c"], ("a", "c", 0.9, True), (trick, "c", 0.8, True)))
    assert select(database, query) == [("c", None)]
    assert "TODO" in query
    assert "dst.c" in caplog.text


def test_one_select_per_pair_of_tables(align, column, database, sql):
    def table(name, *labels):
        parent = (Link(LinkType.PARENT, name),)
        columns = [column(f"{name}.{label}", label=label, links=parent) for label in labels]
        return [Element(name, Kind.TABLE, (Name(name),)), *columns]

    create(database, "Order Lines", ["x", "n.o"])
    create(database, "user", ["id"])
    pairs = [("Order Lines.n.o", "sale.no", 0.9, True), ("user.id", "sale.buyer", 0.9, True)]
    source = table("Order Lines", "x", "n.o") + table("user", "id")
    *queries, _ = sql(align(source, table("sale", "buyer", "no"), *pairs)).split(";")
    assert [select(database, query) for query in queries] == [
        [("buyer", None), ("no", 1)],
        [("buyer", 0), ("no", None)],
    ]


def test_a_repeated_header_does_not_select_its_twin(align, column, sql):
    source = [column("a"), column("a (2)", label="a")]
    assert '"s"."a (2)" AS "b"' in sql(align(source, ["b"], ("a (2)", "b", 0.9, True)))


@pytest.mark.parametrize(
    ("dialect", "name", "expected"),
    [
        ("MySQL", "mysql", "`a``]`"),
        ("mssql", "tsql", "[a`]]]"),
        ("postgresql", "postgres", '"a`]"'),
    ],
)
def test_identifiers_are_quoted_for_the_dialect(align, sql, dialect, name, expected):
    query = sql(align(["a`]"], ["b"], ("a`]", "b", 0.9, True)), dialect)
    assert expected in query
    assert sqlglot.parse_one(query, name).find(sqlglot.exp.Column).name == "a`]"


def test_an_unknown_dialect_and_an_ontology_are_refused(align, sql, tmp_path):
    with pytest.raises(InputError, match=r"'postgress' is unknown.*sqlite"):
        check_output(tmp_path / "m.sql", dialect="postgress")
    with pytest.raises(InputError, match="needs tables on both sides"):
        sql(align(["a"], [Element("urn:x", Kind.CLASS)]))

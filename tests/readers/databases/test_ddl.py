from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.readers import read_schema
from askalign.readers.databases.ddl import checked_values
from askalign.schema import ForeignKey

SCRIPTS = Path(__file__).parent / "scripts"


def columns(schema):
    return " ".join(element.id for element in schema if element.kind == "column")


@pytest.fixture
def read(file):
    return lambda script: read_schema(file("t.sql", script))


@pytest.mark.parametrize(
    ("name", "expected", "note"),
    [
        (
            "oracle-encrypt",
            "staff.surname staff.tax_no staff.pay badge.badge_no badge.picture shift.shift_id "
            "shift.badge_no shift.hours reading.id_ reading.value_ reading.note_",
            "`ENCRYPT NO SALT`: staff.tax_no",
        ),
        ("oracle-identity", "E.ID E.NAME", "`MINVALUE`: E.ID"),
        ("oracle-index", "JOB.ID JOB.NAME", "`USING INDEX PCTFREE`: JOB"),
        ("rowguidcol", "C.Id C.rowguid", "`ROWGUIDCOL`: C.rowguid"),
        ("ssms-primary-key", "actor.id actor.n", ""),
        ("two-databases", "shop.users.id shop.users.email blog.users.uid blog.users.nick", ""),
        ("rollback", "users.id users.full_name users.email", "rollback of a migration: line 5"),
        ("procedure", "t.id", ""),
    ],
)
def test_columns_and_notes(name, expected, note):
    schema = read_schema(SCRIPTS / f"{name}.sql")
    assert columns(schema) == expected
    assert note in schema.notes[0] if note else not schema.notes


def test_what_stands_beside_an_unknown_clause_is_read():
    identity = read_schema(SCRIPTS / "oracle-identity.sql")["E.ID"].declaration
    assert (identity.identity_always, identity.nullable) == (True, False)
    assert read_schema(SCRIPTS / "oracle-index.sql")["JOB.ID"].key
    assert read_schema(SCRIPTS / "ssms-primary-key.sql")["actor.id"].key
    assert read_schema(SCRIPTS / "rowguidcol.sql")["C.rowguid"].required


@pytest.mark.parametrize(
    "clause",
    ["SPARSE", "FILESTREAM", "MASKED WITH (FUNCTION = 'f(1, 2)')", "ENCODE zstd", "NEW IN 2040"],
)
def test_an_unknown_clause_costs_nothing(read, clause):
    schema = read(
        f"CREATE TABLE t (a int {clause} NOT NULL, b date DEFAULT 1 {clause},"
        f" PRIMARY KEY (b) {clause}, PERIOD FOR p (a, b)) {clause};"
    )
    assert [(e.id, e.type, e.required, e.key) for e in schema][1:] == [
        ("t.a", "integer", True, False),
        ("t.b", "date", False, True),
    ]
    assert schema["t.b"].declaration.default == "1"
    assert clause.split()[0] in schema.notes[0]
    assert schema.notes[0].endswith(": t.a, t.b, t")
    assert "PERIOD FOR" in schema.notes[1]


def test_no_note_shows_a_password(read):
    schema = read("CREATE TABLE t (a NUMBER ENCRYPT IDENTIFIED BY hunter2);")
    assert schema.notes == ("ignored the clause `ENCRYPT IDENTIFIED BY`: t.a",)


def test_enums_and_checks_of_postgresql():
    schema = read_schema(SCRIPTS / "pg-enum.sql")
    assert [(e.values.cells, e.values.permitted) for e in schema][1:] == [
        (("sad", "happy"), True),
        (("new", "old"), True),
    ]


def test_a_changed_type_and_bare_names():
    schema = read_schema(SCRIPTS / "pg-alter.sql")
    assert schema["Customer.BirthDate"].type == "date"
    assert [e.id for e in schema if e.required] == ["Customer.LegalName"]
    assert not any(element.declaration.quoted for element in schema)


def test_bigquery():
    schema = read_schema(SCRIPTS / "bigquery.sql")
    assert columns(schema) == "t.id t.amt t.f t.addr t.tags"
    assert (schema["t"].description, schema["t.id"].description) == ("tbl", "The key")
    assert (schema["t"].declaration.catalog, schema["t"].declaration.namespace) == ("proj", "ds")
    assert schema["t.amt"].type == "number"


def test_schemas_and_quoting(read):
    schema = read('SET search_path = Sales, public; CREATE TABLE "Client" ("Id" serial, Name text)')
    table = schema["Client"].declaration
    assert (table.namespace, table.namespace_quoted, table.quoted) == ("Sales", False, True)
    assert [e.declaration.quoted for e in schema][1:] == [True, False]


def test_composite_keys_follow_renames(read):
    schema = read("""
        CREATE TABLE t (a int, b int, c int, PRIMARY KEY (b, a), UNIQUE (a, c));
        CREATE TABLE u (x int, y int, FOREIGN KEY (x, y) REFERENCES t);
        CREATE TABLE v (x int, y int, FOREIGN KEY (y, x) REFERENCES t (a, c));
        ALTER TABLE t RENAME TO s; ALTER TABLE s RENAME a TO z;
    """)
    assert schema["s"].declaration.unique_keys == (("s.z", "s.c"),)
    assert [schema[table].declaration.foreign_keys for table in "uv"] == [
        (ForeignKey(("u.x", "u.y"), "s", ("s.b", "s.z")),),
        (ForeignKey(("v.y", "v.x"), "s", ("s.z", "s.c")),),
    ]
    assert not any(element.declaration.unique for element in schema)


def test_a_key_points_into_its_own_database(read):
    tables = "CREATE TABLE u (t_id int REFERENCES t (id)); CREATE TABLE t (id int);"
    schema = read(f"USE a; {tables} USE b; DROP TABLE IF EXISTS t; {tables}")
    assert [schema[f"{db}.u.t_id"].linked("foreign key") for db in "ab"] == [["a.t.id"], ["b.t.id"]]


def test_a_replaced_check_and_a_dropped_key(read):
    schema = read("""
        CREATE TABLE t (a text PRIMARY KEY CHECK (a IN ('x')));
        ALTER TABLE t DROP CONSTRAINT t_a_check, DROP CONSTRAINT t_pkey;
        ALTER TABLE t ADD CHECK (a IN ('Yes', '01', 'NULL'));
    """)
    assert (schema["t.a"].values.cells, schema["t.a"].key) == (("Yes", "01", "NULL"), False)


@pytest.mark.parametrize(
    ("condition", "permitted"),
    [
        ("((a)::text = ANY ((ARRAY['x'::character varying, 'y'::varchar(3)])::text[]))", "x y"),
        ("(`a` in (_utf8mb4'x',_utf8mb4'y'))", "x y"),
        ("[a]=(1) OR [a]=(-2) OR [a] IS NULL", "1 -2"),
        ("a IN ('x', 'y') AND a IN ('y', 'z') AND b BETWEEN 1 AND 2", "y"),
        ("a NOT IN ('x')", ""),
        ("NOT a IN ('x')", ""),
        ("NOT (a IN ('x'))", ""),
        ("lower(a) IN ('x')", ""),
        ("a IN ('x') OR b > 0", ""),
        ("a IN ('x', b)", ""),
        ('a = "b"', ""),
        ("(a = 'x') = (b IS NULL)", ""),
    ],
)
def test_what_a_check_permits(condition, permitted):
    assert checked_values(condition) == ({"a": tuple(permitted.split())} if permitted else {})


def test_columns_named_like_keywords(read):
    names = "key index comment period type date first prompt delimiter go serial exclude end"
    listed = ",\n".join(f"{name} varchar(9) NOT NULL" for name in names.split())
    schema = read(f"CREATE TABLE t (\n{listed},\nKEY date (date), INDEX (type));")
    assert [e.label for e in schema if e.required] == names.split()
    assert (len(schema), schema.notes, schema.dialect) == (len(names.split()) + 1, (), "")


def test_comments_describe_columns(read):
    schema = read(
        "CREATE TABLE t ( -- Things\n a int, -- First\n -- Second\n b int,\n c int /* Third */\n);"
    )
    assert [element.description for element in schema][1:] == ["First", "Second", "Third"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("ALTER TABLE `t` MODIFY `a` int NOT NULL AUTO_INCREMENT;", "t.a t.b"),
        ("ALTER TABLE t CHANGE a c int; ALTER TABLE t DROP b;", "t.c"),
        ("ALTER TABLE t ADD c int AFTER a, ADD d int FIRST;", "t.d t.a t.c t.b"),
        ("ALTER TABLE t ADD COLUMN IF NOT EXISTS b int;", "t.a t.b"),
        ("ALTER TABLE t ADD c int, d int\nALTER TABLE t DROP COLUMN a, b\nGO", "t.c t.d"),
        ("ALTER TABLE t RENAME TO u; CREATE TABLE t (c int);", "u.a u.b t.c"),
        ("RENAME TABLE t TO u;", "u.a u.b"),
        ("CREATE TABLE my-project.s.u (c-1 int, d int, d date);", "t.a t.b u.c-1 u.d u.d (2)"),
        ("ALTER TABLE t ADD (c NUMBER(3)) DROP (a);", "t.b t.c"),
        ("ALTER TABLE t ADD type int, ALTER type TYPE text, DROP a;", "t.b t.type"),
        ("ALTER TRIGGER g ENABLE;\nCREATE TABLE u (c VARCHAR2(9))\n/\n", "t.a t.b u.c"),
        ("CREATE FUNCTION f(begin date) RETURNS int AS 'x'; RENAME t TO u;", "u.a u.b"),
        ("CREATE TABLE ${schema}.u (c int); CREATE TABLE {{ s }}.v (d int);", "t.a t.b u.c v.d"),
        ("CREATE TABLE u (KEY k (c), c int) ENGINE=InnoDB;", "t.a t.b u.c"),
        ("/* old /* older */ DROP TABLE t; */ CREATE TABLE u (c jsonb);", "t.a t.b u.c"),
        ("CREATE TABLE u (b int, c int) INHERITS (t);", "t.a t.b u.a u.b u.c"),
        ("CREATE TABLE u () INHERITS (t); ALTER TABLE t ADD c int, DROP a;", "t.b t.c u.b u.c"),
        ("CREATE TABLE u LIKE t;", "t.a t.b u.a u.b"),
        ("CREATE TABLE u (c int); DROP TABLE IF EXISTS v, t CASCADE;", "u.c"),
        ("CREATE TABLE s.u (c int); DROP SCHEMA s CASCADE;", "t.a t.b"),
        ("CREATE TABLE IF NOT EXISTS t (c int);", "t.a t.b"),
        ("CREATE OR REPLACE TABLE t (c int);", "t.c"),
        ("CREATE TABLE s.t (c int);", "t.a t.b s.t.c"),
        ('CREATE TABLE "T" (c serial, "C" int);', "t.a t.b T.c T.C"),
        ("\\connect other\nCREATE TABLE t (c int);", "t.a t.b other.t.c"),
        ("CREATE TABLE u (c int) PARTITIONED BY (day string);", "t.a t.b u.c u.day"),
        ("BEGIN; SAVEPOINT s; DROP TABLE t; ROLLBACK TO s; ALTER TABLE t DROP a; END;", "t.b"),
        ("GRANT CREATE TABLE, DROP TABLE TO t;", "t.a t.b"),
        (
            "CREATE PROCEDURE p() BEGIN IF 1 THEN DROP TABLE t; END IF; END; RENAME t TO u",
            "u.a u.b",
        ),
        ("INSERT INTO t VALUES (1, 2); CREATE TABLE u (c int);", "t.a t.b u.c"),
        ("INSERT INTO t VALUES\n('it\\'s;'),\n('x');\nCREATE TABLE u (c int);", "t.a t.b u.c"),
        ("INSERT INTO t VALUES ('a (b);\nc');\nCREATE TABLE u (c int);", "t.a t.b u.c"),
        ("/*\nINSERT INTO t VALUES (1) */\nCREATE TABLE u (c int);", "t.a t.b u.c"),
        ("CREATE TABLE `u` (`c` int); CREATE TABLE [v] ([d] int);", "t.a t.b u.c v.d"),
        ("CREATE TABLE `u` (c text DEFAULT '\\', d int);", "t.a t.b u.c u.d"),
        ("CREATE TABLE u (c text[] DEFAULT ARRAY['a', 'b'], d int)", "t.a t.b u.c u.d"),
    ],
)
def test_later_statements(read, script, expected):
    schema = read("CREATE TABLE t (a int, b int);\n" + script)
    assert (columns(schema), schema.notes) == (expected, ())


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("CREATE TABLE u AS SELECT (1);", "do not list their columns: u"),
        ("CREATE TEMP TABLE t (c int); DROP TABLE t;", "temporary tables: t"),
        ("CREATE MATERIALIZED VIEW v (c) AS SELECT 1;", "views: v"),
        ("ALTER TABLE u ADD c int;", "not here: u"),
        ("ALTER TABLE t SHRINK SPACE;", "`SHRINK SPACE`: t"),
        ("DROP TABLE t;", "before the script drops them"),
        ("-- migrate:down\nALTER TABLE t DROP a;", "rollback"),
        ("-- +migrate Down\nALTER TABLE t DROP a;", "rollback"),
        ("# --- !Downs\nALTER TABLE t DROP a;", "rollback"),
        ("-- //@UNDO\nALTER TABLE t DROP a;", "rollback"),
    ],
)
def test_what_is_skipped_is_noted(read, script, note):
    schema = read("CREATE TABLE t (a int, b int);\n" + script)
    assert columns(schema) == "t.a t.b"
    assert note in schema.notes[0]


def test_migrations_in_a_row(read):
    step = "-- +goose Up\nCREATE TABLE {0} (a int)\n-- +goose Down\nDROP TABLE {0};\n"
    assert columns(read(step.format("t") + step.format("u"))) == "t.a u.a"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("\nCREATE TABLE t (a int, b", "line 2: `CREATE TABLE t` lacks a closing bracket"),
        ("CREATE TABLE t (a int);\nCOMMENT ON TABLE t IS 'cut", "line 2: .*never closed"),
        (
            "CREATE TABLE t (a int);\nCREATE PROCEDURE p() BEGIN SELECT 1;",
            "line 2: .* lacks its END",
        ),
        ("SELECT 1;", "no CREATE TABLE"),
        ("CREATE TABLE t (a int DEFAULT " + "(" * 100, "line 1: .* 100 levels"),
        ("SELECT 1;\n" * 1000, "without the data"),
        (
            "CREATE TABLE t (a, b);" + "".join(f"CREATE TABLE {n} LIKE t;" for n in "uvw"),
            "5 columns",
        ),
    ],
    ids=range(7),
)
def test_bad_input(read, monkeypatch, script, cause):
    monkeypatch.setattr("askalign.readers.databases.ddl.MAX_SCRIPT", 1000)
    monkeypatch.setattr("askalign.readers.databases.ddl.catalog.MAX_COPIED_COLUMNS", 5)
    with pytest.raises(InputError, match=f"t.sql.*{cause}"):
        read(script)


def test_the_rows_of_a_dump_do_not_count(read, monkeypatch):
    monkeypatch.setattr("askalign.readers.databases.ddl.MAX_SCRIPT", 1000)
    script = "CREATE TABLE t (a int);\nINSERT INTO t VALUES\n" + "(1),\n" * 1000 + "(2);\n"
    script += "COPY t (a) FROM stdin;\n" + "it's\n" * 2000 + "\\.\nCREATE TABLE u (b int);"
    assert columns(read(script)) == "t.a u.b"

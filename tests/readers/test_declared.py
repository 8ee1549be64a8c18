"""Dictionaries, DDL, dbt and databases: one shop, described in each."""

import sqlite3
from contextlib import closing

import pytest

from askalign.errors import InputError
from askalign.readers import read_schema

SHOP = {
    "client": ("", False, False, []),
    "client.id": ("integer", True, True, ["client"]),
    "client.tier": ("text", False, False, ["client"]),
    "sale": ("", False, False, []),
    "sale.buyer": ("integer", True, False, ["sale", "client.id"]),
    "sale.day": ("date", False, False, ["sale"]),
}
TABLES = """
CREATE TABLE client (id integer PRIMARY KEY, tier varchar(9) CHECK (tier IN ('gold', 'tin')));
CREATE TABLE sale (buyer integer NOT NULL REFERENCES client, day date);
"""
COMMENTS = "COMMENT ON TABLE client IS 'Who buys'; COMMENT ON COLUMN client.tier IS 'Rank';"
DATA = """
INSERT INTO client VALUES (1, 'gold'), (2, 'tin');
INSERT INTO sale VALUES (1, '2021-03-25');
CREATE VIEW recent AS SELECT * FROM sale;
"""
DESCRIBED = {
    "ours.csv": """Data dictionary,,,,,,,
Table,Column Name,Data type,Required,PK,References,Description,Allowed values
client,,,,,,Who buys,
,id,BIGINT,yes,x,,,
,tier,string,no,,,Rank,gold | tin
sale,buyer,"NUMBER(10)",Y,,client.id,,
SALE,day,timestamp,,,,,
""",
    "omop.tsv": """cdmTableName,cdmFieldName,isRequired,cdmDatatype,userGuidance,isPrimaryKey,\
fkTableName,fkFieldName,table_description,values
client,id,Yes,integer,NA,Yes,NA,NA,Who buys,
client,tier,No,varchar(9),Rank,No,NA,NA,Who buys,gold;tin
sale,buyer,Yes,integer,NA,No,CLIENT,ID,,
sale,day,No,date,NA,No,NA,NA,,
""".replace(",", "\t"),
    "plain.sql": TABLES + COMMENTS + DATA,
    "dump.sql": r"""\restrict x
CREATE FUNCTION f() RETURNS void AS $$ CREATE TABLE no (a int); $$ LANGUAGE sql;
CREATE TABLE public.client (id integer, rank text CHECK (rank IN ('gold', 'tin')), old int);
CREATE TABLE public.sale (buyer integer);
ALTER TABLE public.sale OWNER TO me;
COPY public.client (id) FROM stdin;
it's
\.
ALTER TABLE client DROP COLUMN old;
ALTER TABLE client RENAME COLUMN rank TO tier;
ALTER TABLE sale ADD COLUMN day timestamp with time zone;
ALTER TABLE sale ALTER COLUMN buyer SET NOT NULL;
ALTER TABLE ONLY public.client ADD CONSTRAINT k PRIMARY KEY (id);
ALTER TABLE ONLY public.sale ADD CONSTRAINT f FOREIGN KEY (buyer) REFERENCES public.client(id);
"""
    + COMMENTS,
    "mysql.sql": """
CREATE TABLE `client` (`id` int(11) unsigned AUTO_INCREMENT, `tier` enum('gold','tin') COMMENT
'Rank', PRIMARY KEY (`id`), KEY `t` (`tier`)) ENGINE=InnoDB COMMENT='Who buys';
CREATE TABLE sale (buyer int NOT NULL, day datetime, FOREIGN KEY (buyer) REFERENCES client (id));
""",
    "oracle.sql": """
CREATE TABLE client (id NUMBER(9,0), tier VARCHAR2(9 BYTE), CHECK (tier IN ('gold', 'tin')) ENABLE,
  CONSTRAINT k PRIMARY KEY (id) ENABLE) TABLESPACE users PCTFREE 10;
CREATE TABLE sale (buyer NUMBER(9,0) NOT NULL ENABLE REFERENCES client (id), day DATE);
"""
    + COMMENTS,
    "schema.yml": """
models:
  - name: client
    description: Who buys
    columns:
      - {name: id, data_type: int, tests: [unique, not_null]}
      - name: tier
        data_type: text
        description: Rank
        data_tests: [{accepted_values: {arguments: {values: [gold, tin]}}}]
sources:
  - name: shop
    tables:
      - name: sale
        columns:
          - name: buyer
            data_type: int
            tests: [not_null, {relationships: {to: "ref('client')", field: id}}]
          - {name: day, data_type: date}
""",
}


def outline(schema):
    return {e.id: (e.type, e.required, e.key, [link.to for link in e.links]) for e in schema}


def check_shop(schema):
    assert outline(schema) | {"client.id": SHOP["client.id"]} == SHOP
    assert (schema["client"].description, schema["client.tier"].description) == ("Who buys", "Rank")
    assert schema["client.tier"].label == "tier"
    assert schema["client.tier"].values.cells == ("gold", "tin")


@pytest.mark.parametrize("name", DESCRIBED)
def test_every_description_gives_the_same_schema(file, name):
    check_shop(read_schema(file(name, DESCRIBED[name])))


def test_sql_server_script(file):
    script = """CREATE TABLE [dbo].[client](
 [id] [int] IDENTITY(1,1) NOT NULL,
 [tier] [nvarchar](max) NULL, -- Rank
 CONSTRAINT [k] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
CREATE TABLE dbo.sale (buyer int NOT NULL, day datetime2)
GO
ALTER TABLE sale WITH CHECK ADD CONSTRAINT f FOREIGN KEY([buyer]) REFERENCES [dbo].[client] ([id])
GO
"""
    schema = read_schema(file("t.sql", script.replace("\n", "\r\n")))
    assert list(outline(schema)) == list(SHOP)
    assert schema["client.tier"].description == "Rank"


def test_tables_of_one_name_keep_their_schemas(file):
    schema = read_schema(file("t.sql", "CREATE TABLE a.t (x int); CREATE TABLE b.t (x int);"))
    assert list(outline(schema)) == ["a.t", "a.t.x", "b.t", "b.t.x"]


@pytest.mark.parametrize(
    ("script", "columns"),
    [
        ("ALTER TABLE `t` MODIFY `a` int NOT NULL AUTO_INCREMENT;", "t.a t.b"),
        ("ALTER TABLE t CHANGE a c int; ALTER TABLE t DROP b;", "t.c"),
        ("ALTER TABLE t ADD COLUMN IF NOT EXISTS b int;", "t.a t.b"),
        ("ALTER TABLE t RENAME TO u; CREATE TABLE t (c int);", "u.a u.b t.c"),
        ("CREATE TABLE u (b int, c int) INHERITS (t);", "t.a t.b u.a u.b u.c"),
        ("CREATE TABLE u LIKE t;", "t.a t.b u.a u.b"),
        ("INSERT INTO t VALUES (1, 2); CREATE TABLE u (c int);", "t.a t.b u.c"),
        ("INSERT INTO t VALUES\n('it\\'s;'),\n('x');\nCREATE TABLE u (c int);", "t.a t.b u.c"),
        ("INSERT INTO t VALUES ('a (b);\nc');\nCREATE TABLE u (c int);", "t.a t.b u.c"),
        ("/*\nINSERT INTO t VALUES (1) */\nCREATE TABLE u (c int);", "t.a t.b u.c"),
        ("CREATE TABLE `u` (`c` int); CREATE TABLE [v] ([d] int);", "t.a t.b u.c v.d"),
    ],
)
def test_later_statements(file, script, columns):
    schema = read_schema(file("t.sql", "CREATE TABLE t (a int, b int);\n" + script))
    assert ([e.id for e in schema if e.kind == "column"], schema.notes) == (columns.split(), ())


def test_yaml_merge_keys_and_nulls(file):
    text = """
id: &id {name: no, data_type: int}
models:
  - {name: t, description: null, columns: [*id, {<<: *id, name: on, tests: ~}]}
"""
    schema = read_schema(file("t.yml", text))
    assert [(e.id, e.type) for e in schema] == [("t", ""), ("t.no", "integer"), ("t.on", "integer")]
    assert not schema["t"].description


def test_what_is_skipped_is_said(file):
    script = TABLES + "CREATE TABLE c AS SELECT 1;\nCREATE TABLE d (1 2 3);"
    notes = " ".join(read_schema(file("t.sql", script)).notes)
    assert "columns: c, d" in notes


@pytest.mark.parametrize(
    "text",
    [
        "name,type,description\nLamp,furniture,Bright\n",
        "field,type,acres\nNorth,wheat,4\n",
        "field name,crop,acres,notes\nNorth,wheat,4,wet\n",
    ],
)
def test_data_is_not_taken_for_a_dictionary_unless_told(file, text):
    path = file("t.csv", text)
    header, row = (line.split(",") for line in text.splitlines())
    assert list(outline(read_schema(path))) == header
    assert list(outline(read_schema(path, "dictionary"))) == row[:1]


def test_a_dictionary_can_be_read_as_data(file):
    path = file("t.csv", "field,type\nage,int\n")
    assert list(outline(read_schema(path))) == ["age"]
    assert list(outline(read_schema(path, "table"))) == ["field", "type"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "table,column\n", "lists no columns"),
        ("t.sql", TABLES[:-12], "line 3: .* closing bracket"),
        ("t.sql", TABLES + COMMENTS[:-4], "line 4: .*never closed"),
        ("t.sql", "SELECT 1;", "no CREATE TABLE"),
        ("t.yml", "models: 3", "a list under `models`"),
        ("t.yml", "models: [{name: a", "cannot be read"),
        ("t.yml", "models: [{name: a, columns: [b]}]", "a: entry 1 under `columns`"),
        ("t.yml", "a: b", "lists no columns"),
        ("t.db", "SQLite format 3\0 cut", "not a database"),
    ],
)
def test_bad_input(file, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_schema(file(name, content))


def test_sqlite(tmp_path):
    path = tmp_path / "my shop#1.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(TABLES + DATA + 'CREATE TABLE "x""; DROP" (a);')
    before = path.read_bytes()
    for source in (path, f"sqlite:///{path}"):
        schema = read_schema(source)
        assert list(outline(schema)) == [*SHOP, 'x"; DROP', 'x"; DROP.a']
        numbered = {"client.id": ("integer", False, True, ["client"])}
        assert outline(schema).items() >= (SHOP | numbered).items()
        assert schema["sale.day"].values.cells == ("2021-03-25",)
        assert "recent" in schema.notes[0]
    assert path.read_bytes() == before


@pytest.fixture(scope="module")
def postgres(postgres_port):
    """The URL of an empty database."""
    import psycopg

    server = f"postgresql://test:s3cret@127.0.0.1:{postgres_port}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as db:
        db.execute("CREATE DATABASE shop")
    return f"{server}/shop"


def test_postgresql(postgres, monkeypatch):
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as db:
        db.execute(TABLES + COMMENTS + DATA)
        schema = read_schema(postgres)
        check_shop(schema)
        assert "s3cret" not in repr(schema)
        db.execute("""
            CREATE SCHEMA "odd one";
            CREATE TABLE "odd one"."a%""b" AS
                SELECT n, 'infinity'::date AS never FROM generate_series(1, 20000) n;
            CREATE USER bo PASSWORD 'other'; GRANT SELECT ON sale TO bo;
        """)
    monkeypatch.setattr("askalign.readers.databases.server.MAX_FETCHED", 1000)
    schema = read_schema(postgres)
    numbers = [*map(int, schema['a%"b.n'].values.cells)]
    assert min(numbers) < 1000 < 19_000 < max(numbers)
    assert read_schema(postgres) == schema

    limited = read_schema(postgres.replace("test:s3cret", "bo:other"))
    assert limited["sale.day"].values.cells == ("2021-03-25",)
    assert any("client: no values read: permission denied" in note for note in limited.notes)


def test_no_message_shows_the_password(postgres):
    place = postgres.partition("@")[2]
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

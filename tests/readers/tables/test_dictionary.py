"""Dictionaries, DDL and dbt: one shop, described in each."""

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
    assert outline(schema) == SHOP
    assert (schema["client"].description, schema["client.tier"].description) == ("Who buys", "Rank")
    assert schema["client.tier"].label == "tier"
    assert schema["client.tier"].values.cells == ("gold", "tin")


@pytest.mark.parametrize("name", DESCRIBED)
def test_every_description_gives_the_same_schema(file, name):
    check_shop(read_schema(file(name, DESCRIBED[name])))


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
    ],
)
def test_bad_input(file, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_schema(file(name, content))

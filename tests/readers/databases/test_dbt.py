from pathlib import Path

import pytest

from askalign.errors import InputError
from askalign.readers import read_schema
from askalign.schema import ForeignKey

PROJECT = Path(__file__).parent / "scripts" / "dbt.yml"
DOUBLING = "a0: &a0 {name: x}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)


def test_constraints_named_tests_and_versions():
    schema = read_schema(PROJECT)
    assert [e.id for e in schema if e.key] == ["orders.id"]
    assert [e.id for e in schema if e.required] == ["orders.id", "orders.status"]
    for id in ("orders.cust", "orders.c2"):
        assert schema[id].linked("foreign key") == ["customers.id"]
    assert schema["orders.status"].values.permitted
    assert schema["orders.prio"].values.cells == ("1", "2", "3")
    assert {e.label for e in schema.children(schema["customers"])} == {"id", "email"}
    source = schema["pay"].declaration
    assert (source.namespace, source.stored_name) == ("landing", "PAYMENTS_V2")
    assert not schema["orders.id"].description
    for said in ('doc("order_id")', "not_null of c3", "customers: read version 2"):
        assert any(said in note for note in schema.notes)


def test_docs_blocks_come_from_the_project(file):
    file("dbt_project.yml", "name: shop")
    file("docs/empty.md", "")
    file("docs/ids.md", "# Ids\n{% docs order_id %}\nNever\nreused.\n{% enddocs %}\nNot this.")
    file("models/near.md", "{%- docs customer_id -%}Who paid{%- enddocs -%}")
    schema = read_schema(file("models/schema.yml", PROJECT.read_text()))
    assert [schema[f"orders.{n}"].description for n in ("id", "cust")] == [
        "Never reused.",
        "Who paid",
    ]
    assert not any("doc(" in note for note in schema.notes)


def test_keys_types_and_tests_of_packages(file):
    text = """
models:
  - name: client
    description: Who buys
    columns:
      - {name: id, data_type: int, tests: [unique, not_null]}
      - {name: mail, data_type: varchar(40), tests: [unique, not_null], quote: true}
      - {name: tier, constraints: [{type: check, expression: "tier in ('Y', 'N')"}]}
  - name: line
    tests:
      - dbt_utils.unique_combination_of_columns: {combination_of_columns: [sale, buyer]}
      - not_null: {column_name: sale}
    constraints:
      - {type: foreign_key, columns: [sale, buyer], to: "source('s', 'sale')", to_columns: [n, by]}
    columns:
      - {name: sale}
      - {name: buyer, tests: [dbt_expectations.expect_column_values_to_not_be_null]}
sources:
  - name: s
    tables:
      - name: sale
        columns:
          - {name: n}
          - {name: by, tests: [{relationships: {to: "ref('client', v='1')", field: id}}]}
"""
    schema = read_schema(file("t.yml", text))
    assert [e.id for e in schema if e.key] == ["client.id", "line.sale", "line.buyer"]
    mail = schema["client.mail"].declaration
    assert (mail.length, mail.unique, mail.quoted) == (40, True, True)
    assert schema["client"].description == "Who buys"
    assert schema["client.tier"].declaration.permitted == ("Y", "N")
    assert schema["sale.by"].linked("foreign key") == ["client.id"]
    assert schema["line"].declaration.foreign_keys == (
        ForeignKey(("line.sale", "line.buyer"), "sale", ("sale.n", "sale.by")),
    )


def test_yaml_merge_keys_and_nulls(file):
    text = """
id: &id {name: no, data_type: int}
models:
  - {name: t, description: null, columns: [*id, {<<: *id, name: on, tests: ~}]}
"""
    schema = read_schema(file("t.yml", text))
    assert [(e.id, e.type) for e in schema] == [("t", ""), ("t.no", "integer"), ("t.on", "integer")]
    assert not schema["t"].description


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("models: 3", "a list under `models`"),
        ("models: [{name: a", "cannot be read"),
        ("models: [{name: a, columns: [b]}]", "a: entry 1 under `columns`"),
        ("a: b", "lists no columns"),
        ("- " * 100_000, "nested too deeply"),
        ("[" * 100_000, "nest"),
        ("models: &a [*a]", "nested too deeply"),
        (DOUBLING, "1,000,000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "1,000,000 values"),
    ],
    ids=range(9),
)
def test_bad_input(file, content, cause):
    with pytest.raises(InputError, match=f"t.yml.*{cause}"):
        read_schema(file("t.yml", content))

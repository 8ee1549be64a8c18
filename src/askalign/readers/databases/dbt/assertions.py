"""What dbt's data tests and constraints say of a table."""

import re
from collections.abc import Iterator

from askalign.readers.databases.dbt.entries import Entry
from askalign.readers.databases.ddl import checked_values
from askalign.readers.relational import Column, Reference, Table
from askalign.schema import Values

# The tests of dbt itself, dbt_utils, dbt_expectations and dbt_constraints, as constraints.
_MEANINGS = {
    "expect_column_values_to_not_be_null": "not_null",
    "expect_column_values_to_be_unique": "unique",
    "expect_compound_columns_to_be_unique": "unique",
    "unique_combination_of_columns": "unique",
    "unique_key": "unique",
    "expect_column_values_to_be_in_set": "accepted_values",
    "relationships": "foreign_key",
    "relationships_where": "foreign_key",
}
_COLUMN_LISTS = ("columns", "combination_of_columns", "column_list", "column_names")
_QUOTED_ARGUMENT = re.compile(r"""[(,]\s*['"]([^'"]+)['"]""")


def _assertions(entry: Entry) -> Iterator[tuple[str, Entry]]:
    """Each test and constraint, by its meaning, with its arguments."""
    for item in entry.items("tests", "data_tests", "constraints"):
        given = Entry(entry.where, item if isinstance(item, dict) else {})
        name = item if isinstance(item, str) else given.text("test_name") or given.text("type")
        if not name and given.fields:
            name = next(iter(given.fields))
            given = given.child(name)
        name = str(name).rpartition(".")[2]
        arguments = Entry(entry.where, given.fields | given.child("arguments").fields)
        yield _MEANINGS.get(name, name), arguments


def _reference(columns: tuple[str, ...], given: Entry) -> Reference:
    to = given.text("to") or given.text("expression") or given.text("pk_table_name")
    field = given.text("field") or given.text("pk_column_name")
    referenced = (field,) if field else given.texts("to_columns")
    if names := _QUOTED_ARGUMENT.findall(to):
        # The first of `ref('package', 'orders')` is no schema, unlike that of `source(...)`.
        return Reference(columns, ".".join(names) if "source" in to[:9] else names[-1], referenced)
    # Before `to`, a constraint had SQL such as `shop.orders (id)`.
    table, _, listed = to.partition("(")
    return Reference(columns, table.strip(), referenced or tuple(re.findall(r"\w+", listed)))


def apply_assertions(entry: Entry, table: Table, columns: dict[str, Column], own: str = "") -> None:
    """Apply the tests and constraints of `entry`.

    Args:
        entry: A table or a column.
        table: Gets the keys.
        columns: The table's columns, by their names in lower case.
        own: The name of the column, if `entry` is one.
    """
    for meaning, given in _assertions(entry):
        listed = next(filter(None, map(given.texts, _COLUMN_LISTS)), None)
        names = listed or (given.text("column_name") or own,)
        found = [columns[name.lower()] for name in names if name.lower() in columns]
        if meaning == "foreign_key":
            table.foreign_keys.append(_reference(names, given))
        elif given.setting("where") or given.text("row_condition"):
            table.notes.append(
                f"{table.name}: skipped the test {meaning} of {', '.join(filter(None, names))}"
                ", which covers only some rows"
            )
        elif meaning == "primary_key":
            table.primary_key = (*table.primary_key, own) if own else names
        elif meaning == "unique":
            table.unique_keys.append(names)
        elif meaning == "not_null":
            for column in found:
                column.required = True
        elif meaning == "accepted_values":
            for column in found:
                if values := given.texts("values") or given.texts("value_set"):
                    column.values = Values(values, permitted=True)
        elif meaning == "check":
            for name, values in checked_values(given.text("expression")).items():
                if name in columns:
                    columns[name].values = Values(values, permitted=True)

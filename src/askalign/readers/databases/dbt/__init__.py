"""The models, seeds, snapshots and sources of a dbt `schema.yml`."""

import re
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.databases.dbt.assertions import apply_assertions
from askalign.readers.databases.dbt.descriptions import Descriptions
from askalign.readers.databases.dbt.entries import Entry
from askalign.readers.files import File, Text
from askalign.readers.relational import Column, Table, declared_type, type_declaration
from askalign.readers.yaml_text import load_yaml
from askalign.schema import Declaration

_OMISSIONS_SHOWN = 3


def _version_order(version: Entry) -> tuple[float, str]:
    label = version.text("v")
    return float(label) if re.fullmatch(r"\d+(\.\d+)?", label) else 0, label


def _latest(model: Entry) -> Entry:
    """A versioned model as its latest version has it, which is the one that `ref()` means."""
    versions = [Entry(model.where, v) for v in model.items("versions") if isinstance(v, dict)]
    if not versions:
        return model
    named = (version for version in versions if version.text("v") == model.text("latest_version"))
    latest = next(named, None) or max(versions, key=_version_order)
    columns = {column.name.lower(): column.fields for column in model.named("columns")}
    own = []
    for item in latest.items("columns"):
        choice = Entry(model.where, item if isinstance(item, dict) else {})
        if choice.fields.keys().isdisjoint(("include", "exclude")):
            own.append(item)
            continue
        included = {name.lower() for name in choice.texts("include")} or columns.keys()
        kept = included - {name.lower() for name in choice.texts("exclude")}
        columns = {name: fields for name, fields in columns.items() if name in kept}
    for column in Entry(model.where, {"columns": own}).named("columns"):
        columns[column.name.lower()] = column.fields
    stored = latest.setting("alias") or f"{model.name}_v{latest.text('v')}".replace(".", "_")
    fields = {"name": model.name, "alias": stored, "columns": [*columns.values()]}
    return Entry(model.where, model.fields | latest.fields | fields)


def _column(entry: Entry, descriptions: Descriptions) -> Column:
    sql_type = entry.text("data_type")
    quoted = entry.text("quote").lower() == "true"
    return Column(
        entry.name,
        declared_type(sql_type),
        descriptions.filled(entry.text("description")),
        declaration=type_declaration(sql_type)._replace(quoted=quoted),
    )


def _table(entry: Entry, source: Entry, descriptions: Descriptions) -> Table:
    """`source` is the dbt source that has the table, or an empty entry."""

    def literal(text: str) -> str:
        return "" if "{" in text else text

    def is_quoted(part: str) -> bool:
        quoting = source.child("quoting").fields | entry.child("quoting").fields
        return str(quoting.get(part)).lower() == "true"

    table = Table(
        entry.name,
        [_column(column, descriptions) for column in entry.named("columns")],
        description=descriptions.filled(entry.text("description")),
        schema=source.name,
        declaration=Declaration(
            quoted=is_quoted("identifier"),
            namespace=literal(source.text("schema") or source.name),
            namespace_quoted=is_quoted("schema"),
            catalog=literal(source.text("database")),
            stored_name=literal(entry.text("identifier") or entry.setting("alias")),
        ),
    )
    if version := entry.text("v"):
        table.notes.append(f"{table.name}: read version {version}, the latest")
    columns = {column.name.lower(): column for column in table.columns}
    for column in entry.named("columns"):
        apply_assertions(column, table, columns, own=column.name)
    apply_assertions(entry, table, columns)
    # dbt's way to say "primary key" is a pair of tests, `unique` and `not_null`.
    required = {name for name, column in columns.items() if column.required}
    keys = (key for key in table.unique_keys if required.issuperset(map(str.lower, key)))
    table.primary_key = table.primary_key or next(keys, ())
    return table


def dbt_tables(path: File) -> list[Table]:
    """The tables that the dbt properties file at `path` describes."""
    whole = Entry(str(path), load_yaml(path, Text(path).read()))
    descriptions = Descriptions(Path(path))
    tables = [
        _table(_latest(model), Entry("", {}), descriptions)
        for model in whole.named("models", "seeds", "snapshots")
    ]
    for source in whole.named("sources"):
        tables += [_table(entry, source, descriptions) for entry in source.named("tables")]
    if not any(table.columns for table in tables):
        raise InputError(f"{path}: lists no columns under dbt's `models`, `seeds` or `sources`")
    if omitted := [*descriptions.omitted]:
        tables[0].notes.append(
            f"left out of descriptions, as Jinja or a docs block that was not found: "
            f"{', '.join(omitted[:_OMISSIONS_SHOWN])} ({len(omitted):,} in all)"
        )
    return tables

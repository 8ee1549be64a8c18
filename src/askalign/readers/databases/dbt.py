"""The models, seeds, snapshots and sources of a dbt `schema.yml`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from askalign.errors import InputError
from askalign.readers.files import Text
from askalign.readers.relational import Column, Table, declared_type
from askalign.readers.tables.cells import clean
from askalign.readers.yaml_text import load_yaml

Entry = dict[str, Any]


def _text(entry: Entry, key: str) -> str:
    value = entry.get(key)
    return " ".join(value.split()) if isinstance(value, str) else ""


def _items(where: str, parent: Entry, *keys: str) -> Iterator[Any]:
    for key in keys:
        if not isinstance(items := parent.get(key) or [], list):
            raise InputError(f"{where}: expected a list under `{key}`")
        yield from items


def _named(where: str, parent: Entry, *keys: str) -> Iterator[tuple[str, Entry]]:
    """The entries under some keys, each after its place."""
    for key in keys:
        for number, entry in enumerate(_items(where, parent, key), 1):
            if not isinstance(entry, dict) or not (name := _text(entry, "name")):
                raise InputError(f"{where}: entry {number} under `{key}` has no name")
            yield f"{where}, {name[:80]}", entry


def _table(where: str, entry: Entry, schema: str = "") -> Table:
    columns = [_column(*found) for found in _named(where, entry, "columns")]
    return Table(_text(entry, "name"), columns, _text(entry, "description"), schema)


def _column(where: str, entry: Entry) -> Column:
    checks: Entry = {}
    for check in _items(where, entry, "tests", "data_tests", "constraints"):
        if isinstance(check, dict):
            checks |= {_text(check, "type"): check} if "type" in check else check
        elif isinstance(check, str):
            checks[check] = {}

    def arguments(name: str) -> Entry:
        given = checks.get(name)
        given = given.get("arguments", given) if isinstance(given, dict) else given
        return given if isinstance(given, dict) else {}

    def texts(given: Entry, key: str) -> list[str]:
        # In place of a list, there may be a Jinja expression.
        items = given.get(key)
        return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []

    column = Column(
        _text(entry, "name"),
        declared_type(_text(entry, "data_type")),
        _text(entry, "description"),
        clean(texts(arguments("accepted_values"), "values")).values,
        required="not_null" in checks,
        key="primary_key" in checks or {"unique", "not_null"} <= checks.keys(),
    )
    link = arguments("relationships") or arguments("foreign_key")
    # ref('orders') or source('shop', 'orders')
    if to := re.findall(r"""['"]([^'"]+)['"]""", _text(link, "to")):
        key = _text(link, "field") or next(iter(texts(link, "to_columns")), "")
        column.references = ".".join(to), key
    return column


def dbt_tables(path: Path) -> list[Table]:
    whole = load_yaml(path, Text(path).read())
    tables = [_table(*found) for found in _named(str(path), whole, "models", "seeds", "snapshots")]
    for where, source in _named(str(path), whole, "sources"):
        schema = _text(source, "name")
        tables += [_table(*found, schema) for found in _named(where, source, "tables")]
    if not any(table.columns for table in tables):
        raise InputError(f"{path}: lists no columns under dbt's `models`, `seeds` or `sources`")
    return tables

"""The models, seeds, snapshots and sources of a dbt `schema.yml`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from askalign.errors import InputError
from askalign.readers.cells import clean
from askalign.readers.files import Text, reading
from askalign.readers.relational import Column, Table, declared_type

# YAML aliases can make a small file stand for any number of entries.
MAX_ENTRIES = 1_000_000


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    return " ".join(value.split()) if isinstance(value, str) else ""


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0

    def items(self, parent: dict[str, Any], *keys: str) -> Iterator[Any]:
        for key in keys:
            items = parent.get(key) or []
            if not isinstance(items, list):
                raise InputError(f"{self.path}: expected a list under `{key}`")
            self.count += len(items)
            if self.count > MAX_ENTRIES:
                raise InputError(f"{self.path}: has over the limit of {MAX_ENTRIES:,} entries")
            yield from items

    def named(self, parent: dict[str, Any], *keys: str) -> Iterator[dict[str, Any]]:
        for key in keys:
            for entry in self.items(parent, key):
                if not isinstance(entry, dict) or not _text(entry, "name"):
                    raise InputError(f"{self.path}: an entry under `{key}` has no name")
                yield entry

    def table(self, entry: dict[str, Any], schema: str = "") -> Table:
        columns = [*map(self.column, self.named(entry, "columns"))]
        return Table(_text(entry, "name"), columns, _text(entry, "description"), schema)

    def column(self, entry: dict[str, Any]) -> Column:
        checks: dict[str, Any] = {}
        for check in self.items(entry, "tests", "data_tests", "constraints"):
            if isinstance(check, dict):
                checks |= {_text(check, "type"): check} if "type" in check else check
            elif isinstance(check, str):
                checks[check] = {}

        def arguments(name: str) -> dict[str, Any]:
            given = checks.get(name)
            given = given.get("arguments", given) if isinstance(given, dict) else given
            return given if isinstance(given, dict) else {}

        values = [
            v for v in self.items(arguments("accepted_values"), "values") if isinstance(v, str)
        ]
        column = Column(
            _text(entry, "name"),
            declared_type(_text(entry, "data_type")),
            _text(entry, "description"),
            clean(values).values,
            required="not_null" in checks,
            key="primary_key" in checks or {"unique", "not_null"} <= checks.keys(),
        )
        link = arguments("relationships") or arguments("foreign_key")
        # ref('orders') or source('shop', 'orders')
        if to := re.findall(r"""['"]([^'"]+)['"]""", _text(link, "to")):
            key = next((k for k in self.items(link, "to_columns") if isinstance(k, str)), "")
            column.references = ".".join(to), _text(link, "field") or key
        return column


def dbt_tables(path: Path) -> list[Table]:
    with reading(path, yaml.YAMLError):
        # The base loader leaves every scalar as text, so a column named `on` or `no` survives.
        whole = yaml.load(Text(path).read(), yaml.BaseLoader)
    reader = _Reader(path)
    whole = whole if isinstance(whole, dict) else {}
    tables = [reader.table(entry) for entry in reader.named(whole, "models", "seeds", "snapshots")]
    for source in reader.named(whole, "sources"):
        tables += [reader.table(t, _text(source, "name")) for t in reader.named(source, "tables")]
    if not any(table.columns for table in tables):
        raise InputError(f"{path}: lists no columns under dbt's `models`, `seeds` or `sources`")
    return tables

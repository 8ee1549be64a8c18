"""The mappings of a dbt file, any value of which may be missing or of the wrong kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from askalign.errors import InputError


@dataclass(frozen=True)
class Entry:
    # Its place, for messages.
    where: str
    fields: dict[str, Any]

    @property
    def name(self) -> str:
        return self.text("name")

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return " ".join(value.split()) if isinstance(value, str) else ""

    def texts(self, key: str) -> tuple[str, ...]:
        """None at all where a Jinja expression stands in place of the list."""
        items = self.fields.get(key)
        return tuple(i for i in items if isinstance(i, str)) if isinstance(items, list) else ()

    def child(self, key: str) -> Entry:
        value = self.fields.get(key)
        return Entry(self.where, value if isinstance(value, dict) else {})

    def setting(self, key: str) -> str:
        """dbt takes a setting by itself or under `config`."""
        return self.text(key) or self.child("config").text(key)

    def items(self, *keys: str) -> Iterator[Any]:
        for key in keys:
            if not isinstance(items := self.fields.get(key) or [], list):
                raise InputError(f"{self.where}: expected a list under `{key}`")
            yield from items

    def named(self, *keys: str) -> Iterator[Entry]:
        """The entries in the lists under `keys`, each of which must have a name."""
        for key in keys:
            for number, fields in enumerate(self.items(key), 1):
                if not isinstance(fields, dict) or not (name := Entry("", fields).name):
                    raise InputError(f"{self.where}: entry {number} under `{key}` has no name")
                yield Entry(f"{self.where}, {name[:80]}", fields)

"""Descriptions with their `doc()` calls filled in. No other Jinja is run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.files import Text

_JINJA = re.compile(r"\{\{[^{}]*+\}\}|\{%[^{}%]*+%\}|\{#[^{}#]*+#\}")
_DOC_CALL = re.compile(r"""\{\{-?\s*doc\((?:[^,()]*,)?\s*['"](\w+)['"]\s*\)\s*-?\}\}""")
_DOCS_TAG = re.compile(r"\{%-?\s*(?:docs\s+(\w+)|enddocs)\s*-?%\}")
# Where dbt looks for docs blocks, unless a project says otherwise, and where projects keep them.
_DOCS_FOLDERS = ("models", "seeds", "snapshots", "analyses", "macros", "docs")
# A block is a description, and a longer one would be repeated in every column that calls it.
_MAX_BLOCK = 10_000


class Descriptions:
    """The descriptions of the dbt file at `path`."""

    def __init__(self, path: Path) -> None:
        self._folder = path.resolve().parent
        # The Jinja that had to be left out.
        self.omitted: dict[str, None] = {}

    def filled(self, description: str) -> str:
        return " ".join(_JINJA.sub(self._value, description).split())

    def _value(self, jinja: re.Match[str]) -> str:
        if (call := _DOC_CALL.fullmatch(jinja[0])) and call[1] in self._blocks:
            return self._blocks[call[1]]
        self.omitted[jinja[0]] = None
        return ""

    def _markdown_files(self) -> Iterator[Path]:
        yield from self._folder.glob("*.md")
        folders = (self._folder, *self._folder.parents)
        if project := next((f for f in folders if (f / "dbt_project.yml").is_file()), None):
            for name in _DOCS_FOLDERS:
                yield from (project / name).rglob("*.md")

    @cached_property
    def _blocks(self) -> dict[str, str]:
        blocks = {}
        for path in sorted(set(self._markdown_files())):
            # A block in a file that cannot be read is noted as missing.
            with suppress(InputError):
                _, *parts = _DOCS_TAG.split(Text(path).read())
                for name, text in zip(parts[::2], parts[1::2], strict=True):
                    if name:
                        blocks[name] = _JINJA.sub("", text[:_MAX_BLOCK])
        return blocks

"""YAML as lists, dictionaries and text, so that a column named `on` or `no` survives."""

import re
from typing import Any

import yaml

from askalign.readers.files import reading

# Aliases can make a small file stand for a huge one. Sizes are counted in nodes, or in as many
# characters as take the same time to read.
MAX_NODES = 1_000_000
_CHARACTERS_A_NODE = 100
# Far above real use. libyaml's composer recurses in C, and crashes at some thousands.
MAX_NESTING = 200
_TAG = "tag:yaml.org,2002:"


class _TextLoader(yaml.CSafeLoader):
    """Resolves only nulls and merge keys. Every other scalar stays text, whatever its tag."""

    yaml_constructors = {_TAG + "null": lambda loader, node: None}  # noqa: RUF012
    yaml_implicit_resolvers = {}  # noqa: RUF012


_TextLoader.add_implicit_resolver(_TAG + "merge", re.compile("<<$"), "<")
_TextLoader.add_implicit_resolver(_TAG + "null", re.compile("(~|null)$"), "~n")


def _check_limits(text: str) -> None:
    """Measure a document from its events, before anything is built."""
    total = 0
    # The size behind each anchor, which is None until its collection ends.
    sizes: dict[str | None, int | None] = {}
    # For each open collection: its anchor, and the total before it.
    starts: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader=_TextLoader):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = size = 1 + len(event.value) // _CHARACTERS_A_NODE
            total += size
        elif isinstance(event, yaml.CollectionStartEvent):
            sizes[event.anchor] = None
            starts.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = starts.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.AliasEvent):
            if (aliased := sizes.get(event.anchor, 0)) is None:
                raise yaml.YAMLError(f"it is nested too deeply: `{event.anchor}` holds itself")
            total += aliased
        if len(starts) > MAX_NESTING:
            raise yaml.YAMLError(f"it is nested too deeply; the limit is {MAX_NESTING} levels")
        if total > MAX_NODES:
            raise yaml.YAMLError(f"it is over the limit of {MAX_NODES:,} values, counting aliases")


def load_yaml(where: object, text: str) -> dict[str, Any]:
    """The mapping that the document `text` holds, or an empty one. Messages call it `where`.

    >>> load_yaml("schema.yml", "{name: no, size: 1.0, tests: ~}")
    {'name': 'no', 'size': '1.0', 'tests': None}
    """
    with reading(where, yaml.YAMLError):
        _check_limits(text)
        whole = yaml.load(text, Loader=_TextLoader)
    return whole if isinstance(whole, dict) else {}

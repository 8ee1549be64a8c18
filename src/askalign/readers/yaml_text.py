"""YAML as lists, dictionaries and text, so that a column named `on` or `no` survives."""

import re
from functools import cache
from typing import Any

import yaml
from yaml._yaml import CParser
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.resolver import BaseResolver

from askalign.readers.files import reading

# Aliases can make a small file stand for a huge one. Sizes are counted in nodes, or in as many
# characters as take the same time to read.
MAX_NODES = 1_000_000
_CHARACTERS_A_NODE = 100
_TAG = "tag:yaml.org,2002:"


def _check(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise yaml.YAMLError(f"it is over the limit of {MAX_NODES:,} values, counting aliases")


class _Loader(Composer, SafeConstructor, BaseResolver):
    """libyaml's fast parser under Python's composer: libyaml's own crashes on deep nesting."""

    yaml_constructors = {_TAG + "null": lambda loader, node: None}  # noqa: RUF012

    def __init__(self, text: str) -> None:
        for base in (Composer, SafeConstructor, BaseResolver):
            base.__init__(self)
        parser = CParser(text)
        self.check_event, self.peek_event = parser.check_event, parser.peek_event
        self.get_event = parser.get_event
        self.composed = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        self.composed += 1
        _check(self.composed)
        return super().compose_node(parent, index)


_Loader.add_implicit_resolver(_TAG + "merge", re.compile("<<$"), "<")
_Loader.add_implicit_resolver(_TAG + "null", re.compile("(~|null)$"), "~n")


def load_yaml(where: object, text: str) -> dict[str, Any]:
    """The mapping that a document holds, or an empty one."""

    @cache
    def size(node: yaml.Node) -> int:
        if isinstance(node, yaml.MappingNode):
            return 1 + sum(size(key) + size(value) for key, value in node.value)
        if isinstance(node, yaml.SequenceNode):
            return 1 + sum(map(size, node.value))
        return 1 + len(node.value) // _CHARACTERS_A_NODE

    with reading(where, yaml.YAMLError):
        loader = _Loader(text)
        if not isinstance(root := loader.get_single_node(), yaml.MappingNode):
            return {}
        _check(size(root))
        whole: dict[str, Any] = loader.construct_document(root)
    return whole

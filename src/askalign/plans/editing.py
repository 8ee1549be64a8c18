"""Changing a YAML file in place, so that its comments and its layout survive."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import yaml

from askalign.plans.plan import UNDECIDED

type Keys = tuple[str, ...]
# The comment to put beside a new entry, by the keys that lead to it.
type Notes = Callable[[Keys], str]
type Splice = tuple[int, int, str]

WIDTH = 100
# YAML cannot hold a longer key on the line of its value.
_MAX_KEY = 1000
# Text that any YAML reader gives back as it stands, and that needs no quotes for being a number.
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)


def scalar(text: str | None) -> str:
    """A text on one line, quoted only if it has to be."""
    if text is None:
        return "null"
    if _WHOLE_NUMBER.fullmatch(text):
        return text
    for style in (None, '"') if text.isprintable() else ('"',):
        dumped = yaml.safe_dump(text, default_style=style, allow_unicode=True, width=float("inf"))
        dumped = dumped.removesuffix("...\n").removesuffix("\n")
        # Single quotes would double those of the SQL inside.
        if not (dumped.startswith("'") and "'" in text):
            break
    return dumped


def comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def entry_lines(keys: Keys, value: Any, notes: Notes, indent: int) -> Iterator[str]:
    """`key: value` and all below it, the first line without its indent."""
    key, note = scalar(keys[-1]), notes(keys)
    key = key if len(key) < _MAX_KEY else f"? {key}\n{' ' * indent}"
    if not isinstance(value, Mapping):
        flag = keys[-1] in ("distinct", "optional") and value == "true"
        key += ":" if value == "" else f": {value if flag else scalar(value)}"
    else:
        key += ":"
    yield f"{key}  {comment(note)}" if note else key
    for name, inner in value.items() if isinstance(value, Mapping) else ():
        lines = entry_lines((*keys, name), inner, notes, indent + 2)
        yield " " * (indent + 2) + next(lines)
        yield from lines


def edited(text: str, old: Mapping[str, Any], new: Mapping[str, Any], notes: Notes) -> str:
    """The text, which means `old`, changed only where `new` differs or has a hint to add."""
    text = text if text.endswith("\n") else text + "\n"
    root = yaml.compose(text, yaml.BaseLoader)
    assert isinstance(root, yaml.MappingNode)
    splices = list(_Editor(text, notes).splices(root, (), old, new))
    # From the end, so that earlier places stay put. Of two at one place, the first ends up first.
    for start, end, replacement in sorted(splices, key=lambda splice: splice[0])[::-1]:
        text = text[:start] + replacement + text[end:]
    return text


class _Editor:
    def __init__(self, text: str, notes: Notes) -> None:
        self.text, self.notes = text, notes

    def splices(
        self, node: yaml.MappingNode, keys: Keys, old: Mapping[str, Any], new: Mapping[str, Any]
    ) -> Iterator[Splice]:
        indent = node.value[0][0].start_mark.column
        for key, value in node.value:
            name, start, end = key.value, key.start_mark.index, self.end(value)
            if old.get(name, ...) == new.get(name, ...):
                if self.can_edit(value, old.get(name), old.get(name)):
                    yield from self.splices(value, (*keys, name), old[name], old[name])
                elif old.get(name) == UNDECIDED and end == value.end_mark.index:
                    note = self.notes((*keys, name))
                    yield end, end, f"  {comment(note)}" if note else ""
            elif name not in new:
                yield start - indent, end + 1, ""
            elif self.can_edit(value, old.get(name), new[name]):
                yield from self.splices(value, (*keys, name), old[name], new[name])
            else:
                lines = entry_lines((*keys, name), new[name], self.notes, indent)
                yield start, end, "\n".join(lines)
        there, end = {key.value for key, _ in node.value}, self.end(node) + 1
        for name, value in new.items():
            if name not in there and old.get(name, ...) != value:
                lines = entry_lines((*keys, name), value, self.notes, indent)
                yield end, end, " " * indent + "\n".join(lines) + "\n"

    def can_edit(self, node: yaml.Node, old: object, new: object) -> bool:
        """Whether the entries below a node can be changed one by one."""
        is_block = isinstance(node, yaml.MappingNode) and not node.flow_style
        if not (is_block and isinstance(old, Mapping) and isinstance(new, Mapping)):
            return False
        # A person may have said the same under other keys, such as `from` for `answer`.
        return old.keys() <= {key.value for key, _ in node.value}

    def end(self, node: yaml.Node) -> int:
        """Where the node's last line ends, with any comment on it."""
        while isinstance(node, yaml.MappingNode) and not node.flow_style:
            node = node.value[-1][1]
        return self.text.index("\n", node.end_mark.index - 1)

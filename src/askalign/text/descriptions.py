"""The part of a description that is about its own element."""

import re
from collections import defaultdict

from askalign.schema import Kind, LinkType, Schema

# No more of a description is read.
_LETTERS = 2000
_SENTENCE_END = re.compile(r"(?<=[.;])\s+")
_TOKEN = re.compile(r"\w+")


def focused(schema: Schema) -> dict[str, str]:
    """Descriptions by id. Where one paragraph serves several columns, each gets its own clause."""
    descriptions = {element.id: element.description[:_LETTERS] for element in schema}
    sharers = defaultdict(list)
    for column in schema:
        if column.kind is Kind.COLUMN and (tables := column.linked(LinkType.PARENT)):
            sharers[tables[0], column.description].append(column)
    for (_, text), columns in sharers.items():
        if len(columns) > 1:
            names = {column.id: column.label.casefold() for column in columns}
            clauses = _clauses(text[:_LETTERS], set(names.values()))
            descriptions |= {id: clauses[name] for id, name in names.items() if name in clauses}
    return descriptions


def _clauses(text: str, names: set[str]) -> dict[str, str]:
    """What follows each name's first mention; its whole sentence, if that is too little."""
    clauses: dict[str, str] = {}
    for sentence in _SENTENCE_END.split(text):
        named = [m for m in _TOKEN.finditer(sentence) if m[0].casefold() in names]
        for mention, end in zip(named, [*(m.start() for m in named[1:]), None], strict=False):
            clause = sentence[mention.end() : end]
            clauses.setdefault(
                mention[0].casefold(), clause if len(clause.split()) > 3 else sentence
            )
    return clauses

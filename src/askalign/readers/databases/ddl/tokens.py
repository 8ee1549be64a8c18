"""Tokens, in which all that a pair of brackets holds counts as one, and a cursor over them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(slots=True)
class Token:
    # `word`, `quoted`, `string`, `number`, `sign`, or `group` for brackets and their contents.
    kind: str
    # As written. For a group, only its opening bracket.
    sql: str
    # What to compare with keywords: a word in capitals, a sign or an opening bracket.
    key: str = ""
    # Without quotes and escapes.
    text: str = ""
    spaced: bool = False
    comment: str = ""
    inside: list[Token] = field(default_factory=list)

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def is_text(self) -> bool:
        """Several engines take double quotes for a string wherever a name makes no sense."""
        return self.kind == "string" or self.sql.startswith('"')


END = Token("end", "")


def unquoted(sql: str, *, backslashes: bool) -> str:
    """The text of a string or a quoted name.

    >>> unquoted("N'it''s'", backslashes=False), unquoted("[a b]", backslashes=False)
    ("it's", 'a b')
    """
    quote = sql[-1]
    if quote == "$":
        tag = sql.index("$", 1) + 1
        return sql[tag:-tag]
    if sql[0] in "qQ":
        return sql[3:-2]
    if backslashes and len(sql) >= 6 and sql[:3] == sql[-3:] == quote * 3:
        return sql[3:-3]
    text = sql[sql.index("'") + 1 if quote == "'" else 1 : -1]
    if (backslashes or sql[0] in "eE") and quote in "'\"":
        escape = rf"\\(.)|{quote}({quote})"
        return re.sub(escape, lambda m: m[2] or _ESCAPES.get(m[1], m[1]), text, flags=re.DOTALL)
    return text.replace(quote * 2, quote)


def to_sql(tokens: Sequence[Token]) -> str:
    """The tokens as written, on one line and without comments."""
    parts = []
    for token in tokens:
        parts.append(" " * token.spaced + token.sql)
        if token.kind == "group":
            parts += [to_sql(token.inside), {"(": ")", "[": "]"}.get(token.sql, ">")]
    return "".join(parts).lstrip()


def split(tokens: Sequence[Token], separator: str = ",") -> list[list[Token]]:
    """The non-empty runs of tokens between separators."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.key == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def unwrapped(tokens: Sequence[Token]) -> Sequence[Token]:
    """The tokens without round brackets that enclose them all."""
    while len(tokens) == 1 and tokens[0].key == "(":
        tokens = tokens[0].inside
    return tokens


class Identifier(NamedTuple):
    text: str = ""
    quoted: bool = True


class QualifiedName(NamedTuple):
    name: Identifier = Identifier()
    namespace: Identifier = Identifier()
    catalog: Identifier = Identifier()

    @classmethod
    def of(cls, parts: Sequence[Identifier]) -> QualifiedName:
        """From its parts in the order in which SQL writes them."""
        return cls(*parts[::-1][:3])


class Cursor:
    """A place in some tokens. Past the last it gives `END`, so a short statement cannot fail."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.position = 0

    def __bool__(self) -> bool:
        return self.position < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else END

    def next(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def rest(self) -> Sequence[Token]:
        return self.tokens[self.position :]

    def take(self, *phrases: str) -> str:
        """Pass the first of the phrases that stands here, and return it. `?` is any one token."""
        here = self.peek().key
        for phrase in phrases if here else ():
            if phrase.startswith(here):
                words = phrase.split()
                if all(word in ("?", self.peek(n).key) for n, word in enumerate(words)):
                    self.position += len(words)
                    return phrase
        return ""

    def seek(self, *phrases: str) -> str:
        """Pass everything up to and including the next of the phrases, and return it."""
        while self:
            if found := self.take(*phrases):
                return found
            self.position += 1
        return ""

    def group(self) -> list[Token]:
        """Pass the round brackets that stand here, if any, and return their contents."""
        return self.next().inside if self.peek().key == "(" else []

    def identifier(self) -> Identifier:
        token = self.next()
        name = Identifier(token.text, quoted=token.kind != "word")
        # BigQuery's projects have hyphens, and so do names that people type.
        while token.kind == "word" and not self.peek().spaced and self.take("-"):
            name = Identifier(f"{name.text}-{self.next().text}")
        return name

    def dotted(self) -> list[Identifier]:
        """The parts of a name such as `shop.client.id`."""
        parts = [self.identifier()]
        while self.take("."):
            parts.append(Identifier() if self.peek().key == "." else self.identifier())
        return parts

    def qualified_name(self) -> QualifiedName:
        # BigQuery quotes all parts together.
        if self.peek().sql.startswith("`") and self.peek(1).key != ".":
            return QualifiedName.of([*map(Identifier, self.next().text.split("."))])
        return QualifiedName.of(self.dotted())

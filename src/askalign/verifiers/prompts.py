"""How a question about one pair is put into words."""

import json
import textwrap
from dataclasses import dataclass
from typing import Protocol

from askalign.questions import Question
from askalign.schema import Element, Kind, Relation, Schema
from askalign.text.tokens import phrase

# The short prompt shows this many of a column's values.
EXAMPLES = 2
# Asked whether two terms are "broader" or "narrower", models answer by which was shown first.
# These words name the broader side instead, so that they read the same in either order.
RELATION_WORDS = {
    "exact": Relation.EXACT,
    "target-broader": Relation.BROADER,
    "source-broader": Relation.NARROWER,
    "related": Relation.RELATED,
}
RELATION_GUIDE = (
    "Relations: exact (same meaning), target-broader (the target includes the source, and more), "
    "source-broader (the source includes the target, and more), related (they overlap)."
)


class Prompt(Protocol):
    def __call__(self, question: Question, *, share_values: bool) -> str:
        """A yes/no question about one candidate. It holds cell values only if they are shared."""


def quote(text: str, limit: int = 120) -> str:
    """Users' text as one quoted string, which it cannot break out of."""
    words = " ".join(text.split())
    short = words if len(words) <= limit else textwrap.wrap(words[: 2 * limit], limit)[0] + "..."
    return json.dumps(short, ensure_ascii=False)


@dataclass(frozen=True)
class ShortPrompt:
    """The default for local models, chosen by what it told about doubtful pairs per token."""

    domain: str = ""

    def __call__(self, question: Question, *, share_values: bool) -> str:
        sides = (question.source, question.element), (question.target, question.candidates[0])
        if about_columns(question):
            noun, asked = "Column", "Do the two columns hold the same information?"
            details = [_content(element, share_values) for _, element in sides]
        else:
            noun, asked = "Term", "Do the two terms refer to exactly the same thing?"
            details = [_parent(schema, element) for schema, element in sides]
        lines = [f"Subject: {quote(self.domain)}"] if self.domain else []
        for number, ((_, element), detail) in enumerate(zip(sides, details, strict=True), 1):
            lines.append(f"{noun} {number}: {_name(element)}" + (f" ({detail})" if detail else ""))
        # Flan-T5 was taught to choose among options listed in just this way.
        return "\n".join([*lines, asked, "OPTIONS:", "- yes", "- no"])


def about_columns(question: Question) -> bool:
    return all(e.kind is Kind.COLUMN for e in (question.element, *question.candidates))


def _name(element: Element) -> str:
    return quote(phrase(element.label), 60)


def _content(column: Element, share_values: bool) -> str:
    if column.description:
        return quote(column.description, 90)
    examples = column.values.examples(EXAMPLES) if share_values else []
    return "e.g. " + ", ".join(quote(value, 20) for value in examples) if examples else ""


def _parent(schema: Schema, element: Element) -> str:
    parents = schema.parents(element)
    relation = "in" if element.kind is Kind.COLUMN else "a kind of"
    return f"{relation} {_name(parents[0])}" if parents else ""

"""Prompts with the parts of those in Prompt-Matcher and in He et al. (2023)."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from askalign.errors import InputError
from askalign.questions import Question
from askalign.schema import Element, Kind, Schema, shape
from askalign.verifiers.prompts import quote

_TIPS = (1, 2, 3, 4)
_VALUES = 3
_VALUE_LENGTH = 40
_NAMES = 3
_RELATIVES = 5

_TASK = "Do these attributes from two schemas mean the same?"
_REPLY = 'Answer yes or no, then your confidence from 0 to 1, as in "yes, 0.9".'


@dataclass(frozen=True)
class SemanticPrompt:
    """Prompt-Matcher's short prompt: the task, the two names and the form of the reply."""

    def __call__(self, question: Question, *, share_values: bool) -> str:
        attributes = [
            f"{side}: {' + '.join(quote(member.label) for member in members)}"
            for side, _, members in _sides(question)
        ]
        return "\n".join([_TASK, *attributes, _REPLY])


@dataclass(frozen=True)
class AbbreviationPrompt:
    """Prompt-Matcher's long prompt, which adds each attribute's first values and some tips.

    The tips: 1 names the domain, 2 says how names are shortened, 3 warns of a schema's name as a
    prefix, and 4 compares each side's values with the other's name.
    """

    domain: str = ""
    tips: Collection[int] = _TIPS

    def __post_init__(self) -> None:
        if not set(self.tips) <= set(_TIPS):
            raise InputError(f"tips {self.tips!r}: the tips are numbered 1, 2, 3 and 4")

    def __call__(self, question: Question, *, share_values: bool) -> str:
        sides = _sides(question)
        attributes = [
            f"{side}: {' + '.join(_with_values(member, share_values) for member in members)}"
            for side, _, members in sides
        ]
        prefixes = (_schema_name(schema, m) for _, schema, members in sides for m in members)
        tips = {
            # The paper, too, names the task when it knows no domain.
            1: f"The domain is {quote(self.domain) if self.domain else 'schema matching'}.",
            2: "An abbreviation takes its letters from the full name.",
            3: f"A name may start with its schema's name ({_listed(prefixes)}).",
            4: "A match is likely if one attribute's values suit the other's name.",
        }
        return "\n".join([_TASK, *attributes, *(tips[n] for n in _TIPS if n in self.tips), _REPLY])


@dataclass(frozen=True)
class ConceptPrompt:
    """He et al.'s prompt: the longest names and, as context, the parents and children."""

    context: bool = False

    def __call__(self, question: Question, *, share_values: bool) -> str:
        lines = ["Are these two concepts identical?"]
        for side, schema, members in _sides(question):
            lines.append(f"{side} names: {' + '.join(map(_longest_names, members))}")
            if self.context:
                for title, related in (("parents", schema.parents), ("children", schema.children)):
                    names = [relative.label for member in members for relative in related(member)]
                    if names:
                        lines.append(f"{side} {title}: {_listed(names, _RELATIVES)}")
        return "\n".join([*lines, "Answer yes or no."])


def _sides(question: Question) -> list[tuple[str, Schema, list[Element]]]:
    """Each side's title, schema and elements: a group's members, or else the element itself."""
    (candidate,) = question.candidates
    return [
        (side, schema, [schema[id] for id in element.members])
        for side, schema, element in (
            ("Source", question.source, question.element),
            ("Target", question.target, candidate),
        )
    ]


def _listed(texts: Iterable[str], most: int | None = None) -> str:
    return ", ".join(map(quote, islice(dict.fromkeys(texts), most)))


def _with_values(element: Element, share_values: bool) -> str:
    first = list(islice(filter(None, element.values.cells), _VALUES))
    if not first:
        return quote(element.label)
    if share_values:
        shown = "values: " + ", ".join(quote(value, _VALUE_LENGTH) for value in first)
    else:
        shown = "value shapes: " + _listed(map(shape, first))
    return f"{quote(element.label)} ({shown})"


def _schema_name(schema: Schema, element: Element) -> str:
    tables = (parent.label for parent in schema.parents(element) if parent.kind is Kind.TABLE)
    return next(tables, PurePath(schema.name).stem)


def _longest_names(element: Element) -> str:
    names = [name.text for name in element.names] or [element.label]
    return _listed(sorted(names, key=lambda name: (-len(name), name)), _NAMES)

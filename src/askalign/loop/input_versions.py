"""How today's inputs differ from those that a logged answer was given for."""

import hashlib
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from askalign.loop.log_file import Entry
from askalign.questions import Ids, Side
from askalign.schema import Element, Kind, LinkType, Schema, group_members

# An input under another name is a new version of the old one if it keeps this share of the
# elements. Two suppliers' files share `date` and `amount`, but seldom this much.
MIN_SHARE_KEPT = 0.75
# Names that libraries and readers give to columns that have none.
_PLACEHOLDER = re.compile(r"\W*((column|col|field|unnamed|_c)[\W_]*\d+|\d{0,2})\W*", re.I)

# The digest of each id's names and description.
type Wordings = Mapping[str, str]


def digest(text: str, size: int = 12) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()


class Inputs:
    """Today's two inputs, as the log knows them: by digests, never by their values."""

    def __init__(self, source: Schema, target: Schema) -> None:
        self.schemas = source, target
        self.origins = [digest(schema.origin, 8) for schema in self.schemas]

    @cached_property
    def wordings(self) -> list[Wordings]:
        return [{element.id: _wording(element) for element in schema} for schema in self.schemas]

    @cached_property
    def digest(self) -> str:
        sides = zip(self.schemas, self.wordings, strict=True)
        return digest(repr([sorted((e.id, w[e.id], _content(e)) for e in s) for s, w in sides]))

    @cached_property
    def _places(self) -> list[dict[str, str]]:
        return [dict(_places(schema)) for schema in self.schemas]

    def place(self, pair: Ids) -> str:
        """What must stay the same for these ids to mean the same columns; "" if names tell."""
        return "".join(
            places.get(member, "")
            for places, id in zip(self._places, pair, strict=True)
            for member in group_members(id) or [id]
        )


@dataclass(frozen=True, eq=False)
class InputVersion:
    """The inputs as they were at some point of the log."""

    today: Inputs
    wordings: tuple[Wordings, Wordings] = ({}, {})
    # Logs of version 1 do not say.
    origins: tuple[str | None, str | None] = (None, None)

    def after(self, entry: Entry) -> InputVersion:
        """The version that an `elements` line describes."""
        source, target = (
            {
                id: wording
                for id, wording in (self.wordings[side] | entry["elements"][_name(side)]).items()
                if wording
            }
            for side in Side
        )
        first, second = entry.get("origins", self.origins)
        return InputVersion(self.today, (source, target), (first, second))

    def entry_for_today(self) -> Entry | None:
        """The `elements` line that leads from this version to today's, if they differ."""
        changes = {_name(side): self._changes(side) for side in Side}
        if any(changes.values()) or list(self.origins) != self.today.origins:
            return {"elements": changes, "origins": self.today.origins}
        return None

    def _changes(self, side: Side) -> dict[str, str | None]:
        was, now = self.wordings[side], self.today.wordings[side]
        ids = sorted(was.keys() | now.keys())
        return {id: now.get(id) for id in ids if now.get(id) != was.get(id)}

    @cached_property
    def unchanged(self) -> list[set[str]]:
        """For each side, the ids whose names and description are still the same."""
        return [
            {id for id, wording in was.items() if now.get(id) == wording}
            for was, now in zip(self.wordings, self.today.wordings, strict=True)
        ]

    def reworded(self, pair: Ids) -> bool:
        return any(
            id in self.wordings[side] and id not in self.unchanged[side]
            for side, id in zip(Side, pair, strict=True)
        )

    @cached_property
    def same_job(self) -> bool:
        """False if an input was another source altogether, whose decisions must not bind."""
        return all(map(self._same_input, Side))

    def _same_input(self, side: Side) -> bool:
        if self.origins[side] in (None, self.today.origins[side]):
            return True
        was, now = self.wordings[side], self.today.wordings[side]
        kept, most = len(was.keys() & now.keys()), max(len(was), len(now))
        # Even the smallest table may lose a column and gain one.
        return kept >= MIN_SHARE_KEPT * most or kept == most - 1 > 1

    def notes(self) -> Iterator[str]:
        for side, schema in zip(Side, self.today.schemas, strict=True):
            before = self.wordings[side]
            groups: dict[str, list[str]] = {"added": [], "changed": [], "dropped": []}
            for id, wording in self._changes(side).items() if before else ():
                change = "dropped" if wording is None else "changed" if id in before else "added"
                groups[change].append(schema[id].title if wording else id)
            if parts := [
                f"{change} {len(ids):,} ({_some(ids)})" for change, ids in groups.items() if ids
            ]:
                yield f"Since the last run, the {_name(side)} has {'; '.join(parts)}."


def _some(ids: list[str]) -> str:
    return textwrap.shorten(", ".join(ids), 300, placeholder=" ...")


def _name(side: Side) -> str:
    return side.name.lower()


def _wording(element: Element) -> str:
    return digest("\n".join([*sorted(name.text for name in element.names), element.description]), 4)


def _content(element: Element) -> str:
    """Everything else that can change a result."""
    flags = [element.type, str(element.matchable), *sorted(map(" ".join, element.links))]
    return "\n".join(flags + sorted(element.values.counts))


def _places(schema: Schema) -> Iterator[tuple[str, str]]:
    """A repeated header is known only by its neighbours, and a nameless column by its values."""
    tables: dict[str, list[Element]] = {}
    for element in schema:
        if element.kind is Kind.COLUMN and not element.linked(LinkType.MEMBER):
            tables.setdefault("".join(element.linked(LinkType.PARENT)), []).append(element)
    for columns in tables.values():
        labels = [column.label for column in columns]
        counts, layout = Counter(labels), digest(repr(labels), 4)
        for column in columns:
            if _PLACEHOLDER.fullmatch(column.label) and not column.description:
                yield column.id, digest(layout + _content(column), 4)
            elif counts[column.label] > 1:
                yield column.id, layout

"""Pairs that users give, as mapping files or from Python, placed among the inputs' elements."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from askalign.alignment import Alignment, Correspondence, Pair
from askalign.errors import InputError
from askalign.questions import NO_PARTNER, Ids
from askalign.readers.mappings.contents import Mention
from askalign.readers.mappings.names import Finder
from askalign.schema import Relation, Schema, with_named_groups
lazy from askalign.readers.mappings.files import File, read_contents

__all__ = ["File", "Ids", "MappingSet", "Pairs", "equivalences", "name_pairs"]

type Pairs = File | Alignment | Iterable[Correspondence | Pair | Ids]

# As many as fit a message of a line or two.
MAX_PAIRS_NAMED = 5


class MappingSet(NamedTuple):
    """The rows of one mapping, with ids as its author wrote them."""

    name: str
    rows: list[Correspondence]
    mentions: Sequence[Mention] = ()
    prefixes: Mapping[str, str] = MappingProxyType({})

    @classmethod
    def read(
        cls,
        pairs: Pairs,
        name: str = "",
        reader: Callable[[Path], list[Correspondence]] | None = None,
    ) -> MappingSet:
        """A file keeps its name as it was given; anything else is called `name`."""
        if not isinstance(pairs, str | os.PathLike):
            return cls(name, [_correspondence(pair) for pair in pairs])
        if reader:
            return cls(os.fspath(pairs), reader(Path(pairs)))
        return cls(os.fspath(pairs), *read_contents(Path(pairs)))

    def resolve(self, source: Schema, target: Schema) -> list[Correspondence]:
        """Every row, under the inputs' own ids where they have the element.

        Raises InputError if a reviewer typed a name that fits no one element, or changed a label
        and not its id.
        """
        finders = Finder(source, self.prefixes), Finder(target, self.prefixes)
        typed: tuple[dict[str, str], ...] = {}, {}
        for mention in self.mentions:
            if mention.id:
                finders[mention.side].check_label(mention)
            elif mention.decided:
                typed[mention.side][mention.label] = finders[mention.side].typed(mention)
        return [
            row._replace(
                source=typed[0].get(row.source) or finders[0].by_id(row.source),
                target=typed[1].get(row.target) or finders[1].by_id(row.target),
            )
            for row in self.rows
        ]

    def place(self, source: Schema, target: Schema) -> tuple[list[Correspondence], list[str]]:
        """The resolved rows whose elements exist, and a note of any others.

        Rows of every relation are kept, and so are those with NO_PARTNER at one end.
        """
        resolved = self.resolve(source, target)
        source, target = with_named_groups(source, target, [row[:2] for row in resolved])
        rows, lacking = [], []
        for row in resolved:
            if _has(source, row.source) and _has(target, row.target):
                rows.append(row)
            else:
                lacking.append((row.source, row.target))
        if lacking and not rows:
            swapped = any(
                _has(target, target.resolve(s)) and _has(source, source.resolve(t))
                for s, t in lacking
            )
            cause = "source and target look swapped" if swapped else "is it from another job?"
            raise InputError(
                f"{self.name}: the inputs lack its pairs ({name_pairs(lacking)}): {cause}"
            )
        note = f"{Path(self.name).name}: left out what the inputs lack: {name_pairs(lacking)}."
        return rows, [note] if lacking else []


def _has(schema: Schema, id: str) -> bool:
    return id == NO_PARTNER or id in schema


def _correspondence(pair: Correspondence | Pair | Ids) -> Correspondence:
    if isinstance(pair, Pair):
        return Correspondence(
            pair.source,
            pair.target,
            match=pair.chosen,
            probability=pair.probability,
            predicted=True,
            relation=pair.relation,
        )
    return Correspondence(*pair)


def equivalences(rows: Iterable[Correspondence]) -> list[Ids]:
    """The pairs that the rows say mean the same.

    >>> saw = Correspondence("saw", "tool", relation=Relation.BROADER)
    >>> equivalences([Correspondence("zip", "postcode"), saw, Correspondence("fax", NO_PARTNER)])
    [('zip', 'postcode')]
    """
    return [
        (row.source, row.target)
        for row in rows
        if row.match and row.relation == Relation.EXACT and row.source and row.target
    ]


def name_pairs(pairs: Sequence[Ids]) -> str:
    """The first few pairs, for a message."""
    named = (f"{s or '(none)'} = {t or '(none)'}" for s, t in pairs[:MAX_PAIRS_NAMED])
    more = len(pairs) - MAX_PAIRS_NAMED
    return ", ".join(named) + (f" and {more:,} more" if more > 0 else "")

"""Pairs that users give, as mapping files or from Python, placed among the inputs' elements."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from askalign.alignment import Alignment, Correspondence, Pair
from askalign.errors import InputError
from askalign.readers import read_mapping
from askalign.schema import Schema, with_named_groups

File = str | os.PathLike[str]
Ids = tuple[str, str]
Pairs = File | Alignment | Iterable[Correspondence | Pair | Ids]

_LISTED = 5


class Given(NamedTuple):
    name: str
    rows: list[Correspondence]

    @classmethod
    def read(
        cls, pairs: Pairs, name: str, reader: Callable[[Path], list[Correspondence]] = read_mapping
    ) -> Given:
        """A file keeps its name as it was given; anything else is called `name`."""
        if isinstance(pairs, str | os.PathLike):
            return cls(os.fspath(pairs), reader(Path(pairs)))
        return cls(name, list(map(_row, pairs)))

    def place(self, source: Schema, target: Schema) -> tuple[list[Correspondence], list[str]]:
        """The rows whose elements exist, under their exact ids, and a note of any others."""
        pairs = [(source.resolve(row.source), target.resolve(row.target)) for row in self.rows]
        source, target = with_named_groups(source, target, pairs)
        rows, strangers = [], []
        for row, (s, t) in zip(self.rows, pairs, strict=True):
            if s in source and t in target:
                rows.append(row._replace(source=s, target=t))
            else:
                strangers.append((s, t))
        if strangers and not rows:
            swapped = any(
                target.resolve(s) in target and source.resolve(t) in source for s, t in strangers
            )
            cause = "source and target look swapped" if swapped else "is it from another job?"
            raise InputError(
                f"{self.name}: the inputs lack its pairs ({listed(strangers)}): {cause}"
            )
        note = f"{Path(self.name).name}: left out what the inputs lack: {listed(strangers)}."
        return rows, [note] if strangers else []


def _row(pair: Correspondence | Pair | Ids) -> Correspondence:
    if isinstance(pair, Pair):
        return Correspondence(pair.source, pair.target, pair.chosen, pair.probability, True)
    return Correspondence(*pair)


def listed(pairs: Sequence[Ids]) -> str:
    shown = ", ".join(f"{source} = {target}" for source, target in pairs[:_LISTED])
    return shown + (f" and {len(pairs) - _LISTED:,} more" if len(pairs) > _LISTED else "")

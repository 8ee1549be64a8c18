"""What every proposer gives the loop."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from askalign.inference.belief import Belief
from askalign.readers.mappings.given import Ids
from askalign.schema import Schema
from askalign.support.arrays import Floats, Mask


@dataclass(frozen=True)
class Proposal:
    # These hold any groups of columns that the pairs name.
    source: Schema
    target: Schema
    pairs: list[Ids]
    belief: Belief
    contributions: dict[str, Floats]
    # The pairs to ask about and report. Any others only compete with them.
    listed: Mask
    notes: tuple[str, ...] = ()
    # Indexed [pair, relation]: how likely each relation is if the pair is linked at all. None in a
    # job that looks for equivalences only.
    relations: Floats | None = None


# Takes the two inputs and the pairs that people have decided.
Proposer = Callable[[Schema, Schema, Collection[Ids]], Proposal]

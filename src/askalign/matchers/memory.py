"""What people confirmed in earlier jobs against the same target, as evidence for this one."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from askalign.matchers.clues import Clue
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.vectors import group_max
from askalign.questions import Ids
from askalign.schema import group_members
from askalign.support.arrays import Floats, Ints
from askalign.text.lexicon import lexicon
from askalign.text.tokens import phrase, split

MEMORY = "earlier jobs"
# Names with a lower cosine are not taken for one another. Above it, a clue's strength rises to 1.
_MIN_COSINE = 0.7
# A clue this strong is from the very same name.
_SAME_NAME = 0.99


def remembered(profiles: Profiles, confirmed: Collection[Ids]) -> Clue:
    """Sources that are named like an earlier source of some target."""
    index, embed = profiles.index, profiles.embeddings.embed
    known = _known(index, confirmed)
    sources = index.sides[0][index.matchable[index.sides[0]]]
    earlier = embed([_name(name) for name, _ in known])
    # An earlier id may or may not begin with its table.
    cosines = np.max(
        [
            embed([_name(getattr(index.elements[at], form)) for at in sources]) @ earlier.T
            for form in ("id", "label")
        ],
        axis=0,
    )
    strengths = np.clip((cosines - _MIN_COSINE) / (1 - _MIN_COSINE), 0, 1) ** 2
    source, which = np.nonzero(strengths)
    targets, strengths = np.array([t for _, t in known], int)[which], strengths[source, which]
    # `Posted date` is like an earlier `Date`, which says nothing once `Date` itself is here.
    nearest = strengths == group_max(strengths, targets, len(index))[targets]
    nearest |= strengths > _SAME_NAME
    ends = np.stack([sources[source], targets])
    return Clue(MEMORY, ends[:, nearest], strengths[nearest], penalty=0)


def usage(index: ElementIndex, confirmed: Collection[Ids], ends: Ints) -> Floats:
    """Log-odds against the targets that job after job has left unfilled."""
    uses = Counter(target for _, target in _known(index, confirmed))
    jobs = uses.total() / max(len(uses), 1)
    against: Floats = -np.log(max(jobs, 1)) * ~np.isin(ends[1], list(uses))
    return against


def _known(index: ElementIndex, confirmed: Collection[Ids]) -> list[tuple[str, int]]:
    """Each earlier source, with the number of its target, if this job has that."""
    numbers, target = index.numbers[1], index.schemas[1]
    resolved = ((source, target.resolve(id)) for source, id in confirmed)
    return [
        (member, numbers[id])
        for source, id in resolved
        if id in numbers and target[id].matchable
        for member in group_members(source) or [source]
    ]


def _name(id: str) -> str:
    return " ".join(lexicon().spelt_out(split(phrase(id))))

"""How well a result agrees with a reference."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from statistics import fmean

from askalign.alignment import Alignment, Correspondence
from askalign.schema import group_members

HITS_AT = (1, 3, 5, 10)
# Most candidates are plainly wrong, and would make any result look well calibrated.
_CALIBRATED_ABOVE = 0.05
_BINS = 10

# An element as the set of its members: one id, unless it is a group.
_Members = frozenset[str]
_Key = tuple[_Members, _Members]


@dataclass(frozen=True)
class Scores:
    """Counts of pairs, and what follows from them. What cannot be measured is None or empty."""

    correct: int
    found: int
    expected: int
    # Over the reference's sources: for each k, the share with a true target among their best k.
    hits: Mapping[int, float] = field(default_factory=dict)
    mrr: float | None = None
    # Of the result's sources that have no true target, the share for which nothing is chosen.
    rejection_rate: float | None = None
    calibration_error: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.expected if self.expected else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.found + self.expected) if self.correct else 0.0


def evaluate(
    result: Iterable[Correspondence] | Alignment, reference: Iterable[Correspondence]
) -> Scores:
    """Score a result. Pairs that the reference leaves open count neither way.

    Against a reference that matches no groups, a group counts as its members' pairs.
    """
    members = cache(lambda id: frozenset(group_members(id) or [id]))
    cells = [((members(cell.source), members(cell.target)), cell.match) for cell in reference]
    true = {key for key, match in cells if match}
    left_open = {key for key, match in cells if match is None} - true
    grouped = any(len(side) > 1 for key in true for side in key)
    alignment = result if isinstance(result, Alignment) else None
    rows = (
        ((p.source, p.target, p.chosen, p.probability) for p in result.candidates)
        if isinstance(result, Alignment)
        else (row[:4] for row in result)
    )

    listed: set[_Key] = set()
    chosen: set[_Key] = set()
    probabilities: dict[_Key, float] = {}
    for source, target, match, probability in rows:
        whole = members(source), members(target)
        split = not grouped and len(whole[0]) + len(whole[1]) > 2 and whole not in left_open
        for key in _member_pairs(whole) if split else [whole]:
            if key in left_open:
                continue
            listed.add(key)
            if match:
                chosen.add(key)
            if probability is not None:
                probabilities[key] = max(probability, probabilities.get(key, 0.0))

    # A pair that somebody decided without giving a probability ranks first or last.
    scores = {key: probabilities.get(key, float(key in chosen)) for key in listed}
    ranks = _ranks(scores, true) if probabilities else []
    # A list of chosen pairs does not show which sources were rejected.
    shows_rejections = alignment is not None or listed != chosen
    return Scores(
        correct=len(chosen & true),
        found=len(chosen),
        expected=len(true),
        hits={
            k: fmean(sum(chance for at, chance in rank.items() if at <= k) for rank in ranks)
            for k in HITS_AT
            if ranks
        },
        mrr=fmean(sum(chance / at for at, chance in rank.items()) for rank in ranks)
        if ranks
        else None,
        rejection_rate=_rejection_rate(listed, chosen, true) if shows_rejections else None,
        calibration_error=_calibration_error(probabilities, true),
        notes=tuple(_notes(alignment, listed, chosen, true)),
    )


def _member_pairs(key: _Key) -> list[_Key]:
    return [(frozenset([source]), frozenset([target])) for source, target in product(*key)]


def _ranks(scores: Mapping[_Key, float], true: Collection[_Key]) -> list[dict[int, float]]:
    """For each source, the chance of each rank of its best true target, if ties are shuffled."""
    right: dict[_Members, list[float]] = {source: [] for source, _ in true}
    wrong: dict[_Members, list[float]] = defaultdict(list)
    for key, score in scores.items():
        (right if key in true else wrong)[key[0]].append(score)

    ranks = []
    for source, found in right.items():
        chances = {}
        if found:
            best = max(found)
            ahead = sum(score > best for score in wrong[source])
            tied_right, tied_wrong = found.count(best), wrong[source].count(best)
            unseen = 1.0
            for drawn in range(tied_wrong + 1):
                chance = unseen * tied_right / (tied_right + tied_wrong - drawn)
                chances[ahead + drawn + 1] = chance
                unseen -= chance
        ranks.append(chances)
    return ranks


def _rejection_rate(listed: set[_Key], chosen: set[_Key], true: set[_Key]) -> float | None:
    matched = {id for source, _ in true for id in source}
    unmatched = {id for source, _ in listed for id in source} - matched
    accepted = {id for source, _ in chosen for id in source}
    return len(unmatched - accepted) / len(unmatched) if unmatched else None


def _calibration_error(probabilities: Mapping[_Key, float], true: Container[_Key]) -> float | None:
    """The gap between probability and share of true pairs, averaged over bins of equal width."""
    gaps: dict[int, list[float]] = defaultdict(list)
    for key, probability in probabilities.items():
        if probability > _CALIBRATED_ABOVE:
            gaps[min(int(probability * _BINS), _BINS - 1)].append(probability - (key in true))
    if not gaps:
        return None
    return fmean([abs(fmean(gap)) for gap in gaps.values()], [len(gap) for gap in gaps.values()])


def _notes(
    alignment: Alignment | None, listed: set[_Key], chosen: set[_Key], true: set[_Key]
) -> list[str]:
    if not true:
        return ["The reference holds no matches."]
    wanted = [{id for key in true for id in key[side]} for side in (0, 1)]
    if alignment is None:
        known = [{id for key in listed for id in key[side]} for side in (0, 1)]
    else:
        known = [{e.id for e in schema} for schema in (alignment.source, alignment.target)]

    def fit(sources: set[str], targets: set[str], pairs: set[_Key]) -> tuple[int, int]:
        return len(pairs & chosen), len(sources & known[0]) + len(targets & known[1])

    if fit(wanted[1], wanted[0], {(t, s) for s, t in true}) > fit(wanted[0], wanted[1], true):
        return ["The reference looks swapped: it fits better with source and target exchanged."]

    notes = []
    for side, ids, present in zip(("source", "target"), wanted, known, strict=True):
        unknown = ids - present
        if alignment is not None and unknown:
            notes.append(
                f"The {side} lacks {len(unknown):,} of the reference's {len(ids):,} {side} ids, "
                f"such as {min(unknown)!r}."
            )
        # A file need not list every element, so only a complete miss is telling.
        elif present and unknown == ids:
            notes.append(
                f"None of the reference's {side} ids is in the result: the reference has "
                f"{min(ids)!r}, for example, and the result {min(present)!r}."
            )
    return notes

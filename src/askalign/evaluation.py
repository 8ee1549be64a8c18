"""How well a result agrees with a reference."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from statistics import fmean

from askalign.alignment import Alignment, Correspondence
from askalign.questions import NO_PARTNER
from askalign.schema import Relation, group_members

HITS_AT = (1, 3, 5, 10)
# Most candidates are plainly wrong, and would make any result look well calibrated.
MIN_CALIBRATED_PROBABILITY = 0.05
CALIBRATION_BINS = 10

# An element as the set of its members: one id, unless it is a group.
type _Members = frozenset[str]
type _Key = tuple[_Members, _Members]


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
    # These three need a reference with relations. A source's best link is its likeliest chosen one.
    # Of the sources that the reference covers, the share whose best link is a curated one.
    best_link_accuracy: float | None = None
    # Of those links, the share with the right relation. Links curated as `related` are left out.
    relation_accuracy: float | None = None
    best_link_calibration_error: float | None = None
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
    """Score a result against a reference.

    Precision, recall and ranking count equivalences only. If the reference has links of other
    relations, each source's best link is scored as well. Pairs that the reference leaves open
    count neither way. If it matches no groups, a group counts as its members' pairs.

    Args:
        result: What a job returned, or the rows of a mapping file.
        reference: The rows of the right mapping, as from `read_mapping`.

    >>> found = [Correspondence("zip", "postcode"), Correspondence("fax", "phone")]
    >>> scores = evaluate(found, [Correspondence("zip", "postcode")])
    >>> scores.precision, scores.recall
    (0.5, 1.0)
    """
    alignment = result if isinstance(result, Alignment) else None
    rows = _rows(result) if isinstance(result, Alignment) else list(result)
    curated = list(reference)
    scores = _score_equivalences(_exact(rows), _exact(curated), alignment)
    if all(row.relation == Relation.EXACT for row in curated if row.match):
        return scores
    notes = scores.notes if scores.expected else ()
    return _with_best_links(replace(scores, notes=notes), rows, curated)


def _rows(alignment: Alignment) -> list[Correspondence]:
    return [
        Correspondence(
            pair.source, pair.target, pair.chosen, pair.probability, relation=pair.relation
        )
        for pair in alignment.candidates
    ]


def _exact(rows: Iterable[Correspondence]) -> list[Correspondence]:
    """The rows that speak of an equivalence between two elements."""
    return [row for row in rows if row.relation == Relation.EXACT and row.source and row.target]


def _with_best_links(
    scores: Scores, rows: Iterable[Correspondence], reference: Iterable[Correspondence]
) -> Scores:
    # For each covered source, the curated relations of each of its targets.
    curated: dict[str, dict[str, set[Relation]]] = defaultdict(lambda: defaultdict(set))
    for row in reference:
        if row.match and row.source:
            curated[row.source][row.target].add(row.relation)
    best: dict[str, Correspondence] = {}
    chosen = (row for row in rows if row.match and row.target and row.source in curated)
    for row in sorted(chosen, key=lambda row: row.probability or 1, reverse=True):
        best.setdefault(row.source, row)

    right = {source for source, row in best.items() if row.target in curated[source]}
    unlinked = sum(NO_PARTNER in curated[source] for source in curated.keys() - best.keys())
    relations = [(best[source].relation, curated[source][best[source].target]) for source in right]
    agreed = [given in wanted for given, wanted in relations if wanted != {Relation.RELATED}]
    return replace(
        scores,
        best_link_accuracy=(len(right) + unlinked) / len(curated) if curated else None,
        relation_accuracy=fmean(agreed) if agreed else None,
        best_link_calibration_error=_calibration_error(
            (row.probability, source in right)
            for source, row in best.items()
            if row.probability is not None
        ),
    )


def _score_equivalences(
    rows: Iterable[Correspondence], reference: Iterable[Correspondence], alignment: Alignment | None
) -> Scores:
    members = cache(lambda id: frozenset(group_members(id) or [id]))
    cells = [((members(cell.source), members(cell.target)), cell.match) for cell in reference]
    true = {key for key, match in cells if match}
    left_open = {key for key, match in cells if match is None} - true
    grouped = any(len(side) > 1 for key in true for side in key)

    candidates: set[_Key] = set()
    chosen: set[_Key] = set()
    probabilities: dict[_Key, float] = {}
    for source, target, match, probability, *_ in rows:
        whole = members(source), members(target)
        split = not grouped and len(whole[0]) + len(whole[1]) > 2 and whole not in left_open
        for key in _member_pairs(whole) if split else [whole]:
            if key in left_open:
                continue
            candidates.add(key)
            if match:
                chosen.add(key)
            if probability is not None:
                probabilities[key] = max(probability, probabilities.get(key, 0.0))

    # A pair that somebody decided without giving a probability ranks first or last.
    scores = {key: probabilities.get(key, float(key in chosen)) for key in candidates}
    ranks = _ranks(scores, true) if probabilities else []
    # A list of chosen pairs does not show which sources were rejected.
    shows_rejections = alignment is not None or candidates != chosen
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
        rejection_rate=_rejection_rate(candidates, chosen, true) if shows_rejections else None,
        calibration_error=_calibration_error(
            (probability, key in true)
            for key, probability in probabilities.items()
            if probability > MIN_CALIBRATED_PROBABILITY
        ),
        notes=tuple(_notes(alignment, candidates, chosen, true)),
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


def _rejection_rate(candidates: set[_Key], chosen: set[_Key], true: set[_Key]) -> float | None:
    matched = {id for source, _ in true for id in source}
    unmatched = {id for source, _ in candidates for id in source} - matched
    accepted = {id for source, _ in chosen for id in source}
    return len(unmatched - accepted) / len(unmatched) if unmatched else None


def _calibration_error(outcomes: Iterable[tuple[float, bool]]) -> float | None:
    """The gap between probability and share of true pairs, averaged over bins of equal width."""
    gaps: dict[int, list[float]] = defaultdict(list)
    for probability, true in outcomes:
        bin = min(int(probability * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        gaps[bin].append(probability - true)
    if not gaps:
        return None
    return fmean([abs(fmean(gap)) for gap in gaps.values()], [len(gap) for gap in gaps.values()])


def _notes(
    alignment: Alignment | None, candidates: set[_Key], chosen: set[_Key], true: set[_Key]
) -> list[str]:
    if not true:
        return ["The reference holds no matches."]
    wanted = [{id for key in true for id in key[side]} for side in (0, 1)]
    if alignment is None:
        known = [{id for key in candidates for id in key[side]} for side in (0, 1)]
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

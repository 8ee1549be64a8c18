"""Which elements to ask a person about, and finding a partner that was not suggested."""

import numpy as np
lazy from rapidfuzz import fuzz, process

from askalign.loop.posterior import Posterior
from askalign.questions import PartnerQuestion, Side
from askalign.schema import Element, LinkType, Schema
from askalign.support.arrays import Mask
from askalign.text.tokens import phrase

# An element is worth a question while this many errors are expected of it.
MIN_EXPECTED_ERRORS = 0.02
# Smaller doubts add up. They are asked about too, until only this share of the pairs is missed.
MAX_MISSED_SHARE, MIN_THOROUGH_ERRORS = 0.01, 0.002
# This few elements without a partner are soon looked through, however sure the prior is of them.
FEW_LEFTOVERS = 20
# Of 100. Below it, a name has little to do with what was typed.
MIN_SEARCH_SCORE = 70


def most_doubtful(
    posterior: Posterior, *, count: int, sides: tuple[Side, ...], skipped: list[Mask]
) -> list[tuple[Side, int]]:
    """The elements whose answers remove the most expected errors, times how much each is used."""
    proposal = posterior.proposal
    errors = posterior.errors * posterior.undecided
    missed = (errors * ~posterior.chosen).sum() + posterior.unlisted[Side.SOURCE].sum()
    thorough = missed > MAX_MISSED_SHARE * posterior.probabilities.sum()
    free = [~posterior.complete[side] & ~skipped[side] for side in Side]
    # The members of a chosen group are asked about as that group.
    for pair in (pair for pair in proposal.groups if posterior.chosen[pair]):
        for side, element in zip(Side, proposal.elements(pair), strict=True):
            free[side][[proposal.numbers[side][id] for id in element.linked(LinkType.MEMBER)]] = (
                False
            )
    leftovers = _leftovers(posterior, sides)
    picked: list[tuple[Side, int]] = []
    while len(picked) < count:
        best = []
        for side in sides:
            expected = (proposal.per_element(side, errors) + posterior.unlisted[side]) * free[side]
            worth = expected * (
                expected >= (MIN_THOROUGH_ERRORS if thorough else MIN_EXPECTED_ERRORS)
            )
            worth = np.maximum(worth, 1e-9 * (leftovers[side] & free[side]))
            worth *= proposal.frequencies if side is Side.SOURCE else 1
            best.append((worth.max(), side, int(worth.argmax())))
        worth, side, number = max(best, key=lambda one: one[0])
        if not worth:
            break
        picked.append((side, number))
        free[side][number] = False
        errors = errors * (proposal.ends[side] != number)
    return picked


def _leftovers(posterior: Posterior, sides: tuple[Side, ...]) -> list[Mask]:
    """The unanswered elements without a partner, on the side that has fewest, if those are few."""
    proposal = posterior.proposal
    found = []
    for side in Side:
        lonely = proposal.singles[side] & ~posterior.complete[side]
        lonely &= proposal.per_element(side, posterior.chosen) == 0
        for pair, members in proposal.groups.items():
            lonely[[proposal.numbers[side][ids[side]] for ids in members]] &= ~posterior.chosen[
                pair
            ]
        found.append(lonely)
    fewest = min(sides, key=lambda side: found[side].sum())
    wanted = proposal.open_ended and found[fewest].sum() <= FEW_LEFTOVERS
    return [found[side] & (wanted and side is fewest) for side in Side]


def partner_question(
    posterior: Posterior, side: Side, number: int, candidates: int
) -> PartnerQuestion:
    """With the element's likeliest partners, less those that a person has ruled out."""
    proposal, log_odds = posterior.proposal, posterior.belief.log_odds
    pairs = np.flatnonzero(
        (proposal.ends[side] == number) & proposal.in_scope & (log_odds > -np.inf)
    )
    pairs = pairs[np.argsort(-log_odds[pairs], kind="stable")][:candidates]
    return PartnerQuestion(
        element=proposal.schemas[side].elements[number],
        side=side,
        candidates=tuple(proposal.elements(pair)[1 - side] for pair in pairs.tolist()),
        probabilities=tuple(posterior.probabilities[pairs].tolist()),
    )


class Search:
    """Finds one schema's elements by any name or id, or a word of the description."""

    def __init__(self, schema: Schema) -> None:
        self._elements = [e for e in schema if e.matchable and not e.linked(LinkType.MEMBER)]
        self._names = [
            [phrase(text) for text in (e.title, *(name.text for name in e.names))]
            for e in self._elements
        ]
        self._texts = [
            " ".join([*names, e.id.lower(), e.description.lower()])
            for e, names in zip(self._elements, self._names, strict=True)
        ]

    def __call__(self, typed: str, count: int) -> list[Element]:
        """Those that hold every typed word, closest name first; failing that, near spellings."""
        if not (wanted := phrase(typed)):
            return []
        words, raw = wanted.split(), typed.strip().lower()
        found = [
            at
            for at, text in enumerate(self._texts)
            if raw in text or all(word in text for word in words)
        ]
        found.sort(key=lambda at: -max(fuzz.ratio(wanted, name) for name in self._names[at]))
        if not found:
            titles = [names[0] for names in self._names]
            near = process.extract(
                wanted,
                titles,
                scorer=fuzz.partial_ratio,
                limit=count,
                score_cutoff=MIN_SEARCH_SCORE,
            )
            found = [at for _, _, at in near]
        return [self._elements[at] for at in found[:count]]

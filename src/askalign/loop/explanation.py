"""Why the result is what it is: each pair's reasons, who settled it, and what each answer did."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from askalign.alignment import EVIDENCE, Exchange
from askalign.loop.decisions import Decisions
from askalign.loop.posterior import Posterior
from askalign.loop.verifier_state import VerifierState
from askalign.questions import NO_PARTNER, PERSON, Ids, Judgement, Side, Verdict
from askalign.support.arrays import Floats, Mask

# An open answer passes over thousands of pairs. Only those at least this likely are recounted.
MIN_RECOUNTED = 0.05


def reasons(posterior: Posterior) -> dict[str, Floats]:
    """For each reason, its part of each pair's log-odds."""
    parts = dict(posterior.proposal.contributions)
    for why, part in posterior.evidence.items():
        parts[why] = parts.get(why, 0) + part
    return parts


def deciders(posterior: Posterior) -> np.ndarray:
    """A verifier settles a pair if the outcome is what it said, and would differ without it."""
    proposal, belief, chosen = posterior.proposal, posterior.belief, posterior.chosen
    names = np.full(len(proposal), EVIDENCE, object)
    for state in (state for state in posterior.states if state.answered):
        said_yes = _saying(state, posterior, Verdict.YES)
        evidence = posterior.evidence[state.name]
        # A pair that nothing is known of lies at the cut-off, and any answer settles it.
        without = expit(belief.log_odds - evidence) - belief.cutoff
        made = said_yes & (evidence > 0) & (without < 1e-9)
        unmade = ~said_yes & (evidence < 0) & (without > -1e-9)
        names[np.where(chosen, made, unmade)] = state.name
    names[np.isinf(posterior.evidence[PERSON])] = PERSON
    return names


def rejections(posterior: Posterior, decisions: Decisions) -> Mask:
    """The pairs that are not chosen, and that a person or a verifier said no to."""
    said_no = (ids for ids, said in decisions.judgements.items() if said.verdict is Verdict.NO)
    rejected = posterior.proposal.mask(said_no)
    for state in posterior.states:
        refused = state.closed.said(Verdict.NO)
        rejected[refused] |= np.isfinite(posterior.evidence[PERSON][refused])
    return rejected & ~posterior.chosen


def _saying(state: VerifierState, posterior: Posterior, verdict: Verdict) -> Mask:
    mask = np.zeros(len(posterior.proposal), bool)
    said = state.judgements(posterior.proposal)
    mask[[pair for pair, judgement in said.items() if judgement.verdict is verdict]] = True
    return mask


def verifiers_exchanges(posterior: Posterior) -> Iterator[Exchange]:
    """Each verifier's answers in turn. `posterior` is the one without people's decisions."""
    proposal = posterior.proposal
    log_odds = posterior.belief.log_odds - sum(posterior.evidence[s.name] for s in posterior.states)
    for state in (state for state in posterior.states if state.answered):
        before, log_odds = expit(log_odds), log_odds + posterior.evidence[state.name]
        after, said = expit(log_odds), state.judgements(proposal)
        if state.open.shown:
            seen = state.open.seen(proposal).pairs
            notable = seen[before[seen] >= MIN_RECOUNTED].tolist()
            said = dict.fromkeys(notable, Judgement(Verdict.PASSED)) | said
        for pair, judgement in sorted(said.items()):
            chances = float(before[pair]), float(after[pair])
            yield Exchange(state.name, *proposal.pairs[pair], judgement, *chances)
        some = [np.minimum(proposal.per_element(Side.SOURCE, p), 1) for p in (before, after)]
        for id in sorted(state.open.shown.keys() - {source for source, _ in state.open.named}):
            first, last = (float(chance[proposal.numbers[Side.SOURCE][id]]) for chance in some)
            yield Exchange(state.name, id, NO_PARTNER, Judgement(Verdict.YES), first, last)


def peoples_exchanges(
    before: Posterior, after: Posterior, decisions: Decisions
) -> Iterator[Exchange]:
    proposal = after.proposal
    some = {
        (posterior, side): np.minimum(proposal.per_element(side, posterior.probabilities), 1)
        for posterior in (before, after)
        for side in Side
    }

    def chance(posterior: Posterior, ids: Ids) -> float | None:
        if NO_PARTNER not in ids:
            pair = proposal.positions.get(ids)
            return None if pair is None else float(posterior.probabilities[pair])
        side = Side(ids[0] == NO_PARTNER)
        number = proposal.numbers[side].get(ids[side])
        return None if number is None else float(some[posterior, side][number])

    for ids, judgement in decisions.judgements.items():
        first, last = chance(before, ids), chance(after, ids)
        if first is not None and last is not None:
            yield Exchange(PERSON, *ids, judgement, first, last)

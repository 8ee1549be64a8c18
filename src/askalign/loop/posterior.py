"""The belief given every answer so far.

It is always made afresh from the prior, so it depends on which answers there are, and not on their
order or on interruptions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from askalign.alignment import COMPETITION, OVERLAP
from askalign.inference.authority import BEST_LINKS, SHORTLISTS, WHOLE_TARGET, Setting, weigh_open
from askalign.inference.belief import Belief
from askalign.inference.matching.belief import MatchingBelief
from askalign.inference.overlap import overlap_shift
from askalign.inference.unlisted import unlisted_partners
from askalign.loop.decisions import Decisions
from askalign.loop.open_answers import Seen
from askalign.loop.verifier_state import VerifierState
from askalign.proposals.proposal import UNRETRIEVED, Proposal
from askalign.questions import PERSON, Side, Verdict
from askalign.schema import Relation
from askalign.support.arrays import Floats, Ints, Mask

# The chance that a verifier with full authority names a link's relation rightly.
RELATION_ACCURACY = 0.9
# Verifiers are refitted against each other this many times.
CALIBRATION_PASSES = 2
RELATIONS = list(Relation)


@dataclass(frozen=True, eq=False)
class Posterior:
    proposal: Proposal
    belief: Belief
    # What each verifier, people, the job's overlap and competition add to each pair's log-odds.
    evidence: dict[str, Floats]
    states: Sequence[VerifierState]
    # For each side, the elements whose partners a person has listed.
    complete: list[Mask]
    # The pairs that a person has answered, if only with a shrug.
    decided: Mask
    # By position in RELATIONS.
    relations: Ints

    @cached_property
    def probabilities(self) -> Floats:
        probabilities: Floats = expit(self.belief.log_odds)
        return probabilities

    @cached_property
    def chosen(self) -> Mask:
        chosen = self.belief.decide()
        # A chosen group already says what its members' pairs would.
        for pair, members in self.proposal.groups.items():
            if chosen[pair]:
                chosen &= ~self.proposal.mask(members) | np.isinf(self.belief.log_odds)
        return chosen

    @cached_property
    def errors(self) -> Floats:
        """For each pair, the chance that it is wrongly chosen or wrongly left out."""
        errors: Floats = np.abs(self.chosen - self.probabilities) * self.proposal.in_scope
        return errors

    @property
    def undecided(self) -> Mask:
        return self.proposal.in_scope & ~self.decided

    @cached_property
    def unlisted(self) -> list[Floats]:
        """For each side and element, its expected partners that are not among the candidates."""
        proposal = self.proposal
        if not proposal.open_ended:
            return [np.zeros(len(schema)) for schema in proposal.schemas]
        unsearched = [1.0 * ~complete for complete in self.complete]
        for state in (state for state in self.states if state.open.shown):
            shown = state.open.seen(proposal).shown / max(proposal.singles[Side.TARGET].sum(), 1)
            unsearched[Side.SOURCE] *= 1 - state.open.authority * np.minimum(shown, 1)
        added = proposal.contributions.get(UNRETRIEVED, np.zeros(len(proposal))) != 0
        return unlisted_partners(
            proposal.ends,
            prior=expit(proposal.belief.log_odds),
            posterior=self.probabilities,
            matchable=proposal.singles,
            unsearched=unsearched,
            found=float(self.probabilities[added].sum()),
        )


def weigh_answers(
    proposal: Proposal, states: Sequence[VerifierState], decisions: Decisions
) -> Posterior:
    """Weigh the verifiers' answers and people's decisions."""
    people = decisions.evidence(proposal)
    evidence = {state.name: np.zeros(len(proposal)) for state in states}
    belief = _given_closed_answers(proposal.belief, states, people, evidence)
    overlap, competition = np.zeros(len(proposal)), None
    if isinstance(belief, MatchingBelief) and proposal.open_ended:
        asked = np.isinf(people) & ~decisions.settled_by_files(proposal)
        belief, overlap, competition = _given_open_answers(
            proposal, belief, states, asked, evidence
        )
    return Posterior(
        proposal=proposal,
        belief=belief,
        evidence={
            COMPETITION: belief.competition if competition is None else competition,
            OVERLAP: overlap,
            **evidence,
            PERSON: people,
        },
        states=states,
        complete=decisions.complete(proposal),
        decided=np.isinf(people) | proposal.mask(decisions.judgements),
        relations=_relations(proposal, states, decisions, people),
    )


def _given_closed_answers(
    prior: Belief, states: Sequence[VerifierState], people: Floats, evidence: dict[str, Floats]
) -> Belief:
    """Each verifier is calibrated against what all else believes. Fills in `evidence`."""
    belief = prior.given(people) if people.any() else prior
    heard = [state for state in states if state.closed.judgements]
    for state in heard * CALIBRATION_PASSES:
        evidence[state.name] = state.closed.evidence(belief.log_odds - evidence[state.name])
        belief = prior.given(people + sum(evidence.values()))
    return belief


def _given_open_answers(
    proposal: Proposal,
    belief: MatchingBelief,
    states: Sequence[VerifierState],
    asked: Mask,
    evidence: dict[str, Floats],
) -> tuple[MatchingBelief, Floats, Floats]:
    """Pin the pairs that open answers speak of, and shift the rest by the overlap that they show.

    Returns the belief, and each pair's shift and competition. Adds to `evidence`.
    """
    final = np.isinf(belief.answers + belief.prior)
    pinned, competition = np.zeros(len(proposal), bool), np.zeros(len(proposal))
    for number, state in enumerate(states):
        if not state.open.shown:
            continue
        seen, before = state.open.seen(proposal), belief
        # A verifier that was asked afterwards has the last word, so its evidence goes on top.
        later = sum((evidence[one.name] for one in states[number + 1 :]), np.zeros(len(proposal)))
        probabilities, state.open.authority = weigh_open(
            seen.judgements,
            (before.log_odds - later)[seen.pairs],
            _setting(proposal, seen),
        )
        free = ~(final | _corrected(proposal, seen, before.log_odds == np.inf))[seen.pairs]
        pairs = seen.pairs[free]
        belief = before.pinning(pairs, expit(logit(probabilities[free]) + later[pairs]))
        assert belief.pinned is not None
        evidence[state.name][pairs] += belief.pinned[pairs] - before.log_odds[pairs]
        competition[pairs] += before.competition[pairs]
        pinned[pairs] = True

    overlap = np.zeros(len(proposal))
    if (answered := asked | pinned).any():
        own = belief.prior + belief.answers
        truth = expit(own if belief.pinned is None else np.where(pinned, belief.pinned, own))
        overlap[~(pinned | final)] = overlap_shift(
            proposal.belief.log_odds[answered], truth[answered]
        )
        belief = replace(belief, answers=belief.answers + overlap)
    return belief, overlap, competition + belief.competition


def _setting(proposal: Proposal, seen: Seen) -> Setting:
    if proposal.relations is not None:
        return BEST_LINKS
    return WHOLE_TARGET if seen.shown.max() >= proposal.singles[Side.TARGET].sum() else SHORTLISTS


def _corrected(proposal: Proposal, seen: Seen, confirmed: Mask) -> Mask:
    """The pairs that it named for an element whose confirmed partner it passed over."""
    named = np.zeros(len(proposal), bool)
    named[list(seen.named)] = True
    missed = seen.pairs[(confirmed & ~named)[seen.pairs]]
    sources, targets = (np.isin(ends, ends[missed]) for ends in proposal.ends)
    corrected: Mask = named & (sources | targets)
    return corrected


def _relations(
    proposal: Proposal, states: Sequence[VerifierState], decisions: Decisions, people: Floats
) -> Ints:
    """Each pair's likeliest relation, if it is linked at all."""
    relations = np.zeros(len(proposal), int)
    if proposal.relations is not None:
        chances = proposal.relations.copy()
        for state in states:
            weight = RELATION_ACCURACY * state.open.authority
            for pair, judgement in state.judgements(proposal).items():
                if judgement.verdict is Verdict.YES:
                    chances[pair] *= 1 - weight
                    chances[pair, RELATIONS.index(judgement.relation)] += weight
        # A pair that a person has ruled out is no link of any kind.
        relations = chances.argmax(axis=1) * (people > -np.inf)
    for ids, judgement in decisions.judgements.items():
        if judgement.verdict is Verdict.YES and ids in proposal.positions:
            relations[proposal.positions[ids]] = RELATIONS.index(judgement.relation)
    return relations

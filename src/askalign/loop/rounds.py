"""One round of questions for a verifier: open ones where it takes them, or else closed ones."""

from collections.abc import Iterator

import numpy as np

from askalign.alignment import Preview
from askalign.loop.open_questions import OpenPlanner
from askalign.loop.posterior import Posterior
from askalign.loop.verifier_state import VerifierState
from askalign.questions import Cost, OpenQuestion, Question
from askalign.support.progress import logger


def next_round(
    posterior: Posterior, state: VerifierState, *, budget: float, seed: int
) -> Iterator[Cost] | None:
    """Select a round. Iterating asks it, and yields each answer's cost. None ends the asking."""
    if verifier := state.open_verifier(posterior.proposal):
        planner = OpenPlanner(posterior, state, verifier)
        planned = planner.plan(budget)
        if not _closed_instead(planned, planner, state):
            # The first answers tell whether more are worth paying for.
            first = planned if state.open.shown or planner.whole_target else planned[:1]
            return state.open.put(verifier, first) if first else None
    questions = _closed_round(posterior, state, budget=budget, seed=seed)
    return state.closed.put(posterior.proposal, questions) if questions else None


def preview(posterior: Posterior, state: VerifierState, *, seed: int) -> Preview:
    """The first prompts, and the most that asking can cost."""
    proposal, left = posterior.proposal, state.account.left
    if verifier := state.open_verifier(proposal):
        planner = OpenPlanner(posterior, state, verifier)
        planned = planner.plan(left)
        if not _closed_instead(planned, planner, state):
            return state.preview_open(verifier, planned, final=planner.whole_target)
    askable = np.flatnonzero(posterior.undecided & state.closed.askable(proposal))
    every = (proposal.question([pair]) for pair in askable.tolist())
    return state.preview_closed(_closed_round(posterior, state, budget=left, seed=seed), every)


def announce(posterior: Posterior, state: VerifierState, *, seed: int) -> None:
    """Open questions have a large default budget, so say what they can cost before the first."""
    if state.account.verifier.billed and state.open_verifier(posterior.proposal):
        name, prompts, most = preview(posterior, state, seed=seed)
        if prompts:
            cost = " or ".join(map(str, most))
            logger.warning("Asking %s. Retries aside, that can cost at most %s.", name, cost)


def _closed_instead(
    planned: list[OpenQuestion], planner: OpenPlanner, state: VerifierState
) -> bool:
    """A budget too small for any open question may still buy closed ones."""
    return not (planned or state.open.shown or state.open.unanswered) and planner.has_questions


def _closed_round(
    posterior: Posterior, state: VerifierState, *, budget: float, seed: int
) -> list[Question]:
    proposal, undecided = posterior.proposal, posterior.undecided
    if state.open.shown:
        undecided[state.open.seen(proposal).pairs] = False
    return state.closed.select(proposal, posterior.belief, undecided, budget=budget, seed=seed)

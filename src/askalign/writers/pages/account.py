"""The account of a job's questions: who was asked, and what their answers changed."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from askalign.alignment import Alignment, Exchange
from askalign.questions import NO_PARTNER, PERSON, Cost, Unit, Verdict
from askalign.text.display import counted
from askalign.writers.pages.snapshot import Data
from askalign.writers.rows import public_name

_VERDICTS = {
    Verdict.YES: "yes",
    Verdict.NO: "no",
    Verdict.PASSED: "passed over",
    Verdict.UNSURE: "unsure",
    Verdict.FAILED: "unanswered",
}


def sentences(alignment: Alignment) -> dict[str, str]:
    """For each verifier, and then people, what was said and what it changed."""
    answers: dict[str, list[Exchange]] = defaultdict(list)
    for exchange in alignment.exchanges:
        answers[exchange.by].append(exchange)
    return {by: f"{_said(by, own)} {_changed(own)}" for by, own in answers.items()}


def _said(by: str, exchanges: Sequence[Exchange]) -> str:
    said = Counter(
        "no (other) partner"
        if NO_PARTNER in (one.source, one.target) and one.judgement.verdict is Verdict.YES
        else _VERDICTS[one.judgement.verdict]
        for one in exchanges
    )
    tally = ", ".join(f"{count:,} {what}" for what, count in said.most_common())
    who = "People" if by == PERSON else public_name(by)
    return f"{who} gave {counted(len(exchanges), 'answer')}: {tally}."


def _changed(exchanges: Sequence[Exchange]) -> str:
    pairs = [one for one in exchanges if NO_PARTNER not in (one.source, one.target)]
    raised = sum(one.before < 0.5 <= one.after for one in pairs)
    lowered = sum(one.after < 0.5 <= one.before for one in pairs)
    moves = [
        *[f"raised {counted(raised, 'pair')} above 50%"] * bool(raised),
        *[f"lowered {counted(lowered, 'pair')} below 50%"] * bool(lowered),
    ]
    if moves:
        return f"That {' and '.join(moves)}."
    points = round(100 * max(abs(one.after - one.before) for one in exchanges))
    if points:
        return (
            f"That moved none of those pairs across 50%; the most was {counted(points, 'point')}."
        )
    return "That changed none of those pairs by as much as a point."


def curve(alignment: Alignment) -> Data:
    """Expected errors against what all verifiers together had spent, in their budget's unit."""
    units = {spent.budget.unit for spent in alignment.spending}
    unit = units.pop() if len(units) == 1 else Unit.PAIRS
    budget = sum(s.budget.amount if s.budget.unit is unit else math.inf for s in alignment.spending)
    costs: dict[str, Cost] = {}
    points = []
    for state in alignment.rounds:
        costs[state.verifier] = state.cost
        points.append([sum(costs.values(), Cost())[unit], state.expected_errors])
    return {"unit": unit, "budget": budget if math.isfinite(budget) else 0, "points": points}

"""An alignment as the terminal shows it."""

from collections.abc import Sequence

from askalign.alignment import CANDIDATES_PER_SOURCE, Alignment, Pair
from askalign.cli.terminal import counted, plain, say, table
from askalign.matchers.table_pairs import table_pairs
from askalign.questions import Budget, Cost, Unit
lazy from askalign.cli.options import Output

# When a file holds the whole result, the terminal shows this much of it.
_ROWS = 40
_LISTED = 12
_DOUBTFUL = 0.8
_POSSIBLE = 0.2
# Below this authority, the user is told that a verifier is doubted.
_TRUSTED = 0.8


def show_pairs(alignment: Alignment, output: Output) -> None:
    _pairs(alignment, alignment.candidates if output.all else alignment.pairs, output)
    names = f"{alignment.source.name} and {alignment.target.name}"
    if alignment.pairs:
        say(
            f"{counted(len(alignment), 'pair')}; about {alignment.expected_errors:,.1f} errors "
            f"expected ({alignment.expected_wrong:,.1f} wrong, "
            f"{alignment.expected_missed:,.1f} missed)."
        )
        if alignment.pairs[0].probability < 0.5:
            say(f"No pair is likelier than not, so {names} may have nothing in common.")
    elif alignment.expected_missed >= 1:
        say(f"No pair is likely enough, but about {alignment.expected_missed:,.1f} may be missed.")
    else:
        say(f"No matches: {names} seem to have nothing in common.")
    tables = table_pairs(alignment.source, alignment.target, (p[:3] for p in alignment.candidates))
    if tables := [pair for pair in tables if pair.probability >= 0.5]:
        say(f"Tables: {_some([f'{s} = {t} ({p:.2f})' for s, t, p in tables])}")
    if near := _near_misses(alignment):
        say(f"Not chosen, but possible: {_some(near)}")
    for schema, left in (
        (alignment.source, alignment.unmatched_sources),
        (alignment.target, alignment.unmatched_targets),
    ):
        if left:
            # Only a target's required columns block a load.
            blocking = schema is alignment.target
            left = left if blocking else sorted(left, key=lambda element: element.id)
            titles = [e.title + " (required)" * (blocking and e.required) for e in left]
            say(f"Unmatched in {schema.name}: {_some(titles)}")


def _near_misses(alignment: Alignment) -> list[str]:
    """Plausible pairs of two elements that are both left over."""
    sources, targets = (
        {element.id: element.title for element in left}
        for left in (alignment.unmatched_sources, alignment.unmatched_targets)
    )
    return [
        f"{sources[source]} = {targets[target]} ({probability:.2f})"
        for source, target, probability, *_ in alignment.candidates
        if probability >= _POSSIBLE and source in sources and target in targets
    ]


def _some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(map(plain, items[:_LISTED])) + more


def show_verdicts(alignment: Alignment, output: Output) -> None:
    """An audit: the most doubtful first. Beside an accepted pair, rejected rivals come last."""
    served = {pair.source for pair in alignment}
    sources = {pair.source for pair in alignment.candidates}
    if len(alignment.candidates) < CANDIDATES_PER_SOURCE * len(sources):
        pairs = list(reversed(alignment.candidates))
    else:
        # Many candidates each: most are meant to be wrong, so doubt is nearness to even odds.
        pairs = sorted(alignment.candidates, key=lambda pair: abs(pair.probability - 0.5))
    _pairs(alignment, pairs, output)
    say(
        f"Accepted {len(alignment):,} of {counted(len(pairs), 'pair')}; rejected every pair of "
        f"{len(sources - served):,} of {counted(len(sources), 'source')}."
    )


def show_ranking(alignment: Alignment, output: Output) -> None:
    table([{"result": name, "probability": f"{p:.3f}"} for name, p in alignment.ranking[:_ROWS]])
    say()
    if alignment.rounds:
        table(
            [
                {
                    "round": str(number),
                    "verifier": round.verifier if len(alignment.spending) > 1 else "",
                    "entropy (nats)": f"{round.entropy:.3f}",
                    "cost so far": _cost(round.cost),
                }
                for number, round in enumerate(alignment.rounds)
            ]
        )
        say()
    say(f"The best result is {alignment.ranking[0][0]}:\n")
    _pairs(alignment, alignment.candidates if output.all else alignment.pairs, output)


def show_spending(alignment: Alignment) -> None:
    for spent in alignment.spending:
        if not spent.answered and spent.cost == Cost():
            say(f"{spent.verifier} answered nothing (budget: {spent.budget}).")
            continue
        logged = f", {spent.remembered:,} from the log" if spent.remembered else ""
        about = counted(spent.answered, "pair" if spent.authority is None else "source")
        say(f"{spent.verifier} judged {about}{logged}.")
        say(f"  Spent {_cost(spent.cost)} (budget: {spent.budget}).")
        if spent.authority is None:
            say(
                f"  It seems to say yes to {spent.sensitivity:.0%} of right pairs "
                f"and no to {spent.specificity:.0%} of wrong ones."
            )
        elif spent.authority < _TRUSTED:
            say("  It often goes against what is near certain, so it counts for less.")
    for note in alignment.notes:
        say(f"note: {note}", err=True)
    if alignment.answer_log:
        say(f"Answers are kept in {alignment.answer_log}", err=True)


def show_previews(alignment: Alignment) -> None:
    for preview in alignment.previews:
        for number, prompt in enumerate(preview.prompts, 1):
            say(f"--- {preview.verifier}, prompt {number}\n{prompt}\n")
        if not preview.prompts:
            say(f"{preview.verifier} would be asked nothing.")
            continue
        say(f"{preview.verifier} can cost at most {' or '.join(map(str, preview.most))}.")
        if len(preview.most) > 1:
            say("Retries and reasoning can add to that. A budget in usd caps those too.")
    say("Dry run: nothing was asked and nothing written.")


def _cost(cost: Cost) -> str:
    money = f", {Budget(cost.usd, Unit.USD)}" if cost.usd else ""
    return f"{counted(cost.pairs, 'pair')}, {counted(cost.tokens, 'token')}{money}"


def _pairs(alignment: Alignment, pairs: Sequence[Pair], output: Output) -> None:
    shown = pairs[: _ROWS if output.output else None]
    rows = [
        {
            "source": alignment.source[pair.source].title,
            "target": alignment.target[pair.target].title,
            "relation": pair.relation if alignment.relations else "",
            "probability": f"{pair.probability:.2f}",
            "verdict": ("yes" if pair.chosen else "no") if output.all else "",
            "decided by": pair.decided_by,
        }
        for pair in shown
    ]
    doubtful = [abs(pair.chosen - pair.probability) > 1 - _DOUBTFUL for pair in shown]
    table(rows, ["yellow" if doubt else None for doubt in doubtful])
    if len(shown) < len(pairs):
        say(f"... and {len(pairs) - len(shown):,} more")
    if shown:
        say()

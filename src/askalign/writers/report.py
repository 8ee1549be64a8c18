"""One offline HTML file. The data goes in as JSON, and the page draws only what is in view."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from askalign.alignment import Alignment, Pair
from askalign.questions import PERSON, Cost, Unit
from askalign.schema import Element, Kind, LinkType
from askalign.writers.context import DOUBT, Side
from askalign.writers.rows import public_name, reasons

# A chosen pair below this probability is marked for checking.
SURE = 0.9


def _shown(alignment: Alignment) -> list[Pair]:
    """Hopeless candidates would be most of the file; keep only each element's best two."""
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    shown = []
    for pair in alignment.candidates:
        sources[pair.source] += 1
        targets[pair.target] += 1
        best = sources[pair.source] <= 2 or targets[pair.target] <= 2
        if best or pair.chosen or pair.probability >= DOUBT or pair.decided_by == PERSON:
            shown.append(pair)
    return shown


def _side(side: Side, ids: Sequence[str], unmatched: Sequence[Element]) -> dict[str, Any]:
    return {
        "name": side.schema.name,
        "elements": [
            [element.title, element.id, side.facts(element), element.required]
            for element in map(side.schema.__getitem__, ids)
        ],
        # They come first among the elements.
        "unmatched": len(unmatched),
        "total": sum(e.matchable and not e.linked(LinkType.MEMBER) for e in side.schema),
        "noun": "columns" if any(e.kind is Kind.COLUMN for e in side.schema) else "terms",
    }


def _curve(alignment: Alignment) -> dict[str, Any]:
    """Uncertainty against what all verifiers together had spent, in their budget's unit."""
    units = {spent.budget.unit for spent in alignment.spending}
    unit = units.pop() if len(units) == 1 else Unit.PAIRS
    budget = sum(s.budget.amount if s.budget.unit is unit else math.inf for s in alignment.spending)
    costs: dict[str, Cost] = {}
    points = []
    for state in alignment.rounds:
        costs[state.verifier] = state.cost
        spent = sum(costs.values(), Cost())[unit]
        points.append([spent, state.expected_errors, state.entropy / math.log(2)])
    return {"unit": unit, "budget": budget if math.isfinite(budget) else 0, "points": points}


def to_report(alignment: Alignment, sides: Sequence[Side], *, all: bool) -> str:
    pairs = alignment.candidates if all else _shown(alignment)
    unmatched = (alignment.unmatched_sources, alignment.unmatched_targets)
    places = []
    for side, left in enumerate(unmatched):
        ids = [e.id for e in left] + [(pair.source, pair.target)[side] for pair in pairs]
        places.append({id: at for at, id in enumerate(dict.fromkeys(ids))})
    deciders = {who: at for at, who in enumerate(dict.fromkeys(p.decided_by for p in pairs))}
    rows = []
    for pair, parts in zip(pairs, reasons(alignment, pairs, 2), strict=True):
        ends = [places[0][pair.source], places[1][pair.target]]
        verdict = [round(float(pair.probability), 4), int(pair.chosen), deciders[pair.decided_by]]
        rows.append([*ends, *verdict, *(part or 0 for part in parts)])
    data = {
        "sides": [_side(sides[at], list(places[at]), unmatched[at]) for at in (0, 1)],
        "pairs": rows,
        "deciders": [public_name(who) for who in deciders],
        "reasons": [public_name(why) for why in alignment.contributions],
        "curve": _curve(alignment),
        "sure": SURE,
        "doubt": DOUBT,
    }
    environment = Environment(
        loader=PackageLoader("askalign.writers", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {"public": public_name, "count": "{:,.0f}".format}
    environment.filters["percent"] = "{:.0%}".format
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=float)
    return environment.get_template("report.html").render(
        alignment=alignment,
        sides=data["sides"],
        sure=SURE,
        doubt=DOUBT,
        confident=sum(pair.probability >= SURE for pair in alignment),
        required=sum(element.required for element in unmatched[1]),
        share_values=sides[0].share_values,
        version=version("askalign"),
        # With no "<" left in it, nothing in the data can end its script element.
        data=encoded.replace("<", "\\u003c"),
    )

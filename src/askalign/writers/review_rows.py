"""What a review sheet asks about, and in which order."""

from collections import defaultdict
from typing import NamedTuple

from askalign.alignment import Alignment, Pair
from askalign.questions import NO_PARTNER, PERSON, Side
from askalign.schema import Element, LinkType, Relation, Schema
from askalign.writers.disclosure import MIN_DOUBT
from askalign.writers.rows import every_pair


class ReviewRow(NamedTuple):
    """A pair to judge. An element with nothing to show has NO_PARTNER at the other end."""

    source: str
    target: str
    suggestion: str
    probability: float | None = None
    relation: Relation | None = None


def single_elements(schema: Schema) -> list[Element]:
    return [e for e in schema if e.matchable and not e.linked(LinkType.MEMBER)]


def side_under_review(alignment: Alignment) -> Side:
    """A list of terms, or else the side with fewer elements, which takes fewer answers."""
    sources, targets = (len(single_elements(s)) for s in (alignment.source, alignment.target))
    return Side.SOURCE if alignment.source.term_list or sources <= targets else Side.TARGET


def review_rows(alignment: Alignment, side: Side, *, all: bool) -> list[list[ReviewRow]]:
    """The rows of each element of one side, the element whose answer is worth most first."""
    schema = (alignment.source, alignment.target)[side]
    candidates: dict[str, list[Pair]] = defaultdict(list)
    for pair in sorted(every_pair(alignment), key=lambda pair: not pair.chosen):
        if pair.chosen or pair.decided_by != PERSON:
            candidates[(pair.source, pair.target)[side]].append(pair)

    grouped = {
        member
        for pair in alignment
        for member in schema[(pair.source, pair.target)[side]].linked(LinkType.MEMBER)
    }
    bands = []
    for element in schema:
        pairs = candidates[element.id]
        shown = [pair for pair in pairs if all or pair.chosen or pair.probability >= MIN_DOUBT]
        alone = element.id in alignment.no_partner[side]
        if not shown and (not element.matchable or element.linked(LinkType.MEMBER)):
            continue
        # Even an unlikely best candidate is often right, and is quicker to accept than to type.
        shown = shown or ([] if alone or element.id in grouped else pairs[:1])
        unpaired = "none confirmed" if alone else "in a group" if element.id in grouped else "none"
        ends = (element.id, NO_PARTNER) if side is Side.SOURCE else (NO_PARTNER, element.id)
        rows = [*map(_row, shown)] or [ReviewRow(*ends, unpaired)]
        settled = alone or any(pair.decided_by == PERSON for pair in shown)
        doubt = max((min(pair.probability, 1 - pair.probability) for pair in shown), default=0)
        frequency = 1 if element.frequency is None else element.frequency
        bands.append(((settled, -frequency * doubt), rows))
    return [rows for _, rows in sorted(bands, key=lambda band: band[0])]


def _row(pair: Pair) -> ReviewRow:
    suggestion = "match" if pair.chosen else "candidate"
    if pair.decided_by == PERSON:
        suggestion = "confirmed"
    # The reader compares this with the relation's own cell, to see if a reviewer changed it.
    if pair.relation != Relation.EXACT:
        suggestion += f": {pair.relation}"
    return ReviewRow(pair.source, pair.target, suggestion, float(pair.probability), pair.relation)

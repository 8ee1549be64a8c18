"""One offline HTML file. The data goes in as JSON, and the page draws only what is in view."""

from collections.abc import Sequence

from askalign.alignment import Alignment
from askalign.schema import Element, LinkType, Schema
from askalign.writers.disclosure import MIN_DOUBT, Disclosure
from askalign.writers.pages import account, snapshot
from askalign.writers.pages.assembly import render


def to_report(alignment: Alignment, sides: Sequence[Disclosure], *, all: bool) -> str:
    """The report's HTML. With `all`, it holds even the hopeless candidates."""
    unmatched_targets = alignment.unmatched_targets
    return render(
        "report",
        alignment=alignment,
        sides=[
            _coverage(alignment.source, alignment.unmatched_sources),
            _coverage(alignment.target, unmatched_targets),
        ],
        required=sum(element.required for element in unmatched_targets),
        sure=sum(pair.probability >= snapshot.MIN_SURE for pair in alignment),
        sentences=account.sentences(alignment),
        min_sure=snapshot.MIN_SURE,
        min_doubt=MIN_DOUBT,
        all=all,
        share_values=sides[0].share_values,
        data={"job": snapshot.whole(alignment, sides, all=all), "curve": account.curve(alignment)},
    )


def _coverage(schema: Schema, unmatched: Sequence[Element]) -> snapshot.Data:
    total = sum(e.matchable and not e.linked(LinkType.MEMBER) for e in schema)
    return {
        "name": schema.name,
        "noun": snapshot.noun(schema),
        "total": total,
        "unmatched": len(unmatched),
    }

"""What the page shows of a review at one moment: the queue, and one question in its setting."""

from typing import NamedTuple

from askalign.alignment import Pair
from askalign.questions import Ids, PartnerQuestion, Side
from askalign.review.model import Review, wording
from askalign.schema import Element, Kind
from askalign.writers.pages import snapshot
from askalign.writers.pages.snapshot import Data, Status

QUEUE_LENGTH = 10
SUGGESTIONS = 5
SEARCH_RESULTS = 30


class View(NamedTuple):
    """Where one tab is. The server keeps nothing of this, so tabs cannot disturb each other."""

    # The element that is asked about. By default, the first in the queue.
    side: Side = Side.SOURCE
    id: str = ""
    # What has been typed to find its partner.
    search: str = ""
    # The side whose elements the queue holds; None for both.
    queue: Side | None = None
    # What has been typed to find another element to ask about.
    find: str = ""


def screen(review: Review, view: View) -> Data:
    queue = review.aligner.ask_open(QUEUE_LENGTH, side=view.queue, candidates=1)
    schema = review.disclosures[view.side].schema
    # An address may outlive the column that it names.
    if view.id in schema and schema[view.id].matchable:
        question = _question(review, view.side, schema[view.id], view.search)
    elif queue:
        question = _question(review, queue[0].side, queue[0].element, view.search)
    else:
        question = None
    if view.find:
        queue = [
            review.aligner.question(element.id, side, candidates=1)
            for side in (Side if view.queue is None else [view.queue])
            for element in review.aligner.search(view.find, side, count=QUEUE_LENGTH)
        ]
    return {"queue": list(map(_queued, queue)), "question": question}


def _queued(question: PartnerQuestion) -> Data:
    return {
        "side": question.side,
        "id": question.element.id,
        "title": question.element.title,
        "best": [
            (candidate.title, probability)
            for candidate, probability in zip(
                question.candidates, question.probabilities, strict=True
            )
        ],
    }


def _question(review: Review, side: Side, element: Element, search: str) -> Data:
    other = Side(1 - side)
    if search:
        found = review.aligner.search(search, other, count=SEARCH_RESULTS)
        offered = [(element.id, e.id) if other else (e.id, element.id) for e in found]
    else:
        offered = _suggestions(review, side, element)
    ids = [{pair[end] for pair in offered} for end in Side]
    ids[side].add(element.id)
    return {
        "side": side,
        "id": element.id,
        "wording": wording(element, side),
        "offered": offered,
        "job": snapshot.around(review.alignment, review.disclosures, ids),
    }


def _suggestions(review: Review, side: Side, element: Element) -> list[Ids]:
    """All its links and rejections, and its likeliest other candidates."""
    own = {element.id}
    if element.kind is Kind.COLUMN:
        own |= {one.id for one in review.disclosures[side].schema if element.id in one.members}
    links: list[Pair] = []
    others: list[Pair] = []
    rejections: list[Pair] = []
    for place in snapshot.touching(review.alignment, side, own):
        pair = review.alignment.candidates[place]
        if pair.chosen or snapshot.status(review.alignment, pair) is Status.CONFIRMED:
            links.append(pair)
        else:
            (rejections if pair.rejected and not pair.probability else others).append(pair)
    others = others[: max(SUGGESTIONS - len(links), 1)]
    return [(pair.source, pair.target) for pair in (*links, *others, *rejections)]

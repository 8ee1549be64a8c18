"""What the page shows of a review at one moment: the queue, and one question in its setting."""

from itertools import takewhile
from typing import NamedTuple

from askalign.alignment import Pair
from askalign.questions import PartnerQuestion, Side
from askalign.review.model import Review, wording
from askalign.schema import Element, LinkType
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
    return {"queue": [_queued(review, one) for one in queue], "question": question}


def _queued(review: Review, question: PartnerQuestion) -> Data:
    side, element = question.side, question.element
    best = list(zip(question.candidates, question.probabilities, strict=True))
    # The likeliest partner of a first name may be that of the whole name.
    if len(_with_groups(review, side, element)) > 1:
        other = Side(1 - side)
        pairs = _suggestions(review, side, element)[:1]
        best = [(review.element(other, pair[:2][other]), pair.probability) for pair in pairs]
    return {
        "side": side,
        "id": element.id,
        "title": element.title,
        "best": [(partner.title, probability) for partner, probability in best],
    }


def _with_groups(review: Review, side: Side, element: Element) -> set[str]:
    """Its id, and those of the groups of columns that it is in."""
    # Groups come after all that was read, so a large schema is not searched through.
    last = reversed(review.disclosures[side].schema.elements)
    groups = takewhile(lambda one: one.linked(LinkType.MEMBER), last)
    return {element.id, *(group.id for group in groups if element.id in group.members)}


def _question(review: Review, side: Side, element: Element, search: str) -> Data:
    other = Side(1 - side)
    if search:
        found = review.aligner.search(search, other, count=SEARCH_RESULTS)
        offered = [(element.id, e.id) if other else (e.id, element.id) for e in found]
    else:
        offered = [(pair.source, pair.target) for pair in _suggestions(review, side, element)]
    ids = [{pair[end] for pair in offered} for end in Side]
    ids[side].add(element.id)
    return {
        "side": side,
        "id": element.id,
        "wording": wording(element, side),
        "offered": offered,
        "job": snapshot.around(review.alignment, review.disclosures, ids),
    }


def _suggestions(review: Review, side: Side, element: Element) -> list[Pair]:
    """All its links and rejections, and its likeliest other candidates."""
    own = _with_groups(review, side, element)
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
    return [*links, *others, *rejections]

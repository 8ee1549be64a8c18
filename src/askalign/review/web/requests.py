"""Reading what the page sends, and doing it."""

from typing import Any

from askalign.errors import InputError
from askalign.questions import NO_PARTNER, Ids, Side
from askalign.review.model import Review
from askalign.review.web.screen import View
from askalign.schema import Relation
from askalign.writers.pages.snapshot import Data
lazy from askalign.review.plan import PlanReview


def read_view(view: object) -> View:
    if not isinstance(view, dict):
        raise InputError("a view must be an object")
    queue = view.get("queue")
    return View(
        side=_member(Side, view.get("side", 0)),
        queue=None if queue is None else _member(Side, queue),
        **{name: str(view.get(name, "")) for name in ("id", "search", "find")},
    )


def read_pairs(step: Data) -> list[Ids]:
    match step.get("pairs"):
        case [_, *_] as pairs if all(map(_is_pair, pairs)):
            return [(source, target) for source, target in pairs]
    raise InputError("a step needs pairs of ids")


def take_step(review: Review, step: Data) -> Data:
    """Returns the fields of a View for the question that the step answers, if it answers one."""
    pairs, side = read_pairs(step), _member(Side, step.get("side", 0))
    relations = [_member(Relation, one) for one in step.get("relations", ())]
    match step.get("action"), pairs, relations:
        case "match", [pair], [relation] if NO_PARTNER not in pair:
            review.match(pair, side, relation)
        case "settle", [pair], _:
            review.settle(side, pair[side])
        case "skip", [pair], _:
            review.skip(side, pair[side])
        case "accept", _, _ if len(relations) == len(pairs):
            review.accept(dict(zip(pairs, relations, strict=True)))
        case "reject", _, _:
            review.reject(pairs)
        case "reopen", [pair], _:
            review.reopen(pair)
        case "comment", [pair], _:
            review.comment(pair, str(step.get("text", "")).strip())
        case _:
            raise InputError("not a step that the page would take")
    return {"side": side, "id": pairs[0][side], "search": ""} if "side" in step else {}


def edit_plan(plans: PlanReview, edit: Data) -> None:
    match edit:
        case {
            "step": str(step),
            "column": str(column),
            "value": str(value),
            "partner": str() | None as to,
        }:
            plans.map_value(step, column, value, to)
        case {"step": str(step), "column": str(column), "sql": str() | None as sql}:
            plans.fill(step, column, sql)
        case {"step": str(step), "column": str(column), "map": True}:
            plans.start_map(step, column)
        case {"step": str(step), "keep": bool(keep)}:
            plans.settle_step(step, keep=keep)
        case _:
            raise InputError("not a change that the page would make")


def _is_pair(given: object) -> bool:
    return isinstance(given, list) and list(map(type, given)) == [str, str] and any(given)


def _member[E: (Side, Relation)](kind: type[E], value: Any) -> E:
    if value not in kind:
        raise InputError(f"{value!r} is no {kind.__name__.lower()}")
    return kind(value)

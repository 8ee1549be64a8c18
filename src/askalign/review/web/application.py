"""What the page can ask of a review. Each call that changes it answers with the new screen."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from askalign.errors import InputError
from askalign.loop.result import JobResult
from askalign.questions import CHAT, NO_PARTNER, Ids, Side
from askalign.review.chat import Chat
from askalign.review.model import Review
from askalign.review.web.downloads import PLAN, ROWS, SQL, content, downloads, is_tabular
from askalign.review.web.screen import View, screen
from askalign.schema import Relation
from askalign.writers.pages import account, snapshot
from askalign.writers.pages.assembly import render
from askalign.writers.pages.snapshot import Data
lazy from askalign.review.plan import PlanReview
lazy from askalign.review.web.plan_screen import Secrecy, examples_data, plan_screen


class WebReview:
    """The application behind the page.

    Args:
        review: The job.
        plans: Its plan, if both sides are tables.
        write: Writes a result to a path, in the format that its ending names.
        dialect: Of the plan's SQL.
        outputs: The files that the caller will write once the review is finished.
    """

    def __init__(
        self,
        review: Review,
        plans: PlanReview | None = None,
        *,
        dialect: str | None = None,
        write: Callable[[JobResult, Path], None] = JobResult.write,
        outputs: Sequence[Path] = (),
    ) -> None:
        self.review, self.plans = review, plans
        self.finished = False
        self._write, self._dialect, self._outputs = write, dialect, outputs
        self._chat = Chat(review.aligner)
        # Counts the changes. A tab says which version it shows, so that it cannot act blindly.
        self._version = 0
        self._last_changed: dict[tuple[Side, str], int] = {}
        # The expected errors at the start, and after each step that has not been undone.
        self._trail = [self.review.alignment.expected_errors]
        # The question that each step answered, if any, for undo to go back to.
        self._questions: list[Data] = []

    def page(self) -> str:
        alignment = self.review.alignment
        return render(
            "review",
            package="askalign.review.web",
            alignment=alignment,
            tabular=is_tabular(alignment),
            plans=self.plans,
            downloads=downloads(alignment, planned=bool(self.plans)),
            outputs=self._outputs,
            relations=list(Relation),
            share_values=self.review.aligner.options.share_values,
        )

    def call(self, name: str, arguments: dict[str, Any]) -> object:
        """Answer one of the calls in `assets/session.js`."""
        review, plans = self.review, self.plans
        files = dict(downloads(review.alignment, planned=bool(plans)))
        match name, arguments:
            case "screen", {"view": dict(view)}:
                return self._screen(view)
            case "step", {"view": dict(view), "version": int(version), "step": dict(step)}:
                return self._saved(view, back=self._step(step, version))
            case "plan", {"allRows": bool(all_rows)} if plans:
                return plan_screen(plans, all_rows=all_rows)
            case "try", {"step": str(step), "column": str(column), "sql": str(sql)} if plans:
                examples = plans.examples(step, column, sql)
                hidden = Secrecy(plans).hides(plans.plan(), step, column, sql)
                return examples_data(examples, hidden=hidden)
            case "edit", {"view": dict(view), "edit": dict(edit)} if plans:
                _edit(plans, edit)
                return self._saved(view, back={})
            case "undo", {"view": dict(view), "version": int(version)}:
                return self._undo(view, version)
            case "job", _:
                return snapshot.whole(review.alignment, review.disclosures)
            case "prompt", _:
                prompt = self._chat.ask()
                return prompt and prompt._asdict()
            case "reply", {"view": dict(view), "text": str(text)}:
                receipt = self._tell(text)
                return self._screen(view) | {"receipt": receipt}
            case "download", {"name": str(file)} if file in files:
                return content(file, self._download)
            case "finish", _:
                self.finished = True
                return {}
        raise InputError(f"not a request that the page would make: {name}")

    def _step(self, step: Data, version: int) -> Data:
        """Returns the view of the question that the step answers, if it answers one."""
        pairs = _pairs(step)
        if any(self._last_changed.get(end, 0) > version for end in _ends(pairs)):
            raise InputError("that has just been answered in another tab. Have another look")
        relations = [_member(Relation, one) for one in step.get("relations", ())]
        side, review = _member(Side, step.get("side", 0)), self.review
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

    def _saved(self, view: Data, *, back: Data) -> Data:
        step = self.review.steps[-1]
        self._changed(step.pairs)
        self._trail.append(self.review.alignment.expected_errors)
        self._questions.append(back)
        return self._screen(view) | {"notice": f"Saved: {step.summary}"}

    def _undo(self, view: Data, version: int) -> Data:
        if version != self._version:
            raise InputError("another tab has taken a step since. Look at it before you undo")
        step = self.review.undo()
        self._changed(step.pairs)
        self._trail[-2:] = [self.review.alignment.expected_errors]
        back = self._questions.pop()
        return self._screen(view | back) | {"notice": f"Undone: {step.summary}", "view": back}

    def _tell(self, reply: str) -> str:
        receipt = self._chat.tell(reply)
        self.review.refresh()
        self._changed([])
        self._trail[-1] = self.review.alignment.expected_errors
        story = account.sentences(self.review.alignment).get(CHAT, "")
        return f"{self._chat.what_is_left(receipt)} {story}"

    def _download(self, path: Path) -> None:
        if self.plans and path.name == ROWS.name:
            self.plans.write_rows(path)
        elif self.plans and path.name in (PLAN.name, SQL.name):
            self.plans.write(path, self._dialect)
        else:
            self._write(self.review.alignment, path)

    def _changed(self, pairs: Sequence[Ids]) -> None:
        self._version += 1
        self._last_changed |= dict.fromkeys(_ends(pairs), self._version)

    def _screen(self, view: Data) -> Data:
        alignment, steps = self.review.alignment, self.review.steps
        return screen(self.review, _view(view)) | {
            "version": self._version,
            "wrong": alignment.expected_wrong,
            "missed": alignment.expected_missed,
            "trail": self._trail,
            "matched": len(alignment),
            "lastStep": steps[-1].summary if steps else None,
        }


def _edit(plans: PlanReview, edit: Data) -> None:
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
        case {"step": str(step), "keep": bool(keep)}:
            plans.settle_step(step, keep=keep)
        case _:
            raise InputError("not a change that the page would make")


def _ends(pairs: Sequence[Ids]) -> list[tuple[Side, str]]:
    return [(side, pair[side]) for pair in pairs for side in Side if pair[side] != NO_PARTNER]


def _pairs(step: Data) -> list[Ids]:
    match step.get("pairs"):
        case [_, *_] as pairs if all(map(_is_pair, pairs)):
            return [(source, target) for source, target in pairs]
    raise InputError("a step needs pairs of ids")


def _is_pair(given: object) -> bool:
    return isinstance(given, list) and list(map(type, given)) == [str, str]


def _member[E: (Side, Relation)](kind: type[E], value: Any) -> E:
    if value not in kind:
        raise InputError(f"{value!r} is no {kind.__name__.lower()}")
    return kind(value)


def _view(view: Data) -> View:
    queue = view.get("queue")
    return View(
        side=_member(Side, view.get("side", 0)),
        queue=None if queue is None else _member(Side, queue),
        **{name: str(view.get(name, "")) for name in ("id", "search", "find")},
    )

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
from askalign.review.web.requests import edit_plan, read_pairs, read_view, take_step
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
        view = read_view(arguments.get("view", {}))
        match name, arguments:
            case "screen", _:
                return self._screen(view)
            case "step", {"version": int(version), "step": dict(step)}:
                return self._step(step, view, version)
            case "plan", {"allRows": bool(all_rows)} if plans:
                return plan_screen(plans, all_rows=all_rows)
            case "try", {"step": str(step), "column": str(column), "sql": str(sql)} if plans:
                examples = plans.examples(step, column, sql)
                hidden = Secrecy(plans).hides(plans.plan(), step, column, sql)
                return examples_data(examples, hidden=hidden)
            case "edit", {"edit": dict(edit)} if plans:
                edit_plan(plans, edit)
                return self._saved(view, back={})
            case "undo", {"version": int(version)}:
                return self._undo(view, version)
            case "job", _:
                return self._job(known=arguments.get("elements"))
            case "prompt", _:
                prompt = self._chat.ask()
                return prompt and prompt._asdict()
            case "reply", {"text": str(text)}:
                receipt = self._tell(text)
                return self._screen(view) | {"receipt": receipt}
            case "download", {"name": str(file)} if file in files:
                return content(file, self._download)
            case "finish", _:
                self.finished = True
                return {}
        raise InputError(f"not a request that the page would make: {name}")

    def _step(self, step: Data, view: View, version: int) -> Data:
        if any(self._last_changed.get(end, 0) > version for end in _ends(read_pairs(step))):
            raise InputError("that has just been answered in another tab. Have another look")
        return self._saved(view, back=take_step(self.review, step))

    def _saved(self, view: View, *, back: Data) -> Data:
        step = self.review.steps[-1]
        self._changed(step.pairs)
        self._trail.append(self.review.alignment.expected_errors)
        self._questions.append(back)
        return self._screen(view) | {"notice": f"Saved: {step.summary}"}

    def _undo(self, view: View, version: int) -> Data:
        if version != self._version:
            raise InputError("another tab has taken a step since. Look at it before you undo")
        step = self.review.undo()
        self._changed(step.pairs)
        self._trail[-2:] = [self.review.alignment.expected_errors]
        back = self._questions.pop()
        return self._screen(view._replace(**back)) | {
            "notice": f"Undone: {step.summary}",
            "view": back,
        }

    def _job(self, known: object) -> Data:
        """The elements are most of it and seldom change, so a tab that has them goes without."""
        alignment, sides = self.review.alignment, self.review.disclosures
        elements = hash(tuple((len(side.schema), frozenset(side.hidden)) for side in sides))
        job = snapshot.whole(alignment, sides, described=known != str(elements))
        return job | {"elements": str(elements)}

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

    def _screen(self, view: View) -> Data:
        alignment, steps = self.review.alignment, self.review.steps
        return screen(self.review, view) | {
            "version": self._version,
            "wrong": alignment.expected_wrong,
            "missed": alignment.expected_missed,
            "trail": self._trail,
            "matched": len(alignment),
            "notes": alignment.notes,
            "lastStep": steps[-1].summary if steps else None,
        }


def _ends(pairs: Sequence[Ids]) -> list[tuple[Side, str]]:
    return [(side, pair[side]) for pair in pairs for side in Side if pair[side] != NO_PARTNER]

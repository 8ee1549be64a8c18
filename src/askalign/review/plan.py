"""The plan of a job under review: it follows the mapping, and keeps what a person changes in it."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from askalign.alignment import Alignment
from askalign.errors import InputError
from askalign.loading.applying import apply
from askalign.loading.planning import with_every_value
from askalign.loading.previews import Example, permitted_values, preview
from askalign.loop.aligner import Aligner
from askalign.loop.answer_log import default_path
from askalign.plans.drafting.conversions import MAX_MAPPED
from askalign.plans.drafting.value_maps import onto
from askalign.plans.file import is_plan, parse_plan, plan_text
from askalign.plans.plan import Fill, OpenItem, Plan, Step
from askalign.plans.saving import changed_text, drafted_text
from askalign.plans.tables import Tables
from askalign.readers import Input
from askalign.review.model import Review
from askalign.text.display import counted
from askalign.writers.files import replacing
from askalign.writers.plan import plan_of, plan_sql

REJECTS = "rejected rows.csv"


def plan_path(aligner: Aligner, named: Path | None = None) -> Path | None:
    """Where a job's plan is kept: in the named file, or else beside the answer log.

    A named file that is new starts from the changes that were kept beside the log.
    """
    if (answers := aligner.options.answers) is False:
        return named
    log = Path(answers or default_path(aligner.source, aligner.target))
    beside = log.with_name(f"{log.stem}.plan.yaml")
    if named and beside.exists() and not named.exists():
        with replacing(named) as file:
            shutil.copyfile(beside, file)
    return named or beside


class PlanReview:
    """Each change is in the plan's file when its call returns, and is a step of the review.

    Args:
        review: The mapping comes from it.
        path: The plan's file, which is made at the first change. With none, nothing is kept.
        inputs: The source and the target as they were given, for running all the rows.
    """

    def __init__(
        self, review: Review, path: Path | None, inputs: tuple[Input, Input] | None = None
    ) -> None:
        self.review, self.path, self.inputs = review, path, inputs
        self._unsaved = ""
        self._drafted: tuple[Alignment, Plan] | None = None
        self._name = path.name if path else "the plan"

    @cached_property
    def tables(self) -> tuple[Tables, Tables]:
        return Tables(self.review.alignment.source), Tables(self.review.alignment.target)

    def draft(self) -> Plan:
        """What the mapping suggests, with none of a person's changes."""
        alignment = self.review.alignment
        if self._drafted is None or self._drafted[0] is not alignment:
            hidden = self.review.aligner.options.hide_values
            draft = replace(plan_of(alignment, hidden), name=self._name)
            if self.inputs:
                draft = with_every_value(draft, alignment, self.inputs[0])
            self._drafted = alignment, draft
        return self._drafted[1]

    def text(self) -> str:
        # The file is read each time, since it may also be open in an editor.
        earlier = plan_text(self.path) if self.path and self.path.exists() else self._unsaved
        return drafted_text(self.draft(), *self.tables, earlier)

    def plan(self) -> Plan:
        return parse_plan(self.text(), self._name)

    def examples(self, step: str, column: str, sql: str) -> list[Example]:
        """What an expression or a choice would make of the sampled rows. Changes nothing."""
        own = _step(self.plan(), step)
        return self._try(step, own, column, _answered(own.columns.get(column, Fill()), sql))

    def fill(self, step: str, column: str, sql: str | None) -> None:
        """Fill a column by an expression or a choice or, given None, as the draft does."""
        own = _step(self.plan(), step)
        if sql is None:
            fill = self.draft().steps.get(step, Step(own.into)).columns.get(column)
        else:
            fill = _answered(own.columns.get(column, Fill()), sql)
            self._try(step, own, column, fill)
        self._change_column(step, column, fill, f"fill {column} with {sql or 'the suggestion'}")

    def start_map(self, step: str, column: str) -> None:
        """Give a column that copies one source column a map, with each of its values to decide."""
        own, alignment = _step(plan := self.plan(), step), self.review.alignment
        fill = own.columns.get(column, Fill())
        if not self.is_copy(own, fill):
            raise InputError("only a column that copies one source column can be given a map here")
        source = self.inputs[0] if self.inputs else alignment.source
        shown = preview(
            self._alone(step, own, column, fill), source, alignment.target, rows=MAX_MAPPED + 1
        )
        cells = [(one.before or "").strip() for one in shown.examples.get((step, column), ())]
        if not any(cells) or len(cells) > MAX_MAPPED:
            raise InputError(f"a map is for a column with 1 to {MAX_MAPPED} different values")
        permitted = permitted_values(plan, OpenItem(step, column, "", {}), alignment.target)
        values = onto(sorted(set(filter(None, cells))), permitted, label=column)
        self._change_column(
            step, column, replace(fill, values=values), f"map the values of {column}"
        )

    def is_copy(self, step: Step, fill: Fill) -> bool:
        """Whether a column takes one source column's values as they are."""
        return fill.values is None and fill.expression in self.tables[0][step.source].columns

    def map_value(self, step: str, column: str, value: str, partner: str | None) -> None:
        """Say what one value becomes. None is an empty value."""
        fill = _step(self.plan(), step).columns.get(column, Fill())
        if fill.values is None or value not in fill.values:
            raise InputError(f"the plan has no such value for {column}")
        changed = replace(fill, values={**fill.values, value: partner})
        self._change_column(step, column, changed, f"{value} becomes {partner or 'empty'}")

    def settle_step(self, step: str, *, keep: bool) -> None:
        """Accept a step that is in doubt, or remove it."""
        old = _step(self.plan(), step)
        item = OpenItem(step, "", old.question, {})
        self._edit(lambda plan: plan.settle(item, "yes" if keep else None))
        self.review.record(
            f"{'keep' if keep else 'do not fill'} {step}",
            partial(self._edit, lambda plan: replace(plan, steps={**plan.steps, step: old})),
        )

    def write(self, path: Path, dialect: str | None = None) -> None:
        """Write the plan as it stands or, to a `.sql` file, its SQL."""
        alignment = self.review.alignment
        text = self.text() if is_plan(path) else plan_sql(alignment, dialect, self.plan())
        with replacing(path) as file:
            file.write_bytes(text.encode())

    def write_rows(self, path: Path) -> None:
        """Run the plan into a ZIP file: a CSV file for each table, and one of rejected rows."""
        if not self.inputs:
            raise InputError("this review was not given the source's rows")
        if items := self.plan().open_items:
            raise InputError(f"the plan has {counted(len(items), 'open item')} to settle first")
        with tempfile.TemporaryDirectory() as folder:
            apply(*self.inputs, self.plan(), folder, rejects=Path(folder, REJECTS))
            shutil.make_archive(str(path.with_suffix("")), "zip", folder)

    def _try(self, name: str, step: Step, column: str, fill: Fill) -> list[Example]:
        source, target = self.review.alignment.source, self.review.alignment.target
        shown = preview(self._alone(name, step, column, fill), source, target)
        return list(shown.examples.get((name, column), ()))

    def _alone(self, name: str, step: Step, column: str, fill: Fill) -> Plan:
        return Plan({name: replace(step, columns={column: fill}, distinct=False)}, self._name)

    def _change_column(self, step: str, column: str, fill: Fill | None, summary: str) -> None:
        old = _step(self.plan(), step).columns.get(column)
        self._edit(partial(_with_fill, step, column, fill))
        self.review.record(summary, partial(self._edit, partial(_with_fill, step, column, old)))

    def _edit(self, change: Callable[[Plan], Plan]) -> None:
        text = self.text()
        self._unsaved = changed_text(text, change(parse_plan(text, self._name)))
        if self.path:
            with replacing(self.path) as file:
                file.write_bytes(self._unsaved.encode())


def _step(plan: Plan, name: str) -> Step:
    if name not in plan.steps:
        raise InputError(f"the plan no longer fills {name}")
    return plan.steps[name]


def _answered(fill: Fill, sql: str) -> Fill:
    if not sql.strip():
        raise InputError("type a source column's name or an expression; NULL leaves it empty")
    if sql in fill.choices or sql == fill.expression:
        return replace(fill, sql=sql)
    # A map of values was made for the old expression's results, and no model proposed this one.
    return replace(fill, sql=sql.strip(), values=None, proposed_by="")


def _with_fill(step: str, column: str, fill: Fill | None, plan: Plan) -> Plan:
    own = _step(plan, step)
    if fill:
        return plan.with_fill(step, column, fill)
    columns = {name: one for name, one in own.columns.items() if name != column}
    return replace(plan, steps={**plan.steps, step: replace(own, columns=columns)})

"""What the page shows of a plan: each column's conversion, what is open, and what is refused."""

from collections.abc import Sequence

from askalign.errors import InputError
from askalign.loading.previews import Example, PlanPreview, permitted_values, preview
from askalign.plans.plan import UNDECIDED, Fill, OpenItem, Plan
from askalign.plans.tables import Column
from askalign.review.plan import PlanReview
from askalign.schema import shape
from askalign.writers.pages.snapshot import Data


def plan_screen(plans: PlanReview, *, all_rows: bool) -> Data:
    """With `all_rows`, the whole source is run, and not only its sample."""
    alignment, draft = plans.review.alignment, plans.draft()
    plan, target = plans.plan(), plans.tables[1]
    source = plans.inputs[0] if all_rows and plans.inputs else alignment.source
    try:
        shown, error = preview(plan, source, alignment.target), ""
    except InputError as fault:
        shown, error = PlanPreview({}, (), ()), str(fault)
    secrecy = Secrecy(plans)

    def column_data(step: str, column: Column) -> Data:
        fill = plan.steps[step].columns.get(column.name)
        drafted = draft.steps[step].columns.get(column.name) if step in draft.steps else None
        data = {
            "name": column.name,
            "id": column.element.id,
            "type": column.declaration.sql_type or column.element.type,
            "required": column.needs_value and not column.declaration.fills_itself,
            "automatic": column.declaration.fills_itself,
        }
        if fill is None:
            return data
        hidden = secrecy.hides(plan, step, column.name, fill.expression)
        return data | {
            "fill": _fill(fill, drafted),
            "mappable": plans.is_copy(plan.steps[step], fill) and not hidden,
            "examples": examples_data(shown.examples.get((step, column.name), ()), hidden=hidden),
            "map": _value_map(
                plans, plan, OpenItem(step, column.name, "", {}), drafted, hidden=hidden
            ),
        }

    def refused(step: str, place: str, value: str | None) -> str | None:
        fill = plan.steps[step].columns.get(place)
        hidden = secrecy.hides(plan, step, place, fill.expression) if fill else secrecy.any
        return _masked(value, hidden=hidden)

    return {
        "steps": [
            {
                "name": name,
                "source": step.source,
                "joins": [f"{join.table} on {join.on}" for join in step.joins.values()],
                "where": step.where,
                "distinct": step.distinct,
                "question": step.question,
                "columns": [column_data(name, c) for c in target[step.into].columns.values()],
            }
            for name, step in plan.steps.items()
        ],
        "open": len(plan.open_items),
        "counts": [count._asdict() for count in shown.counts],
        "refusals": [
            one._asdict()
            | {"examples": [(row, refused(one.step, one.place, v)) for row, v in one.examples]}
            for one in shown.refusals
        ],
        "allRows": all_rows,
        "canRunAll": plans.inputs is not None,
        "error": error,
    }


class Secrecy:
    """Which of a plan's columns would show the values that --hide-values hides."""

    def __init__(self, plans: PlanReview) -> None:
        self._tables, self._sides = plans.tables, plans.review.disclosures
        self.any = any(side.hidden for side in self._sides)

    def hides(self, plan: Plan, step: str, column: str, sql: str) -> bool:
        """If in doubt, yes: an expression can name a column in many ways."""
        (source, target), (sources, targets) = self._tables, self._sides
        names = [one.name for _, one in source.columns.values() if sources.hides(one.element)]
        own = target[plan.steps[step].into].column(column).element
        return targets.hides(own) or any(_bare(name) in _bare(sql) for name in names)


def _bare(text: str) -> str:
    return text.replace('"', "").strip().casefold()


def examples_data(examples: Sequence[Example], *, hidden: bool) -> list[Data]:
    return [
        one._replace(
            before=_masked(one.before, hidden=hidden), after=_masked(one.after, hidden=hidden)
        )._asdict()
        for one in examples
    ]


def _masked(value: str | None, *, hidden: bool) -> str | None:
    return shape(value) if value and hidden else value


def _fill(fill: Fill, drafted: Fill | None) -> Data:
    as_drafted = drafted is not None and fill.expression == drafted.expression
    return {
        "expression": fill.expression,
        "question": fill.question,
        "choices": dict(fill.choices),
        "lookup": fill.lookup,
        "proposedBy": fill.proposed_by,
        "note": drafted.note if drafted and as_drafted else "",
        "changed": fill != drafted,
    }


def _value_map(
    plans: PlanReview, plan: Plan, place: OpenItem, drafted: Fill | None, *, hidden: bool
) -> Data | None:
    values = plan.steps[place.step].columns[place.column].values
    if values is None:
        return None
    notes = drafted.value_notes if drafted else {}
    entries = [
        {"value": value, "partner": to, "open": to == UNDECIDED, "note": notes.get(value, "")}
        for value, to in values.items()
    ]
    permitted = permitted_values(plan, place, plans.review.alignment.target)
    return {
        "open": sum(to == UNDECIDED for to in values.values()),
        "hidden": hidden,
        "entries": [] if hidden else entries,
        "permitted": [] if hidden else list(permitted),
    }

"""What a plan would do, shown before it is run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from askalign.loading.refusals import Refusal
from askalign.loading.running import step_queries
from askalign.loading.sources import Source
from askalign.loading.staging import Count, Staging
from askalign.loading.workspace import workspace
from askalign.plans.plan import OpenItem, Plan
from askalign.plans.sql.binding import bind
from askalign.plans.tables import Tables, Type
from askalign.readers import Input, read_schema
from askalign.schema import Schema


class Example(NamedTuple):
    """One source row's way into one target column."""

    row: int
    # The source cells, with commas between several, and the value that they become.
    before: str | None
    after: str | None
    # Why the target would refuse it, if it would.
    cause: str = ""


class PlanPreview(NamedTuple):
    # By the names of the step and the column. A column that is an open item has none.
    examples: Mapping[tuple[str, str], Sequence[Example]]
    refusals: Sequence[Refusal]
    counts: Sequence[Count]


def preview(plan: Plan, source: Input, target: Input, *, rows: int = 5) -> PlanPreview:
    """Run a plan as far as it is settled, and write nothing. The result holds cell values.

    Args:
        plan: It may have open items. To see what an answer does, preview `plan.settle(...)`.
        source: A Schema is quick: only its sampled rows are run, numbered from 1, and references
            are not checked. Anything else is run in full.
        target: As for `apply`.
        rows: How many different examples to give of each column.

    Raises:
        InputError: If an expression cannot run.

    >>> from askalign.plans.plan import Fill, Step
    >>> plan = Plan({"billing": Step("billing", columns={"PlanLevel": Fill("upper(tier)")})})
    >>> shown = preview(plan, "examples/crm.csv", "examples/billing.csv", rows=1)
    >>> shown.examples["billing", "PlanLevel"]
    [Example(row=2, before='gold', after='GOLD', cause='')]
    """
    opened, into = Source.open(source), Tables(read_schema(target))
    steps = bind(plan, opened.tables, into)
    for step in steps:
        # Keys that are looked up, or made in an open item, are not at hand.
        made = {(s.target, n) for s in steps for n, each in s.fillings.items() if each.fill.sql}
        for name, (table, key, by) in step.key_maps.items():
            if by or (table, key.name) not in made:
                del step.fillings[name]
    with workspace(readable=opened.readable) as work:
        queries = step_queries(work, steps, plan.name)
        staging = Staging(work, queries, source=opened, target=into)
        examples = {
            (query.step.name, name): [Example(*row) for row in staging.examples(query, name, rows)]
            for query in queries
            for name in query.columns
        }
        return PlanPreview(examples, staging.refusals(), staging.counts())


def permitted_values(plan: Plan, item: OpenItem, target: Schema) -> Sequence[str]:
    """What an undecided value may become. Empty if the target does not say."""
    column = Tables(target)[plan.steps[item.step].into].column(item.column)
    return column.permitted or (("true", "false") if column.type is Type.BOOLEAN else ())

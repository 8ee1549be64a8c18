"""An alignment as a plan: its YAML file, or its SQL."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from askalign.alignment import Alignment
from askalign.plans.drafting.steps import draft_plan
from askalign.plans.file import plan_text
from askalign.plans.plan import Plan
from askalign.plans.saving import changed_text, drafted_text, fill_inputs
from askalign.plans.sql.script import plan_script
from askalign.plans.tables import Tables
from askalign.privacy import hidden_ids
from askalign.schema import Relation
from askalign.support.progress import logger
from askalign.writers.files import replacing


def plan_of(alignment: Alignment, hide_values: Collection[str] = ()) -> Plan:
    """The plan that an alignment's pairs, its inputs' samples and their declarations suggest.

    Args:
        alignment: Its chosen pairs fill the columns.
        hide_values: Columns that get no value map, since one would show their values.
    """
    pairs = [(p.source, p.target) for p in alignment if p.relation is Relation.EXACT]
    source = Tables(alignment.source)
    plan = draft_plan(source, Tables(alignment.target), pairs)
    ids = hidden_ids(alignment.source, alignment.target, hide_values)[0]
    hidden = {column.name for id, (_, column) in source.columns.items() if id in ids}
    for step, column, fill in plan.fills():
        if fill.values and not hidden.isdisjoint(fill_inputs(fill, hidden)):
            bare = replace(fill, values=None, note="hidden: add its `values` yourself")
            plan = plan.with_fill(step, column, bare)
    return plan


def plan_yaml(alignment: Alignment, path: Path, draft: Plan | None = None) -> str:
    """The text for the plan's file, with whatever people have changed in the file so far."""
    earlier = plan_text(path) if path.exists() else ""
    draft = replace(draft or plan_of(alignment), name=str(path))
    return drafted_text(draft, Tables(alignment.source), Tables(alignment.target), earlier)


def plan_sql(alignment: Alignment, dialect: str | None = None, plan: Plan | None = None) -> str:
    """A SELECT for each step of the plan. What is open is NULL there, and is warned of."""
    source, target = Tables(alignment.source), Tables(alignment.target)
    script = plan_script(plan or plan_of(alignment), source, target, dialect=dialect)
    for gap in script.gaps:
        logger.warning("Left to do in the SQL: %s", gap)
    return script.text


def save_plan(plan: Plan, path: str | Path) -> None:
    """Change a plan's file to say what `plan` does. Its other entries and its comments stay.

    Args:
        plan: What `read_plan` gave, with open items settled or columns changed.
        path: The file that it was read from.
    """
    text = changed_text(plan_text(Path(path)), replace(plan, name=str(path)))
    with replacing(Path(path)) as draft:
        draft.write_bytes(text.encode())

"""A plan's file as text: written afresh, changed in place, or drafted again over people's edits."""

import hashlib
import json
import re
import textwrap
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from dataclasses import replace

from askalign.errors import InputError
from askalign.plans.editing import WIDTH, Keys, comment, edited, entry_lines
from askalign.plans.file import fill_data, parse_plan, plan_data, step_data
from askalign.plans.plan import UNDECIDED, Fill, Plan, Step
from askalign.plans.sql.expressions import named_columns
from askalign.plans.tables import Tables, closest

_HEADING = f"""\
# An askalign plan. Run it with: askalign apply SOURCE TARGET THIS_FILE -o OUT
# Each column is filled by a source column or one SQL expression (DuckDB's).
# First fill in every blank `answer`, with a choice or an expression, and replace every {UNDECIDED}.
# Drafting it again keeps your edits. It holds cell values only under `values`.
"""
# The lines below this one are rewritten each time, and tell what was drafted from what was edited.
_FOOTER = "# --- Kept up to date by askalign ---"
_CHECKSUMS = "Checksums of the draft, by which edits are known:"
_DRAFTED = re.compile(r"\b([0-9a-f]{8})([0-9a-f]{6})\b")
_MOST_LISTED = 40


def _digest(data: object, size: int) -> str:
    text = json.dumps(data, sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()


def _place(*keys: str) -> str:
    return _digest(keys, 4)


def _content(part: Step | Fill) -> str:
    """A digest of a column's entry, or of a step less its columns."""
    if isinstance(part, Step):
        return _digest(step_data("", replace(part, columns={})), 3)
    return _digest(fill_data(part), 3)


def _parts(plan: Plan) -> Iterator[tuple[str, str]]:
    for name, step in plan.steps.items():
        yield _place(name), _content(step)
    for name, column, fill in plan.fills():
        yield _place(name, column), _content(fill)


def _notes(plan: Plan) -> Callable[[Keys], str]:
    def note(keys: Keys) -> str:
        match keys:
            case ("tables", step, "columns", column):
                return plan.steps[step].columns[column].note
            case ("tables", step, "columns", column, "values", value):
                return plan.steps[step].columns[column].value_notes.get(value, "")
        return ""

    return note


def changed_text(text: str, plan: Plan) -> str:
    """A plan's file, changed in just the entries where `plan` differs from it."""
    old = parse_plan(text, plan.name)
    new = edited(text, plan_data(old), plan_data(plan), _notes(plan))
    try:
        if parse_plan(new, plan.name) == plan:
            return new
    except InputError:
        pass
    raise InputError(
        f"{plan.name}: its layout cannot be kept while changing it; write another file"
    )


def drafted_text(draft: Plan, source: Tables, target: Tables, earlier: str = "") -> str:
    """The file for a draft. Of an `earlier` file, all that a person changed stays as it is."""
    text, _, footer = earlier.partition(_FOOTER)
    # Whatever someone has added at the very end is theirs too.
    ours, theirs = [*re.split(rf"(?<={_CHECKSUMS}).*\n?", footer, maxsplit=1), ""][:2]
    added = [line for line in ours.splitlines() if line and line[0] != "#"] + theirs.splitlines()
    text = "\n".join([text.rstrip("\n"), *added, ""])
    drafted = dict(_DRAFTED.findall(footer))
    known = {name for table in source for name in table.columns}
    if text.strip():
        old = parse_plan(text, draft.name)
        draft = _named_as(old, draft, target)
        plan = _merged(old, draft, drafted, known)
        text = changed_text(text, plan)
    else:
        plan, notes = draft, _notes(draft)
        entries = (entry_lines((key,), data, notes, 0) for key, data in plan_data(plan).items())
        text = _HEADING + "".join(line + "\n" for lines in entries for line in lines)

    kept = dict(_parts(plan))
    for place, content in _parts(draft):
        if place not in drafted or kept.get(place) == content:
            drafted[place] = content
    checksums = " ".join(place + content for place, content in drafted.items())
    lines = [comment(line) for each in _left_over(plan, source, target) for line in _wrapped(each)]
    lines.append(comment(f"{_CHECKSUMS} {checksums}"))
    return "\n".join([text.rstrip("\n"), "", _FOOTER, *lines, ""])


def _wrapped(remark: str) -> list[str]:
    return textwrap.wrap(remark, WIDTH - 2, subsequent_indent="  ", break_on_hyphens=False)


def _named_as(old: Plan, draft: Plan, target: Tables) -> Plan:
    """The draft, with the old plan's names for the same steps and columns, so none comes twice."""
    steps = {}
    for name, step in draft.steps.items():
        same = [
            (own, each)
            for own, each in old.steps.items()
            if target.get(each.into) is target[step.into]
            and closest(each.source, [step.source]) is not None
        ]
        if same and name not in old.steps:
            name, step = same[0][0], replace(step, into=same[0][1].into)
        names = old.steps[name].columns if name in old.steps else ()
        exact = target[step.into].columns
        spelt = {closest(typed, exact): typed for typed in names}
        steps[name] = replace(step, columns={spelt.get(c, c): f for c, f in step.columns.items()})
    return replace(draft, steps=steps)


def _merged(old: Plan, draft: Plan, drafted: Mapping[str, str], known: set[str]) -> Plan:
    """The old plan, brought up to date where nobody has touched it."""
    steps = {}
    for name, step in old.steps.items():
        new = draft.steps.get(name)
        columns = _merged_columns(name, step, new, drafted=drafted, known=known)
        untouched = drafted.get(_place(name)) == _content(step)
        if new and new.source != step.source and not (untouched and columns == new.columns):
            columns = dict(step.columns)  # The edits were made for the rows of another table.
        elif new and untouched:
            # An edited column may still need a join that the draft has dropped.
            joins = new.joins if columns == new.columns else {**step.joins, **new.joins}
            step = replace(new, joins=joins)
        elif new and columns != step.columns:
            step = replace(step, joins={**new.joins, **step.joins})
        if columns or not untouched:
            steps[name] = replace(step, columns=columns)
    # What was drafted before and is gone now, a person has deleted.
    added = {
        n: s for n, s in draft.steps.items() if n not in old.steps and _place(n) not in drafted
    }
    return Plan(steps | added, old.name)


def _merged_columns(
    name: str, step: Step, draft: Step | None, *, drafted: Mapping[str, str], known: set[str]
) -> dict[str, Fill]:
    fresh = draft.columns if draft else {}
    columns = {}
    for column, old in step.columns.items():
        new, untouched = fresh.get(column), drafted.get(_place(name, column)) == _content(old)
        same_sources = new is not None and fill_inputs(old, known) == fill_inputs(new, known)
        if new is None:
            if not untouched:
                columns[column] = old
        elif untouched and not (old.sql and same_sources):
            columns[column] = new
        elif old.values is not None and new.values and same_sources:
            # A value that was missing this month stays; one that is new is added.
            decided = {v: to for v, to in old.values.items() if to != UNDECIDED}
            values = {**old.values, **new.values, **decided}
            proposed_by = old.proposed_by or new.proposed_by
            columns[column] = replace(
                old, values=values, value_notes=new.value_notes, proposed_by=proposed_by
            )
        else:
            # Last month's rows may have shown what this month's do not, such as the day's place.
            columns[column] = old
    return columns | {
        column: new
        for column, new in fresh.items()
        if column not in step.columns and _place(name, column) not in drafted
    }


def fill_inputs(fill: Fill, known: Container[str]) -> set[str]:
    """The names of the source columns that a fill uses or, while it is open, may use."""
    expressions = [fill.expression] if fill.sql else fill.choices.values()
    return {name for expression in expressions for name in named_columns(expression, known)}


def _left_over(plan: Plan, source: Tables, target: Tables) -> Iterator[str]:
    """What the plan does not fill or use."""

    def remark(heading: str, names: Collection[str]) -> Iterator[str]:
        more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
        if names:
            yield f"{heading}: {', '.join(list(names)[:_MOST_LISTED])}{more}"

    for name, step in plan.steps.items():
        columns = table.columns.values() if (table := target.get(step.into)) else ()
        left = {c.name: c.declaration.fills_itself for c in columns if c.name not in step.columns}
        yield from remark(f"{name}, left to the database", [c for c in left if left[c]])
        yield from remark(f"{name}, left empty", [c for c in left if not left[c]])
    if len(source) == 1:
        known = source[""].columns
        used = {name for *_, fill in plan.fills() for name in fill_inputs(fill, known)}
        yield from remark("Not used", [name for name in known if name not in used])

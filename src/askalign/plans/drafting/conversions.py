"""Drafting how one text becomes what a target column holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from askalign.plans.drafting.dates import calendar_code, to_date
from askalign.plans.drafting.guess import Guess, Origin
from askalign.plans.drafting.numbers import to_number
from askalign.plans.drafting.units import unit_of
from askalign.plans.drafting.value_maps import PLACEHOLDERS, onto, respelt, truth, truth_words
from askalign.plans.plan import UNDECIDED, Fill
from askalign.plans.sql.engine import literal
from askalign.plans.tables import DATES, NUMBERS, Column, Table, Type
from askalign.schema import DataType

# A column with more distinct values than this is no list of codes, and gets no value map.
MAX_MAPPED = 300
# Without a list of permitted values, only this few are taken for categories.
_FEW = 12
# Begins the question on a column whose conversion is not known, as opposed to not knowable.
HOW = "How"


def converted(origin: Origin, into: Column, target: Table, sides: Sequence[Origin] = ()) -> Fill:
    """How to fill a column from an origin. `sides` are the other columns of the origin's table."""
    if into.permitted:
        return _mapped(origin, into, into.permitted)
    kind = wanted_type(origin, into)
    if kind is Type.BOOLEAN:
        return _boolean(origin, into)
    guess: Guess | None = origin.text
    if calendar_code(into) and origin.column.element.type is DataType.DATE:
        guess = to_date(without_placeholders(origin), into, target)
    elif kind in NUMBERS:
        guess = to_number(without_placeholders(origin), into, sides=sides)
    elif kind in (*DATES, Type.TIME):
        guess = to_date(without_placeholders(origin), into, target)
    if guess is None and into.type is not Type.TEXT:
        return _unconverted(origin, into)
    if kind is Type.TEXT and not into.is_declared and (fill := _as_template_says(origin, into)):
        return fill
    return finished(guess or origin.text, origin, into)


def wanted_type(origin: Origin, into: Column) -> Type:
    """The column's type or, where it has none, what its sample rows or its unit suggest."""
    if into.type is not Type.TEXT or into.declaration.sql_type:
        return into.type
    have, want = unit_of(origin.column), unit_of(into)
    if have and want and have.unit != want.unit and have.unit.quantity == want.unit.quantity:
        return Type.NUMBER
    suggested = {
        DataType.INTEGER: Type.NUMBER,
        DataType.NUMBER: Type.NUMBER,
        DataType.DATE: Type.DATE_OR_TIMESTAMP,
        DataType.BOOLEAN: Type.BOOLEAN,
    }
    return suggested.get(into.element.type, Type.TEXT)


def without_placeholders(origin: Origin) -> Origin:
    """The origin with `n/a` and its like made empty, in plain sight."""
    text = origin.text
    found = [value for value in origin.distinct if value.lower() in PLACEHOLDERS]
    for value in found:
        text = text.then(lambda sql, value=value: f"nullif({sql}, {literal(value)})")  # type: ignore[misc]
    cells = ["" if cell.strip() in found else cell for cell in origin.cells]
    return replace(origin, text=text, cells=cells) if found else origin


def finished(guess: Guess, origin: Origin, into: Column) -> Fill:
    """The fill, with the column's default for empty cells, and notes on what will not fit."""
    length, default = into.declaration.length, into.constant_default
    if into.needs_value and default and not guess.questions:
        is_text = guess.options == origin.text.options or into.type is Type.TEXT
        value = literal(default) if is_text and default[0] != "'" else default
        guess = guess.then(lambda sql: f"coalesce({sql}, {value})", "the column's default")
    elif into.needs_value and not all(origin.cells):
        guess = guess.noting("required: rows without it will be refused")
    if length and into.type is Type.TEXT and any(len(cell) > length for cell in origin.cells):
        guess = guess.noting(
            f"rows over {length} characters will be refused; left(..., {length}) cuts"
        )
    return guess.fill()


def _with_map(origin: Origin, into: Column, values: Mapping[str, str], note: str = "") -> Fill:
    if into.needs_value and (default := into.constant_default):
        values = {**values, "": default.removeprefix("'").removesuffix("'").replace("''", "'")}
    return replace(origin.text.noting(note).fill(), values=dict(sorted(values.items())))


def _listed(values: Sequence[str]) -> str:
    return ", ".join(values[:_FEW]) + ", ..." * (len(values) > _FEW)


def _mapped(origin: Origin, into: Column, permitted: Sequence[str]) -> Fill:
    if set(filter(None, origin.cells)) <= set(permitted):
        return finished(origin.text, origin, into)
    if len(origin.distinct) > MAX_MAPPED:
        note = "too many values to map: those that are not permitted will be refused"
        return finished(origin.text.noting(note), origin, into)
    values = onto(origin.distinct, permitted, label=into.name)
    is_open = UNDECIDED in values.values()
    return _with_map(origin, into, values, f"one of {_listed(permitted)}, or null" * is_open)


def _boolean(origin: Origin, into: Column) -> Fill:
    if into.is_declared and all(truth(value) is not None for value in origin.distinct):
        return finished(origin.text, origin, into)
    if len(origin.distinct) > _FEW:
        return _unconverted(origin, into) if into.is_declared else origin.text.fill()
    spelt = truth_words(["true"] if into.is_declared else into.cells)
    is_plain = spelt == ("true", "false") and not set(origin.distinct) <= set(spelt)
    if is_plain and all(truth(value) is not None for value in origin.distinct):
        return origin.text.then(lambda sql: f"as_boolean({sql})").fill()
    return _mapped(origin, into, spelt)


def _unconverted(origin: Origin, into: Column) -> Fill:
    if into.type in NUMBERS and all(truth(value) is not None for value in origin.distinct):
        return origin.text.then(lambda sql: f"as_boolean({sql})").fill()
    if into.type is Type.INTEGER and _are_categories(origin.cells):
        return _with_map(origin, into, dict.fromkeys(origin.distinct, UNDECIDED))
    sql = next(iter(origin.text.options.values()))
    wanted = into.type.value
    return Fill(question=f"{HOW} does {origin.name} become {wanted}?", choices={"as it is": sql})


def _are_categories(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return 0 < len(set(filled)) <= min(_FEW, len(filled) / 2)


def _as_template_says(origin: Origin, into: Column) -> Fill | None:
    """A map onto a template's own words. They are only examples, so it takes evidence."""
    examples = list(dict.fromkeys(filter(None, into.cells)))
    if not (_are_categories(into.cells) and 0 < len(origin.distinct) <= _FEW):
        return None
    note = f"the template has {_listed(examples)}"
    found = respelt(origin.distinct, examples)
    if any(value != partner for value, partner in found.items()):
        return _with_map(origin, into, {v: found.get(v, v) for v in origin.distinct}, note)
    is_coded = all(truth(value) is not None or len(value) == 1 for value in origin.distinct)
    if is_coded and all(len(example) > 2 for example in examples) and not found:
        return _with_map(origin, into, onto(origin.distinct, examples), note)
    return None

"""Drafting how text becomes a number: its spelling, its sign, its unit and its decimals."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial

from askalign.plans.drafting import units
from askalign.plans.drafting.guess import Guess, Origin, Wrapper, unchanged, words
from askalign.plans.drafting.spellings import decimal_mark, marks_in, number_spellings
from askalign.plans.numbers import NumberSpelling
from askalign.plans.sql.engine import literal
from askalign.plans.sql.functions import CREDIT_WORDS, DEBIT_WORDS
from askalign.plans.tables import NUMBERS, Column, Type

_MONEY = re.compile(r"\b(amount|amt|price|cost|balance|fee|salary|betrag|montant|importe|bedrag)$")
# A few values with too many decimals are slips, to refuse. More than this share are a question.
_SLIPS = 0.2


def reader(spelling: NumberSpelling) -> Wrapper:
    example = "" if spelling == NumberSpelling() else f", {literal(str(spelling))}"
    return lambda sql: f"as_number({sql}{example})"


def spellings_of(origin: Origin, into: Column) -> list[NumberSpelling]:
    if not origin.distinct or (
        origin.column.declaration.sql_type and origin.column.type in NUMBERS
    ):
        return [NumberSpelling()]
    is_key = into.element.key or re.search(r"\b(id|no|code|year)$", words(into.name))
    found = number_spellings(origin.distinct, "" if is_key else decimal_mark(origin.table))
    thousands = [spelling for spelling in found if spelling.thousands == ","]
    # 1,234 for a count has no other reading; 1.234 may be a fraction that does not belong there.
    return thousands if into.type is Type.INTEGER and thousands else found


def to_number(
    origin: Origin,
    into: Column,
    *,
    sides: Sequence[Origin] = (),
    combine: Callable[[Wrapper], str] | None = None,
) -> Guess | None:
    """None if the cells are no numbers.

    Args:
        sides: The other columns of the origin's table, one of which may say debit or credit.
        combine: Makes the number from several columns, given what reads one.
    """
    if not (spellings := spellings_of(origin, into)):
        return None
    spelling = spellings[0]
    if into.type is Type.TEXT and None in map(spelling.read, origin.distinct):
        return None  # A template's own rows happen to be numbers, but it takes any text.
    numbers = [number for number in map(spelling.read, origin.distinct) if number is not None]

    def read(each: NumberSpelling) -> Wrapper:
        return (lambda _: combine(reader(each))) if combine else reader(each)

    answers = {f"decimal {'point' if s.point == '.' else 'comma'}": read(s) for s in spellings}
    guess = origin.text.pick(f"Does {origin.name} mark decimals with a point or a comma?", answers)
    if marks := marks_in(origin.distinct) - {spelling.before, spelling.after}:
        guess = guess.noting(f"rows in {', '.join(sorted(marks))} will be refused")
    if not combine and all(number >= 0 for number in numbers):
        guess = _signed(guess, origin, into, sides)
    guess, factor = _in_unit(guess, origin, into, spelling)
    guess = _fitted(guess, origin, into, [number * factor for number in numbers])
    # What SQL reads as it stands needs no function, and in a template stays as it is.
    plain = {answer: reader(NumberSpelling())(sql) for answer, sql in origin.text.options.items()}
    if guess.options == plain and not _wants_comma(into):
        return replace(guess, options=origin.text.options)
    return _as_template_spells(guess, into)


def _is_money(column: Column) -> bool:
    return bool(_MONEY.search(words(column.element.label)))


def _with_sign(side: Origin, sql: str) -> str:
    return f"signed({sql}, {side.text.options['']})"


def _signed(guess: Guess, origin: Origin, into: Column, sides: Sequence[Origin]) -> Guess:
    """Amounts that are all positive may have their sign somewhere else."""
    if not _is_money(into):
        return guess
    for side in sides:
        said = {value.lower() for value in side.distinct}
        both = not said.isdisjoint(DEBIT_WORDS) and not said.isdisjoint(CREDIT_WORDS)
        if said and said <= {*DEBIT_WORDS, *CREDIT_WORDS} and (both or min(map(len, said)) > 1):
            answers: dict[str, Wrapper] = {
                "debits negative": partial(_with_sign, side),
                "no sign": unchanged,
            }
            return guess.ask(f"Does {side.name} give the sign?", answers)
    if origin.distinct and any(cell.startswith("-") for cell in into.element.values.cells):
        question = f"{into.name} has negative values and {origin.name} has none: which are these?"
        return guess.ask(question, {"positive": unchanged, "negative": lambda sql: f"-{sql}"})
    return guess


def _scale(column: Column) -> int | None:
    return 0 if column.type is Type.INTEGER else column.digits and column.digits[1]


def _in_unit(
    guess: Guess, origin: Origin, into: Column, spelling: NumberSpelling
) -> tuple[Guess, Decimal]:
    """The number in the target's unit, and the factor. That is 0 if decimals are seen to."""
    have, want = units.unit_of(origin.column), units.unit_of(into)
    if written := units.unit_named(spelling.after):
        have = units.Named(written, is_sure=True)
    if have and not want and have.unit.quantity == "money" and into.type is not Type.INTEGER:
        want = units.Named(units.WHOLE_MONEY, is_sure=True)
    is_priced = spelling.before or spelling.after or spelling.point in "".join(origin.distinct)
    if want and not have and want.unit.quantity == "money" and is_priced:
        have = units.Named(units.WHOLE_MONEY, is_sure=True)

    def convert(unit: units.Unit, to: units.Unit) -> Wrapper:
        return units.conversion(unit, to, _scale(into))

    if have and want and have.unit.quantity == want.unit.quantity:
        note = f"{have.unit.name} to {want.unit.name}" * (have.unit != want.unit)
        guess = guess.then(convert(have.unit, want.unit), note)
        factor = have.unit.size / want.unit.size
        is_rounded = convert(have.unit, want.unit)("").startswith("round")
        return guess, Decimal(0) if is_rounded else Decimal(factor.numerator) / factor.denominator
    same_name = words(origin.column.element.label) == words(into.element.label)
    if want and want.is_sure and not same_name:
        answers = {unit.name: convert(unit, want.unit) for unit in units.alike(want.unit)}
        return guess.ask(f"In which unit is {origin.name}?", answers), Decimal(0)
    if have and (written or have.unit.quantity == "share") and have.is_sure:
        answers = {unit.name: convert(have.unit, unit) for unit in units.alike(have.unit)}
        return guess.ask(f"In which unit is {into.name}?", answers), Decimal(0)
    is_whole = origin.column.declaration.sql_type and origin.column.type is Type.INTEGER
    if into.type is Type.INTEGER and _is_money(into) and not (have or is_whole):
        answers = {"cents": lambda sql: f"{sql} * 100", "whole units": unchanged}
        return guess.ask(f"{into.name} holds whole numbers: of cents?", answers), Decimal(0)
    stays = f"stays in {have.unit.name}" if have and have.is_sure and not want else ""
    return guess.noting(stays), Decimal(1)


def _fitted(guess: Guess, origin: Origin, into: Column, numbers: Sequence[Decimal]) -> Guess:
    scale = _scale(into)
    if scale is None:
        return guess
    lost = sum(number.scaleb(scale) != number.scaleb(scale).to_integral() for number in numbers)
    if lost > _SLIPS * len(numbers):
        question = f"{origin.name} has more than the {scale} decimals that {into.name} holds."
        answers = {"round": lambda sql: f"round({sql}, {scale})", "refuse such rows": unchanged}
        return guess.ask(question, answers)
    return guess.noting(f"rows with more than {scale} decimals will be refused" * bool(lost))


def _as_template_spells(guess: Guess, into: Column) -> Guess:
    return guess.then(lambda sql: f"with_comma({sql})") if _wants_comma(into) else guess


def _wants_comma(column: Column) -> bool:
    """Whether a template's own rows write decimals with a comma."""
    cells = set() if column.is_declared else set(filter(None, column.cells))
    return [spelling.point for spelling in number_spellings(cells)] == [","]

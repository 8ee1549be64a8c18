"""Drafting how text becomes a date: its format, its century, its time of day and its zone."""

import re
from dataclasses import replace
from datetime import date, datetime, time

from askalign.plans.dates import COUNTED, FIRST_YEAR, DateFormat
from askalign.plans.drafting.guess import Guess, Origin, Wrapper, unchanged, words
from askalign.plans.drafting.spellings import date_formats, date_order, is_iso
from askalign.plans.sql.engine import literal
from askalign.plans.tables import Column, Table, Type

_BIRTH = re.compile(r"birth|\bdob\b|born|geburt|geboorte|naissance|nacimiento")
# A year of two digits that would lie further ahead than this may as well lie in the past.
_YEARS_AHEAD = 15
_CALENDAR = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"}
_NANOSECONDS = re.compile(r"([.][0-9]{6})0*[1-9][0-9]*")
_OFFSET = re.compile(r":\d\d(\.\d+)? ?[-+](?!00:?(00)?$)\d\d:?(\d\d)?$")


def to_date(origin: Origin, into: Column, target: Table) -> Guess | None:
    """None if the cells are no dates or times."""
    cells = origin.distinct
    if not cells:
        return origin.text
    if into.type is Type.TIME and all(re.fullmatch(r"\d{4}|\d{6}", cell) for cell in cells):
        return origin.text.then(_reader(sorted({"%H%M%S"[: len(cell)] for cell in cells})))
    if into.is_declared and any(map(_NANOSECONDS.search, cells)):
        question = f"{origin.name} has digits beyond microseconds, which cannot be kept."
        text = origin.text.ask(question, {"drop them": _to_microseconds})
        cells = [_NANOSECONDS.sub(r"\1", cell) for cell in cells]
        origin = replace(origin, text=text, cells=cells)
    orders = date_formats(cells, date_order(origin.table, origin.column))
    if not orders:
        return None
    formats = [DateFormat(format) for format in next(iter(orders.values()))]
    if any(format.has_date != formats[0].has_date for format in formats):
        return None
    if not formats[0].has_date and into.type is not Type.TIME:
        return origin.text if into.type is Type.TEXT else None
    moments = [
        m for cell in cells if (m := next(filter(None, (f.read(cell) for f in formats)), None))
    ]
    has_time = any(moment.time() != time() for moment in moments)

    guess = origin.text
    if not is_iso(cells):
        question = f"Which comes first in {origin.name}?"
        guess = guess.pick(question, {order: _reader(found) for order, found in orders.items()})
        guess = _in_century(guess, origin, into, moments) if _uses(formats, "%y") else guess
    lacks_day = formats[0].has_date and formats[0].text not in COUNTED and not _uses(formats, "%d")
    if lacks_day and not calendar_code(into):
        guess = guess.ask(f"{origin.name} names no day.", {"the first": unchanged})
    is_read = guess is not origin.text

    def read(sql: str) -> str:
        return sql if is_read else f"as_date({sql})"

    if into.type is not Type.INSTANT and any(map(_OFFSET.search, cells)):
        answers = {"in UTC": unchanged, "as on the clock": lambda sql: sql.replace("%z", "%Z")}
        guess = guess.ask(f"{into.name} holds no time zone. Which time goes there?", answers)
    if into.type is Type.INSTANT and has_time and not _is_absolute(origin, formats):
        question = f"Is {origin.name} in UTC? If not, answer with in_utc(..., 'Europe/Paris')."
        guess = guess.ask(question, {"UTC": read})
    if into.type is Type.DATE and has_time and origin.time_is_kept:
        guess = guess.then(lambda sql: f"cast({read(sql)} AS date)")
    elif into.type is Type.DATE and has_time:
        answers = {
            "drop it": lambda sql: f"cast({read(sql)} AS date)",
            "refuse such rows": unchanged,
        }
        guess = guess.ask(
            f"{origin.name} has a time of day, which {into.name} cannot hold.", answers
        )
    if code := calendar_code(into):
        return guess.then(lambda sql: f"strftime({read(sql)}, '{code}')")
    if into.type is Type.TIME and formats[0].has_date:
        guess = guess.then(lambda sql: f"cast({read(sql)} AS time)")
    if into.is_declared:
        return guess
    return _as_template_spells(
        guess, origin, _template_formats(into, target), read=read, has_time=has_time
    )


def calendar_code(column: Column) -> str:
    """For a column of whole numbers such as `year_of_birth`, the part of a date that it holds."""
    named = [code for word, code in _CALENDAR.items() if word in words(column.name).split()]
    return named[0] if len(named) == 1 and column.type is Type.INTEGER else ""


def _to_microseconds(sql: str) -> str:
    return rf"regexp_replace({sql}, '([.][0-9]{{6}})[0-9]+', '\1')"


def _uses(formats: list[DateFormat], code: str) -> bool:
    return any(code in format.codes for format in formats)


def _is_absolute(origin: Origin, formats: list[DateFormat]) -> bool:
    named = re.search(r"\b(utc|gmt)\b", words(origin.name))
    return bool(named) or _uses(formats, "%z") or formats[0].text.startswith("unix")


def _reader(formats: list[str]) -> Wrapper:
    return lambda sql: f"as_date({sql}, {', '.join(map(literal, formats))})"


def _in_century(guess: Guess, origin: Origin, into: Column, moments: list[datetime]) -> Guess:
    year = date.today().year

    def past(sql: str) -> str:
        return f"{sql.removesuffix(')')}, {year - 99})"

    if _BIRTH.search(f"{words(origin.name)} {words(into.name)}"):
        return guess.then(past, f"years from {year - 99} to {year}")
    if any(moment.year > year + _YEARS_AHEAD for moment in moments):
        answers = {f"up to {year}": past, f"up to {FIRST_YEAR + 99}": unchanged}
        return guess.ask(f"Which years does {origin.name} mean by two digits?", answers)
    return guess


def _template_formats(into: Column, target: Table) -> dict[str, str]:
    """The format of a template's own dates, for each order of day and month that they allow."""
    cells = set(filter(None, map(str.strip, into.cells)))
    found = date_formats(sorted(cells), date_order(target, into))
    return {order: formats[0] for order, formats in found.items() if formats[0] not in COUNTED}


def _as_template_spells(
    guess: Guess, origin: Origin, wanted: dict[str, str], *, read: Wrapper, has_time: bool
) -> Guess:
    own = date_formats(origin.distinct, date_order(origin.table, origin.column))
    if len(own) == len(wanted) == 1 and [*own.values()] == [[*wanted.values()]]:
        return origin.text
    if not wanted or (
        is_iso(origin.distinct) and not has_time and [*wanted.values()] == ["%Y-%m-%d"]
    ):
        return guess
    if has_time and not any(DateFormat(format).has_time for format in wanted.values()):
        guess = guess.ask(
            f"{origin.name} has a time of day, and the template none.", {"drop it": unchanged}
        )

    def writer(format: str) -> Wrapper:
        if format == "%Y-%m-%d" and not has_time and "%H" not in next(iter(guess.options.values())):
            return read
        return lambda sql: f"strftime({read(sql)}, {literal(format)})"

    answers = {f"written {order}": writer(format) for order, format in wanted.items()}
    return guess.pick("Which comes first in the template's dates?", answers)

"""Drafting one column from several, and several from one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from askalign.plans.addresses import layout_parts, layout_pattern
from askalign.plans.drafting.conversions import (
    HOW,
    converted,
    finished,
    wanted_type,
    without_placeholders,
)
from askalign.plans.drafting.guess import Guess, Origin, Wrapper, unchanged, words
from askalign.plans.drafting.numbers import reader, spellings_of, to_number
from askalign.plans.drafting.spellings import MIN_SHARE, date_formats
from askalign.plans.plan import Fill
from askalign.plans.sql.engine import literal
from askalign.plans.tables import DATES, NUMBERS, Column, Table, Type
from askalign.schema import DataType

# What a column is part of, by its name. Each list is in the order in which the parts are written.
_NAME = {
    "title": r"\b(title|salutation|prefix|anrede)\b",
    "given": r"\b(first|given|fore|1st|christian|f) ?names?\b|\b(first|given)$"
    r"|vorname|voornaam|pr[ée]nom",
    "middle": r"\b(middle|midl|mid|tussenvoegsel)\b",
    "family": r"\b(last|family|sur|l) ?name\b|\b(last|family)$|nachname|achternaam|apellido|^nom$",
    "suffix": r"\bsuffix\b",
}
_ADDRESS = {
    "number": r"\b(house|street|building) ?(no|nr|num|number)\b|hausn|huisn",
    "postcode": r"\b(zip|post ?code|postal|plz)",
    "city": r"\b(city|town|locality|municipality|ort|stadt|ville|plaats)\b",
    "state": r"\b(state|province|region|county)\b",
    "country": r"\b(country|land|pays)\b",
    "street": r"\b(street|road|addr?(ess)?\d?|adr|line ?\d|stra(ss|ß)e|straat|rue)\b",
}
_CALENDAR = {
    "year": r"\b(year|yr|yyyy|jahr)\b",
    "month": r"\b(month|mon|mm|monat)\b",
    "day": r"\b(day|dd|tag)\b",
}
_SIDES = {
    "debit": r"d[ée]bit|withdraw|\bout(flow|going)?\b|soll|ausg|\baf\b|cargo|\bdr\b",
    "credit": r"cr[ée]dit|deposit|\bin(flow|coming)?\b|haben|eing|\bbij\b|abono|\bcr\b",
}
_PLACES = (
    "city, state postcode",
    "postcode city",
    "city, postcode",
    "city postcode",
    "city, state",
    "city",
)
_LAYOUTS = tuple(
    ", ".join(filter(None, (street, place, country)))
    for street in ("street", "number street", "street number", "")
    for place in (*_PLACES, "city, state, postcode", "")
    for country in ("", "country")
)
_FIGURES = (DataType.INTEGER, DataType.NUMBER)
_SEPARATORS = (",", ";", "|", "/", " - ", "-", " x ", "x", " ")


def _role(name: str, roles: Mapping[str, str]) -> str:
    return next((role for role, pattern in roles.items() if re.search(pattern, words(name))), "")


def _sql(origin: Origin) -> str:
    return origin.text.options[""]


def _rows(origins: Sequence[Origin]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(origin.cells for origin in origins), fillvalue=""))


def _joined(mark: str, origins: Sequence[Origin]) -> Origin:
    if len(origins) == 1:
        return origins[0]
    sql = f"joined({literal(mark)}, {', '.join(map(_sql, origins))})"
    cells = [mark.join(filter(None, map(str.strip, row))) for row in _rows(origins)]
    return replace(origins[0], text=Guess({"": sql}), cells=cells)


def _first_filled(origins: Sequence[Origin]) -> Origin:
    cells = [next(filter(None, row), "") for row in _rows(origins)]
    text = Guess({"": f"coalesce({', '.join(map(_sql, origins))})"})
    return replace(origins[0], text=text, cells=cells)


def combined(origins: Sequence[Origin], into: Column, target: Table) -> Fill:
    """How to fill a column from several."""
    kind, names = wanted_type(origins[0], into), " and ".join(origin.name for origin in origins)
    if not into.permitted and (fill := _net_amount(origins, into)):
        return fill
    whole = _date_of_parts(origins) if kind in DATES or "date" in words(into.name) else None
    if kind not in (*NUMBERS, *DATES):
        whole = whole or _name_of_parts(origins) or _address_of_parts(origins)
    same_rows = len({origin.table for origin in origins}) == 1 and any(o.distinct for o in origins)
    if not whole and same_rows and all(len(set(filter(None, r))) < 2 for r in _rows(origins)):
        whole = _first_filled(origins)
        whole = replace(whole, text=whole.text.noting("no sampled row has two that differ"))
    if whole:
        return converted(whole, into, target)

    # Any of them may be the one that counts, with the others to fall back on.
    options = {
        f"{first.name} if filled": _sql(
            _first_filled([first, *(o for o in origins if o is not first)])
        )
        for first in origins
    }
    if kind not in (*NUMBERS, *DATES):
        options["all, joined"] = _sql(_joined(" ", origins))
    text = Guess(options, (f"{HOW} do {names} make {into.name}?",))
    cells = [cell for origin in origins for cell in origin.cells if cell]
    whole = replace(origins[0], text=text, cells=cells)
    fill = converted(whole, into, target)
    are_figures = all(origin.column.element.type in _FIGURES for origin in origins)
    if (kind in NUMBERS or are_figures) and fill.choices and (summed := _sum(origins, whole, into)):
        return replace(fill, choices={**fill.choices, "their sum": summed})
    return fill


def _sum(origins: Sequence[Origin], whole: Origin, into: Column) -> str:
    spellings = spellings_of(whole, into)
    parts = (reader(spellings[0])(_sql(origin)) for origin in origins)
    return f"total({', '.join(parts)})" if len(spellings) == 1 else ""


def _net_amount(origins: Sequence[Origin], into: Column) -> Fill | None:
    """Money in less money out."""
    sides = {_role(origin.name, _SIDES): without_placeholders(origin) for origin in origins}
    if len(origins) != 2 or sides.keys() != _SIDES.keys():
        return None
    debit, credit = sides["debit"], sides["credit"]
    both = replace(credit, cells=[*credit.cells, *debit.cells])
    if not (spellings := spellings_of(both, into)):
        return None
    signs = {number > 0 for number in map(spellings[0].read, debit.distinct) if number}
    minus = "-" if signs != {False} else ""

    def net(read: Wrapper) -> str:
        return f"total({read(_sql(credit))}, {minus}{read(_sql(debit))})"

    if not (guess := to_number(both, into, combine=net)):
        return None
    if len(signs) != 1:
        question = f"Does {debit.name} write money going out as positive?"
        answers: dict[str, Wrapper] = {
            "positive": unchanged,
            "negative": lambda sql: sql.replace(", -as_number(", ", as_number("),
        }
        guess = guess.ask(question, answers)
    return finished(guess.noting("money in less money out"), replace(both, cells=()), into)


def _in_order(origins: Sequence[Origin], roles: Mapping[str, str]) -> dict[str, list[Origin]]:
    """The origins by role, if each has one."""
    found: dict[str, list[Origin]] = {role: [] for role in roles}
    for origin in origins:
        if not (role := _role(origin.name, roles)):
            return {}
        found[role].append(origin)
    return {role: each for role, each in found.items() if each}


def _date_of_parts(origins: Sequence[Origin]) -> Origin | None:
    times = [
        o for o in origins if o.distinct and all(re.match(r"\d\d?:\d\d", v) for v in o.distinct)
    ]
    days = [origin for origin in origins if origin not in times]
    calendar = _in_order(days, _CALENDAR)
    if len(days) == len(calendar) == 3:
        days = [_joined("-", [each[0] for each in calendar.values()])]
    if len(days) != 1 or len(times) > 1:
        return None
    whole = _joined(" ", days + times)
    return whole if date_formats(whole.distinct) else None


def _name_of_parts(origins: Sequence[Origin]) -> Origin | None:
    parts = _in_order(origins, _NAME)
    if len(parts) < len(origins) or "family" not in parts:
        return None
    return _joined(" ", [each[0] for each in parts.values()])


def _address_of_parts(origins: Sequence[Origin]) -> Origin | None:
    parts = _in_order(origins, _ADDRESS)
    if not parts or any(len(each) > 1 for role, each in parts.items() if role != "street"):
        return None
    streets, number = parts.get("street", []), parts.get("number", [])
    # A house number and a postcode stand before or after, by country. The source's order tells.
    lines = [[o for o in origins if o in (*streets[:1], *number)], *([o] for o in streets[1:])]
    if "state" in parts:
        lines += [parts.get("city", []), parts["state"] + parts.get("postcode", [])]
    else:
        lines.append(
            [o for o in origins if o in (*parts.get("city", []), *parts.get("postcode", []))]
        )
    lines.append(parts.get("country", []))
    return _joined(", ", [_joined(" ", line) for line in lines if line])


def split(origin: Origin, columns: Sequence[Column], *, is_group: bool) -> dict[Column, Origin]:
    """For columns that share one source, the part that each gets. Those left out get all of it.

    Args:
        is_group: The mapping says that the source holds them all together.
    """
    return (
        _split_name(origin, columns)
        or _split_address(origin, columns)
        or _split_moment(origin, columns)
        or (_split_evenly(origin, columns) if is_group else {})
    )


def _part(origin: Origin, sql: str, cells: Sequence[str]) -> Origin:
    return replace(origin, text=Guess({"": sql}), cells=cells)


def _unknown_part(origin: Origin, column: Column) -> Origin:
    question = f"{HOW} is {column.name} found in {origin.name}?"
    options = {"all of it": _sql(origin), "leave it empty": "NULL"}
    return replace(origin, text=Guess(options, (question,)), cells=())


def _split_name(origin: Origin, columns: Sequence[Column]) -> dict[Column, Origin]:
    roles = {_role(column.name, _NAME): column for column in columns}
    if "given" not in roles or "family" not in roles:
        return {}
    functions = {"given": "given_names", "family": "surname"}
    parts = {
        roles[role]: _part(origin, f"{f}({_sql(origin)})", ()) for role, f in functions.items()
    }
    others = (column for role, column in roles.items() if role and role not in functions)
    return parts | {column: _unknown_part(origin, column) for column in others}


def _split_address(origin: Origin, columns: Sequence[Column]) -> dict[Column, Origin]:
    roles = {_role(column.name, _ADDRESS): column for column in columns}
    roles.pop("", None)
    if len(roles) < 2 or not origin.distinct:
        return {}

    def fits(layout: str) -> tuple[int, int]:
        pattern = re.compile(layout_pattern(layout))
        return sum(bool(pattern.fullmatch(cell)) for cell in origin.distinct), len(
            layout_parts(layout)
        )

    # A house number stays in the street unless it has a column of its own.
    layouts = [
        layout
        for layout in _LAYOUTS
        if roles.keys() <= set(layout_parts(layout)) and ("number" in layout) == ("number" in roles)
    ]
    layout = max(layouts, key=fits, default="")
    if not layout or fits(layout)[0] < MIN_SHARE * len(origin.distinct):
        return {column: _unknown_part(origin, column) for column in roles.values()}
    found = [re.fullmatch(layout_pattern(layout), cell) for cell in origin.distinct]
    return {
        column: _part(
            origin,
            f"address_part({_sql(origin)}, {literal(role)}, {literal(layout)})",
            [each[layout_parts(layout).index(role) + 1] for each in found if each],
        )
        for role, column in roles.items()
    }


def _split_moment(origin: Origin, columns: Sequence[Column]) -> dict[Column, Origin]:
    if not any(column.type in (Type.TIME, Type.TIMESTAMP, Type.INSTANT) for column in columns):
        return {}
    return dict.fromkeys(columns, replace(origin, time_is_kept=True))


def _split_evenly(origin: Origin, columns: Sequence[Column]) -> dict[Column, Origin]:
    count, cells = len(columns), origin.distinct
    if date_formats(cells) and any(column.type is not Type.TEXT for column in columns):
        return {}  # Each takes what its type holds, such as the year.
    for mark in _SEPARATORS if cells else ():
        if all(cell.count(mark) == count - 1 for cell in cells):
            return {
                column: _part(
                    origin,
                    f"part({_sql(origin)}, {literal(mark)}, {at + 1}, {count})",
                    [cell.split(mark)[at] for cell in cells],
                )
                for at, column in enumerate(columns)
            }
    return {column: _unknown_part(origin, column) for column in columns}

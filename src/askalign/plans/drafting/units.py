"""Units of measure that headers name, and the arithmetic between them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from askalign.plans.drafting.guess import Wrapper, unchanged, words
from askalign.plans.tables import Column

# For each quantity: a unit's names, the first being the one to show, and its size in a common unit.
_SIZES = {
    "mass": {
        "kg kgs kilo kilos kilogram kilograms": "1000",
        "g gr gram grams grammes": "1",
        "lb lbs pound pounds": "453.59237",
        "oz ounce ounces": "28.349523125",
        "mg milligrams": "0.001",
        "t tonne tonnes": "1000000",
    },
    "length": {
        "m meter meters metre metres": "1",
        "cm centimeters centimetres": "0.01",
        "mm millimeters millimetres": "0.001",
        "in inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "km kilometers kilometres": "1000",
        "mi mile miles": "1609.344",
    },
    "volume": {
        "l liter liters litre litres": "1",
        "ml milliliters millilitres": "0.001",
        "cl": "0.01",
    },
    "duration": {
        "s sec secs seconds": "1",
        "ms millis milliseconds": "0.001",
        "min mins minutes": "60",
        "h hr hrs hours": "3600",
        "days": "86400",
        "weeks": "604800",
    },
    "speed": {"m/s mps": "1", "km/h kmh kph": "5/18", "mph": "0.44704", "knots kn kt": "463/900"},
    "pressure": {"pa pascal": "1", "hpa mbar mb millibar": "100", "kpa": "1000", "bar": "100000"},
    "energy": {"wh": "1", "kwh": "1000", "mwh": "1000000"},
    "power": {"w watts": "1", "kw": "1000"},
    "share": {"% pct percent percentage": "0.01", "fraction ratio": "1"},
    "money": {"cents cent pence": "0.01", "micros micro": "0.000001", "whole_units": "1"},
    "temperature": {"°c c degc celsius": "1", "°f f degf fahrenheit": "5/9", "k kelvin": "1"},
}
# What a unit reads where the common one reads zero.
_ZEROS = {"°f": "32", "k": "273.15"}
# At the end of a name these more often mean something else, as in `checked_in` or `price_min`.
_DOUBTFUL = {"in", "min", "bar", "mb", "pa", "gr", "ratio", "pound", "pounds", "micro", "mi", "cl"}
# A quotient that never ends is rounded to this many decimals, in plain sight.
DECIMALS = 6


class Unit(NamedTuple):
    name: str
    quantity: str
    size: Fraction


_UNITS = {
    name: Unit(names.split()[0].replace("_", " "), quantity, Fraction(size))
    for quantity, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
WHOLE_MONEY = _UNITS["whole_units"]


def unit_named(text: str) -> Unit | None:
    return _UNITS.get(re.sub(r"^(in |degrees? |deg\.? )", "", text.strip().lower()))


class Named(NamedTuple):
    unit: Unit
    # False for a last word that may be no unit, unless the other side has one of its kind.
    is_sure: bool


def unit_of(column: Column) -> Named | None:
    """The unit in a column's name or description: `Weight (kg)`, `weight_kg`, "Weight in kg"."""
    element = column.element
    bracketed = re.findall(r"[(\[]([^()\[\]]+)[)\]]", f"{element.label} {element.description}")
    for text in bracketed:
        if unit := unit_named(text):
            return Named(unit, len(text.strip()) > 1 or not text.strip().isalpha())
    last = element.label.split()[-1] if element.label.strip() else ""
    for word in (last, words(element.label).rpartition(" ")[2]):
        if unit := unit_named(word):
            return Named(unit, word.lower() not in _DOUBTFUL and (len(word) > 1 or word == "%"))
    for word in re.findall(r"\bin (?:degrees )?([^\s,.;]{2,})", element.description):
        if unit := unit_named(word):
            return Named(unit, is_sure=True)
    return None


def alike(unit: Unit, count: int = 4) -> Iterator[Unit]:
    """The unit, and the commonest others of its quantity."""
    others = dict.fromkeys(other for other in _UNITS.values() if other.quantity == unit.quantity)
    yield unit
    yield from [other for other in others if other != unit][: count - 1]


def _exact(number: Fraction) -> str | None:
    decimal = Decimal(number.numerator) / number.denominator
    return f"{decimal:f}" if Fraction(decimal) == number else None


def conversion(origin: Unit, into: Unit, decimals: int | None = None) -> Wrapper:
    """SQL from one unit to another. It rounds only a quotient, to `decimals`."""
    if origin == into:
        return unchanged
    factor = origin.size / into.size

    def convert(sql: str) -> str:
        if zero := _ZEROS.get(origin.name):
            sql = f"({sql} - {zero})"
        exact = _exact(factor)
        if exact is None:
            divisor = _exact(1 / factor)
            sql += f" / {divisor}" if divisor else f" * {factor.numerator} / {factor.denominator}"
        elif factor != 1:
            sql += f" * {exact}"
        sql += f" + {_ZEROS[into.name]}" if into.name in _ZEROS else ""
        return sql if exact else f"round({sql}, {DECIMALS if decimals is None else decimals})"

    return convert

"""The functions that a plan adds to SQL. Each converts exactly, or stops on the cell."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from askalign.errors import InputError
from askalign.plans.addresses import layout_parts, layout_pattern
from askalign.plans.dates import FIRST_YEAR, DateFormat
from askalign.plans.numbers import Form, NumberSpelling
from askalign.plans.sql import dates
from askalign.plans.sql.engine import (
    POSTGRES,
    SQLITE,
    Engine,
    Inexpressible,
    Rule,
    literal,
    replaced,
    tidied,
)
from askalign.plans.tables import MAX_DIGITS

# SQLite calculates in binary fractions, whose errors lie beyond this many decimals.
SQLITE_DECIMALS = 9
TRUE_WORDS = (
    "true",
    "t",
    "yes",
    "y",
    "1",
    "on",
    "ja",
    "j",
    "oui",
    "si",
    "sí",
    "sim",
    "wahr",
    "vrai",
)
FALSE_WORDS = ("false", "f", "no", "n", "0", "off", "nein", "nee", "non", "não", "falsch", "faux")
DEBIT_WORDS = ("debit", "débit", "d", "dr", "db", "dbit", "withdrawal", "soll", "s", "af")
CREDIT_WORDS = ("credit", "crédit", "c", "cr", "crdt", "deposit", "haben", "h", "bij")
# These belong to the surname that follows them, and the suffixes to the one before.
_PARTICLES = [
    "van",
    "von",
    "de",
    "der",
    "den",
    "del",
    "della",
    "di",
    "da",
    "du",
    "dos",
    "la",
    "le",
    "ter",
    "ten",
    "bin",
    "al",
]
_SUFFIXES = ("Jr", "Sr", "II", "IV")
# Stand for the spaces and the comma inside a surname while the name is split.
_GLUE, _COMMA = "\u2423", "\u2e34"


class Call(NamedTuple):
    engine: Engine
    # SQL for the arguments that are values, and the text of those that are options.
    values: Sequence[str]
    options: Sequence[str]


class Function(NamedTuple):
    usage: str
    expand: Callable[[Call], str]
    # What each argument is: `t` a text, `n` a number, `v` any value, `o` an option, which is a
    # literal. The last may be followed by `*` for any number of them, or `?` for none or one.
    arguments: str


def plain_number(engine: Engine, text: str, spelling: NumberSpelling) -> str:
    """The number as text in SQL's own spelling, with every digit kept."""
    if engine.name == POSTGRES and spelling == NumberSpelling():
        return tidied(text)  # Its own cast refuses all else.

    def convert(form: Form, cell: str) -> str:
        plain = replaced(cell, form.replacements)
        return f"'-' || {plain}" if form.sign else plain

    def test(form: Form, cell: str) -> str:
        plain = replaced(cell, form.replacements)
        tests = [f"{plain} GLOB '*[0-9]*'", f"{plain} NOT GLOB '*[^0-9.eE+-]*'"]
        tests += [f"{plain} NOT GLOB '{bad}'" for bad in ("*.*.*", "*[0-9][-+]*")]
        tests += [f"{cell} GLOB '*{form.ending}*'"] if form.ending else []
        if spelling.thousands in (".", ","):  # Its last group has three digits.
            mark = spelling.thousands
            tests.append(f"({cell} NOT GLOB '*{mark}*' OR {cell} GLOB '*{mark}[0-9][0-9][0-9]*')")
        return " AND ".join(tests)

    rules = [Rule(f.pattern, partial(convert, f), partial(test, f)) for f in spelling.forms]
    if not spelling.thousands:
        rules[0] = rules[0]._replace(quick_test=_is_digits)
    return engine.converted(text, rules, why="not a number as the plan spells it")


def _is_digits(cell: str) -> str:
    """For DuckDB, whose GLOB negates with `!` where SQLite's does with `^`."""
    return f"{cell} NOT GLOB '*[!0-9]*' AND {cell} <> ''"


def has_scale(text: str, scale: int) -> str:
    """DuckDB's test that a number's text has no digit that `scale` decimals would lose."""
    exact = f"TRY_CAST(TRY_CAST({text} AS DECIMAL({MAX_DIGITS}, {scale})) AS TEXT)"
    commonest = f"{text} LIKE '%.__'" if scale >= 2 else _is_digits(text)
    return (
        f"CASE WHEN {commonest} THEN true "
        f"WHEN REGEXP_FULL_MATCH({text}, '[-+]?[0-9]*([.][0-9]{{0,{scale}}}0*)?') THEN true "
        f"ELSE CONTAINS(LOWER({text}), 'e') "
        f"AND COALESCE(TRY_CAST({exact} AS DOUBLE) = TRY_CAST({text} AS DOUBLE), false) END"
    )


def exact_number(engine: Engine, plain: str, scale: int) -> str:
    """A plain number's text as a number to calculate with."""
    if engine.name in (POSTGRES, SQLITE):
        return f"CAST({plain} AS NUMERIC)"
    if engine.strict:
        # A list of one gives the text a name, so that it is converted once.
        failure = engine.failure("n", f"has more than {scale} decimals")
        checked = f"CASE WHEN {has_scale('n', scale)} THEN n ELSE {failure} END"
        plain = f"LIST_TRANSFORM([{plain}], LAMBDA n: {checked})[1]"
    return f"CAST({plain} AS DECIMAL({MAX_DIGITS}, {scale}))"


def number_text(engine: Engine, number: str) -> str:
    """An exact number as text, with no trailing zeros."""
    if engine.name == SQLITE:
        printed = f"RTRIM(RTRIM(PRINTF('%.{SQLITE_DECIMALS}f', {{}}), '0'), '.')"
        return engine.let(
            number, lambda v: f"CASE WHEN {v} IS NOT NULL THEN {printed.format(v)} END"
        )
    if engine.name == POSTGRES:
        return f"CAST(TRIM_SCALE(CAST({number} AS NUMERIC)) AS TEXT)"
    text = f"CAST({number} AS TEXT)"
    return rf"REGEXP_REPLACE({text}, '[.]0*$|([.][0-9]*[1-9])0+$', '\1')" if engine.strict else text


def _as_number(call: Call) -> str:
    spelling = NumberSpelling.parse(call.options[0]) if call.options else NumberSpelling()
    return plain_number(call.engine, call.values[0], spelling)


def _as_date(call: Call) -> str:
    formats, first_year = list(call.options), FIRST_YEAR
    if formats and formats[-1].isdecimal():
        first_year = int(formats.pop())
    return dates.as_date(call.engine, call.values[0], [DateFormat(f, first_year) for f in formats])


def as_boolean(engine: Engine, text: str) -> str:
    true, false = ("1", "0") if engine.name == SQLITE else ("true", "false")
    words = [(TRUE_WORDS, true), (FALSE_WORDS, false)]
    tidy = f"LOWER({tidied(text)})"
    return engine.mapped(tidy, words, "neither true nor false", raw=text, type="BOOLEAN")


def _in_utc(call: Call) -> str:
    if call.engine.name == SQLITE:
        raise Inexpressible("a time zone")
    local = f"CAST({call.values[0]} AS TIMESTAMP)"
    return f"TIMEZONE('UTC', TIMEZONE({literal(call.options[0])}, {local}))"


def _with_comma(call: Call) -> str:
    return replaced(number_text(call.engine, call.values[0]), [(".", ",")])


def _total(call: Call) -> str:
    parts = " + ".join(f"COALESCE({value}, 0)" for value in call.values)
    if len(call.values) == 2:  # Most rows have just one, which is then converted only once.
        first, second = call.values
        return f"COALESCE({first} + COALESCE({second}, 0), {second})"
    return f"CASE WHEN COALESCE({', '.join(call.values)}, NULL) IS NOT NULL THEN {parts} END"


def _signed(call: Call) -> str:
    amount, side = call.values
    words = [(DEBIT_WORDS, "'-1'"), (CREDIT_WORDS, "'1'")]
    # A blank side must not make an amount vanish.
    sign = call.engine.mapped(f"LOWER(TRIM(COALESCE({side}, '')))", words, "not debit or credit")
    return f"(CASE WHEN {amount} IS NOT NULL THEN {amount} * CAST({sign} AS INTEGER) END)"


def _joined(call: Call) -> str:
    parts = ", ".join(map(tidied, call.values))
    return f"NULLIF(CONCAT_WS({literal(call.options[0])}, {parts}), '')"


def _name_part(is_surname: bool, call: Call) -> str:
    engine = call.engine
    glued = [(f", {suffix}", f"{_COMMA}{_GLUE}{suffix}") for suffix in _SUFFIXES]
    glued += [(f" {suffix}", f"{_GLUE}{suffix}") for suffix in _SUFFIXES]
    # Backwards, so that each word of `van der` still has its space in front when its turn comes.
    words = [spelt for word in reversed(_PARTICLES) for spelt in (word, word.title())]
    glued += [(f" {word} ", f" {word}{_GLUE}") for word in words if word != "Al"]

    def part(name: str) -> str:
        comma = engine.position(name, "','")
        # Trimming every letter but spaces off the end leaves all before the last word.
        given = f"RTRIM({name}, REPLACE({name}, ' ', ''))"
        if is_surname:
            listed, spoken = (
                f"SUBSTR({name}, 1, {comma} - 1)",
                f"SUBSTR({name}, LENGTH({given}) + 1)",
            )
        else:
            listed, spoken = f"SUBSTR({name}, {comma} + 1)", given
        return f"CASE WHEN {comma} > 0 THEN {listed} ELSE {spoken} END"

    name = replaced(f"TRIM({call.values[0]})", glued)
    if engine.tuned:
        split = f"LIST_TRANSFORM([{name}], LAMBDA n: {part('n')})[1]"
    else:
        split = engine.let(name, part)
    return tidied(replaced(split, [(_GLUE, " "), (_COMMA, ",")]))


def _address_part(call: Call) -> str:
    part, layout = call.options
    if part not in layout_parts(layout):
        raise InputError(f"the layout {layout!r} has no {part!r}")
    pattern, number = layout_pattern(layout), layout_parts(layout).index(part) + 1
    rule = Rule(pattern, lambda cell: call.engine.group(cell, pattern, number))
    return call.engine.converted(call.values[0], [rule], why="not an address in the plan's layout")


def _part(call: Call) -> str:
    mark, number, count = call.options
    if not (mark and number.isdecimal() and count.isdecimal() and 0 < int(number) <= int(count)):
        raise InputError("part takes a text, a separator, which part, and how many there are")
    engine = call.engine

    def convert(rest: str) -> str:
        if engine.name != SQLITE:
            return tidied(f"SPLIT_PART({rest}, {literal(mark)}, {number})")
        parts = f"'[' || REPLACE(JSON_QUOTE({rest}), {literal(mark)}, '\",\"') || ']'"
        return tidied(f"JSON_EXTRACT({parts}, '$[{int(number) - 1}]')")

    def test(cell: str) -> str:
        marks = f"LENGTH({cell}) - LENGTH({replaced(cell, [(mark, '')])})"
        return f"{marks} = {len(mark) * (int(count) - 1)}"

    def cases(cell: str) -> str:
        failure = engine.failure(cell, f"does not have {count} parts")
        return f"CASE WHEN {test(cell)} THEN {convert(cell)} ELSE {failure} END"

    return engine.let(tidied(call.values[0]), cases)


FUNCTIONS = {
    "as_number": Function("as_number(text, '1.234,56')", _as_number, "to?"),
    "as_date": Function("as_date(text, '%d.%m.%Y', ...)", _as_date, "to*"),
    "as_boolean": Function("as_boolean(text)", lambda c: as_boolean(c.engine, c.values[0]), "t"),
    "in_utc": Function("in_utc(timestamp, 'Europe/Berlin')", _in_utc, "vo"),
    "total": Function("total(number, number, ...)", _total, "nnn*"),
    "with_comma": Function("with_comma(number)", _with_comma, "n"),
    "signed": Function("signed(number, debit_or_credit)", _signed, "nt"),
    "joined": Function("joined(' ', text, text, ...)", _joined, "ott*"),
    "given_names": Function("given_names(text)", partial(_name_part, False), "t"),
    "surname": Function("surname(text)", partial(_name_part, True), "t"),
    "address_part": Function(
        "address_part(text, 'city', 'street, postcode city')", _address_part, "too"
    ),
    "part": Function("part(text, '/', which, of_how_many)", _part, "tooo"),
}

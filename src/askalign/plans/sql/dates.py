"""`as_date` in each engine's SQL."""

import re
from collections.abc import Sequence
from functools import partial

from askalign.errors import InputError
from askalign.plans import dates
from askalign.plans.dates import DateFormat
from askalign.plans.sql.engine import DUCKDB, POSTGRES, SQLITE, Engine, Rule, literal, replaced

_WHY = "not a date as the plan spells it"
_DIGITS = "0123456789"
# What DuckDB's own strptime reads as we do, and faster.
_NATIVE = {"%Y", "%y", "%m", "%d", "%H", "%M", "%S"}
_GLOBS = {"%Y": "[0-9]" * 4, "%y": "[0-9]" * 2, "%M": "[0-9]" * 2, "%p": "[AaPp][Mm]"}


def as_date(engine: Engine, text: str, formats: Sequence[DateFormat]) -> str:
    """A DATE, a TIME or a TIMESTAMP, as the formats have it. With none, ISO 8601."""
    if not formats:
        return from_iso(engine, text, "TIMESTAMP")
    for format in formats:
        format.check()
    if len({format.has_date for format in formats}) > 1:
        raise InputError("as_date takes dates or times of day, not both")
    type = "TIMESTAMP" if any(format.has_time for format in formats) else "DATE"
    type = type if formats[0].has_date else "TIME"
    rules = []
    # SQLite's test of shape is loose, so the formats that ask for more come first.
    for format in sorted(formats, key=lambda format: -len(format.parts)):
        if format.text in dates.COUNTED:
            rules.append(Rule(dates.COUNT, partial(_counted, engine, format), _is_count))
            continue
        native = engine.name == DUCKDB and format.first_year == dates.FIRST_YEAR
        if not engine.strict or (native and set(format.codes) <= _NATIVE):
            quick = None if format.has_time else partial(_is_padded, format)
            convert = partial(_strptime, format, type)
            rules.append(Rule(_native_pattern(format), convert, quick_test=quick))
            if not (format.has_time and engine.strict):
                continue
        built = partial(_built, engine, format, type)
        rules.append(Rule(format.pattern, built, partial(_has_shape, format)))
    return engine.converted(text, rules, why=_WHY, type=type)


def from_iso(engine: Engine, text: str, type: str) -> str:
    """ISO 8601 as a DATE, a TIME or a TIMESTAMP. A time is never dropped to make a date."""
    time = "00:00(:00([.]0+)?)?" if type == "DATE" else dates.ISO_TIME
    pattern = time if type == "TIME" else f"{dates.ISO_DATE}([T ]{time})?"

    def convert(cell: str) -> str:
        return _sqlite_text(cell, type) if engine.name == SQLITE else f"CAST({cell} AS {type})"

    def test(cell: str) -> str:
        if type == "TIME":
            return f"TIME({cell}) IS NOT NULL AND {cell} GLOB '??:??*'"
        midnight = f" AND TIME({cell}) = '00:00:00'" if type == "DATE" else ""
        return f"DATE({cell}) = SUBSTR({cell}, 1, 10) AND {cell} NOT GLOB '*:*[-+Z]*'{midnight}"

    quick = None if type == "TIME" else partial(_is_padded, DateFormat("%Y-%m-%d"))
    return engine.converted(text, [Rule(pattern, convert, test, quick)], why=_WHY, type=type)


def _sqlite_text(moment: str, type: str) -> str:
    """SQLite keeps dates as ISO text."""
    if type == "DATE":
        return f"DATE({moment})"
    format = "%H:%M:%f" if type == "TIME" else "%Y-%m-%d %H:%M:%f"
    return f"RTRIM(RTRIM(STRFTIME('{format}', {moment}), '0'), '.')"


def _native_pattern(format: DateFormat) -> str:
    """What strptime takes of the format's cells: no fraction of a second, and no 24:00."""
    pattern = format.pattern.replace("(?:[.][0-9]{1,6}0*)?", "")
    groups = iter(format.codes)

    def narrowed(group: re.Match[str]) -> str:
        is_hour = next(groups) == "%H"
        return f"([01]{'?' * (',' in group[0])}[0-9]|2[0-3])" if is_hour else group[0]

    return re.sub(r"(?<!\\)\((?!\?)[^()]*\)", narrowed, pattern)


def _is_padded(format: DateFormat, cell: str) -> str:
    """The test for a date of this century at its full width. Parsing it tests the digits."""
    pieces = ({"%Y": "20__"}.get(p, "__") if p in format.codes else p for p in format.parts)
    return f"{cell} LIKE {literal(''.join(pieces))} AND NOT CONTAINS({cell}, ' ')"


def _strptime(format: DateFormat, type: str, cell: str) -> str:
    return f"CAST(STRPTIME({cell}, {literal(''.join(format.parts))}) AS {type})"


def _is_count(cell: str) -> str:
    return f"LTRIM({cell}, '-') NOT GLOB '*[^0-9.]*'"


def _counted(engine: Engine, format: DateFormat, cell: str) -> str:
    start, per_second = dates.COUNTED[format.text]
    count = f"CAST({cell} AS DOUBLE PRECISION)"
    # A spreadsheet's fraction of a day stands for whole seconds.
    seconds = f"{count} / {per_second}" if per_second >= 1 else f"ROUND({count} * 86400)"
    if engine.name == SQLITE:
        return _sqlite_text(f"'{start}', ({seconds}) || ' seconds'", "TIMESTAMP")
    if engine.name == POSTGRES:
        return f"TIMESTAMP '{start}' + {seconds} * INTERVAL '1 second'"
    return f"TIMESTAMP '{start}' + TO_MICROSECONDS(CAST({seconds} * 1000000 AS BIGINT))"


def _has_shape(format: DateFormat, cell: str) -> str:
    pieces = []
    for at, part in enumerate(format.parts):
        if part not in format.codes:
            pieces.append(re.sub(r"[*?\[]", r"[\g<0>]", part).replace(" ", " *"))
        elif part in _GLOBS or not format.is_packed(at):
            pieces.append(_GLOBS.get(part, "[0-9]*" if part in dates.DIGIT_CODES else "[^0-9]*"))
        else:
            pieces.append("[0-9][0-9]" + "*" * (part == "%S"))
    test = f"{cell} GLOB {literal(''.join(pieces))}"
    if not format.has_time:
        return f"{test} AND {cell} NOT GLOB '*:*'"
    return test


def _peeled(format: DateFormat, rest: str) -> dict[str, str]:
    """For each code, the cell from that code on. SQLite's CAST then reads the leading digits."""
    fields = {}
    for at, part in enumerate(format.parts):
        fields[part] = rest
        if format.is_packed(at) and part != "%S":
            width = 4 if part == "%Y" else 2
            fields[part], rest = f"SUBSTR({rest}, 1, {width})", f"SUBSTR({rest}, {width + 1})"
        elif part in dates.DIGIT_CODES:
            rest = f"LTRIM({rest}, '{_DIGITS}{'.' * (part == '%S')}')"
        elif part in format.codes:
            rest = f"LTRIM({rest}, '{dates.LETTERS}{dates.LETTERS.upper()}.')"
        else:
            rest = f"LTRIM({rest}, {literal(part)})"
    return fields


def _built(engine: Engine, format: DateFormat, type: str, cell: str) -> str:
    """The value put together from its fields, which works for any format."""
    if engine.name == SQLITE:
        fields = _peeled(format, cell)
    elif engine.name == POSTGRES:
        fields = {code: f"m[{at}]" for at, code in enumerate(format.codes, 1)}
    else:
        fields = {c: engine.group(cell, format.pattern, at) for at, c in enumerate(format.codes, 1)}
    day, clock = _day(engine, format, fields), _clock(fields)
    offset = _offset_minutes(fields["%z"]) if "%z" in fields else ""

    if engine.name == SQLITE:
        iso = f"PRINTF('%04d-%02d-%02d %02d:%02d:%06.3f', {day}, {clock})"
        shift = f", (-{offset}) || ' minutes'" if offset else ""
        valid = "DATE(SUBSTR(d, 1, 10)) = SUBSTR(d, 1, 10) AND TIME(d) IS NOT NULL"
        value, failure = _sqlite_text(f"d{shift}", type), engine.failure(cell, _WHY)
        return (
            f"(SELECT CASE WHEN {valid} THEN {value} ELSE {failure} END FROM (SELECT {iso} AS d))"
        )
    arguments = {"DATE": day, "TIME": clock, "TIMESTAMP": f"{day}, {clock}"}
    value = f"MAKE_{type}({arguments[type]})"
    value += f" - {offset} * INTERVAL '1 minute'" if offset else ""
    if engine.name == POSTGRES:
        return f"(SELECT {value} FROM REGEXP_MATCH({cell}, {literal(f'^{format.pattern}$')}) AS m)"
    return value


def _whole(fields: dict[str, str], code: str, absent: int) -> str:
    return f"CAST({fields[code]} AS INTEGER)" if code in fields else str(absent)


def _day(engine: Engine, format: DateFormat, fields: dict[str, str]) -> str:
    year, month = _whole(fields, "%Y", 2000), _whole(fields, "%m", 1)
    if "%y" in fields:
        first = format.first_year
        year = f"{first} + ({_whole(fields, '%y', 0)} + {100 - first % 100}) % 100"
    if "%b" in fields:
        # SQLite's LOWER knows only ASCII.
        name = replaced(
            f"LOWER({fields['%b']})", [dates.FRENCH_JULY, *zip("ÄÉÛ", "äéû", strict=True)]
        )
        numbers = [(starts, f"'{at}'") for at, starts in enumerate(dates.MONTHS, 1)]
        month = f"CAST({engine.mapped(f'SUBSTR({name}, 1, 3)', numbers, 'not a month')} AS INTEGER)"
    return f"{year}, {month}, {_whole(fields, '%d', 1)}"


def _clock(fields: dict[str, str]) -> str:
    hour = _whole(fields, "%H", 0)
    if "%I" in fields:
        afternoon = f"CASE WHEN SUBSTR({fields['%p']}, 1, 1) IN ('P', 'p') THEN 12 ELSE 0 END"
        hour = f"{_whole(fields, '%I', 0)} % 12 + {afternoon}"
    seconds = f"CAST({fields['%S']} AS DOUBLE PRECISION)" if "%S" in fields else "0"
    return f"{hour}, {_whole(fields, '%M', 0)}, {seconds}"


def _offset_minutes(offset: str) -> str:
    digits = f"(REPLACE({offset}, ':', '') || '00')"
    minutes = (
        f"CAST(SUBSTR({digits}, 2, 2) AS INTEGER) * 60 + CAST(SUBSTR({digits}, 4, 2) AS INTEGER)"
    )
    signs = f"WHEN '+' THEN {minutes} WHEN '-' THEN -({minutes})"
    return f"(CASE SUBSTR({offset}, 1, 1) {signs} ELSE 0 END)"

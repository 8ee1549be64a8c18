"""The rows of JSON Lines, or of a JSON list. Nested objects become columns: `address.city`."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from askalign.readers.files import MAX_COLUMNS, MAX_NAME, File, Text, check_width, ending, reading
from askalign.readers.tables.grid import Grid, Row
from askalign.readers.tables.typed import cell_text, encodable

# Numbers keep their spelling: 1.10, or an id too long for a float.
_with_numbers_as_text = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
# A list is written out as JSON again, where its numbers must not be quoted.
_with_exact_numbers = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal).decode
# An object keyed by email addresses or UUIDs stays JSON, since its keys are values and not names.
_PERSONAL_KEY = re.compile(r"[^\s@]++@[^\s@]+\.\w+|[\da-fA-F]{8}-[\da-fA-F-]{27}")
_LIST_START = re.compile(r"\s*\[\s*")
_COMMA = re.compile(r"\s*,\s*")
_next_value = json.JSONDecoder(parse_float=str, parse_int=str).raw_decode


def json_grid(path: File) -> Grid:
    text = Text(path)
    # A key may first appear in the last record, so the header takes a pass of its own.
    keys: dict[str, Any] = {}
    for _, record in _records(text):
        keys |= record
        check_width(path, len(keys))
    rows = ((number, _row(map(record.get, keys))) for number, record in _records(text))
    return Grid(str(path), _row(keys), rows, notes=text.notes)


def _row(values: Iterable[object]) -> Row:
    cells = [*map(cell_text, values)]
    return cells if "".join(cells).isascii() else [*map(encodable, cells)]


def _records(text: Text) -> Iterator[tuple[int, dict[str, Any]]]:
    is_list = ending(text.path) == ".json" and _LIST_START.match(text.head)
    unit, lines = ("record", _list_items(text)) if is_list else ("line", text.lines())
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = _record(line, text.path)
        except ValueError, ArithmeticError, RecursionError:
            # Entering this for each line would take as long as parsing it.
            with reading(f"{text.path}, {unit} {number}", ValueError, ArithmeticError):
                raise
        yield number, record


def _list_items(text: Text) -> Iterator[str]:
    """The text of each item of a JSON list, which is then read as a line would be."""
    whole = text.read()
    before, end = _LIST_START.match(whole), 0
    with reading(text.path, ValueError):
        while before:
            _, end = _next_value(whole, before.end())
            yield whole[before.end() : end]
            before = _COMMA.match(whole, end)
        if whole[end:].strip() != "]":
            raise json.JSONDecodeError("Expecting ',' or the list's end", whole, end)


def _record(line: str, path: File) -> dict[str, Any]:
    if not isinstance(record := _with_numbers_as_text(line), dict):
        raise ValueError("expected a JSON object")
    if dict in map(type, record.values()):
        fields = [*islice(_flatten(record), MAX_COLUMNS + 1)]
        check_width(path, len(fields))
        if len(record := dict(fields)) < len(fields):
            raise ValueError("a key with a dot has the same name as a nested one")
    if not {list, dict}.isdisjoint(map(type, record.values())):
        exact = _flatten(_with_exact_numbers(line))
        record |= {key: value for key, value in exact if type(value) in (list, dict)}
    return record


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    if len(prefix) > MAX_NAME:
        raise ValueError(f"a key is over the limit of {MAX_NAME:,} characters")
    for key, value in record.items():
        if isinstance(value, dict) and not _PERSONAL_KEY.fullmatch(next(iter(value), "")):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value

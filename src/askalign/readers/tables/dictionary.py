"""Data dictionaries, with a row for each column, and codebooks, with one for each value."""

import re
from dataclasses import replace
from unicodedata import normalize

from askalign.errors import InputError
from askalign.readers.relational import Column, Table, declared_type, type_declaration
from askalign.readers.tables.cells import clean
from askalign.readers.tables.dictionary_headers import HEADERS, column_roles
from askalign.readers.tables.grid import Grid
from askalign.schema import DataType

# The cells of a row, by their role.
type Entry = dict[str, str]

_YES = {"yes", "y", "true", "t", "1", "x", "required", "not null", "pk", "pri", "primary key"}
_NO = {"no", "n", "false", "f", "0", "not null"}
# `1, Never` as REDCap has it; `1 = Never`; `1: Never`.
_CODED = re.compile(r"(-?\w{1,12}?)\s*(?:=|[,:] |(?<=\d) - |(?<=\d),(?!\d))\s*(\S.*)")
# Such a list gives examples, and permits more.
_OPEN_ENDED = re.compile(r"\be\.g\.|\betc\b|\.\.\.|\u2026|\bsuch as\b", re.IGNORECASE)
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^()]{0,100}\))")
_REFERENCE = re.compile(r"(.+)[.(]([^.()]+)\)?")
_MAX_REFERENCE = 500


def dictionary_tables(grid: Grid) -> list[Table]:
    """The tables that a dictionary describes. Without a table header, one that has no name."""
    roles = column_roles(grid.header)
    if "column" not in roles:
        raise InputError(f"{grid.where}: a dictionary needs a header such as `column` or `field`")
    # By their folded names: each table, and the rows of each of its columns.
    tables: dict[str, tuple[Table, list[list[Entry]]]] = {}
    latest: dict[tuple[str, str], list[Entry]] = {}
    schema = name = ""
    skipped = []
    for number, row in grid.rows:
        entry = dict.fromkeys(HEADERS, "") | {role: row[at].strip() for role, at in roles.items()}
        if entry["table"]:  # People name a table once.
            schema, name = entry["schema"] or schema, entry["table"]
        folded = normalize("NFKC", f"{schema}.{name}").casefold()
        table, columns = tables.setdefault(folded, (Table(name, schema=schema), []))
        table.description = table.description or _one_line(entry["table description"])
        # A codebook repeats a column's name for each further value, or leaves it out.
        earlier = latest.get((folded, entry["column"]))
        if earlier and (entry["values"] or entry["code"] or entry["code label"]):
            earlier.append(entry)
        elif entry["column"]:
            columns.append([entry])
            latest[folded, entry["column"]] = latest[folded, ""] = columns[-1]
        elif entry["table"] and not table.description:
            table.description = _one_line(entry["description"])
        else:
            skipped.append(number)
    if skipped:
        more = f", and {len(skipped) - 1:,} more like it" if len(skipped) > 1 else ""
        grid.notes.append(f"skipped row {skipped[0]}, which names no column{more}")

    for table, columns in tables.values():
        table.columns = [*map(_column, columns)]
    if not (found := [table for table, _ in tables.values() if table.columns]):
        raise InputError(f"{grid.where}: has the header of a dictionary, but lists no columns")
    found[0].notes = grid.notes
    return found


def _one_line(text: str) -> str:
    return "" if text in ("NA", "NULL") else " ".join(text.split())


def _column(entries: list[Entry]) -> Column:
    first = entries[0]
    column = Column(
        first["column"],
        declared_type(first["type"]),
        _one_line(first["description"]),
        required=first["required"].lower() in _YES or first["nullable"].lower() in _NO,
        key=first["key"].lower() in _YES,
        references=_reference(first),
    )
    declaration = type_declaration(first["type"])
    if column.type is DataType.TEXT and re.fullmatch(r"[1-9]\d{0,8}", first["length"]):
        declaration = declaration._replace(length=int(first["length"]))

    labels = _listed_values(first["values"]) if len(entries) == 1 else _codebook_values(entries)
    if labels:
        # One item is a range or a remark: `0-120`, `free text`.
        permitted = len(labels) > 1 and not _OPEN_ENDED.search(first["values"])
        column.values = replace(clean([*labels]).values, permitted=permitted)
        declaration = declaration._replace(permitted=tuple(labels) if permitted else ())
    if legend := "; ".join(f"{code} = {label}" for code, label in labels.items() if label):
        is_code_label = first["code"] and labels.get(first["code"]) == column.description
        column.description = "" if is_code_label else column.description
        column.description = f"{column.description} ({legend})" if column.description else legend
    column.declaration = declaration if first["type"] or declaration.permitted else None
    return column


def _reference(entry: Entry) -> tuple[str, str] | None:
    if entry["referenced column"]:
        return entry["references"], entry["referenced column"]
    if found := _REFERENCE.fullmatch(entry["references"][:_MAX_REFERENCE]):
        return found[1].strip(), found[2].strip()
    return (entry["references"], "") if entry["references"] else None


def _listed_values(cell: str) -> dict[str, str]:
    """The values that one cell lists, each with its label if it is a code.

    >>> _listed_values("gold | tin"), _listed_values("1, Never | 2, Former")
    ({'gold': '', 'tin': ''}, {'1': 'Never', '2': 'Former'})
    """
    listed = cell.strip("[]{}")
    mark = next((mark for mark in "\n|;" if mark in listed), None)
    items = listed.split(mark) if mark else _COMMA_OUTSIDE_BRACKETS.split(listed)
    return _with_labels([item.strip().strip("'\"") for item in items])


def _with_labels(items: list[str]) -> dict[str, str]:
    items = [*filter(None, items)]
    coded = {found[1]: _one_line(found[2]) for found in map(_CODED.fullmatch, items) if found}
    return coded if len(coded) == len(items) > 1 else dict.fromkeys(items, "")


def _codebook_values(entries: list[Entry]) -> dict[str, str]:
    """The values of a column that has a row for each."""
    role = next(r for r in ("code", "values", "code label") if any(e[r] for e in entries))
    valued = [entry for entry in entries if entry[role]]
    # With one header for labels, the rows that name a value use it for that value's.
    label_role = "code label" if any(entry["code label"] for entry in valued) else "description"
    labels = {entry[role]: _one_line(entry[label_role]) for entry in valued}
    if role == label_role or len({*filter(None, labels.values())}) < min(2, len(labels)):
        return _with_labels([*labels])
    return labels

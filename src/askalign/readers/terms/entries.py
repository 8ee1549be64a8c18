"""From rows to terms: each row belongs to exactly one term, whatever is wrong with its code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from askalign.readers.tables.cells import clean
from askalign.readers.tables.grid import Numbered
from askalign.readers.terms.roles import Role, synonym_scope
from askalign.schema import DataType, Name

_PATH_STEP = re.compile(r"\s*(?:->|[>\u00bb\u203a])\s*(?![\s=]|\d+\b(?![^\W\d]))")
_LIST_MARKS = ("\n", "|", ";", ",")
# What exports write in a cell that has no value.
_NO_VALUE = {"", "-", "na", "n/a", "null", "nan", "#n/a"}
_YES = {"true", "t", "yes", "y", "1", "x", "obsolete", "deprecated"}
_ROWS_NAMED = 5


@dataclass(slots=True)
class Entry:
    """A term as its rows give it, before its parents are looked up."""

    id: str
    code: str
    # The label comes last, after the names of any parents written before it.
    path: tuple[str, ...]
    row: int
    description: str = ""
    frequency: float | None = None
    obsolete: bool = False
    synonyms: list[Name] = field(default_factory=list)
    # Cells of the parent column.
    parents: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.path[-1]


def note_on_rows(fault: str, rows: Iterable[object], remedy: str) -> list[str]:
    """One note that names the first few rows with a fault; none if there are none."""
    if not (rows := list(rows)):
        return []
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return [f"{fault} in row {', '.join(map(str, rows[:_ROWS_NAMED]))}{more}: {remedy}"]


def split_path(text: str) -> tuple[str, ...]:
    """The steps of a path. A comparison with a number is no step.

    >>> split_path("Tools > Saws > Blades > 30 cm")
    ('Tools', 'Saws', 'Blades > 30 cm')
    """
    return tuple(filter(None, _PATH_STEP.split(text))) or (text,)


def split_list(cell: str, marks: Sequence[str] = _LIST_MARKS) -> list[str]:
    """The items of a cell, between the first of the marks that it holds."""
    mark = next((mark for mark in marks if mark in cell), None)
    return [item for part in (cell.split(mark) if mark else [cell]) if (item := _tidy(part))]


def _tidy(cell: str) -> str:
    return " ".join(cell.rstrip("\0").split())


def _value(cell: str) -> str:
    return "" if cell.strip().lower() in _NO_VALUE else cell.strip()


def read_entries(
    header: Sequence[str], rows: Sequence[Numbered], roles: Sequence[Role]
) -> tuple[list[Entry], list[str], list[str]]:
    """The terms, the id of each row's term, and notes."""

    def column(role: Role) -> list[str]:
        at = roles.index(role) if role in roles else None
        return [""] * len(rows) if at is None else [cells[at] for _, cells in rows]

    numbers = [number for number, _ in rows]
    codes, labels = [*map(_tidy, column(Role.CODE))], [*map(_tidy, column(Role.LABEL))]
    contexts = _contexts(header, rows, roles)
    parents = [*map(_value, column(Role.PARENT))]
    paths = _paths(
        [label or code or f"row {n}" for n, code, label in zip(numbers, codes, labels, strict=True)]
    )
    frequencies, notes = _frequencies(column(Role.FREQUENCY), numbers)

    # Rows are one term if they agree in code and label. Without a code, all else must agree too:
    # `Other` under two parents is two terms.
    by_key: dict[tuple[object, ...], Entry] = {}
    of_rows, repeats = [], []
    for at, description in enumerate(column(Role.DESCRIPTION)):
        code, path = codes[at], paths[at]
        key = (code, path) if code else (path, contexts[at], parents[at])
        if key in by_key:
            repeats.append(numbers[at])
        else:
            by_key[key] = Entry(code or labels[at] or path[-1], code, path, numbers[at])
        of_rows.append(entry := by_key[key])
        entry.description = entry.description or "; ".join(
            filter(None, (_tidy(_value(description)), contexts[at]))
        )
        if parents[at]:
            entry.parents.append(parents[at])
        if (frequency := frequencies[at]) is not None:
            entry.frequency = (entry.frequency or 0) + frequency
    for at in (at for at, role in enumerate(roles) if role is Role.SYNONYMS):
        _add_synonyms(of_rows, header[at], [_value(cells[at]) for _, cells in rows])
    for entry, cell in zip(of_rows, column(Role.OBSOLETE), strict=True):
        entry.obsolete |= cell.strip().lower() in _YES

    entries = list(by_key.values())
    if Role.CODE in roles:
        blank = (number for number, code in zip(numbers, codes, strict=True) if not code)
        notes += note_on_rows("blank code", blank, "the label serves as the id")
    blank = (number for number, label in zip(numbers, labels, strict=True) if not label)
    notes += note_on_rows("blank label", blank, "named by its code or its row")
    notes += note_on_rows("repeated term", repeats, "read as one term with the earlier row")
    obsolete = (entry.row for entry in entries if entry.obsolete)
    notes += note_on_rows("obsolete term", obsolete, "never linked")
    notes += _make_ids_distinct(entries)
    return entries, [entry.id for entry in of_rows], notes


def _contexts(header: Sequence[str], rows: Sequence[Numbered], roles: Sequence[Role]) -> list[str]:
    """Each row's other cells, as `specimen: serum; unit: g/L`, from the columns that vary."""
    varying = [
        (at, f"{_tidy(header[at])}: ")
        for at, role in enumerate(roles)
        if role is Role.CONTEXT and any(cells[at] != rows[0][1][at] for _, cells in rows)
    ]
    return [
        "; ".join(name + _tidy(cells[at]) for at, name in varying if _value(cells[at]))
        for _, cells in rows
    ]


def _paths(labels: list[str]) -> list[tuple[str, ...]]:
    """Labels are paths if half of them have steps, or if one's first step is another's label."""
    paths = [*map(split_path, labels)]
    starts = [path[0] for path in paths if len(path) > 1]
    if 2 * len(starts) >= len(labels) or 2 * sum(map(set(labels).__contains__, starts)) > len(
        starts
    ):
        return paths
    return [(label,) for label in labels]


def _frequencies(cells: list[str], numbers: list[int]) -> tuple[list[float | None], list[str]]:
    cleaned = clean(cells)
    # Among counts, 1.200 is twelve hundred.
    if (
        cleaned.type is DataType.NUMBER
        and (other := clean(cells, decimal_comma=True)).type is DataType.INTEGER
    ):
        cleaned = other
    texts: Iterable[str] = cleaned.values.cells
    if cleaned.type is DataType.TEXT:  # Too many cells such as `<5` for a column of numbers.
        spelling = {text: clean([text]).values.cells[0] for text in set(cells)}
        texts = map(spelling.__getitem__, cells)
    found, unread = [], []
    for number, text in zip(numbers, texts, strict=True):
        found.append(float(text) if re.fullmatch(r"\d{1,30}(\.\d+)?", text) else None)
        if text and found[-1] is None:
            unread.append(number)
    return found, note_on_rows("a frequency that is no count", unread, "read as unknown")


def _add_synonyms(of_rows: list[Entry], header: str, cells: list[str]) -> None:
    scope = synonym_scope(header)
    # Names hold commas themselves, so those separate only where nothing else does.
    marks = [mark for mark in _LIST_MARKS[:-1] if any(mark in cell for cell in cells)]
    for entry, cell in zip(of_rows, cells, strict=True):
        entry.synonyms += (Name(text, scope) for text in split_list(cell, marks or _LIST_MARKS))


def _make_ids_distinct(entries: list[Entry]) -> list[str]:
    """Qualify the ids that several terms have by what tells them apart.

    None keeps the bare id, so that a decision cannot pass to another term when rows are sorted.
    """
    holders = defaultdict(list)
    for entry in entries:
        holders[entry.id].append(entry)
    taken: Counter[str] = Counter(holders.keys())
    clashes = []
    for id, group in holders.items():
        coded = [entry for entry in group if entry.code]
        for entry in group if len(group) > 1 else ():
            if entry.code and len(coded) == 1:
                continue
            telling = [entry.label] if entry.code else [*entry.parents[:1], entry.description]
            wanted = entry.id = f"{id} ({'; '.join(filter(None, telling)) or 'plain'})"
            while entry.id in taken:
                taken[wanted] += 1
                entry.id = f"{wanted} ({taken[wanted]})"
            taken[entry.id] = 1
            if entry.code:
                clashes.append(entry)
    remedy = f"each is a term of its own, with an id such as {clashes[0].id!r}" if clashes else ""
    rows = sorted(entry.row for entry in clashes)
    return note_on_rows("repeated code with different labels", rows, remedy)

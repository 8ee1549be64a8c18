"""A spreadsheet of questions for a colleague, which comes back as known decisions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from askalign.alignment import Alignment
from askalign.questions import Side
from askalign.readers.mappings.cells import NO_MATCH, guard_formula
from askalign.readers.mappings.review_sheet import VERSION
from askalign.schema import Relation, Schema
from askalign.writers.disclosure import Disclosure
from askalign.writers.files import replacing
from askalign.writers.review_edits import (
    FINGERPRINT,
    REVIEWERS_COLUMNS,
    check_answers_used,
    check_unedited,
    fingerprint,
)
from askalign.writers.review_rows import ReviewRow, review_rows, side_under_review, single_elements
from askalign.writers.tables import put_row, workbook

# A longer list of partners makes the file slow to open, and nobody scrolls through it.
MAX_PARTNERS_LISTED = 20_000
# In characters. `own` is the side under review, and `other` the side of its partners.
_WIDTHS = {
    "{own}_label": 24,
    "{other}_label": 24,
    "verdict": 11,
    "correct_{other}": 22,
    "probability": 13,
    "suggestion": 17,
    "{own}_context": 36,
    "{other}_context": 36,
    "relation": 11,
    "comment": 30,
    "source": 30,
    "target": 30,
}
# In points. Excel allows no row above 409.
_LINE_HEIGHT, _MAX_ROW_HEIGHT = 15, 400
_HELP = (
    "Each {own} has a band of rows: its suggested {other}, and any rivals. Fill in yellow cells.",
    'verdict: yes or no for that row\'s pair, unsure, or "no match" if no {other} at all fits.',
    "correct_{other}: pick or type the right {other} instead. It needs no verdict.",
    "relation: exact if they mean the same; broader if the target is broader than the source.",
    "comment: anything that you like. It is kept with the pair.",
    "The most useful questions come first, so stop whenever you like. Empty rows decide nothing.",
    "Sort, filter and add rows as you please, but leave the other cells as they are.",
    "In a value shape, 9 stands for a digit and a for a word.",
    "To use the answers, run askalign again with --known and this file.",
)
# "@" is Excel's text format: a cell stays text even when someone edits it.
_TEXT = {"num_format": "@", "valign": "top"}
_CELL = _TEXT | {"text_wrap": True, "bottom": 1, "bottom_color": "#D5DAE1"}
_HEADING = {"bold": True, "font_color": "white", "bg_color": "#1F3A5F"}
_LOOKS: dict[str, Mapping[str, object]] = {
    **{
        name: {"bg_color": "#FFF6D6", "left": 1, "left_color": "#D5DAE1"}
        for name in REVIEWERS_COLUMNS
    },
    "probability": {"align": "center", "num_format": "0.0%"},
    **{name: {"font_color": "#667085", "text_wrap": False} for name in ("source", "target")},
}

type Rows = list[Sequence[object]]


def write_review_sheet(
    alignment: Alignment, path: Path, disclosures: Sequence[Disclosure], *, all: bool
) -> None:
    check_unedited(path)
    check_answers_used(alignment, path)
    side = side_under_review(alignment)
    own, other = side.name.lower(), Side(1 - side).name.lower()
    widths = {name.format(own=own, other=other): width for name, width in _WIDTHS.items()}
    bands = _bands(alignment, review_rows(alignment, side, all=all), disclosures, list(widths))
    partners = _partners((alignment.target, alignment.source)[side])
    about: Rows = [
        ("askalign review sheet", f"format version {VERSION}"),
        ("From", alignment.source.name),
        ("To", alignment.target.name),
        *(
            ("" if at else "How to fill it in", line.format(own=own, other=other))
            for at, line in enumerate(_HELP)
        ),
    ]
    review: Rows = [list(widths), *(row for band in bands for row in band)]
    about.append((FINGERPRINT, fingerprint([review, about, partners])))

    choices: dict[str, Sequence[str] | str] = {
        "verdict": ["yes", "no", "unsure", NO_MATCH],
        "relation": [str(relation) for relation in Relation],
    }
    partners_tab = f"{other.capitalize()}s"
    if len(partners) > 1:
        choices[f"correct_{other}"] = f"={partners_tab}!$A$2:$A${len(partners)}"
    with replacing(path) as draft, workbook(draft) as book:
        _add_review_tab(book, path, widths=widths, bands=bands, choices=choices)
        _add_list_tab(book, path, name="About", rows=about)
        if partners:
            _add_list_tab(book, path, name=partners_tab, rows=partners)


def _bands(
    alignment: Alignment,
    bands: Sequence[Sequence[ReviewRow]],
    disclosures: Sequence[Disclosure],
    header: Sequence[str],
) -> list[Rows]:
    @cache
    def described(side: Side, id: str) -> dict[str, str]:
        if not id:
            return {}
        name, element = side.name.lower(), disclosures[side].schema[id]
        facts = disclosures[side].facts(element).items()
        context = "\n".join(f"{h}: {f if isinstance(f, str) else ' | '.join(f)}" for h, f in facts)
        return {name: guard_formula(id), f"{name}_label": element.title, f"{name}_context": context}

    def cells(row: ReviewRow) -> list[object]:
        values: dict[str, object] = {
            **described(Side.SOURCE, row.source),
            **described(Side.TARGET, row.target),
            "probability": "" if row.probability is None else row.probability,
            "suggestion": row.suggestion,
            "relation": row.relation or "",
            "comment": guard_formula(alignment.comments.get((row.source, row.target), "")),
        }
        return [values.get(name, "") for name in header]

    return [[cells(row) for row in band] for band in bands]


def _partners(schema: Schema) -> Rows:
    """What a reviewer can pick from: each element's name or, where that is ambiguous, its id."""
    elements = single_elements(schema)
    if len(elements) > MAX_PARTNERS_LISTED:
        return []
    uses = Counter(name.casefold() for e in elements for name in {e.id, e.title, e.label})
    named = ((e.title if uses[e.title.casefold()] == 1 else e.id, e) for e in elements)
    rows = [(name, e.description[:200] if name == e.title else e.title) for name, e in named]
    return [("Name", "Meaning"), *sorted(rows, key=lambda row: row[0].casefold())]


def _add_review_tab(
    book: Any,
    path: Path,
    *,
    widths: Mapping[str, int],
    bands: Sequence[Rows],
    choices: Mapping[str, Sequence[str] | str],
) -> None:
    header, tab = list(widths), book.add_worksheet("Review")
    for column, width in enumerate(widths.values()):
        # The format is for rows that a reviewer adds, where a code must keep its leading zeros.
        tab.set_column(column, column, width, book.add_format(_TEXT))
    put_row(path, tab, 0, header, [book.add_format(_HEADING)] * len(header))
    shades = [
        [book.add_format({**_CELL, "bg_color": shade, **_LOOKS.get(name, {})}) for name in header]
        for shade in ("#FFFFFF", "#F1F4F9")
    ]
    at = 0
    for number, band in enumerate(bands):
        for row in band:
            at += 1
            tab.set_row(at, _height(row, widths))
            put_row(path, tab, at, row, shades[number % 2])
    for name, source in choices.items():
        column, rule = header.index(name), {"validate": "list", "show_error": False}
        tab.data_validation(1, column, max(at, 1), column, rule | {"source": source})
    tab.autofilter(0, 0, at, len(header) - 1)
    tab.freeze_panes(1, header.index("verdict") + 1)


def _height(row: Sequence[object], widths: Mapping[str, int]) -> int:
    """Room for the longest wrapped cell, since not every spreadsheet program fits rows itself."""
    lines = max(
        sum(len(line) // (width - 2) + 1 for line in cell.split("\n"))
        for cell, (name, width) in zip(row, widths.items(), strict=True)
        if isinstance(cell, str) and name not in ("source", "target")
    )
    return min(_LINE_HEIGHT * lines + 4, _MAX_ROW_HEIGHT)


def _add_list_tab(book: Any, path: Path, *, name: str, rows: Rows) -> None:
    tab, bold = book.add_worksheet(name), book.add_format({"bold": True})
    tab.set_column(0, 0, 32)
    tab.set_column(1, 1, 100)
    for at, row in enumerate(rows):
        put_row(path, tab, at, row, [] if at else [bold, bold])

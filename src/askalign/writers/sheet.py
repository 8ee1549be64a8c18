"""A spreadsheet of questions for a colleague, which comes back as known decisions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

lazy from python_calamine import CalamineError, CalamineWorkbook

from askalign.alignment import Alignment, Pair
from askalign.errors import InputError
from askalign.questions import PERSON, TYPED_VERDICTS
from askalign.writers.context import DOUBT, Side
from askalign.writers.files import replacing
from askalign.writers.rows import inert
from askalign.writers.tables import put_row, workbook

VERSION = 1
_WIDTHS = {
    "source_label": 26,
    "target_label": 26,
    "verdict": 11,
    "probability": 13,
    "suggestion": 13,
    "source_context": 50,
    "target_context": 50,
    "source": 30,
    "target": 30,
}
_HELP = (
    "Does the source mean the same as the target? Put yes, no or unsure under verdict.",
    "The most useful questions come first, so stop whenever you like. Empty rows decide nothing.",
    "Rows in one band are rivals for the same source. Sort and filter as you please.",
    "Leave the columns source and target as they are: they identify the pair.",
    "In a value shape, 9 stands for a digit and a for a word.",
    "To use the verdicts, run askalign again with --known and this file.",
)


def _questions(alignment: Alignment, *, all: bool) -> list[list[Pair]]:
    """Each source element's open pairs, the element with the most doubtful pair first."""
    rivals: dict[str, list[Pair]] = {}
    for pair in alignment.candidates:
        if pair.decided_by != PERSON and (all or pair.chosen or pair.probability >= DOUBT):
            rivals.setdefault(pair.source, []).append(pair)
    return sorted(rivals.values(), key=lambda pairs: min(abs(p.probability - 0.5) for p in pairs))


def _lines(text: str, column: str) -> int:
    """How many lines it wraps to, since not every spreadsheet program fits rows itself."""
    return sum(len(line) // (_WIDTHS[column] - 2) + 1 for line in text.split("\n"))


def _verdicts(path: Path) -> Iterator[tuple[str, str, bool | str]]:
    """What the file says so far, even if its tab was renamed or its header moved or reworded."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            tabs = [
                book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                for name in book.sheet_names
            ]
    except CalamineError, OSError:
        return  # No workbook is there.
    for rows in tabs:
        places: list[int] = []
        for row in rows:
            if places:
                source, target, *said = (str(row[at]) for at in places)
                for word in (one.strip().lower().removesuffix(".0").rstrip(".!") for one in said):
                    if (verdict := TYPED_VERDICTS.get(word, word)) is not None:
                        yield source, target, verdict
            elif {"source", "target"} <= set(names := [str(c).strip().lower() for c in row]):
                places = [names.index("source"), names.index("target")]
                places += [
                    at for at, name in enumerate(names) if re.search("verdict|decision", name)
                ]


def _keep_verdicts(alignment: Alignment, path: Path) -> None:
    """Refuse to replace a sheet that holds the only copy of someone's answers."""
    people = (pair for pair in alignment.candidates if pair.decided_by == PERSON)
    used = {(inert(pair.source), inert(pair.target), pair.chosen) for pair in people}
    if not used.issuperset(_verdicts(path)):
        raise InputError(
            f"{path}: holds verdicts that this run has not used, and they would be lost; "
            "pass it with --known, and write the new sheet under another name"
        )


def write_sheet(alignment: Alignment, path: Path, sides: Sequence[Side], *, all: bool) -> None:
    @cache
    def described(side: int, id: str) -> tuple[str, str, int]:
        """An element's label, its context, and the lines that the longer of them needs."""
        element = sides[side].schema[id]
        facts = sides[side].facts(element).items()
        context = "\n".join(f"{h}: {f if isinstance(f, str) else ' | '.join(f)}" for h, f in facts)
        lines = max(_lines(element.title, "source_label"), _lines(context, "source_context"))
        return element.title, context, lines

    _keep_verdicts(alignment, path)
    with replacing(path) as draft, workbook(draft) as book:
        # "@" is Excel's text format: a cell stays text even when someone edits it.
        base = {"num_format": "@", "valign": "top", "text_wrap": True}
        base |= {"bottom": 1, "bottom_color": "#D5DAE1"}
        centred, faint = {"align": "center"}, {"font_color": "#667085", "text_wrap": False}
        looks: dict[str, Mapping[str, object]] = {
            "verdict": centred | {"bg_color": "#FFF6D6", "bold": True},
            "probability": centred | {"num_format": "0.0%"},
            "suggestion": centred,
            "source": faint,
            "target": faint,
        }
        bands = [
            [
                book.add_format({**base, "bg_color": shade, **looks.get(name, {})})
                for name in _WIDTHS
            ]
            for shade in ("#FFFFFF", "#F1F4F9")
        ]
        heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1F3A5F"})

        sheet = book.add_worksheet("Review")
        for column, width in enumerate(_WIDTHS.values()):
            sheet.set_column(column, column, width)
        put_row(path, sheet, 0, list(_WIDTHS), [heading] * len(_WIDTHS))
        at = 0
        for band, pairs in enumerate(_questions(alignment, all=all)):
            for pair in pairs:
                at += 1
                source, source_context, source_lines = described(0, pair.source)
                target, target_context, target_lines = described(1, pair.target)
                row = (
                    *(source, target),
                    *("", float(pair.probability), "match" if pair.chosen else "no match"),
                    *(source_context, target_context),
                    *(inert(pair.source), inert(pair.target)),
                )
                sheet.set_row(at, min(15 * max(source_lines, target_lines) + 4, 400))
                put_row(path, sheet, at, row, bands[band % 2])
        verdict = list(_WIDTHS).index("verdict")
        choices = {"validate": "list", "source": ["yes", "no", "unsure"], "show_error": False}
        sheet.data_validation(1, verdict, max(at, 1), verdict, choices)
        sheet.autofilter(0, 0, at, len(_WIDTHS) - 1)
        sheet.freeze_panes(1, verdict + 1)

        about = book.add_worksheet("About")
        about.set_column(0, 0, 24)
        about.set_column(1, 1, 100)
        lines = [
            ("askalign review sheet", f"format version {VERSION}"),
            ("From", alignment.source.name),
            ("To", alignment.target.name),
            *(("" if at else "How to fill it in", line) for at, line in enumerate(_HELP)),
        ]
        for at, line in enumerate(lines):
            put_row(path, about, at, line, [book.add_format({"bold": True})])
        book.set_custom_property("askalign review format", VERSION)

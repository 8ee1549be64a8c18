"""Keeping a new review sheet from replacing the only copy of somebody's work.

A sheet carries a fingerprint of all that askalign wrote outside the reviewer's columns. If that
still fits, then any edits are in those columns, where the reader finds them.
"""

import hashlib
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from askalign.alignment import Alignment, Correspondence
from askalign.errors import InputError
from askalign.questions import NO_PARTNER, PERSON
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.readers.tables.grids import sheets
from askalign.readers.tables.marks import has_cell_notes, has_struck_text
from askalign.writers.rows import chosen_or_decided

FINGERPRINT = "Fingerprint"
REVIEWERS_COLUMNS = ("verdict", "correct_source", "correct_target", "relation", "comment")
# Spreadsheet programs round a number when they save it. The reader refuses text in its place.
_NOT_FINGERPRINTED = (*REVIEWERS_COLUMNS, "probability")

type Tab = Sequence[Sequence[object]]


def fingerprint(tabs: Iterable[Tab]) -> str:
    """A digest of the tabs' text, which sorting the rows or saving the file leaves alone."""
    lines = []
    for tab in filter(None, tabs):
        skipped = {at for at, name in enumerate(tab[0]) if name in _NOT_FINGERPRINTED}
        for row in tab:
            cells = (str(cell) for at, cell in enumerate(row) if at not in skipped)
            if (line := "".join("".join(cells).split())) and row[0] != FINGERPRINT:
                lines.append(line)
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]


def check_unedited(path: Path) -> None:
    """Refuse to replace a workbook, unless it is a sheet edited only where it is meant to be."""
    if not zipfile.is_zipfile(path):
        return
    tabs = [[row for _, row in rows] for _, rows, *_ in sheets(path)]
    stored = [row[1] for tab in tabs for row in tab if row[0] == FINGERPRINT and len(row) > 1]
    if has_cell_notes(path) or has_struck_text(path) or stored != [fingerprint(tabs)]:
        raise _refusal(path, "may hold edits or notes")


def check_answers_used(alignment: Alignment, path: Path) -> None:
    """Refuse to replace a sheet that holds a verdict or a comment that the run lacks."""
    if not zipfile.is_zipfile(path):
        return
    try:
        sheet = MappingSet.read(path)
        answered = any(row.comment or not row.predicted for row in sheet.rows)
        rows = sheet.resolve(alignment.source, alignment.target) if answered else []
    except InputError as error:
        raise _refusal(path, "holds answers that cannot be read") from error
    used = _decisions(alignment)
    decided = {gist[:2] for gist in used}
    for row in rows:
        # "Unsure" has nothing to lose, unless it takes a decision back.
        counts = not row.predicted and (row.match is not None or row[:2] in decided)
        if counts and _gist(row) not in used:
            raise _refusal(path, "holds verdicts that this run has not used")
        if row.comment not in alignment.comments.get((row.source, row.target), ""):
            raise _refusal(path, "holds comments that this run has not read")


def _gist(row: Correspondence) -> tuple[object, ...]:
    return row.source, row.target, row.match and row.relation


def _decisions(alignment: Alignment) -> set[tuple[object, ...]]:
    sources, targets = alignment.no_partner
    rows = [
        *(
            Correspondence(pair.source, pair.target, bool(pair.chosen), relation=pair.relation)
            for pair in chosen_or_decided(alignment)
            if pair.decided_by == PERSON
        ),
        *(Correspondence(id, NO_PARTNER) for id in sources),
        *(Correspondence(NO_PARTNER, id) for id in targets),
    ]
    return set(map(_gist, rows))


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path}: {cause}, and they would be lost; write the new sheet under another name, "
        "and pass this one with --known to use its verdicts"
    )

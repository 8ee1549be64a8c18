"""The sheets of an Excel or OpenDocument workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
lazy import zipfile
lazy from xml.etree.ElementTree import ParseError

lazy from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from askalign.errors import InputError
from askalign.readers.files import (
    File,
    check_size,
    check_unpacked,
    ending,
    open_bytes,
    reading,
)
from askalign.readers.tables.grid import Numbered
from askalign.readers.tables.sheet_markup import Markup, read_markup
from askalign.readers.tables.typed import cell_text


@dataclass
class Sheet:
    name: str
    # Those that hold anything.
    rows: Iterator[Numbered]
    # As in `Grid`.
    unreadable: str = ""
    hidden: bool = False


def workbook_sheets(path: File) -> Iterator[Sheet]:
    errors = CalamineError, zipfile.BadZipFile, ParseError, KeyError, ValueError
    with reading(f"{path} (workbook)", *errors):
        _check_is_not_text(path)
        markups = _markups(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet:
                    continue
                markup = markups.get(about.name, Markup())
                knows_merges = ending(path) != ".ods"
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=knows_merges)
                if knows_merges:
                    markup.merged = [(*first, last[0]) for first, last in sheet.merged_cell_ranges]
                hidden = about.visible != SheetVisibleEnum.Visible
                yield Sheet(about.name, _rows(sheet, markup), _unreadable(markup), hidden=hidden)


def _check_is_not_text(path: File) -> None:
    """Banks and report tools give HTML and delimited text a workbook's ending."""
    with open_bytes(path) as stream:
        start = stream.read(8)
    if start.isascii() and "".join(start.decode().split()).isprintable():
        raise InputError(
            f"{path}: holds text, not a workbook; open it in a spreadsheet program and save it "
            "as .xlsx or .csv"
        )


def _markups(path: File) -> dict[str, Markup]:
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_unpacked(path, Path(path).stat().st_size, size)
        check_size(path, size)
        return read_markup(archive, where=str(path))


def _unreadable(markup: Markup) -> str:
    if not markup.uncomputed:
        return ""
    return (
        f"the formula in {markup.uncomputed} has never been computed; open the workbook in a "
        "spreadsheet program and save it"
    )


def _rows(sheet: CalamineSheet, markup: Markup) -> Iterator[Numbered]:
    """Cells as the sheet shows them. One that is merged over several rows holds for each."""
    if sheet.start is None:
        return
    left = sheet.start[1]  # Calamine leaves out the empty columns before this.
    merges: dict[int, list[tuple[int, int]]] = {}
    for top, column, bottom in markup.merged:
        if bottom > top and 0 <= column - left < sheet.width:
            merges.setdefault(top, []).append((column - left, bottom))
    # By column: the text of a merged cell, and the last row that it covers.
    merged: dict[int, tuple[str, int]] = {}
    typed_rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for at, cells in enumerate(typed_rows):
        if cells.count("") == len(cells):
            continue
        row = [cell_text(cell.value if type(cell) is CellError else cell) for cell in cells]
        for column, show in markup.shown.get(at, ()):
            if 0 <= column - left < len(row):
                row[column - left] = show(row[column - left])
        if not "".join(row).strip():
            continue
        if merged:
            merged = {column: cell for column, cell in merged.items() if cell[1] >= at}
            for column, (text, _) in merged.items():
                row[column] = text
        for column, bottom in merges.get(at, ()):
            merged[column] = row[column], bottom
        yield at + 1, row

"""What calamine does not tell of a sheet, from the workbook's own XML.

That is the number formats which change what a cell says (`02139`), formulas without a result,
OpenDocument's merged cells, and how much memory the sheet would take.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from posixpath import normpath
lazy from xml.etree import ElementTree
lazy from zipfile import ZipFile

from askalign.errors import InputError
from askalign.readers.files import MAX_COLUMNS

# Turns a cell's value, as text, into what the sheet shows.
type Show = Callable[[str], str]

# Calamine takes 32 bytes for each cell of the rectangle that a sheet spans, empty or not.
MAX_SPARSE_CELLS = 5_000_000
# A larger rectangle must have one filled cell in so many.
_MAX_SPARSENESS = 100
_BLOCK_BYTES = 1 << 20

_TAG = rb"<(?:\w+:)?"
_DIMENSION = re.compile(_TAG + rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
_PLACE = rb'c r="([A-Z]{1,3})(\d+)"'
_FILLED_CELL = re.compile(_TAG + _PLACE + rb"[^>]*+(?<!/)>(?!</)")
# An empty result is a real one only where the cell says that it is text.
_FORMULA = _TAG + _PLACE + rb'(?![^>]*t="str")[^>]*+>' + _TAG + rb"f\b[^>]*+>(?:[^<]*+</[\w:]*f>)?+"
_NO_RESULT = rb"(?!" + _TAG + rb"v>[^<])"
# XlsxWriter stores 0 for each result, and asks for the workbook to be computed when it is opened.
_NO_RESULT_BUT_ZERO = rb"(?!" + _TAG + rb"v>(?!0<)[^<])"
# Zeros, with any text between them: 00000, 000-00-0000, "INV-"0000.
_CODE_FORMAT = re.compile(r'(?=(.*0){2})("[^"0]*"|\\[^0]|[0 ()+-])+')
_HOURS_AND_MINUTES = re.compile(r"\[?h+\]?:mm(;@)?", re.IGNORECASE)
_BUILT_IN_FORMATS = {"20": "h:mm"}

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_ODS_SIGNS = re.compile(
    rb'rows-spanned="(?!1")|<text:p>0[\d -]|time-value="PT(?!([01]\d|2[0-3])H)|formula="[^"]*"\s*/>'
)
_ODS_DURATION = re.compile(r"-?[\d:.,]+")
_ODS_CODE = re.compile(r"0[\d -]+")


@dataclass
class Markup:
    """Rows and columns count from 0."""

    # By row: the columns whose cells do not show their bare value.
    shown: dict[int, list[tuple[int, Show]]] = field(default_factory=dict)
    # The top row, the left column and the bottom row of each merged cell.
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    # The first formula that has no result, such as D2.
    uncomputed: str = ""


def read_markup(archive: ZipFile, *, where: str) -> dict[str, Markup]:
    """By the name of the sheet. Binary workbooks have none."""
    if "content.xml" in archive.namelist():
        return _ods_markup(archive)
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): link.get("Target", "") for link in links}
    settings = book.find("{*}calcPr")
    to_compute = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
    uncomputed = re.compile(_FORMULA + (_NO_RESULT_BUT_ZERO if to_compute else _NO_RESULT))
    styles = _styles(archive)
    markups = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = parts.get(link, "")
        part = normpath(part[1:] if part.startswith("/") else f"xl/{part}")
        if part in archive.namelist():
            name = sheet.get("name", "")
            _check_extent(archive, part, where=f"{where}, sheet {name}")
            markups[name] = _xlsx_markup(_blocks(archive, part), styles, uncomputed)
    return markups


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML in pieces that end with a row. Searching it is far quicker than parsing it."""
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK_BYTES):
            whole, mark, after = block.rpartition(b"row>")
            if mark:
                yield rest + whole + mark
            rest = after if mark else rest[-_BLOCK_BYTES:] + block
    yield rest


def _column(letters: bytes) -> int:
    return sum(26**at * (letter - 64) for at, letter in enumerate(reversed(letters))) - 1


def _check_extent(archive: ZipFile, part: str, *, where: str) -> None:
    stated = _DIMENSION.search(next(_blocks(archive, part)))
    if stated and (_column(stated[1]) + 1) * int(stated[2]) <= MAX_SPARSE_CELLS:
        return
    # What is stated includes cells that are only coloured, and those cost nothing.
    columns: set[bytes] = set()
    count, last = 0, (b"A", b"1")
    for block in _blocks(archive, part):
        if cells := _FILLED_CELL.findall(block):
            columns.update(letters for letters, _ in cells)
            count, last = count + len(cells), cells[-1]
    widest = max(columns, key=_column, default=b"A")
    if (_column(widest) + 1) * int(last[1]) > max(MAX_SPARSE_CELLS, _MAX_SPARSENESS * count):
        raise InputError(
            f"{where}: a few cells reach as far as column {widest.decode()} and row "
            f"{int(last[1])}, past the limit of {MAX_SPARSE_CELLS:,} mostly empty cells; "
            "delete the stray ones"
        )


def _styles(archive: ZipFile) -> dict[bytes, Show]:
    """The cell styles whose number format matters, by their number."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {e.get("numFmtId", ""): e.get("formatCode", "") for e in own}
    styles: dict[bytes, Show] = {}
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId", ""), "")[:255]
        if _CODE_FORMAT.fullmatch(mask := _for_positive_numbers(code)):
            styles[b"%d" % number] = partial(_as_code, re.sub(r'["\\]', "", mask))
        elif _HOURS_AND_MINUTES.fullmatch(code):
            styles[b"%d" % number] = partial(re.sub, r"^(-?\d+:\d\d):00$", r"\1")
    return styles


def _for_positive_numbers(code: str) -> str:
    """A format's first section, without its locale. After a zero, `#` pads as a zero does.

    >>> _for_positive_numbers("[$-409]00000;-00000"), _for_positive_numbers("0####")
    ('00000', '00000')
    """
    section = re.sub(r"^\[\$-\w+\]", "", code.partition(";")[0])
    return re.sub(r"^0[#0]+$", lambda digits: "0" * len(digits[0]), section)


def _as_code(mask: str, value: str) -> str:
    """A whole number's digits in the places of a mask's zeros.

    >>> _as_code("00000", "2139"), _as_code("000-0000", "123456789"), _as_code("000", "1.5")
    ('02139', '12345-6789', '1.5')
    """
    if not value.isdecimal():
        return value
    digits = value.zfill(mask.count("0"))
    extra = len(digits) - mask.count("0") + 1
    places = iter([digits[:extra], *digits[extra:]])
    return re.sub("0", lambda _: next(places), mask)


def _xlsx_markup(
    blocks: Iterator[bytes], styles: dict[bytes, Show], uncomputed: re.Pattern[bytes]
) -> Markup:
    markup = Markup()
    styled = re.compile(_TAG + _PLACE + rb'(?![^>]*t="[^n])[^>]* s="(%b)"' % b"|".join(styles))
    for block in blocks:
        for letters, number, style in styled.findall(block) if styles else ():
            markup.shown.setdefault(int(number) - 1, []).append((_column(letters), styles[style]))
        has_formulas = b"f>" in block
        if has_formulas and not markup.uncomputed and (found := uncomputed.search(block)):
            markup.uncomputed = (found[1] + found[2]).decode()
    return markup


def _ods_markup(archive: ZipFile) -> dict[str, Markup]:
    if not any(map(_ODS_SIGNS.search, _blocks(archive, "content.xml"))):
        return {}
    markups, markup, row = {}, Markup(), 0
    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == f"{_TABLE}table":
                markups[element.get(f"{_TABLE}name", "")] = markup
                markup, row = Markup(), 0
            elif element.tag == f"{_TABLE}table-row":
                repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                _add_ods_row(markup, element, range(row, row + repeats))
                row += repeats
                element.clear()
    return markups


def _add_ods_row(markup: Markup, cells: ElementTree.Element, rows: range) -> None:
    shown: list[tuple[int, Show]] = []
    column = 0
    for cell in cells:
        repeats = min(int(cell.get(f"{_TABLE}number-columns-repeated", 1)), MAX_COLUMNS)
        if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
            markup.merged.append((rows[0], column, rows[0] + height - 1))
        kind, text = cell.get(f"{_OFFICE}value-type"), "".join(cell.itertext()).strip()
        if kind == "float" and _ODS_CODE.fullmatch(text):
            show = partial(_as_code, re.sub(r"\d", "0", text))
            shown += [(at, show) for at in range(column, column + repeats)]
        elif kind == "time" and _ODS_DURATION.fullmatch(text):
            # Calamine gives a day or more as it is stored: PT36H00M00S.
            show = partial(re.sub, r"^-?P.*", text)
            shown += [(at, show) for at in range(column, column + repeats)]
        elif not kind and not text and cell.get(f"{_TABLE}formula"):
            markup.uncomputed = markup.uncomputed or f"row {rows[0] + 1}"
        column += repeats
    if shown:
        markup.shown |= dict.fromkeys(rows[:MAX_SPARSE_CELLS], shown)

"""What speaks for a row being a header, and what for its being a record."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from askalign.readers.tables.cells import is_absent, is_date, is_number
from askalign.readers.tables.grid import Row
from askalign.text.tokens import phrase, split

# Words that headers are made of and records seldom are, in the commonest languages.
_WORD_LIST = """
account address age amount area author balance birth brand category city class code colour color
column comment company contact cost count country county created currency customer date day
definition department description detail dob duration email employee end field first gender grade
group height iban id identifier index invoice item job key label language last latitude length level
line location longitude mail method mobile model month name no note number order owner parent payee
phone position postcode price product qty quantity rank rate rating reference region remark role
salary sample score sex size sku source species start state status street subject supplier surname
table tag target term text time timestamp title total town type unit updated url user value variable
vendor version weight width year zip
adresse anzahl artikel bemerkung beschreibung betrag datum jahr kunde land menge nachname nr nummer
ort plz preis stadt strasse telefon vorname
achternaam adres bedrag naam omschrijving plaats prijs voornaam
annee montant nom numero pays prenom prix quantite telephone ville
apellido cantidad cidade ciudad codigo descripcion direccion fecha importe nombre nome pais precio
telefono tipo valor citta cognome indirizzo prezzo
"""
_HEADER_WORDS = frozenset(_WORD_LIST.split())
# Where more than this share of a row's cells hold such a word, that alone is evidence.
WORDED = 0.5
# Longer cells are sentences, in which such words say nothing.
_MAX_HEADER_WORDS = 4
# A column has a form if this share of its cells do, as seen in so many rows and characters.
_MOST, _ROWS_SEEN, _CHARACTERS_SEEN = 0.7, 20, 100
# Between the columns of a series.
_MAX_YEARS_APART = 50
# An id, a label and one more.
_PLAIN_NAMES = 3

_YEAR = re.compile(r"(19|20)\d\d")
_INTEGER = re.compile(r"[-+]?\d{1,18}")
_TIME = re.compile(r"\d{1,3}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)?", re.I)
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+|(https?://|www\.)\S+")
# An id, phone number or postcode. With fewer digits it may be a name, such as `Q12`.
_CODE = re.compile(r"(?=(\D*\d){3})(?!.*[a-z]{5})(?!.*[a-z]{3}\s)[\w\s()+./:#-]+")
_UUID = re.compile(r"[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}", re.I)
_UNANSWERED = {"unknown", "missing", "pending", "tbd", "tba", "tbc", "n.a.", "not available"}


class Form(Enum):
    """What a cell looks like."""

    ABSENT = auto()
    TEXT = auto()
    CODE = auto()
    YEAR = auto()
    INTEGER = auto()
    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    TRUTH = auto()
    ADDRESS = auto()


_NUMBERS = {Form.YEAR, Form.INTEGER, Form.NUMBER}
# Names may look like codes, but seldom like these.
VALUE_FORMS = {*_NUMBERS, Form.DATE, Form.TIME, Form.TRUTH, Form.ADDRESS}


def form(cell: str) -> Form:
    """What a cell looks like.

    >>> [form(cell).name for cell in ("Leeds", "C-1001", "4,10", "n/a", "ada@example.com")]
    ['TEXT', 'CODE', 'NUMBER', 'ABSENT', 'ADDRESS']
    """
    return _form(cell.strip()[:_CHARACTERS_SEEN])


@lru_cache(maxsize=1 << 14)
def _form(cell: str) -> Form:
    if is_absent(cell) or cell.lower() in _UNANSWERED:
        return Form.ABSENT
    if _INTEGER.fullmatch(cell):
        return Form.YEAR if _YEAR.fullmatch(cell) else Form.INTEGER
    if cell.lower() in ("true", "false"):
        return Form.TRUTH
    if _ADDRESS.fullmatch(cell) or _UUID.fullmatch(cell):
        return Form.ADDRESS
    if not any(map(str.isdigit, cell)):
        return Form.TEXT
    if is_number(cell.lstrip("<>~")):
        return Form.NUMBER
    if is_date(cell):
        return Form.DATE
    if _TIME.fullmatch(cell):
        return Form.TIME
    return Form.CODE if _CODE.fullmatch(cell) else Form.TEXT


def is_all_text(row: Row) -> bool:
    return not any(form(cell) in VALUE_FORMS for cell in row)


def has_header_word(cell: str) -> bool:
    words = split(phrase(cell[:_CHARACTERS_SEEN]))
    return len(words) <= _MAX_HEADER_WORDS and any(
        word in _HEADER_WORDS or word.removesuffix("s") in _HEADER_WORDS for word in words
    )


def header_word_share(row: Row) -> float:
    cells = filled(row)
    return sum(map(has_header_word, cells)) / (len(cells) or 1)


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


@dataclass
class Evidence:
    """A row against the records beside it, as counts of its cells."""

    # Unlike the column: a word above numbers, say.
    unlike: int = 0
    # Of the column's own form, or of a form that names seldom have.
    alike: int = 0
    # Those of them that are dates, decimals, addresses or codes: no mere integers.
    plainly_values: int = 0
    # Text that the column holds again, or that is written just as all its other cells are.
    echoed: int = 0
    header_words: int = 0
    # One year above figures, which may as well be a count above counts.
    lone_years: int = 0

    @property
    def is_header(self) -> bool:
        """On positive evidence. A row can be neither this nor a record."""
        if self.alike:
            return self.unlike > self.alike
        return self.unlike > 0 or self.header_words > self.echoed

    @property
    def is_record(self) -> bool:
        return self.plainly_values > 0 and not self.unlike and self.alike > self.header_words

    @property
    def may_be_record(self) -> bool:
        return not self.is_header and self.alike + self.echoed + self.lone_years > 0


def weigh(row: Row, records: Sequence[Row]) -> Evidence:
    """Compare each cell of a row with its column in the records.

    >>> records = [["Bo", "2024-03-02"], ["Cy", "2024-03-04"]]
    >>> weigh(["who", "when"], records).is_header, weigh(["Al", "2024-03-01"], records).is_record
    (True, True)
    """
    evidence = Evidence()
    series = _is_series(row, records)
    # Exports of RDF name columns by the IRIs of properties, after a few plain names.
    has_iri_names = header_word_share(row[:_PLAIN_NAMES]) > WORDED
    for at, cell in enumerate(row):
        if (own := form(cell)) is Form.ABSENT:
            continue
        if has_iri_names and at >= _PLAIN_NAMES and cell.startswith(("http://", "https://")):
            continue
        column = [record[at].strip() for record in records[:_ROWS_SEEN] if at < len(record)]
        column = [other for other in column if form(other) is not Form.ABSENT]
        usual = _usual_form(column)
        among_codes = usual is Form.CODE or (usual is Form.TEXT and Form.CODE in map(form, column))
        if own is Form.TEXT or (own is Form.CODE and not among_codes):
            # `Elm Street` above `Oak Street` is no name.
            named = has_header_word(cell) and not _ends_alike(cell, column)
            evidence.header_words += named
            if usual in VALUE_FORMS or (usual is Form.CODE and not any(map(str.isdigit, cell))):
                # Some phone numbers and postcodes are bare digits, and others not.
                evidence.unlike += own is Form.TEXT or cell.strip()[0].isalpha()
            elif not named:
                evidence.echoed += _is_echoed(cell.strip(), column)
        elif own is Form.CODE:
            same = _pattern(cell.strip()) in map(_pattern, column)
            # Phone numbers are written in many ways, and no name is all digits and signs.
            evidence.alike += same or not any(map(str.isalpha, cell))
            evidence.plainly_values += same
            evidence.echoed += not same and _is_echoed(cell.strip(), column)
        elif series and own in (*_NUMBERS, Form.DATE, Form.TIME):
            evidence.unlike += 1
        elif own in (Form.YEAR, Form.DATE, Form.TIME) and _heads_figures(own, column):
            evidence.unlike += own is not Form.YEAR
            evidence.lone_years += own is Form.YEAR
        else:
            evidence.alike += 1
            fits = own in map(form, column) or own is usual
            evidence.plainly_values += fits and own not in (Form.YEAR, Form.INTEGER)
    return evidence


def _usual_form(column: list[str]) -> Form:
    forms = Counter(Form.NUMBER if own in _NUMBERS else own for own in map(form, column))
    usual, count = forms.most_common(1)[0] if forms else (Form.ABSENT, 0)
    return usual if count >= _MOST * len(column) else Form.TEXT


def _heads_figures(period: Form, column: list[str]) -> bool:
    figures = len(column) > 1 and _usual_form(column) is Form.NUMBER
    return figures and period not in map(form, column)


def _is_series(row: Row, records: Sequence[Row]) -> bool:
    """Whether a row's figures count off its columns: 2019, 2020; or 0, 1, 2 as pandas has them."""

    def integers(row: Row) -> list[int]:
        return [int(cell) for cell in row if form(cell) in (Form.YEAR, Form.INTEGER)]

    def step(numbers: list[int]) -> int:
        steps = {after - before for before, after in pairwise(numbers)}
        return steps.pop() if len(steps) == 1 else 0

    forms = [own for own in map(form, row) if own in VALUE_FORMS]
    if len(forms) < 2 or len(set(forms)) > 1:
        return False
    if forms[0] in (Form.YEAR, Form.DATE, Form.TIME):
        below = [form(cell) for record in records[:_ROWS_SEEN] for cell in record]
        is_rare_below = 4 * below.count(forms[0]) <= len(forms) * len(records[:_ROWS_SEEN])
        jumps = [abs(after - before) for before, after in pairwise(integers(row))]
        return is_rare_below and all(jump <= _MAX_YEARS_APART for jump in jumps)
    numbers = integers(row)
    if numbers and numbers == [*range(len(filled(row)))]:
        return True
    worded = header_word_share(row) > 0
    return worded and len(numbers) > 2 and step(numbers) > 0


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell))


def _digits(cell: str) -> tuple[bool, bool]:
    """Whether it begins with a digit, and whether it has any."""
    return cell[0].isdigit(), any(map(str.isdigit, cell[:_CHARACTERS_SEEN]))


def _punctuation(cell: str) -> str:
    return re.sub(r"[^\W_]", "", cell)


def _ends_alike(cell: str, column: list[str]) -> bool:
    _, space, last = cell.strip().rpartition(" ")
    return bool(space) and any(other.endswith(f" {last}") for other in column)


def _is_echoed(cell: str, column: list[str]) -> bool:
    if cell in column:
        return True
    # Such as postcodes, or figures with their unit.
    if len(column) > 1 and {*map(_digits, column)} == {_digits(cell)} != {(False, False)}:
        return _punctuation(cell) in map(_punctuation, column)
    # Such as people's names, or streets with their numbers.
    is_phrase = " " in cell and cell.istitle() and len(column) > 1
    return is_phrase and all(
        other.istitle() and _pattern(other) == _pattern(cell) for other in column
    )

"""What separates and quotes the cells of a delimited file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
lazy from _csv import Reader

from askalign.errors import InputError
from askalign.readers.files import MAX_LINE, Text
from askalign.readers.input_file import InputFile
from askalign.readers.tables.cells import is_number_or_date
from askalign.readers.tables.layout import NULL

_USUAL_SEPARATORS = "\t,;|"
# These count only if they split every line alike.
_RARE_SEPARATORS = "\x01\x1f^~"
# The csv module needs one even for a single column. Unicode promises that this is no character.
_NO_SEPARATOR = "\uffff"
_ROWS_TRIED = 200
# The share of the rows below a title that a separator must split.
_MOST = 0.6
DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[\r\n]')
_LEADING_COMMENTS = re.compile(r"\A(#.*\n)++(?=.*\n.)")


@dataclass(frozen=True)
class Dialect:
    # "" for a single column.
    separator: str
    # If not, a quote is a character like any other.
    quoted: bool = True
    # A quote inside quotes follows a backslash, as MySQL writes it, and is not doubled.
    backslashed: bool = False
    # A space follows each separator.
    spaced: bool = False

    def reader(self, lines: Iterable[str]) -> Reader:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        if self.backslashed:
            # The csv module drops every backslash. Those of `\N` and `C:\temp` must stay.
            escape = re.compile(rf'(\\[\\"\r\n{re.escape(self.separator)}])|\\')
            lines = (escape.sub(lambda found: found[1] or "\\\\", line) for line in lines)
        return csv.reader(
            lines,
            strict=True,
            delimiter=self.separator or _NO_SEPARATOR,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashed else None,
            skipinitialspace=self.spaced,
        )

    def swallows_rows(self, row: list[str]) -> bool:
        """Whether two stray quotes, such as inch marks, have made one cell of several records."""
        lines = self.separator.join(row).splitlines()
        marks = [line.count(self.separator) for line in lines]
        # Two lines with a comma each are as likely an address.
        telling = self.separator == "\t" or len(lines) + len(row) > 4
        prose = any(f"{self.separator} " in cell for cell in row) and not self.spaced
        return len(lines) > 1 and set(marks) == {len(row) - 1} != {0} and telling and not prose


@dataclass(frozen=True)
class _Trial:
    """The first rows of a file, as one dialect reads them."""

    dialect: Dialect
    rows: list[list[str]]
    failed: bool

    @property
    def split_rows(self) -> list[list[str]]:
        return [row for row in self.rows if len(row) > 1]

    @property
    def even_rows(self) -> int:
        return max(Counter(map(len, self.split_rows)).values(), default=0)

    @property
    def is_even(self) -> bool:
        return not self.failed and self.even_rows == len(self.rows) > 0

    @property
    def may_begin_with_prose(self) -> bool:
        """As the title `Sales, first quarter` does, which then only happens to split evenly."""
        return self.dialect.spaced or all(cell.startswith(" ") for cell in self.rows[0][1:])

    @property
    def is_plausible(self) -> bool:
        if not self.split_rows:
            return False
        below = self.rows[self.rows.index(self.split_rows[0]) :]
        # A column of `1,5` and `2,5` is not a title above two columns.
        lines = [self.dialect.separator.join(row) for row in below]
        if len(below) < len(self.rows) and all(map(is_number_or_date, lines)):
            return False
        return len(self.split_rows) >= _MOST * len(below)

    def strays(self, marks: str) -> list[int]:
        """In each row, how many of these marks neither prose nor a number explains."""
        stray = re.compile(f"[{re.escape(marks)}](?! )")
        return [
            sum(len(found) for c in row if (found := stray.findall(c)) and not is_number_or_date(c))
            for row in self.rows
        ]


def detect_dialect(text: Text) -> Dialect:
    """The dialect of a file, or an error that names the option if two separators fit alike."""
    file = InputFile.of(text.path)
    skipped = min(file.header_rows or [1]) - 1
    head = "".join(islice(io.StringIO(text.head, ""), skipped, None))
    head = _LEADING_COMMENTS.sub("", head or text.head)
    declared = DECLARATION.match(text.head)
    given = declared[1] if declared and file.delimiter is None else file.delimiter
    if given is not None:
        return _try(head, given, is_whole=text.head_is_whole).dialect

    def trials(separators: str) -> list[_Trial]:
        return [
            _try(head, mark, is_whole=text.head_is_whole) for mark in separators if mark in head
        ]

    usual = [trial for trial in trials(_USUAL_SEPARATORS) if trial.is_plausible]
    rivals = [trial for trial in usual if trial.is_even and not trial.may_begin_with_prose] or usual
    rivals = rivals or [t for t in trials(_RARE_SEPARATORS) if t.is_even and len(t.rows) > 1]
    if not rivals:
        _check_not_spaced(head, file)
        single = _try(head, "", is_whole=text.head_is_whole)
        # Under a short table, lines of small print can outnumber the records.
        readable = (t for t in trials(_USUAL_SEPARATORS) if single.failed and not t.failed)
        return next(readable, single).dialect
    if len(rivals) == 1:
        return rivals[0].dialect

    def doubt(trial: _Trial) -> tuple[int, ...]:
        others = "".join(t.dialect.separator for t in rivals if t is not trial)
        strays = trial.strays(others)
        # No one types a tab into every row.
        tabs = trial.is_even and trial.dialect.separator == "\t"
        return not tabs, trial.failed, sum(map(bool, strays)), -trial.even_rows, sum(strays)

    best, second, *_ = sorted(rivals, key=doubt)
    if doubt(best) == doubt(second):
        options = (file.option("separator", _name(t.dialect.separator)) for t in (best, second))
        raise InputError(f"{file}: two separators fit it alike; give {' or '.join(options)}")
    return best.dialect


def _name(separator: str) -> str:
    return {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}.get(separator, separator)


def _try(head: str, separator: str, *, is_whole: bool) -> _Trial:
    """The best way of quoting with this separator."""
    first = next((line for line in io.StringIO(head, "") if separator in line), "")
    spaced = separator == " " or (
        0 < first.count(separator) == first.count(f"{separator} ")
        and 2 * head.count(f"{separator} ") > head.count(separator)
    )
    dialect = Dialect(separator, spaced=bool(separator) and spaced)
    usual = _parse(head, dialect, is_whole=is_whole)
    if '\\"' in head and usual.failed and separator != "\\":
        escaped = _parse(head, replace(dialect, backslashed=True), is_whole=is_whole)
        if not escaped.failed:
            return escaped
    if separator == "\t" and '"' in head:
        # Most programs that write tabs quote nothing.
        bare = _parse(head, replace(dialect, quoted=False), is_whole=is_whole)
        cut_short = head.count('"') % 2 and '"' in head.rpartition("\n")[2]
        if (usual.failed and not cut_short) or any(map(dialect.swallows_rows, usual.rows)):
            return bare if bare.even_rows >= _MOST * len(bare.rows) else usual
    return usual


def _parse(head: str, dialect: Dialect, *, is_whole: bool) -> _Trial:
    rows: list[list[str]] = []
    try:
        reader = filter(None, dialect.reader(io.StringIO(head, "")))
        rows += islice(reader, _ROWS_TRIED)
        if '\\"' in head or NULL in head or dialect.separator == "\t":
            for _ in reader:  # What tells the way of quoting may come late.
                pass
    except csv.Error as error:
        return _Trial(dialect, rows, failed=is_whole or "end of data" not in str(error))
    return _Trial(dialect, rows, failed=False)


def _check_not_spaced(head: str, file: InputFile) -> None:
    """Spaces are never guessed, since a single column has them too."""
    lines = [line for line in islice(io.StringIO(head, ""), _ROWS_TRIED) if line.strip()]
    if len(lines) > 1 and len({len(line.split()) for line in lines}) == 1:
        last = lines[-1].split()
        figures = sum(map(is_number_or_date, last))
        if (figures > 1 or (figures and len(last) > 2)) and not is_number_or_date(lines[-1]):
            raise InputError(
                f"{file}: may have spaces between its cells, or a single column; give "
                f"{file.option('separator', 'space')} or {file.option('separator', 'none')}"
            )

"""A path together with the options that say how to read it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from askalign.errors import InputError

type Header = int | Sequence[int] | str
type Columns = Mapping[str, str | Sequence[str]]

_SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "bar": "|",
    "pipe": "|",
    "space": " ",
    "none": "",
}
_ROW_NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
# More rows than any header has: `1-1000000` is a slip.
MAX_HEADER_ROWS = 20


@dataclass(frozen=True)
class InputFile:
    """A file or folder, with whatever should not be left to detection. Goes wherever a path does.

    Args:
        path: The file or folder. The options hold for each of its sheets or files.
        format: One of `askalign.readers.FORMATS`, such as `table` or `dictionary`.
        header: The row that holds the columns' names, counted from 1 as a spreadsheet does;
            several rows whose names are joined, as `(1, 2)`, `"1,2"` or `"1-2"`; or `"none"`.
        separator: The character between cells; `tab`, `space` and the like; or `none`.
        encoding: Any that Python knows, such as `utf-8` or `cp1251`.
        columns: For a list of terms, the header that has each role: `code`, `label`, `synonyms`,
            `parent`, `description`, `frequency`, `context` or `ignore`.
        option_spelling: How the user writes these options, so that a message can name one.

    >>> statement = InputFile("statement.csv", header="none", separator="semicolon")
    >>> statement.header_rows, statement.delimiter
    ((), ';')
    >>> InputFile("survey.xlsx", header="2-3").header_rows
    (2, 3)
    """

    path: str | os.PathLike[str]
    format: str | None = None
    _: KW_ONLY
    header: Header | None = None
    separator: str | None = None
    encoding: str | None = None
    columns: Columns | None = field(default=None, hash=False)
    option_spelling: str = field(default="{name}={value!r}", compare=False, repr=False)

    def __post_init__(self) -> None:
        if (rows := self.header_rows) and (min(rows) < 1 or len(rows) > MAX_HEADER_ROWS):
            raise self._bad_header()
        if len(self.delimiter or "") > 1 or self.delimiter in ('"', "\r", "\n"):
            given = self.option("separator", self.separator)
            raise InputError(f"{given}: give one character, or tab, space or none")
        try:
            b" ".decode(self.encoding or "utf-8", "ignore")
        except LookupError, ValueError:
            given = self.option("encoding", self.encoding)
            raise InputError(f"{given}: unknown; give one such as utf-8 or cp1252") from None

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> InputFile:
        """The path with its options if it has any, and else with none."""
        return path if isinstance(path, InputFile) else cls(path)

    def option(self, name: str, value: object) -> str:
        """An option as the user would write it, such as `--source-header none`."""
        return self.option_spelling.format(name=name, value=value)

    @property
    def delimiter(self) -> str | None:
        """The separator's character; "" for a single column; None if it is to be detected."""
        if self.separator is None:
            return None
        return _SEPARATOR_NAMES.get(self.separator.lower(), self.separator)

    @property
    def header_rows(self) -> tuple[int, ...] | None:
        """The numbers of the header's rows, in order; None if they are to be detected."""
        if self.header is None:
            return None
        parts = [self.header] if isinstance(self.header, str | int) else self.header
        written = ",".join(map(str, parts)).replace(" ", "").lower()
        if written in ("none", ""):
            return ()
        rows: set[int] = set()
        for part in written.split(","):
            if not (found := _ROW_NUMBERS.fullmatch(part)):
                raise self._bad_header()
            first, last = int(found[1]), int(found[2] or found[1])
            if not 0 <= last - first < MAX_HEADER_ROWS:
                raise self._bad_header()
            rows.update(range(first, last + 1))
        return tuple(sorted(rows))

    def _bad_header(self) -> InputError:
        given = self.option("header", self.header)
        return InputError(f"{given}: give a row number from 1, several such as 1,2, or none")

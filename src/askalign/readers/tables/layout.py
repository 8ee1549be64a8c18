"""How a delimited file is written, for readers other than ours."""

import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

lazy import numpy as np

from askalign.readers.files import GZIP_MAGIC, MAX_LINE, reading

# How MySQL, PostgreSQL and Hive write NULL.
NULL = "\\N"

_BLOCK_BYTES = 1 << 20
_ALL_BUT_QUOTES_AND_LINE_ENDS = bytes(set(range(256)) - set(b'"\n'))
# A row of nothing but spaces, of any script, is empty. The last is the byte-order mark.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))).replace("\n", "") + "\ufeff"
_BYTES_OF_SPACES = bytes({*_SPACES.encode()})


@dataclass(frozen=True)
class Layout:
    """What another CSV reader needs to know to read a file's records."""

    path: Path
    encoding: str
    # Each of these is "" if the file has none.
    separator: str
    quote: str
    # What precedes a quote inside quotes: the quote itself, or a backslash.
    escape: str
    # What stands for a missing value, besides an empty cell.
    null: str
    # Titles and the header.
    lines_before_data: int
    # A space follows each separator, and is no part of the next cell.
    spaced: bool = False

    def is_plain(self) -> bool:
        """Whether a strict reader of RFC 4180 gives the same rows as `TableRows.rows`, or fails.

        Readers differ on empty rows, mixed line ends, line breaks in cells, stray quotes and
        repeated headers. This looks through all the bytes for those, without parsing them.
        """
        separator = self.separator.encode()
        if (
            self.encoding != "utf-8-sig"
            or self.spaced
            or self.escape == "\\"
            or len(separator) != 1
        ):
            return False
        with reading(self.path), self.path.open("rb") as stream:
            above = [stream.readline(MAX_LINE) for _ in range(self.lines_before_data)]
            blocks = iter(lambda: stream.read(_BLOCK_BYTES) + stream.readline(MAX_LINE), b"")
            top, first = b"".join(above), next(blocks, b"")
            crlf = b"\r" in top + first
            return self._has_plain_lines(top, headers=[], crlf=crlf) and all(
                self._has_plain_lines(block, headers=above[-1:], crlf=crlf)
                for block in chain([first], blocks)
            )

    def _has_plain_lines(self, block: bytes, *, headers: list[bytes], crlf: bool) -> bool:
        separator = self.separator.encode()
        if b"\0" in block or block.startswith(GZIP_MAGIC):
            return False
        if crlf and not block.count(b"\r") == block.count(b"\n") == block.count(b"\r\n"):
            return False
        if not crlf and b"\r" in block:
            return False
        if b'"' in block and self.quote:
            unpaired = block.translate(None, _ALL_BUT_QUOTES_AND_LINE_ENDS).replace(b'""', b"")
            if b'"' in unpaired or _has_space_beside_quote(block, separator):
                return False
        ignored = separator + b'"' + _BYTES_OF_SPACES
        spelt = [header.translate(None, ignored + b"\n") for header in headers]
        if not _has_line_starting(block, ignored + b"\n" + b"".join(line[:1] for line in spelt)):
            return True
        # One search for a line that is empty or a header, once those bytes are passed over.
        gap = b"[%s]*+" % re.escape(ignored)
        skipped = [b"", *(b"".join(re.escape(bytes([b])) + gap for b in line) for line in spelt)]
        ending = b"" if not block or block.endswith(b"\n") else b"\n"
        return not re.search(b"\n%s(?:%s)\n" % (gap, b"|".join(skipped)), b"\n" + block + ending)


def _has_line_starting(block: bytes, firsts: bytes) -> bool:
    """Several times faster than a regular expression, and it clears most files."""
    codes = np.frombuffer(block, np.uint8)
    starts = np.flatnonzero(codes[:-1] == ord("\n")) + 1
    return block[:1] in firsts or bool(np.isin(codes[starts], list(firsts)).any())


def _has_space_beside_quote(block: bytes, separator: bytes) -> bool:
    """Some readers take ` "a"` for a quoted cell, and others for text that holds quotes."""
    if b' "' not in block and b'" ' not in block:
        return False
    edges = (separator, b"\r", b"\n", b" ")
    return block.startswith(b' "') or any(e + b' "' in block or b'" ' + e in block for e in edges)

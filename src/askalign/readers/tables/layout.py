"""How a delimited file is written."""

from dataclasses import dataclass
from pathlib import Path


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

    def is_plain(self) -> bool:
        """Whether a strict reader of RFC 4180 gives the same rows as `TableRows.rows`, or fails."""
        return False

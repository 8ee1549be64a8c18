"""The files that can be saved from the page."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from askalign.alignment import Alignment
from askalign.writers.pages.snapshot import noun


class Download(NamedTuple):
    # Its ending picks the format.
    name: str
    purpose: str


_ANY_JOB = (
    Download("mapping.csv", "The matched pairs"),
    Download("mapping.tsv", "The same, with tabs"),
    Download("mapping.json", "The result with its reasons, for programs"),
    Download("mapping.sssom.tsv", "An SSSOM mapping set"),
    Download("mapping.rdf", "The Alignment format of OAEI"),
    Download("review.xlsx", "A sheet for a colleague to fill in"),
    Download("report.html", "A report to send on"),
)
PLAN = Download("plan.yaml", "The plan, for askalign apply")
SQL = Download("load.sql", "The plan as SQL")
ROWS = Download("rows.zip", "The converted rows, and any rejected ones")
_TERM_LIST = (
    Download("terms.mapped.csv", "Your list, with each row's link"),
    Download("terms.mapped.xlsx", "The same, for Excel"),
)


def is_tabular(alignment: Alignment) -> bool:
    return noun(alignment.source) == noun(alignment.target) == "column"


def downloads(alignment: Alignment, *, planned: bool) -> tuple[Download, ...]:
    """Those that suit the job."""
    return (ROWS, PLAN, SQL) * planned + _TERM_LIST * alignment.source.term_list + _ANY_JOB


def content(name: str, write: Callable[[Path], None]) -> bytes:
    """What `write` puts into a file of that name."""
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return path.read_bytes()

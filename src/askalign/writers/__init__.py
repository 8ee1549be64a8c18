"""Alignment -> mapping files, SQL, a review sheet or a report. The ending picks the format."""

from collections.abc import Collection, Iterable
from html import escape
from pathlib import Path

from askalign.alignment import Alignment
from askalign.writers.context import sides
from askalign.writers.files import check_place, ending, replacing
from askalign.writers.plain import to_json, write_plain
from askalign.writers.report import to_report
from askalign.writers.rows import columns
from askalign.writers.semantic import to_rdf, write_sssom
from askalign.writers.sheet import write_sheet
from askalign.writers.tables import check_table, write_table
lazy from askalign.writers.sql import dialect_name, to_sql

__all__ = [
    "check_output",
    "check_table",
    "columns",
    "to_html",
    "write",
    "write_table",
]

ENDINGS = (".tsv", ".csv", ".json", ".sssom.tsv", ".rdf", ".sql", ".xlsx", ".html")


def check_output(
    path: str | Path, *, inputs: Iterable[str | Path] = (), dialect: str | None = None
) -> None:
    """Raise InputError for an unknown ending or dialect, an unwritable place, or an input."""
    if ending(Path(path), ENDINGS) == ".sql":
        dialect_name(dialect)
    check_place(Path(path), inputs)


def write(
    alignment: Alignment,
    path: str | Path,
    *,
    all: bool = False,
    share_values: bool = False,
    hide_values: Collection[str] = (),
    dialect: str | None = None,
) -> None:
    """Write the format that the file's ending names, whole or not at all."""
    path = Path(path)
    check_output(path, inputs=(alignment.source.origin, alignment.target.origin), dialect=dialect)
    end = ending(path, ENDINGS)
    visible = sides(alignment, share_values, hide_values)
    if end == ".xlsx":
        write_sheet(alignment, path, visible, all=all)
        return
    with replacing(path) as draft:
        match end:
            case ".tsv" | ".csv":
                write_plain(alignment, draft, "," if end == ".csv" else "\t", all=all)
            case ".sssom.tsv":
                write_sssom(alignment, draft, all=all)
            case ".json":
                draft.write_bytes(to_json(alignment, all=all).encode())
            case ".rdf":
                draft.write_bytes(to_rdf(alignment).encode())
            case ".html":
                draft.write_bytes(to_report(alignment, visible, all=all).encode())
            case ".sql":
                # sqlglot is slow to import.
                draft.write_bytes(to_sql(alignment, dialect).encode())


def to_html(alignment: Alignment) -> str:
    """The report for a notebook, in a frame that shares neither styles nor scripts with it."""
    report = to_report(alignment, sides(alignment, False, ()), all=False)
    return (
        '<iframe title="askalign report" sandbox="allow-scripts" '
        f'style="width:100%;height:760px;border:0" srcdoc="{escape(report)}"></iframe>'
    )

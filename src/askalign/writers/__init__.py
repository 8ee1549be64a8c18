"""Writing a result: one module for each format. A file's ending picks the format."""

from collections.abc import Collection, Iterable
from html import escape
from pathlib import Path

from askalign.alignment import Alignment
from askalign.writers.disclosure import disclosures
from askalign.writers.files import check_place, ending, replacing
from askalign.writers.rows import columns
from askalign.writers.tables import check_table, write_table
lazy from askalign.plans.file import is_plan, read_plan
lazy from askalign.plans.sql.engine import dialect_name
lazy from askalign.readers.terms.lists import TermList
lazy from askalign.writers.alignment_rdf import to_alignment_rdf
lazy from askalign.writers.json_result import to_json
lazy from askalign.writers.pair_list import write_pair_list
lazy from askalign.writers.plan import plan_of, plan_sql, plan_yaml
lazy from askalign.writers.report import to_report
lazy from askalign.writers.review_edits import check_unedited
lazy from askalign.writers.review_sheet import write_review_sheet
lazy from askalign.writers.sssom import check_license, write_sssom
lazy from askalign.writers.term_list import write_term_list

__all__ = ["check_output", "check_table", "columns", "to_html", "write", "write_table"]

ENDINGS = (".tsv", ".csv", ".json", ".sssom.tsv", ".rdf", ".sql", ".yaml", ".yml", ".xlsx", ".html")
# For a list of terms, these ask for its own rows with their links added.
TERM_LIST_ENDINGS = (".mapped.tsv", ".mapped.csv", ".mapped.xlsx")


def check_output(
    path: str | Path,
    *,
    inputs: Iterable[str | Path] = (),
    dialect: str | None = None,
    license: str | None = None,
) -> None:
    """Raise InputError, before a job is run, for what is sure to keep `write` from its work."""
    _check_options(Path(path), inputs=inputs, dialect=dialect, license=license)
    if ending(Path(path), ENDINGS) == ".xlsx" and not _names_term_list(Path(path)):
        check_unedited(Path(path))
    if is_plan(path) and Path(path).exists() and Path(path).stat().st_size:
        read_plan(path)  # It will be updated, so it must be a plan.


def _check_options(
    path: Path, *, inputs: Iterable[str | Path], dialect: str | None, license: str | None
) -> None:
    match ending(path, ENDINGS):
        case ".sql":
            dialect_name(dialect)
        case ".sssom.tsv":
            check_license(license)
    check_place(path, inputs)


def _names_term_list(path: Path) -> bool:
    return path.name.lower().endswith(TERM_LIST_ENDINGS)


def write(
    alignment: Alignment,
    path: str | Path,
    *,
    all: bool = False,
    share_values: bool = False,
    hide_values: Collection[str] = (),
    dialect: str | None = None,
    author: str | None = None,
    license: str | None = None,
) -> None:
    """Write a result, whole or not at all.

    Args:
        alignment: What a job returned.
        path: Its ending, one of ENDINGS or TERM_LIST_ENDINGS, picks the format.
        all: Also write the candidates that were not chosen, where the format can hold them.
        share_values: Show sample values in a sheet or a report, in place of their shapes.
        hide_values: Columns whose values stay hidden even so.
        dialect: The SQL dialect, as sqlglot names it.
        author: For SSSOM's new rows: an ORCID, an IRI or a name.
        license: For SSSOM's new rows: the URL of their licence.

    >>> import tempfile
    >>> from askalign.alignment import Pair
    >>> from askalign.schema import Element, Kind, Schema
    >>> old, new = (Schema(id, (Element(id, Kind.COLUMN),)) for id in ("zip", "postcode"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "mapping.csv")
    ...     write(Alignment(old, new, [Pair("zip", "postcode", 0.9, chosen=True)]), file)
    ...     file.read_text().splitlines()[1]
    'zip,postcode,0.9,true,evidence,zip,postcode,exact'
    """
    path = Path(path)
    inputs = (alignment.source.origin, alignment.target.origin)
    _check_options(path, inputs=inputs, dialect=dialect, license=license)
    end = ending(path, ENDINGS)
    shown = disclosures(alignment, share_values, hide_values)
    if _names_term_list(path) and isinstance(alignment.source, TermList):
        write_term_list(alignment, alignment.source, path)
        return
    if end == ".xlsx":
        write_review_sheet(alignment, path, shown, all=all)
        return
    with replacing(path) as draft:
        match end:
            case ".tsv" | ".csv":
                write_pair_list(alignment, draft, "," if end == ".csv" else "\t", all=all)
            case ".sssom.tsv":
                write_sssom(alignment, draft, all=all, author=author, license=license)
            case ".json":
                draft.write_bytes(to_json(alignment, all=all).encode())
            case ".rdf":
                draft.write_bytes(to_alignment_rdf(alignment).encode())
            case ".html":
                draft.write_bytes(to_report(alignment, shown, all=all).encode())
            case ".sql":
                draft.write_bytes(
                    plan_sql(alignment, dialect, plan_of(alignment, hide_values)).encode()
                )
            case ".yaml" | ".yml":
                draft.write_bytes(
                    plan_yaml(alignment, path, plan_of(alignment, hide_values)).encode()
                )


def to_html(alignment: Alignment) -> str:
    """The report for a notebook, in a frame that shares neither styles nor scripts with it."""
    shown = disclosures(alignment, share_values=False, hide_values=())
    report = to_report(alignment, shown, all=False)
    return (
        '<iframe title="askalign report" sandbox="allow-scripts" '
        f'style="width:100%;height:760px;border:0" srcdoc="{escape(report)}"></iframe>'
    )

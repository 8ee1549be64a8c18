"""Telling a mapping file's format, and reading it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.readers.files import WORKBOOKS, Text, ending
from askalign.readers.mappings.alignment_rdf import read_alignment_rdf
from askalign.readers.mappings.bio_ml import UNMATCHED, has_candidates, read_bio_ml
from askalign.readers.mappings.columns import Columns, Role
from askalign.readers.mappings.contents import Contents
from askalign.readers.mappings.json_result import read_json_result
from askalign.readers.mappings.pair_list import read_pair_list, with_implied_header
from askalign.readers.mappings.review_sheet import check_version, read_review
from askalign.readers.mappings.sssom import SssomSet, is_sssom, read_sssom
from askalign.readers.mappings.tables import Table, read_tables
from askalign.readers.tables.marks import has_cell_notes, has_struck_text
from askalign.support.progress import logger

type File = str | os.PathLike[str]

_XML = re.compile(r"\s*<([?!]|[\w:]+[\s>])")


def read_mapping(path: File) -> list[Correspondence]:
    """The pairs that a mapping file or a review sheet accepts, rejects or leaves open.

    Args:
        path: A list of pairs, a JSON result, a review sheet, SSSOM or Alignment RDF.

    Returns:
        A row for each statement. An equivalence has `match` true, `relation` exact and two ids;
        a row with one id says that the element has no partner.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "known.csv")
    ...     _ = file.write_text("source,target,approved\\nzip,PostalCode,yes\\nfax,Mobile,no\\n")
    ...     [(row.source, row.match) for row in read_mapping(file)]
    [('zip', True), ('fax', False)]
    """
    return read_contents(Path(path)).rows


def read_candidates(path: File) -> list[Correspondence]:
    """The pairs in a mapping file, or all that a Bio-ML file offers."""
    rows = read_contents(Path(path), candidates=True).rows
    return [row for row in rows if row.source and row.target]


def read_contents(path: Path, *, candidates: bool = False) -> Contents:
    if _is_xml(path):
        return Contents(list(read_alignment_rdf(path)))
    if ending(path) == ".json":
        table, no_partner = read_json_result(Text(path))
        contents = _read_pairs([table])
        return contents._replace(rows=contents.rows + no_partner)
    tables = read_tables(path)
    check_version(tables)
    if has_struck_text(path):
        raise InputError(
            f"{path}: has struck-through text, which would be read like any other; delete it, "
            "or clear the strike-through and put no under `verdict`"
        )
    headed = [table for table in tables if table.header]
    if len(headed) == 1 and is_sssom(headed[0]):
        return read_sssom(path, headed[0]).contents()
    if len(headed) == 1 and has_candidates(headed[0]):
        return Contents(list(read_bio_ml(headed[0], candidates=candidates)))
    lists = headed or [with_implied_header(table) for table in tables]
    if has_cell_notes(path) and not any(Role.VERDICT in Columns(table) for table in lists):
        raise InputError(
            f"{path}: has notes on cells, which may reject pairs that would count as accepted; "
            "add a column `verdict` with yes or no"
        )
    contents = _read_pairs(lists)
    if any("srcentity" in table.keys for table in headed):
        return contents._replace(rows=[row for row in contents.rows if row.target != UNMATCHED])
    return contents


def read_sssom_set(path: Path) -> SssomSet | None:
    """All of a file, if it is SSSOM."""
    tables = [] if _is_xml(path) or ending(path) == ".json" else read_tables(path)
    return next((read_sssom(path, table) for table in tables if is_sssom(table)), None)


def _is_xml(path: Path) -> bool:
    return ending(path) not in (*WORKBOOKS, ".csv", ".tsv") and bool(_XML.match(Text(path).head))


def _read_pairs(tables: Sequence[Table]) -> Contents:
    tabs = [Columns(table) for table in tables]
    # Beside a review sheet, other lists of pairs are for information.
    reviews = [columns for columns in tabs if Role.VERDICT in columns]
    for columns in reviews or tabs:
        columns.check()
    if reviews:
        for columns in (columns for columns in tabs if columns not in reviews):
            logger.warning("note: %s: left out, as it has no column `verdict`", columns.where)
        return read_review(reviews)
    return Contents([row for columns in tabs for row in read_pair_list(columns)])

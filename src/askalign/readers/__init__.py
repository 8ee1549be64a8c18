"""Files, frames and databases become a Schema; mapping files become pairs."""

import gc
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any, Protocol

from askalign.errors import InputError
from askalign.readers.files import MAX_NAME, WORKBOOKS, Text, ending, open_bytes, reading
from askalign.readers.mappings.files import read_candidates, read_mapping, read_recorded
from askalign.readers.ontologies.graph import ontology_elements
from askalign.readers.ontologies.rdf import read_graph
from askalign.readers.relational import Table, distinct_ids, table_elements
from askalign.readers.tables.data import data_table, frame_table
from askalign.readers.tables.dictionary import dictionary_tables, is_dictionary
from askalign.readers.tables.grids import read_grids
from askalign.schema import Element, Schema
lazy from askalign.readers.databases.dbt import dbt_tables
lazy from askalign.readers.databases.ddl import ddl_tables
lazy from askalign.readers.databases.live import database_tables, sqlite_tables

__all__ = [
    "FORMATS",
    "Input",
    "InputFile",
    "read_candidates",
    "read_mapping",
    "read_recorded",
    "read_rows",
    "read_schema",
]


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


@dataclass(frozen=True)
class InputFile:
    """A file or folder, with whatever should not be left to detection."""

    path: str | os.PathLike[str]
    format: str | None = None

    def __fspath__(self) -> str:
        return os.fspath(self.path)


type Input = str | os.PathLike[str] | Frame | Schema

_ONTOLOGIES = ("rdf-xml", "turtle", "json-ld", "obo", "owl-xml", "owl-functional")
FORMATS = ("table", "dictionary", "ddl", "dbt", "sqlite", *_ONTOLOGIES)

_TABLES = {".csv", ".tsv", ".tab", ".psv", ".parquet", ".jsonl", ".ndjson", *WORKBOOKS}
_ENDINGS = {
    **dict.fromkeys((".sql", ".ddl"), "ddl"),
    **dict.fromkeys((".yml", ".yaml"), "dbt"),
    **dict.fromkeys((".ttl", ".nt", ".n3", ".trig"), "turtle"),
    ".jsonld": "json-ld",
    ".obo": "obo",
}
# How each format begins, after any comments. `.owl`, `.rdf` and `.txt` can hold any of them.
_BEGINNINGS = {
    "owl-xml": r"(?=<)(?!.*<(\w+:)?RDF\s).*<(\w+:)?Ontology\s",
    "rdf-xml": r"<([?!]|[\w.:-]+\s[^>]*xmlns)",
    "turtle": r"@prefix|@base|(?i:prefix|base)\s+\S*\s*<|(<\S*>|_:\S+)\s+(<|a\s)",
    "owl-functional": r"(Prefix|Ontology)\s*\(",
    "obo": r"format-version:|\[Term\]",
    "json-ld": r"""[{\[].*"@(context|id|graph)\"""",
}


def _detect(path: Path) -> str | None:
    """The file's format, or None for rows and columns: data or a dictionary."""
    with reading(path), open_bytes(path) as stream:
        if stream.read(16) == b"SQLite format 3\0":
            return "sqlite"
    if ending(path) in _TABLES:
        return None
    if ending(path) in _ENDINGS:
        return _ENDINGS[ending(path)]
    head = re.sub(r"\A(\s|#.*)*+", "", Text(path).head)[:20_000]
    for format, beginning in _BEGINNINGS.items():
        if re.match(beginning, head, re.DOTALL):
            return format
    if ending(path) not in ("", ".txt", ".dat", ".data") or head.startswith(("{", "<")):
        raise InputError(f"{path}: cannot tell its format; name one of {', '.join(FORMATS)}")
    return None


def _file_tables(path: Path, format: str | None, name: str = "") -> list[Table]:
    """The tables of a file. A lone one that does not name itself gets `name`."""
    if format == "ddl":
        return ddl_tables(path)
    if format == "dbt":
        return dbt_tables(path)
    if format == "sqlite":
        return sqlite_tables(path)
    found = []
    for grid in read_grids(path):
        described = format == "dictionary" or (format is None and is_dictionary(grid))
        found.append((grid.sheet, dictionary_tables(grid) if described else [data_table(grid)]))
    for sheet, tables in found:
        for table in tables:
            table.name = table.name or (sheet if len(found) > 1 else name)
            if len(found) > 1 or name:
                table.notes = [f"{table.name}: {note}" for note in table.notes]
    return [table for _, tables in found for table in tables]


def _folder_tables(folder: Path, format: str | None) -> list[Table]:
    tables: list[Table] = []
    skipped = []
    with reading(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    for path in paths:
        if path.is_file() and ending(path) in _TABLES:
            stem = path.name[: path.name.lower().rindex(ending(path))]
            for table in _file_tables(path, format, stem):
                table.schema = table.schema or stem
                tables.append(table)
        else:
            skipped.append(path.name)
    if not tables:
        raise InputError(f"{folder}: the folder holds no tables ({', '.join(sorted(_TABLES))})")
    if skipped:
        tables[0].notes.append(f"skipped, as not tables: {', '.join(skipped)}")
    return tables


def _schema(
    where: object,
    name: str,
    origin: str,
    found: tuple[list[Element], list[str]],
    prefixes: Mapping[str, str] | None = None,
) -> Schema:
    elements, notes = found
    if not elements:
        raise InputError(f"{where}: found no columns, classes, properties or concepts")
    for element in elements:
        if any(len(name.text) > MAX_NAME for name in element.names):
            limit = f"the limit of {MAX_NAME:,} characters"
            raise InputError(f"{where}: a name of {element.id[:80]!r} is over {limit}")
    return Schema(name, tuple(elements), origin, prefixes or {}, tuple(notes))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsers make many small objects that stay alive, so looking for garbage is slow and vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def read_schema(source: Input, format: str | None = None) -> Schema:
    """Read a file, folder, database URL or data frame. `format` overrules detection."""
    if isinstance(source, Schema):
        return source
    if isinstance(source, InputFile):
        format = format or source.format
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}: use one of {', '.join(FORMATS)}")
    if not isinstance(source, str | os.PathLike):
        if not hasattr(type(source), "columns") or not hasattr(source, "head"):
            raise InputError(f"expected a path, a URL or a data frame, not {type(source).__name__}")
        table = frame_table(source)
        origin = json.dumps(sorted(column.name for column in table.columns))
        return _schema("data frame", "data frame", origin, table_elements([table]))
    if isinstance(source, str) and re.match(r"[\w+]{2,}://", source):
        url, tables = database_tables(source)
        # Reports and sheets show the name, and must not give away a host or a folder.
        return _schema(url, url.rpartition("/")[2] or "database", url, table_elements(tables))

    path = Path(source)
    with reading(path):
        origin, is_folder = str(path.resolve()), path.is_dir()
    name = path.name or origin
    if is_folder:
        return _schema(path, name, origin, table_elements(_folder_tables(path, format)))
    format = format or _detect(path)
    if format in _ONTOLOGIES:
        graph = read_graph(path, format)
        return _schema(path, name, origin, ontology_elements(graph), graph.prefixes)
    return _schema(path, name, origin, table_elements(_file_tables(path, format)))


def read_rows(path: str | os.PathLike[str]) -> tuple[list[str], Iterator[Sequence[str]], list[str]]:
    """A single data table's column ids, a stream of its untouched rows, and notes once it ends."""
    path = Path(path)
    if format := _detect(path):
        raise InputError(f"{path}: this is {format}, where a single data table is needed")
    grid, *others = read_grids(path)
    if others:
        raise InputError(f"{path}: has several sheets, where a single data table is needed")

    def rows() -> Iterator[Sequence[str]]:
        expected = empty = 0
        for number, row in grid.rows:
            if expected and number > expected:
                if len(row) == 1:  # In a lone column, an empty line is a missing value.
                    yield from repeat([""], number - expected)
                else:
                    empty += number - expected
            expected = number + 1
            yield row
        if empty:
            grid.notes.append(f"skipped rows with nothing in them: {empty:,}")

    return distinct_ids(grid.header), rows(), grid.notes

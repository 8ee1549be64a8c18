"""`read_schema`: hand any input to its reader, and make a Schema of what that finds."""

import gc
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from askalign.errors import InputError
from askalign.readers.files import MAX_NAME, reading
from askalign.readers.formats import FORMATS, ONTOLOGY_FORMATS, file_format
from askalign.readers.input_file import Columns, Header, InputFile
from askalign.readers.relational import Table, table_elements
from askalign.readers.tables.data import frame_table
from askalign.readers.tables.grid import Grid
from askalign.readers.tables.kinds import described_tables
from askalign.readers.tables.sources import named_grids
from askalign.schema import Schema
lazy from askalign.readers.databases.dbt import dbt_tables
lazy from askalign.readers.databases.ddl import ddl_tables
lazy from askalign.readers.databases.live import database_tables, sqlite_tables
lazy from askalign.readers.ontologies.elements import ontology_elements, ontology_version
lazy from askalign.readers.ontologies.rdf import read_graph
lazy from askalign.readers.tables.typed import frame_rows
lazy from askalign.readers.terms.lists import read_term_list


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


type Input = str | os.PathLike[str] | Frame | Schema

_URL = re.compile(r"[\w+]{2,}://")
_FRAME = "data frame"


def read_schema(
    source: Input,
    format: str | None = None,
    *,
    header: Header | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    columns: Columns | None = None,
) -> Schema:
    """Read the elements of a file, folder, database or data frame.

    Args:
        source: A path, an `InputFile`, an SQLAlchemy URL, or a pandas or Polars frame.
        format, header, separator, encoding, columns: Overrule detection; see `InputFile`.

    Raises:
        InputError: If it cannot be read, or can be read in two ways. The message then names the
            option that settles it.

    >>> [column.id for column in read_schema("examples/crm.csv", header="none")][:2]
    ['(column 1)', '(column 2)']
    """
    if isinstance(source, Schema):
        return source
    options: dict[str, Any] = {
        "format": format,
        "header": header,
        "separator": separator,
        "encoding": encoding,
        "columns": columns,
    }
    given = {name: value for name, value in options.items() if value is not None}
    path = source if isinstance(source, str | os.PathLike) else _FRAME
    file = replace(InputFile.of(path), **given)
    if file.format is not None and file.format not in FORMATS:
        raise InputError(f"unknown format {file.format!r}: use one of {', '.join(FORMATS)}")
    if file.columns and file.format != "terms":
        raise InputError(f"columns have roles only with {file.option('format', 'terms')}")
    with _collector_paused():
        if path is not source:
            return _checked(_frame_schema(source, file), _FRAME)
        if _URL.match(os.fspath(file)):
            schema = _database_schema(os.fspath(file))
            return _checked(schema, schema.origin)
        return _checked(_file_schema(file), file)


def _frame_schema(frame: Any, options: InputFile) -> Schema:
    if not hasattr(type(frame), "columns") or not hasattr(frame, "head"):
        raise InputError(f"expected a path, a URL or a data frame, not {type(frame).__name__}")
    origin = json.dumps(sorted(map(str, frame.columns)))
    if options.format == "terms":
        grid = Grid(_FRAME, [*map(str, frame.columns)], enumerate(frame_rows(frame), 1))
        return _terms_schema([grid], options, name=_FRAME, origin=origin)
    return _tables_schema([frame_table(frame)], name=_FRAME, origin=origin)


def _database_schema(url: str) -> Schema:
    url, tables = database_tables(url)
    # Reports and sheets show the name, and must not give away a host or a folder.
    return _tables_schema(tables, name=url.rpartition("/")[2] or "database", origin=url)


def _file_schema(file: InputFile) -> Schema:
    path = Path(file)
    with reading(file):
        origin, is_folder = str(path.resolve()), path.is_dir()
    name = path.name or origin
    if file.format == "terms":
        return _terms_schema(named_grids(file), file, name=name, origin=origin)
    match format := None if is_folder else file_format(file):
        case str() if format in ONTOLOGY_FORMATS:
            graph = read_graph(file, format)
            elements, notes = ontology_elements(graph)
            return Schema(
                name, tuple(elements), origin, graph.prefixes, tuple(notes), ontology_version(graph)
            )
        case "ddl":
            tables = ddl_tables(file)
        case "dbt":
            tables = dbt_tables(file)
        case "sqlite":
            tables = sqlite_tables(path)
        case _:
            tables = described_tables(file)
    return _tables_schema(tables, name=name, origin=origin)


def _tables_schema(tables: list[Table], *, name: str, origin: str) -> Schema:
    elements, notes = table_elements(tables)
    return Schema(name, tuple(elements), origin, notes=tuple(notes))


def _terms_schema(grids: list[Grid], file: InputFile, *, name: str, origin: str) -> Schema:
    grids[0].notes += grids[0].input_notes
    label_option = "columns={'label': HEADER}"
    if file.option_spelling.startswith("--"):
        label_option = file.option("column", "label=HEADER")
    return read_term_list(
        grids,
        name=name,
        origin=origin,
        columns=file.columns or {},
        label_option=label_option,
        no_header_option=file.option("header", "none"),
    )


def _checked(schema: Schema, where: object) -> Schema:
    if not schema.elements:
        raise InputError(f"{where}: found no columns, classes, properties or concepts")
    for element in schema:
        if any(len(name.text) > MAX_NAME for name in element.names):
            limit = f"the limit of {MAX_NAME:,} characters"
            raise InputError(f"{where}: a name of {element.id[:80]!r} is over {limit}")
    return schema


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

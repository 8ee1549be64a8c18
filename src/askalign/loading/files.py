"""Checked rows, written to files."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path

from askalign.errors import InputError
from askalign.loading.staging import Staging
from askalign.loading.workspace import Workspace
from askalign.plans.sql.engine import identifier, literal
from askalign.plans.tables import Column, Table, Type
from askalign.readers.relational import distinct_ids
from askalign.writers.files import TABLE_ENDINGS, ending, replacing
from askalign.writers.tables import write_table

_COPY_OPTIONS = {
    ".csv": "FORMAT csv, HEADER",
    ".tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    ".jsonl": "FORMAT json",
    # Half the usual group, since each thread holds one in memory.
    ".parquet": "FORMAT parquet, ROW_GROUP_SIZE 60000",
}
_FLOAT = re.compile(r"float|double|real", re.IGNORECASE)


def copy_statement(query: str, header: Sequence[str], end: str, made: Path) -> str | None:
    """DuckDB's statement for writing a query's rows, if it can write them."""
    # It would rename one of two columns that differ only in letter case.
    if end not in _COPY_OPTIONS or len({name.lower() for name in header}) < len(header):
        return None
    named = f"FROM ({query}) AS named ({', '.join(map(identifier, header))})"
    return f"COPY ({named}) TO {literal(str(made))} ({_COPY_OPTIONS[end]}, USE_TMP_FILE false)"


def make_file(work: Workspace, query: str, header: Sequence[str], path: Path) -> Path:
    """Write a query's rows in the workspace, in the format of `path`."""
    end = ending(path, TABLE_ENDINGS)
    made = work.new_file().with_suffix(end)
    if statement := copy_statement(query, header, end, made):
        work.run(statement)
        return made
    try:
        write_table(made, header, (list(map(_sheet_value, row)) for row in work.stream(query)))
    except InputError as error:
        raise InputError(str(error).replace(str(made), str(path))) from error
    return made


def _sheet_value(value: object) -> object:
    """A number as a float, if a spreadsheet's 15 digits hold it."""
    if isinstance(value, bool):
        return str(value).lower()
    is_number = isinstance(value, int | Decimal)
    return float(value) if is_number and Decimal(f"{value:.15g}") == value else value  # type: ignore[arg-type]


def selected(table: Table, columns: Iterable[Column], filled: Iterable[str], end: str) -> str:
    """The staged columns, in the types that a kind of file should have."""
    places, known = {name: at for at, name in enumerate(table.columns)}, set(filled)
    picked = []
    for column in columns:
        sql = f"k{places[column.name]}" if column.name in known else "CAST(NULL AS TEXT)"
        if column.type is Type.NUMBER and not column.digits and end not in (".csv", ".tsv"):
            is_float = _FLOAT.match(column.declaration.sql_type or "float")
            sql = f"CAST({sql} AS DOUBLE)" if is_float else sql
        elif column.type is Type.INSTANT and end == ".xlsx":
            sql = f"CAST({sql} AS TEXT)"
        picked.append(sql)
    # A row of one empty cell must not be an empty line, which readers pass over.
    if len(picked) == 1 and end in (".csv", ".tsv"):
        return f"COALESCE(CAST({picked[0]} AS TEXT), '')"
    return ", ".join(picked)


def file_names(tables: Sequence[Table]) -> dict[Table, str]:
    """A file name for each table, of which no two are the same on any file system."""
    names: dict[Table, str] = {}
    for table in tables:
        stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.', "_", table.name)
        while f"{stem}.csv".lower() in map(str.lower, names.values()):
            stem += "_"
        names[table] = f"{stem}.csv"
    return names


@contextmanager
def placed(made: Mapping[Path, Path]) -> Iterator[None]:
    """Put files from the workspace in their places, once the block has ended well."""
    with ExitStack() as stack:
        for path, file in made.items():
            draft = stack.enter_context(replacing(path))
            shutil.copymode(draft, file)
            shutil.move(file, draft)
        yield


def rejects_header(bases: Sequence[Table]) -> list[str]:
    columns = (column for base in bases for column in base.columns.values())
    names = [column.name if len(bases) == 1 else column.element.id for column in columns]
    # Rejects that were mended and rejected again have these names already.
    return distinct_ids(
        ["rejected_from", "rejected_row", "rejected_for", "rejected_because", *names]
    )


def rejects_query(staging: Staging) -> tuple[str, list[str]]:
    """The rejected rows as the source has them, after where and why each failed; and the header."""
    steps = [query.step for query in staging.queries]
    bases = list(dict.fromkeys(step.base for step in steps))
    each = "LAMBDA p: p.place || ' ' || p.cause || COALESCE(': ' || p.value, '')"
    parts = []
    for at, step in enumerate(steps):
        cells = (
            f"c{place}" if base is step.base else "NULL"
            for base in bases
            for place in range(len(base.columns))
        )
        because = f"ARRAY_TO_STRING(LIST_TRANSFORM(problems, {each}), '; ')"
        refused = f"SELECT row, {because} AS because {staging.rows_of(step, fitting=False)}"
        picked = [literal(step.base.name), "row", literal(step.name), "because", *cells]
        aliased = ", ".join(f"{sql} AS r{place}" for place, sql in enumerate(picked))
        rows = f"({refused}) JOIN {staging.relation(step.base)} USING (row)"
        parts.append(f"SELECT {at} AS step, {aliased} FROM {rows}")
    return (
        f"SELECT * EXCLUDE (step) FROM ({' UNION ALL '.join(parts)}) ORDER BY step, r1",
        rejects_header(bases),
    )

"""Databases that hold rows, named by a URL or by the path of a SQLite file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from askalign.errors import InputError
from askalign.readers.databases.sqlite import sqlite_rows, sqlite_tables
from askalign.readers.files import File
from askalign.readers.relational import Table
from askalign.readers.tables.typed import cell_text
from askalign.support.extras import require
lazy from askalign.readers.databases.server import server_rows, server_tables

__all__ = ["database_tables", "sqlite_tables", "table_rows"]


def _sqlite_path(source: File) -> Path | None:
    """The file that `source` names, or None if it is the URL of a server that can be read."""
    if not isinstance(source, str) or not re.match(r"[\w+]{2,}://", source):
        return Path(source)
    scheme, _, rest = source.partition("://")
    if scheme.startswith("sqlite"):
        return Path(rest.removeprefix("/").partition("?")[0])
    if scheme.lower() in ("http", "https", "ftp", "s3", "file"):
        raise InputError(f"{scheme}://...: nothing is downloaded; give the path of a local copy")
    require("sqlalchemy", extra="database", purpose=f"reading {scheme}://...")
    return None


def database_tables(url: str) -> tuple[str, list[Table]]:
    """`url` without its user and password, and the tables there."""
    if path := _sqlite_path(url):
        return f"sqlite:///{path.resolve()}", sqlite_tables(path)
    return server_tables(url)


def table_rows(
    source: File, table: str, columns: Sequence[str], *, namespace: str = "", as_text: bool = False
) -> Iterator[tuple[Any, ...]]:
    """Stream every row of a table, with the values that the database's driver gives.

    Args:
        source: A database URL, or the path of a SQLite file.
        table: The table's name, which is its element's label.
        columns: The names of the columns wanted, in the order wanted.
        namespace: The table's schema on a server.
        as_text: Give each value as text, and None for NULL. PostgreSQL writes that text itself,
            so values that Python cannot hold, such as a date of `infinity`, come through.
    """
    if path := _sqlite_path(source):
        rows = sqlite_rows(path, table, columns)
    else:
        rows = server_rows(str(source), table, columns, namespace=namespace, as_text=as_text)
    if as_text:
        return (tuple(None if cell is None else cell_text(cell) for cell in row) for row in rows)
    return rows

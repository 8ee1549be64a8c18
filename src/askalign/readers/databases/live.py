"""Databases that hold rows, named by a URL or by the path of a SQLite file."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from askalign.errors import InputError
from askalign.readers.databases.sqlite import sqlite_rows, sqlite_tables
from askalign.readers.relational import Table
from askalign.support.extras import require
lazy from askalign.readers.databases.server import server_rows, server_tables

__all__ = ["database_tables", "sqlite_tables", "table_rows"]


def _sqlite_path(source: str | os.PathLike[str]) -> Path | None:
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
    source: str | os.PathLike[str], table: str, columns: Sequence[str], *, namespace: str = ""
) -> Iterator[tuple[Any, ...]]:
    """Stream every row of a table, with the values that the database's driver gives.

    Args:
        source: A database URL, or the path of a SQLite file.
        table: The table's name, which is its element's label.
        columns: The names of the columns wanted, in the order wanted.
        namespace: The table's schema on a server.
    """
    if path := _sqlite_path(source):
        return sqlite_rows(path, table, columns)
    return server_rows(str(source), table, columns, namespace=namespace)

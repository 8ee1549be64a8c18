"""What a database calls the tables and columns that a schema declares."""

import sqlglot
from sqlglot import exp

from askalign.plans.sql.engine import DUCKDB, SQLITE, TESTED
from askalign.plans.tables import Table


def folded(name: str, quoted: bool, dialect: str) -> str:
    """A name as the database holds it. One that the DDL left bare has the engine's letter case."""
    if quoted or dialect in (SQLITE, DUCKDB):
        return name
    return (
        sqlglot.Dialect.get_or_raise(dialect)
        .normalize_identifier(exp.to_identifier(name, False))
        .name
    )


def table_path(table: Table, dialect: str) -> list[str]:
    """A table's name in a database, after its schema's if it has one."""
    declared = table.declaration
    label = declared.stored_name or (table.element.label if table.element else table.name)
    path = [folded(label, declared.quoted, dialect)]
    if declared.namespace and dialect != SQLITE:
        path.insert(0, folded(declared.namespace, declared.namespace_quoted, dialect))
        if declared.catalog and dialect not in TESTED:
            path.insert(0, folded(declared.catalog, declared.namespace_quoted, dialect))
    return path

"""ALTER TABLE, as each engine words it."""

from askalign.readers.databases.ddl.catalog import Catalog
from askalign.readers.databases.ddl.columns import (
    read_clauses,
    read_default,
    read_definition,
    read_type,
)
from askalign.readers.databases.ddl.create_table import read_items, read_table_option
from askalign.readers.databases.ddl.drafts import DraftColumn, DraftTable
from askalign.readers.databases.ddl.tokens import Cursor, Token, split

# Actions on ownership, storage and enforcement, which dumps are full of.
_NEUTRAL = (
    *("OWNER", "ENABLE", "DISABLE", "CHECK", "NOCHECK", "VALIDATE", "REPLICA", "CLUSTER", "FORCE"),
    *("SET", "RESET", "UNSET", "ENGINE", "AUTO_INCREMENT", "CONVERT", "ALGORITHM", "LOCK"),
    *("ADD PARTITION", "DROP PARTITION", "MODIFY PARTITION", "ALTER CONSTRAINT", "ALTER INDEX"),
    *("MODIFY CONSTRAINT", "DEFAULT CHARSET", "DEFAULT CHARACTER", "ROW_FORMAT"),
)
_VERBS = ("ADD", "DROP", "MODIFY", "CHANGE", "ALTER", "RENAME", "ATTACH PARTITION")


def _items(cursor: Cursor) -> list[list[Token]]:
    """Oracle puts a list of items in brackets."""
    return split(cursor.group() or [cursor.next() for _ in cursor.rest()])


def _add(cursor: Cursor, table: DraftTable, catalog: Catalog) -> None:
    cursor.take("COLUMN")
    if cursor.take("IF NOT EXISTS") and table.find(cursor.peek().text):
        return
    read_items(_items(cursor), table, catalog)
    for heir in table.heirs:
        catalog.copy_columns(table, into=heir)


def _drop(cursor: Cursor, table: DraftTable) -> None:
    if cursor.take("PRIMARY KEY"):
        table.constraints = [key for key in table.constraints if key.kind != "primary"]
    elif cursor.peek(1).is_name and cursor.take(
        "CONSTRAINT", "FOREIGN KEY", "INDEX", "KEY", "CHECK"
    ):
        cursor.take("IF EXISTS")
        table.drop_constraint(cursor.next().text)
    else:
        cursor.take("COLUMN")
        cursor.take("IF EXISTS")
        for item in _items(cursor):
            for holder in (table, *table.heirs):
                if column := holder.find(item[0].text):
                    holder.drop(column)


def _redefine(cursor: Cursor, table: DraftTable, catalog: Catalog, *, renames: bool) -> None:
    """MySQL's CHANGE and MODIFY replace a definition; Oracle's MODIFY amends one."""
    cursor.take("COLUMN")
    cursor.take("IF EXISTS")
    for item in map(Cursor, _items(cursor)):
        if not (column := table.find(item.next().text)):
            continue
        if renames:
            table.rename(column, item.identifier())
        if renames or catalog.dialect == "mysql":
            column.not_null = column.identity = column.computed = False
            column.default = None
        read = _alter_column if catalog.dialect == "snowflake" else read_definition
        read(item, column, table, catalog)


def _alter_column(cursor: Cursor, column: DraftColumn, table: DraftTable, catalog: Catalog) -> None:
    if cursor.take("SET DATA TYPE", "TYPE"):
        read_type(cursor, column, catalog)
    elif cursor.take("SET DEFAULT"):
        read_default(cursor, column)
    elif cursor.take("DROP DEFAULT"):
        column.default = None
    elif cursor.take("DROP NOT NULL"):
        column.not_null = False
    elif cursor.take("DROP IDENTITY", "DROP EXPRESSION"):
        column.identity = column.identity_always = column.computed = False
    elif cursor.take("SET GENERATED"):
        column.identity_always = bool(cursor.take("ALWAYS"))
    elif cursor.take("SET STATISTICS", "SET STORAGE", "SET COMPRESSION", "SET (", "RESTART"):
        pass
    elif cursor.peek().key == "DROP":
        catalog.note_clause(cursor.rest(), f"{table.name.name.text}.{column.name.text}")
    elif cursor.take("SET", "ADD"):
        read_clauses(cursor, column, table, catalog)
    else:
        # SQL Server's new definition allows NULL unless it says otherwise.
        column.not_null &= catalog.dialect != "tsql"
        read_definition(cursor, column, table, catalog)


def _rename(cursor: Cursor, table: DraftTable, catalog: Catalog) -> None:
    if cursor.take("TO", "AS") or not Cursor(cursor.rest()).seek("TO"):
        catalog.rename(table, cursor.qualified_name())
        return
    kind = "" if cursor.peek(1).key == "TO" else cursor.take("COLUMN", "CONSTRAINT", "INDEX", "KEY")
    cursor.take("IF EXISTS")
    old = cursor.next().text
    cursor.take("TO")
    new = cursor.identifier()
    if kind in ("", "COLUMN"):
        for holder in (table, *table.heirs):
            if column := holder.find(old):
                holder.rename(column, new)
    else:
        for constraint in table.constraints:
            if constraint.name.lower() == old.lower():
                constraint.name = new.text


def _act(verb: str, cursor: Cursor, table: DraftTable, catalog: Catalog) -> None:
    match verb:
        case "ADD":
            _add(cursor, table, catalog)
        case "DROP":
            _drop(cursor, table)
        case "MODIFY" | "CHANGE":
            _redefine(cursor, table, catalog, renames=verb == "CHANGE")
        case "ALTER":
            cursor.take("COLUMN")
            cursor.take("IF EXISTS")
            if column := table.find(cursor.next().text):
                _alter_column(cursor, column, table, catalog)
        case "RENAME":
            _rename(cursor, table, catalog)
        case "ATTACH PARTITION" if partition := catalog.find(cursor.qualified_name()):
            partition.hidden = True


def alter_table(cursor: Cursor, catalog: Catalog) -> None:
    """Apply `ALTER TABLE`, after which the cursor stands."""
    cursor.take("IF EXISTS")
    cursor.take("ONLY")
    name = cursor.qualified_name()
    cursor.take("WITH CHECK", "WITH NOCHECK", "*")
    if not (table := catalog.find(name)):
        if cursor.take("ADD"):
            catalog.note("skipped additions to tables that are not here", name.name.text)
        return
    verb = ""
    for action in split(cursor.rest()):
        cursor = Cursor(action)
        if cursor.take("SET SCHEMA"):
            catalog.rename(table, table.name._replace(namespace=cursor.identifier()))
        elif cursor.take("SET UNUSED"):
            _drop(cursor, table)
        elif cursor.take(*_NEUTRAL) or (action[0].key == "COMMENT" and action[-1].is_text):
            read_table_option(cursor, table)
        elif found := cursor.take(*_VERBS):
            while found:  # Oracle needs no commas between actions.
                _act(verb := found, cursor, table, catalog)
                found = cursor.take(*_VERBS)
        elif verb in ("ADD", "DROP", "ALTER") and catalog.dialect not in ("mysql", "postgres"):
            # SQL Server and Snowflake let `ADD a int, b int` do without a second ADD.
            _act(verb, cursor, table, catalog)
        else:
            catalog.note_clause(action, table.name.name.text)

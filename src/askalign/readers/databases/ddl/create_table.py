"""CREATE TABLE, and the items of its list, which ALTER TABLE can add too."""

from collections.abc import Collection, Sequence

from askalign.readers.databases.ddl.catalog import Catalog
from askalign.readers.databases.ddl.columns import description_option, read_default, read_definition
from askalign.readers.databases.ddl.constraints import read_constraint, skip_neutral
from askalign.readers.databases.ddl.drafts import Constraint, DraftColumn, DraftTable
from askalign.readers.databases.ddl.tokens import Cursor, Token, split

_CONSTRAINT_STARTS = (
    *("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK (", "CHECK NOT", "DEFAULT"),
    *("EXCLUDE USING", "EXCLUDE (", "SUPPLEMENTAL LOG", "NOT NULL"),
)
_INDEX_WORDS = ("KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR")
_TEMPORARY = {"TEMP", "TEMPORARY", "VOLATILE"}


def _is_index(item: Sequence[Token], table: DraftTable, dialect: str) -> bool:
    """Tell `KEY date (day)`, an index, from `key varchar(9)`, a column."""
    cursor = Cursor(item)
    if not cursor.take(*_INDEX_WORDS):
        return False
    if cursor.take("KEY", "INDEX") or cursor.peek(1).key in ("CLUSTERED", "NONCLUSTERED"):
        return True
    if cursor.peek().key not in ("(", "USING", "CHECK", "AS", "DEFAULT"):
        cursor.next()
    cursor.take("USING ?", "UNIQUE CLUSTERED", "UNIQUE NONCLUSTERED", "UNIQUE")
    first = Cursor(cursor.group()).peek()
    if first.kind == "word":  # In MySQL an index may stand before its column.
        return dialect == "mysql" or table.find(first.text) is not None
    return first.kind in ("quoted", "group")


def _read_constraints(cursor: Cursor, table: DraftTable, catalog: Catalog) -> None:
    # SQLite needs no commas between them, so there may be several.
    name = ""
    unknown: list[Token] = []
    while cursor:
        if cursor.take("CONSTRAINT"):
            is_named = cursor.peek().key not in ("PRIMARY", "FOREIGN", "UNIQUE", "CHECK")
            name = cursor.next().text if is_named else ""
        elif not unknown and cursor.take("DEFAULT"):
            # SQL Server's `DEFAULT 0 FOR column`.
            holder = table.column("")
            read_default(cursor, holder)
            cursor.seek("FOR")
            column = table.column(cursor.next().text)
            column.default, column.identity = holder.default, column.identity or holder.identity
            table.constrain(Constraint("default", name, [column]))
        elif not unknown and cursor.take("NOT NULL"):
            table.column(cursor.next().text).not_null = True
        elif not (read_constraint(cursor, table, catalog, name=name) or skip_neutral(cursor)):
            unknown.append(cursor.next())
    if unknown:
        catalog.note_clause(unknown, table.name.name.text)


def _copy(cursor: Cursor, table: DraftTable, catalog: Catalog) -> DraftTable | None:
    """Give `table` the columns of the table that is named at the cursor, and return that."""
    name = cursor.qualified_name()
    if other := catalog.find(name):
        catalog.copy_columns(other, into=table)
    else:
        catalog.note(
            f"lacks the columns of {name.name.text}, which is not here", table.name.name.text
        )
    return other


def _read_like(cursor: Cursor, table: DraftTable, catalog: Catalog) -> None:
    other = _copy(cursor, table, catalog)
    # PostgreSQL copies keys only on request.
    requested = Cursor(cursor.rest()).seek("INCLUDING ALL", "INCLUDING INDEXES")
    if other and (requested or catalog.dialect != "postgres"):
        for key in other.constraints[:]:
            if key.kind in ("primary", "unique"):
                columns = [table.column(column.name.text) for column in key.columns]
                table.constrain(Constraint(key.kind, "", columns))


def read_items(items: Sequence[Sequence[Token]], table: DraftTable, catalog: Catalog) -> None:
    """Add columns and constraints to `table`. A column that it had before is defined anew."""
    defined = set()
    for item in items:
        cursor = Cursor(item)
        if Cursor(item).take(*_CONSTRAINT_STARTS):
            _read_constraints(cursor, table, catalog)
        elif cursor.take("LIKE"):
            _read_like(cursor, table, catalog)
        elif _is_index(item, table, catalog.dialect):
            continue
        elif item[0].kind not in ("word", "quoted", "string") or cursor.peek(1).key in ("FOR", "("):
            catalog.note_clause(item, table.name.name.text)
        else:
            name = cursor.identifier()
            column = table.find(name.text)
            if not column or column in defined:
                column = table.add(DraftColumn(name))
            defined.add(column)
            read_definition(cursor, column, table, catalog)


def read_table_option(cursor: Cursor, table: DraftTable) -> bool:
    """Read the table's description, and say whether it stands at the cursor."""
    if cursor.take("COMMENT =", "COMMENT"):
        table.description = cursor.next().text
    elif cursor.take("OPTIONS"):
        table.description = description_option(cursor.group()) or table.description
    else:
        return False
    return True


def _read_body(cursor: Cursor, table: DraftTable, catalog: Catalog) -> None:
    """Read all after the table's name. What is passed over says how the rows are stored."""
    items: list[list[Token]] = []
    while cursor and not cursor.take("AS", "SELECT"):
        if cursor.take("LIKE", "CLONE"):
            _read_like(cursor, table, catalog)
        elif cursor.take("INHERITS"):
            for parent in split(cursor.group()):
                if other := _copy(Cursor(parent), table, catalog):
                    other.heirs.append(table)
        elif cursor.take("PARTITIONED BY"):
            # Hive declares these columns here alone.
            items += [item for item in split(cursor.group()) if Cursor(item).peek(1).is_name]
        elif cursor.take("WITHOUT ROWID"):
            table.has_rowid = False
        elif cursor.peek().key == "(" and not items:
            items = split(cursor.group())
            if items and items[0][0].key in ("SELECT", "WITH"):
                return
        elif not (
            read_table_option(cursor, table)
            or cursor.take("BY (", "BY ? (", "WITH (", "TBLPROPERTIES (", "USING ? (")
        ):
            cursor.next()
    read_items(items, table, catalog)


def create_table(cursor: Cursor, catalog: Catalog, modifiers: Collection[str]) -> None:
    """Apply `CREATE modifiers TABLE`, after which the cursor stands."""
    if_absent = cursor.take("IF NOT EXISTS")
    table = DraftTable(catalog.completed(cursor.qualified_name()))
    name = table.name.name.text
    # The definition of Oracle's global temporary table stays; only its rows go.
    lasts = catalog.dialect == "oracle" and "GLOBAL" in modifiers
    table.temporary = name.startswith("#") or not (lasts or _TEMPORARY.isdisjoint(modifiers))
    if not table.temporary and (old := catalog.find(table.name, exactly=True)):
        if if_absent:
            return
        if "REPLACE" not in modifiers:
            catalog.note("created twice, and read as last created", name)
        catalog.drop(old)
    catalog.add(table)
    table.hidden = True
    if table.temporary:
        catalog.note("skipped temporary tables", name)
    elif "VIRTUAL" in modifiers:
        catalog.note("skipped virtual tables", name)
    elif not (cursor.take("PARTITION OF") or name.lower().startswith("sqlite_")):
        table.hidden = False
        _read_body(cursor, table, catalog)
        if not table.columns:
            catalog.note("skipped tables that do not list their columns", name)

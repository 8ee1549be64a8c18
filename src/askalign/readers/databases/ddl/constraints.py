"""Keys and checks, on a column or apart from the columns."""

from collections.abc import Sequence

from askalign.readers.databases.ddl.catalog import Catalog
from askalign.readers.databases.ddl.checks import permitted_values
from askalign.readers.databases.ddl.drafts import Constraint, DraftColumn, DraftTable
from askalign.readers.databases.ddl.tokens import Cursor, Token, split

# Clauses that say when or how a constraint is enforced. They are too common to deserve a note.
_NEUTRAL = (
    *(
        f"ON {event} {action}"
        for event in ("DELETE", "UPDATE")
        for action in ("CASCADE", "RESTRICT", "NO ACTION", "SET NULL", "SET DEFAULT")
    ),
    *("MATCH ?", "DEFERRABLE", "NOT DEFERRABLE", "INITIALLY ?", "NOT VALID", "NO INHERIT"),
    *("ENABLE", "DISABLE", "VALIDATE", "NOVALIDATE", "RELY", "NORELY", "ENFORCED", "NOT ENFORCED"),
    *("NOT FOR REPLICATION", "ON CONFLICT ?", "ASC", "DESC", "USING BTREE", "USING HASH"),
)
_INDEX_KINDS = ("CLUSTERED", "NONCLUSTERED", "NULLS NOT DISTINCT", "NULLS DISTINCT")


def skip_neutral(cursor: Cursor) -> bool:
    return bool(cursor.take(*_NEUTRAL))


def key_columns(items: Sequence[Token], table: DraftTable) -> list[DraftColumn]:
    """The columns of a key or an index; none if it is on an expression."""
    columns = []
    for item in map(Cursor, split(items)):
        name = item.next()
        # Brackets hold a function's arguments, or the length of MySQL's prefix index.
        if name.kind == "group" or any(token.kind != "number" for token in item.group()):
            return []
        if item.peek().kind == "sign":
            return []
        columns.append(table.column(name.text))
    return columns


def _read_key(cursor: Cursor, table: DraftTable, key: Constraint) -> None:
    """Read what follows `PRIMARY KEY`, `UNIQUE` or `FOREIGN KEY`."""
    cursor.take("KEY", "INDEX")
    cursor.take(*_INDEX_KINDS)
    if not key.columns:
        # MySQL names the index here.
        if cursor.peek().is_name and cursor.peek().key != "USING":
            key.name = key.name or cursor.peek().text
            cursor.next()
        if cursor.take("USING INDEX"):
            index = cursor.next().text
            key.columns = next((c.columns for c in table.constraints if c.name == index), [])
        skip_neutral(cursor)
    if cursor.peek().key == "(":
        key.columns = key_columns(cursor.group(), table)
    # How the key's index is stored.
    while cursor.take("WITH (", "INCLUDE (", "WITH FILLFACTOR = ?"):
        pass
    if cursor.peek().key == "ON" and cursor.peek(1).kind == "quoted":
        cursor.take("ON ?")


def _read_reference(cursor: Cursor, key: Constraint, catalog: Catalog) -> None:
    name = cursor.qualified_name()
    # A dump may create the table later, when another schema is in use.
    key.target_name = catalog.completed(name)
    key.target = catalog.find(name, exactly=True)
    key.referenced = key_columns(cursor.group(), key.target or DraftTable(name))


def read_constraint(
    cursor: Cursor,
    table: DraftTable,
    catalog: Catalog,
    *,
    name: str,
    column: DraftColumn | None = None,
) -> bool:
    """Read the key or check that stands at the cursor, and say whether one does.

    Args:
        cursor: Stands after `CONSTRAINT name`, if the script has that.
        table: Gets the constraint.
        catalog: Has the tables that a foreign key can point at.
        name: The constraint's name, or "".
        column: The column in whose definition it stands, if any.
    """
    own = [column] if column else []
    if cursor.take("CHECK NOT FOR REPLICATION", "CHECK"):
        for checked, values in permitted_values(cursor.group()).items():
            if values:
                table.constrain(Constraint("check", name, [table.column(checked)], values))
        return True
    if found := cursor.take("PRIMARY KEY", "UNIQUE"):
        key = Constraint("unique" if found == "UNIQUE" else "primary", name, own)
        _read_key(cursor, table, key)
    elif found := cursor.take("FOREIGN KEY", "REFERENCES"):
        key = Constraint("foreign", name, own)
        if found == "FOREIGN KEY":
            _read_key(cursor, table, key)
            cursor.take("REFERENCES")
        _read_reference(cursor, key, catalog)
    else:
        return False
    if key.columns:
        table.constrain(key)
    return True

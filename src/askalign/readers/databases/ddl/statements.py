"""What each statement does to the catalog. One that says nothing of tables does nothing."""

import re

from askalign.readers.databases.ddl.alter_table import alter_table
from askalign.readers.databases.ddl.catalog import Catalog
from askalign.readers.databases.ddl.columns import read_definition
from askalign.readers.databases.ddl.constraints import key_columns
from askalign.readers.databases.ddl.create_table import create_table
from askalign.readers.databases.ddl.drafts import Constraint, DraftColumn, DraftTable
from askalign.readers.databases.ddl.tokens import Cursor, Identifier, QualifiedName, split

_CREATED = ("TABLE", "VIEW", "TYPE", "DOMAIN", "INDEX", "SCHEMA", "DATABASE")
# After one of these, a word such as TABLE no longer says what is created.
_OTHER_OBJECTS = ("ON", "FOR", "AS", "(", "PUBLICATION", "STREAM", "ROLE", "USER", "SEQUENCE")
# The parameters of SQL Server's procedures, in their order.
_RENAME = ("objname", "newname", "objtype")
_PROPERTY = (
    *("name", "value", "level0type", "level0name"),
    *("level1type", "level1name", "level2type", "level2name"),
)


def apply_statement(cursor: Cursor, catalog: Catalog) -> None:
    """Change `catalog` as the statement at the cursor would change a database."""
    if cursor.take("CREATE"):
        _create(cursor, catalog)
    elif cursor.take("ALTER TABLE", "ALTER FOREIGN TABLE", "ALTER IGNORE TABLE"):
        alter_table(cursor, catalog)
    elif cursor.take("ALTER TYPE"):
        _alter_type(cursor, catalog)
    elif cursor.take("DROP"):
        _drop(cursor, catalog)
    elif cursor.take("RENAME TABLE", "RENAME"):
        for pair in map(Cursor, split(cursor.rest())):
            if (table := catalog.find(pair.qualified_name())) and pair.take("TO"):
                catalog.rename(table, pair.qualified_name())
    elif cursor.take("COMMENT ON", "COMMENT IF EXISTS ON"):
        _comment(cursor, catalog)
    elif cursor.take("USE"):
        _use(cursor, catalog)
    elif cursor.take(
        "SET SEARCH_PATH", "SET LOCAL SEARCH_PATH", "ALTER SESSION SET CURRENT_SCHEMA"
    ):
        cursor.take("TO", "=")
        cursor.take("DEFAULT")
        paths = (Cursor(path).identifier() for path in split(cursor.rest()))
        first = next((path for path in paths if path.text != "$user"), Identifier())
        first = first._replace(text=first.text.partition(",")[0])
        catalog.current = catalog.current._replace(namespace=first)
    else:
        cursor.take("EXEC", "EXECUTE")
        _call(cursor.qualified_name().name.text.lower(), cursor, catalog)


def _create(cursor: Cursor, catalog: Catalog) -> None:
    kind = cursor.seek(*_CREATED, *_OTHER_OBJECTS)
    modifiers = {token.key for token in cursor.tokens[: cursor.position]}
    if kind == "TABLE":
        create_table(cursor, catalog, modifiers)
        return
    cursor.take("CONCURRENTLY")
    cursor.take("IF NOT EXISTS")
    if kind == "VIEW":
        catalog.note("skipped views", cursor.qualified_name().name.text)
    elif kind in ("TYPE", "DOMAIN"):
        _create_type(cursor, catalog, is_domain=kind == "DOMAIN")
    elif kind == "INDEX" and "UNIQUE" in modifiers:
        _create_unique_index(cursor, catalog)
    elif kind in ("SCHEMA", "DATABASE") and catalog.dialect == "snowflake":
        _enter(kind, cursor.qualified_name(), catalog)


def _create_type(cursor: Cursor, catalog: Catalog, *, is_domain: bool) -> None:
    name = cursor.qualified_name()
    # A domain's checks call it VALUE.
    holder = DraftTable(name)
    definition = holder.add(DraftColumn(Identifier("value")))
    if cursor.take("AS ENUM"):
        definition.values = [value.text for value in cursor.group() if value.is_text]
    elif is_domain or cursor.take("FROM"):
        cursor.take("AS")
        read_definition(cursor, definition, holder, catalog)
        if base := definition.user_type:
            definition.sql_type, definition.values = base.sql_type, base.values
        for constraint in holder.constraints:
            definition.values = constraint.values or definition.values
    else:
        return
    catalog.add_type(name, definition)


def _alter_type(cursor: Cursor, catalog: Catalog) -> None:
    name = cursor.qualified_name()
    if not (enum := catalog.find_type(name)):
        return
    values = enum.values
    if cursor.take("ADD VALUE IF NOT EXISTS", "ADD VALUE"):
        value, side, neighbour = cursor.next().text, cursor.next().key, cursor.next().text
        if value not in values:
            known = side and neighbour in values
            values.insert(
                values.index(neighbour) + (side == "AFTER") if known else len(values), value
            )
    elif cursor.take("RENAME VALUE"):
        old, _, new = (cursor.next().text for _ in range(3))
        values[:] = [new if value == old else value for value in values]
    elif cursor.take("RENAME TO"):
        catalog.add_type(name._replace(name=cursor.identifier()), enum)


def _create_unique_index(cursor: Cursor, catalog: Catalog) -> None:
    name = "" if cursor.peek().key == "ON" else cursor.qualified_name().name.text
    cursor.seek("ON ONLY", "ON")
    if table := catalog.find(cursor.qualified_name()):
        cursor.take("USING ?")
        columns = key_columns(cursor.group(), table)
        if columns and not cursor.seek("WHERE"):
            table.constrain(Constraint("unique", name, columns))
            catalog.indexes[name.lower()] = table


def _drop(cursor: Cursor, catalog: Catalog) -> None:
    kind = cursor.take("TABLE", "TEMPORARY TABLE", "FOREIGN TABLE", "INDEX", "SCHEMA", "DATABASE")
    cursor.take("CONCURRENTLY")
    cursor.take("IF EXISTS")
    for item in map(Cursor, split(cursor.rest()) if kind else ()):
        name = item.qualified_name()
        text = name.name.text.lower()
        if kind == "INDEX":
            table = catalog.find(item.qualified_name()) if item.take("ON") else None
            if table := table or catalog.indexes.get(text):
                table.drop_constraint(text)
        elif kind in ("SCHEMA", "DATABASE"):
            in_use = catalog.current.catalog
            for table in catalog.tables:
                _, namespace, database = table.name
                holder = database if kind == "DATABASE" and database.text else namespace
                is_meant = kind == "DATABASE" or database == in_use
                if is_meant and holder.text.lower() == text and not table.dropped:
                    catalog.drop(table)
        # Scripts begin by dropping what they will create, which must not cost another schema's.
        elif table := catalog.find(name):
            is_own = table is catalog.find(name, exactly=True)
            if table.temporary or (is_own and kind != "TEMPORARY TABLE"):
                catalog.drop(table)


def _comment(cursor: Cursor, catalog: Catalog) -> None:
    kind = cursor.take("TABLE", "FOREIGN TABLE", "COLUMN")
    parts = cursor.dotted()
    column = parts.pop().text if kind == "COLUMN" else ""
    if kind and (table := catalog.find(QualifiedName.of(parts))) and cursor.take("IS"):
        text = "".join(token.text for token in cursor.rest() if token.is_text)
        (table.column(column) if column else table).description = text


def _use(cursor: Cursor, catalog: Catalog) -> None:
    kind = cursor.take("DATABASE", "CATALOG", "SCHEMA", "WAREHOUSE", "ROLE", "SECONDARY")
    if kind in ("", "DATABASE", "CATALOG", "SCHEMA"):
        # What MySQL calls a database is a schema elsewhere.
        default = "DATABASE" if catalog.dialect in ("tsql", "snowflake") else "SCHEMA"
        _enter(kind or default, cursor.qualified_name(), catalog)


def _enter(kind: str, name: QualifiedName, catalog: Catalog) -> None:
    if name.namespace.text:
        catalog.current = QualifiedName(namespace=name.name, catalog=name.namespace)
    elif kind == "SCHEMA":
        catalog.current = catalog.current._replace(namespace=name.name)
    else:
        catalog.current = QualifiedName(catalog=name.name)


def _arguments(cursor: Cursor, parameters: tuple[str, ...]) -> dict[str, str]:
    arguments = dict.fromkeys(parameters, "")
    for parameter, item in zip(parameters, split(cursor.rest()), strict=False):
        is_named = Cursor(item).peek(1).key == "="
        value = Cursor(item).peek(2 * is_named)
        name = item[0].text.lower().removeprefix("@") if is_named else parameter
        arguments[name] = "" if value.key in ("NULL", "DEFAULT") else value.text
    return arguments


def _call(procedure: str, cursor: Cursor, catalog: Catalog) -> None:
    """SQL Server describes and renames things through procedures."""
    if procedure in ("sp_addextendedproperty", "sp_updateextendedproperty"):
        given = _arguments(cursor, _PROPERTY)
        name = QualifiedName(Identifier(given["level1name"]), Identifier(given["level0name"]))
        if given["name"].lower() == "ms_description" and (table := catalog.find(name)):
            if given["level2type"].upper() == "COLUMN":
                table.column(given["level2name"]).description = given["value"]
            elif not given["level2type"]:
                table.description = given["value"]
    elif procedure == "sp_rename":
        given = _arguments(cursor, _RENAME)
        found = re.findall(r"\[([^]]+)\]|([^.]+)", given["objname"])
        parts, new = [Identifier(a or b) for a, b in found], Identifier(given["newname"])
        if given["objtype"].upper() != "COLUMN" and (
            table := catalog.find(QualifiedName.of(parts))
        ):
            catalog.rename(table, QualifiedName(new))
        elif (table := catalog.find(QualifiedName.of(parts[:-1]))) and (
            column := table.find(parts[-1].text)
        ):
            table.rename(column, new)

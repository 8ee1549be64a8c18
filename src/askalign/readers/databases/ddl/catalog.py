"""What a script has created so far, and the tables that stand when it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from askalign.errors import InputError
from askalign.readers.databases.ddl.checks import both
from askalign.readers.databases.ddl.drafts import Constraint, DraftColumn, DraftTable
from askalign.readers.databases.ddl.tokens import Identifier, QualifiedName, Token, to_sql
from askalign.readers.relational import Column, Reference, Table, declared_type, type_declaration
from askalign.schema import DataType, Declaration

# LIKE and INHERITS can make a small script stand for a huge schema.
MAX_COPIED_COLUMNS = 1_000_000
# Enough to name a clause, and too few to show the password in `ENCRYPT IDENTIFIED BY`.
_WORDS_SHOWN = 3
_PLACES_SHOWN = 5
_SERIALS = {"serial", "smallserial", "bigserial", "serial2", "serial4", "serial8"}
# Where names without a schema go, unless the script says otherwise.
_DEFAULT_NAMESPACES = ("", "public", "dbo", "main")
_TEMPORARY_PLACE = ("", "#")


@dataclass
class Catalog:
    # What messages call the script.
    where: object
    dialect: str
    # In the order of their creation, dropped ones too.
    tables: list[DraftTable] = field(default_factory=list)
    # Domains and enums, by their schema and name in lower case. A schema of "" finds the latest.
    types: dict[tuple[str, str], DraftColumn] = field(default_factory=dict)
    # The table of each unique index, by the index's name in lower case.
    indexes: dict[str, DraftTable] = field(default_factory=dict)
    # The schema and database in use. Its own name is blank.
    current: QualifiedName = field(default_factory=QualifiedName)
    _copied: int = 0
    # Standing tables, by name in lower case and then by database and schema.
    _by_name: dict[str, dict[tuple[str, str], list[DraftTable]]] = field(default_factory=dict)
    _notes: dict[str, dict[str, None]] = field(default_factory=dict)

    def completed(self, name: QualifiedName) -> QualifiedName:
        """`name` with the schema and database in use, where it gives none."""
        return QualifiedName(
            name.name,
            name.namespace if name.namespace.text else self.current.namespace,
            name.catalog if name.catalog.text else self.current.catalog,
        )

    def find(self, name: QualifiedName, *, exactly: bool = False) -> DraftTable | None:
        """The table that `name` means: in its own schema or, unless `exactly`, in any that fits."""
        places = self._by_name.get(name.name.text.lower(), {})
        own = places.get(_place(self.completed(name)), [])
        if exactly:
            return next((table for table in own if self._same(table.name.name, name.name)), None)
        if not name.namespace.text:
            own = places.get(_TEMPORARY_PLACE) or own
        fitting = own or [t for found in places.values() for t in found if _fits(name, t.name)]
        spelt_alike = [table for table in fitting if table.name.name.text == name.name.text]
        return (spelt_alike or fitting)[-1] if fitting else None

    def _namesakes(self, table: DraftTable) -> list[DraftTable]:
        places = self._by_name.setdefault(table.name.name.text.lower(), {})
        return places.setdefault(_TEMPORARY_PLACE if table.temporary else _place(table.name), [])

    def _same(self, first: Identifier, second: Identifier) -> bool:
        """Whether two names that differ at most in case are one name."""
        fold = {"postgres": str.lower, "oracle": str.upper, "snowflake": str.upper}.get(
            self.dialect
        )
        return not fold or len({n.text if n.quoted else fold(n.text) for n in (first, second)}) == 1

    def add(self, table: DraftTable) -> None:
        self.tables.append(table)
        self._namesakes(table).append(table)

    def copy_columns(self, source: DraftTable, into: DraftTable) -> None:
        self._copied += len(source.columns)
        if self._copied > MAX_COPIED_COLUMNS:
            limit = f"the limit of {MAX_COPIED_COLUMNS:,} columns"
            raise InputError(f"{self.where}: copies over {limit} between its tables")
        into.copy_columns(source)

    def drop(self, table: DraftTable) -> None:
        table.dropped = True
        self._namesakes(table).remove(table)

    def rename(self, table: DraftTable, name: QualifiedName) -> None:
        self._namesakes(table).remove(table)
        own = table.name
        namespace = name.namespace if name.namespace.text else own.namespace
        table.name = QualifiedName(
            name.name, namespace, name.catalog if name.catalog.text else own.catalog
        )
        self._namesakes(table).append(table)

    def find_type(self, name: QualifiedName) -> DraftColumn | None:
        text = name.name.text.lower()
        return self.types.get((name.namespace.text.lower(), text)) or self.types.get(("", text))

    def add_type(self, name: QualifiedName, definition: DraftColumn) -> None:
        for namespace in ("", name.namespace.text.lower()):
            self.types[namespace, name.name.text.lower()] = definition

    def note(self, what: str, place: str) -> None:
        """Notes that say the same are merged, since a dump repeats a clause on every table."""
        self._notes.setdefault(what, {})[place] = None

    def note_clause(self, clause: Sequence[Token], place: str) -> None:
        words = [*takewhile(lambda token: token.kind == "word", clause[:_WORDS_SHOWN])]
        self.note(f"ignored the clause `{to_sql(words) or clause[0].sql[:40]}`", place)

    @property
    def notes(self) -> list[str]:
        notes = []
        for what, places in self._notes.items():
            more = len(places) - _PLACES_SHOWN
            shown = ", ".join([*places][:_PLACES_SHOWN])
            notes.append(f"{what}: {shown}" + f" and {more:,} more" * (more > 0))
        return notes

    def standing(self) -> list[Table]:
        """The tables that the script leaves behind."""
        created = [table for table in self.tables if table.columns and not table.hidden]
        drafts = [table for table in created if not table.dropped]
        if created and not drafts:
            # It can only be a migration with its rollback, or a test that tidies up.
            drafts = [*{(t.name.name.text, _place(t.name)): t for t in created}.values()]
            for table in drafts:
                table.dropped = False
                self.note(
                    "read as they were before the script drops them all", table.name.name.text
                )
        in_catalogs = len({table.name.catalog.text.lower() for table in drafts}) > 1
        return [self._table(draft, in_catalogs=in_catalogs) for draft in drafts]

    def _table(self, draft: DraftTable, *, in_catalogs: bool) -> Table:
        def schema(name: QualifiedName) -> str:
            return f"{name.catalog.text * in_catalogs}.{name.namespace.text}".strip(".")

        name, namespace, catalog = draft.name
        table = Table(name.text, description=draft.description, schema=schema(draft.name))
        table.declaration = Declaration(
            quoted=name.quoted,
            dialect=self.dialect,
            namespace=namespace.text,
            namespace_quoted=namespace.quoted,
            catalog=catalog.text,
        )
        checks: dict[DraftColumn, list[str]] = {}
        for constraint in draft.constraints:
            columns = [draft.find(column.name.text) or column for column in constraint.columns]
            names = tuple(column.name.text for column in columns)
            if constraint.kind == "primary":
                table.primary_key = names
            elif constraint.kind == "unique":
                table.unique_keys.append(names)
            elif constraint.kind == "check":
                values = constraint.values
                checks[columns[0]] = both(checks.get(columns[0], values), values)
            elif constraint.kind == "foreign" and (target := self._target(constraint)):
                to = f"{schema(target.name)}.{target.name.name.text}".lstrip(".")
                referenced = tuple(column.name.text for column in constraint.referenced)
                table.foreign_keys.append(Reference(names, to, referenced))
        row_number = None
        if self.dialect == "sqlite" and draft.has_rowid and len(table.primary_key) == 1:
            row_number = draft.find(table.primary_key[0])
        for column in draft.columns:
            column.identity |= column is row_number and column.sql_type.upper() == "INTEGER"
            table.columns.append(self._column(column, checks.get(column, [])))
        return table

    def _target(self, key: Constraint) -> DraftTable | None:
        # To alter a table, SQLite's migrations drop it and give its name to a new one.
        return key.target if key.target and not key.target.dropped else self.find(key.target_name)

    def _column(self, draft: DraftColumn, checked: list[str]) -> Column:
        base = draft.user_type or draft
        listed = base.values or checked
        default = draft.default or base.default
        type_name = base.sql_type.lower()
        declaration = type_declaration(base.sql_type or draft.sql_type)._replace(
            quoted=draft.name.quoted,
            default=default,
            identity=draft.identity or type_name in _SERIALS,
            identity_always=draft.identity_always,
            computed=draft.computed
            or (self.dialect == "tsql" and type_name in ("rowversion", "timestamp")),
            permitted=tuple(both(listed, checked or listed)),
        )
        return Column(
            draft.name.text,
            declared_type(base.sql_type) or (DataType.TEXT if base.values else DataType.UNKNOWN),
            draft.description,
            required=draft.not_null or base.not_null or type_name in _SERIALS,
            declaration=declaration,
        )


def _fits(wanted: QualifiedName, name: QualifiedName) -> bool:
    """Whether two names agree in their schemas and databases, as far as both give them."""
    parts = zip(wanted[1:], name[1:], strict=True)
    return all(not a.text or not b.text or a.text.lower() == b.text.lower() for a, b in parts)


def _place(name: QualifiedName) -> tuple[str, str]:
    namespace = name.namespace.text.lower()
    return name.catalog.text.lower(), "" if namespace in _DEFAULT_NAMESPACES else namespace

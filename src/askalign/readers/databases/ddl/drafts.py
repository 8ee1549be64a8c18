"""Tables and columns that later statements may still change.

Constraints hold their columns and tables themselves, not their names, so they follow a rename.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from askalign.readers.databases.ddl.tokens import Identifier, QualifiedName


@dataclass(eq=False)
class DraftColumn:
    """A column, or a type that the script defines: a domain or an enum."""

    name: Identifier
    sql_type: str = ""
    # The type that the script defined, if `sql_type` names one.
    user_type: DraftColumn | None = None
    # Those of an enum.
    values: list[str] = field(default_factory=list)
    description: str = ""
    not_null: bool = False
    default: str | None = None
    identity: bool = False
    identity_always: bool = False
    computed: bool = False


@dataclass(eq=False)
class Constraint:
    kind: Literal["primary", "unique", "foreign", "check", "default"]
    name: str
    columns: list[DraftColumn]
    # What a check permits.
    values: list[str] = field(default_factory=list)
    # What a foreign key points at: by name, and the table itself if it existed by then.
    target_name: QualifiedName = field(default_factory=QualifiedName)
    target: DraftTable | None = None
    referenced: list[DraftColumn] = field(default_factory=list)


# What PostgreSQL ends a constraint's name with, if the script gives it none.
_SUFFIXES = {"primary": "pkey", "unique": "key", "foreign": "fkey", "check": "check"}


@dataclass(eq=False)
class DraftTable:
    name: QualifiedName
    description: str = ""
    columns: list[DraftColumn] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    # A temporary table or a partition: statements may name it, but it is not part of the result.
    hidden: bool = False
    temporary: bool = False
    dropped: bool = False
    # In SQLite, whether a key of the type INTEGER is the row's number.
    has_rowid: bool = True
    # The tables that inherit its columns, those added later too.
    heirs: list[DraftTable] = field(default_factory=list)
    _by_name: dict[str, list[DraftColumn]] = field(default_factory=dict)

    def find(self, name: str) -> DraftColumn | None:
        """Names ignore case, unless that is all that tells two of them apart."""
        found = self._by_name.get(name.lower(), [])
        return min(found, key=lambda column: column.name.text != name, default=None)

    def column(self, name: str) -> DraftColumn:
        """The column, or a stand-in for one that is missing or not yet defined."""
        return self.find(name) or DraftColumn(Identifier(name))

    def add(self, column: DraftColumn) -> DraftColumn:
        self.columns.append(column)
        self._by_name.setdefault(column.name.text.lower(), []).append(column)
        return column

    def copy_columns(self, other: DraftTable) -> None:
        """Take the columns of `other` that this table lacks, with their permitted values."""
        copies = {c: self.add(replace(c)) for c in other.columns[:] if not self.find(c.name.text)}
        for copy in copies.values():
            # PostgreSQL leaves the numbering behind, and elsewhere it is safer to fill the column.
            copy.identity = copy.identity_always = False
        self.constraints += [
            replace(check, columns=[copies[check.columns[0]]])
            for check in other.constraints
            if check.kind == "check" and check.columns[0] in copies
        ]

    def rename(self, column: DraftColumn, name: Identifier) -> None:
        self._by_name[column.name.text.lower()].remove(column)
        self._by_name.setdefault(name.text.lower(), []).append(column)
        column.name = name

    def move(self, column: DraftColumn, *, after: DraftColumn | None) -> None:
        if column is not after and column in self.columns:
            self.columns.remove(column)
            self.columns.insert(self.columns.index(after) + 1 if after else 0, column)

    def drop(self, column: DraftColumn) -> None:
        self.columns.remove(column)
        self._by_name[column.name.text.lower()].remove(column)
        self.constraints = [found for found in self.constraints if column not in found.columns]

    def constrain(self, constraint: Constraint) -> None:
        if not constraint.name:
            columns = [] if constraint.kind == "primary" else constraint.columns
            parts = [self.name.name.text, *(column.name.text for column in columns)]
            constraint.name = "_".join([*parts, _SUFFIXES.get(constraint.kind, "")])
        self.constraints.append(constraint)

    def drop_constraint(self, name: str) -> None:
        for constraint in [c for c in self.constraints if c.name.lower() == name.lower()]:
            self.constraints.remove(constraint)
            if constraint.kind == "default":
                constraint.columns[0].default = None

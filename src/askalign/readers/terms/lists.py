"""The `terms` format: a table, read as a schema with one concept for each term."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from askalign.errors import InputError
from askalign.readers.tables.grid import Grid
from askalign.readers.terms.entries import Entry, read_entries
from askalign.readers.terms.parents import Parents
from askalign.readers.terms.roles import Columns, Role, column_roles
from askalign.schema import Element, Kind, Link, LinkType, Name, Schema, Scope

_SCOPES = list(Scope)
_HEADERS_NAMED = 4


class TermRow(NamedTuple):
    """A row as it stands in the file, and the id of its term. Several rows may share a term."""

    id: str
    cells: Sequence[str]


@dataclass(frozen=True)
class TermList(Schema):
    """A schema that keeps the table it came from, so that a result can be written into it."""

    term_list: bool = True
    header: tuple[str, ...] = ()
    rows: tuple[TermRow, ...] = field(default=(), repr=False)


def read_term_list(
    grids: Sequence[Grid],
    *,
    name: str,
    origin: str,
    columns: Columns,
    label_option: str,
    no_header_option: str = "header='none'",
) -> TermList:
    """Read the first table, and any others that have the same header.

    Args:
        grids: The tables of a file.
        name, origin: As in `Schema`.
        columns: Overrules which column has which `Role`.
        label_option, no_header_option: For a message, how the user would name the label's column,
            and say that there is no header.
    """
    first, *others = grids
    header = tuple(first.header)
    alike = [grid for grid in grids if tuple(grid.header) == header]
    rows = [row for grid in alike for row in grid.rows]
    first_cells = [cells[0] for _, cells in rows]
    roles = column_roles(header, columns, where=first.where, first_cells=first_cells)
    if Role.LABEL not in roles:
        raise InputError(
            f"{first.where}: cannot tell which of {', '.join(header)} holds the terms' labels; "
            f"give {label_option} or, if that row is a term and no header, {no_header_option}"
        )
    if not rows:
        raise InputError(f"{first.where}: has a header, but lists no terms")
    entries, ids, notes = read_entries(header, rows, roles)
    parents = Parents(entries)

    def links(id: str) -> tuple[Link, ...]:
        return tuple(Link(LinkType.PARENT, parent) for parent in sorted(set(parents.of[id])))

    terms = [_term(entry, links(entry.id)) for entry in entries]
    headings = [
        Element(id, Kind.CONCEPT, (Name(label),), links=links(id), context_only=True)
        for id, label in parents.headings.items()
    ]
    notes += parents.notes
    if any(cell.strip().lower() != role for role, cell in zip(roles, header, strict=True)):
        notes.insert(0, _note_on_roles(header, roles))
    if skipped := [grid.where for grid in others if tuple(grid.header) != header]:
        notes.append(f"skipped, as the header differs from the first: {'; '.join(skipped)}")
    return TermList(
        name,
        (*terms, *headings),
        origin,
        notes=(*(note for grid in alike for note in grid.notes), *notes),
        header=header,
        rows=tuple(TermRow(id, cells) for id, (_, cells) in zip(ids, rows, strict=True)),
    )


def _note_on_roles(header: Sequence[str], roles: Sequence[Role]) -> str:
    parts: list[str] = []
    for role in dict.fromkeys(roles):
        headers = [cell.strip() for cell, own in zip(header, roles, strict=True) if own is role]
        parts += (f"{role}={cell}" for cell in headers[:_HEADERS_NAMED])
        if more := headers[_HEADERS_NAMED:]:
            parts[-1] += f" and {len(more):,} more"
    return f"took the columns as {', '.join(parts)}"


def _term(entry: Entry, links: tuple[Link, ...]) -> Element:
    # A name that is given twice keeps its closest scope.
    names: dict[str, Name] = {}
    for name in sorted([Name(entry.label), *entry.synonyms], key=lambda n: _SCOPES.index(n.scope)):
        names.setdefault(name.text, name)
    return Element(
        entry.id,
        Kind.CONCEPT,
        names=tuple(names.values()),
        description=entry.description,
        links=links,
        obsolete=entry.obsolete,
        frequency=entry.frequency,
    )

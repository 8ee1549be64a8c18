"""Applying a plain mapping: values are copied as they are, and only reported if they do not fit."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from askalign.errors import InputError
from askalign.loading.files import copy_statement, make_file
from askalign.loading.sources import Source
from askalign.loading.workspace import DATA_ERRORS, Workspace
from askalign.plans.plan import Fill, Plan, Step
from askalign.plans.tables import Table, Tables, Type
from askalign.readers.mappings.mapping_set import MappingSet, equivalences, name_pairs
from askalign.schema import Kind, LinkType, Schema, with_named_groups
from askalign.writers.files import TABLE_ENDINGS, ending

_USE_A_PLAN = "a plan can: write one with `match -o plan.yaml`"


def copying_plan(mapping: MappingSet, source: Tables, target: Tables) -> Plan:
    """A plan of one step, in which each column is a source column."""
    fills = _fills(mapping, source.schema, target.schema)
    origin = _only_table(mapping.name, source, list(fills.values()))
    table = _only_table(mapping.name, target, list(fills))
    columns = {target.columns[t][1].name: Fill(source.columns[s][1].name) for t, s in fills.items()}
    return Plan({table.name: Step(table.name, origin.name, columns)}, mapping.name)


def _fills(mapping: MappingSet, source: Schema, target: Schema) -> dict[str, str]:
    """For each target column that the mapping fills, the source column to copy."""
    pairs = list(dict.fromkeys(equivalences(mapping.resolve(source, target))))
    if not pairs:
        raise InputError(f"{mapping.name}: chooses no pairs, so there is nothing to apply")
    source, target = with_named_groups(source, target, pairs)
    # Going on without a column would lose its values unnoticed.
    for side, schema in enumerate((source, target)):
        if lacking := [pair for pair in pairs if pair[side] not in schema]:
            swapped = all(s in target and t in source for s, t in pairs)
            advice = "source and target look swapped" if swapped else "match the two again"
            raise InputError(
                f"{mapping.name}: {schema.name} has no column {lacking[0][side]!r} "
                f"({name_pairs(lacking)}): {advice}"
            )

    claims: dict[str, list[tuple[str, str]]] = {}
    for s, t in pairs:
        for column in target[t].members:
            claims.setdefault(column, []).append((s, t))
    unclear = [
        f"{column} ({name_pairs([(source[s].title, target[t].title) for s, t in claim])})"
        for column, claim in claims.items()
        if len(claim) > 1 or claim[0][1] != column or source[claim[0][0]].linked(LinkType.MEMBER)
    ]
    if unclear:
        raise InputError(
            f"{mapping.name}: does not say how to fill {'; '.join(unclear)}. A mapping cannot "
            f"join or split values; {_USE_A_PLAN}."
        )
    return {t: s for s, t in pairs}


def _only_table(mapping: str, tables: Tables, ids: Sequence[str]) -> Table:
    schema = tables.schema
    if others := [id for id in ids if schema[id].kind is not Kind.COLUMN]:
        raise InputError(f"{mapping}: {others[0]} is a {schema[others[0]].kind}, not a column")
    first, *more = dict.fromkeys(tables.columns[id][0] for id in ids)
    if more:
        names = ", ".join(sorted(table.name for table in (first, *more)))
        raise InputError(
            f"{mapping}: pairs several tables of {schema.name} ({names}). A mapping cannot load "
            f"those; {_USE_A_PLAN}."
        )
    return first


def can_refuse(table: Table, filled: Sequence[str]) -> bool:
    """Whether any of these columns declares something that a value could fail."""
    columns = [table.columns[name] for name in filled]
    return bool(table.unique_keys) or any(
        c.type is not Type.TEXT or c.needs_value or c.permitted or c.declaration.length
        for c in columns
    )


def copy_rows(
    work: Workspace, source: Source, step: Step, *, into: Table, path: Path
) -> tuple[Path, int]:
    """Write the rows in the workspace. Returns the file and the number of rows."""
    origin, end = source.tables[step.source], ending(path, TABLE_ENDINGS)
    cells = {name: f"c{at}" for at, name in enumerate(origin.columns)}
    # Formats that tell an empty text from none get what the source file had.
    keeps_empty = not source.has_nulls and (end not in (".csv", ".tsv") or len(into.columns) == 1)
    cell = "COALESCE({}, '')" if keeps_empty else "{}"
    picked = ", ".join(
        cell.format(cells[step.columns[name].sql]) if name in step.columns else "CAST(NULL AS TEXT)"
        for name in into.columns
    )
    header, made = list(into.columns), work.new_file()
    if (direct := source.direct(origin)) and (
        statement := copy_statement(f"SELECT {picked} FROM {direct}", header, end, made)
    ):
        with suppress(*DATA_ERRORS):
            rows = work.one(statement)
            if source.was_plain(origin):
                return made, rows
        made.unlink(missing_ok=True)
    relation = source.loaded(work, origin)
    made = make_file(work, f"SELECT {picked} FROM {relation}", header, path)
    return made, work.one(f"SELECT COUNT(*) FROM {relation}")

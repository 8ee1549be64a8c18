"""`apply`: a source's rows in a target's columns, by a plan or by a plain mapping."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from askalign.errors import InputError
from askalign.loading.copying import can_refuse, copy_rows, copying_plan
from askalign.loading.databases import SQLITE_ENDINGS, Database
from askalign.loading.files import file_names, placed
from askalign.loading.refusals import Refusal
from askalign.loading.running import Run, require_filled, step_queries
from askalign.loading.sources import Source, database_address, is_url
from askalign.loading.staging import Count, Staging
from askalign.loading.workspace import DEFAULT_MEMORY, workspace
from askalign.plans.file import is_plan, read_plan
from askalign.plans.plan import Plan
from askalign.plans.sql.binding import BoundStep, bind
from askalign.plans.sql.script import output_columns, plan_script
from askalign.plans.tables import Table, Tables
from askalign.readers import Input, read_schema
from askalign.readers.mappings.mapping_set import File, MappingSet, Pairs
from askalign.schema import Element, Schema
from askalign.writers.files import check_place, replacing
from askalign.writers.tables import check_table


class Applied(NamedTuple):
    # Rows written, over all tables.
    rows: int
    # Target columns that stayed empty, and source columns whose values were not written.
    empty: list[Element]
    unused: list[Element]
    notes: list[str]
    # For each step in load order, what became of its rows.
    counts: Sequence[Count] = ()
    # Why rows were set aside or, with a plain mapping, why the target would refuse them.
    refusals: Sequence[Refusal] = ()


def apply(
    source: Input,
    target: Input,
    mapping: Pairs | Plan,
    output: File,
    *,
    rejects: File | None = None,
    memory: str = DEFAULT_MEMORY,
    dialect: str | None = None,
    insert: bool = False,
) -> Applied:
    """Write the source's rows under the target's columns, whole or not at all.

    Args:
        source: A data file, a workbook, a folder, a SQLite file, a database URL or a data frame.
        target: Anything that declares or shows the columns to fill.
        mapping: A plan or its `.yaml` file, which converts and checks values. Or a mapping file,
            an alignment or a list of pairs, by which values are copied as they are.
        output: A `.csv`, `.tsv`, `.jsonl`, `.parquet` or `.xlsx` file. For a plan also a folder,
            a SQLite file or a database URL, or a `.sql` file for the plan as SQL.
        rejects: A file for the rows that do not fit. Without it, such a row stops the run.
        memory: The most that the engine may hold, such as `2GB`. The rest goes to disk.
        dialect: The dialect of a `.sql` output.
        insert: Have a `.sql` output insert its rows, and not only select them.

    Raises:
        InputError: If the plan has open items, or (as `RowsRefused`) if rows do not fit.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pairs = [("tier", "PlanLevel")]
    ...     apply("examples/crm.csv", "examples/billing.csv", pairs, f"{folder}/out.csv").rows
    8
    """
    into, output = Tables(read_schema(target)), os.fspath(output)
    inputs = [os.fspath(each) for each in (source, mapping) if isinstance(each, str | os.PathLike)]
    if isinstance(mapping, str | os.PathLike) and is_plan(mapping):
        mapping = read_plan(mapping)
    is_sql = output.lower().endswith(".sql") and not is_url(output)
    if isinstance(source, Schema) and not is_sql:
        raise InputError("apply needs the source's rows: give its path or its frame, not a Schema")
    if not isinstance(mapping, Plan):
        if rejects or is_sql or _is_database(output):
            raise InputError(
                "a plain mapping only copies values to a file. For rejects, a database or SQL, "
                "write a plan with `match -o plan.yaml`"
            )
        check_table(output, [*inputs, into.schema.origin])
        pairs = MappingSet.read(mapping, "the mapping")
        return _copy(Source.open(source), into, pairs, path=Path(output), memory=memory)

    plan = mapping
    plan.require_settled()
    # SQL needs no rows, so its source may be DDL.
    opened = Source.open(read_schema(source) if is_sql else source)
    if not (steps := bind(plan, opened.tables, into)):
        raise InputError(f"{plan.name}: fills no table, so there is nothing to apply")
    require_filled(steps, plan.name)
    if is_sql:
        check_place(Path(output), [*inputs, into.schema.origin])
        script = plan_script(plan, opened.tables, into, dialect=dialect, insert=insert)
        if script.gaps:
            raise InputError("\n  ".join([f"{plan.name}: cannot be written as SQL:", *script.gaps]))
        with replacing(Path(output)) as draft:
            draft.write_bytes(script.text.encode())
        return _applied(steps, opened, notes=_proposals(plan))

    destination = _destination(output, steps, inputs=inputs, target=into.schema.origin)
    files = [destination.path] if isinstance(destination, Database) else list(destination.values())
    if rejects:
        check_table(Path(rejects), [*inputs, into.schema.origin, *filter(None, files)])
    address = database_address(target)
    existing = destination if isinstance(destination, Database) else address and Database(address)
    with workspace(near=files[0], readable=opened.readable, memory=memory) as work:
        counts, refusals, notes = Run(
            work,
            step_queries(work, steps, plan.name),
            source=opened,
            target=into,
            output=destination,
            rejects=Path(rejects) if rejects else None,
            existing=existing or None,
        ).run()
    return _applied(steps, opened, counts=counts, refusals=refusals, notes=notes + _proposals(plan))


def _is_database(output: str) -> bool:
    return is_url(output) or output.lower().endswith(SQLITE_ENDINGS)


def _destination(
    output: str, steps: Sequence[BoundStep], *, inputs: list[str], target: str
) -> dict[Table, Path] | Database:
    if _is_database(output):
        database = Database(output)
        if database.path:  # Adding rows to the target itself is what a database is for.
            check_place(database.path, inputs)
        return database
    path, tables = Path(output), list(dict.fromkeys(step.target for step in steps))
    if path.is_dir() or output.endswith(("/", os.sep)) or not path.suffix:
        files = {table: path / name for table, name in file_names(tables).items()}
    elif len(tables) > 1:
        names = ", ".join(table.name for table in tables)
        raise InputError(
            f"{output}: holds one table, and the plan fills {names}: name a folder or a database"
        )
    else:
        files = {tables[0]: path}
    for file in files.values():
        check_table(file, [*inputs, target])
    return files


def _copy(source: Source, target: Tables, pairs: MappingSet, *, path: Path, memory: str) -> Applied:
    plan = copying_plan(pairs, source.tables, target)
    (step,) = plan.steps.values()
    table, refusals = target[step.into], []
    # The database would refuse these too, but a copy keeps to the mapping.
    computed = [name for name in step.columns if table.columns[name].declaration.computed]
    checked = {name: fill for name, fill in step.columns.items() if name not in computed}
    steps = bind(
        replace(plan, steps={table.name: replace(step, columns=checked)}), source.tables, target
    )
    with workspace(near=path, readable=source.readable, memory=memory) as work:
        made, rows = copy_rows(work, source, step, into=table, path=path)
        if can_refuse(table, list(checked)):
            queries = step_queries(work, steps, plan.name)
            refusals = Staging(work, queries, source=source, target=target).refusals()
        with placed({path: made}):
            counts = [Count(table.name, table.name, rows, rows)]
            return _applied(steps, source, counts=counts, refusals=refusals)


def _proposals(plan: Plan) -> list[str]:
    return [
        f"{step}.{column} is as {fill.proposed_by} proposed; delete its `proposed_by` once checked"
        for step, column, fill in plan.fills()
        if fill.proposed_by
    ]


def _applied(
    steps: Sequence[BoundStep],
    source: Source,
    *,
    counts: Sequence[Count] = (),
    refusals: Sequence[Refusal] = (),
    notes: Sequence[str] = (),
) -> Applied:
    empty, used = [], set()
    for step in steps:
        columns = output_columns([step], step.target)
        named = step.fillings.keys() | step.defaulted
        empty += [column.element for column in columns if column.name not in named]
        trees = [step.where, *step.joins.values(), *(f.tree for f in step.fillings.values())]
        inputs = (each for tree in trees if tree for each in step.scope.inputs(tree))
        used |= {step.scope.tables[alias].columns[name] for alias, name in inputs}
    read = dict.fromkeys(table for step in steps for table in step.scope.tables.values())
    return Applied(
        rows=sum(count.written for count in counts),
        empty=empty,
        unused=[c.element for table in read for c in table.columns.values() if c not in used],
        notes=[*(note for each in source.notes for note in each), *notes],
        counts=counts,
        refusals=refusals,
    )

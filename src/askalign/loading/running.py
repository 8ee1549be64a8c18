"""Running a settled plan, from a source to files or a database."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from askalign.errors import InputError
from askalign.loading.databases import Database
from askalign.loading.files import (
    copy_statement,
    make_file,
    placed,
    rejects_header,
    rejects_query,
    selected,
)
from askalign.loading.query import StepQuery
from askalign.loading.refusals import Refusal, RowsRefused
from askalign.loading.sources import Source
from askalign.loading.staging import Count, Staging, kept_name
from askalign.loading.workspace import DATA_ERRORS, Workspace
from askalign.plans.sql.binding import BoundStep, located
from askalign.plans.sql.script import output_columns
from askalign.plans.sql.values import Typist
from askalign.plans.tables import Table, Tables
from askalign.writers.files import TABLE_ENDINGS, ending


def step_queries(work: Workspace, steps: Sequence[BoundStep], plan_name: str) -> list[StepQuery]:
    typist = Typist(work.connection)
    with located(plan_name):
        return [StepQuery(step, typist, number) for number, step in enumerate(steps)]


def require_filled(steps: Sequence[BoundStep], plan_name: str) -> None:
    lacking = [
        f"{step.name}.{column.name}"
        for step in steps
        for column in step.target.columns.values()
        if column.needs_value and not column.declaration.fills_itself
        if column.name not in step.fillings and column.name not in step.defaulted
    ]
    if lacking:
        raise InputError(f"{plan_name}: does not fill what is required: {', '.join(lacking)}")


@dataclass(frozen=True)
class Run:
    work: Workspace
    queries: Sequence[StepQuery]
    source: Source
    target: Tables
    # A file for each target table, or a database.
    output: dict[Table, Path] | Database
    rejects: Path | None = None
    # The database whose rows the new ones must fit in with, if there is one.
    existing: Database | None = None

    def run(self) -> tuple[list[Count], list[Refusal], list[str]]:
        """Write everything or nothing. Returns the counts, why rows were set aside, and notes."""
        if counts := self._streamed():
            return counts, [], []
        held = self.existing.held if self.existing else None
        staging = Staging(
            self.work, self.queries, source=self.source, target=self.target, existing=held
        )
        counts, refusals = staging.counts(), staging.refusals()
        if refusals and not self.rejects:
            raise RowsRefused(sum(count.rejected for count in counts), refusals)
        made = {}
        if self.rejects:
            made[self.rejects] = make_file(self.work, *rejects_query(staging), self.rejects)
        if isinstance(self.output, Database):
            # The rejects are ready before the database commits, and appear only if it does.
            with placed(made), placed(self.output.insert(staging, self.target)):
                return counts, refusals, staging.notes
        for table, path in self.output.items():
            picked, header = self._selection(table, path)
            rows = f"SELECT {picked} FROM {staging.tables[table]} WHERE problems IS NULL"
            made[path] = make_file(self.work, rows, header, path)
        with placed(made):
            return counts, refusals, staging.notes

    def _selection(self, table: Table, path: Path) -> tuple[str, list[str]]:
        steps = [query.step for query in self.queries if query.step.target is table]
        columns, filled = output_columns(steps, table), (n for s in steps for n in s.fillings)
        picked = selected(table, columns, filled, ending(path, TABLE_ENDINGS))
        return picked, [column.name for column in columns]

    def _streamed(self) -> list[Count]:
        """Convert one big file straight into another. If a row fails, staging will tell why."""
        query, step = self.queries[0], self.queries[0].step
        if isinstance(self.output, Database) or self.existing or len(self.queries) > 1:
            return []
        needs_staging = step.joins or step.where or step.step.distinct or step.key_maps
        if needs_staging or step.references or not (direct := self.source.direct(step.base)):
            return []
        path, made = self.output[step.target], self.work.new_file()
        picked, header = self._selection(step.target, path)
        cells = query.joined({step.scope.base: direct}, numbered=False)
        rows = f"SELECT {picked} FROM ({query.strict(cells)})"
        if not (statement := copy_statement(rows, header, ending(path, TABLE_ENDINGS), made)):
            return []
        try:
            count = self.work.one(statement)
            fits = self.source.was_plain(step.base) and self._has_unique_keys(
                step, query.unchecked(cells)
            )
        except DATA_ERRORS:
            fits = False
        if not fits:
            made.unlink(missing_ok=True)
            return []
        files = {path: made}
        if self.rejects:
            header = rejects_header([step.base])
            nothing = f"SELECT {', '.join(["''"] * len(header))} WHERE false"
            files[self.rejects] = make_file(self.work, nothing, header, self.rejects)
        with placed(files):
            return [Count(step.name, step.target.name, count, count)]

    def _has_unique_keys(self, step: BoundStep, rows: str) -> bool:
        """This reads the file again. In one pass with the copy, rows would lose their order."""
        for key in step.target.unique_keys:
            if set(key) <= step.fillings.keys():
                kept = [kept_name(step.target, name) for name in key]
                filled = " AND ".join(f"{name} IS NOT NULL" for name in kept)
                groups = f"SELECT 1 FROM ({rows}) GROUP BY {', '.join(kept)}"
                if self.work.run(f"{groups} HAVING COUNT(*) > 1 AND {filled} LIMIT 1"):
                    return False
        return True

"""Running a plan into tables of the workspace, where every row is checked before any is written."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from askalign.errors import InputError
from askalign.loading.checks import ENGINE, stored_type
from askalign.loading.query import PROBLEMS, StepQuery, problem
from askalign.loading.refusals import EXAMPLES, Refusal
from askalign.loading.sources import Source, database_texts
from askalign.loading.workspace import Workspace
from askalign.plans.sql.binding import BoundStep, KeyMap
from askalign.plans.sql.engine import literal
from askalign.plans.sql.keys import numbered
from askalign.plans.tables import Column, Reference, Table, Tables, Type

# Some columns of the rows that a target table holds already.
type ExistingRows = Callable[[Table, Sequence[Column]], Iterable[Sequence[Any]]]


class Count(NamedTuple):
    """What became of the source rows of one step: `read` is the sum of the other four."""

    step: str
    table: str
    read: int
    written: int
    rejected: int = 0
    filtered: int = 0
    # Under `distinct`, rows that came out the same as an earlier one.
    merged: int = 0


def kept_name(table: Table, column: str) -> str:
    return f"k{list(table.columns).index(column)}"


class Staging:
    """For each target table, one with `step`, `row`, `problems`, and the columns from `k0` on."""

    def __init__(
        self,
        work: Workspace,
        queries: Sequence[StepQuery],
        *,
        source: Source,
        target: Tables,
        existing: ExistingRows | None = None,
    ) -> None:
        self.work, self.queries, self.source = work, queries, source
        self._target, self._existing = target, existing
        self.tables: dict[Table, str] = {}
        self.notes: list[str] = []
        self._keys: dict[KeyMap, str] = {}
        self._attempts = {query: query.attempts(self._joined(query)) for query in queries}
        self._merged = {query: self._stage(query) for query in queries}
        for table in self.tables:
            for key in table.unique_keys:
                self._check_unique(table, key)
        references = dict.fromkeys(
            (query.step.target, reference)
            for query in queries
            for reference in query.step.references
        )
        tests = [test for each in references if (test := self._reference_test(*each))]
        # A refused row takes with it the rows that refer to it, and so on down.
        while sum(self.work.one(test) for test in tests):
            pass

    def relation(self, table: Table) -> str:
        return self.source.loaded(self.work, table)

    def _joined(self, query: StepQuery) -> str:
        step = query.step
        relations = {alias: self.relation(table) for alias, table in step.scope.tables.items()}
        joined = query.joined(relations, inner=self.source.is_sample)
        repeats = f"SELECT row, COUNT(*) FROM ({joined}) GROUP BY row HAVING COUNT(*) > 1"
        if step.joins and (found := self.work.run(f"{repeats} ORDER BY row LIMIT {EXAMPLES}")):
            rows = ", ".join(f"row {row} gives {count}" for row, count in found)
            raise InputError(
                f"{step.name}: joining {', '.join(step.joins)} multiplies the rows of "
                f"{step.base.name} ({rows}). Join on a key, or start from the table with more rows."
            )
        return joined

    def _stage(self, query: StepQuery) -> int:
        """Add a step's rows to its table. Returns how many were merged."""
        step = query.step
        keys = {
            name: self._key_table(key_map)
            for name, key_map in step.key_maps.items()
            if name in query.columns
        }
        if step.target not in self.tables:
            self.tables[step.target] = self.work.new_name("staged")
            types = (f"k{at} {stored_type(c)}" for at, c in enumerate(step.target.columns.values()))
            columns = f"step INTEGER, row BIGINT, problems {PROBLEMS}, {', '.join(types)}"
            self.work.run(f"CREATE TABLE {self.tables[step.target]} ({columns})")
        staged = self.tables[step.target]
        self.work.run(f"INSERT INTO {staged} BY NAME {query.checked(self._attempts[query], keys)}")
        if not step.step.distinct or not query.columns:
            return 0
        own = f"step = {query.number} AND problems IS NULL"
        values = ", ".join(kept_name(step.target, name) for name in query.columns)
        first = f"SELECT MIN(row) FROM {staged} WHERE {own} GROUP BY {values}"
        return int(self.work.one(f"DELETE FROM {staged} WHERE {own} AND row NOT IN ({first})"))

    def _makers(self, table: Table, *columns: str) -> list[StepQuery]:
        """The steps that fill all these columns of a table."""
        own = (query for query in self.queries if query.step.target is table)
        return [query for query in own if all(name in query.columns for name in columns)]

    def _held(self, table: Table, names: Sequence[str]) -> str | None:
        """A query for columns of the rows that the target holds already, if they are known."""
        if self._existing is None:
            return None
        columns = [table.columns[name] for name in names]
        # The last cell keeps a row of one NULL from being an empty line.
        rows = ([*row, ""] for row in database_texts(self._existing(table, columns)))
        typed = (
            f"TRY_CAST(c{at} AS {stored_type(column)}) AS {kept_name(table, column.name)}"
            for at, column in enumerate(columns)
        )
        return f"SELECT {', '.join(typed)} FROM {self.work.read(rows, len(columns) + 1)}"

    def _known(self, table: Table, names: Sequence[str]) -> str:
        """A query for columns of the rows that the table will hold. Blank if none are known."""
        parts = [self._held(table, names)]
        if table in self.tables and self._makers(table, *names):
            kept = ", ".join(kept_name(table, name) for name in names)
            parts.append(f"SELECT {kept} FROM {self.tables[table]} WHERE problems IS NULL")
        return " UNION ALL ".join(filter(None, parts))

    def _key_table(self, key_map: KeyMap) -> str:
        if key_map not in self._keys:
            self._keys[key_map] = self.work.new_name("keys")
            query = self._looked_up(key_map, key_map.by) if key_map.by else self._new_keys(key_map)
            self.work.run(f"CREATE TABLE {self._keys[key_map]} AS {query}")
        return self._keys[key_map]

    def _new_keys(self, key_map: KeyMap) -> str:
        table, key, _ = key_map
        old_keys = " UNION ALL ".join(
            f"SELECT a{query.columns[key.name].at}[1] AS old_key FROM ({self._attempts[query]})"
            for query in self._makers(table, key.name)
        )
        held = self._held(table, [key.name]) if key.type is not Type.UUID else None
        largest = f"MAX(TRY_CAST({kept_name(table, key.name)} AS BIGINT))"
        after = self.work.one(f"SELECT COALESCE({largest}, 0) FROM ({held})") if held else 0
        return numbered(ENGINE, key_map, old_keys, after)

    def _looked_up(self, key_map: KeyMap, by: Column) -> str:
        table, key, _ = key_map
        if not (known := self._known(table, [by.name, key.name])):
            raise InputError(
                f"to look up {table.name}.{by.name}, the plan must first fill it and "
                f"{key.name}, or the target or the output must be a database that holds them"
            )
        old, new = f"CAST({kept_name(table, by.name)} AS TEXT)", kept_name(table, key.name)
        return (
            f"SELECT TRIM({old}) AS old_key, MIN({new}) AS new_key FROM ({known}) "
            f"GROUP BY old_key HAVING COUNT(DISTINCT {new}) = 1"
        )

    def _refuse(self, table: Table, names: Sequence[str], cause: str, test: str) -> str:
        """A statement that marks the rows with all these columns filled that fail a test."""
        kept = [f"own.{kept_name(table, name)}" for name in names]
        found = problem(", ".join(names), cause, f"CONCAT_WS(', ', {', '.join(kept)})")
        filled = " AND ".join(f"{column} IS NOT NULL" for column in kept)
        return (
            f"UPDATE {self.tables[table]} AS own SET problems = [{found}] "
            f"WHERE problems IS NULL AND {filled} AND {test}"
        )

    def _check_unique(self, table: Table, key: Sequence[str]) -> None:
        if not self._makers(table, *key):
            return
        kept, staged = [kept_name(table, name) for name in key], self.tables[table]
        if held := self._held(table, key):
            same = " AND ".join(f"held.{name} = own.{name}" for name in kept)
            taken = f"EXISTS (FROM ({held}) AS held WHERE {same})"
            self.work.run(self._refuse(table, key, f"is in {table.name} already", taken))
        repeated = (
            f"SELECT {', '.join(kept)}, MIN(rowid) AS first FROM {staged} WHERE problems IS NULL "
            "GROUP BY ALL HAVING COUNT(*) > 1"
        )
        same = " AND ".join(f"twice.{name} = own.{name}" for name in kept)
        later = f"EXISTS (FROM ({repeated}) AS twice WHERE {same} AND own.rowid > twice.first)"
        self.work.run(self._refuse(table, key, "repeats an earlier row's", later))

    def _reference_test(self, table: Table, reference: Reference) -> str:
        if self.source.is_sample or not self._makers(table, *reference.columns):
            return ""
        parent = self._target[reference.table]
        if not (known := self._known(parent, reference.referenced)):
            names = ", ".join(reference.columns)
            self.notes.append(f"{table.name}.{names}: not checked, as {parent.name} is not at hand")
            return ""
        pairs = zip(reference.columns, reference.referenced, strict=True)
        same = " AND ".join(
            f"parent.{kept_name(parent, other)}::TEXT = own.{kept_name(table, own)}::TEXT"
            for own, other in pairs
        )
        missing = f"NOT EXISTS (FROM ({known}) AS parent WHERE {same})"
        return self._refuse(table, reference.columns, f"refers to no row of {parent.name}", missing)

    def rows_of(self, step: BoundStep, *, fitting: bool) -> str:
        """The clauses that select a step's rows that fit, or those that do not."""
        number = next(query.number for query in self.queries if query.step is step)
        test = f"problems IS {'' if fitting else 'NOT '}NULL"
        return f"FROM {self.tables[step.target]} WHERE step = {number} AND {test}"

    def examples(self, query: StepQuery, name: str, count: int) -> list[tuple[Any, ...]]:
        """The first different inputs of a column: the row, the cells, the value, and any cause."""
        each = query.columns[name]
        before = f"SELECT row, {each.inputs} AS cells FROM ({self._attempts[query]})"
        cause = f"LIST_FILTER(problems, LAMBDA p: p.place = {literal(name)})[1].cause"
        after = (
            f"SELECT row, CAST(k{each.at} AS TEXT) AS kept, COALESCE({cause}, '') AS cause "
            f"FROM {self.tables[query.step.target]} WHERE step = {query.number}"
        )
        return self.work.run(
            f"SELECT MIN(row), cells, kept, cause FROM ({before}) JOIN ({after}) USING (row) "
            f"GROUP BY 2, 3, 4 ORDER BY cells IS NULL, MIN(row) LIMIT {count}"
        )

    def counts(self) -> list[Count]:
        """Counted apart from each other, so that their sum is a check."""
        counts = []
        for query, merged in self._merged.items():
            step, one = query.step, self.work.one
            read = one(f"SELECT COUNT(*) FROM {self.relation(step.base)}")
            passed = one(f"SELECT COUNT(*) FROM ({self._attempts[query]})")
            written, rejected = (
                one(f"SELECT COUNT(*) {self.rows_of(step, fitting=f)}") for f in (True, False)
            )
            if passed != written + rejected + merged:
                raise AssertionError(f"{step.name}: {passed} rows did not all arrive")
            counts.append(
                Count(step.name, step.target.name, read, written, rejected, read - passed, merged)
            )
        return counts

    def refusals(self) -> list[Refusal]:
        found = []
        for step in (query.step for query in self.queries):
            refused = self.rows_of(step, fitting=False)
            each = f"SELECT row, UNNEST(problems, recursive := true) {refused}"
            summary = (
                f"SELECT place, cause, COUNT(*), MIN_BY((row, value), row, {EXAMPLES}) "
                f"FROM ({each}) GROUP BY place, cause ORDER BY MIN(row), place"
            )
            found += [Refusal(step.name, *row) for row in self.work.run(summary)]
        return found

"""One step of a plan as DuckDB queries: its values, and what is wrong with each row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sqlglot import exp

from askalign.loading.checks import ENGINE, checks, stored
from askalign.plans.sql.binding import BoundStep, Filling, located
from askalign.plans.sql.engine import literal, tidied
from askalign.plans.sql.expressions import Tree, to_sql
from askalign.plans.sql.values import Result, Typist, Value, as_text, evaluated, read_as
from askalign.plans.tables import NUMBERS

PROBLEMS = "STRUCT(place TEXT, cause TEXT, value TEXT)[]"
# Enough of a value to find it by.
_SHOWN = 60
# Sets the row numbers of a table's steps apart, for `new_key()`.
_ROWS_A_STEP = 10**15


def problem(place: str, cause: str, value: str) -> str:
    """SQL for one thing wrong with a row, given SQL for the value at fault."""
    shown = f"LEFT(CAST({value} AS TEXT), {_SHOWN})"
    return f"{{place: {literal(place)}, cause: {literal(cause)}, value: {shown}}}"


@dataclass(frozen=True)
class _Column:
    filling: Filling
    # Its place among the target table's columns, which names it in each layer of the query.
    at: int
    # Its value or, for a key, the text that stands for it.
    value: Value
    # SQL for the source cells that it is made from.
    inputs: str
    can_fail: bool


class StepQuery:
    """Its layers: source cells `t0c3`, attempts `a3`, values `v3`, and as they are kept, `k3`."""

    def __init__(self, step: BoundStep, typist: Typist, number: int) -> None:
        self.step, self.number = step, number
        self._aliases = {alias: f"t{at}" for at, alias in enumerate(step.scope.tables)}
        self._cells = {
            (alias, name): f"c{at}"
            for alias, table in step.scope.tables.items()
            for at, name in enumerate(table.columns)
        }
        self.used: dict[tuple[str, str], None] = {}
        self.columns: dict[str, _Column] = {}
        for at, name in enumerate(step.target.columns):
            if (filling := step.fillings.get(name)) and filling.fill.sql:
                with located(f"{step.name}.{name}"):
                    self.columns[name] = self._column(filling, at, typist)
        with located(step.name):
            self._where = step.where and self._condition(step.where, typist)
            self._join_inputs = {
                alias: self._referring(alias, on) for alias, on in step.joins.items()
            }

    def cell(self, alias: str, name: str) -> str:
        self.used[alias, name] = None
        return self._aliases[alias] + self._cells[alias, name]

    def _inputs(self, tree: Tree | None) -> str:
        cells = [self.cell(*each) for each in self.step.scope.inputs(tree)] if tree else []
        return f"NULLIF(CONCAT_WS(', ', {', '.join(cells)}), '')" if cells else "NULL"

    def _column(self, filling: Filling, at: int, typist: Typist) -> _Column:
        if filling.tree is None:
            value = Value(f"{(self.number + 1) * _ROWS_A_STEP} + row", Result.EXACT)
        else:
            value = evaluated(filling, filling.tree, ENGINE, typist, self.cell)
        if filling.column.name in self.step.key_maps:
            value = Value(tidied(as_text(ENGINE, value)), Result.TEXT)
        else:
            value = read_as(ENGINE, value, filling.column.type)
        inputs = self._inputs(filling.tree)
        # TRY() takes no function such as uuid(), and what reads no cell fails on every row or none.
        can_fail = inputs != "NULL" and not value.sql.isidentifier()
        return _Column(filling, at, value, inputs, can_fail)

    def _condition(self, tree: Tree, typist: Typist) -> str:
        typist.result(tree)
        return f"CAST({to_sql(tree, ENGINE, self.cell)} AS BOOLEAN)"

    def _referring(self, alias: str, on: Tree) -> list[str]:
        """The cells by which a row refers to a joined table."""
        return [self.cell(c.table, c.name) for c in on.find_all(exp.Column) if c.table != alias]

    def joined(
        self, relations: Mapping[str, str], *, numbered: bool = True, inner: bool = False
    ) -> str:
        """The source cells that the step uses, given a relation for each of its tables."""
        names = self._aliases
        picked = [
            f"{names[a]}.{self._cells[a, name]} AS {self.cell(a, name)}" for a, name in self.used
        ]
        picked += ["t0.row" if numbered else "NULL AS row"]
        picked += [f"{names[alias]}.row AS {names[alias]}row" for alias in self.step.joins]
        query = f"SELECT {', '.join(picked)} FROM {relations[self.step.scope.base]} AS t0"
        for alias, on in self.step.joins.items():
            condition = to_sql(on, ENGINE, lambda a, name: f"{names[a]}.{self._cells[a, name]}")
            kind = "INNER" if inner else "LEFT"
            query += f" {kind} JOIN {relations[alias]} AS {names[alias]} ON {condition}"
        return query

    def _dangling(self) -> Iterator[tuple[str, str]]:
        """For each join: the test of a reference that leads nowhere, and that problem."""
        for alias, cells in self._join_inputs.items():
            if cells and not self.step.step.joins[alias].optional:
                filled = " AND ".join(f"{cell} IS NOT NULL" for cell in cells)
                value = f"CONCAT_WS(', ', {', '.join(cells)})"
                found = problem(f"join {alias}", "finds no row", value)
                yield f"{self._aliases[alias]}row IS NULL AND {filled}", found

    def attempts(self, joined: str) -> str:
        """Each value in a list of one, which is NULL if it fails. Filtered rows are left out."""
        tried = (
            f"{'TRY' * each.can_fail}([{each.value.sql}]) AS a{each.at}"
            for each in self.columns.values()
        )
        if self._where:
            unsure = " OR ".join(["wanted IS NULL", *(f"({test})" for test, _ in self._dangling())])
            marked = f"SELECT *, TRY([{self._where}]) AS wanted FROM ({joined})"
            joined = f"SELECT * FROM ({marked}) WHERE COALESCE(wanted[1], {unsure})"
        return f"SELECT {', '.join(['*', *tried])} FROM ({joined})"

    def _kept(self, values: Mapping[str, Value], rows: str) -> tuple[str, dict[str, Value]]:
        """A query with each value and its stored form, and the values by their names there."""
        named = {n: Value(f"v{c.at}", values[n].result) for n, c in self.columns.items()}
        first = (f"{values[name].sql} AS {value.sql}" for name, value in named.items())
        second = (
            f"{stored(named[n], c.filling.column)} AS k{c.at}" for n, c in self.columns.items()
        )
        query = f"SELECT {', '.join(['*', *first])} FROM {rows}"
        return f"SELECT {', '.join(['*', *second])} FROM ({query})", named

    def unchecked(self, joined: str) -> str:
        """The rows as they are kept, which are known to fit."""
        return self._kept({n: c.value for n, c in self.columns.items()}, f"({joined})")[0]

    def strict(self, joined: str) -> str:
        """The rows as they are kept, for speed: the first one that does not fit is an error."""
        query, values = self._kept({n: c.value for n, c in self.columns.items()}, f"({joined})")
        tests = [
            f"({check.fails})"
            for name, each in self.columns.items()
            for check in checks(values[name], f"k{each.at}", each.filling.column)
        ]
        first, *rest = (f"k{each.at}" for each in self.columns.values())
        # In a filter, the tests would be pushed down and convert every value again.
        guarded = f"CASE WHEN {' OR '.join(['false', *tests])} THEN error('unfit') ELSE {first} END"
        return f"SELECT {', '.join([f'{guarded} AS {first}', *rest])} FROM ({query})"

    def checked(self, attempts: str, keys: Mapping[str, str]) -> str:
        """Every row as it is kept, with its `problems`. `keys` names the table of each key map."""
        rows, values = f"({attempts})", {}
        found = [f"CASE WHEN {test} THEN {what} END" for test, what in self._dangling()]
        if self._where:
            failed = problem("where", "cannot be worked out", self._inputs(self.step.where))
            found.append(f"CASE WHEN wanted IS NULL THEN {failed} END")
        for name, each in self.columns.items():
            values[name] = Value(f"a{each.at}[1]", each.value.result)
            if name in keys:
                renamed = f"SELECT old_key AS o{each.at}, new_key AS n{each.at} FROM {keys[name]}"
                rows += f" LEFT JOIN ({renamed}) ON o{each.at} = a{each.at}[1]"
                key = Value(f"CAST(n{each.at} AS TEXT)", Result.TEXT)
                is_number = each.filling.column.type in NUMBERS
                values[name] = key._replace(result=Result.DIGITS) if is_number else key
        query, values = self._kept(values, rows)
        for name, each in self.columns.items():
            whens = [
                f"WHEN {t} THEN {p}" for t, p in self._faults(each, values[name], name in keys)
            ]
            found += [f"CASE {' '.join(whens)} END"] if whens else []
        problems = f"NULLIF(LIST_FILTER([{', '.join(found)}], LAMBDA each: each IS NOT NULL), [])"
        kept = [f"k{each.at}" for each in self.columns.values()]
        picked = [
            f"{self.number} AS step",
            "row",
            f"{problems if found else 'NULL'} AS problems",
            *kept,
        ]
        order = " ORDER BY row" if self.step.joins or keys else ""
        return f"SELECT {', '.join(picked)} FROM ({query}){order}"

    def _faults(self, each: _Column, value: Value, is_key: bool) -> Iterator[tuple[str, str]]:
        column, fill = each.filling.column, each.filling.fill
        if each.can_fail:
            if fill.values is not None:
                cause = "has a value that is not mapped"
            elif isinstance(each.filling.tree, exp.Column):
                cause = f"is not {column.type.value} in SQL's spelling"
            else:
                cause = f"cannot be made by {fill.expression}"
            yield f"a{each.at} IS NULL", problem(column.name, cause, each.inputs)
        if is_key:
            table = self.step.key_maps[column.name].table.name
            lost = f"a{each.at}[1] IS NOT NULL AND {value.sql} IS NULL"
            yield lost, problem(column.name, f"stands for no one row of {table}", each.inputs)
        for check in checks(value, f"k{each.at}", column):
            yield check.fails, problem(column.name, check.cause, as_text(ENGINE, value))

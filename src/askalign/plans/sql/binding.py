"""A plan tied to the tables of a source and a target, with every name in it checked."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from sqlglot import exp

from askalign.errors import InputError
from askalign.plans.plan import Fill, Plan, Step
from askalign.plans.sql.expressions import NEW_KEY, Scope, Tree, function_name
from askalign.plans.tables import Column, Reference, Table, Tables

# In place of an expression, this leaves a column to the database, even one that is required.
DEFAULT = "DEFAULT"


class KeyMap(NamedTuple):
    """Where the key of a target row is found from something else that stands for the row."""

    table: Table
    key: Column
    # The target's column to look in. None where the plan makes the keys, from the source's own.
    by: Column | None = None


@dataclass(frozen=True)
class Filling:
    """A target column and its expression."""

    column: Column
    fill: Fill
    # None while the column is an open item, and for `new_key()`, which numbers the rows.
    tree: Tree | None
    # The expression gives the source's key, and the column gets a new one for it.
    is_new_key: bool = False


@dataclass(eq=False)
class BoundStep:
    name: str
    step: Step
    target: Table
    scope: Scope
    joins: dict[str, Tree] = field(default_factory=dict)
    where: Tree | None = None
    # By column name, in the target's order.
    fillings: dict[str, Filling] = field(default_factory=dict)
    # The columns for which the plan says DEFAULT.
    defaulted: set[str] = field(default_factory=set)
    # The target's foreign keys, and those that the plan adds.
    references: list[Reference] = field(default_factory=list)
    # For each column whose expression gives something that stands for a key, how to get the key.
    key_maps: dict[str, KeyMap] = field(default_factory=dict)

    @property
    def base(self) -> Table:
        return self.scope.tables[self.scope.base]


@contextmanager
def located(*place: str) -> Iterator[None]:
    """Say where in the plan an InputError arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{': '.join(place)}: {error}") from error


def bind(plan: Plan, source: Tables, target: Tables) -> list[BoundStep]:
    """The plan's steps in load order: a table comes after those that it refers to."""
    steps = [_bound(plan, name, source, target) for name in plan.steps]
    made = {
        (step.target.name, name): KeyMap(step.target, filling.column)
        for step in steps
        for name, filling in step.fillings.items()
        if filling.is_new_key
    }
    for step in steps:
        for name, filling in step.fillings.items():
            if filling.is_new_key:
                step.key_maps[name] = made[step.target.name, name]
    # A key may be a reference too, so what points at it needs the same new keys.
    while _follow_new_keys(steps, made):
        pass
    order = load_order([step.target for step in steps], steps)
    return sorted(steps, key=lambda step: order.index(step.target.name))


def _follow_new_keys(steps: list[BoundStep], made: dict[tuple[str, str], KeyMap]) -> bool:
    before = len(made)
    for step in steps:
        for reference in step.references:
            for own, other in zip(reference.columns, reference.referenced, strict=True):
                found = made.get((reference.table, other))
                if found and own in step.fillings and own not in step.key_maps:
                    step.key_maps[own] = made[step.target.name, own] = found
    return len(made) > before


def load_order(tables: list[Table], steps: list[BoundStep] | None = None) -> list[str]:
    """The tables' names, each after those that it refers to, as far as cycles allow."""
    parents: dict[str, list[str]] = {table.name: [] for table in tables}
    references = [(table, table.references) for table in tables]
    for table, keys in references + [(step.target, step.references) for step in steps or ()]:
        parents[table.name] += [
            key.table for key in keys if key.table in parents.keys() - {table.name}
        ]
    while True:
        try:
            return list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            parent, child = error.args[1][:2]
            with suppress(ValueError):
                parents[child].remove(parent)


def _bound(plan: Plan, name: str, source: Tables, target: Tables) -> BoundStep:
    step = plan.steps[name]
    with located(plan.name, name):
        base = source[step.source]
        if base.name in step.joins:
            raise InputError(f"a second {base.name} under `join` needs a name of its own")
        tables = {base.name: base} | {alias: source[j.table] for alias, j in step.joins.items()}
        bound = BoundStep(name, step, target[step.into], Scope(tables))
        bound.joins = {alias: bound.scope.parse(join.on) for alias, join in step.joins.items()}
        bound.where = bound.scope.parse(step.where) if step.where else None
    bound.references += bound.target.references
    found = {}
    for typed, fill in step.columns.items():
        with located(plan.name, f"{name}.{typed}"):
            column = bound.target.column(typed)
            if column.name in found or column.name in bound.defaulted:
                raise InputError("is there twice")
            if fill.expression.upper() == DEFAULT and not bound.scope.has(fill.expression):
                bound.defaulted.add(column.name)
                continue
            found[column.name] = _filling(bound.scope, column, fill)
            _add_keys(bound, column, fill, target)
    if not found:
        raise InputError(f"{plan.name}: {name}: fills no column")
    bound.fillings = {own: found[own] for own in bound.target.columns if own in found}
    return bound


def _filling(scope: Scope, column: Column, fill: Fill) -> Filling:
    if column.declaration.computed:
        raise InputError("the database computes this column, and takes no value for it")
    tree = scope.parse(fill.expression) if fill.sql else None
    if tree is None or function_name(tree) != NEW_KEY:
        return Filling(column, fill, tree)
    if len(tree.expressions) > 1:
        raise InputError(f"write {NEW_KEY}(), or {NEW_KEY}(what tells the source's rows apart)")
    old: exp.Expr | None = tree.expressions[0].pop() if tree.expressions else None
    return Filling(column, fill, old, is_new_key=True)


def _add_keys(step: BoundStep, column: Column, fill: Fill, target: Tables) -> None:
    if fill.references:
        table, key = target.find(fill.references)
        step.references.append(Reference((column.name,), table.name, (key.name,)))
    if fill.lookup:
        table, by = target.find(fill.lookup)
        keys = [r.referenced for r in step.references if r[:2] == ((column.name,), table.name)]
        names = keys[0] if keys else table.primary_key
        if len(names) != 1:
            raise InputError(f"say under `references` which column of {table.name} is its key")
        step.key_maps[column.name] = KeyMap(table, table.columns[names[0]], by)

"""Writing a job's plan, with the loop and the job's verifiers put to its open items."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from askalign.alignment import Alignment
from askalign.errors import InputError
from askalign.loading.previews import permitted_values, preview
from askalign.loading.sources import Source
from askalign.loading.workspace import workspace
from askalign.loop.aligner import Aligner
from askalign.loop.options import JobOptions
from askalign.loop.verifiers import make_verifiers
from askalign.plans.drafting.conversions import HOW, MAX_MAPPED
from askalign.plans.drafting.value_maps import PLACEHOLDERS, onto
from askalign.plans.file import parse_plan
from askalign.plans.plan import Fill, OpenItem, Plan
from askalign.plans.prompt import expression_in, expression_prompt
from askalign.plans.saving import fill_inputs
from askalign.plans.sql.binding import bind
from askalign.plans.tables import Tables
from askalign.privacy import hidden_ids
from askalign.questions import Budget, Cost, Verifier
from askalign.readers import Input
from askalign.readers.tables.data import SAMPLE_ROWS
from askalign.schema import Element, Kind, Name, Schema
from askalign.verifiers.specs import VerifierKind
from askalign.writers.files import replacing
from askalign.writers.plan import plan_of, plan_yaml

# A wrong partner changes data, so below these the loop's choice is only a hint: after a verifier
# that was shown both lists whole, and after any other. The matchers alone give only hints, since
# they take `not delivered` for `delivered`.
MIN_AFTER_OPEN, MIN_AFTER_CLOSED = 0.5, 0.95
# These have answers about the job's columns, and none about values.
_RECORDED = (VerifierKind.REPLAY, VerifierKind.SIMULATE)
# With these, a value that does not convert would become empty unnoticed.
_BLANKING = re.compile(r"\btry(_\w+)?\s*\(", re.IGNORECASE)


@runtime_checkable
class Completer(Protocol):
    """A verifier on a server, which can also write."""

    name: str

    def complete(self, prompt: str, budget: Budget) -> tuple[str | None, Cost]: ...


@dataclass
class _Account:
    verifier: Verifier
    left: Budget
    spent: Cost = field(default_factory=Cost)

    def pay(self, cost: Cost) -> None:
        self.spent += cost
        self.left = replace(self.left, amount=max(self.left.amount - cost[self.left.unit], 0))


def write_plan(
    alignment: Alignment, path: Path, options: JobOptions, *, source: Input | None = None
) -> list[str]:
    """Write or update a plan's file, and ask about what is open. Returns lines to show.

    Args:
        alignment: The job's result. What its verifiers have left of their budgets is used.
        path: The YAML file. Whatever people have changed in it stays, and is not asked about.
        options: The job's.
        source: The source as it was given, so that value maps cover the rows beyond the sample.
    """
    draft = plan_of(alignment, options.hide_values)
    if source is not None and not isinstance(source, Schema):
        draft = with_every_value(draft, alignment, source)
    plan = _write(alignment, path, draft)  # Now, since a model may give out.
    asker = _Asker(alignment, options, draft)
    by_column: dict[tuple[str, str], list[OpenItem]] = {}
    for item in plan.open_items:
        by_column.setdefault(item[:2], []).append(item)
    for (step, column), items in by_column.items():
        if step in draft.steps and column in draft.steps[step].columns:
            asker.ask(items)
        if asker.draft is not draft:  # At once, so that nothing paid for is lost.
            draft = asker.draft
            plan = _write(alignment, path, draft)
    lines = [
        f"{path}: asking {account.verifier.name} about it cost "
        f"{Budget(account.spent[account.left.unit], account.left.unit)}"
        for account in asker.accounts
        if account.spent.pairs
    ]
    lines += (f"{path}: {remark}" for remark in _stale(plan, draft, alignment))
    if plan.open_items:
        lines += [f"{path}: settle these before you apply it:", *plan.open_lines()]
    return lines


def _stale(plan: Plan, draft: Plan, alignment: Alignment) -> Iterator[str]:
    """Edits that were kept, though the inputs or the mapping have moved on."""
    source, target = Tables(alignment.source), Tables(alignment.target)
    known = {name for table in source for name in table.columns}
    drafted = {(step, column): fill for step, column, fill in draft.fills()}
    for step, column, fill in plan.fills():
        wanted = fill_inputs(drafted.get((step, column), Fill()), known)
        if fill.sql and wanted and wanted.isdisjoint(fill_inputs(fill, known)):
            yield f"{step}.{column} stays as edited; the mapping has {', '.join(sorted(wanted))}"
    try:
        bind(plan, source, target)
    except InputError as error:
        yield str(error).removeprefix(f"{plan.name}: ")


def _write(alignment: Alignment, path: Path, draft: Plan) -> Plan:
    text = plan_yaml(alignment, path, draft)
    with replacing(path) as file:
        file.write_bytes(text.encode())
    return parse_plan(text, str(path))


def with_every_value(draft: Plan, alignment: Alignment, given: Input) -> Plan:
    """Add to the value maps the values that the sample missed."""
    sampled = Tables(alignment.source)
    wanting = [
        (name, column, fill)
        for name, column, fill in draft.fills()
        if fill.values is not None
        and (origin := sampled[draft.steps[name].source].columns.get(fill.sql))
        and len(origin.cells) >= SAMPLE_ROWS
    ]
    if not wanting:
        return draft
    source = Source.open(given)
    with workspace(readable=source.readable) as work:
        for name, column, fill in wanting:
            table = source.tables[draft.steps[name].source]
            cell = f"TRIM(c{list(table.columns).index(fill.sql)})"
            query = f"SELECT DISTINCT {cell} FROM {source.loaded(work, table)} WHERE {cell} <> ''"
            found = [value for (value,) in work.run(f"{query} ORDER BY 1 LIMIT {MAX_MAPPED}")]
            permitted = permitted_values(draft, OpenItem(name, column, "", {}), alignment.target)
            values = onto(found, permitted, label=column) | dict(fill.values or {})
            draft = draft.with_fill(name, column, replace(fill, values=values))
    return draft


def _public(verifier: str) -> str:
    """A verifier's name without its server's address, since plans get shared."""
    return verifier.partition("@http")[0]


def _terms(name: str, values: Sequence[str]) -> Schema:
    terms = (Element(value, Kind.CONCEPT, (Name(value),)) for value in values)
    return Schema(f"values of {name}", tuple(terms))


class _Asker:
    def __init__(self, alignment: Alignment, options: JobOptions, draft: Plan) -> None:
        self.draft, self.options = draft, options
        self.source, self.target = alignment.source, alignment.target
        self.hidden = hidden_ids(self.source, self.target, options.hide_values)
        specs = [spec for spec in options.specs if spec.kind is not VerifierKind.NONE]
        made = make_verifiers(options, self.source, self.target)
        spending = {each.verifier: each for each in alignment.spending}
        self.accounts = []
        for spec, (verifier, budget) in zip(specs, made, strict=True):
            if spec.kind not in _RECORDED:
                account = _Account(verifier, budget or verifier.default_budget)
                if before := spending.get(verifier.name):
                    account.left = before.budget
                    account.pay(before.cost)
                self.accounts.append(replace(account, spent=Cost()))

    def ask(self, items: Sequence[OpenItem]) -> None:
        """Try to settle the open items of one column."""
        first = items[0]
        if first.value is not None:
            self._map_values(items)
        # Others ask what the inputs do not tell, such as a sign or a unit. No model knows that.
        elif first.question.startswith(HOW) and first.question.count("?") == 1:
            self._propose(first)

    def _map_values(self, items: Sequence[OpenItem]) -> None:
        step, column = items[0][:2]
        fill = self.draft.steps[step].columns[column]
        values = [i.value for i in items if i.value and i.value.lower() not in PLACEHOLDERS]
        permitted = permitted_values(self.draft, items[0], self.target)
        if not (values and permitted and fill.values):
            return
        aligner = Aligner(
            _terms(fill.sql, values),
            _terms(column, permitted),
            answers=False,  # A log would keep cell values. The plan is the record.
            cardinality="many-to-one",
            encoder=self.options.encoder,
            seed=self.options.seed,
        )
        for account in self.accounts:
            if account.left.amount and (
                self._may_share(step, column) or not isinstance(account.verifier, Completer)
            ):
                aligner.consult(account.verifier, account.left)
                account.pay(aligner.alignment().spending[-1].cost)
        partners, hints, deciders = dict(fill.values), dict(fill.value_notes), []
        result = aligner.alignment()
        least = {
            each.verifier: MIN_AFTER_CLOSED if each.authority is None else MIN_AFTER_OPEN
            for each in result.spending
        }
        for value, partner, probability, _, decided_by, *_ in result:
            if probability >= least.get(decided_by, math.inf):
                partners[value], hints[value] = partner, f"proposed ({probability:.2f})"
                deciders.append(_public(decided_by))
            else:
                hints[value] = f"perhaps {partner} ({probability:.2f})"
        by = ", ".join(dict.fromkeys(deciders))
        fill = replace(fill, values=partners, value_notes=hints, proposed_by=by)
        self.draft = self.draft.with_fill(step, column, fill)

    def _may_share(self, step: str, column: str) -> bool:
        """Whether the values that go into a column may reach a server."""
        bound = next(
            s for s in bind(self.draft, Tables(self.source), Tables(self.target)) if s.name == step
        )
        filling = bound.fillings[column]
        inputs = bound.scope.inputs(filling.tree) if filling.tree else []
        ids = {bound.scope.tables[alias].columns[name].element.id for alias, name in inputs}
        is_hidden = (
            not ids.isdisjoint(self.hidden[0]) or filling.column.element.id in self.hidden[1]
        )
        return self.options.share_values and not is_hidden

    def _propose(self, item: OpenItem) -> None:
        tables = Tables(self.source), Tables(self.target)
        shared = [
            {id for id in side.columns if self.options.share_values and id not in hidden}
            for side, hidden in zip(tables, self.hidden, strict=True)
        ]
        prompt = expression_prompt(self.draft, item, tables, shared)
        for account in self.accounts:
            if isinstance(writer := account.verifier, Completer):
                reply, cost = writer.complete(prompt, account.left)
                account.pay(cost)
                if (sql := expression_in(reply or "")) and self._fits(item, sql):
                    fill = self.draft.steps[item.step].columns[item.column]
                    proposed = replace(fill, sql=sql, proposed_by=_public(writer.name))
                    self.draft = self.draft.with_fill(item.step, item.column, proposed)
                    return

    def _fits(self, item: OpenItem, sql: str) -> bool:
        """Whether an expression makes something of the sampled cells that the target takes."""
        try:
            shown = preview(
                self.draft.settle(item, sql), self.source, self.target, rows=SAMPLE_ROWS
            )
        except InputError:
            return False
        examples = shown.examples.get((item.step, item.column), [])
        converts = any(example.before and example.after for example in examples)
        return converts and not _BLANKING.search(sql) and not any(e.cause for e in examples)

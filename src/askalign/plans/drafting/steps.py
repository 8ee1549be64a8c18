"""From a mapping's pairs to a whole plan."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from askalign.plans.drafting.combining import combined, split
from askalign.plans.drafting.conversions import converted
from askalign.plans.drafting.guess import Guess, Origin
from askalign.plans.drafting.joins import Edge, JoinGraph, key_of
from askalign.plans.drafting.value_maps import respelt
from askalign.plans.plan import Fill, Plan, Step
from askalign.plans.sql.binding import DEFAULT, load_order
from askalign.plans.sql.engine import literal
from askalign.plans.sql.expressions import NEW_KEY, quoted
from askalign.plans.tables import Column, Reference, Table, Tables, Type
from askalign.schema import DataType

type Placed = tuple[Table, Column]

_MOST_CHOICES = 12
# A key so named only stands for its row. An `atomic_number` or a `year` means something.
_SURROGATE = re.compile(r"^(id|pk)|(id|key|pk)$", re.IGNORECASE)


@dataclass(eq=False)
class _Draft:
    """One step in the making."""

    target: Table
    base: Table
    # For each target column, the source columns that the mapping gives it.
    sources: dict[Column, list[Placed]]
    edges: list[Edge] = field(default_factory=list)
    fills: dict[Column, Fill] = field(default_factory=dict)
    # The source columns that tell its rows apart, if its key is new or others must find it.
    identity: list[Placed] = field(default_factory=list)
    distinct: bool = False
    question: str = ""

    def origin(self, table: Table, column: Column) -> Origin:
        sql = quoted(column.name)
        sql = sql if table is self.base else f"{quoted(table.name)}.{sql}"
        return Origin(Guess({"": sql}), column.cells, table, column)

    def key_text(self, columns: Sequence[Placed]) -> str:
        names = [self.origin(*placed).text.options[""] for placed in columns]
        return f"joined('|', {', '.join(names)})" if len(names) > 1 else "".join(names)


def draft_plan(source: Tables, target: Tables, pairs: Iterable[tuple[str, str]]) -> Plan:
    """The plan that some pairs of element ids suggest. What the inputs do not tell is left open."""
    sources: dict[Table, dict[Column, list[Placed]]] = {}
    grouped: set[Column] = set()
    places = {id: at for at, id in enumerate(source.columns)}
    for source_id, target_id in pairs:
        ids = [id for id in source.schema[source_id].members if id in source.columns]
        columns = [
            target.columns[i] for i in target.schema[target_id].members if i in target.columns
        ]
        for table, column in columns if ids else ():
            found = sources.setdefault(table, {}).setdefault(column, [])
            found += [source.columns[id] for id in ids if source.columns[id] not in found]
            found.sort(key=lambda placed: places[placed[1].element.id])
            grouped |= {column} if len(columns) > 1 else set()

    graph = JoinGraph(source)
    tables = [target[name] for name in load_order([t for t in target if t in sources])]
    drafts = [draft for table in tables for draft in _drafts(table, sources[table], graph)]
    drafts += [link for table in target if (link := _link(table, drafts))]
    for draft in drafts:
        _fill_columns(draft, grouped)
    for draft in drafts:
        _make_key(draft, drafts)
    for draft in drafts:
        _fill_references(draft, drafts, graph=graph, target=target)
    steps: dict[str, Step] = {}
    for draft in drafts:
        # A link is of no use unless it finds both its ends.
        if not draft.sources and not all(
            draft.target.columns[reference.columns[0]] in draft.fills
            for reference in draft.target.references
        ):
            continue
        name = draft.target.name
        steps[f"{name} from {draft.base.name}" if name in steps else name] = _step(draft)
    return Plan(steps)


def _drafts(target: Table, sources: dict[Column, list[Placed]], graph: JoinGraph) -> list[_Draft]:
    """One draft, or one for each set of source tables that no key joins."""
    # Tables that fill the key come first, and then those that fill the most.
    votes: dict[Table, int] = {}
    for column, placed in sources.items():
        for table, _ in placed:
            votes[table] = votes.get(table, 0) + 1 + len(sources) * column.element.key
    fed = {t: {c for c, placed in sources.items() if t in dict(placed)} for t in votes}
    # Tables that fill much the same columns, as staff and clients do for people, each add rows.
    stacks: list[list[Table]] = [[]]
    for table in sorted(votes, key=votes.__getitem__, reverse=True):
        shared = (len(fed[table] & fed[other]) for other in stacks[0])
        if max(shared, default=0) > max(1, len(fed[table]) / 2):
            stacks.append([table])
        else:
            stacks[0].append(table)
    drafts: list[_Draft] = []
    for base, tables in (group for stack in stacks for group in graph.groups(stack)):
        own = {c: [each for each in placed if each[0] in tables] for c, placed in sources.items()}
        draft = _Draft(target, base, {column: placed for column, placed in own.items() if placed})
        for table in tables:
            _join(draft, table, graph)
        if drafts:
            draft.question = (
                f"Are the rows of {base.name} to be added to those of {drafts[0].base.name}? If "
                "they describe the same rows, move these columns there and add a join."
            )
        elif base not in tables[:1] and votes[tables[0]] > len(sources):
            draft.question = (
                f"{tables[0].name} gives the key, but there is a row for each of {base.name}. "
                "If that is wrong, change `from` and drop the columns that come from there."
            )
        drafts.append(draft)
    return drafts


def _link(table: Table, drafts: list[_Draft]) -> _Draft | None:
    """A draft for a table that only links two others, if each source row fills both of those."""
    required = {c.name for c in table.columns.values() if c.needs_value}
    required -= {c.name for c in table.columns.values() if c.declaration.fills_itself}
    ends = {reference.table for reference in table.references}
    columns = [name for reference in table.references for name in reference.columns]
    parents = [draft for draft in drafts if draft.target.name in ends]
    if any(draft.target is table for draft in drafts) or set(columns) != required:
        return None
    if len(columns) == len(parents) == len({parent.target for parent in parents}) == 2:
        first, second = parents
        return _Draft(table, first.base, {}) if first.base is second.base else None
    return None


def _join(draft: _Draft, table: Table, graph: JoinGraph) -> None:
    for edge in graph.paths(draft.base)[table]:
        if edge not in draft.edges:
            draft.edges.append(edge)
            if rivals := graph.rivals(edge):
                others = " or ".join(rival.join.on for rival in rivals)
                draft.question = f"Is {edge.parent.name} joined rightly? It could be on {others}."


def _fill_columns(draft: _Draft, grouped: set[Column]) -> None:
    # A key and the reference to it hold the same value, so one of them will do.
    copies = {
        (edge.parent, edge.parent.columns[other]): (edge.table, edge.table.columns[own])
        for edge in draft.edges
        for own, other in zip(edge.reference.columns, edge.reference.referenced, strict=True)
    }
    takers: dict[Placed, list[Column]] = {}
    for column, placed in draft.sources.items():
        placed[:] = [each for each in placed if copies.get(each) not in placed]
        if len(placed) == 1:
            takers.setdefault(placed[0], []).append(column)
    parts: dict[Column, Origin] = {}
    for shared, columns in takers.items():
        if len(columns) > 1:
            parts |= split(draft.origin(*shared), columns, is_group=grouped.issuperset(columns))
    sides = [draft.origin(draft.base, column) for column in draft.base.columns.values()]
    for column, placed in draft.sources.items():
        origins = [parts[column]] if column in parts else [draft.origin(*each) for each in placed]
        if column.declaration.computed:
            continue
        if len(origins) > 1:
            draft.fills[column] = combined(origins, column, draft.target)
        else:
            draft.fills[column] = converted(origins[0], column, draft.target, sides)


def _referrers(draft: _Draft, drafts: list[_Draft]) -> list[_Draft]:
    return [d for d in drafts if any(r.table == draft.target.name for r in d.target.references)]


def _is_repeated(draft: _Draft, referrers: list[_Draft]) -> bool:
    """A flat file repeats its customer on each of that customer's orders."""
    beside = [d for d in referrers if d.base is draft.base and d.target is not draft.target]
    if not beside or any(other.sources for other in beside) or not key_of(draft.base):
        return bool(beside)
    # Of a link's two ends, the genre repeats. Films that have a key and look alike are two films.
    cells = (column.cells for placed in draft.sources.values() for _, column in placed)
    rows = list(zip(*cells, strict=False))
    return 2 * len(set(rows)) <= len(rows)


def _make_key(draft: _Draft, drafts: list[_Draft]) -> None:
    """Give the table new keys if the source has none that fit, and say what stands for a row."""
    target = draft.target
    referrers = _referrers(draft, drafts)
    draft.distinct = _is_repeated(draft, referrers)
    if len(target.primary_key) != 1:
        return
    key = target.columns[target.primary_key[0]]
    if any(reference.columns == (key.name,) for reference in target.references):
        return
    draft.identity = draft.sources.get(key, [])
    can_number = key.type is Type.INTEGER
    if draft.identity:
        has_numbers = all(
            c.element.type in (DataType.INTEGER, DataType.UNKNOWN) for _, c in draft.identity
        )
        is_taken = key.declaration.identity and any(key.cells) and _SURROGATE.search(key.name)
        if not can_number or (has_numbers and not is_taken):
            return
    elif referrers and (can_number or key.type is Type.UUID):
        own = [(draft.base, draft.base.columns[name]) for name in key_of(draft.base)]
        every = list(dict.fromkeys(each for placed in draft.sources.values() for each in placed))
        draft.identity = every if draft.distinct else own
        if not (draft.identity or can_number):
            return
    elif key.declaration.fills_itself or not can_number:
        return
    note = "numbered afresh" + "; references to it get the new keys too" * bool(referrers)
    draft.fills[key] = Fill(f"{NEW_KEY}({draft.key_text(draft.identity)})", note=note)


def _fill_references(
    draft: _Draft, drafts: list[_Draft], *, graph: JoinGraph, target: Tables
) -> None:
    for reference in draft.target.references:
        if len(reference.columns) > 1:
            continue
        column = draft.target.columns[reference.columns[0]]
        parents = [d for d in drafts if d.target.name == reference.table]
        others = [parent for parent in parents if parent.target is not draft.target]
        own = [parent for parent in others if parent.base is draft.base]
        if column in draft.sources:
            _look_up(draft, column, target[reference.table], parents)
        elif len(parents := own or others) == 1 and _is_only(reference, draft.target):
            parent = parents[0]
            reached = all(table in graph.paths(draft.base) for table, _ in parent.identity)
            if parent.identity and reached and reference.referenced == parent.target.primary_key:
                for table, _ in parent.identity:
                    _join(draft, table, graph)
                note = f"stands for a row of {reference.table}"
                draft.fills[column] = Fill(draft.key_text(parent.identity), note=note)


def _is_only(reference: Reference, table: Table) -> bool:
    return sum(other.table == reference.table for other in table.references) == 1


def _look_up(draft: _Draft, column: Column, table: Table, parents: list[_Draft]) -> None:
    """A source may give a row's name or its own old key, where the target wants the row's key."""
    if len(draft.sources[column]) > 1 or len(table.primary_key) != 1:
        return
    origin, key = draft.origin(*draft.sources[column][0]), table.columns[table.primary_key[0]]
    best, most = None, len(respelt(origin.distinct, key.cells))
    for parent in parents:
        if parent.fills.get(key, Fill()).sql.startswith(NEW_KEY):
            draft.fills[column] = origin.text.fill()
        most = max([most, *(len(set(origin.distinct) & set(c.cells)) for _, c in parent.identity)])
    if origin.column.element.type is DataType.INTEGER:
        return
    for other in table.columns.values():
        cells = {
            *other.cells,
            *(cell for p in parents for _, c in p.sources.get(other, ()) for cell in c.cells),
        }
        if (found := len(cells.intersection(origin.distinct))) > most:
            best, most = other, found
    if best:
        draft.fills[column] = replace(origin.text.fill(), lookup=best.element.id)


def _step(draft: _Draft) -> Step:
    names = {quoted(name): name for name in draft.base.columns}
    columns = {}
    for column in draft.target.columns.values():
        if fill := draft.fills.get(column):
            # A column alone needs no quotes.
            columns[column.name] = replace(fill, sql=names.get(fill.sql, fill.sql))
        elif column.needs_value and not column.declaration.fills_itself:
            choices = {value: literal(value) for value in column.permitted[:_MOST_CHOICES]}
            choices |= {"random": "uuid()"} if column.type is Type.UUID else {}
            question = (
                "Required, and nothing fills it. Answer with a column or a constant, "
                f"or {DEFAULT} if a trigger fills it."
            )
            columns[column.name] = Fill(question=question, choices=choices)
    identities = zip(*(column.cells for _, column in draft.identity), strict=False)
    has_gaps = draft.distinct and not all(map(any, identities))
    where = f"{draft.key_text(draft.identity)} IS NOT NULL" if has_gaps else ""
    if is_link := not draft.sources:
        ends = (fill for fill in draft.fills.values() if not fill.sql.startswith(NEW_KEY))
        where = " AND ".join(f"{fill.sql} IS NOT NULL" for fill in ends)
    return Step(
        into=draft.target.name,
        source=draft.base.name if draft.base.element else "",
        columns=columns,
        joins={edge.parent.name: edge.join for edge in draft.edges},
        where=where,
        distinct=draft.distinct or is_link,
        question=draft.question,
    )

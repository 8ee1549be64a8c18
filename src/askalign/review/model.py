"""One review, whatever the screen: a person's steps, each logged at once, and undoing them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from askalign.alignment import Correspondence
from askalign.errors import InputError
from askalign.loop.aligner import Aligner
from askalign.questions import NO_PARTNER, PERSON, Ids, Judgement, Side, Verdict
from askalign.schema import Element, Kind, Relation
from askalign.writers.disclosure import disclosures


class Step(NamedTuple):
    # What it decided, in words.
    summary: str
    pairs: Sequence[Ids]
    take_back: Callable[[], object]


def about(side: Side, id: str) -> Ids:
    """The pair that stands for an element by itself."""
    return (id, NO_PARTNER) if side is Side.SOURCE else (NO_PARTNER, id)


def wording(element: Element, side: Side) -> tuple[str, str]:
    """The question about an element: the words before its title, and those after."""
    if element.kind is not Kind.COLUMN:
        return "What is the match for ", "?"
    return ("Where does ", " go?") if side is Side.SOURCE else ("What fills ", "?")


class Review:
    """A person's answers to a job. `alignment` is always the result of those given so far.

    >>> review = Review(Aligner("examples/crm.csv", "examples/billing.csv", answers=False))
    >>> review.match(("tier", "PlanLevel"), Side.SOURCE)
    >>> review.steps[-1].summary
    'tier = PlanLevel'
    >>> review.undo().pairs, review.confirmed(Side.SOURCE, "tier")
    ([('tier', 'PlanLevel')], {})
    """

    def __init__(self, aligner: Aligner) -> None:
        self.aligner = aligner
        self.steps: list[Step] = []
        self.refresh()

    def refresh(self) -> None:
        """Take up what the aligner has learnt, whether from a step or from a model."""
        self.alignment = self.aligner.alignment()
        # The screen is the user's own, so it shows all values but the hidden ones.
        self.disclosures = disclosures(self.alignment, True, self.aligner.options.hide_values)
        self._said: dict[Ids, Judgement] = {
            (one.source, one.target): one.judgement
            for one in self.alignment.exchanges
            if one.by == PERSON
        }

    def element(self, side: Side, id: str) -> Element:
        schema = self.disclosures[side].schema
        if id not in schema or not schema[id].matchable:
            raise InputError(f"{schema.name} has no column or term {id!r} that can have a partner")
        return schema[id]

    def confirmed(self, side: Side, id: str) -> dict[str, Relation]:
        """The partners that people have given an element."""
        return {
            pair[1 - side]: said.relation
            for pair, said in self._said.items()
            if pair[side] == id and NO_PARTNER not in pair and said.verdict is Verdict.YES
        }

    def is_settled(self, side: Side, id: str) -> bool:
        """Whether a person has said that the element has no partners but the confirmed."""
        said = self._said.get(about(side, id))
        return said is not None and said.verdict is Verdict.YES

    def match(self, pair: Ids, side: Side, relation: Relation = Relation.EXACT) -> None:
        """Give the pair's element on `side` its last partner or, if it was settled, another."""
        own, partner = pair[side], pair[1 - side]
        kept = self.confirmed(side, own)
        if self.is_settled(side, own) and partner not in kept:
            kept = {}
        summary = self._link(pair, relation)
        self.aligner.choose(self.aligner.question(own, side), kept | {partner: relation})
        self._took(summary, [pair])

    def settle(self, side: Side, id: str) -> None:
        """Say that an element has no partner, beyond any that are confirmed."""
        kept, title = self.confirmed(side, id), self.element(side, id).title
        self.aligner.choose(self.aligner.question(id, side), kept)
        self._took(f"{title} has no {'other ' * bool(kept)}match", [about(side, id)])

    def skip(self, side: Side, id: str) -> None:
        """Say nothing of an element, except that it is not to be asked about again."""
        if self.is_settled(side, id):
            raise InputError(f"{self.element(side, id).title} is answered already")
        self.aligner.choose(self.aligner.question(id, side), None)
        self._took(f"skip {self.element(side, id).title}", [about(side, id)])

    def accept(self, links: dict[Ids, Relation]) -> None:
        """Say yes to pairs, as one step. Their elements may still get other partners."""
        summary = self._link(*next(iter(links.items()))) if len(links) == 1 else ""
        self.aligner.decide(Correspondence(*pair, relation=kind) for pair, kind in links.items())
        self._took(summary or f"yes to {len(links):,} pairs", list(links))

    def reject(self, pairs: Sequence[Ids]) -> None:
        """Say no to pairs, as one step."""
        summary = self._titles(pairs[0], " ≠ ") if len(pairs) == 1 else ""
        self.aligner.decide(Correspondence(*pair, match=False) for pair in pairs)
        self._took(summary or f"no to {len(pairs):,} pairs", pairs)

    def reopen(self, pair: Ids) -> None:
        """Take back people's decisions on a pair or an element, whenever they were made."""
        summary = f"reopen {self._titles(pair, ' → ')}"
        # A pair whose element stayed settled would be ruled out, rather than open.
        wholes = [about(side, pair[side]) for side in Side if pair[side] != NO_PARTNER]
        taken_back = [
            said
            for said in self._said
            if said == pair
            or said in wholes
            or (NO_PARTNER in pair and any(said[side] == pair[side] != NO_PARTNER for side in Side))
        ]
        self.aligner.reopen(taken_back)
        self._took(summary, [pair, *taken_back])

    def comment(self, pair: Ids, text: str) -> None:
        """Keep a remark on a pair or an element. An empty one removes it."""
        summary = f"comment on {self._titles(pair, ' → ')}"
        self.aligner.comment(pair, text)
        self._took(summary, [pair])

    def record(self, summary: str, take_back: Callable[[], object]) -> None:
        """Note a step that decides no pair, such as a change to the plan, for `undo`."""
        self.steps.append(Step(summary, (), take_back))

    def undo(self) -> Step:
        """Take back the last step of this review, and return it."""
        if not self.steps:
            raise InputError("there is nothing to undo")
        self.steps[-1].take_back()
        self.refresh()
        return self.steps.pop()

    def _took(self, summary: str, pairs: Sequence[Ids]) -> None:
        self.steps.append(Step(summary, pairs, self.aligner.undo))
        self.refresh()

    def _titles(self, pair: Ids, joint: str) -> str:
        return joint.join(self.element(s, pair[s]).title for s in Side if pair[s] != NO_PARTNER)

    def _link(self, pair: Ids, relation: Relation) -> str:
        if relation is Relation.EXACT:
            return self._titles(pair, " = ")
        return f"{self._titles(pair, ' → ')} ({relation})"

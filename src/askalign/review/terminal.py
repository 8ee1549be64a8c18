"""The review screen: one question at a time, one key for each answer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import typer
from rich.console import Console, Group, RenderableType
from rich.layout import Layout
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from askalign.alignment import Correspondence
from askalign.loop.aligner import Aligner
from askalign.questions import PERSON, PartnerQuestion, Side
from askalign.schema import Element, Kind, Relation
from askalign.text.display import plain
from askalign.writers.disclosure import Disclosure, disclosures

CANDIDATES_SHOWN = 5
# What tells most comes first, since a small screen cuts off the rest.
_TELLING = ("Values", "Value shapes", "Parents", "Part of", "Also called", "Description", "Type")
_ENTER, _ESCAPE, _ERASE = ("\r", "\n"), "\x1b", ("\x7f", "\b")


@dataclass
class Interview:
    """What is on the screen, and what each key does. The aligner logs each answer at once."""

    aligner: Aligner
    remark: str = "Each answer is saved at once, so you can stop whenever you like."
    # Of the link that the next yes makes.
    relation: Relation = Relation.EXACT
    # What is being typed into the search; None when the keys are answers.
    typing: str | None = None
    # The questions answered so far, for undo.
    answered: list[PartnerQuestion] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.show(None)

    def show(self, again: PartnerQuestion | None) -> None:
        """Show the most useful question or, while it has not been settled, the same one again."""
        self.alignment = self.aligner.alignment()
        asked = [again] if again else self.aligner.ask_open()
        self.question = next(
            (self.aligner.question(q.element.id, q.side, candidates=20) for q in asked), None
        )
        self.confirmed: dict[str, Relation] = {}
        self.chances: dict[str, float] = {}
        if question := self.question:
            self.confirmed = {
                pair[:2][1 - question.side]: pair.relation
                for pair in self.alignment
                if pair.decided_by == PERSON and pair[:2][question.side] == question.element.id
            }
            self.chances = {
                e.id: p for e, p in zip(question.candidates, question.probabilities, strict=True)
            }
        self._offer(question.candidates if question else ())

    def _offer(self, candidates: Sequence[Element]) -> None:
        self.candidates = [e for e in candidates if e.id not in self.confirmed][:CANDIDATES_SHOWN]
        self._suggest_relation()

    def _suggest_relation(self) -> None:
        self.relation = Relation.EXACT
        if self.question and self.candidates and self.alignment.relations:
            first = self.question.pair(self.candidates[0].id)
            known = (p.relation for p in self.alignment.alternatives(first[0]) if p[:2] == first)
            self.relation = next(known, Relation.EXACT)

    def press(self, key: str) -> None:
        if self.question and self.typing is not None:
            self._type(self.question, self.typing, key)
        elif key.lower() == "u":
            self._undo()
        elif not (self.question and self._answer(self.question, key.lower())):
            self.remark = "Press one of the keys below."

    def _type(self, question: PartnerQuestion, typed: str, key: str) -> None:
        if key in _ENTER or key == _ESCAPE:
            self.typing = None
            if key == _ESCAPE or not self.candidates:
                self._offer(question.candidates)
            return
        self.typing = typed[:-1] if key in _ERASE else typed + key * key.isprintable()
        self._offer(
            self.aligner.search(self.typing, Side(1 - question.side))
            if self.typing
            else question.candidates
        )

    def _undo(self) -> None:
        if self.answered and self.aligner.undo():
            self.show(question := self.answered.pop())
            self.remark = f"Took back your answer about {question.element.title}."
        else:
            self.remark = "Nothing to undo."

    def _answer(self, question: PartnerQuestion, key: str) -> bool:
        """Whether the key meant anything."""
        picks = {str(number): one for number, one in enumerate(self.candidates, 1)}
        first, title, settled = picks.get("1"), question.element.title, True
        if key == "/":
            self.typing = ""
            return True
        if key == "r" and self.alignment.relations:
            self.relation = [*Relation, Relation.EXACT][list(Relation).index(self.relation) + 1]
            return True
        if pick := picks.get("1" if key == "y" else key):
            self.aligner.choose(question, self.confirmed | {pick.id: self.relation})
            self.remark = f"Saved {title} = {pick.title}."
        elif key in ("n", "+") and first:
            row = Correspondence(*question.pair(first.id), key == "+", relation=self.relation)
            self.aligner.decide([row])
            self.remark, settled = (
                f"Saved {title} = {first.title}: {'yes' if row.match else 'no'}.",
                False,
            )
        elif key == "0":
            self.aligner.choose(question, self.confirmed)
            self.remark = f"Saved that {title} has no {'other ' * bool(self.confirmed)}partner."
        elif key == "s":
            self.aligner.choose(question, None)
            self.remark = f"Skipped {title}."
        else:
            return False
        self.answered.append(question)
        self.show(None if settled else question)
        return True


def interview(aligner: Aligner, console: Console, hide_values: Collection[str] = ()) -> None:
    """Ask until the person quits."""
    state = Interview(aligner)
    with console.screen() as screen:
        while True:
            screen.update(draw(state, disclosures(state.alignment, True, hide_values)))
            try:
                key = typer.getchar()
            except EOFError:
                return
            # A terminal that has gone away gives an empty key.
            if not key or (key.lower() == "q" and state.typing is None):
                return
            state.press(key)


def draw(state: Interview, views: Sequence[Disclosure]) -> Layout:
    """Fills the terminal. Only the two panels give way on a small one."""
    alignment, question = state.alignment, state.question
    title = _text(f"{alignment.source.name} → {alignment.target.name}", "bold")
    errors = (
        f"{alignment.expected_wrong:,.1f} wrong, {alignment.expected_missed:,.1f} missed expected"
    )
    counts = Text.assemble(f"{len(state.answered):,} answered · ", (errors, "bold yellow"))
    done = Text("\n\nNo question is left that is worth your time.", "bold green", justify="center")
    legend = (Text.assemble((key, "bold cyan"), f" {does}") for key, does in _keys(state).items())
    status = (
        _text(state.remark, "dim") if state.typing is None else _text(f"Search: {state.typing}_")
    )
    layout = Layout()
    layout.split_column(
        Layout(_line(title, counts), size=2),
        *(_question(state, question, views) if question else [Layout(done)]),
        Layout(status, size=1),
        Layout(Text("  ").join(legend), size=1),
    )
    return layout


def _keys(state: Interview) -> dict[str, str]:
    if state.typing is not None:
        return {"enter": "keep these", "esc": "back to the suggestions"}
    keys = {}
    if state.candidates:
        more = {"r": "relation"} if state.alignment.relations else {"+": "yes, more"}
        keys = {"y": "yes", "n": "no", **more}
    if (last := len(state.candidates)) > 1:
        keys[f"2-{last}" if last > 2 else "2"] = "pick"
    if state.question:
        keys |= {"/": "search", "0": "none", "s": "skip"}
    return keys | {"u": "undo", "q": "quit"}


def _question(
    state: Interview, question: PartnerQuestion, views: Sequence[Disclosure]
) -> list[Layout]:
    own, other = views[question.side], views[1 - question.side]
    panels = [_panel(own, question.element), *(_panel(other, e) for e in state.candidates[:1])]
    row = Layout()
    row.split_row(*(panels if question.side is Side.SOURCE else panels[::-1]))

    table = Table.grid(
        Column(style="bold cyan"),
        Column(max_width=28, no_wrap=True),
        Column(justify="right", width=4),
        Column(ratio=1, style="dim", no_wrap=True),
        padding=(0, 2),
        expand=True,
    )
    for number, candidate in enumerate(state.candidates, 1):
        hint = "; ".join(fact for _, fact in _facts(other, candidate))
        chance = _percent(state.chances.get(candidate.id, 0))
        table.add_row(str(number), _text(candidate.title), chance, _text(hint))
    title = question.element.title
    asked = f"Where does {title} go?" if question.side is Side.SOURCE else f"What fills {title}?"
    if question.element.kind is not Kind.COLUMN:
        asked = f"What is the match for {title}?"
    relation = f"the target is: {state.relation}" if state.alignment.relations else ""
    confirmed = ", ".join(other.schema[id].title for id in state.confirmed)
    return [
        Layout(_line(_text(asked, "bold"), Text(relation, "bold")), size=1),
        row,
        # Rich draws a placeholder for empty text.
        Layout(_text(f"Already confirmed: {confirmed}" if confirmed else " ", "yellow"), size=1),
        Layout(table if state.candidates else Text("No candidates."), size=CANDIDATES_SHOWN + 1),
    ]


def _panel(side: Disclosure, element: Element) -> Panel:
    table = Table.grid(Column(style="dim"), Column(ratio=1, overflow="fold"), padding=(0, 2))
    table.expand = True
    for heading, fact in _facts(side, element):
        table.add_row(heading, Text(plain(fact)))
    name = Text(plain(element.title), "bold cyan", overflow="fold")
    name.truncate(100, overflow="ellipsis")
    # Two terms can have one label; the end of an IRI tells them apart.
    local = "" if element.kind is Kind.COLUMN else element.id.replace("#", "/").rpartition("/")[2]
    return Panel(
        Group(name, "", table),
        title=_text(side.schema.name, "default"),
        title_align="left",
        subtitle=_text(local),
        subtitle_align="right",
        border_style="bright_black",
    )


def _facts(side: Disclosure, element: Element) -> Iterator[tuple[str, str]]:
    facts = side.facts(element)
    for heading in dict.fromkeys((*_TELLING, *facts)):
        if fact := facts.get(heading):
            yield heading, fact if isinstance(fact, str) else " · ".join(fact)


def _line(left: Text, right: Text) -> RenderableType:
    table = Table.grid(Column(ratio=1, no_wrap=True), Column(), padding=(0, 2), expand=True)
    table.add_row(left, right)
    return table


def _text(text: str, style: str = "") -> Text:
    """One line. Rich would read a plain string as markup."""
    return Text(plain(text), style, no_wrap=True, overflow="ellipsis")


def _percent(probability: float) -> str:
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"

"""The review screen: one question at a time, one key for each answer."""

from collections.abc import Iterator, Sequence

import typer
from rich.console import Console, Group, RenderableType
from rich.layout import Layout
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from askalign.alignment import Alignment, Pair
from askalign.loop.aligner import Aligner
from askalign.questions import PartnerQuestion, Side
from askalign.review.model import Review, wording
from askalign.schema import Element, Kind, Relation
from askalign.text.display import plain
from askalign.writers.disclosure import Disclosure

CANDIDATES_SHOWN = 5
# What tells most comes first, since a small screen cuts off the rest.
_TELLING = ("Values", "Value shapes", "Parents", "Part of", "Also called", "Description", "Type")
_ENTER, _ESCAPE, _ERASE = ("\r", "\n"), "\x1b", ("\x7f", "\b")


class Interview:
    """What is on the screen, and what each key does."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.remark = "Each answer is saved at once, so you can stop whenever you like."
        # What is being typed into the search; None while the keys are answers.
        self.typing: str | None = None
        # The question that each of the review's steps answered.
        self._answered: list[PartnerQuestion] = []
        self.show(None)

    @property
    def alignment(self) -> Alignment:
        return self.review.alignment

    def show(self, again: PartnerQuestion | None) -> None:
        """Show the most useful question or, while it has not been settled, the same one again."""
        aligner = self.review.aligner
        self.question = question = again or next(iter(aligner.ask_open()), None)
        self.confirmed: dict[str, Relation] = {}
        if question:
            id, side = question.element.id, question.side
            self.confirmed = self.review.confirmed(side, id)
            count = CANDIDATES_SHOWN + len(self.confirmed)
            self.question = aligner.question(id, side, candidates=count)
        self._offer(self.question.candidates if self.question else ())

    def pair(self, candidate: Element) -> Pair | None:
        """None for one that was found by search alone."""
        ids = self.question.pair(candidate.id) if self.question else ("", "")
        return next((p for p in self.alignment.alternatives(ids[0]) if p[:2] == ids), None)

    def _offer(self, candidates: Sequence[Element]) -> None:
        self.candidates = [e for e in candidates if e.id not in self.confirmed][:CANDIDATES_SHOWN]
        first = self.pair(self.candidates[0]) if self.candidates else None
        # Of the link that the next yes makes.
        self.relation = first.relation if first else Relation.EXACT

    def press(self, key: str) -> None:
        if self.question and self.typing is not None:
            self._type(self.question, self.typing, key)
        elif key.lower() == "u" and self._answered:
            self.remark = f"Took back: {self.review.undo().summary}."
            self.show(self._answered.pop())
        elif not (self.question and self._answer(self.question, key.lower())):
            self.remark = "Nothing to undo." if key == "u" else "Press one of the keys below."

    def _type(self, question: PartnerQuestion, typed: str, key: str) -> None:
        if key in _ENTER or key == _ESCAPE:
            self.typing = None
            if key == _ESCAPE or not self.candidates:
                self._offer(question.candidates)
            return
        self.typing = typed[:-1] if key in _ERASE else typed + key * key.isprintable()
        found = self.review.aligner.search(self.typing, Side(1 - question.side))
        self._offer(found if self.typing else question.candidates)

    def _answer(self, question: PartnerQuestion, key: str) -> bool:
        """Whether the key meant anything."""
        review, side, id = self.review, question.side, question.element.id
        pairs = {str(n): question.pair(one.id) for n, one in enumerate(self.candidates, 1)}
        match key:
            case "/":
                self.typing = ""
                return True
            case "r" if self.alignment.relations:
                self.relation = [*Relation, Relation.EXACT][list(Relation).index(self.relation) + 1]
                return True
            case _ if pair := pairs.get("1" if key == "y" else key):
                review.match(pair, side, self.relation)
            case "+" if pairs:
                review.accept({pairs["1"]: self.relation})
            case "n" if pairs:
                review.reject([pairs["1"]])
            case "0":
                review.settle(side, id)
            case "s":
                review.skip(side, id)
            case _:
                return False
        self.remark = f"Saved: {review.steps[-1].summary}."
        self._answered.append(question)
        self.show(question if key in "+n" else None)
        return True


def interview(aligner: Aligner, console: Console) -> None:
    """Ask until the person quits."""
    state = Interview(Review(aligner))
    with console.screen() as screen:
        while True:
            screen.update(draw(state))
            try:
                key = typer.getchar()
            except EOFError:
                return
            # A terminal that has gone away gives an empty key.
            if not key or (key.lower() == "q" and state.typing is None):
                return
            state.press(key)


def draw(state: Interview) -> Layout:
    """Fills the terminal. Only the two panels give way on a small one."""
    alignment, question = state.alignment, state.question
    title = _text(f"{alignment.source.name} → {alignment.target.name}", "bold")
    errors = (
        f"{alignment.expected_wrong:,.1f} wrong, {alignment.expected_missed:,.1f} missed expected"
    )
    counts = Text.assemble(f"{len(state.review.steps):,} answered · ", (errors, "bold yellow"))
    done = Text("\n\nNo question is left that is worth your time.", "bold green", justify="center")
    legend = (Text.assemble((key, "bold cyan"), f" {does}") for key, does in _keys(state).items())
    status = (
        _text(state.remark, "dim") if state.typing is None else _text(f"Search: {state.typing}_")
    )
    layout = Layout()
    layout.split_column(
        Layout(_line(title, counts), size=2),
        *(_question(state, question) if question else [Layout(done)]),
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


def _question(state: Interview, question: PartnerQuestion) -> list[Layout]:
    views = state.review.disclosures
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
        chance = _percent(pair.probability if (pair := state.pair(candidate)) else 0)
        table.add_row(str(number), _text(candidate.title), chance, _text(hint))
    asked = question.element.title.join(wording(question.element, question.side))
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

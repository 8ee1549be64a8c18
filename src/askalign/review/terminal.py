"""The review screen: one question at a time, one key for each answer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import typer
from rich.console import Console, Group, RenderableType
from rich.layout import Layout
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from askalign.alignment import Alignment
from askalign.cli.terminal import counted, plain
from askalign.loop.aligner import Aligner
from askalign.questions import PERSON, Question
from askalign.schema import Element, Kind
from askalign.writers.context import Side, sides

_CANDIDATES = 5
_WORDS = {True: "yes", False: "no", None: "unsure"}
# What tells most comes first, since a small screen cuts off the rest.
_TELLING = ("Values", "Value shapes", "Parents", "Part of", "Also called", "Description", "Type")


def interview(aligner: Aligner, console: Console, hide_values: Collection[str] = ()) -> None:
    """Ask until the person quits. The aligner logs each answer as it is told."""
    told: list[Question] = []
    remark = "Each answer is saved at once, so you can stop whenever you like."
    with console.screen() as screen:
        while True:
            alignment = aligner.alignment()
            question = next(iter(aligner.ask(candidates=_CANDIDATES)), None)
            visible = sides(alignment, True, hide_values)
            screen.update(draw(alignment, question, visible, len(told), remark))
            try:
                key = typer.getchar().lower()
            except EOFError:
                return
            # A terminal that has gone away gives an empty key.
            if key in ("q", ""):
                return
            if key == "u" and told:
                aligner.undo(undone := told.pop())
                remark = f"Took back your answer about {undone.element.title}."
            elif question and (said := _meaning(key, question.candidates)):
                told.append(replace(question, candidates=tuple(e for e, _ in said)))
                aligner.tell(told[-1], [answer for _, answer in said])
                first, answer = said[0]
                about = "none of those" if key == "0" else f"{first.title}: {_WORDS[answer]}"
                remark = f"Saved {question.element.title} = {about}."
            else:
                remark = "Nothing to undo." if key == "u" else "Press one of the keys below."


def _meaning(key: str, candidates: Sequence[Element]) -> list[tuple[Element, bool | None]]:
    """A key decides only the pairs that it speaks of. Other rivals stay open."""
    first, *rivals = candidates
    meanings: dict[str, list[tuple[Element, bool | None]]] = {
        "y": [(first, True)],
        "n": [(first, False)],
        "s": [(first, None)],
        "0": [(candidate, False) for candidate in candidates],
        **{str(n): [(rival, True), (first, False)] for n, rival in enumerate(rivals, 2)},
    }
    return meanings.get(key, [])


def draw(
    alignment: Alignment,
    question: Question | None,
    visible: Sequence[Side],
    answered: int,
    remark: str,
) -> Layout:
    """Fills the terminal. Only the two panels give way on a small one."""
    title = _text(f"{alignment.source.name} → {alignment.target.name}", "bold")
    counts = f"{answered:,} answered · {counted(len(alignment), 'pair')} · "
    errors = f"{alignment.expected_errors:,.1f} errors expected"
    done = Text("\n\nNo question is left that is worth your time.", "bold green", justify="center")
    keys = {"y": "yes", "n": "no"} if question else {}
    if question and (last := len(question.candidates)) > 1:
        keys |= {f"2-{last}" if last > 2 else "2": "rival instead", "0": "none of these"}
    keys |= ({"s": "unsure"} if question else {}) | {"u": "undo", "q": "quit"}
    legend = (Text.assemble((key, "bold cyan"), f" {meaning}") for key, meaning in keys.items())
    layout = Layout()
    layout.split_column(
        Layout(_line(title, Text.assemble(counts, (errors, "bold yellow"))), size=2),
        *(_question(alignment, question, visible) if question else [Layout(done)]),
        Layout(_text(remark, "dim"), size=1),
        Layout(Text("  ").join(legend), size=1),
    )
    return layout


def _question(alignment: Alignment, question: Question, visible: Sequence[Side]) -> list[Layout]:
    source, (first, *rivals) = question.element, question.candidates
    chances = {pair.target: pair.probability for pair in alignment.alternatives(source.id)}
    panels = Layout()
    panels.split_row(_panel(visible[0], source), _panel(visible[1], first))

    table = Table.grid(
        Column(style="bold cyan"),
        Column(max_width=28, no_wrap=True),
        Column(justify="right", width=4),
        Column(ratio=1, style="dim", no_wrap=True),
        padding=(0, 2),
        expand=True,
    )
    for number, rival in enumerate(rivals, 2):
        hint = "; ".join(fact for _, fact in _facts(visible[1], rival))
        table.add_row(str(number), _text(rival.title), _percent(chances[rival.id]), _text(hint))
    settled = [
        f"{alignment.source[pair.source].title} = {alignment.target[pair.target].title}"
        for pair in alignment
        if pair.decided_by == PERSON and (pair.source == source.id or pair.target == first.id)
    ]
    # Rich draws a placeholder for empty text.
    warning = f"Already confirmed: {', '.join(settled)}" if settled else " "
    asked = Text("Do these mean the same?", "bold")
    return [
        Layout(_line(asked, Text(f"{_percent(chances[first.id])} likely", "bold")), size=1),
        panels,
        Layout(_text(warning, "yellow"), size=1),
        Layout(_text(f"{'Rivals' if rivals else 'No rivals'} for {source.title}", "bold"), size=1),
        Layout(table, size=_CANDIDATES),
    ]


def _panel(side: Side, element: Element) -> Panel:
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


def _facts(side: Side, element: Element) -> Iterator[tuple[str, str]]:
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

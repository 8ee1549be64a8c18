"""Lines and tables for the terminal."""

import shutil
import sys
from collections.abc import Mapping, Sequence

import typer
lazy from rich.cells import cell_len, set_cell_size

from askalign.text.display import counted, escaped, plain

__all__ = ["counted", "plain", "say", "table"]

_GAP = "  "
_NARROWEST = 12


def say(text: str = "", *, err: bool = False) -> None:
    typer.echo(escaped(text), err=err)


def table(rows: Sequence[Mapping[str, str]], colours: Sequence[str | None] = ()) -> None:
    """Empty columns are left out. On a terminal, the widest are cut to fit; in a pipe, none is."""
    names = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    lines = [names, *([plain(row[name]) for name in names] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if widths and sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - len(_GAP) * (len(widths) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            widths[widths.index(max(widths))] -= 1

    def fitted(cell: str, width: int) -> str:
        cut = cell_len(cell) > width
        return set_cell_size(cell, width - 1) + "…" if cut else set_cell_size(cell, width)

    for number, line in enumerate(lines if names else ()):
        text = _GAP.join(map(fitted, line, widths, strict=False)).rstrip()
        colour = colours[number - 1] if number and colours else None
        typer.secho(text, bold=number == 0, fg=colour)

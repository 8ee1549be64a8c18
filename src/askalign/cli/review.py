"""The command in which a person answers the questions."""

import sys

lazy from rich.console import Console

from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import Asking, Output, Proposing, grouped
from askalign.errors import InputError
lazy from askalign import api
lazy from askalign.cli.summary import show_pairs
lazy from askalign.loop.result import JobResult
lazy from askalign.review.terminal import interview


@grouped
def review(inputs: Inputs, writing: Output, asking: Asking, proposing: Proposing) -> None:
    """Answer the most useful questions yourself, at the keyboard."""
    console = Console()
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or console.is_dumb_terminal:
        raise InputError(
            "review needs a terminal. Without one, write a sheet with `askalign match -o "
            "review.xlsx`, fill it in, and pass it to --known."
        )

    def job() -> JobResult:
        aligner = api.run(*inputs.read(), proposing.matching(), asking.options(writing))
        if not asking.dry_run:
            interview(aligner, console, writing.hide_values or ())
        return aligner.alignment()

    deliver(job, show_pairs, writing, asking, [inputs.source, inputs.target, proposing.background])

"""The command in which a person answers the questions."""

import sys

lazy from rich.console import Console

from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import Output, grouped
from askalign.errors import InputError
from askalign.loop.options import JobOptions
lazy from askalign import api
lazy from askalign.cli.summary import show_pairs
lazy from askalign.loop.result import JobResult
lazy from askalign.review.terminal import interview


@grouped
def review(inputs: Inputs, output: Output, options: JobOptions) -> None:
    """Answer the most useful questions yourself, at the keyboard."""
    console = Console()
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or console.is_dumb_terminal:
        raise InputError(
            "review needs a terminal. Without one, write a sheet with `askalign match -o "
            "review.xlsx`, fill it in, and pass it to --known."
        )

    def job() -> JobResult:
        aligner = api.start(*inputs.read(), **options.given)
        if not options.dry_run:
            interview(aligner, console, options.hide_values)
        return aligner.alignment()

    deliver(job, show_pairs, output=output, options=options, inputs=[inputs.source, inputs.target])

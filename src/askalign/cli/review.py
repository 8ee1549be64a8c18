"""The command in which a person answers the questions."""

import sys
import threading
from contextlib import suppress
from typing import Annotated
lazy import webbrowser

from typer import Option
lazy from rich.console import Console

from askalign.cli.deliver import deliver, write_output
from askalign.cli.inputs import Inputs
from askalign.cli.options import Output, grouped
from askalign.cli.terminal import say
from askalign.errors import InputError
from askalign.loop.options import JobOptions
lazy from askalign import api
lazy from askalign.cli.summary import show_pairs
lazy from askalign.loop.aligner import Aligner
lazy from askalign.loop.result import JobResult
lazy from askalign.review.terminal import interview
lazy from askalign.review.web.application import WebReview
lazy from askalign.review.web.server import Server


@grouped
def review(
    inputs: Inputs,
    output: Output,
    options: JobOptions,
    web: Annotated[bool, Option("--web", help="Review in the browser.")] = False,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="With --web: the port. 0 takes any.")
    ] = 0,
) -> None:
    """Answer the most useful questions yourself, in the terminal or the browser."""
    console = Console()
    if port and not web:
        raise InputError("--port goes with --web")
    if not web and (not (sys.stdin.isatty() and sys.stdout.isatty()) or console.is_dumb_terminal):
        raise InputError(
            "review needs a terminal. Without one, add --web, or write a sheet with `askalign "
            "match -o review.xlsx`, fill it in, and pass it to --known."
        )

    def job() -> JobResult:
        aligner = api.start(*inputs.read(), **options.given)
        if web and not options.dry_run:
            _in_browser(aligner, output, port)
        elif not options.dry_run:
            interview(aligner, console, options.hide_values)
        return aligner.alignment()

    deliver(job, show_pairs, output=output, options=options, inputs=[inputs.source, inputs.target])


def _in_browser(aligner: Aligner, output: Output, port: int) -> None:
    application = WebReview(
        aligner,
        write=lambda alignment, path: write_output(alignment, path, output, aligner.options),
        outputs=output.output or (),
    )
    with Server(application, port) as server, suppress(KeyboardInterrupt):
        say(f"Review at {server.url}", err=True)
        say("Each answer is saved at once. End with Finish on the page, or with Ctrl-C.", err=True)
        # Opening may not return until the browser is closed.
        address = server.single_use_url()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve()

"""The command in which a person answers the questions."""

import sys
import threading
from contextlib import suppress
from dataclasses import replace
from typing import Annotated
lazy import webbrowser

from typer import Option
lazy from rich.console import Console

from askalign.cli.deliver import deliver, protected, write_output
from askalign.cli.inputs import Inputs
from askalign.cli.options import Output, grouped
from askalign.cli.terminal import say
from askalign.errors import InputError
from askalign.loop.options import JobOptions
lazy from askalign import api
lazy from askalign.cli.summary import show_pairs
lazy from askalign.loop.result import JobResult
lazy from askalign.plans.file import is_plan
lazy from askalign.review.model import Review
lazy from askalign.review.plan import PlanReview, plan_path
lazy from askalign.review.terminal import interview
lazy from askalign.review.web.application import WebReview
lazy from askalign.review.web.downloads import is_tabular
lazy from askalign.review.web.server import Server
lazy from askalign.writers import check_output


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

    # SQL is written from the plan as the page left it, and not from a fresh draft.
    scripts = [path for path in output.output or () if web and path.suffix.lower() == ".sql"]
    others = replace(output, output=[path for path in output.output or () if path not in scripts])
    files = [inputs.source, inputs.target]
    for path in scripts:
        check_output(path, inputs=protected(options, files), dialect=output.dialect)

    def job() -> JobResult:
        aligner = api.start(*inputs.read(), **options.given)
        if web and not options.dry_run:
            plans = _in_browser(Review(aligner), inputs, output, port=port)
            for path in scripts:
                plans.write(path, output.dialect)
                say(f"Wrote {path}", err=True)
        elif not options.dry_run:
            interview(aligner, console)
        return aligner.alignment()

    deliver(job, show_pairs, output=others, options=options, inputs=files, source=inputs.files()[0])


def _in_browser(review: Review, inputs: Inputs, output: Output, *, port: int) -> PlanReview:
    """Serve the page until the person ends the review. Returns the plan as they left it."""
    options = review.aligner.options
    named = next(filter(is_plan, output.output or ()), None)
    plans = PlanReview(review, plan_path(review.aligner, named), inputs.files())
    application = WebReview(
        review,
        plans if is_tabular(review.alignment) else None,
        dialect=output.dialect,
        write=lambda alignment, path: write_output(alignment, path, output, options),
        outputs=output.output or (),
    )
    with Server(application, port) as server, suppress(KeyboardInterrupt):
        say(f"Review at {server.url}", err=True)
        say("Each answer is saved at once. End with Finish on the page, or with Ctrl-C.", err=True)
        # Opening may not return until the browser is closed.
        address = server.single_use_url()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve()
    return plans

"""The command line: parse, call the library, print. Commands import the library lazily."""

import gc
import logging
import sys
from typing import Annotated
lazy from importlib import metadata

import typer

from askalign.cli import (
    apply,
    ask,
    batch,
    evaluate,
    inspect,
    match,
    mcp,
    rerank,
    review,
    tell,
    verify,
)
from askalign.cli.terminal import say
from askalign.errors import AskalignError, InputError
from askalign.support.progress import logger

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # The default handler prints local variables, which may hold users' values.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    match.match,
    review.review,
    ask.ask,
    tell.tell,
    mcp.mcp,
    apply.apply,
    verify.verify,
    rerank.rerank,
    evaluate.evaluate,
    inspect.inspect,
    batch.batch,
):
    app.command()(command)


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"askalign {metadata.version('askalign')}")
        raise typer.Exit


@app.callback()
def _askalign(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Align two tables, databases or ontologies, asking only the questions that matter."""


def main() -> None:
    # A job makes millions of small objects and no garbage, so frequent collections only cost time.
    gc.set_threshold(200_000, 50, 50)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        app(prog_name="askalign")
    except AskalignError as error:
        say(f"error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # Python would otherwise search all those objects again on its way out.

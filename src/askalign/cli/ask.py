"""`askalign ask`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from askalign.cli.deliver import protected
from askalign.cli.inputs import Inputs
from askalign.cli.options import grouped, without
from askalign.cli.terminal import counted, say
from askalign.loop.options import JobOptions
lazy from askalign.loop.aligner import Aligner
lazy from askalign.review.chat import Chat
lazy from askalign.writers.files import check_place, replacing

# With a chat model, askalign consults no verifier itself.
VERIFIER_OPTIONS = ("verifier", "budget", "prompt", "base_url", "price", "error_rate", "dry_run")


@without(*VERIFIER_OPTIONS)
@grouped
def ask(
    inputs: Inputs,
    options: JobOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="PROMPT", help="Write the prompt here, not to the screen."
        ),
    ] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Keep the prompt to about this many tokens.")
    ] = None,
) -> None:
    """Write the next questions as a prompt for any chat model. `tell` takes its reply."""
    if output:
        check_place(output, [*protected(options, [inputs.source, inputs.target]), *options.files])
    aligner = Aligner(*inputs.read(), **options.given)
    prompt = Chat(aligner, max_tokens=max_tokens).ask()
    if output:
        # Even with nothing to ask, so that the last prompt cannot be taken for the next.
        with replacing(output) as draft:
            draft.write_text(f"{prompt.text}\n" if prompt else "", encoding="utf-8")
    elif prompt:
        say(prompt.text)
    for schema in (aligner.source, aligner.target):
        for note in schema.notes:
            say(f"note: {schema.name}: {note}", err=True)
    if not prompt:
        say("Nothing is left to ask. `askalign match` gives the result.", err=True)
        return
    say(
        f"{output or 'The prompt'} asks about {counted(prompt.sources, 'source')} and shows "
        f"{counted(prompt.targets, 'target')}. Give it to a chat model, save the reply, and run "
        "`askalign tell` with the same inputs and that file.",
        err=True,
    )

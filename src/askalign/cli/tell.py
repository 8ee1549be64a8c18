"""`askalign tell`"""

import sys
from typing import Annotated

from typer import Argument

from askalign.cli.ask import VERIFIER_OPTIONS
from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import Output, grouped, without
from askalign.cli.terminal import say
from askalign.loop.options import JobOptions
lazy from askalign.cli.summary import show_pairs
lazy from askalign.loop.aligner import Aligner
lazy from askalign.loop.result import JobResult
lazy from askalign.readers.files import Text
lazy from askalign.review.chat import Chat


@without(*VERIFIER_OPTIONS)
@grouped
def tell(
    inputs: Inputs,
    reply: Annotated[
        str, Argument(metavar="REPLY", help="A file with the model's reply, or - to paste it.")
    ],
    output: Output,
    options: JobOptions,
) -> None:
    """Take a chat model's reply to the prompt from `ask`, and give the alignment."""
    text = sys.stdin.buffer.read().decode(errors="replace") if reply == "-" else Text(reply).read()
    left = ""

    def job() -> JobResult:
        nonlocal left
        chat = Chat(Aligner(*inputs.read(), **options.given))
        left = chat.what_is_left(chat.tell(text))
        return chat.aligner.alignment()

    files = [inputs.source, inputs.target, reply]
    deliver(job, show_pairs, output=output, options=options, inputs=files)
    say(left)

"""`askalign verify`"""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import FaceValue, Output, grouped
from askalign.loop.options import JobOptions
lazy from askalign import api
lazy from askalign.cli.summary import (
    show_verdicts,
)
lazy from askalign.loop.result import JobResult


@grouped
def verify(
    inputs: Inputs,
    pairs: Annotated[
        str, Argument(metavar="PAIRS", help="A mapping file, or a Bio-ML candidates file.")
    ],
    output: Output,
    options: JobOptions,
    face_value: FaceValue = False,
    threshold: Annotated[
        float | None, Option(metavar="P", help="Accept only pairs at least this probable.")
    ] = None,
    context: Annotated[
        bool, Option("--context", help="Use the concept prompt, with parents and children.")
    ] = False,
) -> None:
    """Judge given pairs, or audit a mapping."""

    def job() -> JobResult:
        return api.verify(
            *inputs.read(),
            pairs,
            face_value=face_value,
            threshold=threshold,
            context=context,
            **options.given,
        )

    read = [inputs.source, inputs.target, pairs]
    deliver(job, show_verdicts, output=replace(output, all=True), options=options, inputs=read)

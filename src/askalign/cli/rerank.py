"""`askalign rerank`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askalign.cli.deliver import deliver, protected
from askalign.cli.inputs import Inputs
from askalign.cli.options import FaceValue, Output, grouped, without
from askalign.loop.options import MATCHERS_OPTIONS, JobOptions, numbers
lazy from askalign import api
lazy from askalign.alignment import Alignment
lazy from askalign.cli.summary import (
    show_ranking,
)
lazy from askalign.loop.result import JobResult
lazy from askalign.writers import check_table, write_table


@without(*MATCHERS_OPTIONS)
@grouped
def rerank(
    inputs: Inputs,
    output: Output,
    options: JobOptions,
    results: Annotated[
        list[str] | None,
        Argument(metavar="[RESULT]...", help="Mapping files. Without any, the matchers make some."),
    ] = None,
    prior: Annotated[
        str | None, Option(metavar="P,P,...", help="Each result's probability. By default, equal.")
    ] = None,
    rounds: Annotated[int, Option(metavar="N", help="Spend the budget in this many rounds.")] = 4,
    selector: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="greedy, exact, sampled or random. By default exact if quick, else sampled.",
        ),
    ] = None,
    face_value: FaceValue = False,
    accuracy: Annotated[
        float | None, Option(metavar="P", help="At face value, in place of stated confidences.")
    ] = None,
    ranking: Annotated[
        Path | None, Option(metavar="FILE", help="Write each result's probability, best first.")
    ] = None,
) -> None:
    """Rank whole candidate alignments, as Prompt-Matcher does."""
    read = [inputs.source, inputs.target, *(results or ())]
    if ranking:
        check_table(ranking, [*protected(options, read), *(output.output or ())])

    def job() -> JobResult:
        return api.rerank(
            *inputs.read(),
            results or (),
            prior=None if prior is None else numbers("--prior", prior),
            rounds=rounds,
            selector=selector,
            face_value=face_value,
            accuracy=accuracy,
            **options.given,
        )

    def show(alignment: Alignment, output: Output) -> None:
        if ranking:
            rows = [(name, f"{probability:.6g}") for name, probability in alignment.ranking]
            write_table(ranking, ["result", "probability"], rows)
        show_ranking(alignment, output)

    deliver(job, show, output=output, options=options, inputs=read)

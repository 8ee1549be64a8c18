"""`askalign rerank`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import (
    Asking,
    Encoder,
    FaceValue,
    Output,
    grouped,
    numbers,
)
lazy from askalign import api
lazy from askalign.alignment import Alignment
lazy from askalign.cli.summary import (
    show_ranking,
)
lazy from askalign.loop.result import JobResult
lazy from askalign.writers import check_table, write_table


@grouped
def rerank(
    inputs: Inputs,
    writing: Output,
    asking: Asking,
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
    encoder: Encoder = None,
) -> None:
    """Rank whole candidate alignments, as Prompt-Matcher does."""
    read = [inputs.source, inputs.target, *(results or ())]
    if ranking:
        check_table(ranking, [*read, *asking.files, *(writing.output or ())])

    def job() -> JobResult:
        return api.rerank(
            *inputs.read(),
            results or (),
            prior=numbers("--prior", prior),
            rounds=rounds,
            selector=selector,
            face_value=face_value,
            accuracy=accuracy,
            encoder=encoder,
            **asking.options(writing),
        )

    def show(alignment: Alignment, writing: Output) -> None:
        if ranking:
            rows = [(name, f"{probability:.6g}") for name, probability in alignment.ranking]
            write_table(ranking, ["result", "probability"], rows)
        show_ranking(alignment, writing)

    deliver(job, show, writing, asking, read)

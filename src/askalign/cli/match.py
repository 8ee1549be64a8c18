"""`askalign match`"""

from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import (
    Asking,
    Output,
    Proposing,
    grouped,
)
lazy from askalign import api
lazy from askalign.cli.summary import (
    show_pairs,
)
lazy from askalign.loop.result import JobResult


@grouped
def match(
    inputs: Inputs,
    writing: Output,
    asking: Asking,
    proposing: Proposing,
) -> None:
    """Find the alignment of two tables, databases or ontologies."""

    def job() -> JobResult:
        return api.match(*inputs.read(), **vars(proposing), **asking.options(writing))

    deliver(job, show_pairs, writing, asking, [inputs.source, inputs.target, proposing.background])

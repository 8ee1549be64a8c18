"""`askalign match`"""

from askalign.cli.deliver import deliver
from askalign.cli.inputs import Inputs
from askalign.cli.options import Output, grouped
from askalign.loop.options import JobOptions
lazy from askalign import api
lazy from askalign.cli.summary import show_pairs


@grouped
def match(inputs: Inputs, output: Output, options: JobOptions) -> None:
    """Find the alignment of two tables, databases, ontologies or lists of terms."""
    deliver(
        lambda: api.match(*inputs.read(), **options.given),
        show_pairs,
        output=output,
        options=options,
        inputs=[inputs.source, inputs.target],
        source=inputs.files()[0],
    )

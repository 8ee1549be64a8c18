"""From a job's options to its proposer."""

from askalign.loop.options import JobOptions
from askalign.proposals.from_matchers import Matching
from askalign.proposals.proposal import Proposer
from askalign.readers.mappings.mapping_set import MappingSet
from askalign.schema import Schema


def default_proposer(
    options: JobOptions,
    source: Schema,
    target: Schema,
    *,
    only: MappingSet | None = None,
    threshold: float | None = None,
) -> Proposer:
    """The matchers. With `only`, just those pairs are judged; `threshold` fixes the cut-off."""
    return Matching(
        cardinality=options.cardinality,
        background=options.background,
        encoder=options.encoder,
        tune=options.tune,
        only=only,
        threshold=threshold,
    )

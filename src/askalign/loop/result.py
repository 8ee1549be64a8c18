"""What a job returns."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
lazy import polars

from askalign.alignment import Alignment, Pair, Preview, Round
from askalign.loop.answer_log import AnswerLog
from askalign.loop.decisions import Decisions
from askalign.loop.explanation import (
    deciders,
    peoples_exchanges,
    reasons,
    rejections,
    verifiers_exchanges,
)
from askalign.loop.posterior import RELATIONS, Posterior
from askalign.matchers.table_pairs import TablePair, table_pairs
from askalign.questions import Side
from askalign.relations.coherence import Coherence
lazy from askalign.writers import columns, to_html, write


class JobResult(Alignment):
    """An alignment that can also write itself, become a frame and show itself in a notebook."""

    @property
    def table_pairs(self) -> list[TablePair]:
        """Which source tables feed which target tables, likeliest first. Empty for flat files."""
        return table_pairs(self.source, self.target, (pair[:3] for pair in self.candidates))

    def to_frame(self, *, all: bool = False) -> polars.DataFrame:
        """The chosen pairs or, with `all`, every candidate."""
        return polars.DataFrame(columns(self, all=all))

    def write(
        self,
        path: str | os.PathLike[str],
        *,
        all: bool = False,
        share_values: bool = False,
        hide_values: Collection[str] = (),
        dialect: str | None = None,
        author: str | None = None,
        license: str | None = None,
    ) -> None:
        """Write the format that the file's ending names; with `all`, every candidate."""
        write(
            self,
            Path(path),
            all=all,
            share_values=share_values,
            hide_values=hide_values,
            dialect=dialect,
            author=author,
            license=license,
        )

    def _repr_html_(self) -> str:
        return to_html(self)


def result(
    posterior: Posterior,
    *,
    before_people: Posterior,
    coherence: Coherence,
    decisions: Decisions,
    log: AnswerLog,
    rounds: tuple[Round, ...],
    previews: tuple[Preview, ...],
    known: tuple[Path, ...],
) -> JobResult:
    """Decide: the posterior's best alignment, with its reasons and the story of its questions."""
    proposal, belief, states = posterior.proposal, posterior.belief, posterior.states
    order = np.argsort(-belief.log_odds, kind="stable")
    order = order[proposal.in_scope[order]]
    columns = (
        *proposal.ids,
        posterior.probabilities,
        posterior.chosen,
        deciders(posterior),
        np.array(RELATIONS, object)[posterior.relations],
        rejections(posterior, decisions),
    )
    rows = zip(*(column[order].tolist() for column in columns), strict=True)
    # Quicker than calling Pair, which counts when a page waits for every candidate.
    candidates = [tuple.__new__(Pair, row) for row in rows]
    weaken = proposal.relations is not None
    incoherent = _repaired(candidates, coherence, weaken=weaken) if proposal.open_ended else ()
    return JobResult(
        source=proposal.source,
        target=proposal.target,
        candidates=candidates,
        contributions={why: part[order] for why, part in reasons(posterior).items()},
        spending=tuple(state.spending(proposal, belief.log_odds) for state in states),
        rounds=rounds,
        ranking=belief.ranking,
        notes=(
            *(f"{schema.name}: {note}" for schema in proposal.schemas for note in schema.notes),
            *proposal.notes,
            *incoherent,
            *log.notes,
            *(note for state in states for note in state.notes()),
            *decisions.notes(*proposal.schemas),
        ),
        answer_log=log.path if log.records else None,
        previews=previews,
        no_partner=decisions.no_partner(),
        comments=dict(decisions.comments),
        known=known,
        exchanges=(
            *verifiers_exchanges(before_people),
            *peoples_exchanges(before_people, posterior, decisions),
        ),
        expected_unlisted=float(posterior.unlisted[Side.SOURCE].sum()),
        relations=proposal.relations is not None,
    )


def _repaired(candidates: list[Pair], coherence: Coherence, *, weaken: bool) -> Sequence[str]:
    """Drop or weaken the chosen links that make the hierarchies incoherent. Returns notes."""
    chosen = [at for at, pair in enumerate(candidates) if pair.chosen]
    repaired, notes = coherence.repair([candidates[at] for at in chosen], weaken=weaken)
    for at, pair in zip(chosen, repaired, strict=True):
        candidates[at] = pair
    return notes

"""Which open questions to put to a model: which sources, and which targets to show with them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from askalign.inference.ranking.subset_search import binary_entropy
from askalign.loop.posterior import Posterior
from askalign.loop.verifier_state import VerifierState
from askalign.questions import Capacity, OpenQuestion, OpenVerifier, Side, estimate_tokens
from askalign.schema import Kind, LinkType
from askalign.support.arrays import Floats, Ints, Mask

# Where the whole target cannot be shown, a source is asked about only if this many nats are in
# doubt, which is a best candidate between about 2% and 98%.
MIN_DOUBT = 0.1
# It brings along its likeliest candidates, until they hold this share of its chance of a partner.
# After a "none", the next ones gain and may be shown in turn.
CANDIDATE_MASS, MAX_CANDIDATES = 0.9, 12
# The share of the first questions' sources that have a near-certain partner, to judge it by.
CONTROL_SHARE, CONTROL_PROBABILITY, MAX_CONTROLS = 0.1, 0.97, 60


class OpenPlanner:
    """Plans one round. A job that fits in one prompt is asked in one."""

    def __init__(self, posterior: Posterior, state: VerifierState, verifier: OpenVerifier) -> None:
        self._posterior, self._state, self._verifier = posterior, state, verifier
        self._proposal = proposal = posterior.proposal
        self._capacity = verifier.capacity or Capacity()
        self._targets = np.flatnonzero(proposal.singles[Side.TARGET])
        self._unseen = posterior.undecided & proposal.singles[Side.TARGET][proposal.ends[1]]
        self._shown = np.zeros(len(proposal.source), int)
        if state.open.shown:
            seen = state.open.seen(proposal)
            self._unseen[seen.pairs], self._shown = False, seen.shown
        sample = self._question(np.flatnonzero(proposal.singles[Side.SOURCE])[:1], self._targets)
        # Whether every question can show the whole target, with room left for the sources.
        self.whole_target = len(self._targets) <= self._capacity.candidates and (
            self._tokens(sample) <= 0.75 * self._capacity.tokens
        )

    @property
    def has_questions(self) -> bool:
        """Whether anything is worth asking, budget aside."""
        return bool(len(self._sources()))

    def plan(self, budget: float) -> list[OpenQuestion]:
        """The questions about the sources most in doubt, as many as the budget covers."""
        sources = self._sources()
        # Costs need prompts, and grow with the number of sources, so bisect.
        fitting, low, high = list[OpenQuestion](), 0, len(sources)
        count = high
        while low < high:
            questions = list(self._questions(sources[:count]))
            unit = self._state.account.budget.unit
            if sum(self._verifier.open_cost(question, unit) for question in questions) <= budget:
                fitting, low = questions, count
            else:
                high = count - 1
            count = (low + high + 1) // 2
        return fitting

    def _sources(self) -> Ints:
        """The sources worth asking about, most doubtful first."""
        posterior, proposal = self._posterior, self._proposal
        doubt = self._per_source(binary_entropy(posterior.probabilities) * self._unseen)
        doubt += posterior.unlisted[Side.SOURCE]
        wanted = proposal.singles[Side.SOURCE] & ~posterior.complete[Side.SOURCE]
        given_up = self._state.open.given_up(self._verifier.capacity)
        wanted[[proposal.numbers[Side.SOURCE][id] for id in given_up]] = False
        # With the whole target in view a source costs one line, and the prior's confidence on an
        # unfamiliar job is not worth that saving.
        wanted &= self._shown < len(self._targets) if self.whole_target else doubt >= MIN_DOUBT
        ranked = np.flatnonzero(wanted)[
            np.argsort(-(doubt * proposal.frequencies)[wanted], kind="stable")
        ]
        return self._with_controls(ranked)

    def _with_controls(self, ranked: Ints) -> Ints:
        """Mix near-certain sources into the first questions: toss-ups cannot judge a verifier."""
        wanted = MAX_CONTROLS - CONTROL_SHARE * len(self._state.open.shown)
        if self.whole_target or wanted < 1 or not len(ranked):
            return ranked
        certain = self._posterior.probabilities >= CONTROL_PROBABILITY
        controls = np.flatnonzero(self._per_source(certain & self._unseen))
        controls = controls[self._proposal.singles[Side.SOURCE][controls]]
        count = int(min(CONTROL_SHARE * len(ranked), wanted))
        controls = np.random.default_rng(0).permutation(controls)[:count]
        rest = ranked[~np.isin(ranked, controls)]
        places = np.minimum(np.arange(1, len(controls) + 1) * int(1 / CONTROL_SHARE - 1), len(rest))
        return np.insert(rest, places, controls)

    def _per_source(self, values: Floats | Mask) -> Floats:
        return self._proposal.per_element(Side.SOURCE, 1.0 * values)

    def _questions(self, sources: Ints) -> Iterator[OpenQuestion]:
        """Columns go in the schema's order, which keeps a table together; terms by their doubt."""
        if self.whole_target or self._proposal.source.elements[sources[0]].kind is Kind.COLUMN:
            sources = np.sort(sources)
        for part in np.array_split(sources, -(-len(sources) // self._capacity.elements)):
            yield from self._fitted(np.sort(part))

    def _fitted(self, sources: Ints) -> Iterator[OpenQuestion]:
        """One question about the sources or, if that is too large, one about each half."""
        targets = self._targets if self.whole_target else self._relevant_targets(sources)
        question = self._question(sources, targets)
        too_large = (
            len(targets) > self._capacity.candidates
            or self._tokens(question) > self._capacity.tokens
        )
        if too_large and len(sources) > 1:
            for half in np.array_split(sources, 2):
                yield from self._fitted(half)
        elif len(targets):
            yield question

    def _relevant_targets(self, sources: Ints) -> Ints:
        """Each source's likeliest candidates, and while there is room the rest of their tables."""
        proposal, probabilities = self._proposal, self._posterior.probabilities
        # What it named before is shown again, so that it can prefer that to the new candidates.
        pairs = np.flatnonzero(
            (self._unseen | self._posterior.chosen) & np.isin(proposal.ends[0], sources)
        )
        pairs = pairs[np.lexsort((-probabilities[pairs], proposal.ends[0, pairs]))]
        first = np.searchsorted(proposal.ends[0, pairs], proposal.ends[0, pairs])
        mass = probabilities[pairs] * self._unseen[pairs]
        ahead = np.cumsum(mass) - mass
        totals = np.bincount(first, mass)[first]
        likely = ahead - ahead[first] <= CANDIDATE_MASS * totals
        most = min(MAX_CANDIDATES, self._capacity.candidates)
        pairs = pairs[likely & (np.arange(len(pairs)) - first < most)]
        targets = {int(t) for t in proposal.ends[1, pairs] if proposal.singles[Side.TARGET][t]}

        target, numbers = proposal.target, proposal.numbers[Side.TARGET]
        tables: dict[str, float] = {}
        for number, probability in zip(proposal.ends[1, pairs], probabilities[pairs], strict=True):
            if (element := target.elements[number]).kind is Kind.COLUMN:
                for table in element.linked(LinkType.PARENT):
                    tables[table] = tables.get(table, 0) + probability
        for table in sorted(tables, key=tables.__getitem__, reverse=True):
            columns = {numbers[column.id] for column in target.children(target[table])}
            columns = {number for number in columns if proposal.singles[Side.TARGET][number]}
            if len(targets | columns) <= self._capacity.candidates / 2:
                targets |= columns
        return np.array(sorted(targets), int)

    def _question(self, sources: Ints, targets: Ints) -> OpenQuestion:
        source, target = self._proposal.schemas
        empty = OpenQuestion((), (), source, target, self._proposal.relations is not None)
        return replace(
            empty,
            elements=tuple(source.elements[number] for number in sources.tolist()),
            candidates=tuple(target.elements[number] for number in targets.tolist()),
        )

    def _tokens(self, question: OpenQuestion) -> int:
        return estimate_tokens(self._verifier.open_prompt(question))

"""The search for the most informative set of yes/no questions that a budget can buy.

With independent errors, the information in a set of answers is their entropy less the noise
entropy of each. A question's gain only shrinks as others join it, so a fractional knapsack over
the present gains bounds every extension of a set. Sets of one size are handled in batches.
"""

from typing import NamedTuple

import numpy as np

from askalign.support.arrays import Floats, Ints, Mask

# Nats that cannot be told from rounding error.
NOTHING = 1e-12
# The most cells in one set's table of answers (32 MB), and in a batch that stays in the cache.
LARGEST_TABLE = 2**22
_BATCH = 2**17
# What a batch costs however small it is, and what each question in each set costs, in cells.
_BATCH_WORK = 50_000
_QUESTION_WORK = 16


class TooLarge(Exception):
    """The search would pass its bound on work or memory."""


def entropy_terms(probabilities: Floats) -> Floats:
    # Several times quicker than scipy.special.entr, whose logarithm is not vectorised.
    terms: Floats = np.log(np.maximum(probabilities, 1e-300))
    terms *= probabilities
    return np.negative(terms, out=terms)


def binary_entropy(probabilities: Floats) -> Floats:
    return entropy_terms(probabilities) + entropy_terms(1 - probabilities)


def extend(tables: Floats, yes: Floats, *, perfect: bool) -> Floats:
    """Add a question to each table of P(result, answers), indexed [set, result, answers]."""
    sets, results, _ = tables.shape
    said = np.stack([yes, 1 - yes], axis=2)
    tables = (tables[:, :, None, :] * said[:, :, :, None]).reshape(sets, results, -1)
    if perfect and tables.shape[2] > results:
        # Each result allows one list of answers, so the other lists are impossible.
        possible = np.argsort(-tables.sum(axis=1), axis=1)[:, None, :results]
        tables = np.take_along_axis(tables, possible, axis=2)
    return tables


class _Sets(NamedTuple):
    chosen: Ints  # [set, place]
    tables: Floats  # [set, result, answers]
    value: Floats
    spent: Floats
    open: Mask  # [set, question]: those that may still join


class Search:
    """Branch and bound over every set or, if `greedy`, over those that partial enumeration tries.

    `yes` is P(yes | result), indexed [question, result]. Questions of one kind tell the same.
    """

    def __init__(
        self,
        yes: Floats,
        prior: Floats,
        costs: Floats,
        kinds: Ints,
        budget: float,
        *,
        greedy: bool,
        work: float,
    ) -> None:
        self.yes, self.prior, self.costs, self.kinds = yes, prior, costs, kinds
        self.budget, self.greedy, self.work_left = budget, greedy, work
        self.noise = binary_entropy(yes) @ prior
        self.perfect = not self.noise.any()
        self.ceiling = float(entropy_terms(prior).sum())
        self.best: list[int] = []
        self.best_value = 0.0

    def run(self) -> list[int]:
        empty = np.empty((1, 0), np.intp)
        tables = self.prior[None, :, None]
        self._visit(_Sets(empty, tables, np.zeros(1), np.zeros(1), self.costs[None] <= self.budget))
        return self.best

    def _visit(self, sets: _Sets) -> None:
        # One entry for each set and question that may join it: by set, best gain per cost first.
        owner, question = np.nonzero(sets.open)
        gain = self._gains(sets, owner, question)
        order = np.lexsort((-gain / np.maximum(self.costs[question], NOTHING), owner))
        order = order[gain[order] > NOTHING]
        if not len(order):
            return
        owner, question, gain = owner[order], question[order], gain[order]
        cost = self.costs[question]
        value, spent = sets.value[owner] + gain, sets.spent[owner] + cost

        entry = np.arange(len(owner))
        first, end = np.searchsorted(owner, owner), np.searchsorted(owner, owner, side="right")
        costs, gains = np.append(0, cost.cumsum()), np.append(0, gain.cumsum())

        def bound(start: Ints) -> Floats:
            """The most that each entry can lead to, with its set's entries from `start` on."""
            reach = np.minimum(costs[start] + self.budget - spent, costs[end])
            most: Floats = value + np.interp(reach, costs, gains) - gains[start]
            return np.minimum(most, self.ceiling)

        # Where each set's questions stand among the entries; -1 for those not worth keeping.
        place = np.full(sets.open.shape, -1)
        place[owner, question] = entry
        if self.greedy:
            # Every set of up to three is a branch, once. After that only the best entry is.
            hope = bound(first)
            if sets.chosen.shape[1] < 3:
                branches = question > sets.chosen.max(axis=1, initial=-1)[owner]
            else:
                branches = entry == first
        else:
            # A branch takes its entry and passes over those before it. To pass over a question
            # is to pass over the dearer ones of its kind.
            hope = bound(entry + 1)
            cheapest = np.full(sets.open.shape, len(entry))
            np.minimum.at(cheapest, (owner, self.kinds[question]), entry)
            branches = entry == cheapest[owner, self.kinds[question]]
            hopeless = bound(first) <= self.best_value
            place[owner[hopeless], question[hopeless]] = -1

        waiting = entry[branches][np.argsort(-hope[branches], kind="stable")]
        if len(waiting) and value[top := waiting[value[waiting].argmax()]] > self.best_value:
            self.best = [*sets.chosen[owner[top]].tolist(), int(question[top])]
            self.best_value = float(value[top])

        size = max(1, _BATCH // self._cells(2 * sets.tables.shape[2]))
        for start in range(0, len(waiting), size):
            at = waiting[start : start + size]
            at = at[hope[at] > self.best_value + NOTHING]
            if not len(at):
                break
            self._spend(_BATCH_WORK + len(at) * len(self.costs))
            places = place[owner[at]]
            if self.greedy:
                open = (places >= 0) & (places != at[:, None])
            else:
                open = (places > at[:, None]) & (cheapest[owner[at]][:, self.kinds] >= at[:, None])
            open &= spent[at, None] + self.costs <= self.budget
            growing = open.any(axis=1)
            if len(at := at[growing]):
                chosen = np.column_stack([sets.chosen[owner[at]], question[at]])
                tables = extend(
                    sets.tables[owner[at]], self.yes[question[at]], perfect=self.perfect
                )
                self._visit(_Sets(chosen, tables, value[at], spent[at], open[growing]))

    def _gains(self, sets: _Sets, owner: Ints, question: Ints) -> Floats:
        count, _, answers = sets.tables.shape
        if self._cells(answers) > LARGEST_TABLE:
            raise TooLarge
        self._spend(count * self._cells(answers) + len(owner) * (answers + _QUESTION_WORK))
        total = sets.tables.sum(axis=1)
        yes = (self.yes @ sets.tables)[owner, question]
        no = np.maximum(total[owner] - yes, 0)
        after = (entropy_terms(yes) + entropy_terms(no)).sum(axis=1)
        gains: Floats = after - entropy_terms(total).sum(axis=1)[owner] - self.noise[question]
        return gains

    def _cells(self, answers: int) -> int:
        return answers * sum(self.yes.shape)

    def _spend(self, work: float) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise TooLarge

"""Fit the linear scorer, which judges terms.

The model is a conditional random field over matchings, fitted by maximum likelihood: the gradient
is the reference's sum of each measure less its expectation under the belief. Weights of evidence
cannot be negative, and each situation's are drawn toward their common mean.
"""

from pathlib import Path

import numpy as np
from scipy.special import expit

from askalign.inference.matching.marginals import competition
from askalign.matchers.candidates import Estimate
from askalign.matchers.features import BASE_RATE, flattened, in_context
from askalign.matchers.scoring.linear import (
    MOST_SHARING,
    SHARING,
    SITUATIONS,
    crowding,
    situations_of,
)
from askalign.writers import write_table
from benchmarks.examples import Example

# What is known without the suites, which have few such pairs: the least weights of contradictions.
# They are raised after the fit, which would otherwise raise other weights to make up for them.
LEAST_WEIGHTS = {"opposite words": 7, "matched ancestors are disjoint": 7}
# A small job cannot show that a qualifier is idle there, or that a loose synonym is to be trusted.
LEAST_WEIGHTS_IN = {"few classes": {"added modifier": 6, "same exact name elsewhere": 5}}
# Penalties on the squares of a weight's distance from its mean over situations, and from zero.
TOWARD_MEAN, TOWARD_ZERO = 3.0, 0.5
STEPS = 16


class Design:
    """Many examples' measures as one matrix, and their graphs as one."""

    def __init__(self, found, evidence, signs, keep):
        self.measures = list(
            dict.fromkeys((kind, name) for e in evidence for kind in e for name in e[kind])
        )
        self.measures.sort(key=lambda measure: list(evidence[0]).index(measure[0]))
        self.signs = [(SHARING, name) for name in signs[0]]
        self.x = np.vstack(
            [
                np.column_stack(
                    [e[k][n][kept] if n in e[k] else np.zeros(kept.sum()) for k, n in self.measures]
                )
                for e, kept in zip(evidence, keep, strict=True)
            ],
            dtype=np.float32,
        )
        parts = [(e, e.candidates, kept) for e, kept in zip(found, keep, strict=True)]
        offsets = np.cumsum([0] + [len(c.index) for _, c, _ in parts])
        self.ends = np.hstack(
            [c.ends[:, k] + o for (_, c, k), o in zip(parts, offsets, strict=False)]
        )
        self.truth = np.concatenate([e.truth[kept] for e, _, kept in parts]).astype(float)
        self.situations = np.concatenate(
            [situations_of(e.candidates)[kept] for e, _, kept in parts]
        )
        self.example = np.repeat(np.arange(len(found)), [kept.sum() for kept in keep])
        # The same, with a row for each element.
        sides = [[len(side) for side in c.index.sides] for _, c, _ in parts]
        self.z = np.vstack(
            [
                np.repeat(np.column_stack(list(s.values())), n, 0)
                for s, n in zip(signs, sides, strict=True)
            ]
        )
        self.owner = np.repeat(np.arange(len(found)), np.diff(offsets))
        self.usual = np.array(
            [np.bincount(situations_of(e.candidates)).argmax() for e, _, _ in parts]
        )[self.owner]

    def believe(self, weights):
        """Each pair's own log-odds, its marginal log-odds, and each element's sharing."""
        split = len(self.measures)
        own = (self.x @ weights[:, :split].T.astype(np.float32))[
            np.arange(len(self.x)), self.situations
        ]
        own = own.astype(float)
        sharing = MOST_SHARING * expit((self.z * weights[self.usual, split:]).sum(axis=1))
        return own, own + competition(self.ends, own, sharing), sharing

    def _extra_partners(self, own, marginal, sharing):
        """Each element's expected partners beyond the first, given the rest of the graph."""
        count, expected = len(sharing), expit(marginal)

        def total(values):
            return np.bincount(self.ends.ravel(), values.ravel(), count)

        # Find the odds that each pair brings to an element from the marginals that result.
        odds, share = np.exp(np.minimum(marginal, 16)), sharing[self.ends]
        brought = np.tile(np.exp(np.minimum(own, 16)), (2, 1))
        for _ in range(8):
            terms = np.log1p(share * brought)
            rivals = np.expm1(np.clip(total(terms)[self.ends] - terms, 0, 300))
            brought = np.sqrt(brought * odds * (share + rivals) / (share * (1 + rivals)))
        some = np.expm1(np.minimum(total(np.log1p(share * brought)), 300)) / sharing
        partners = total(np.tile(expected, 2))
        return np.maximum(partners - some / (1 + some), 0)

    def fit(self, example_weights, start=None, steps=STEPS):
        split, width = len(self.measures), len(self.measures) + len(self.signs)
        count = len(SITUATIONS)
        free = np.array([kind in (BASE_RATE, SHARING) for kind, _ in self.measures + self.signs])
        constant = np.array([name.startswith("any ") for _, name in self.measures + self.signs])
        apart = np.eye(count) - 1 / count
        penalty = np.kron(apart, np.diag(np.where(constant, 0.1, TOWARD_MEAN)))
        penalty += np.kron(np.eye(count), np.diag(np.where(constant, 0.01, TOWARD_ZERO)))
        lower = np.tile(np.where(free, -np.inf, 0), count)
        weights = np.tile(-3.0 * constant, (count, 1)) if start is None else start.copy()
        mass, element_mass = example_weights[self.example], example_weights[self.owner]
        true_partners = np.bincount(self.ends.ravel(), np.tile(self.truth, 2), len(self.z))

        for _ in range(steps):
            own, marginal, sharing = self.believe(weights)
            expected, extra = expit(marginal), self._extra_partners(own, marginal, sharing)
            true_extra = np.maximum(true_partners - 1, 0)
            room = 1 - sharing / MOST_SHARING
            gradient, curvature = -penalty @ weights.ravel(), penalty.copy()
            for situation in range(count):
                for x, rows, error, spread, at in (
                    (
                        self.x,
                        self.situations,
                        mass * (self.truth - expected),
                        mass * expected * (1 - expected),
                        slice(0, split),
                    ),
                    (
                        self.z,
                        self.usual,
                        element_mass * (true_extra - extra) * room,
                        element_mass * (extra + true_extra) * room,
                        slice(split, width),
                    ),
                ):
                    rows = (rows == situation) & (np.abs(error) + spread > 1e-7)
                    at = slice(situation * width + at.start, situation * width + at.stop)
                    part = x[rows].astype(float)
                    gradient[at] += part.T @ error[rows]
                    curvature[at, at] += part.T * (spread + 0.1 * np.abs(error))[rows] @ part
            step = bounded_step(curvature, gradient, lower - weights.ravel())
            weights += step.reshape(count, width)
        return weights

    def rows(self, number, weights):
        least = [LEAST_WEIGHTS | LEAST_WEIGHTS_IN.get(situation, {}) for situation in SITUATIONS]
        for (kind, name), row in zip(self.measures + self.signs, weights.T, strict=True):
            row = np.maximum(row, [known.get(name, -np.inf) for known in least])
            yield [str(number), kind, name, *(f"{round(weight, 3) + 0:g}" for weight in row)]


def bounded_step(curvature, gradient, least):
    """The Newton step, with each weight that would pass its bound held at it."""
    held = (least >= 0) & (gradient <= 0)
    while True:
        step = np.where(held, least, 0)
        rest = gradient - curvature @ step
        step[~held] = np.linalg.solve(curvature[np.ix_(~held, ~held)], rest[~held])
        if (step >= least).all():
            return step
        held |= step < least


def write_weights(found: list[Example], files: dict[Path, tuple[str, ...]]) -> None:
    """Each file is fitted without its families, starting from the first file's weights."""
    evidence = [e.evidence for e in found]
    signs = [crowding(e.candidates, None) for e in found]
    everything = Design(found, evidence, signs, [np.ones(len(e.truth), bool) for e in found])
    cuts = np.cumsum([len(e.truth) for e in found])[:-1]
    all_weights = np.array([e.weight for e in found])
    first = everything.fit(all_weights, steps=10)
    # Hopeless pairs add nothing to a gradient, and most of the time.
    own, marginal, _ = everything.believe(first)
    keep = np.split((own > -3) | (marginal > -7) | (everything.truth > 0), cuts)
    early, second = Design(found, evidence, signs, keep), None

    for file, families in files.items():
        weights = all_weights * [e.case.family not in families for e in found]
        fitted = early.fit(weights, first, 6)
        own, marginal, _ = everything.believe(fitted)
        context = [
            in_context(e.evidence, e.candidates, Estimate(o, expit(m), flattened(e.evidence)))
            for e, o, m in zip(found, np.split(own, cuts), np.split(marginal, cuts), strict=True)
        ]
        crowds = [
            crowding(e.candidates, o) for e, o in zip(found, np.split(own, cuts), strict=True)
        ]
        late = Design(found, context, crowds, keep)
        refitted = late.fit(weights, second, STEPS if second is None else 6)
        if second is None:
            first, second = fitted, refitted
        write_table(
            file,
            ["pass", "kind", "measure", *SITUATIONS],
            [*early.rows(1, fitted), *late.rows(2, refitted)],
        )

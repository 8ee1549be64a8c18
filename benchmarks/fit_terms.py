"""Fit the link model.

A source's candidates and "no link" share one softmax. Its scores are the mean of a weighted sum
and of boosted trees, fitted apart: the sum carries over to other kinds of list, and the trees learn
when to leave a good name alone. The relation is a softmax of its own, fitted on true links.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
lazy import lightgbm

from askalign.matchers.ends import NO_PAIRS
from askalign.matchers.features import BASE_RATE
from askalign.matchers.scoring.boosted import Stage
from askalign.relations.arrays import ranks, shares
from askalign.relations.candidates import TermCandidates
from askalign.relations.evidence import term_evidence
from askalign.relations.model import LinkModel, feature_rows
from askalign.relations.profiles import TermProfiles
from askalign.schema import Relation
from benchmarks.fit_boosted import converted
from benchmarks.term_lists import Job

TREES, TREE_SHARE = 200, 0.6
BOOSTING = {
    "learning_rate": 0.1,
    "num_leaves": 10,
    "feature_fraction": 0.4,
    "min_sum_hessian_in_leaf": 12,
    "lambda_l2": 20,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
# Each curated case weighs as much as this many sources, whatever its size.
JOB_WEIGHT = 1000
RIDGE, RELATION_RIDGE = 60, 100
# Past this rank in likeness, one false pair stands for several.
ALL_KEPT, ONE_FOR = 25, 6
# Curated cases have few links to narrower terms, so the children of exact links make up for them.
# Those that only add a qualifier weigh more: curators often let them pass as exact.
IMPLIED_WEIGHT, QUALIFIED_WEIGHT = 0.25, 2
RELATION_FEATURES = [
    *("likeness of the source's likest", "likeness beside the source's likest"),
    *("meaning of closest names", "meaning of labels", "same name", "same label"),
    *("residual target", "target's label entailed"),
    *(
        side + feature
        for side in ("source", "target")
        for feature in (
            *("'s name explained", "'s label explained", " explained in context"),
            *(
                "'s worst word",
                "'s words left over",
                "'s length",
            ),
            *(" only adds qualifiers", " only adds alternatives", " lists several"),
        )
    ),
]


@dataclass(frozen=True)
class Example:
    """A sample of the candidates of a job's covered sources."""

    # Each feature's reason.
    reasons: dict[str, str]
    features: np.ndarray
    sources: np.ndarray
    # The number of each true link's relation, and -1 for the rest.
    relations: np.ndarray
    # The same for the pairs whose relation follows from an exact link: its target's children.
    implied: np.ndarray
    # Added to the log-odds, to make up for the sampling.
    offsets: np.ndarray
    weights: np.ndarray


def example(job: Job, encoder_for) -> Example:
    profiles = TermProfiles(job.source, job.target, encoder_for)
    candidates = TermCandidates.retrieve(profiles, NO_PAIRS)
    evidence, ends = term_evidence(candidates), candidates.ends
    numbers = {pair: list(Relation).index(relation) for pair, relation in job.links.items()}
    relations = np.array([numbers.get(pair, -1) for pair in profiles.index.ids(ends)])
    covered = {profiles.index.numbers[0][id] for id, _ in job.links}
    numbers = {pair: list(Relation).index(relation) for pair, relation in _implied(job)}
    implied = np.array([numbers.get(pair, -1) for pair in profiles.index.ids(ends)])
    sure = (ranks(candidates.likeness, ends[0]) < ALL_KEPT) | (relations >= 0)
    sampled = np.random.default_rng(0).random(len(sure)) < 1 / ONE_FOR
    kept = (sure | sampled) & np.isin(ends[0], list(covered))
    reasons = {name: why for why, features in evidence.items() for name in features}
    return Example(
        reasons=reasons,
        features=feature_rows(evidence, list(reasons)).T[kept],
        sources=np.unique(ends[0, kept], return_inverse=True)[1],
        relations=relations[kept],
        implied=implied[kept],
        offsets=np.log(ONE_FOR) * ~sure[kept],
        weights=np.full(kept.sum(), JOB_WEIGHT * job.weight / len(covered)),
    )


def _implied(job: Job):
    for (source, target), relation in job.links.items():
        if target and relation is Relation.EXACT:
            for child in job.target.children(job.target[target]):
                yield (source, child.id), Relation.NARROWER


def fit(examples: list[Example]) -> LinkModel:
    reasons = examples[0].reasons
    x, relations, implied, offsets, mass = (
        np.concatenate([getattr(example, name) for example in examples])
        for name in ("features", "relations", "implied", "offsets", "weights")
    )
    firsts = np.cumsum([0, *(example.sources[-1] + 1 for example in examples)])
    sources = np.concatenate(
        [e.sources + first for e, first in zip(examples, firsts, strict=False)]
    )
    true = relations >= 0

    def loss(scores):
        """Any of a source's true links will do. Returns the loss, and its two derivatives."""
        p = shares(scores + offsets, sources)
        right, linked = np.bincount(sources, p * true), np.bincount(sources, true) > 0
        chance = np.where(linked, right, 1 - np.bincount(sources, p)).clip(1e-12)[sources]
        total = (mass * -np.log(chance) / np.bincount(sources)[sources]).sum()
        return total, mass * (p - p * true / chance), mass * p * (1 - p) + 1e-9

    weights = _linear(x, lambda scores: loss(scores[:, 0])[:2], RIDGE, outputs=1)[:, 0]
    start = -3.0
    settings = BOOSTING | {"objective": lambda scores, _: loss(scores + start)[1:]}
    grown = lightgbm.train(settings, lightgbm.Dataset(x, true, params=BOOSTING), TREES)
    names = list(dict.fromkeys(reasons.values()))
    accounts = np.array([names.index(reason) for reason in reasons.values()])
    roots = [tree["tree_structure"] for tree in grown.dump_model()["tree_info"]]
    trees = converted(roots, accounts, base=names.index(BASE_RATE))
    trees.values[:] *= TREE_SHARE
    weights *= 1 - TREE_SHARE
    link = Stage(
        features=list(reasons),
        reasons=names,
        weights=(weights[:-1, None] * np.eye(len(names))[accounts]).astype(np.float32),
        intercept=float(weights[-1] + TREE_SHARE * start),
        trees=trees,
    )
    used = [list(reasons).index(name) for name in RELATION_FEATURES]
    # A source counts once, however many links it has.
    each = np.zeros(len(x))
    children = (implied >= 0) & ~true
    qualified = children & (x[:, list(reasons).index("target only adds qualifiers")] > 0)
    for labelled, weight in (true, 1), (children, IMPLIED_WEIGHT), (qualified, QUALIFIED_WEIGHT):
        each += labelled * weight * mass / np.bincount(sources, labelled).clip(1)[sources]
    known, relations = each > 0, np.where(true, relations, implied)
    relation_weights = _relations(x[known][:, used], relations[known], each[known])
    return LinkModel(link, RELATION_FEATURES, relation_weights)


def _relations(x, relations, mass):
    wanted = np.eye(len(Relation))[relations]

    def loss(scores):
        p = softmax(scores, axis=1)
        return mass @ -np.log((p * wanted).sum(axis=1)), mass[:, None] * (p - wanted)

    return _linear(x, loss, RELATION_RIDGE, outputs=len(Relation))


def _linear(x, loss, ridge, *, outputs):
    """Weights, with the intercepts last. `loss` gives its value and gradient for the scores."""
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-3
    x = np.c_[(x - mean) / spread, np.ones(len(x), np.float32)]
    penalty = np.r_[np.full(len(mean), ridge), 0][:, None]

    def objective(flat):
        weights = flat.reshape(-1, outputs)
        value, gradient = loss((x @ weights.astype(np.float32)).astype(float))
        gradient = x.T @ gradient.reshape(-1, outputs).astype(np.float32) + penalty * weights
        return value + (penalty * weights**2).sum() / 2, gradient.ravel()

    start = np.zeros(x.shape[1] * outputs)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    weights = found.x.reshape(-1, outputs)
    scaled = weights[:-1] / spread[:, None]
    return np.vstack([scaled, weights[-1] - mean @ scaled])

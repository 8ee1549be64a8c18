"""Fit the boosted scorer, which judges columns.

Each stage is a logistic regression and then LightGBM's trees, both on what the earlier stages
left. More of any evidence can only raise a pair's odds; circumstances may count either way.
"""

import numpy as np
from scipy.special import expit
lazy import lightgbm

from askalign.matchers.features import BASE_RATE
from askalign.matchers.scoring.boosted import (
    HOPELESS,
    BoostedScorer,
    Stage,
    feature_matrix,
    with_estimate,
)
from askalign.matchers.scoring.trees import MAX_LEAVES, Trees
from benchmarks.examples import Example
from benchmarks.fit_linear import bounded_step

TREES_PER_STAGE = (0, 300)
BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 10,
    "max_depth": 5,
    "extra_trees": True,
    "lambda_l2": 3,
    "feature_fraction": 0.25,
    "min_sum_hessian_in_leaf": 1,
    "max_bin": 31,
    "bin_construct_sample_cnt": 10_000,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
# What is known without the suites, which have few such pairs.
LEAST_WEIGHTS = {
    "vague names, other values": 3.5,
    "opposite words": 1.5,
    "only a number in common": 1.5,
}
# Penalties on the squares of the weights of evidence, and of circumstances.
RIDGE, CIRCUMSTANCE_RIDGE = 3.0, 9.0
# Plainly false pairs are most of the rows and teach little. A false pair is sampled with this
# many times its probability, or else with the least chance, and weighted to make up for it.
SAMPLING, LEAST_SAMPLED = 30, 0.01


def fit_boosted(examples: list[Example]) -> BoostedScorer:
    rng, stages = np.random.default_rng(0), []
    log_odds = [np.zeros(len(example.truth)) for example in examples]
    evidence = [example.evidence for example in examples]
    # Until there is an estimate, likeness of meaning stands in for one.
    guesses = [10 * e["meaning"]["meaning of all names"] - 11 for e in evidence]
    for trees in TREES_PER_STAGE:
        if stages:
            for known, own in zip(evidence, log_odds, strict=True):
                live = np.flatnonzero(own > HOPELESS)
                own[live] += stages[-1](feature_matrix(known, stages[-1].features, live)).sum(1)
            guesses = log_odds
            evidence = [
                with_estimate(example.evidence, example.candidates, own)
                for example, own in zip(examples, log_odds, strict=True)
            ]
        reasons = {name: why for known in evidence for why in known for name in known[why]}
        rows = []
        for example, known, own, guess in zip(examples, evidence, log_odds, guesses, strict=True):
            chance = np.where(example.truth, 1, np.clip(SAMPLING * expit(guess), LEAST_SAMPLED, 1))
            at = np.flatnonzero((rng.random(len(own)) < chance) & example.judged & (own > HOPELESS))
            x = feature_matrix(known, reasons, at).T
            rows.append((x, example.truth[at], example.weight / chance[at], own[at]))
        stages.append(_stage(reasons, trees, *map(np.concatenate, zip(*rows, strict=True))))
    return BoostedScorer(stages)


def _stage(reasons, count, x, truth, mass, offset) -> Stage:
    names = list(dict.fromkeys(reasons.values()))
    accounts = np.array([names.index(reason) for reason in reasons.values()])
    free = accounts == names.index(BASE_RATE)
    # Only the last stage is held to them, or the next would make up for it.
    known = [LEAST_WEIGHTS.get(name, 0) * (count > 0) for name in reasons]
    least = np.where(free, -np.inf, known)
    weights, intercept = _logistic(x, truth, mass=mass, offset=offset, least=least)
    roots = []
    if count:
        settings = BOOSTING | {"monotone_constraints": (~free).astype(int).tolist()}
        start = offset + x @ weights + intercept
        data = lightgbm.Dataset(x, truth, weight=mass, init_score=start, params=settings)
        trees = lightgbm.train(settings, data, count).dump_model()["tree_info"]
        roots = [tree["tree_structure"] for tree in trees]
    return Stage(
        features=list(reasons),
        reasons=names,
        weights=(weights[:, None] * np.eye(len(names))[accounts]).astype(np.float32),
        intercept=intercept,
        trees=converted(roots, accounts, base=names.index(BASE_RATE)),
    )


def _logistic(x, truth, *, mass, offset, least):
    """Weights and an intercept, by Newton's method. No weight falls below its least."""
    x, least = np.c_[x, np.ones(len(x), np.float32)], np.r_[least, -np.inf]
    ridge, weights = np.where(least < 0, CIRCUMSTANCE_RIDGE, RIDGE), np.maximum(least, 0)
    ridge[-1], weights[-1] = 0.01, 0 if offset.any() else -4

    def loss(weights):
        log_odds = offset + x @ weights.astype(np.float32)
        return mass @ (np.logaddexp(0, log_odds) - truth * log_odds) + ridge @ weights**2 / 2

    for _ in range(20):
        expected, before = expit(offset + x @ weights.astype(np.float32)), loss(weights)
        gradient = (mass * (truth - expected)).astype(np.float32) @ x - ridge * weights
        scaled = x * np.sqrt(mass * expected * (1 - expected)).astype(np.float32)[:, None]
        curvature = scaled.T @ scaled + np.diag(ridge)
        step = bounded_step(curvature, gradient, least - weights)
        while (after := loss(weights + step)) > before + 1e-3:
            step /= 2
        weights += step
        if before - after < 0.5:
            break
    return weights[:-1], float(weights[-1])


def converted(roots: list[dict], accounts: np.ndarray, *, base: int) -> Trees:
    """LightGBM's trees. On the way to a leaf, each split's change of value is credited to its
    feature's account (Saabas's method), and the root's value to the account `base`."""
    splits = len(roots), MAX_LEAVES - 1
    features, thresholds = np.zeros(splits, np.int32), np.full(splits, np.inf, np.float32)
    left_leaves = np.zeros(splits, np.uint16)
    values = np.zeros((len(roots), MAX_LEAVES, accounts.max() + 1), np.float32)

    def walk(tree, node, first_leaf, credits, account):
        """Fill in a subtree, and return the number of the leaf after its last."""
        credits = credits.copy()
        credits[account] += node.get("leaf_value", node.get("internal_value")) - credits.sum()
        if "leaf_value" in node:
            values[tree, first_leaf] = credits
            return first_leaf + 1
        split, feature = (tree, node["split_index"]), node["split_feature"]
        middle = walk(tree, node["left_child"], first_leaf, credits, accounts[feature])
        features[split], thresholds[split] = feature, node["threshold"]
        left_leaves[split] = (1 << middle) - (1 << first_leaf)
        return walk(tree, node["right_child"], middle, credits, accounts[feature])

    for tree, root in enumerate(roots):
        walk(tree, root, 0, np.zeros(values.shape[2]), base)
    used = max(np.isfinite(thresholds).sum(axis=1), default=0)
    return Trees(features[:, :used], thresholds[:, :used], left_leaves[:, :used], values)

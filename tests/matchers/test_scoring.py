"""The trees and the inversion of competition, against plain references."""

import lightgbm
import numpy as np
import pytest
from scipy.special import expit, logit

from askalign.inference.matching.belief import MatchingBelief
from askalign.matchers.candidates import Candidates
from askalign.matchers.features import direct_evidence, flattened
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.retrieval import retrieve
from askalign.matchers.scoring.boosted import BoostedScorer, before_competition
from askalign.matchers.scoring.fitted import FittedScorer
from askalign.readers import read_schema
from benchmarks.fit_boosted import converted


def test_trees_give_what_lightgbm_predicts_and_credit_the_features_that_matter():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 4)).astype(np.float32)
    settings = {"num_leaves": 16, "verbose": -1, "num_threads": 1, "learning_rate": 0.2}
    model = lightgbm.train(settings, lightgbm.Dataset(x, 5 + 2 * x[:, 0] + np.abs(x[:, 1])), 40)
    roots = [tree["tree_structure"] for tree in model.dump_model()["tree_info"]]
    parts = converted(roots, np.array([1, 2, 3, 3]), base=0)(x.T)
    assert parts.sum(axis=1) == pytest.approx(model.predict(x), abs=1e-4)
    assert np.corrcoef(parts[:, 1], x[:, 0])[0, 1] > 0.98
    assert np.corrcoef(parts[:, 2], np.abs(x[:, 1]))[0, 1] > 0.95
    assert parts[:, 0].std() < 1e-4
    assert parts[:, 3].std() < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_competition_gives_back_the_marginals(seed):
    rng = np.random.default_rng(seed)
    ends = np.stack(np.divmod(np.arange(48), 8)) + np.array([[0], [6]])
    wanted, sharing = expit(rng.normal(-3, 2.5, 48)), np.full(14, 0.15)
    belief = MatchingBelief(ends, before_competition(ends, logit(wanted), sharing), sharing)
    assert belief.probabilities == pytest.approx(wanted, abs=0.02)


def test_the_shipped_scorer_was_fitted_on_todays_features(tables, tmp_path):
    profiles = Profiles.of(ElementIndex(*map(read_schema, tables[:2])))
    candidates = Candidates(profiles, retrieve(profiles))
    scorer = BoostedScorer.load(FittedScorer.columns)
    assert flattened(direct_evidence(candidates)).keys() <= set(scorer.stages[0].features)
    scorer.save(tmp_path / "copy.npz")
    copy = BoostedScorer.load(tmp_path / "copy.npz")
    assert copy(candidates).log_odds.tolist() == scorer(candidates).log_odds.tolist()

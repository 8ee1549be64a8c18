"""The fitted weights: which target is a source's best link, and by which relation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import softmax

from askalign.matchers.features import Evidence, flattened
from askalign.matchers.scoring.boosted import Stage
from askalign.matchers.scoring.trees import Trees
from askalign.support.arrays import Floats

SHIPPED = Path(__file__).with_name("model.npz")


@dataclass(frozen=True, eq=False)
class LinkModel:
    """Written by `python -m benchmarks terms-fit`."""

    # Gives the log-odds of a pair against its source's having no link.
    link: Stage
    relation_features: Sequence[str]
    # Indexed [feature, relation], with the intercepts last.
    relation_weights: Floats

    def contributions(self, evidence: Evidence) -> dict[str, Floats]:
        """Each reason's part of each pair's log-odds."""
        parts = self.link(feature_rows(evidence, self.link.features)).astype(float)
        return dict(zip(self.link.reasons, parts.T, strict=True))

    def relations(self, evidence: Evidence) -> Floats:
        """Indexed [pair, relation]: how likely each is, if the pair is linked."""
        scores = feature_rows(evidence, self.relation_features).T @ self.relation_weights[:-1]
        return np.asarray(softmax(scores + self.relation_weights[-1], axis=1), float)

    def save(self, file: Path) -> None:
        arrays = asdict(self)
        arrays |= arrays.pop("link")
        arrays |= {f"tree {name}": array for name, array in arrays.pop("trees").items()}
        np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as arrays:
            link = Stage(
                features=arrays["features"].tolist(),
                reasons=arrays["reasons"].tolist(),
                weights=arrays["weights"],
                intercept=float(arrays["intercept"]),
                trees=Trees(*(arrays[f"tree {name}"] for name in Trees.__annotations__)),
            )
            return cls(link, arrays["relation_features"].tolist(), arrays["relation_weights"])


@cache
def shipped_model() -> LinkModel:
    return LinkModel.load(SHIPPED)


def feature_rows(evidence: Evidence, names: Sequence[str]) -> Floats:
    features = flattened(evidence)
    return np.array([features[name] for name in names], np.float32)

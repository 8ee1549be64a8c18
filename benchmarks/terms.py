"""Lists of terms: the link model's fit and accuracy, coherence, and a job at full size."""

import json
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from askalign.evaluation import evaluate
from askalign.models.encoder import ENGLISH, load_encoder
from askalign.proposals.from_terms import Linking
from askalign.relations.model import SHIPPED, LinkModel
from benchmarks import fit_terms, term_lists
from benchmarks.suites import Bench, print_table, run


class Embeddings:
    """The default encoder. Its vectors are kept in a folder, so that none is computed twice."""

    def __init__(self, bench: Bench) -> None:
        self._folder = bench.work / "embeddings" / ENGLISH.replace("/", "-")
        self._folder.mkdir(parents=True, exist_ok=True)
        self._known = {}
        for file in self._folder.glob("*.npz"):
            with np.load(file) as kept:
                self._known.update(
                    zip(json.loads(kept["texts"].item()), kept["vectors"], strict=True)
                )

    def __call__(self, texts):
        texts = ["", *texts]
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            vectors = load_encoder(ENGLISH).embed(new).astype(np.float16)
            self._known.update(zip(new, vectors, strict=True))
            np.savez(
                self._folder / uuid.uuid4().hex, texts=json.dumps(new).encode(), vectors=vectors
            )
        return np.array([self._known[text] for text in texts], np.float32)[1:]


@dataclass(frozen=True, kw_only=True)
class _Remembering(Linking):
    embeddings: Embeddings

    def encoder_for(self, index):
        return self.embeddings


def _model_without(bench: Bench, case: str) -> Path:
    return bench.work / "weights" / f"terms-without-{case}.npz"


def examples(bench: Bench) -> dict[str, fit_terms.Example]:
    embeddings = Embeddings(bench)
    invented, ontologies = list(term_lists.invented()), list(term_lists.held_out(bench.data))
    found = {}
    for job in (*term_lists.curated(bench.data), *invented, *ontologies):
        # Everyday terms are strays in a medical vocabulary, and anatomy is in any other.
        everyday = next(other for other in invented if other.name == "products").source
        job = term_lists.with_strays(
            job, ontologies[0].source if job.target.term_list else everyday
        )
        found[job.name] = fit_terms.example(job, lambda _: embeddings)
    return found


def fit(bench: Bench) -> None:
    """Fit the link model for lists of terms, and again without each curated case."""
    found = examples(bench)
    fit_terms.fit(list(found.values())).save(SHIPPED)
    for case in (folder.name for folder in bench.data.glob("terms/*/")):
        file = _model_without(bench, case)
        file.parent.mkdir(exist_ok=True)
        fit_terms.fit([example for name, example in found.items() if name != case]).save(file)

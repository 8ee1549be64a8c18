"""Evidence from embeddings: of names, descriptions, sample values and neighbours."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

import numpy as np

from askalign.arrays import Floats, Ints, Mask
from askalign.matchers.names import Names
from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.vectors import counted, crossed, dots, largest, normalised, tf_idf
from askalign.models.encoder import ENGLISH, load_encoder
from askalign.schema import DataType, Element, Relation
from askalign.words import split, stems

# Embedding is the slowest step, and further synonyms add little.
_NAMES_EMBEDDED = 3
_DESCRIPTION_LETTERS = 300
# A side is in another language when this share of its labels is not in English.
_FOREIGN_SHARE = 0.2


class Meaning:
    def __init__(self, pool: Pool, names: Names, encoder: str | None) -> None:
        self.pool, self.names = pool, names
        languages = [_language(pool, side) for side in pool.sides]
        self.translated = languages[0] != languages[1]
        self.model = encoder or (
            ENGLISH if languages == ["en", "en"] else "sentence-transformers/LaBSE"
        )
        self.embed = load_encoder(self.model).embed

        used = np.zeros(len(pool.aliases), bool)
        for start, end in zip(pool.starts, pool.starts[1:], strict=False):
            worthy = [
                at
                for at in range(start + 1, end)
                if pool.aliases[at].closeness > 0.7
                and pool.aliases[at].language in ("", *languages)
            ]
            used[[start, *worthy[: _NAMES_EMBEDDED - 1]]] = True
        self.of_aliases = self.embed([pool.aliases[at].text for at in np.flatnonzero(used)])
        self.starts: Ints = np.r_[0, np.cumsum(used)][pool.starts]
        self.of_elements = normalised(pool.pooled(used) @ self.of_aliases)

    @cached_property
    def of_descriptions(self) -> Floats:
        """An element without a description is described by its names."""
        described = np.flatnonzero(self.described)
        vectors = self.of_elements.copy()
        vectors[described] = self.embed(
            [
                f"{self.pool.aliases[self.pool.starts[at]].text}: "
                + self.pool.elements[at].description[:_DESCRIPTION_LETTERS].lower()
                for at in described
            ]
        )
        return vectors

    @cached_property
    def described(self) -> Mask:
        return np.array([bool(element.description) for element in self.pool.elements])

    @cached_property
    def _of_words(self) -> Floats:
        return self.embed(self.names.vocabulary.tolist())

    def compare(self, ends: Ints, best: Ints) -> Evidence:
        pool, count = self.pool, ends.shape[1]
        aliases, pair = crossed(self.starts, ends)
        overall = dots(self.of_elements, ends)
        words = self.names.wording(best, self._mean_alike)
        implied = self.names.wording(best, self._mean_alike, implied=True)
        closeness = pool.closeness[best].prod(axis=0)
        evidence = {
            "meaning of all names": overall,
            "meaning of closest names": largest(dots(self.of_aliases, aliases), pair, count),
            "very close meaning": np.maximum(overall - 0.7, 0) / 0.3,
            "meanings explained": words.less * closeness,
            "meanings explained in context": implied.less * closeness,
            "meanings explained one way in context": implied.more * closeness,
            "worst word in context": implied.worst * closeness,
        }
        if self.described.any():
            either = self.described[ends].any(axis=0)
            texts = (f"{e.label if e.names else ''} {e.description[:2000]}" for e in pool.elements)
            bags = tf_idf(
                counted(Counter(stems(split(text.lower().replace("_", " ")))) for text in texts)
            )
            evidence["meaning of descriptions"] = centred(dots(self.of_descriptions, ends), either)
            suits = dots(self.of_descriptions, ends, self.of_elements)
            suits += dots(self.of_elements, ends, self.of_descriptions)
            evidence["description suits the name"] = centred(suits / 2, either)
            evidence["words of descriptions"] = centred(dots(bags, ends), either)
        if pool.valued.any():
            samples = self.embed([_sample(element) for element in pool.elements])
            present = samples.any(axis=1)[ends]
            evidence["meaning of values"] = centred(dots(samples, ends), present.all(axis=0))
            suits = dots(samples, ends, self.of_elements) + dots(self.of_elements, ends, samples)
            suits /= np.maximum(present.sum(axis=0), 1)
            evidence["values suit the name"] = centred(suits, present.any(axis=0))
        return evidence

    def neighbours(self, ends: Ints) -> Evidence:
        """How alike the elements are that the two link to."""
        evidence = {}
        for name, relations in {
            "parents": (Relation.PARENT, Relation.PART_OF, Relation.DOMAIN),
            "ranges": (Relation.RANGE,),
        }.items():
            links = self.pool.links(*relations)
            both = (np.diff(links.indptr) > 0)[ends].all(axis=0)
            if both.any():
                likeness = dots(normalised(links @ self.of_descriptions), ends)
                evidence[f"meaning of {name}"] = centred(likeness, both)
        return evidence

    def _mean_alike(self, words: Ints) -> Floats:
        # Unrelated words have cosines up to about 0.3.
        related = np.clip((dots(self._of_words, words) - 0.3) / 0.7, 0, 1)
        return np.maximum(related, self.names.spelt_alike(words))


def centred(values: Floats, present: Mask) -> Floats:
    """Evidence that only some pairs have: above or below this job's usual, and zero if absent."""
    return np.where(present, values - (values[present].mean() if present.any() else 0), 0)


def _sample(element: Element) -> str:
    if element.type in (DataType.INTEGER, DataType.NUMBER, DataType.DATE):
        return ""
    return ", ".join(value[:30] for value in element.values.examples(6))


def _language(pool: Pool, side: Ints) -> str:
    """A side's language, from its labels' tags or else their letters. Plain ASCII is English."""
    labels = [pool.aliases[at] for at in pool.starts[side]]
    foreign = Counter(
        label.language or "other"
        for label in labels
        if label.language != "en"
        and (label.language or any(c.isalpha() and not c.isascii() for c in label.text))
    )
    return foreign.most_common(1)[0][0] if foreign.total() >= _FOREIGN_SHARE * len(side) else "en"

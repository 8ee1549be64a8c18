"""Sentence embeddings of every element's words, names and description."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles.names import NameProfiles
from askalign.matchers.triplets import synonym_triplets
from askalign.matchers.vectors import (
    dots,
    matrix,
    normalised,
    numbered,
    tf_idf,
)
from askalign.models.encoder import ENGLISH, MULTILINGUAL, Encoder, load_encoder
from askalign.models.tuning import tuned
from askalign.schema import Kind
from askalign.support.arrays import Floats, Ints, Mask
from askalign.text.segmentation import foreign_share
from askalign.text.tokens import split, stems

# Embedding is the slowest step. Further synonyms add little, and past this many terms only words
# are embedded: a name is the sum of its words, which large vocabularies repeat endlessly.
_NAMES_EMBEDDED = 3
_DESCRIPTION_LETTERS = 300
# A side is in another language when this share of its labels is not in English.
_FOREIGN_SHARE = 0.2
# The same for its columns' words. English names have many that are jargon or oddly shortened.
_FOREIGN_WORDS = 0.45


def job_encoder(index: ElementIndex, encoder: str | None, *, tune: bool) -> Encoder:
    """The named encoder, or else the one for the job's languages, tuned if asked."""
    english = all(_language(index, side) == "en" for side in index.sides)
    model = encoder or (ENGLISH if english else MULTILINGUAL)
    return load_encoder(tuned(model, synonym_triplets(*index.schemas)) if tune else model)


class Embeddings:
    def __init__(
        self, index: ElementIndex, names: NameProfiles, encoder: str | None, *, tune: bool
    ) -> None:
        self.index = index
        self.languages = languages = [_language(index, side) for side in index.sides]
        self.translated = languages[0] != languages[1]
        self._encoder = job_encoder(index, encoder, tune=tune)
        # A label is often also a word, or a bare label.
        self._vectors: dict[str, Floats] = {}
        self.described: Mask = np.array([bool(element.description) for element in index.elements])
        # Stems have lost their accents, which a multilingual encoder needs.
        spellings = {
            "".join(stems(split(word))): word
            for variant in (index.variants if self.translated else ())
            for word in variant.text.split()
            if word.isalpha()
        }
        self.of_words = self.embed([spellings.get(word) or word for word in names.vocabulary])
        self.by_words = index.many_terms and not self.translated
        if self.by_words:
            centred_words = self.of_words - self.of_words.mean(axis=0)
            self.of_elements = normalised(tf_idf(names.of_elements) @ centred_words)
            return

        used = np.zeros(len(index.variants), bool)
        for start, end in zip(index.starts, index.starts[1:], strict=False):
            worthy = [
                at
                for at, variant in enumerate(index.variants[start + 1 : end], start + 1)
                if variant.closeness > 0.7 and variant.language in ("", *languages)
            ]
            used[[start, *worthy[: _NAMES_EMBEDDED - 1]]] = True
        self.of_variants = self.embed([index.variants[at].text for at in np.flatnonzero(used)])
        self.starts: Ints = np.r_[0, np.cumsum(used)][index.starts]
        self.of_elements = normalised(index.variant_weights(used) @ self.of_variants)

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text in lower case, and zeros for an empty one."""
        if new := [text for text in dict.fromkeys(["", *texts]) if text not in self._vectors]:
            vectors = self._encoder.embed(new)
            if self.languages != ["en"] * 2:
                # Multilingual encoders mind case, and know a German noun only with its capital.
                vectors = normalised(vectors + self._encoder.embed([text.title() for text in new]))
            self._vectors.update(zip(new, vectors, strict=True))
        return np.array([self._vectors[text] for text in ["", *texts]])[1:]

    @cached_property
    def of_descriptions(self) -> Floats:
        """An element without a description is described by its names."""
        if self.by_words:
            return self.of_elements
        index, vectors = self.index, self.of_elements.copy()
        described = np.flatnonzero(self.described)
        vectors[described] = self.embed(
            [
                f"{index.variants[index.starts[at]].text}: "
                + index.descriptions[at][:_DESCRIPTION_LETTERS].lower()
                for at in described
            ]
        )
        return vectors

    def foreign(self, ends: Ints) -> Mask:
        """The pairs that have no names in a common language."""
        index = self.index
        if not self.translated:
            return np.zeros(ends.shape[1], bool)
        tongues = [
            variant.language or self.languages[owner >= index.source_count]
            for variant, owner in zip(index.variants, index.owners.tolist(), strict=True)
        ]
        numbers, count = numbered(tongues)
        return ~dots(matrix(index.owners, numbers, 1, (len(index), count)), ends).astype(bool)


def _language(index: ElementIndex, side: Ints) -> str:
    """A side's language, from its labels' tags or else their letters and words."""
    # A variant may have lost its accents, so the letters are those of the name as given.
    labels = ((index.variants[index.starts[at]].language, index.elements[at].label) for at in side)
    foreign = Counter(
        tag or "other"
        for tag, text in labels
        if tag != "en" and (tag or not "".join(filter(str.isalpha, text)).isascii())
    )
    if foreign.total() > _FOREIGN_SHARE * len(side):
        return foreign.most_common(1)[0][0]
    # Terms are often jargon, which no list of English words has.
    columns = side[index.are(Kind.COLUMN)[side]].tolist()
    words = {word for column in columns for word in index.labels[column]}
    return "other" if foreign_share(words) > _FOREIGN_WORDS else "en"

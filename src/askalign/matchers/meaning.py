"""Evidence from embeddings: of names, descriptions, sample values and neighbours."""

from collections import Counter
from functools import cached_property

import numpy as np

from askalign.matchers.lessons import lessons
from askalign.matchers.names import Names
from askalign.matchers.pool import Evidence, Pool
from askalign.matchers.vectors import (
    both,
    counted,
    crossed,
    dots,
    largest,
    matrix,
    normalised,
    numbered,
    tf_idf,
)
from askalign.matchers.wording import Wording
from askalign.models.encoder import ENGLISH, MULTILINGUAL, load_encoder
from askalign.models.tuning import tuned
from askalign.schema import DataType, Element, LinkType
from askalign.support.arrays import Floats, Ints, Mask
from askalign.text.lexicon import lexicon
from askalign.text.tokens import split, stems

# Embedding is the slowest step. Further synonyms add little, and past this many terms only words
# are embedded: a name is the sum of its words, which large vocabularies repeat endlessly.
_NAMES_EMBEDDED = 3
_DESCRIPTION_LETTERS = 300
# A side is in another language when this share of its labels is not in English.
_FOREIGN_SHARE = 0.2
# The cosine that unrelated words reach.
_UNRELATED = 0.3


class Meaning:
    def __init__(self, pool: Pool, names: Names, encoder: str | None, *, tune: bool) -> None:
        self.pool, self.names = pool, names
        self.languages = languages = [_language(pool, side) for side in pool.sides]
        self.translated = languages[0] != languages[1]
        model = encoder or (ENGLISH if languages == ["en"] * 2 else MULTILINGUAL)
        self.embed = load_encoder(tuned(model, lessons(*pool.schemas)) if tune else model).embed
        self.described: Mask = np.array([bool(element.description) for element in pool.elements])
        # Stems have lost their accents, which a multilingual encoder needs.
        spellings = {
            "".join(stems(split(word))): word
            for alias in (pool.aliases if self.translated else ())
            for word in alias.text.split()
            if word.isalpha()
        }
        self.of_words = self.embed([spellings.get(word) or word for word in names.vocabulary])
        self.by_words = pool.many_terms and not self.translated
        if self.by_words:
            centred_words = self.of_words - self.of_words.mean(axis=0)
            self.of_elements = normalised(tf_idf(names.of_elements) @ centred_words)
            return

        used = np.zeros(len(pool.aliases), bool)
        for start, end in zip(pool.starts, pool.starts[1:], strict=False):
            worthy = [
                at
                for at, alias in enumerate(pool.aliases[start + 1 : end], start + 1)
                if alias.closeness > 0.7 and alias.language in ("", *languages)
            ]
            used[[start, *worthy[: _NAMES_EMBEDDED - 1]]] = True
        self.of_aliases = self.embed([pool.aliases[at].text for at in np.flatnonzero(used)])
        self.starts: Ints = np.r_[0, np.cumsum(used)][pool.starts]
        self.of_elements = normalised(pool.pooled(used) @ self.of_aliases)

    @cached_property
    def of_descriptions(self) -> Floats:
        """An element without a description is described by its names."""
        if self.by_words:
            return self.of_elements
        pool, vectors = self.pool, self.of_elements.copy()
        described = np.flatnonzero(self.described)
        vectors[described] = self.embed(
            [
                f"{pool.aliases[pool.starts[at]].text}: "
                + pool.descriptions[at][:_DESCRIPTION_LETTERS].lower()
                for at in described
            ]
        )
        return vectors

    def compare(self, ends: Ints, wording: Wording, spelling: Floats) -> Evidence:
        related = (dots(self.of_words, wording.facing) - _UNRELATED) / (1 - _UNRELATED)
        likeness = np.clip(related, spelling, 1)
        implied = wording.explain(likeness, self.names.implied(wording))
        closeness = self.pool.closeness[wording.aliases].prod(axis=0)
        overall = dots(self.of_elements, ends)
        evidence = {
            "meaning of all names": overall,
            "very close meaning": np.maximum(overall - 0.7, 0) / 0.3,
            "meanings explained": wording.explain(likeness).less * closeness,
            "meanings explained in context": implied.less * closeness,
            "meanings explained one way in context": implied.more * closeness,
            "worst word in context": implied.worst * closeness,
            "own meanings explained": wording.explain(likeness, self.names.inherited(wording)).less
            * closeness,
        }
        if self.described.any():
            bags = tf_idf(counted(Counter(self._words(at)) for at in range(len(self.pool))))
            either = ~both(~self.described, ends)
            evidence["words of descriptions"] = centred(dots(bags, ends), either)
        if self.by_words:
            return evidence

        aliases, pair = crossed(self.starts, ends)
        closest = largest(dots(self.of_aliases, aliases), pair, len(overall))
        evidence["meaning of closest names"] = closest
        if self.described.any():
            evidence |= self._beside_names(
                "descriptions", self.of_descriptions, ends, either, either
            )
        if self.pool.valued.any():
            samples = self.embed([_sample(element) for element in self.pool.elements])
            present = np.asarray(samples.any(axis=1))
            evidence |= self._beside_names(
                "values", samples, ends, both(present, ends), ~both(~present, ends)
            )
        return evidence

    def foreign(self, ends: Ints) -> Mask:
        """The pairs that have no names in a common language."""
        pool = self.pool
        if not self.translated:
            return np.zeros(ends.shape[1], bool)
        tongues = [
            alias.language or self.languages[owner >= pool.split]
            for alias, owner in zip(pool.aliases, pool.owners.tolist(), strict=True)
        ]
        numbers, count = numbered(tongues)
        return ~dots(matrix(pool.owners, numbers, 1, (len(pool), count)), ends).astype(bool)

    def _words(self, element: int) -> tuple[str, ...]:
        pool = self.pool
        words = split(pool.descriptions[element].lower().replace("_", " "))
        words = pool.aliases[pool.starts[element]].words + words
        return stems(words if pool.many_terms else lexicon().plain(words))

    def _beside_names(
        self, what: str, vectors: Floats, ends: Ints, paired: Mask, either: Mask
    ) -> Evidence:
        """Compare some text of each end with the other's, and with the other's names."""
        suits = dots(vectors, ends, self.of_elements) + dots(self.of_elements, ends, vectors)
        return {
            f"meaning of {what}": centred(dots(vectors, ends), paired),
            f"{what} suit the name": centred(suits / (1 + paired), either),
        }

    def neighbours(self, ends: Ints) -> Evidence:
        """How alike the elements are that the two link to."""
        evidence = {}
        for name, relations in {
            "parents": (LinkType.PARENT, LinkType.PART_OF, LinkType.DOMAIN),
            "ranges": (LinkType.RANGE,),
        }.items():
            links = self.pool.links(*relations)
            linked = both(np.diff(links.indptr) > 0, ends)
            if linked.any():
                likeness = dots(normalised(links @ self.of_descriptions), ends)
                evidence[f"meaning of {name}"] = centred(likeness, linked)
        return evidence


def centred(values: Floats, present: Mask) -> Floats:
    """Evidence that only some pairs have: above or below this job's usual, and zero if absent."""
    return np.where(present, values - (values[present].mean() if present.any() else 0), 0)


def _sample(element: Element) -> str:
    if element.type in (DataType.INTEGER, DataType.NUMBER, DataType.DATE):
        return ""
    return ", ".join(value[:30] for value in element.values.examples(6))


def _language(pool: Pool, side: Ints) -> str:
    """A side's language, from its labels' tags or else their letters. Plain ASCII is English."""
    # An alias may have lost its accents, so the letters are those of the name as given.
    labels = ((pool.aliases[pool.starts[at]].language, pool.elements[at].label) for at in side)
    foreign = Counter(
        tag or "other"
        for tag, text in labels
        if tag != "en" and (tag or not "".join(filter(str.isalpha, text)).isascii())
    )
    return foreign.most_common(1)[0][0] if foreign.total() > _FOREIGN_SHARE * len(side) else "en"

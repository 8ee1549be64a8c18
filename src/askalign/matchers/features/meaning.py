"""Evidence from embeddings: of names, descriptions, sample values and linked elements."""

from collections import Counter

import numpy as np

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles import Profiles
from askalign.matchers.vectors import (
    both,
    centred,
    counted,
    cross_parts,
    dots,
    group_max,
    normalised,
    tf_idf,
)
from askalign.schema import DataType, Element, Kind, LinkType
from askalign.support.arrays import Floats, Ints, Mask
from askalign.text.lexicon import lexicon, related_words
from askalign.text.tokens import split, stems

# The cosine that unrelated words reach.
UNRELATED_COSINE = 0.3
# Above this cosine, two names are usually paraphrases.
CLOSE_COSINE = 0.7
# Labels that say nothing of what their column is about.
_VAGUE = {(word,) for word in ("type", "kind", "class", "code", "group", "mode", "level", "value")}
# How well a word explains one that merely can stand for it, as `memo` does `note`.
RELATED_WORDS = 0.65


def compare(candidates: Candidates) -> Features:
    """How alike the two elements are in meaning."""
    index, ends, alignment = candidates.index, candidates.ends, candidates.word_alignment
    names, embeddings = candidates.profiles.names, candidates.profiles.embeddings
    likeness = word_likeness(candidates.profiles, alignment.facing, candidates.word_spelling)
    plain = alignment.explain(likeness)
    implied = alignment.explain(likeness, names.implied(alignment))
    inherited = alignment.explain(likeness, names.inherited(alignment))
    closeness = index.closeness[alignment.variants].prod(axis=0)
    overall = dots(embeddings.of_elements, ends)
    features = {
        "meaning of all names": candidates.or_abbreviated(overall),
        "very close meaning": np.maximum(overall - CLOSE_COSINE, 0) / (1 - CLOSE_COSINE),
        "meanings explained": candidates.or_abbreviated(plain.less * closeness),
        "meanings explained in context": candidates.or_abbreviated(implied.less * closeness),
        "meanings explained one way in context": implied.more * closeness,
        "worst word in context": implied.worst * closeness,
        "own meanings explained": inherited.less * closeness,
    }
    either = ~both(~embeddings.described, ends)
    if embeddings.described.any():
        bags = tf_idf(counted(Counter(_words(index, at)) for at in range(len(index))))
        features["words of descriptions"] = centred(dots(bags, ends), either)
    if embeddings.by_words:
        return features

    variants, pair = cross_parts(embeddings.starts, ends)
    closest = group_max(dots(embeddings.of_variants, variants), pair, len(overall))
    features["meaning of closest names"] = closest
    if embeddings.described.any():
        features |= _beside_names(
            candidates, "descriptions", embeddings.of_descriptions, paired=either, either=either
        )
    if index.has_values.any():
        samples = embeddings.embed([_sample(element) for element in index.elements])
        present = np.asarray(samples.any(axis=1))
        features |= _beside_names(
            candidates, "values", samples, paired=both(present, ends), either=~both(~present, ends)
        )
        # A name such as `type` says nothing of what is sorted into types. Only the values do.
        vague = np.array(
            [stems(label) in _VAGUE for label in candidates.profiles.tables.bare_labels]
        )
        unlike = np.clip(2 - 2 * dots(samples, ends) / CLOSE_COSINE, 0, 1)
        apart = dots(candidates.profiles.values.counts, ends) == 0
        features["vague names, other values"] = -unlike * apart * both(vague & present, ends)
    return features


def of_linked(candidates: Candidates) -> Features:
    """How alike the elements are that the two link to."""
    features, ends = {}, candidates.ends
    for name, types in {
        "parents": (LinkType.PARENT, LinkType.PART_OF, LinkType.DOMAIN),
        "ranges": (LinkType.RANGE,),
    }.items():
        links = candidates.index.links(*types)
        linked = both(np.diff(links.indptr) > 0, ends)
        if linked.any():
            vectors = normalised(links @ candidates.profiles.embeddings.of_descriptions)
            features[f"meaning of {name}"] = centred(dots(vectors, ends), linked)
    return features


def word_likeness(profiles: Profiles, words: Ints, spelling: Floats | None = None) -> Floats:
    """From 0 to 1, how well the words of each pair explain each other."""
    spelling = profiles.names.spelt_alike(words) if spelling is None else spelling
    cosines = dots(profiles.embeddings.of_words, words)
    likeness: Floats = np.clip((cosines - UNRELATED_COSINE) / (1 - UNRELATED_COSINE), spelling, 1)
    if profiles.index.are(Kind.COLUMN).any():
        vocabulary = profiles.names.vocabulary
        groups = counted(dict.fromkeys(related_words().get(word, ()), 1) for word in vocabulary)
        likeness = np.maximum(likeness, RELATED_WORDS * (dots(groups, words) > 0))
    return likeness


def _words(index: ElementIndex, element: int) -> tuple[str, ...]:
    words = split(index.descriptions[element].lower().replace("_", " "))
    words = index.variants[index.starts[element]].words + words
    return stems(words if index.many_terms else lexicon().plain(words))


def _beside_names(
    candidates: Candidates, what: str, vectors: Floats, *, paired: Mask, either: Mask
) -> Features:
    """Compare some text of each end with the other's, and with the other's names."""
    ends, names = candidates.ends, candidates.profiles.embeddings.of_elements
    suits = dots(vectors, ends, names) + dots(names, ends, vectors)
    return {
        f"meaning of {what}": centred(dots(vectors, ends), paired),
        f"{what} suit the name": centred(suits / (1 + paired), either),
    }


def _sample(element: Element) -> str:
    if element.type in (DataType.INTEGER, DataType.NUMBER, DataType.DATE):
        return ""
    return ", ".join(value[:30] for value in element.values.examples(6))

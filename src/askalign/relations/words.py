"""Evidence from single words. A broader term has no word that the source does not account for."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from askalign.matchers.vectors import dots, group_max, matrix, unit_rows
from askalign.matchers.word_alignment import WordAlignment
from askalign.relations.arrays import at_pairs
from askalign.relations.candidates import TermCandidates
from askalign.relations.labels import lists_several
from askalign.relations.profiles import TermProfiles
from askalign.support.arrays import Floats
from askalign.text.tokens import split, stems

# The cosine that unrelated words reach.
_UNRELATED = 0.3
_DESCRIPTION_LETTERS = 200
# A word in a description counts for this much of one in a name.
_DESCRIBED = 0.3


class WordUsage:
    """Where in the target's hierarchy the sources' words are used.

    If terms with `sertoli` in their names have parents with `testis` in theirs, then the one word
    accounts for the other. Each job learns this from its own target.
    """

    def __init__(self, candidates: TermCandidates) -> None:
        profiles = candidates.profiles
        index, names, hierarchy = profiles.index, profiles.names, profiles.hierarchy
        in_target = (np.arange(len(index)) >= index.source_count).astype(np.float32)
        self.target_size = max(len(index) - index.source_count, 1)
        # Indexed [term, word].
        named, described = names.of_elements.sign(), _described(profiles, candidates)
        self.mentions = csr_array(named + described).sign()
        # Indexed [word, term].
        asked = diags_array(((1 - in_target) @ named > 0).astype(np.float32))
        holders = csr_array(asked @ (named + _DESCRIBED * described).T @ diags_array(in_target))
        self.counts: Floats = holders.sum(axis=1)
        self.counts_below = csr_array(holders @ hierarchy.lineage)
        # Indexed [word, word].
        above = hierarchy.parents @ (named + hierarchy.parents @ names.of_labels)
        self.counts_above = csr_array(holders @ (named + above).sign())


def _described(profiles: TermProfiles, candidates: TermCandidates) -> csr_array:
    """For each term among the candidates, the words of any name that begin its description."""
    numbers = {word: number for number, word in enumerate(profiles.names.vocabulary)}
    descriptions = profiles.index.descriptions
    entries = [
        (term, numbers[word])
        for term in np.unique(candidates.ends).tolist()
        if descriptions[term]
        for word in stems(split(descriptions[term][:_DESCRIPTION_LETTERS].lower()))
        if word in numbers
    ]
    rows, columns = np.array(entries, int).reshape(-1, 2).T
    return matrix(rows, columns, 1, (len(descriptions), len(numbers))).sign()


class _Words:
    """The words of one name at each end of each pair."""

    def __init__(self, profiles: TermProfiles, alignment: WordAlignment, side: int) -> None:
        self.pairs, self.words, self._slots = alignment.sides[side]
        self._count = alignment.variants.shape[1]
        self._weights = profiles.names.idf[self.words]
        self._totals = np.bincount(self.pairs, self._weights, self._count) + 1e-9

    def best(self, facing: Floats) -> Floats:
        """For each word, the highest of the values between it and the other name's words."""
        return group_max(facing, self._slots, len(self.words))

    def mean(self, values: Floats) -> Floats:
        """For each pair. Rare words count for more."""
        return np.asarray(
            np.bincount(self.pairs, self._weights * values, self._count) / self._totals
        )

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.pairs, values, self._count)

    def highest(self, values: Floats) -> Floats:
        return group_max(values, self.pairs, self._count)


def word_evidence(candidates: TermCandidates) -> dict[str, Floats]:
    profiles, usage = candidates.profiles, WordUsage(candidates)
    names, ends = profiles.names, candidates.ends
    features = {}
    for which, variants in (
        ("name", candidates.closest.variants),
        ("label", profiles.index.starts[ends]),
    ):
        alignment = WordAlignment(variants, names.words, names.starts, names.idf)
        facing = alignment.facing
        related = (dots(profiles.of_words, facing) - _UNRELATED) / (1 - _UNRELATED)
        likeness = np.clip(related, names.spelt_alike(facing), 1).astype(np.float32)
        entailed = np.sqrt(at_pairs(usage.counts_above, facing) / (usage.counts[facing[0]] + 1))
        source, target = (_Words(profiles, alignment, side) for side in (0, 1))

        accounted = target.best(np.maximum(entailed, likeness)[alignment.which])
        features[f"target's {which} entailed"] = target.mean(accounted)
        features[f"worst word of target's {which} entailed"] = 1 - target.highest(1 - accounted)
        likeness = likeness[alignment.which]
        explained = [words.best(likeness) for words in (source, target)]
        features[f"source's {which} explained"] = source.mean(explained[0])
        features[f"target's {which} explained"] = target.mean(explained[1])
        if which == "label":
            features |= _usage_evidence(candidates, usage, source)
            continue
        features |= _added_words(profiles, alignment, (source, target))
        implied = map(np.maximum, explained, names.implied(alignment), strict=True)
        for side, words, in_context in zip(
            ("source", "target"), (source, target), implied, strict=True
        ):
            features |= {
                f"{side} explained in context": words.mean(in_context),
                f"{side}'s worst word": 1 - words.highest(1 - in_context),
                f"{side}'s words left over": np.log1p(words.total((1 - in_context) ** 2)),
                f"{side}'s length": np.log1p(words.total(np.ones(len(in_context)))),
            }
    return features


def _usage_evidence(
    candidates: TermCandidates, usage: WordUsage, source: _Words
) -> dict[str, Floats]:
    """How far the words of the source's label are at home under the target."""
    profiles, ends = candidates.profiles, candidates.ends
    names, targets = profiles.names, ends[1, source.pairs]
    below = at_pairs(usage.counts_below, np.stack([source.words, targets]))
    anywhere = usage.counts[source.words]
    branch = profiles.hierarchy.descendant_counts[targets] / usage.target_size
    share = below / (anywhere + 1)
    return {
        "share of the words' uses below": source.mean(np.log1p(50 * share)),
        "most telling word below": source.highest(np.log1p(6 * share * np.log1p(1 / branch))),
        "words used below": source.mean(np.minimum(below, 1)),
        "words' lift below": source.mean(np.log((below + 0.3) / (anywhere * branch + 0.3))),
        "words mentioned": source.mean(at_pairs(usage.mentions, np.stack([targets, source.words]))),
        "words of descriptions": dots(unit_rows(usage.mentions, names.idf), ends),
    }


def _added_words(
    profiles: TermProfiles, alignment: WordAlignment, sides: Sequence[_Words]
) -> dict[str, Floats]:
    """`sailing boat` is narrower than `boat` and `boats and ships` broader, however alike."""
    same = np.equal(*alignment.facing).astype(np.float32)[alignment.which]
    added = np.stack([words.mean(1 - words.best(same)) for words in sides])
    only_adds = np.sqrt(added) * (added[::-1] == 0)
    used, places = np.unique(alignment.variants, return_inverse=True)
    several = np.array([lists_several(profiles.index.variants[at].text) for at in used], bool)[
        places
    ]
    return {
        f"{side} {what}": values[at]
        for at, side in enumerate(("source", "target"))
        for what, values in {
            "only adds qualifiers": only_adds * ~several,
            "only adds alternatives": only_adds * several,
            "lists several": several,
        }.items()
    }

"""Evidence from spelling: equal names, shared letters, and which words are left over."""

import numpy as np

from askalign.matchers.candidates import Candidates, Estimate, Features
from askalign.matchers.features.rivals import leads
from askalign.matchers.profiles.names import NameProfiles, similarity
from askalign.matchers.vectors import (
    dots,
    group_max,
)
from askalign.support.arrays import Floats, Ints
from askalign.text.lexicon import lexicon

# A variant less close than this is an acronym, which unrelated things share.
MIN_SURE_CLOSENESS = 0.7
# Labels and exact synonyms are closer than this; related synonyms are not.
MIN_EXACT_CLOSENESS = 0.925
# A name explained this well lies wholly within the other.
_EXPLAINED = 0.95


def compare(candidates: Candidates) -> Features:
    """How alike the two elements' names are spelt."""
    index, names, ends = candidates.index, candidates.profiles.names, candidates.ends
    count = len(candidates)
    variants, pair, closeness, equal, alike, chosen = candidates.name_pairs
    labels = np.searchsorted(pair, np.arange(count))
    best = candidates.closest_names
    numerals = names.numerals[best]
    differ = numerals[0] != numerals[1]
    sure = equal & (closeness > MIN_SURE_CLOSENESS)
    exact_names = np.bincount(pair, equal & (closeness > MIN_EXACT_CLOSENESS), count)
    poles = _poles(names, ends)
    same_label = equal[labels] * 1.0
    explained = candidates.word_alignment.explain(candidates.word_spelling)
    # A qualifier that the element's own ancestors imply adds nothing.
    alignment = candidates.word_alignment
    in_context = alignment.explain(candidates.word_spelling, names.inherited(alignment))
    qualifier = (explained.more > _EXPLAINED) * (in_context.worst - 1)
    heads = np.r_[-1, names.words][names.starts[best + 1]]
    return {
        "same label": same_label,
        "same label elsewhere": np.minimum(leads(ends, same_label), 0).mean(axis=0),
        "same rare name": group_max(sure * names.exclusivity()[variants].prod(axis=0), pair, count),
        "names in common": np.log(np.maximum(np.bincount(pair, sure, count), 1)),
        "same exact name": np.minimum(exact_names, 1),
        "same exact name elsewhere": np.minimum(leads(ends, np.minimum(exact_names, 1)), 0).mean(
            axis=0
        ),
        "same acronym": group_max((equal & ~sure) * 1.0, pair, count),
        "trigrams of labels": candidates.or_translated(alike[labels]),
        "trigrams of closest names": candidates.or_abbreviated(
            candidates.or_translated(alike[chosen])
        ),
        "trigrams of all names": candidates.or_translated(dots(names.all_trigrams, ends)),
        "edit similarity": similarity(*index.unspaced[best]) * closeness[chosen],
        "words explained": candidates.or_abbreviated(
            candidates.or_translated(explained.less * closeness[chosen])
        ),
        "words explained one way": explained.more * closeness[chosen],
        "added qualifier": qualifier,
        # A word before the head narrows it, as in `electric car`. One after may only classify it.
        "added modifier": qualifier * (heads[0] == heads[1]),
        "same numeral": (~differ & numerals.all(axis=0)) * explained.more**2,
        "opposite words": 1.0 * poles.min(axis=1).clip(max=0) * (exact_names == 0),
        "words on the same side": 1.0 * poles.max(axis=1).clip(min=0),
        "other numeral": -1.0 * (differ & numerals.all(axis=0)),
        "numeral on one side": -1.0 * (differ & ~numerals.all(axis=0)),
    }


def _poles(names: NameProfiles, ends: Ints) -> Floats:
    """For each pair and scale: 1 if their labels are at one end, -1 if at opposite ends."""
    known = names.vocabulary.tolist()
    poles = np.array(
        [[(w in high) - (w in low) for high, low in lexicon().opposites] for w in known],
        np.int8,
    ).reshape(len(known), len(lexicon().opposites))
    own = np.sign(names.of_labels @ poles).astype(np.int8)
    agreement: Floats = own[ends[0]] * own[ends[1]]
    return agreement


def substitutions(candidates: Candidates, estimate: Estimate) -> Features:
    """What the rest of the job says of the words that each pair's names differ by.

    Synonyms and likely pairs teach that `renal` may stand for `kidney`; unlikely pairs teach
    that `left` may not stand for `right`.
    """
    names, probabilities = candidates.profiles.names, estimate.probabilities
    swaps = names.differences(candidates.closest_names)
    swap, differs = np.unique(swaps, return_inverse=True)[1], swaps != 0
    synonyms = names.among_synonyms(swaps)
    matched = np.maximum(np.bincount(swap, probabilities)[swap] - probabilities, 0)
    refused = np.maximum(np.bincount(swap)[swap] - 1 - matched, 0)
    # Where nearly all matches have the very same name, a difference is meant.
    alike = probabilities @ ~differs / (probabilities.sum() - probabilities + 1)
    return {
        "modifier among equal names": estimate.features["added modifier"] * np.minimum(alike, 1),
        "swap seen in matches": differs * matched / (matched + refused + 1),
        "swap seen in synonyms": differs * synonyms / (synonyms + refused + 1),
        "swap seen in non-matches": differs * -refused / (refused + 4 * (matched + synonyms) + 2),
    }

"""Evidence from columns' labels alone, apart from the other names that they go by."""

from collections import Counter

import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cpdist

from askalign.matchers.candidates import Candidates, Features
from askalign.matchers.features.meaning import UNRELATED_COSINE, word_likeness
from askalign.matchers.vectors import counted, dots, idf, ngrams, numbered, tf_idf
from askalign.matchers.word_alignment import WordAlignment
from askalign.schema import Kind
from askalign.text.lexicon import lexicon
from askalign.text.tokens import phrase, stems

# Labels with this cosine have more in common than their number.
_RELATED_COSINE = 0.5


def compare(candidates: Candidates) -> Features:
    """The labels as written, without their tables' words, and by their first and last words."""
    index, ends, tables = candidates.index, candidates.ends, candidates.profiles.tables
    if not index.are(Kind.COLUMN).any():
        return {}
    embed = candidates.profiles.embeddings.embed
    written = [phrase(element.label) if element.names else "" for element in index.elements]
    bare = [" ".join(label) for label in tables.bare_labels]
    plain = [stems(lexicon().plain(label)) for label in tables.bare_labels]
    worded = [[word for word in label if not word.isdecimal()] or [""] for label in plain]
    bags = counted(Counter(set(label)) for label in plain)
    weighted = bags.multiply(idf(bags)).tocsr()
    in_common, totals = dots(bags, ends, weighted), weighted.sum(axis=1)[ends] + 1e-9
    covered = in_common / totals
    shared = np.minimum(*(bags[side].sum(axis=0) for side in index.sides)) > 0
    on_both = weighted @ shared
    names = candidates.profiles.names
    alignment = WordAlignment(index.starts[ends], names.words, names.starts, names.idf)
    explained = alignment.explain(word_likeness(candidates.profiles, alignment.facing))
    heads = embed([label[-1] for label in worded])
    same = numbered(written)[0][ends]
    trigrams = tf_idf(ngrams([f" {text} " for text in bare], 3))
    letters = np.array(bare, object)[ends]
    similarities = {
        "meaning of bare labels": dots(embed(bare), ends),
        "trigrams of bare labels": dots(trigrams, ends),
        "beginnings of labels": cpdist(*letters, scorer=JaroWinkler.similarity),
        "words in common, of one": covered.max(axis=0),
        "words in common, of both": covered.min(axis=0),
        "meaning of last words": dots(heads, ends),
        "source's words explained": explained.of_source,
        "target's words explained": explained.of_target,
    }
    # `sales 2020` is not `rainfall 2020`.
    numerals = names.numerals[index.starts[ends]]
    numbered_alike = (numerals[0] == numerals[1]) & (numerals[0] != 0)
    rest = dots(embed([" ".join(label) for label in worded]), ends)
    unrelated = np.clip((_RELATED_COSINE - rest) / (_RELATED_COSINE - UNRELATED_COSINE), 0, 1)
    # A word that the other side has too, but in other names, points to those.
    elsewhere = on_both[ends].sum(axis=0) - 2 * in_common
    return {name: candidates.or_abbreviated(value) for name, value in similarities.items()} | {
        "same label as written": 1.0 * ((same[0] == same[1]) & (in_common > 0)),
        "only a number in common": -unrelated * numbered_alike * (1 - candidates.abbreviated),
        "words used elsewhere": -elsewhere / totals.sum(axis=0),
    }

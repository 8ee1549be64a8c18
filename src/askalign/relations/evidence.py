"""Every feature of a pair of terms, grouped by the reason that it is reported under."""

import numpy as np
from scipy.sparse import csr_array

from askalign.matchers.features import BASE_RATE, Evidence
from askalign.matchers.vectors import dots, group_max, matrix, normalised
from askalign.relations.arrays import at_pairs, averaging, ranks
from askalign.relations.candidates import TermCandidates
from askalign.relations.labels import direction
from askalign.relations.words import word_evidence
from askalign.support.arrays import Floats, Mask

# A description takes as long to embed as three names, so only the likeliest targets' are.
_DESCRIBED_PER_SOURCE, _MAX_DESCRIBED, _DESCRIPTION_WORDS = 8, 5_000, 20
# A vocabulary with this share of classes such as `Other fruit` is a classification. Its children
# cover their parents, so whatever belongs to a branch belongs to one of the branch's leaves.
_MIN_RESIDUAL_SHARE = 0.03
# Votes count by their logarithm, from about this size up.
_SMALL_VOTE = 0.02


def term_evidence(candidates: TermCandidates) -> Evidence:
    words = word_evidence(candidates)
    # The targets that the source names outright, or with qualifiers: `car` for `sports car`.
    named = (candidates.closest.same_words > 0) | (words["source only adds qualifiers"] > 0)
    evidence = {
        BASE_RATE: _circumstances(candidates),
        "names": _names(candidates) | words,
        "meaning": _meaning(candidates),
        "hierarchy": _in_the_target(candidates, named) | _in_the_source(candidates),
        "similar terms": _other_sources(candidates),
    }
    return {
        reason: {name: np.asarray(values, np.float32) for name, values in features.items()}
        for reason, features in evidence.items()
    }


def _circumstances(candidates: TermCandidates) -> dict[str, Floats]:
    (sources, targets), likeness = candidates.ends, candidates.likeness
    profiles = candidates.profiles
    best = group_max(likeness, sources, len(profiles.index))[sources]
    return {
        "likeness of the source's likest": best,
        "likeness beside the source's likest": likeness - best,
        "target's names": np.log(np.diff(profiles.index.starts)[targets]),
    }


def _names(candidates: TermCandidates) -> dict[str, Floats]:
    profiles, ends, closest = candidates.profiles, candidates.ends, candidates.closest
    index, names, labels = profiles.index, profiles.names, profiles.index.starts[ends]
    numerals = names.numerals[closest.variants]
    used = np.flatnonzero(np.isin(index.owners, ends))
    said = np.zeros(len(index.variants))
    said[used] = [direction(index.variants[at].text) for at in used.tolist()]
    directions = np.sign(index.variant_weights() @ said)[ends]
    return {
        "spelling of closest names": closest.spelling,
        "spelling of labels": dots(names.trigrams, labels),
        "spelling of all names": dots(names.all_trigrams, ends),
        "same name": closest.same_words,
        "same label": np.equal(*names.signatures[labels]),
        "scope of closest names": index.closeness[closest.variants].prod(axis=0),
        "other numerals": (numerals[1] != 0) & (numerals[0] != numerals[1]),
        "same direction": directions.prod(axis=0),
        "only the target has a direction": (directions[0] == 0) & (directions[1] != 0),
    }


def _meaning(candidates: TermCandidates) -> dict[str, Floats]:
    profiles, ends = candidates.profiles, candidates.ends
    return {
        "meaning of closest names": candidates.closest.meaning,
        "very close meaning": np.maximum(candidates.closest.meaning - 0.8, 0),
        "meaning of labels": dots(profiles.of_variants, profiles.index.starts[ends]),
        "meaning of all names": candidates.meaning,
        "meaning with descriptions": _with_descriptions(candidates),
    }


def _with_descriptions(candidates: TermCandidates) -> Floats:
    profiles, ends = candidates.profiles, candidates.ends
    index = profiles.index
    terms, rows = np.unique(ends, return_inverse=True)
    places = np.full(len(terms), _DESCRIBED_PER_SOURCE)
    np.minimum.at(places, rows.ravel(), np.tile(ranks(candidates.likeness, ends[0]), 2))
    wanted = [
        row
        for row in np.argsort(places, kind="stable").tolist()
        if places[row] < _DESCRIBED_PER_SOURCE and index.descriptions[terms[row]]
    ][:_MAX_DESCRIBED]
    texts = [
        " ".join(
            [
                f"{index.elements[term].label}:",
                *index.descriptions[term].split()[:_DESCRIPTION_WORDS],
            ]
        ).lower()
        for term in terms[wanted].tolist()
    ]
    vectors = profiles.of_terms[terms]
    vectors[wanted] = normalised(vectors[wanted] + profiles.embed(texts))
    return dots(vectors, rows)


def _support(votes: Floats) -> Floats:
    return np.log1p(np.maximum(votes, 0) / _SMALL_VOTE)


def _in_the_target(candidates: TermCandidates, named: Mask) -> dict[str, Floats]:
    """Where the target stands, and how the source takes to the terms around it."""
    profiles, ends, votes = candidates.profiles, candidates.ends, candidates.votes
    hierarchy, targets = profiles.hierarchy, ends[1]
    lineage, own = hierarchy.lineage, at_pairs(votes, ends)
    at_or_below = votes @ lineage
    residual, leaves = profiles.is_residual[ends], hierarchy.is_leaf[ends]
    classified = profiles.is_residual[profiles.targets].mean() > _MIN_RESIDUAL_SHARE
    parents = profiles.pooled_cosines(ends, None, hierarchy.parents)
    named_at_or_below = matrix(ends[0, named], ends[1, named], 1, lineage.shape) @ lineage
    nearer = at_pairs(named_at_or_below, ends) > named
    return {
        "descendants": np.log(hierarchy.descendant_counts[targets]),
        "ancestors": np.log(hierarchy.ancestor_counts[targets]),
        "leaf": leaves[1],
        "leaves of a classification": leaves.all(axis=0) * classified,
        "both have children": ~leaves.any(axis=0),
        "residual target": residual[1],
        "both residual": residual.all(axis=0),
        "descendants, for a residual source": residual[0]
        * np.log(hierarchy.descendant_counts[targets]),
        "meaning of target's parents": np.where(
            hierarchy.has_parent[targets], parents, candidates.meaning
        ),
        "meaning of target's lineage": profiles.pooled_cosines(ends, None, lineage),
        "meaning of branches": profiles.pooled_cosines(ends, *[csr_array(lineage.T)] * 2),
        "a nearer term is named": nearer,
        "the nearest term that is named": named & ~nearer,
        "votes below": _support(at_pairs(at_or_below, ends) - own),
        "votes above": _support(dots(votes, ends, lineage) - own),
        "votes for children": _support(at_pairs(votes @ hierarchy.parents, ends)),
        "votes under the parent": _support(dots(at_or_below, ends, averaging(hierarchy.parents))),
    }


def _in_the_source(candidates: TermCandidates) -> dict[str, Floats]:
    """Where the source's parents, children and siblings would be linked."""
    profiles, ends, votes = candidates.profiles, candidates.ends, candidates.votes
    hierarchy, relatives = profiles.hierarchy, candidates.relatives
    lineage, parents, children = hierarchy.lineage, relatives.parents, relatives.children
    of_parents, of_children = parents @ votes, children @ votes
    of_siblings = parents @ of_children
    of_kin = (
        of_siblings + of_parents + parents @ (parents @ (children @ of_children) + of_parents)
    ) / 4
    same = at_pairs(of_parents, ends)
    return {
        "meaning of source's parents": profiles.pooled_cosines(ends, parents, None),
        "meaning of lineages": profiles.pooled_cosines(ends, lineage, lineage)
        * hierarchy.has_parent[ends[0]],
        "parents' votes": _support(same),
        "parents' votes at or above": _support(dots(of_parents, ends, lineage)),
        "parents' votes below": _support(at_pairs(of_parents @ lineage, ends) - same),
        "children's votes at or below": _support(at_pairs(of_children @ lineage, ends)),
        "siblings' votes": _support(at_pairs(of_siblings, ends)),
        "kin's votes under the parent": _support(
            dots(of_kin @ lineage, ends, averaging(hierarchy.parents))
        ),
    }


def _other_sources(candidates: TermCandidates) -> dict[str, Floats]:
    """A list keeps to some branches of a vocabulary, and terms that are alike go to one place."""
    profiles, ends, votes = candidates.profiles, candidates.ends, candidates.votes
    hierarchy, similar, targets = profiles.hierarchy, candidates.relatives.similar, ends[1]
    at_or_below = votes @ hierarchy.lineage
    totals, totals_below = votes.sum(axis=0), at_or_below.sum(axis=0)
    if_even = hierarchy.descendant_counts * totals.sum() / len(profiles.targets)
    density = averaging(hierarchy.lineage) @ np.log((totals_below + 0.5) / (if_even + 0.5))
    likest = group_max(candidates.likeness, targets, len(profiles.index))
    return {
        "similar sources' votes": _support(at_pairs(similar @ votes, ends)),
        "similar sources' votes at or below": _support(at_pairs(similar @ at_or_below, ends)),
        "others' votes": np.log1p(np.maximum(totals[targets] - at_pairs(votes, ends), 0)),
        "others' votes at or below": np.log1p(
            np.maximum(totals_below[targets] - at_pairs(at_or_below, ends), 0)
        ),
        "the list's use of the branch": density[targets],
        "likeness beside the target's likest": candidates.likeness - likest[targets],
        "meaning of the whole list": (
            profiles.of_terms @ profiles.of_terms[profiles.sources].mean(axis=0)
        )[targets],
    }

import random
from itertools import pairwise

import numpy as np
import pytest

from askalign.alignment import Pair
from askalign.questions import PERSON
from askalign.relations.coherence import Coherence
from askalign.schema import Element, Kind, Link, LinkType, Relation, Schema


def schema(ids, parents=(), disjoint=()):
    links = [(a, Link(LinkType.PARENT, b)) for a, b in parents]
    links += [(a, Link(LinkType.DISJOINT, b)) for pair in disjoint for a, b in (pair, pair[::-1])]
    return Schema(
        "terms",
        tuple(Element(id, Kind.CLASS, links=tuple(to for a, to in links if a == id)) for id in ids),
    )


def faults(source, target, pairs):
    """By transitive closure: terms equivalent to a parent, and terms under disjoint classes."""
    terms = [*source, *target]
    at = {term.id: number for number, term in enumerate(terms)}
    parents = [(at[term.id], at[to]) for term in terms for to in term.linked(LinkType.PARENT)]
    disjoint = [(at[term.id], at[to]) for term in terms for to in term.linked(LinkType.DISJOINT)]
    under = np.eye(len(terms), dtype=bool)
    for edge in parents:
        under[edge] = True
    for pair in (pair for pair in pairs if pair.chosen):
        under[at[pair.source], at[pair.target]] |= pair.relation in ("exact", "broader")
        under[at[pair.target], at[pair.source]] |= pair.relation in ("exact", "narrower")
    for middle in range(len(terms)):
        under |= np.outer(under[:, middle], under[middle])
    clashing = {term for a, b in disjoint for term in np.flatnonzero(under[:, a] & under[:, b])}
    return {edge for edge in parents if under[edge[::-1]]} | clashing


def random_job(seed):
    rng = random.Random(seed)
    schemas = []
    for side in "st":
        ids = [f"{side}{number}" for number in range(9)]
        parents = [sorted(rng.sample(ids, 2), reverse=rng.random() < 0.97) for _ in range(8)]
        schemas.append(schema(ids, parents, [rng.sample(ids, 2) for _ in range(seed % 3)]))
    pairs = [
        Pair(
            *(rng.choice(side.elements).id for side in schemas),
            probability=1 - rank / 10,
            chosen=rng.random() < 0.9,
            decided_by=PERSON if rng.random() < 0.3 * (seed % 2) else "evidence",
            relation=rng.choice([Relation.EXACT, Relation.EXACT, *Relation]),
        )
        for rank in range(9)
    ]
    return *schemas, pairs


def test_repair_equals_a_plain_greedy_search():
    dropped = 0
    for seed in range(150):
        source, target, pairs = random_job(seed)
        kept = [pair for pair in pairs if pair.decided_by == PERSON]
        tolerated = faults(source, target, kept)
        for pair in pairs:
            if pair not in kept and faults(source, target, [*kept, pair]) == tolerated:
                kept.append(pair)
        expected = [pair._replace(chosen=pair.chosen and pair in kept) for pair in pairs]
        assert Coherence(source, target).repair(pairs).pairs == expected, seed
        dropped += expected != pairs
    assert dropped > 50


def test_weakened_links_are_coherent_too():
    weakened = 0
    for seed in range(150):
        source, target, pairs = random_job(seed)
        decided = [pair for pair in pairs if pair.decided_by == PERSON]
        repaired = Coherence(source, target).repair(pairs, weaken=True).pairs
        assert faults(source, target, repaired) == faults(source, target, decided), seed
        assert [pair for pair in repaired if pair.decided_by == PERSON] == decided
        weakened += any(a.relation != b.relation for a, b in zip(pairs, repaired, strict=True))
    assert weakened > 30


def test_a_conflict_is_reported_for_each_link_that_makes_a_new_fault():
    for seed in range(100):
        source, target, pairs = random_job(seed)
        steps = [faults(source, target, pairs[:end]) for end in range(len(pairs) + 1)]
        expected = sum(before != after for before, after in pairwise(steps))
        assert len(Coherence(source, target).conflicts(pairs)) == expected, seed


@pytest.mark.parametrize("weaken", [False, True])
def test_a_plant_is_no_animal(weaken):
    ids, disjoint = ["animal", "plant", "coral"], [("animal", "plant")]
    coherence = Coherence(
        schema(ids, [("coral", "plant")], disjoint), schema(ids, [("coral", "animal")], disjoint)
    )
    pairs = [Pair(id, id, 0.9, True) for id in ids]
    repaired, notes = coherence.repair(pairs, weaken=weaken)
    assert [pair.chosen for pair in repaired] == [True, True, False]
    assert "coral = coral puts coral under both plant and animal" in notes[0]

    decided = [pair._replace(decided_by=PERSON) for pair in pairs]
    repaired, notes = coherence.repair(decided, weaken=weaken)
    assert repaired == decided
    assert notes == [f"your decisions conflict: {text}" for text in coherence.conflicts(decided)]
    assert len(notes) == 1


def test_a_long_chain_is_no_trouble():
    ids = [str(number) for number in range(3000)]
    chain = Schema(
        "chain",
        tuple(
            Element(id, Kind.CLASS, links=(Link(LinkType.PARENT, ids[at - 1]),) if at else ())
            for at, id in enumerate(ids)
        ),
    )
    pairs = [Pair(ids[0], ids[-1], 0.9, True), Pair(ids[-1], ids[0], 0.8, True)]
    assert [pair.chosen for pair in Coherence(chain, chain).repair(pairs).pairs] == [True, False]

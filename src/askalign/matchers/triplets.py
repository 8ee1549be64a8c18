"""What two inputs can teach an encoder: their own synonyms, and siblings that are not the same."""

import random
from itertools import pairwise

from askalign.errors import InputError
from askalign.models.tuning import Triplet
from askalign.schema import Element, Schema, Scope
from askalign.text.tokens import phrase

# With fewer, tuning only memorises them.
MIN_TRIPLETS = 32


def synonym_triplets(source: Schema, target: Schema) -> list[Triplet]:
    """Training examples of a name, a synonym of it, and a sibling's name."""
    rng, found = random.Random(0), []
    for schema in (source, target):
        terms = sorted((e for e in schema if e.matchable and e.names), key=lambda e: e.id)
        for element in terms:
            names = _names(element)
            family = rng.choice([*map(schema.children, schema.parents(element))] or [terms])
            rng.shuffle(names)
            for name, synonym in pairwise(names):
                sibling = rng.choice(family if len(family) > 1 else terms)
                if set(names).isdisjoint(others := _names(sibling)) and others:
                    found.append(Triplet(name, synonym, rng.choice(others)))
    if len(found) < MIN_TRIPLETS:
        raise InputError(
            f"--tune learns from synonyms, and {source.name} and {target.name} have too few: "
            "leave it out"
        )
    return found


def _names(element: Element) -> list[str]:
    exact = (name for name in element.names if name.scope in (Scope.LABEL, Scope.EXACT))
    return sorted({phrase(name.text) for name in exact})

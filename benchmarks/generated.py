"""Inputs of any size, with the habits of real ones and a known answer."""

import random
from itertools import accumulate
from pathlib import Path

from askalign.writers import write_table

_SYLLABLES = [
    c + v + end for c in "bcdfghlmnprstv" for v in "aeiou" for end in ("", "n", "r", "s", "l")
]


def _vocabulary(rng: random.Random, size: int):
    """A function that draws words, a few of them often and most of them rarely."""
    words = list({"".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))): 0 for _ in range(size)})
    weights = list(accumulate(1 / (rank + 10) for rank in range(len(words))))
    return lambda count=1: rng.choices(words, cum_weights=weights, k=count)


def ontologies(folder: Path, size: int) -> None:
    """`size` classes against half as many. A child's name extends its parent's.

    Two in three targets have a match: half under the same name, the rest reworded.
    """
    rng = random.Random(0)
    draw = _vocabulary(rng, int(60 * size**0.55))
    names, parents = [draw()], [0]
    for number in range(1, size + size // 6):
        parents.append(rng.randrange(number // 8, number // 4 + 1))
        names.append(draw(rng.randint(1, 2)) + names[parents[-1]][-rng.randint(1, 3) :])
    shared = set(rng.sample(range(size), size // 3))

    def reworded(words):
        return rng.choice(
            [[*words[1:], "of", words[0]], [*words, "structure"], [words[0] + "al", *words[1:]]]
        )

    folder.mkdir(parents=True, exist_ok=True)
    for side, numbers in (
        ("source", set(range(size))),
        ("target", shared | set(range(size, len(names)))),
    ):
        with (folder / f"{side}.ttl").open("w") as file:
            file.write(
                f"@prefix : <http://example.org/{side}#> .\n"
                "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
                "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
                "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
            )
            for number in sorted(numbers):
                words, parent = names[number], parents[number]
                words = reworded(words) if side == "target" and rng.random() < 0.5 else words
                while parent and parent not in numbers:
                    parent = parents[parent]
                synonym = f'; skos:altLabel "{" ".join(draw() + words[1:])}"' * (rng.random() < 0.6)
                above = f"; rdfs:subClassOf :c{parent}" * bool(parent)
                file.write(
                    f':c{number} a owl:Class; rdfs:label "{" ".join(words)}"{synonym}{above} .\n'
                )
    pairs = [
        [f"http://example.org/{side}#c{n}" for side in ("source", "target")] for n in sorted(shared)
    ]
    write_table(folder / "reference.tsv", ["source", "target"], pairs)


def tables(folder: Path, columns: int, rows: int) -> None:
    """Two tables with the same columns and other rows. Half of the target's names are clipped."""
    rng = random.Random(0)
    draw = _vocabulary(rng, 4000)
    names = list({"_".join(draw(3)): 0 for _ in range(2 * columns)})[:columns]
    clipped = [
        "".join(word[:5].title() for word in name.split("_")) if at % 2 else name.upper()
        for at, name in enumerate(names)
    ]

    def population(at):
        if at % 3 == 0:
            return draw(rng.randint(3, 40))
        if at % 3 == 1:
            scale = 10 ** rng.uniform(0, 6)
            return [f"{rng.expovariate(1 / scale):.2f}" for _ in range(200)]
        prefix = draw()[0][:3].upper()
        return [f"{prefix}-{rng.randrange(10**5):05}" for _ in range(200)]

    populations = [population(at) for at in range(columns)]
    for side, header, count in ("source", names, rows), ("target", clipped, min(rows, 1000)):
        block = list(zip(*(rng.choices(p, k=min(count, 10_000)) for p in populations), strict=True))
        write_table(folder / f"{side}.csv", header, (block[n % len(block)] for n in range(count)))
    write_table(folder / "reference.tsv", ["source", "target"], zip(names, clipped, strict=True))

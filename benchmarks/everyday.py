"""A model-labelled suite of small everyday tables, which the public suites have few of."""

import random
from itertools import zip_longest
from pathlib import Path

from askalign.writers import write_table

SUITE = "everyday"


def _subjects() -> dict[str, list[list[str]]]:
    subjects = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            rows = subjects[line.strip("[]")] = []
        elif " | " in line and not line.startswith("#"):
            rows.append(line.split(" | "))
    return subjects


def write_suite(data: Path) -> None:
    """Each subject as two tables of data, and twice as one table against a dictionary or two."""
    rng = random.Random(0)
    for subject, rows in _subjects().items():
        for form in ("data", "data-again", "dictionary", "dictionary-again"):
            folder = data / "tables" / SUITE / f"{subject}-{form}"
            # Each side lacks some columns, and some names happen to be the same.
            left, right = ([row for row in rows if rng.random() < 0.8] for _ in "st")
            flip = form.endswith("again")
            own = {row[0]: row[flip] for row in rows}
            other = {row[0]: row[flip ^ (rng.random() < 0.8)] for row in rows}
            shared_rows = slice(2, 6) if flip else slice(3, 6)
            values = [row[3].split(";")[: 4 if flip else 3] for row in left]
            write_table(folder / "source.csv", [own[r[0]] for r in left], zip_longest(*values))
            if form.startswith("data"):
                prefix = ""
                values = [row[-1].split(";")[shared_rows] for row in right]
                write_table(
                    folder / "target.csv", [other[r[0]] for r in right], zip_longest(*values)
                )
            else:
                prefix = f"{subject}."
                entries = [(subject, other[row[0]], row[2]) for row in right]
                write_table(folder / "target.csv", ["table", "column", "description"], entries)
            pairs = [(own[row[0]], prefix + other[row[0]]) for row in left if row in right]
            write_table(folder / "reference.tsv", ["source", "target"], pairs)

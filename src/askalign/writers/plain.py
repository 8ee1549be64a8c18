"""Our own mapping files: TSV, CSV and JSON."""

import json
import math
from dataclasses import asdict
from functools import cache
from pathlib import Path

from askalign.alignment import Alignment
from askalign.writers.rows import HEADER, decided, inert, number, reasons, rows
from askalign.writers.tables import write_delimited


def write_plain(alignment: Alignment, path: Path, delimiter: str, *, all: bool) -> None:
    text, pairs = cache(inert), alignment.candidates if all else alignment.pairs
    cells = (
        (text(source), text(target), number(probability), str(chosen).lower(), *map(text, rest))
        for source, target, probability, chosen, *rest in rows(alignment, pairs)
    )
    write_delimited(path, HEADER, cells, delimiter)


def to_json(alignment: Alignment, *, all: bool) -> str:
    """A line for each key and each pair, which is easy to compare and quick to write."""
    encode = json.JSONEncoder(ensure_ascii=False, default=float).encode
    pairs, lines = decided(alignment, all=all), []
    for row, parts in zip(rows(alignment, pairs), reasons(alignment, pairs, 6), strict=True):
        given = {why: p for why, p in zip(alignment.contributions, parts, strict=True) if p}
        lines.append("\n    " + encode(dict(zip(HEADER, row, strict=True), reasons=given)))
    document = {
        "version": 1,
        "source": alignment.source.name,
        "target": alignment.target.name,
        "unmatched": {
            "source": [element.id for element in alignment.unmatched_sources],
            "target": [element.id for element in alignment.unmatched_targets],
        },
        "expected_errors": alignment.expected_errors,
        "spending": [
            spent._asdict()
            | {
                "budget": None if math.isinf(spent.budget.amount) else asdict(spent.budget),
                "cost": asdict(spent.cost),
            }
            for spent in alignment.spending
        ],
        "notes": alignment.notes,
    }
    head = "".join(f'  "{key}": {encode(value)},\n' for key, value in document.items())
    return f'{{\n{head}  "pairs": [{",".join(lines)}\n  ]\n}}\n'

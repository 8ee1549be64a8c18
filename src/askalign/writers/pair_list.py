"""askalign's own TSV and CSV."""

from functools import cache
from pathlib import Path

from askalign.alignment import Alignment
from askalign.readers.mappings.cells import guard_formula
from askalign.writers.rows import HEADER, every_pair, number, rows
from askalign.writers.tables import write_delimited


def write_pair_list(alignment: Alignment, path: Path, delimiter: str, *, all: bool) -> None:
    text, pairs = cache(guard_formula), every_pair(alignment) if all else alignment.pairs
    cells = (
        (text(source), text(target), number(probability), str(chosen).lower(), *map(text, rest))
        for source, target, probability, chosen, *rest in rows(alignment, pairs)
    )
    write_delimited(path, HEADER, cells, delimiter)

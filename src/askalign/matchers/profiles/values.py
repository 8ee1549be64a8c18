"""Every element's values, and their shapes, as counts."""

from functools import cached_property
from itertools import pairwise

from askalign.matchers.index import ElementIndex
from askalign.matchers.vectors import (
    counted,
    tf_idf,
    unit_rows,
)
from askalign.schema import DataType, Element


class ValueProfiles:
    def __init__(self, index: ElementIndex) -> None:
        self.index = index
        self.values = [element.values for element in index.elements]
        self.counts = counted(values.counts for values in self.values)
        self.rare_values = tf_idf(self.counts)
        self.shapes = unit_rows(counted(values.shapes for values in self.values))

    @cached_property
    def side_with_lists(self) -> int | None:
        """The side, if any, that gives each column's permitted values in place of rows of data."""
        for number, side in enumerate(self.index.sides):
            if _are_lists([self.index.elements[at] for at in side if self.index.has_values[at]]):
                return number
        return None


def _are_lists(columns: list[Element]) -> bool:
    """Lists of words, side by side: none repeats a value, and they end where others go on."""
    once = sum(
        e.type not in (DataType.NUMBER, DataType.DATE)
        and len(e.values.counts) == e.values.counts.total() > 1
        for e in columns
    )
    if once <= 0.7 * len(columns):
        return False
    lists = sorted((e.values for e in columns), key=lambda values: len(values.counts))
    # In data, each column has its gaps in rows of its own.
    nested = sum(
        all(more for cell, more in zip(short.cells, long.cells, strict=False) if cell)
        for short, long in pairwise(lists)
    )
    ragged = len(lists[len(lists) // 2].counts) < 0.7 * len(lists[-1].counts)
    return ragged and nested > 0.7 * (len(lists) - 1)

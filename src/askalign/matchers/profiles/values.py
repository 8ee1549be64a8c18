"""Every element's values, and their shapes, as counts."""

import numpy as np

from askalign.matchers.index import ElementIndex
from askalign.matchers.vectors import (
    counted,
    tf_idf,
    unit_rows,
)
from askalign.schema import Element
from askalign.support.arrays import Mask


class ValueProfiles:
    def __init__(self, index: ElementIndex) -> None:
        self.index = index
        self.values = [element.values for element in index.elements]
        self.permitted: Mask = np.array([bool(v) and v.permitted for v in self.values], bool)
        self.row_numbers: Mask = np.array(list(map(_numbers_rows, index.elements)), bool)
        self.counts = counted(values.counts for values in self.values)
        self.rare_values = tf_idf(self.counts)
        self.shapes = unit_rows(counted(values.shapes for values in self.values))


def _numbers_rows(element: Element) -> bool:
    """Whether a column counts upwards from near zero, as any two tables' row numbers do."""
    counts = element.values.counts
    if not counts or len(counts) < counts.total():
        return False
    return all(v.isdecimal() and len(v) < 10 and int(v) <= 2 * len(counts) for v in counts)

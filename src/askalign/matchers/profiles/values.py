"""Every element's values, and their shapes, as counts."""

import numpy as np

from askalign.matchers.index import ElementIndex
from askalign.matchers.vectors import (
    counted,
    tf_idf,
    unit_rows,
)
from askalign.support.arrays import Mask


class ValueProfiles:
    def __init__(self, index: ElementIndex) -> None:
        self.index = index
        self.values = [element.values for element in index.elements]
        self.permitted: Mask = np.array([bool(v) and v.permitted for v in self.values], bool)
        self.counts = counted(values.counts for values in self.values)
        self.rare_values = tf_idf(self.counts)
        self.shapes = unit_rows(counted(values.shapes for values in self.values))

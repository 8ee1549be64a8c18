"""Both inputs' hierarchies as sparse matrices over the numbers of an `ElementIndex`."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from askalign.matchers.index import ElementIndex
from askalign.schema import LinkType
from askalign.support.arrays import Floats, Mask

# Ancestors further up say little about a term, and a chain of n terms has n * n / 2 in all.
MAX_LEVELS = 12


class Hierarchy:
    """Each matrix has a row for each term, with a 1 for each term so related to it."""

    def __init__(self, index: ElementIndex) -> None:
        self.parents: csr_array = index.links(LinkType.PARENT).sign()
        self.children = csr_array(self.parents.T)
        level = eye_array(len(index), dtype=np.float32, format="csr")
        # A term and its ancestors.
        self.lineage: csr_array = level
        for _ in range(MAX_LEVELS):
            level = (level @ self.parents).sign()
            self.lineage = self.lineage.maximum(level)
        self.has_parent: Mask = np.diff(self.parents.indptr) > 0
        self.is_leaf: Mask = np.diff(self.children.indptr) == 0
        # These two count the term itself.
        self.ancestor_counts: Floats = self.lineage.sum(axis=1)
        self.descendant_counts: Floats = self.lineage.sum(axis=0)

"""Which table each column is in, and which table's rows it identifies."""

from collections import defaultdict

import numpy as np

from askalign.matchers.index import ElementIndex
from askalign.schema import Kind, LinkType
from askalign.support.arrays import Ints, Mask
from askalign.text.lexicon import Words
from askalign.text.name_variants import without
from askalign.text.tokens import stems

KEY_WORDS = frozenset(["identifier", "key", "uuid", "guid", "number", "no", "code", "reference"])
NO_TABLE = -1


class Tables:
    """The tables of both sides in one numbering. A side's elements outside any table make one."""

    def __init__(self, index: ElementIndex) -> None:
        tables, columns = np.flatnonzero(index.are(Kind.TABLE)), index.are(Kind.COLUMN)
        # The element of each table. The last two are the sides' unnamed ones.
        self.elements: Ints = np.r_[tables, NO_TABLE, NO_TABLE]
        # Each element's table.
        self.of: Ints = len(tables) + (np.arange(len(index)) >= index.source_count)
        children, parents = index.links(LinkType.PARENT)[:, tables].nonzero()
        self.of[children] = parents
        self.widths: Ints = np.bincount(self.of[columns], minlength=len(self))
        self.on_target: Mask = np.r_[tables >= index.source_count, False, True]
        self.titles: list[Words] = [*(index.labels[table] for table in tables), (), ()]
        # Each label less its table's words: `customers.customer_name` is `name`.
        self.bare_labels = [
            without(label, self.titles[table]) or label
            for label, table in zip(index.labels, self.of.tolist(), strict=True)
        ]
        self.primary: Mask = np.array([element.key for element in index.elements], bool)
        # For a key, declared or not, the table whose rows it identifies.
        self.identified: Ints = np.full(len(index), NO_TABLE)
        self._find_keys(index, np.flatnonzero(columns))

    def __len__(self) -> int:
        return len(self.elements)

    @property
    def counts(self) -> list[int]:
        """How many tables of each side have columns."""
        return np.bincount(self.on_target[self.widths > 0], minlength=2).tolist()

    def _find_keys(self, index: ElementIndex, columns: Ints) -> None:
        declared = np.bincount(self.of, self.primary, len(self))
        self.primary &= declared[self.of] == 1
        for column in columns[declared[self.of[columns]] == 0].tolist():
            self.primary[column] = self.bare_labels[column] == ("identifier",)
        self.identified[self.primary] = self.of[self.primary]

        # `user_id` points at `users`, and so does `uid` if that is the key of `users` alone.
        named: dict[tuple[bool, Words], set[int]] = defaultdict(set)
        for table, title in enumerate(self.titles):
            named[self.on_target[table], stems(title)].add(table)
        for column in np.flatnonzero(self.primary).tolist():
            side, subject = self.on_target[self.of[column]], _subject(index.labels[column])
            if (side, subject) not in named or not subject:
                named[side, subject] = {self.of[column]}
        for column in columns.tolist():
            label, side = index.labels[column], self.on_target[self.of[column]]
            subject = _subject(label)
            keyed = not KEY_WORDS.isdisjoint(label)
            # `parent_user_id` points there too; `user_name` and `last_user` need not.
            for start in range(len(subject) if keyed else min(len(subject), 1)):
                found = named.get((side, subject[start:]), set())
                if len(found) == 1 and (keyed or self.of[column] not in found):
                    if not self.primary[column]:
                        (self.identified[column],) = found
                    break
        pointing, pointed = index.links(LinkType.FOREIGN_KEY).nonzero()
        self.identified[pointing] = self.of[pointed]


def _subject(label: Words) -> Words:
    """What a key's name says that it identifies."""
    return stems(tuple(word for word in label if word not in KEY_WORDS))

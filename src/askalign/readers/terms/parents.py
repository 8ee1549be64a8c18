"""The hierarchy of a list of terms, from its parent column and from labels written as paths."""

from collections.abc import Iterator, Sequence

from askalign.readers.terms.entries import Entry, note_on_rows, split_list, split_path

type _Path = tuple[str, ...]

# How databases, and ontologies' exports, say that a term has no parent.
_TOP = ("0", "owl:Thing", "http://www.w3.org/2002/07/owl#Thing")


class Parents:
    """Looks up each entry's parents.

    Attributes:
        of: The ids of each term's parents, without cycles.
        headings: The label of each parent that is named but has no row, by an id made for it.
        notes: On parents that do not exist, and on cycles.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.of: dict[str, list[str]] = {entry.id: [] for entry in entries}
        self.headings: dict[str, str] = {}
        self._by_code = _first_ids((entry.code, entry.id) for entry in entries if entry.code)
        self._by_loose_code = _first_ids((_loose(code), id) for code, id in self._by_code.items())
        self._by_path = _first_ids((_folded(_whole_path(entry)), entry.id) for entry in entries)
        self._by_label = _first_ids((entry.label.casefold(), entry.id) for entry in entries)

        missing = [(entry, name) for entry in entries for name in self._link(entry)]
        # A name says something of a term even if it has no row. A code says nothing.
        if not (are_codes := self._are_codes(entries)):
            for entry, name in missing:
                self.of[entry.id].append(self._at((name,)))
        rows = (f"{entry.row} ({name[:40]})" for entry, name in missing)
        remedy = "read as having none" if are_codes else "read as a heading"
        self.notes = note_on_rows("a parent that does not exist", rows, remedy)
        cut = set(_break_cycles(self.of))
        rows = (f"{entry.row} ({entry.id[:40]})" for entry in entries if entry.id in cut)
        self.notes += note_on_rows("a cycle of parents", rows, "left out the link that closes it")

    def _link(self, entry: Entry) -> Iterator[str]:
        """Give the entry the parents that exist, and yield the names of the rest."""
        parents = self.of[entry.id]
        if len(path := _whole_path(entry)) > 1:
            parents.append(self._at(path[:-1]))
        for cell in entry.parents:
            if len(steps := split_path(cell)) > 1:
                if entry.path != path[-1:] or steps not in (path, path[:-1]):
                    parents.append(self._at(steps))
                continue
            names = [cell] if self._find(cell) else split_list(cell)
            if not any(map(self._find, names)):
                names = [" ".join(cell.split())]
            for name in names:
                if id := self._find(name):
                    parents.append(id)
                elif name not in _TOP:
                    yield name

    def _find(self, name: str) -> str | None:
        found = self._by_code.get(name) or self._by_loose_code.get(_loose(name))
        return found or self._by_path.get((name.casefold(),)) or self._by_label.get(name.casefold())

    def _are_codes(self, entries: Sequence[Entry]) -> bool:
        cells = [cell for entry in entries for cell in entry.parents]
        by_code = sum(cell in self._by_code or any(map(str.isdigit, cell)) for cell in cells)
        return 2 * by_code > len(cells)

    def _at(self, path: _Path) -> str:
        """The id of the term at a path. Steps that have no row become headings."""
        above: list[str] = []
        for end in range(1, len(path) + 1):
            if (key := _folded(path[:end])) not in self._by_path:
                id = " > ".join(path[:end])
                while id in self.of:
                    id += " >"
                self._by_path[key], self.headings[id], self.of[id] = id, path[end - 1], above
            above = [self._by_path[key]]
        return above[0]


def _whole_path(entry: Entry) -> _Path:
    """The label's path, or that of the parent column, which may or may not end in the label."""
    if len(entry.path) == 1 and entry.parents and len(steps := split_path(entry.parents[0])) > 1:
        return steps if steps[-1] == entry.label else (*steps, entry.label)
    return entry.path


def _first_ids[K](keyed: Iterator[tuple[K, str]]) -> dict[K, str]:
    return dict(reversed(list(keyed)))


def _folded(path: _Path) -> _Path:
    return tuple(map(str.casefold, path))


def _loose(code: str) -> str:
    """A code as a spreadsheet or a data frame may have changed it: 011 to 11, or 11 to 11.0."""
    return code.casefold().removesuffix(".0").lstrip("0")


def _break_cycles(parents: dict[str, list[str]]) -> Iterator[str]:
    """Remove each link that closes a cycle, by depth-first search; yield the term that had it."""
    on_path: dict[str, bool] = {}
    for start in sorted(parents):
        stack = [] if start in on_path else [(start, iter(sorted(set(parents[start]))))]
        on_path.setdefault(start, True)
        while stack:
            id, ahead = stack[-1]
            if (parent := next(ahead, None)) is None:
                on_path[stack.pop()[0]] = False
            elif parent not in on_path:
                on_path[parent] = True
                stack.append((parent, iter(sorted(set(parents[parent])))))
            elif on_path[parent]:
                parents[id] = [other for other in parents[id] if other != parent]
                yield id

"""What a reader makes of an input: elements, their names, values and links."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple


class Kind(StrEnum):
    """What an element is."""

    TABLE = "table"
    COLUMN = "column"
    CLASS = "class"
    PROPERTY = "property"
    CONCEPT = "concept"


class Scope(StrEnum):
    """How closely a name stands for its element, closest first."""

    LABEL = "label"
    EXACT = "exact"
    RELATED = "related"
    NARROW = "narrow"
    BROAD = "broad"


class LinkType(StrEnum):
    """How one element is linked to another of the same schema."""

    PARENT = "parent"
    PART_OF = "part of"
    DOMAIN = "domain"
    RANGE = "range"
    DISJOINT = "disjoint"
    FOREIGN_KEY = "foreign key"
    MEMBER = "member"


class Relation(StrEnum):
    """How a linked target stands to its source. `broader` is `skos:broadMatch`."""

    EXACT = "exact"
    BROADER = "broader"
    NARROWER = "narrower"
    RELATED = "related"


class DataType(StrEnum):
    """The broad type of a column's values, declared or inferred."""

    UNKNOWN = ""
    BOOLEAN = "boolean"
    INTEGER = "integer"
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


class Name(NamedTuple):
    """A label or a synonym."""

    text: str
    scope: Scope = Scope.LABEL
    language: str = ""


class Link(NamedTuple):
    """A link to the element of the same schema whose id is `to`."""

    type: LinkType
    to: str


# Anything but digits, spaces and common punctuation. Vowel signs and emoji are content too.
_LETTERS = re.compile(r"[^\d\s!-/:-@\[-`{-~\u20ac\u00a3\u00b0]+")
_DIGIT = re.compile(r"\d")
_WORDS = re.compile(r"a(?: a){2,}")
# Enough for a date with its time, or an address. Longer shapes would each be unique.
_MAX_SHAPE = 24
_CHARACTERS_SHAPED = 80


def shape(value: str) -> str:
    """The form of a value without its content.

    >>> shape("AB-1234")
    'a-9999'
    """
    masked = _WORDS.sub("a a a", _DIGIT.sub("9", _LETTERS.sub("a", value[:_CHARACTERS_SHAPED])))
    return masked[:_MAX_SHAPE]


@dataclass(frozen=True)
class Values:
    """A sample of an element's values.

    The cells of one table's columns come from the same rows, in the same order. Numbers and dates
    are in one spelling (`1234.5`, `2020-12-31`, `2020-12-31T08:30:00`); a missing value is "".
    """

    cells: tuple[str, ...] = field(default=(), repr=False)
    # The cells list the values that the element permits, rather than sample its data.
    permitted: bool = False
    # The same cells as the input spells them, such as `31.03.2019`. Empty if no spelling differs.
    written: tuple[str, ...] = field(default=(), repr=False, compare=False)

    def __bool__(self) -> bool:
        return any(self.cells)

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each value occurs, ignoring case."""
        return Counter(map(str.casefold, filter(None, self.cells)))

    @cached_property
    def shapes(self) -> Counter[str]:
        """How often each `shape` occurs."""
        shapes: Counter[str] = Counter()
        for value, count in self.counts.items():
            shapes[shape(value)] += count
        return shapes

    def examples(self, count: int, *, masked: bool = False) -> list[str]:
        """The `count` commonest values or, if `masked`, shapes. Row order does not matter.

        >>> Values(("Tin", "gold", "tin", "")).examples(2)
        ['tin', 'gold']
        """
        return (_commonest_first(self.shapes) if masked else self._ranked)[:count]

    @cached_property
    def _ranked(self) -> list[str]:
        return _commonest_first(self.counts)


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


class ForeignKey(NamedTuple):
    """Columns that point at as many columns of a table, in the same order. All are element ids."""

    columns: tuple[str, ...]
    table: str
    referenced: tuple[str, ...]


class Declaration(NamedTuple):
    """What a database, its DDL or its documentation declares of a column or a table."""

    # False where the DDL left the name bare, so that the engine decides its letter case.
    quoted: bool = True

    # Of a column: its type as written, such as `VARCHAR(40)`.
    sql_type: str = ""
    # The most characters of a text; the most digits of a number, and those after its point.
    length: int | None = None
    precision: int | None = None
    scale: int | None = None
    nullable: bool = True
    # No two rows share a value of this column alone.
    unique: bool = False
    # The SQL of its default value.
    default: str | None = None
    # The database numbers it. If `always`, it takes a given number only when told to.
    identity: bool = False
    identity_always: bool = False
    # The database computes it, and accepts no value for it.
    computed: bool = False
    # The only values it accepts, as they are spelt.
    permitted: tuple[str, ...] = ()

    # Of a table: sqlglot's name for the SQL that it is declared in, if that is known.
    dialect: str = ""
    # Its schema, and the database or project above that, if it names them.
    namespace: str = ""
    namespace_quoted: bool = True
    catalog: str = ""
    # Its name in the database, where dbt calls it something else.
    stored_name: str = ""
    # Its keys, as the ids of their columns. The unique keys do not include the primary one.
    primary_key: tuple[str, ...] = ()
    unique_keys: tuple[tuple[str, ...], ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()

    @property
    def fills_itself(self) -> bool:
        """Whether a row that leaves the column out still gets a value for it."""
        return self.identity or self.computed or self.default is not None


@dataclass(frozen=True, slots=True)
class Element:
    """A table, column, class, property or concept. Its first name is the one to show.

    >>> Element("client.dob", Kind.COLUMN, names=(Name("dob"),)).label
    'dob'
    """

    id: str
    kind: Kind
    names: tuple[Name, ...] = ()
    description: str = ""
    type: DataType = DataType.UNKNOWN
    values: Values = Values()
    links: tuple[Link, ...] = ()
    # A row must give a value for it: it accepts no NULL, and the database does not fill it.
    required: bool = False
    # It is the primary key, or a part of it.
    key: bool = False
    obsolete: bool = False
    # It is there to describe its neighbours, and is never matched itself.
    context_only: bool = False
    # None for an input that declares nothing, such as a CSV file.
    declaration: Declaration | None = None
    # Other vocabularies' ids for the same thing, as CURIEs or IRIs.
    xrefs: tuple[str, ...] = ()
    # How often a term is used, if its list says so.
    frequency: float | None = None

    @property
    def label(self) -> str:
        return self.names[0].text if self.names else self.id

    @property
    def title(self) -> str:
        """What a person calls it: a column's id, or a term's label in place of its IRI."""
        if members := self.linked(LinkType.MEMBER):
            return " + ".join(members)
        return self.id if self.kind is Kind.COLUMN else self.label

    @property
    def members(self) -> list[str]:
        """The ids of a group's columns, or else this element's own."""
        return self.linked(LinkType.MEMBER) or [self.id]

    @property
    def matchable(self) -> bool:
        """Whether it may be proposed as one end of a pair."""
        return not (self.obsolete or self.context_only or self.kind is Kind.TABLE)

    def linked(self, *types: LinkType) -> list[str]:
        """The ids that its links of these types lead to."""
        return [link.to for link in self.links if link.type in types]


def group_id(members: Iterable[str]) -> str:
    """The id of several columns taken as one element, given the ids of these `members`.

    >>> group_members(group_id(["first", "last"]))
    ['first', 'last']
    """
    return json.dumps(list(members), ensure_ascii=False)


def group_members(id: str) -> list[str]:
    """The ids that a group's id lists; none for any other id, such as a column called `[total]`."""
    with suppress(ValueError, RecursionError):
        members = json.loads(id) if id.startswith("[") else []
        if all(isinstance(member, str) for member in members):
            return members
    return []


@dataclass(frozen=True)
class Schema:
    """The elements of one input, in the input's order. Every link leads to one of them.

    >>> schema = Schema("crm.csv", (Element("Name", Kind.COLUMN),))
    >>> "Name" in schema, schema.resolve(" name")
    (True, 'Name')
    """

    name: str
    elements: tuple[Element, ...] = field(repr=False)
    # Tells this input from others when naming the answer log: a resolved path, say. No secrets.
    origin: str = ""
    # The IRI that each prefix of a CURIE stands for.
    prefixes: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Whatever the reader skipped or guessed.
    notes: tuple[str, ...] = ()
    # The release that an ontology says it is.
    version: str = ""
    # The elements are a table's rows, each a term. Such a list is linked by every relation.
    term_list: bool = False

    @cached_property
    def _by_id(self) -> dict[str, Element]:
        return {element.id: element for element in self.elements}

    @cached_property
    def _children(self) -> dict[str, list[Element]]:
        children: dict[str, list[Element]] = {}
        for element in sorted(self.elements, key=lambda element: element.id):
            for parent in element.linked(LinkType.PARENT):
                children.setdefault(parent, []).append(element)
        return children

    @cached_property
    def dialect(self) -> str:
        """sqlglot's name for the SQL that the tables are declared in, or "" if it is not known."""
        declarations = (element.declaration for element in self.elements)
        return next((found.dialect for found in declarations if found and found.dialect), "")

    def __getitem__(self, id: str) -> Element:
        return self._by_id[id]

    def __contains__(self, id: object) -> bool:
        return id in self._by_id

    def __iter__(self) -> Iterator[Element]:
        return iter(self.elements)

    def __len__(self) -> int:
        return len(self.elements)

    def resolve(self, typed: str) -> str:
        """The id that a person meant: as typed or, if only one fits, in another case or spacing."""
        if typed in self:
            return typed
        if members := group_members(typed):
            return group_id(map(self.resolve, members))
        fitting = self._by_loose_id.get(typed.strip().casefold(), [])
        return fitting[0] if len(fitting) == 1 else typed

    @cached_property
    def _by_loose_id(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for element in self.elements:
            ids.setdefault(element.id.strip().casefold(), []).append(element.id)
        return ids

    def parents(self, element: Element) -> list[Element]:
        """A column's table, or a term's broader terms, in the order of their ids."""
        return [self[id] for id in sorted(element.linked(LinkType.PARENT))]

    def children(self, element: Element) -> list[Element]:
        """A table's columns, or a term's narrower terms, in the order of their ids."""
        return self._children.get(element.id, [])

    def extended(self, elements: Iterable[Element]) -> Schema:
        """This schema with those of the elements that it lacks."""
        new = {element.id: element for element in elements if element.id not in self}
        return replace(self, elements=(*self.elements, *new.values())) if new else self

    def with_groups(self, ids: Iterable[str]) -> Schema:
        """This schema with the groups of its columns that any of the ids name."""
        named = {id: group_members(id) for id in sorted(set(ids)) if id not in self}
        return self.extended(
            replace(group_of([self[member] for member in members]), id=id)
            for id, members in named.items()
            if members and all(member in self for member in members)
        )


def with_named_groups(
    source: Schema, target: Schema, pairs: Collection[tuple[str, str]]
) -> tuple[Schema, Schema]:
    """Both schemas, with the groups of columns that the pairs name."""
    return source.with_groups(s for s, _ in pairs), target.with_groups(t for _, t in pairs)


def group_of(members: Sequence[Element], joint: str = " ") -> Element:
    """Several columns as one element, whose values are theirs with `joint` between them."""
    rows = zip(*(member.values.cells for member in members), strict=False)
    return Element(
        group_id(member.id for member in members),
        Kind.COLUMN,
        (Name(" + ".join(member.label for member in members)),),
        type=DataType.TEXT,
        values=Values(tuple(joint.join(filter(None, row)) for row in rows)),
        links=(
            *(link for link in members[0].links if link.type is LinkType.PARENT),
            *(Link(LinkType.MEMBER, member.id) for member in members),
        ),
    )

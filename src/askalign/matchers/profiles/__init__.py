"""What is computed once for each element, before any two are compared."""

from dataclasses import dataclass
from typing import Self

from askalign.matchers.index import ElementIndex
from askalign.matchers.profiles.embeddings import Embeddings
from askalign.matchers.profiles.names import NameProfiles
from askalign.matchers.profiles.tables import Tables
from askalign.matchers.profiles.values import ValueProfiles


@dataclass(frozen=True)
class Profiles:
    """Every element of a job, in the forms that retrieval searches and features compare."""

    index: ElementIndex
    names: NameProfiles
    embeddings: Embeddings
    values: ValueProfiles
    tables: Tables

    @classmethod
    def of(cls, index: ElementIndex, encoder: str | None = None, *, tune: bool = False) -> Self:
        """Profile a job. `encoder` names a model; `tune` trains it on the inputs' synonyms."""
        names = NameProfiles(index)
        embeddings = Embeddings(index, names, encoder, tune=tune)
        return cls(index, names, embeddings, ValueProfiles(index), Tables(index))

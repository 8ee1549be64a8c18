"""What a reader makes of one mapping file, before it meets the job's inputs."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from askalign.alignment import Correspondence
from askalign.questions import Side


class Mention(NamedTuple):
    """An element as a reviewer saw or typed it. Only the inputs can tell if it is sound."""

    where: str
    side: Side
    label: str
    # The id beside the label. Blank if the reviewer typed the label, which then stands for it.
    id: str = ""
    # Whether the row carries a decision.
    decided: bool = True


class Contents(NamedTuple):
    rows: list[Correspondence]
    mentions: Sequence[Mention] = ()
    # The file's own, by which its ids may be known in the inputs.
    prefixes: Mapping[str, str] = MappingProxyType({})

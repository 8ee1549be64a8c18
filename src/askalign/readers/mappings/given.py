"""The former names of `mapping_set`, until their callers have moved."""

from askalign.readers.mappings.mapping_set import File, Ids, Pairs
from askalign.readers.mappings.mapping_set import MappingSet as Given
from askalign.readers.mappings.mapping_set import name_pairs as listed

__all__ = ["File", "Given", "Ids", "Pairs", "listed"]

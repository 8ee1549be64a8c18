"""Files, frames and databases become a Schema; tables also give their rows; mappings give pairs."""

from askalign.readers.formats import FORMATS
from askalign.readers.input_file import InputFile
from askalign.readers.schemas import Input, read_schema
lazy from askalign.readers.mappings.files import read_candidates, read_mapping
lazy from askalign.readers.tables.rows import TableRows, read_rows, read_tables

__all__ = [
    "FORMATS",
    "Input",
    "InputFile",
    "TableRows",
    "read_candidates",
    "read_mapping",
    "read_rows",
    "read_schema",
    "read_tables",
]

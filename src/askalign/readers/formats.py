"""The formats that can be read, and how a file's is told."""

import re

from askalign.errors import InputError
from askalign.readers.files import WORKBOOKS, Text, ending, open_bytes, reading
from askalign.readers.input_file import InputFile

# What the rows of a table can be: records, descriptions of columns, or permitted values.
TABLE_FORMATS = ("table", "dictionary", "value-lists")
ONTOLOGY_FORMATS = ("rdf-xml", "turtle", "json-ld", "obo", "owl-xml", "owl-functional")
FORMATS = (*TABLE_FORMATS, "terms", "ddl", "dbt", "sqlite", *ONTOLOGY_FORMATS)

TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".psv", ".parquet", ".jsonl", ".ndjson", *WORKBOOKS}
# These hold a table unless they begin as another format does.
_TEXT_ENDINGS = {"", ".txt", ".dat", ".data"}
_ENDINGS = {
    **dict.fromkeys((".sql", ".ddl"), "ddl"),
    **dict.fromkeys((".yml", ".yaml"), "dbt"),
    **dict.fromkeys((".ttl", ".nt", ".n3", ".trig"), "turtle"),
    ".jsonld": "json-ld",
    ".obo": "obo",
}
# How each format begins, after any comments. `.owl`, `.rdf` and `.txt` can hold any of them.
_BEGINNINGS = {
    "owl-xml": r"(?=<)(?!.*<(\w+:)?RDF\s).*<(\w+:)?Ontology\s",
    "rdf-xml": r"<([?!]|[\w.:-]+\s[^>]*xmlns)",
    "turtle": r"@prefix|@base|(?i:prefix|base)\s+\S*\s*<|(<\S*>|_:\S+)\s+(<|a\s)",
    "owl-functional": r"(Prefix|Ontology)\s*\(",
    "obo": r"format-version:|\[Term\]",
    "json-ld": r"""[{\[].*"@(context|id|graph)\"""",
}
# Room for a long list of entities or namespaces before the root element.
_BEGINNING_LENGTH = 20_000


def file_format(file: InputFile) -> str | None:
    """The format that was given or that the file shows; None for a table of any kind."""
    if file.format:
        return file.format
    with reading(file), open_bytes(file) as stream:
        if stream.read(16) == b"SQLite format 3\0":
            return "sqlite"
    if ending(file) in TABLE_ENDINGS:
        return None
    if ending(file) in _ENDINGS:
        return _ENDINGS[ending(file)]
    head = re.sub(r"\A(\s|#.*)*+", "", Text(file).head)[:_BEGINNING_LENGTH]
    for format, beginning in _BEGINNINGS.items():
        if re.match(beginning, head, re.DOTALL):
            return format
    if ending(file) == ".json" and head.startswith("["):
        return None
    if re.match(r"\[\s*\{|\{\s*\"", head):
        raise InputError(
            f"{file}: a table in JSON is a list of records in .json, or a record a line in .jsonl"
        )
    if ending(file) not in _TEXT_ENDINGS or head.startswith(("{", "<")):
        raise InputError(
            f"{file}: cannot tell its format; give {file.option('format', 'table')} "
            f"or another of {', '.join(FORMATS)}"
        )
    return None

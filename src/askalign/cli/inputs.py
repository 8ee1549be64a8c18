"""The options that name an input and say how to read it."""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

lazy from askalign.readers import InputFile, read_schema
lazy from askalign.readers.terms.roles import parse_columns
lazy from askalign.schema import Schema

Format = Annotated[
    str | None, Option(metavar="FORMAT", help="Overrule detection: table, dictionary, ddl, ...")
]
Header = Annotated[
    str | None, Option(metavar="ROWS", help="The header's row number, several (1,2), or none.")
]
Separator = Annotated[
    str | None, Option(metavar="CHARACTER", help="What is between cells; also tab, space or none.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The text's encoding, such as utf-8 or cp1252.")
]
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=HEADER",
        help="In a list of terms, the column that is the code, label, synonyms, parent, "
        "description or frequency, or one to ignore. Repeatable.",
    ),
]


@dataclass(frozen=True)
class Inputs:
    source: Annotated[str, Argument(metavar="SOURCE", help="A file, a folder or a database URL.")]
    target: Annotated[str, Argument(metavar="TARGET", help="The one to align it to.")]
    source_format: Format = None
    source_header: Header = None
    source_separator: Separator = None
    source_encoding: Encoding = None
    source_column: Columns = None
    target_format: Format = None
    target_header: Header = None
    target_separator: Separator = None
    target_encoding: Encoding = None
    target_column: Columns = None

    def files(self) -> tuple[InputFile, InputFile]:
        """The source and the target with their options, not yet read."""
        source = InputFile(
            self.source,
            self.source_format,
            header=self.source_header,
            separator=self.source_separator,
            encoding=self.source_encoding,
            columns=parse_columns(self.source_column or []),
            option_spelling="--source-{name} {value}",
        )
        target = InputFile(
            self.target,
            self.target_format,
            header=self.target_header,
            separator=self.target_separator,
            encoding=self.target_encoding,
            columns=parse_columns(self.target_column or []),
            option_spelling="--target-{name} {value}",
        )
        return source, target

    def read(self) -> tuple[Schema, Schema]:
        source, target = self.files()
        return read_schema(source), read_schema(target)

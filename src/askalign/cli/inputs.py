"""The options that name an input and say how to read it."""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

lazy from askalign.readers import read_schema
lazy from askalign.schema import Schema

Format = Annotated[
    str | None, Option(metavar="FORMAT", help="Overrule detection: table, dictionary, ddl, ...")
]


@dataclass(frozen=True)
class Inputs:
    source: Annotated[str, Argument(metavar="SOURCE", help="A file, a folder or a database URL.")]
    target: Annotated[str, Argument(metavar="TARGET", help="The one to align it to.")]
    source_format: Format = None
    target_format: Format = None

    def read(self) -> tuple[Schema, Schema]:
        source = read_schema(self.source, self.source_format)
        return source, read_schema(self.target, self.target_format)

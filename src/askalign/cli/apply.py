"""The command that puts a mapping to use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askalign.cli.inputs import Format
from askalign.cli.terminal import counted, plain, say
lazy from askalign.loading import applying
lazy from askalign.readers import read_schema


def apply(
    source: Annotated[Path, Argument(metavar="SOURCE", help="A data table.")],
    target: Annotated[
        str, Argument(metavar="TARGET", help="A table, dictionary or DDL that has the columns.")
    ],
    mapping: Annotated[Path, Argument(metavar="MAPPING", help="Its chosen pairs are used.")],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="FILE", help="Write .csv, .tsv, .jsonl, .parquet or .xlsx."
        ),
    ],
    target_format: Format = None,
) -> None:
    """Rewrite a table in the target's columns, with its values unchanged."""
    applied = applying.apply(source, read_schema(target, target_format), mapping, output)
    for heading, columns in (
        ("Left empty, having no source", sorted(applied.empty, key=lambda e: not e.required)),
        ("Left out, having no target", applied.unused),
    ):
        if columns:
            names = (plain(column.id) + " (required)" * column.required for column in columns)
            say(f"{heading}: {', '.join(names)}", err=True)
    for note in applied.notes:
        say(f"note: {source.name}: {note}", err=True)
    say(f"Wrote {counted(applied.rows, 'row')} to {output}", err=True)

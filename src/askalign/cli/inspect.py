"""`askalign inspect`"""

from collections import Counter
from typing import Annotated

from typer import Argument, Option

from askalign.cli.inputs import Columns, Encoding, Format, Header, Separator
from askalign.cli.terminal import counted, say, table
lazy from askalign.readers import InputFile, read_schema
lazy from askalign.readers.terms.roles import parse_columns
lazy from askalign.schema import Values

# What fits a terminal: rows, values in a row, and the characters of a value and of a description.
_ELEMENTS_SHOWN, _VALUES_SHOWN = 60, 3
_VALUE_LENGTH, _DESCRIPTION_LENGTH = 30, 80


def inspect(
    file: Annotated[str, Argument(metavar="FILE", help="A file, a folder or a database URL.")],
    format: Format = None,
    header: Header = None,
    separator: Separator = None,
    encoding: Encoding = None,
    column: Columns = None,
    all: Annotated[bool, Option("--all", help="List every element.")] = False,
) -> None:
    """Show what is read from an input."""
    schema = read_schema(
        InputFile(
            file,
            format,
            header=header,
            separator=separator,
            encoding=encoding,
            columns=parse_columns(column or []),
            option_spelling="--{name} {value}",
        )
    )
    kinds = Counter(element.kind.value for element in schema)
    say(f"{schema.name}: {', '.join(counted(count, kind) for kind, count in kinds.items())}\n")
    rows = [
        {
            "id": element.id,
            "kind": element.kind.value if len(kinds) > 1 else "",
            "names": "; ".join(name.text for name in element.names if name.text != element.id),
            "type": element.type.value,
            "flags": " ".join(
                flag.replace("_", "-")
                for flag in ("key", "required", "obsolete", "context_only")
                if getattr(element, flag)
            ),
            "links": "; ".join(f"{link.type} {schema[link.to].title}" for link in element.links),
            "values": _values(element.values),
            "description": element.description[:_DESCRIPTION_LENGTH],
        }
        for element in schema.elements[: None if all else _ELEMENTS_SHOWN]
    ]
    table(rows)
    if len(rows) < len(schema):
        say(f"... and {len(schema) - len(rows):,} more; --all lists them.")
    for note in schema.notes:
        say(f"note: {note}", err=True)


def _values(values: Values) -> str:
    examples = ", ".join(value[:_VALUE_LENGTH] for value in values.examples(_VALUES_SHOWN))
    return f"permits {examples}" if values.permitted and examples else examples

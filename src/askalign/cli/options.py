"""Groups of options that commands share, and how Typer is shown them."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from askalign.loop.options import JobOptions

type Command = Callable[..., None]

FaceValue = Annotated[
    bool, Option("--face-value", help="Take answers as the paper does, without calibration.")
]


@dataclass(frozen=True)
class Output:
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .tsv, .csv, .json, .sssom.tsv, .rdf, .yaml (a plan), .sql, .xlsx (a review "
            "sheet), .html (a report) or .mapped.csv (a list's own rows). Repeatable.",
        ),
    ] = None
    all: Annotated[bool, Option("--all", help="Every candidate, not only the chosen.")] = False
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="The SQL dialect: postgres, mysql, tsql, ...")
    ] = None
    author: Annotated[
        str | None, Option(metavar="ORCID", help="Who made the new rows of an SSSOM file.")
    ] = None
    license: Annotated[str | None, Option(metavar="URL", help="An SSSOM file's licence.")] = None


def grouped(command: Command) -> Command:
    """Show Typer each field of a command's dataclass parameters as a parameter of its own."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    flat = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in own
        for each in (_parameters(p.annotation) if p.name in groups else [p])
    ]

    @wraps(command)
    def spread(**typed: object) -> None:
        built = {name: _build(group, typed) for name, group in groups.items()}
        command(**built, **typed)

    return _with_parameters(spread, flat)


def without(*names: str) -> Callable[[Command], Command]:
    """Above `grouped`: leave out the options that make no sense for one command."""

    def narrowed(command: Command) -> Command:
        parameters = inspect.signature(command).parameters.values()
        return _with_parameters(command, [p for p in parameters if p.name not in names])

    return narrowed


def _with_parameters(command: Any, parameters: list[inspect.Parameter]) -> Command:
    command.__signature__ = inspect.Signature(parameters)
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    typed: Command = command
    return typed


def _parameters(group: type) -> Iterator[inspect.Parameter]:
    if group is not JobOptions:
        yield from inspect.signature(group).parameters.values()
        return
    for field in fields(JobOptions):
        flag = field.metadata["flag"]
        # Naming a switch keeps Typer from adding its --no- form.
        option = Option(f"--{field.name.replace('_', '-')}", metavar=flag.metavar, help=flag.help)
        default = None if field.default == () else field.default
        annotation = Annotated[flag.type if default is not None else flag.type | None, option]  # type: ignore[valid-type]
        yield inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
        )


def _build(group: Any, typed: dict[str, object]) -> object:
    """Takes the group's fields out of `typed`. One that was not given keeps its default."""
    given = {field: typed.pop(field.name, None) for field in fields(group)}
    return group(
        **{
            field.name: field.metadata["flag"].parse(value) if field.metadata else value
            for field, value in given.items()
            if value is not None
        }
    )

"""The command that puts a plan or a mapping to use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askalign.cli.inputs import Inputs
from askalign.cli.options import grouped
from askalign.cli.terminal import counted, plain, say
lazy from askalign.loading import applying
lazy from askalign.loading.refusals import described
lazy from askalign.loading.sources import is_url
lazy from askalign.loading.staging import Count
lazy from askalign.loading.workspace import DEFAULT_MEMORY

_MOST_NAMED = 40


@grouped
def apply(
    inputs: Inputs,
    mapping: Annotated[
        Path,
        Argument(metavar="PLAN", help="A plan (.yaml), or a mapping by which to copy values."),
    ],
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .csv, .tsv, .jsonl, .parquet or .xlsx file. For a plan also a folder, "
            "a SQLite file, a database URL, or a .sql file.",
        ),
    ],
    rejects: Annotated[
        Path | None, Option(metavar="FILE", help="Set rows that do not fit aside here, and go on.")
    ] = None,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="The most to hold in memory, such as 4GB.")
    ] = None,
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="For .sql: postgres, sqlite, duckdb, ...")
    ] = None,
    insert: Annotated[
        bool, Option("--insert", help="For .sql: insert the rows, and not only select them.")
    ] = False,
) -> None:
    """Fill the target from the source: convert, join and check by a plan, or copy by a mapping."""
    applied = applying.apply(
        *inputs.files(),
        mapping,
        output,
        rejects=rejects,
        memory=memory or DEFAULT_MEMORY,
        dialect=dialect,
        insert=insert,
    )
    for heading, columns in (
        ("Left empty, having no source", sorted(applied.empty, key=lambda e: not e.required)),
        ("Left out, having no target", applied.unused),
    ):
        if columns:
            names = [plain(column.id) + " (required)" * column.required for column in columns]
            more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            say(f"{heading}: {', '.join(names[:_MOST_NAMED])}{more}", err=True)
    for note in applied.notes:
        say(f"note: {note}", err=True)
    if applied.refusals:
        heading = f"Set aside in {rejects}:" if rejects else "The target would refuse, as copied:"
        say("\n  ".join([heading, *map(plain, described(applied.refusals))]), err=True)
    if len(applied.counts) > 1 or any(count.read != count.written for count in applied.counts):
        for count in applied.counts:
            say(_account(count), err=True)
    # A URL may hold a password.
    place = "the database" if is_url(output) else output
    rows = counted(applied.rows, "row") if applied.counts else "the plan as SQL"
    say(f"Wrote {rows} to {place}", err=True)


def _account(count: Count) -> str:
    fates = ("written", "rejected", "filtered", "merged")
    parts = [f"{n:,} {fate}" for fate in fates if (n := getattr(count, fate)) or fate == "written"]
    return f"{plain(count.step)}: {count.read:,} read = {' + '.join(parts)}"

"""Running a job for a command, and handing over its result."""

from collections.abc import Callable, Iterable
from pathlib import Path

from askalign.cli.options import Output
from askalign.cli.terminal import say
from askalign.errors import ModelError
from askalign.loop.options import JobOptions
lazy from askalign.alignment import Alignment
lazy from askalign.cli.summary import show_previews, show_spending
lazy from askalign.loading.planning import write_plan
lazy from askalign.loop.result import JobResult
lazy from askalign.plans.file import is_plan
lazy from askalign.readers import InputFile
lazy from askalign.writers import check_output


def protected(options: JobOptions, inputs: Iterable[str | Path]) -> list[str | Path]:
    """What no output may replace. A review sheet may be, once its verdicts are in the log."""
    files = [file for file in options.files if file.suffix.lower() != ".xlsx"]
    return [*inputs, *files, *([Path(options.answers)] if options.answers else [])]


def deliver(
    job: Callable[[], JobResult],
    show: Callable[[Alignment, Output], None],
    *,
    output: Output,
    options: JobOptions,
    inputs: Iterable[str | Path],
    source: InputFile | None = None,
) -> None:
    """Check the outputs, run the job, and hand over its result even if a model gave out.

    With the `source`, a plan's maps of values cover all its rows and not only the sample.
    """
    for path in output.output or ():
        check_output(
            path, inputs=protected(options, inputs), dialect=output.dialect, license=output.license
        )
    failure = None
    try:
        alignment = job()
    except ModelError as error:
        if error.alignment is None:
            raise
        alignment, failure = error.alignment, error
    except KeyboardInterrupt:
        say("Interrupted. The answers so far are kept: the same command resumes.", err=True)
        raise
    if options.dry_run:
        show_previews(alignment)
        return

    lines: list[str] = []
    try:
        for path in output.output or ():
            # A plan's open items go to the verifiers, unless one has just given out.
            if is_plan(path) and not failure:
                lines += write_plan(alignment, path, options, source=source)
            else:
                write_output(alignment, path, output, options)
    finally:
        show(alignment, output)
        show_spending(alignment)
    for path in output.output or ():
        say(f"Wrote {path}", err=True)
    for line in lines:
        say(line, err=True)
    if failure:
        raise ModelError(f"{failure} The result above is the best without further answers.")


def write_output(alignment: JobResult, path: Path, output: Output, options: JobOptions) -> None:
    alignment.write(
        path,
        all=output.all,
        share_values=options.share_values,
        hide_values=options.hide_values,
        dialect=output.dialect,
        author=output.author,
        license=output.license,
    )

"""Running a job for a command, and handing over its result."""

from collections.abc import Callable, Iterable
from pathlib import Path

from askalign.cli.options import (
    Asking,
    Output,
)
from askalign.cli.terminal import say
from askalign.errors import ModelError
lazy from askalign.alignment import Alignment
lazy from askalign.cli.summary import (
    show_previews,
    show_spending,
)
lazy from askalign.loop.result import JobResult
lazy from askalign.writers import check_output


def deliver(
    job: Callable[[], JobResult],
    show: Callable[[Alignment, Output], None],
    writing: Output,
    asking: Asking,
    read: Iterable[str | Path | None],
) -> None:
    """Check the outputs, run the job, and hand over its result even if a model gave out."""
    inputs = [file for file in (*read, *asking.files) if file]
    for path in writing.output or ():
        check_output(path, inputs=inputs, dialect=writing.dialect)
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
    if asking.dry_run:
        show_previews(alignment)
        return

    try:
        for path in writing.output or ():
            alignment.write(
                path,
                all=writing.all,
                share_values=asking.share_values,
                hide_values=writing.hide_values or (),
                dialect=writing.dialect,
            )
    finally:
        show(alignment, writing)
        show_spending(alignment)
    for path in writing.output or ():
        say(f"Wrote {path}", err=True)
    if failure:
        raise ModelError(f"{failure} The result above is the best without further answers.")

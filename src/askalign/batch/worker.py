"""Running one job, in a process whose models stay loaded for the next."""

from pathlib import Path

from askalign import api
from askalign.batch.claims import claim_log
from askalign.batch.jobs import Job, Outcome, Settings, files_read
from askalign.errors import AskalignError
from askalign.loop.answer_log import default_path
from askalign.readers import read_schema
from askalign.writers import check_output


def run_job(job: Job, settings: Settings) -> Outcome:
    options = settings.options
    try:
        inputs: list[str | Path] = [*files_read(job, settings), job.answers]
        for output in job.outputs:
            check_output(output, inputs=inputs, dialect=settings.dialect, license=settings.license)
        source, target = read_schema(job.source), read_schema(job.target)
        log = claim_log(job, Path(job.answers or default_path(source, target)).absolute())
        alignment = api.match(
            source, target, **{**options, "known": job.known or (), "answers": log}
        )
        for output in job.outputs:
            alignment.write(
                output,
                all=settings.all,
                share_values=options.get("share_values", False),
                hide_values=options.get("hide_values", ()),
                dialect=settings.dialect,
                author=settings.author,
                license=settings.license,
            )
    except AskalignError as error:
        return Outcome(job, "failed", str(error))
    detail = f"{len(alignment):,} matched, {alignment.expected_errors:,.1f} errors expected"
    return Outcome(job, "done", detail, notes=alignment.notes, log=str(log))

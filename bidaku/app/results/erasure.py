"""Erasing a participant, from the answers and from every result that was drawn from them."""

from sqlalchemy import Connection, delete, select

from bidaku.app import jobs
from bidaku.app.lab import Lab
from bidaku.app.participants import payments, runs
from bidaku.app.participants.links import chains
from bidaku.app.participants.links.relayed_words import erase_relayed_words
from bidaku.app.results.basis import recorded_basis, whose_answers
from bidaku.app.storage import schema
from bidaku.app.storage.database import Record

_TITLES = {"report": "report", "fit": "fit", "power": "power estimate"}


def erase(lab: Lab, study_id: int, run_id: int) -> list[str]:
    """Delete a run with its answers, recordings and recruiter ID, and others' copies of its words.

    The results that it went into are withdrawn and made again without it. Returns their titles.
    """
    unlinking = payments.unlink_payee(lab, study_id, run_id)
    with lab.database.write(alone=True) as connection:
        run = runs.locked_by_id(connection, run_id)
        shown_its_words = erase_relayed_words(connection, run)
        runs.exclude(connection, run_id, "erased")
        chains.withdraw(connection, run_id)
        if unlinking is not None:
            connection.execute(unlinking)
        connection.execute(delete(schema.runs).filter_by(id=run_id))
        if runs.cell_of(connection, run).design.is_linked:
            # Its trials hold the person's own messages.
            connection.execute(delete(schema.plans).filter_by(id=run.plan_id))
        withdrawn = _withdraw_results(connection, study_id, [run, *shown_its_words])
    lab.database.forget_deleted_rows()
    # The overview has its own figures redrawn when it is next looked at.
    again = {
        job.topic: job
        for job in withdrawn
        if job.kind in _TITLES and job.state not in ("failed", "stopped")
    }
    for job in again.values():
        arguments = job.arguments | {"kind": run.kind}
        # A job that names no version was of the one in its topic.
        arguments.setdefault("versions", [run.version])
        jobs.submit(lab, job.kind, job.topic, arguments, study_id=study_id)
    return [_TITLES[job.kind] for job in again.values()]


def _withdraw_results(connection: Connection, study_id: int, changed: list[Record]) -> list[Record]:
    of_study = select(schema.jobs).filter_by(study_id=study_id).order_by(schema.jobs.c.id)
    withdrawn = [x for x in connection.execute(of_study) if any(_may_hold(x, y) for y in changed)]
    connection.execute(delete(schema.jobs).where(schema.jobs.c.id.in_([x.id for x in withdrawn])))
    return withdrawn


def _may_hold(job: Record, run: Record) -> bool:
    if whose_answers(job) != run.kind or job.state == "queued":
        return False
    # A report also lists the runs that it leaves out, with their reasons.
    if job.kind != "report" and (basis := recorded_basis(job)):
        return run.id in basis["runs"]
    if "versions" in job.arguments:
        is_of_its_version = run.version in job.arguments["versions"]
    else:
        is_of_its_version = str(run.version_id) in job.topic.split()
    return is_of_its_version and (job.state == "running" or job.alive_at >= run.started_at)

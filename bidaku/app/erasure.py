"""Erasing a participant."""

from sqlalchemy import delete

from bidaku.app.lab import Lab
from bidaku.app.runs import exclude
from bidaku.app.schema import jobs, runs


def erase(lab: Lab, study_id: int, run_id: int) -> None:
    """Delete a run with its answers and recruiter ID, and every figure that they went into."""
    with lab.database.write() as connection:
        exclude(connection, run_id, "erased")
        connection.execute(delete(runs).where(runs.c.id == run_id))
        derived = jobs.c.kind.not_in(["launch", "simulate"])
        connection.execute(delete(jobs).where(jobs.c.study_id == study_id, derived))
    lab.database.forget_deleted_rows()

"""Applying a correction to the trials that runs already have, and scoring their answers again."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from bidaku.app.participants.answers import UNSCORED
from bidaku.app.participants.phase_means import store_means
from bidaku.app.participants.pools import TRIAL_COLUMNS, StoredTrials, stored_trial
from bidaku.app.participants.runs import SCORED_ENDINGS
from bidaku.app.storage.database import Database, Record
from bidaku.app.storage.schema import phase_means, plans, pools, responses, runs, trials, variants
from bidaku.study.corrections import Correction, DifferentTrials
from bidaku.tasks.catalogue import TASKS
from bidaku.tasks.presentation.measured import MEASURED
from bidaku.tasks.responses import FORMATS, BadAnswer
from bidaku.tasks.trial import ScoredResponse, Trial

_RESCORE = update(responses).filter_by(run_id=bindparam("own_run"), trial=bindparam("own_trial"))


@dataclass
class _CorrectedRun:
    id: int
    plan_id: int
    changed: list[tuple[Record, Trial]]
    """Each row of its plan that changes, and what it becomes."""
    new_keys: dict[int, Trial]
    answered: int = 0
    """How many answers it had when `scores` were worked out."""
    scores: list[dict[str, Any]] = field(default_factory=list)

    def score(self, connection: Connection, answered: int) -> None:
        if answered == self.answered or not self.new_keys:
            return
        own = select(responses).filter_by(run_id=self.id)
        self.answered, self.scores = answered, []
        for row in connection.execute(own.where(responses.c.trial.in_(self.new_keys))):
            scored = _scored(self.new_keys[row.trial], row)
            measured = {name: row.scores[name] for name in {MEASURED} & set(row.scores)}
            new = {"correct": scored.correct, "scores": scored.scores | measured}
            self.scores.append({"own_run": self.id, "own_trial": row.trial, **new})

    def store_scores(self, connection: Connection, status: str) -> None:
        if self.scores:
            connection.execute(_RESCORE, self.scores)
            if status in SCORED_ENDINGS:
                connection.execute(delete(phase_means).filter_by(run_id=self.id))
                store_means(connection, self.id)


@dataclass
class Rescoring:
    """`prepare` does the slow part, so that saves wait only for `write`."""

    version_id: int
    correction: Correction
    _runs: dict[int, _CorrectedRun] = field(default_factory=dict)
    _unfinished: list[_CorrectedRun] = field(default_factory=list)

    def prepare(self, connection: Connection) -> list[tuple[_CorrectedRun, str]]:
        """Return each run with its status. Only what is new since the last call is worked out."""
        identity = *pools.c["cell", "kind", "variant"], plans.c.number
        begun = select(*runs.c["id", "plan_id", "status", "answered"], *identity)
        begun = begun.join(plans, plans.c.id == runs.c.plan_id)
        begun = begun.join(pools, pools.c.id == runs.c.pool_id)
        rows = connection.execute(begun.where(runs.c.version_id == self.version_id)).all()
        for run in rows:
            if run.id not in self._runs:
                self._runs[run.id] = self._corrected(connection, run)
            self._runs[run.id].score(connection, run.answered)
        return [(self._runs[run.id], run.status) for run in rows]

    def _corrected(self, connection: Connection, run: Record) -> _CorrectedRun:
        in_phases = select(*TRIAL_COLUMNS).where(trials.c.phase.in_(self.correction.columns))
        rows = connection.execute(in_phases.filter_by(plan_id=run.plan_id)).all()
        old = list(map(stored_trial, rows))
        new = self.correction.corrected(old, run.cell, run.kind, run.variant, run.number)
        changed = [(row, x, y) for row, x, y in zip(rows, old, new, strict=True) if x != y]
        keyed = {after.number: after for _, before, after in changed if before.key != after.key}
        return _CorrectedRun(run.id, run.plan_id, [(row, x) for row, _, x in changed], keyed)

    def write(self, connection: Connection) -> None:
        """Call this with the study locked against arrivals."""
        for cell, of_cell in enumerate(self.correction.materials):
            of_version = update(variants).filter_by(version_id=self.version_id, cell=cell)
            for number, each in enumerate(of_cell, 1):
                connection.execute(of_version.filter_by(number=number).values(materials=vars(each)))
        stored = StoredTrials(connection)
        for run, status in self.prepare(connection):
            for row, _ in run.changed:
                stored.remember(row)
            stored.write(run.plan_id, (trial for _, trial in run.changed))
            run.store_scores(connection, status)
            self._unfinished += [run] * (status != "complete")

    def catch_up(self, database: Database) -> None:
        """On PostgreSQL, a save that overlapped `write` was scored by the old key."""
        for run in () if database.file else self._unfinished:
            with database.write() as connection:
                locked = select(*runs.c["status", "answered"]).filter_by(id=run.id)
                if now := connection.execute(locked.with_for_update()).first():
                    run.score(connection, now.answered)
                    run.store_scores(connection, now.status)


def _scored(trial: Trial, row: Record) -> ScoredResponse:
    task = TASKS[trial.task]
    # A person's speech is scored from its transcription, whenever that is read.
    is_speech = task.response_kind == "recording" and not row.response
    if is_speech or UNSCORED in row.scores:
        return ScoredResponse(row.response, row.correct, row.scores)
    if row.scores.get("timed_out"):
        return task.read_answer(trial, {"timed_out": True})
    with suppress(BadAnswer, ValueError):
        scored = task.read_answer(trial, FORMATS[task.response_kind].as_sent(trial, row.response))
        if scored.response == row.response:
            return scored
    raise DifferentTrials(
        f"Nothing was changed, since the answers in `{trial.phase}` are not stored as they were "
        "given, and so cannot be scored again. Make a new version instead."
    )

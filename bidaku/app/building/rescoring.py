"""Applying a correction to the trials that runs already have, and scoring their answers again."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, select, update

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


@dataclass
class Rescoring:
    """`prepare` does the slow part, so that saves wait only for `write`."""

    version_id: int
    correction: Correction
    _changed: dict[int, list[tuple[Record, Trial]]] = field(default_factory=dict)
    """By plan: each row that changes, and what it becomes."""
    _new_keys: dict[int, dict[int, Trial]] = field(default_factory=dict)
    """By run, and then by the trial's number."""

    def prepare(self, connection: Connection) -> None:
        """Work out the corrected trials of each run that has begun since the last call."""
        begun = select(
            *runs.c["id", "plan_id"], *pools.c["cell", "kind", "variant"], plans.c.number
        )
        begun = begun.join(plans, plans.c.id == runs.c.plan_id)
        begun = begun.join(pools, pools.c.id == runs.c.pool_id)
        in_phases = select(*TRIAL_COLUMNS).where(trials.c.phase.in_(self.correction.columns))
        for run in connection.execute(begun.where(runs.c.version_id == self.version_id)).all():
            if run.plan_id in self._changed:
                continue
            rows = connection.execute(in_phases.filter_by(plan_id=run.plan_id)).all()
            old = list(map(stored_trial, rows))
            new = self.correction.corrected(old, run.cell, run.kind, run.variant, run.number)
            changed = [each for each in zip(rows, old, new, strict=True) if each[1] != each[2]]
            self._changed[run.plan_id] = [(row, after) for row, _, after in changed]
            if keyed := {after.number: after for _, was, after in changed if was.key != after.key}:
                self._new_keys[run.id] = keyed

    def write(self, connection: Connection) -> None:
        """Call this with the study locked against arrivals."""
        self.prepare(connection)
        for cell, of_cell in enumerate(self.correction.materials):
            for number, materials in enumerate(of_cell, 1):
                variant = update(variants).filter_by(version_id=self.version_id, cell=cell)
                connection.execute(
                    variant.filter_by(number=number).values(materials=vars(materials))
                )
        stored = StoredTrials(connection)
        for plan_id, changed in self._changed.items():
            for row, _ in changed:
                stored.remember(row)
            stored.write(plan_id, (trial for _, trial in changed))
        for run_id, keyed in self._new_keys.items():
            _score_again(connection, run_id, keyed)

    def catch_up(self, database: Database) -> None:
        """On PostgreSQL, a save that overlapped `write` was scored by the old key."""
        for run_id in () if database.file else self._new_keys:
            with database.write() as connection:
                connection.execute(select(runs.c.id).filter_by(id=run_id).with_for_update())
                _score_again(connection, run_id, self._new_keys[run_id])


def _score_again(connection: Connection, run_id: int, keyed: Mapping[int, Trial]) -> None:
    answers = select(responses).filter_by(run_id=run_id).where(responses.c.trial.in_(keyed))
    for row in connection.execute(answers).all():
        scored = _scored(keyed[row.trial], row)
        scores = scored.scores | {name: row.scores[name] for name in {MEASURED} & set(row.scores)}
        answer = update(responses).filter_by(run_id=run_id, trial=row.trial)
        connection.execute(answer.values(correct=scored.correct, scores=scores))
    if connection.scalar(select(runs.c.status).filter_by(id=run_id)) in SCORED_ENDINGS:
        connection.execute(delete(phase_means).filter_by(run_id=run_id))
        store_means(connection, run_id)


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

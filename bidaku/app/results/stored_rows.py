"""The rows of a study's tables, read from the database a few runs at a time."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Select, Text, cast, null, select

from bidaku.app.participants.answers import UNSCORED
from bidaku.app.participants.links.columns import link_values
from bidaku.app.participants.links.sittings import delays
from bidaku.app.participants.pools import ANSWERED_TRIALS, stored_trial
from bidaku.app.participants.runs import RUNS
from bidaku.app.results.census import FAILED
from bidaku.app.results.coding.judgments import coder_numbers, judgments_of, numbered, scheme_of
from bidaku.app.results.coding.labels import AnswerId
from bidaku.app.results.form_answers import form_answers
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import decisions, identities, responses, runs, trials
from bidaku.study import Study
from bidaku.study.export.codes import CodingScheme
from bidaku.study.export.columns import ExportColumns
from bidaku.study.export.first_answers import with_first_answers
from bidaku.study.settings.mixed_phases import is_second_response
from bidaku.tables.blocks import Block, Column, factorized
from bidaku.tasks.presentation.measured import MEASURED
from bidaku.tasks.trial import Trial

Runs = dict[int, dict[str, Any]]
"""The columns that describe each run, by its id."""

_RUNS_PER_QUERY = 200
_ANSWERS_PER_QUERY = 2000
_TRIALS_REMEMBERED = 2**13
_SITTING_ID = select(identities.c.recruiter_id).where(
    identities.c.run_id == runs.c.id, identities.c.recruiter == "supervised"
)
_RUNS = RUNS.add_columns(_SITTING_ID.scalar_subquery().label("sitting_id"))
_PLACE = ("trial", "phase", "attempt", "phase_trial", "task")
_CIRCUMSTANCES = ("replays", "reloaded", "focus_lost", "pasted", "output_latency_ms", "stalls")
_Fields = Mapping[str, Sequence[ColumnElement[Any]]]
_FIELDS: _Fields = {
    "run": [responses.c.run_id],
    "place": [responses.c.trial, *trials.c[_PLACE[1:]]],
    # As text, so that what recurs is parsed once.
    "content": [trials.c.stimulus, cast(trials.c.detail, Text)],
    "scores": [responses.c.correct, cast(responses.c.scores, Text)],
    "response": [responses.c.response],
    "rt_ms": [responses.c.rt_ms],
    "circumstances": [*responses.c[_CIRCUMSTANCES]],
    "saved_at": [responses.c.saved_at],
}
"""What is read of an answer, in groups whose values tend to recur together."""


@dataclass(frozen=True)
class StoredRows:
    """The rows of the `chosen` runs of some versions, which are `frozen` under their ids."""

    connection: Connection
    frozen: Mapping[int, Study]
    chosen: Sequence[ColumnElement[bool]]

    def participants(self) -> Iterator[dict[str, Any]]:
        for batch in self._batches():
            for run_id, given in form_answers(self.connection, self.frozen, *_in(batch)).items():
                batch[run_id] |= given
            failures = select(decisions).where(decisions.c.run_id.in_(batch), FAILED)
            for row in self.connection.execute(failures.order_by(decisions.c.phase)):
                values = batch[row.run_id]
                values["failed"] = f"{values.get('failed', '')} {row.phase}".strip()
            yield from batch.values()

    def trials(
        self,
        derived: Callable[[Trial], Mapping[str, Any]] | None = None,
        *,
        for_figures: bool = False,
    ) -> Iterator[Block]:
        """Yield the answered trials, in blocks of whole runs.

        `derived` gives further cells from what a trial presents, whatever its place in the run.
        `for_figures` leaves out the rows and cells that no figure of the overview reads.
        """
        columns, fields = self._columns, dict(_FIELDS)
        has_cells = bool(derived or columns.properties or columns.has_referents)
        if not (has_cells or self._scheme.codes or self._has_second_responses):
            fields["content"] = [trials.c.stimulus, null()]
        kept = []
        if for_figures:
            del fields["circumstances"], fields["saved_at"]
            # The figures of chains and pairs also read what was shown in training.
            if not (self._has_second_responses or {"chain", "pair"} & {*columns.properties}):
                phases = (phase for study in self.frozen.values() for phase in study.phases)
                kept.append(trials.c.task.in_({x.task for x in phases if x.role == "test"}))

        @lru_cache(_TRIALS_REMEMBERED)
        def content_cells(stimulus: str, detail: str | None) -> dict[str, Any]:
            if detail is None:
                return {"stimulus": stimulus}
            trial = _trial((0, "", 0, 0, ""), stimulus, detail)
            cells = {**trial.properties, "stimulus": stimulus, **columns.situation_cells(trial)}
            return {**cells, **derived(trial)} if derived else cells

        for batch in self._batches():
            if answers := _Answers.read(self.connection, fields, *_in(batch), *kept):
                yield self._block(batch, answers, content_cells)

    def _block(
        self, batch: Runs, answers: "_Answers", content_cells: Callable[..., Mapping[str, Any]]
    ) -> Block:
        block, name_of = Block(len(answers.rows)), self._columns.name_of
        ids, codes = factorized(answers.each("run"))
        block.update([batch[run_id] for run_id in ids], codes)
        contents, codes = factorized(answers.each("content"))
        block.update([content_cells(*each) for each in contents], codes)
        stored, score_codes = factorized(answers.each("scores"))
        scores = [{**from_json(text), "correct": _flag(correct)} for correct, text in stored]
        measured = [each.pop(MEASURED, {}) for each in scores]
        block.update(_renamed(scores, name_of), score_codes)
        places, codes = factorized(answers.each("place"))
        block.update([dict(zip(_PLACE, each, strict=True)) for each in places], codes)
        block.columns |= {name: Column(list(answers.each(name))) for name in ("response", "rt_ms")}
        if self._scheme.codes:
            self._add_codes(block, batch, answers)
        if "circumstances" in answers.places:
            groups, codes = factorized(answers.each("circumstances"))
            block.update(list(map(_circumstances, groups)), codes)
            block.columns["saved_at"] = Column(list(map(_stamp, answers.each("saved_at"))))
        block.update(_renamed(measured, name_of), score_codes)
        if "sitting" in block.columns:
            waited = {key: {"delay_hours": x} for key, x in delays(self.connection, batch).items()}
            block.revise(("participant", "sitting"), lambda x: waited.get((*x.values(),), {}))
        if self._has_second_responses:
            rows = block.records(("participant", "timed_out", "correct", "response"))
            answered = zip(answers.trials(), rows, strict=True)
            block.update([row for _, row in with_first_answers(answered, self.frozen.values())])
        return block

    def _add_codes(self, block: Block, batch: Runs, answers: "_Answers") -> None:
        scheme, coders = self._scheme, self._coders
        judged = judgments_of(self.connection, scheme, runs.c.id.in_(batch)) if coders else {}

        def cells(trial: Trial, row: Mapping[str, Any]) -> dict[str, Any]:
            if row["timed_out"] or row[UNSCORED] is not None:
                return {}
            own = numbered(judged.get(AnswerId(row["participant"], trial.number), {}), coders)
            return scheme.cells(trial, row["response"], own, self._columns.name_of)

        rows = block.records(("participant", "response", "timed_out", UNSCORED))
        block.update(list(map(cells, answers.trials(), rows)))

    def _batches(self) -> Iterator[Runs]:
        query: Select[*tuple[Any, ...]] = _RUNS.where(*self.chosen).order_by(runs.c.id)
        found = self.connection.execute(query, execution_options={"yield_per": _RUNS_PER_QUERY})
        for partition in found.partitions():
            linked = link_values(self.connection, self.frozen, partition)
            batch, answers = Runs(), 0
            for run in partition:
                batch[run.id] = self._run_values(run) | linked.get(run.id, {})
                answers += run.answered
                if answers >= _ANSWERS_PER_QUERY or run is partition[-1]:
                    yield batch
                    batch, answers = Runs(), 0

    def _run_values(self, run: Record) -> dict[str, Any]:
        later = {
            **(run.device or {}),
            "revision": run.revision,
            "automation_signs": " ".join(sorted(run.signs or ())),
            "sitting_id": run.sitting_id,
        }
        return {
            **{self._columns.name_of(name): value for name, value in later.items()},
            **self.frozen[run.version_id].cells[run.cell].levels,
            "participant": run.id,
            "simulated": run.kind != "person",
            "version": run.version,
            "variant": run.variant,
            "status": run.status,
            "excluded": run.excluded,
            "learner": run.kind if run.kind in ("preview", "stand-in") else run.learner,
            "started_at": _stamp(run.started_at),
            "finished_at": run.finished_at and _stamp(run.finished_at),
            "answered": run.answered,
            "page_loads": run.page_loads,
        }

    @cached_property
    def _columns(self) -> ExportColumns:
        return ExportColumns.of(self.frozen.values())

    @cached_property
    def _scheme(self) -> CodingScheme:
        return scheme_of(self.connection, self.frozen)

    @cached_property
    def _coders(self) -> dict[str, int]:
        return coder_numbers(self.connection, list(self.frozen))

    @cached_property
    def _has_second_responses(self) -> bool:
        return any(is_second_response(x) for study in self.frozen.values() for x in study.phases)


@dataclass(frozen=True)
class _Answers:
    """Rows as the driver gives them, since converting each would cost more than reading it."""

    rows: Sequence[Sequence[Any]]
    places: Mapping[str, int | slice]
    """Where each group of fields is in a row."""

    @classmethod
    def read(
        cls, connection: Connection, fields: _Fields, *chosen: ColumnElement[bool]
    ) -> "_Answers | None":
        selected: list[ColumnElement[Any]] = []
        places: dict[str, int | slice] = {}
        for name, group in fields.items():
            start = len(selected)
            selected += group
            places[name] = slice(start, len(selected)) if len(group) > 1 else start
        query = ANSWERED_TRIALS.with_only_columns(*selected).where(*chosen)
        with connection.execute(query) as result:
            rows = result.cursor.fetchall()
        return cls(rows, places) if rows else None

    def each(self, group: str) -> Iterator[Any]:
        return map(itemgetter(self.places[group]), self.rows)

    def trials(self) -> Iterator[Trial]:
        both = zip(self.each("place"), self.each("content"), strict=True)
        return (_trial(place, *content) for place, content in both)


def _in(batch: Collection[int]) -> tuple[ColumnElement[bool], ...]:
    # Unless both tables are limited, PostgreSQL reads every earlier run for each batch.
    return responses.c.run_id.in_(batch), runs.c.id.in_(batch)


def _trial(place: Sequence[Any], stimulus: str, detail: str) -> Trial:
    where = dict(zip(("number", *_PLACE[1:]), place, strict=True))
    row: Any = SimpleNamespace(**where, stimulus=stimulus, detail=from_json(detail))
    return stored_trial(row)


def _renamed(
    records: list[dict[str, Any]], name_of: Callable[[str], str]
) -> Sequence[Mapping[str, Any]]:
    if all(name_of(name) == name for name in set[str]().union(*records)):
        return records
    return [{name_of(name): value for name, value in each.items()} for each in records]


def _circumstances(stored: Sequence[Any]) -> dict[str, Any]:
    cells = dict(zip(_CIRCUMSTANCES, stored, strict=True))
    return cells | {name: _flag(cells[name]) for name in ("reloaded", "pasted")}


def _flag(stored: int | None) -> bool | None:
    return None if stored is None else bool(stored)


def _stamp(time: datetime | str) -> str:
    """SQLite's driver gives a time as text, with six decimals."""
    if isinstance(time, str):
        return f"{time[:10]}T{time[11:23]}Z"
    return f"{time.isoformat('T', 'milliseconds')}Z"

"""A study's data as tidy tables. Rows are streamed, so memory does not grow with the study."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, Select, and_, select

from bidaku.app import studies
from bidaku.app.database import Record
from bidaku.app.lab import Lab
from bidaku.app.pools import TRIAL_COLUMNS, stored_trial
from bidaku.app.runs import RUNS, Kind
from bidaku.app.schema import decisions, responses, runs, trials, versions
from bidaku.app.studies import Launched
from bidaku.study import Study
from bidaku.study.columns import Columns, trial_values
from bidaku.study.trial import Marked
from bidaku.study.versions import select_versions
from bidaku.tables import csv_chunks

if TYPE_CHECKING:
    from bidaku.analysis.exclusions import Dataset, Inclusion
    from bidaku.analysis.trials import TrialTable

FILES = ("trials.csv", "participants.csv", "codebook.csv")
_RUNS_PER_QUERY = 50
_TIMES = ("saved_at", "started_at", "finished_at")
_CIRCUMSTANCES = (
    "rt_ms",
    "replays",
    "reloaded",
    "focus_lost",
    "pasted",
    "output_latency_ms",
    "stalls",
)

ANSWERED = (
    select(*TRIAL_COLUMNS, responses)
    .join_from(responses, runs)
    .join(trials, and_(trials.c.plan_id == runs.c.plan_id, trials.c.number == responses.c.trial))
    .order_by(responses.c.run_id, responses.c.trial)
)


def export_file(
    connection: Connection,
    study_id: int,
    file: str,
    *,
    include_simulated: bool = False,
    anonymous_of: int | None = None,
) -> Iterator[bytes]:
    """One of `FILES`. Give a snapshot, so that it shows one moment of a live study.

    `anonymous_of` is a version. Only its runs are given, less whatever could identify somebody:
    times, forms' answers, and experimenters' reasons for exclusions.
    """
    frozen = studies.all_versions(connection, study_id)
    columns = Columns.of(frozen.values())
    private = {*_TIMES, *columns.questions} if anonymous_of else set()
    tables = {
        name: {column: meaning for column, meaning in table.items() if column not in private}
        for name, table in {
            "trials.csv": columns.trials,
            "participants.csv": columns.participants,
        }.items()
    }
    if file == "codebook.csv":
        meanings = ((name, *entry) for name, table in tables.items() for entry in table.items())
        return csv_chunks(["file", "column", "meaning"], meanings)
    chosen = [
        versions.c.study_id == study_id,
        *([] if include_simulated else [runs.c.kind == "person"]),
    ]
    chosen += [runs.c.version_id == anonymous_of] if anonymous_of else []
    records = (_trials if file == "trials.csv" else _participants)(connection, frozen, chosen)
    names = list(tables[file])
    shown = map(_anonymous, records) if anonymous_of else records
    return csv_chunks(names, (list(map(record.get, names)) for record in shown))


def _anonymous(record: dict[str, Any]) -> dict[str, Any]:
    blanked = {"response": None} if record.get("task") in ("form", "sound-check") else {}
    return record | blanked | {"excluded": record["excluded"] and "yes"}


def analysed(launched: Launched, kinds: Collection[Kind]) -> list[ColumnElement[bool]]:
    """The runs that figures and fits are of: this version's, less those excluded."""
    return [
        runs.c.version_id == launched.version_id,
        runs.c.kind.in_(kinds),
        runs.c.excluded.is_(None),
    ]


def trial_table(lab: Lab, launched: Launched, kinds: Collection[Kind]) -> "TrialTable":
    with lab.database.snapshot() as connection:
        frozen = {launched.version_id: launched.study}
        return _table(launched.study, _trials(connection, frozen, analysed(launched, kinds)))


def dataset(lab: Lab, launched: Launched, inclusion: "Inclusion") -> "Dataset":
    """One version's trials that count, with the account of every run of the study."""
    from bidaku.analysis.exclusions import Dataset, counted, run_frame, with_reasons

    of_study = versions.c.study_id == launched.id
    with lab.database.snapshot() as connection:
        frozen = studies.all_versions(connection, launched.id)
        ids = {
            x.number: x.id
            for x in connection.execute(select(*versions.c["number", "id"]).where(of_study))
        }
        numbers = select_versions(inclusion.versions or [launched.version], ids, launched.name)
        inclusion, version_id = replace(inclusion, versions=numbers), ids[numbers[-1]]
        chosen = [of_study, versions.c.number.in_(numbers)]
        account = with_reasons(run_frame(_participants(connection, frozen, [of_study])), inclusion)
        table = _table(frozen[version_id], _trials(connection, frozen, chosen))
    study = studies.whole_study(lab, version_id, frozen[version_id])
    return Dataset(counted(table, account), account, inclusion, study)


def _table(study: Study, records: Iterable[Mapping[str, Any]]) -> "TrialTable":
    from bidaku.analysis.trials import TrialTable

    columns = Columns.of([study])
    names = list(columns.trials)
    # Most values recur, and one copy of each takes a fraction of the memory.
    seen: dict[Any, Any] = {}
    rows = (
        [seen.setdefault(x, x) if type(x) in (str, float) else x for x in map(row.get, names)]
        for row in records
    )
    return TrialTable.from_rows(
        names, rows, tuple(columns.levels), columns.properties, columns.levels
    )


def _batches(
    connection: Connection, frozen: Mapping[int, Study], chosen: list[ColumnElement[bool]]
) -> Iterator[dict[int, dict[str, Any]]]:
    """The columns that describe each run, a few runs at a time."""
    query: Select[*tuple[Any, ...]] = RUNS.where(*chosen).order_by(runs.c.id)
    for batch in connection.execute(
        query, execution_options={"yield_per": _RUNS_PER_QUERY}
    ).partitions():
        yield {run.id: _run_values(run, frozen[run.version_id]) for run in batch}


def _run_values(run: Record, study: Study) -> dict[str, Any]:
    return {
        **study.cells[run.cell].levels,
        "participant": run.id,
        "simulated": run.kind != "person",
        "version": run.version,
        "variant": run.variant,
        "status": run.status,
        "excluded": run.excluded,
        "learner": "preview" if run.kind == "preview" else run.learner,
        "started_at": _stamp(run.started_at),
        "finished_at": run.finished_at and _stamp(run.finished_at),
        "answered": run.answered,
        "page_loads": run.page_loads,
    }


def _answered_in(batch: Collection[int]) -> Select[*tuple[Any, ...]]:
    # Unless both tables are limited, PostgreSQL reads every earlier run for each batch.
    return ANSWERED.where(responses.c.run_id.in_(batch), runs.c.id.in_(batch))


def _trials(
    connection: Connection, frozen: Mapping[int, Study], chosen: list[ColumnElement[bool]]
) -> Iterator[dict[str, Any]]:
    for batch in _batches(connection, frozen, chosen):
        for row in connection.execute(_answered_in(batch), execution_options={"yield_per": 2000}):
            marked = Marked(row.response, row.correct, row.scores)
            yield {
                **batch[row.run_id],
                **trial_values(stored_trial(row), marked),
                **{name: getattr(row, name) for name in _CIRCUMSTANCES},
                "saved_at": _stamp(row.saved_at),
            }


def _participants(
    connection: Connection, frozen: Mapping[int, Study], chosen: list[ColumnElement[bool]]
) -> Iterator[dict[str, Any]]:
    for batch in _batches(connection, frozen, chosen):
        forms = _answered_in(batch).where(trials.c.task == "form")
        for row in connection.execute(forms):
            batch[row.run_id] |= json.loads(row.response)
        failed = decisions.c.outcome.in_(["flag", "screen-out"])
        failures = select(decisions).where(decisions.c.run_id.in_(batch), failed)
        for row in connection.execute(failures.order_by(decisions.c.phase)):
            values = batch[row.run_id]
            values["failed"] = f"{values.get('failed', '')} {row.phase}".strip()
        yield from batch.values()


def _stamp(time: Any) -> str:
    return f"{time.isoformat(timespec='milliseconds')}Z"

"""A launched study's answers, as the table that the analyses take."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, func, select

from bidaku.analysis.exclusions import ERASED, Dataset, Inclusion, run_frame, with_reasons
from bidaku.app import studies
from bidaku.app.lab import Lab
from bidaku.app.participants.answers import UNSCORED
from bidaku.app.results.census import count_erased, excluded_runs, reason_left_out
from bidaku.app.results.history import history
from bidaku.app.results.stored_rows import StoredRows
from bidaku.app.storage.schema import runs, versions
from bidaku.app.studies import Launched, SelectedVersions
from bidaku.notes import collecting, note
from bidaku.study import Study
from bidaku.tables.blocks import Block

if TYPE_CHECKING:
    from bidaku.analysis.trial_table import TrialTable


def trial_table(
    lab: Lab, selection: SelectedVersions, inclusion: Inclusion, *, compact: bool = False
) -> "TrialTable":
    """Return the trials of the runs that count. A `compact` table serves only figures."""
    with lab.database.snapshot() as connection:
        inclusion = inclusion.for_study(selection.lead.study)
        excluded = excluded_runs(connection, selection, inclusion)
        return _table(connection, selection, _counted(selection, inclusion, excluded), compact)


def dataset(
    lab: Lab, current: Launched, inclusion: Inclusion, borrowed: Study | None = None
) -> Dataset:
    """Return the trials that count, with the account of every run of the study.

    A `borrowed` study's declarations take the place of the launched one's.
    """
    with lab.database.snapshot() as connection:
        selection = studies.selection_of(connection, current, inclusion.versions)
        inclusion = replace(inclusion, versions=selection.numbers)
        inclusion = inclusion.for_study(borrowed or selection.lead.study)
        excluded = excluded_runs(connection, selection, inclusion)
        counted = _counted(selection, inclusion, excluded)
        account = run_frame(_every_run(connection, current.id))
        for name, ids in excluded.items():
            is_met = account["participant"].isin(list(map(str, ids)))
            account[name] = is_met.map({True: "1", False: ""})
        account = with_reasons(account, inclusion)
        with collecting() as notes:
            table = _table(connection, selection, counted)
        groups = runs.c.version_id, runs.c.revision
        sizes = select(*groups, func.count()).where(*counted)
        analysed = Counter({(v, r): n for v, r, n in connection.execute(sizes.group_by(*groups))})
        told = history(connection, selection, analysed)
    study = borrowed or studies.with_assets(lab, selection.lead).study
    return Dataset(table, account, inclusion, study, history=told, notes=tuple(notes))


def _counted(
    selection: SelectedVersions, inclusion: Inclusion, excluded: Mapping[str, set[int]]
) -> list[Any]:
    return [runs.c.version_id.in_(selection.ids), reason_left_out(inclusion, excluded) == ""]


def _every_run(connection: Connection, study_id: int) -> Iterator[dict[str, Any]]:
    everything = studies.versions_of(connection, study_id)
    frozen = {each.version_id: each.study for each in everything}
    yield from StoredRows(connection, frozen, [versions.c.study_id == study_id]).participants()
    erased = count_erased(connection, list(frozen))
    for each in everything:
        trace = {"simulated": False, "version": each.version, "status": ERASED}
        yield from [trace] * erased[each.version_id]


def _table(
    connection: Connection,
    selection: SelectedVersions,
    counted: list[Any],
    compact: bool = False,
) -> "TrialTable":
    from bidaku.app.results.block_table import question_cell, table_of_blocks

    frozen = {each.version_id: each.study for each in selection.versions}
    stored = StoredRows(connection, frozen, counted)
    blocks = stored.trials(question_cell, for_figures=compact)
    return table_of_blocks(list(frozen.values()), _without_unscored(blocks), compact=compact)


def _without_unscored(blocks: Iterator[Block]) -> Iterator[Block]:
    failures = Counter[str]()
    for block in blocks:
        if UNSCORED in block.columns:
            rows = list(block.records(("task", UNSCORED)))
            failures.update(row["task"] for row in rows if row[UNSCORED])
            block = block.select([index for index, row in enumerate(rows) if not row[UNSCORED]])
        yield block
    for task, count in failures.items():
        note(f"Answers that `{task}` failed to score ({count:,}) are exported, but not analysed.")

"""A study's data as tidy tables. Rows are streamed, so memory does not grow with the study."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from bidaku.app import studies
from bidaku.app.results.anonymity import RELAYING, Anonymity, relayed_cells
from bidaku.app.results.census import runs_meeting
from bidaku.app.results.stored_rows import StoredRows
from bidaku.app.storage.schema import runs
from bidaku.study import Study
from bidaku.study.export.codes import CodingScheme
from bidaku.study.export.columns import ExportColumns
from bidaku.study.plans.column_names import EXCLUDED_BY
from bidaku.tables import csv_chunks
from bidaku.tables.blocks import Block, csv_of_blocks

FILES = ("trials.csv", "participants.csv", "codebook.csv")
_PARTICIPANTS_PER_BLOCK = 500


def export_file(
    connection: Connection,
    study_id: int,
    file: str,
    *,
    include_simulated: bool = False,
    version_ids: Collection[int] = (),
    anonymity: Anonymity | None = None,
) -> Iterator[bytes]:
    """Return one of `FILES` in chunks, by default of every version.

    Give a snapshot, so that it shows one moment of a live study.
    """
    everything = studies.all_versions(connection, study_id)
    frozen = {id_: everything[id_] for id_ in version_ids or everything}
    columns = ExportColumns.of(frozen.values())
    scheme = CodingScheme.of(frozen.values())
    hidden = anonymity.hidden_columns(columns, scheme) if anonymity else set()
    tables = {
        name: {column: meaning for column, meaning in table.items() if column not in hidden}
        for name, table in {
            "trials.csv": columns.trials,
            "participants.csv": columns.participants,
        }.items()
    }
    if file == "codebook.csv":
        meanings = ((name, *entry) for name, table in tables.items() for entry in table.items())
        return csv_chunks(["file", "column", "meaning"], meanings)
    chosen = [
        runs.c.version_id.in_(frozen),
        *([] if include_simulated else [runs.c.kind == "person"]),
    ]
    stored, names = StoredRows(connection, frozen, chosen), list(tables[file])
    if file == "trials.csv":
        blocks = stored.trials()
    else:
        blocks = _blocks_of(_with_exclusions(connection, frozen, stored.participants()))
    if anonymity:
        blocks = _anonymous(blocks, anonymity, list(frozen.values()), columns.properties)
    return csv_of_blocks(names, blocks)


def _blocks_of(records: Iterator[dict[str, Any]]) -> Iterator[Block]:
    while some := list(islice(records, _PARTICIPANTS_PER_BLOCK)):
        block = Block(len(some))
        block.update(some)
        yield block


def _anonymous(
    blocks: Iterator[Block], anonymity: Anonymity, versions: list[Study], properties: Sequence[str]
) -> Iterator[Block]:
    hidden_tasks = anonymity.hidden_tasks(phase for study in versions for phase in study.phases)
    hides_relayed = anonymity.hides_relayed(x.design for study in versions for x in study.cells)

    def disguise(row: Mapping[str, Any]) -> dict[str, Any]:
        blanked = relayed_cells(row, properties) if hides_relayed else set()
        blanked |= {"response"} if row["task"] in hidden_tasks else set()
        return dict.fromkeys(blanked) | {
            "excluded": row["excluded"] and "yes",
            # A rule's reason would give away the answer to a question.
            EXCLUDED_BY: row[EXCLUDED_BY] and "Met a declared rule",
        }

    for block in blocks:
        block.revise(("task", "excluded", EXCLUDED_BY, *RELAYING * hides_relayed), disguise)
        yield block


def _with_exclusions(
    connection: Connection, frozen: Mapping[int, Study], records: Iterator[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Add the reason of the first rule that each run meets, among those of its own version."""
    reasons = {
        run_id: rule.reason
        for version_id, study in frozen.items()
        for rule in reversed(study.shared.exclude)
        for run_id in runs_meeting(connection, {version_id: study}, rule)
    }
    for record in records:
        yield record | {EXCLUDED_BY: reasons.get(record["participant"])}

"""What viewers and shared zips are not given, because it could tell who somebody is."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bidaku.study.export.codes import CodingScheme
from bidaku.study.export.columns import ExportColumns
from bidaku.study.plans.column_names import IDENTIFYING
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL
from bidaku.tasks.base import Phase
from bidaku.tasks.presentation.situations import SITUATION_COLUMNS

RELAYING = ("generation", LABEL, "message")
"""The columns that `relayed_cells` goes by."""


@dataclass(frozen=True)
class Anonymity:
    """By default nothing that a participant or an experimenter typed gets out."""

    with_typed_answers: bool = False
    """Whether to give the text that was typed in tests, or by coders, which somebody has read."""
    kept_columns: Collection[str] = ()
    """Questions, and unused columns of the items, that somebody has chosen to publish."""
    unused_columns: Collection[str] = ()

    def hidden_columns(self, columns: ExportColumns, scheme: CodingScheme) -> set[str]:
        optional = {*columns.questions, *self.unused_columns}.difference(self.kept_columns)
        typed = set() if self.with_typed_answers else scheme.free_text
        return optional | typed | set(map(columns.name_of, IDENTIFYING))

    def hidden_tasks(self, phases: Iterable[Phase]) -> set[str]:
        """Return the names of the tasks whose responses are left out."""
        released = [("test", "text"), ("test", "recording")] if self.with_typed_answers else []
        private = (phase for phase in phases if phase.may_identify)
        return {x.task for x in private if (x.role, x.response_kind) not in released}

    def hides_relayed(self, designs: Iterable[Design]) -> bool:
        """Return whether hidden answers are shown again, to a partner or the next generation."""
        return any(self.hidden_tasks(_relayed_phases(design)) for design in designs)

    def hides_relayed_in(self, design: Design, properties: Mapping[str, str]) -> bool:
        """Return whether the trial with these columns has such an answer in its stimulus."""
        return "stimulus" in relayed_cells(properties, ()) and self.hides_relayed([design])


def _relayed_phases(design: Design) -> list[Phase]:
    source = design.chains and design.chains.source
    return [*design.game[:1], *(phase for phase in design.phases if phase.name == source)]


def relayed_cells(row: Mapping[str, Any], properties: Iterable[str]) -> set[str]:
    """Return the cells of a trial's row that may repeat what another participant answered."""
    is_inherited = int(row.get("generation") or 1) > 1 and row.get(LABEL)
    if not (row.get("message") or is_inherited):
        return set()
    cells = {"message", *SITUATION_COLUMNS, *(f"run_{name}" for name in SITUATION_COLUMNS)}
    if is_inherited:
        cells |= {"stimulus", "response", "first_response"}
        cells |= {name for name in properties if name.rpartition("_")[2] in (LABEL, "form")}
    return cells

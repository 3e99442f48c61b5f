"""The files that a study's lists lack, as faults that lead to the grid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.grid.flaws import flaws_of
from bidaku.app.building.preview.faults import Fault

_MOST_ROWS = 20
_NO_RECORDING = "the voice has no recording of"


class RowFaults(NamedTuple):
    faults: Sequence[Fault]
    """The first few. Each one's `details` is where it is."""
    files: frozenset[str]
    """What the message of a drawing that fails on one of them has in it."""
    is_whole: bool
    """Whether every file has been tried. Each call tries more."""

    def repeats(self, fault: Fault) -> bool:
        """A file that is listed by its row also stops the drawing, with less to say."""
        return not (fault.row or fault.title) and any(x in fault.message for x in self.files)


def row_faults(contents: CopyFiles) -> RowFaults:
    flaws = flaws_of(contents)
    faults = [
        Fault(
            "mistake" if each.is_mistake else "warning",
            each.message,
            fix=each.fix,
            details=[each.label],
            row=each.query or {"open": "words"},
        )
        for each in flaws
    ]
    files = {_NO_RECORDING if x.kind == "unrecorded" else x.file for x in flaws if x.is_mistake}
    is_whole = all(each.kind != "unread" for each in flaws)
    return RowFaults(list(_first_few(faults)), frozenset(files - {""}), is_whole)


def _first_few(faults: Sequence[Fault]) -> Iterator[Fault]:
    totals, seen = Counter(each.severity for each in faults), Counter[str]()
    for each in faults:
        seen[each.severity] += 1
        more = totals[each.severity] - _MOST_ROWS
        if seen[each.severity] <= _MOST_ROWS or more == 1:
            yield each
        elif seen[each.severity] == _MOST_ROWS + 1:
            yield replace(each, message=f"From here on, {more:,} more are marked.", fix=None)

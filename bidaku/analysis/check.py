"""Proof, before anybody takes a study, that its analyses could be run on its data."""

from collections.abc import Iterator
from contextlib import contextmanager

from bidaku.analysis.mixed.formula import parse_formula
from bidaku.errors import UserError
from bidaku.options import Path, SettingError, suggest
from bidaku.study import Study
from bidaku.study.study import located

_FIRST_REHEARSAL = 2
"""Participants in each cell. Most designs show all their levels in this many."""


def check_analyses(study: Study) -> None:
    """Rehearse each analysis on guessed answers, or raise a `UserError` with the line at fault."""
    analyses = study.shared.analyses
    if not analyses:
        return
    with located(study.cells[0].lines):
        phases = dict.fromkeys(phase.name for phase in study.phases)
        for index, analysis in enumerate(analyses):
            with within(("analyses", index)):
                if analysis.name.lower() in (each.name.lower() for each in analyses[:index]):
                    raise SettingError(("name",), "an earlier analysis has this name. Rename one.")
                if analysis.phase not in phases:
                    hint = suggest(analysis.phase, phases)
                    raise SettingError(("phase",), f"there is no such phase. {hint}")
                with within(("formula",)):
                    parse_formula(analysis.formula)
        try:
            _rehearse(study, _FIRST_REHEARSAL)
        except SettingError:
            # Items that are sampled may need the planned number of participants to turn up.
            _rehearse(study, None)


@contextmanager
def within(path: Path) -> Iterator[None]:
    """Blame any `UserError` on the setting at `path`, or on a part of it."""
    try:
        yield
    except SettingError as error:
        raise SettingError((*path, *error.path), error.problem) from None
    except UserError as error:
        raise SettingError(path, str(error)) from None


def _rehearse(study: Study, per_cell: int | None) -> None:
    from bidaku.analysis import rehearsal

    table = rehearsal.guessed_table(study, per_cell)
    for index, analysis in enumerate(study.shared.analyses):
        with within(("analyses", index)):
            rows = rehearsal.require_known(table, analysis)
            rehearsal.require_formula_levels(table, analysis, rows)
            rehearsal.require_estimable(rows, analysis)

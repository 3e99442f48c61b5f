"""Proof, before anybody takes a study, that its analyses could be run on its data."""

from bidaku.analysis.exclusions import usual_reasons
from bidaku.analysis.mixed.formula import parse_formula
from bidaku.options import SettingError, suggest, within
from bidaku.study import Study
from bidaku.study.cells import located
from bidaku.study.settings.coding import TRANSCRIPTION
from bidaku.study.settings.design import Design


def check_analyses(study: Study) -> None:
    """Try each analysis on guessed answers, or raise a `UserError` with the line at fault."""
    with located(study.cells[0].lines):
        _check_exclusions(study)
    analyses = study.shared.analyses
    if not analyses:
        return
    with located(study.cells[0].lines):
        phases = dict.fromkeys(phase.name for phase in study.phases)
        for index, analysis in enumerate(analyses):
            with within(("analyses", index)):
                if analysis.name.lower() in (each.name.lower() for each in analyses[:index]):
                    raise SettingError(("name",), "an earlier analysis has this name. Rename one.")
                if unknown := [name for name in analysis.phases if name not in phases]:
                    hint = suggest(unknown[0], phases)
                    raise SettingError(("phase",), f"there is no such phase. {hint}")
                with within(("formula",)):
                    parse_formula(analysis.formula)
        try:
            _dry_run(study, max(_enough_at_first(cell.design) for cell in study.cells))
        except SettingError:
            # Items that are sampled may need the planned number of participants to turn up.
            _dry_run(study, None)


def _enough_at_first(design: Design) -> int:
    """Most designs show all their levels in two participants a cell, or in two generations."""
    return 2 * (design.chains.count * design.group_size if design.chains else 1)


def _check_exclusions(study: Study) -> None:
    taken = {reason.lower() for reason in usual_reasons()}
    transcribed = {
        x for code in study.shared.coding if code.name == TRANSCRIPTION for x in code.phase
    }
    for index, exclusion in enumerate(study.shared.exclude):
        with within(("exclude", index)):
            exclusion.require_in(study.phases)
            if exclusion.phase in transcribed and exclusion.measure != "rt_ms":
                problem = "coders' transcriptions change its scores. Exclude those runs by hand."
                raise SettingError(("phase",), problem)
            if exclusion.reason.lower() in taken:
                raise SettingError(("reason",), "another rule has this reason. Reword it.")
        taken.add(exclusion.reason.lower())


def _dry_run(study: Study, per_cell: int | None) -> None:
    from bidaku.analysis.declared import dry_run
    from bidaku.analysis.declared.guessing import guessed_table

    analysed = {name for analysis in study.shared.analyses for name in analysis.phases}
    answered = {phase.name for phase in study.phases if phase.response_kind != "none"}
    idle = {phase.name for phase in study.phases} - analysed - answered
    table = guessed_table(study, per_cell, idle)
    categorised = [code.name for code in study.shared.coding if code.categories]
    for index, analysis in enumerate(study.shared.analyses):
        with within(("analyses", index)):
            rows = dry_run.require_known(table, analysis, is_guessed=True)
            dry_run.require_formula_levels(table, analysis, categorised)
            dry_run.require_estimable(table, rows, analysis)

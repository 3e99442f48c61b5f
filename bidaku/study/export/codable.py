"""Proof, before anybody takes a study, that its codes could be given and exported."""

from collections.abc import Collection, Sequence

from bidaku.errors import UserError
from bidaku.options import Path, SettingError, suggest, within
from bidaku.study.cells import located
from bidaku.study.export.codes import CodingScheme, columns_of, item_values
from bidaku.study.materials.stored import materials_of
from bidaku.study.plans.plan import draw_plan
from bidaku.study.settings.coding import TRANSCRIPTION, Code
from bidaku.study.study import Study
from bidaku.tasks.trial import Trial

_ANY_SPEECH = "ʃa ŋu"


def require_codable(study: Study, taken: Collection[str]) -> None:
    """Raise a `UserError` with the line at fault. `taken` has the export's other columns."""
    if not (scheme := CodingScheme.of([study])).codes:
        return
    trials = [x for cell in study.cells for x in draw_plan(cell, materials_of(cell, 1)).trials]
    taken = {*taken, *(name for trial in trials for name in trial.properties)}
    declared = [code.name for code in study.shared.coding]
    with located(study.cells[0].lines):
        if TRANSCRIPTION in scheme.codes and TRANSCRIPTION not in declared:
            columns = columns_of(scheme.codes[TRANSCRIPTION]).keys()
            if clash := taken & columns:
                problem = f"the export needs the column `{min(clash)}` for what was said aloud."
                raise SettingError(("phases",), f"{problem} Rename the study's own.")
            taken |= columns
        for index, code in enumerate(study.shared.coding):
            with within(("coding", index)):
                columns = columns_of(code).keys()
                if clash := taken & columns:
                    problem = f"the export already has a column `{min(clash)}`. Rename this code."
                    raise SettingError(("name",), problem)
                taken |= columns
                _require_phases(code, scheme, study)
                _require_usable(code, scheme, [x for x in trials if x.phase in code.phase])


def _require_phases(code: Code, scheme: CodingScheme, study: Study) -> None:
    codable = dict.fromkeys(name for name, _ in scheme.phases)
    for name in code.phase:
        if name not in codable:
            is_known = any(phase.name == name for phase in study.phases)
            problem = "its answers are neither spoken nor typed." if is_known else "there is none."
            hint = suggest(name, codable) if codable else "Add a phase whose answers are."
            raise SettingError(("phase",), f"`{name}` is no phase to code: {problem} {hint}")


def _require_usable(code: Code, scheme: CodingScheme, trials: Sequence[Trial]) -> None:
    known = dict.fromkeys(name for trial in trials for name in item_values(trial))
    named: list[tuple[Path, str]] = [(("show",), name) for name in code.show]
    named += [(("categories", x), name) for x in code.categories for name in code.fields_of(x)]
    for path, name in named:
        if name not in known:
            hint = "An item's form is in `stimulus`." if name == "form" else suggest(name, known)
            raise SettingError(path, f"the phase's items have no column `{name}`. {hint}")
    for trial in trials if code.name == TRANSCRIPTION else ():
        try:
            scheme.phases[trial.phase, trial.task].score_response(trial, _ANY_SPEECH)
        except UserError:
            problem = f"`{trial.phase}` takes only its own keys, so there is nothing to transcribe."
            raise SettingError(("phase",), f"{problem} Remove it.") from None

"""Applying what was typed, chosen or pressed to a study's files."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from bidaku.app.building.form.control import Control
from bidaku.app.building.form.spot import Draft
from bidaku.app.building.form.study_form import StudyForm
from bidaku.errors import UserError

_GONE = "That part of the study has changed meanwhile. Look at it again, and repeat your change."


class Changed(NamedTuple):
    files: dict[str, str]
    section: str
    """What to open now."""
    focus: str
    said: str
    """What changed, in a few words."""


def apply(form: StudyForm, section: str, posted: Mapping[str, Sequence[str]]) -> Changed:
    """Apply the controls that were posted under their ids, and then the button named by `do`."""
    said, focus = "", ""
    shown = form.panel(section).controls
    for name in [x.id for x in shown if x.edit and x.id in posted and not x.has(posted[x.id])]:
        # An earlier change may have taken this control away.
        control = next((x for x in form.panel(section).controls if x.id == name), None)
        if control and control.edit:
            before, said = form, control.label
            form, focus = _edited(form, control.edit, posted[name])
            form = (
                _without_idle(form, section, before) if control.kind in ("choice", "flag") else form
            )
    for name in posted.get("do", ()):
        buttons = (x for each in form.panel(section).controls for x in each.buttons)
        if not (button := next((x for x in buttons if x.id == name), None)):
            raise UserError(_GONE)
        before, said = form, button.label
        form, focus = _edited(form, button.press)
        form = _without_idle(form, section, before)
    return Changed(dict(form.files), section, focus, said)


def _edited(form: StudyForm, edit: Callable[..., None], *given: Any) -> tuple[StudyForm, str]:
    draft = Draft(deepcopy(form.settings), dict(form.files))
    edit(draft, *given)
    files = draft.files | {form.file: form.text_with(draft.settings)}
    return form.with_files(files), draft.focus


def _idle(form: StudyForm, section: str) -> list[Control]:
    return [each for each in form.panel(section).controls if each.is_idle and each.is_set]


def _without_idle(form: StudyForm, section: str, before: StudyForm) -> StudyForm:
    """Remove the settings that went with the last choice, and would be mistakes with the new."""
    seen = {each.id for each in _idle(before, section)}
    while control := next((x for x in _idle(form, section) if x.id not in seen), None):
        seen.add(control.id)
        form, _ = _edited(form, control.spot.put, None)
    return form

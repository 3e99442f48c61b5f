"""The Design page: the timeline, the controls of what is open, and the list of problems."""

import re
from collections.abc import Callable
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from bidaku.app.accounts.access import for_role, user
from bidaku.app.building import drafts, history
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.form import changes, phases
from bidaku.app.building.form.changes import Changed
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.preview.drawing import Survey
from bidaku.app.building.problems.fixing import from_sent, with_fix
from bidaku.app.building.problems.listing import ProblemList, listing, surveyed
from bidaku.app.building.problems.reviewing import queue_review, reviewed
from bidaku.app.building.timeline import timeline_of
from bidaku.app.building.views.preview import contents_of, waiting_for_side_process
from bidaku.app.building.views.saving import saved
from bidaku.app.context import lab, reader
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.study.files.document import Document

pages = Blueprint("design", __name__, url_prefix="/studies/<name>")
_UNDRAWN = Survey({}, (), is_whole=False)


@pages.get("/design")
@for_role("editor")
def page(launched: Launched) -> ResponseReturnValue:
    """The page comes at once, and then asks for what has to be drawn."""
    return render_template("design/page.html", **_shown(launched, is_drawn=False))


@pages.get("/design/parts")
@for_role("editor")
def parts(launched: Launched) -> ResponseReturnValue:
    shown = _shown(launched, is_drawn="undrawn" not in request.args)
    return render_template("design/parts.html", **shown)


@pages.get("/settings")
@for_role("editor")
def former_address(launched: Launched) -> ResponseReturnValue:
    return redirect(url_for(".page", name=launched.name))


@pages.get("/design/state")
@for_role("editor")
def state(launched: Launched) -> ResponseReturnValue:
    """Tell an open page of a colleague's change, and give it a token for after a new login."""
    copy = drafts.working_copy(reader(), launched)
    is_reviewed = reviewed(lab(), reader(), copy).is_current
    return {
        "state": history.remember(lab(), copy),
        "reviewed": is_reviewed,
        "csrf": generate_csrf(),
    }


@pages.post("/design/review")
@for_role("editor")
def review(launched: Launched) -> ResponseReturnValue:
    queue_review(lab(), reader(), user(), drafts.working_copy(reader(), launched))
    return {}


@pages.post("/design/controls")
@for_role("editor")
def controls(launched: Launched) -> ResponseReturnValue:
    def change(form: StudyForm) -> Changed:
        key, posted = _section(form), request.form.to_dict(flat=False)
        if key != (shown_as := request.form["open"]):
            # A control's name begins with its phase's place in the file.
            old, new = (f"phases{x.removeprefix('phase')}-" for x in (shown_as, key))
            posted = {name.replace(old, new, 1): values for name, values in posted.items()}
        if not (changed := changes.apply(form, key, posted)).said:
            raise UserError("The study no longer has that setting, so your change is not saved.")
        return changed

    return _saved_by_form(launched, change)


@pages.post("/design/phases/<any(add, move, copy, remove):action>")
@for_role("editor")
def phase(launched: Launched, action: str) -> ResponseReturnValue:
    def change(form: StudyForm) -> Changed:
        index = form.sections[_section(form)].phase
        if action == "add":
            after = len(form.phases) - 1 if index is None else index
            return phases.with_phase(form, request.form["offer"], after)
        to = request.form.get("to", 0, int)
        if index is None or not 0 <= to < len(form.phases):
            raise UserError("There is no such phase.")
        if action == "move":
            return phases.with_phase_moved(form, index, to)
        return (phases.with_phase_copied if action == "copy" else phases.without_phase)(form, index)

    return _saved_by_form(launched, change)


@pages.post("/design/fix")
@for_role("editor")
def fix(launched: Launched) -> ResponseReturnValue:
    def change(copy: WorkingCopy) -> dict[str, str]:
        remedy = _acceptance() if "accept" in request.form else from_sent(request.form["fix"])
        copy.files[copy.file] = with_fix(copy.files[copy.file], remedy)
        return {"said": remedy.label}

    return saved(launched, change)


def _acceptance() -> Fix:
    if not (reason := request.form["reason"].strip()):
        raise UserError("Say why this is expected. The Check page shows your reason.")
    return Fix("Accept a warning", {("checks", "accept", request.form["accept"]): reason})


@pages.post("/design/restore")
@for_role("editor")
def restore(launched: Launched) -> ResponseReturnValue:
    """Undo and redo: the change from the `base` to the state `to`, made to the latest copy."""
    return saved(launched, lambda copy: history.restore(lab(), request.form["to"], copy))


def _saved_by_form(launched: Launched, edit: Callable[[StudyForm], Changed]) -> ResponseReturnValue:
    def change(copy: WorkingCopy) -> dict[str, Any]:
        changed = edit(contents_of(copy).form)
        copy.files.update(changed.files)
        name = _name_of(contents_of(copy).form, changed.section)
        return {
            "open": changed.section,
            "phase": name,
            "focus": changed.focus,
            "said": changed.said,
        }

    return saved(launched, change)


def _section(form: StudyForm) -> str:
    """Return the section that an edit is to. Its phase may have been moved since it was shown."""
    key, name = request.form["open"], request.form.get("phase", "")
    # A phase that is not found may just have been renamed, unless a colleague has been at work.
    key = _key_of(form, key, name) or ("" if "overrule" in request.form else key)
    if key not in form.sections:
        raise UserError(
            f"The study no longer has {f'the phase “{name}”' if name else 'this part'}."
        )
    return key


def _key_of(form: StudyForm, key: str, name: str) -> str | None:
    if not name or _name_of(form, key) == name:
        return key
    return next((each.key for each in form.phases if each.title == name), None)


def _name_of(form: StudyForm, key: str) -> str:
    section = form.sections.get(key)
    return section.title if section and section.phase is not None else ""


def _opened(form: StudyForm) -> str:
    """Return the section to show: the phase of that name wherever it now is, or the nearest."""
    asked = request.args.get("open", "")
    key = _key_of(form, asked, request.args.get("phase", "")) or asked
    if key in form.sections:
        return key
    return form.phases[-1].key if re.match("phase-", key) and form.phases else form.parts[0].key


def _shown(launched: Launched, *, is_drawn: bool) -> dict[str, Any]:
    copy = drafts.working_copy(reader(), launched)
    found, listed = _UNDRAWN, ProblemList((), is_reviewed=False)
    if is_drawn:
        with waiting_for_side_process():
            found = surveyed(lab(), copy)
        listed = listing(lab(), reader(), copy, found)
    shown = {
        "copy": copy,
        "state": history.remember(lab(), copy),
        "found": found,
        "is_drawn": is_drawn,
    }
    shown |= listed._asdict()
    try:
        form = contents_of(copy).form
    except UserError:
        return shown | {"form": None}
    section = form.sections[_opened(form)]
    group = request.args.get("group", 0, int)
    document = Document(copy.file, copy.files[copy.file])
    timeline = timeline_of(document, found.sizes, group)
    marks: dict[str, list[str]] = {}
    for each in listed.problems:
        if each.section == section.key and each.control and each.severity != "warning":
            marks.setdefault(each.control, []).append(each.message)
    return shown | {
        "form": form,
        "section": section,
        "panel": form.panel(section.key),
        "marks": marks,
        "timeline": timeline,
        "group": group if 0 <= group < len(timeline.levels) else 0,
        "offers": phases.offered_phases(form),
    }

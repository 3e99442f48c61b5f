"""A working copy's texts as they are written: the study file, and the texts that it names."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from bidaku.app.accounts.access import for_role, user
from bidaku.app.building import drafts, history, lifecycle
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.preview.faults import Fault
from bidaku.app.building.problems.listing import surveyed
from bidaku.app.building.views.preview import waiting_for_side_process
from bidaku.app.building.views.saving import saved
from bidaku.app.context import lab, reader
from bidaku.app.studies import Launched
from bidaku.options import LocatedError

pages = Blueprint("editor", __name__, url_prefix="/studies/<name>")


@pages.get("/file")
@for_role("editor")
def file(launched: Launched) -> ResponseReturnValue:
    copy = drafts.working_copy(reader(), launched)
    state = history.remember(lab(), copy)
    faults = []
    if problem := lifecycle.status_of(lab(), reader(), user(), copy).problem:
        faults.append(Fault.of_error(problem))
    with waiting_for_side_process():
        faults += [x for x in surveyed(lab(), copy).faults if x.severity == "mistake" and x.line]
    mistakes = {
        str(LocatedError(copy.file, x.line, x.message, x.path)) if x.line else x.message: x.line
        for x in sorted(faults, key=lambda each: each.line)
    }
    return render_template("editing/file.html", copy=copy, state=state, mistakes=mistakes)


@pages.post("/file")
@for_role("editor")
def save(launched: Launched) -> ResponseReturnValue:
    def change(copy: WorkingCopy) -> dict[str, str]:
        for key, typed in request.form.items():
            name, text = key.removeprefix("file:"), typed.replace("\r\n", "\n")
            is_text = name != key and (name in copy.files or name.lower().endswith(".md"))
            # A browser rewrites the line endings of a file that was not touched.
            if is_text and text != copy.files.get(name, "").replace("\r\n", "\n"):
                copy.files[name] = text
        return {"said": "Typing in the file"}

    return saved(launched, change)

"""The Design page's grid of words and items: its rows, their sounds and pictures, and edits."""

import json
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from bidaku.app.accounts.access import for_role
from bidaku.app.building import drafts
from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.grid import examples
from bidaku.app.building.grid.commands import carry_out
from bidaku.app.building.grid.ipa_keys import ipa_keys
from bidaku.app.building.grid.marks import marks_of
from bidaku.app.building.grid.sheet import Sheet
from bidaku.app.building.grid.study_lists import ItemList, StudyLists
from bidaku.app.building.grid.using_lists import idle_lists
from bidaku.app.building.views.preview import (
    contents_of,
    from_side_process,
    waiting_for_side_process,
)
from bidaku.app.building.views.saving import saved
from bidaku.app.context import reader
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.notes import Caution

pages = Blueprint("grid", __name__, url_prefix="/studies/<name>/grid")
pages.add_app_template_global(ipa_keys)
_PICTURE_SECONDS = 3600


def _contents(launched: Launched) -> CopyFiles:
    return contents_of(drafts.working_copy(reader(), launched))


def _levels() -> Mapping[str, str]:
    try:
        return {str(k): str(v) for k, v in json.loads(request.values.get("levels") or "{}").items()}
    except (AttributeError, ValueError):
        abort(400)


@pages.get("")
@for_role("editor")
def rows(launched: Launched) -> ResponseReturnValue:
    """Send a list's rows, and the controls that go above them. By default it is the first list."""
    lists = StudyLists(_contents(launched), _levels())
    known = lists.lists
    which = known.get(request.args.get("list", "")) or next(iter(known.values()), None)
    shown: dict[str, Any] = {"sheet": None, "total": 0, "problem": None, "notes": {}}
    try:
        shown |= _shown(lists, which) if which else {}
    except UserError as error:
        shown["problem"] = str(error)
    sheet: Sheet | None = shown["sheet"]
    roles = which.roles(sheet) if which and sheet and which.is_editable else {}
    shown["idle"] = idle_lists(lists.contents)
    voice = lists.settings.get("voice")
    has_own_voice = isinstance(voice, dict) and voice.get("recordings", "none") != "none"
    return {
        "head": render_template("grid/head.html", lists=lists, which=which, roles=roles, **shown),
        "list": which.key if which else "",
        "title": which.title if which else "",
        "kind": which.kind if which else "",
        "columns": sheet.columns if sheet else (),
        "rows": sheet.rows if sheet else (),
        "form": roles.get("form") or "form",
        "replaces_voice": not (has_own_voice or roles.get("sound")),
    }


def _shown(lists: StudyLists, which: ItemList) -> dict[str, Any]:
    if not which.is_editable:
        about = lists.contents, lists.group.levels, which.key
        sheet, total = from_side_process(examples.shown_sheet, *about)
        return {"sheet": sheet, "total": total}
    sheet, notes = lists.sheet(which), lists.reading(which).notes if which.file else ()
    doubts = {text: isinstance(text, Caution) for text in notes}
    return {"sheet": sheet, "total": len(sheet.rows), "notes": doubts}


@pages.get("/marks")
@for_role("editor")
def marks(launched: Launched) -> ResponseReturnValue:
    return dict(from_side_process(marks_of, _contents(launched), _levels(), request.args["list"]))


@pages.get("/sound")
@for_role("editor")
def sound(launched: Launched) -> ResponseReturnValue:
    given = request.args
    cell = given["list"], given.get("row", 0, int), given.get("column", "")
    wav = from_side_process(examples.sound_of, _contents(launched), _levels(), *cell)
    return Response(wav, mimetype="audio/wav")


@pages.get("/picture")
@for_role("editor")
def picture(launched: Launched) -> ResponseReturnValue:
    webp = from_side_process(examples.picture_of, _contents(launched), request.args["file"])
    # The address has the file's hash, so it changes with the file.
    headers = {"Cache-Control": f"private, max-age={_PICTURE_SECONDS}"}
    return Response(webp, mimetype="image/webp", headers=headers)


@pages.post("")
@for_role("editor")
def change(launched: Launched) -> ResponseReturnValue:
    def apply(copy: WorkingCopy) -> dict[str, Any]:
        outcome, said = carry_out(StudyLists(contents_of(copy), _levels()), request.form)
        copy.files[copy.file] = outcome.text
        copy.assets.update(outcome.assets)
        return {"said": said, "list": outcome.key, "note": outcome.note}

    with waiting_for_side_process():
        return saved(launched, apply)

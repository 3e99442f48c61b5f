"""The participant's screen beside the controls, with its trials, sounds and pictures."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, TypeVar

from flask import Blueprint, Response, abort, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bidaku.app.accounts.access import for_role
from bidaku.app.building import drafts, history
from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.preview import example
from bidaku.app.building.preview.example import PAGE, Example, Who
from bidaku.app.building.preview.playing import split_name
from bidaku.app.building.preview.side_process import GivenUp, Postponed, Subject, in_side_process
from bidaku.app.context import close_reader, lab, reader
from bidaku.app.participants.views import browser_code
from bidaku.app.participants.views.exchanges import json_body
from bidaku.app.storage.media import SERVED
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.study.wording import Wording
from bidaku.tasks import TASKS

T = TypeVar("T")
pages = Blueprint("preview", __name__, url_prefix="/studies/<name>/design")


def contents_of(copy: WorkingCopy) -> CopyFiles:
    return CopyFiles.of(copy, lab().media)


@contextmanager
def waiting_for_side_process() -> Iterator[None]:
    """Leave this request's connection and its place in the worker to others meanwhile."""
    close_reader(None)
    with current_app.extensions["long_polls"].slots.lent():
        yield


def player_page(wording: Wording, title: str, setup: Mapping[str, Any]) -> str:
    """Render a participant's page that can show any task, and stores nothing."""
    tasks = (task.model_construct(name=name, task=name) for name, task in TASKS.items())
    page = render_template(
        "design/screen.html",
        design=SimpleNamespace(wording=wording, title=title, contact=""),
        code=browser_code,
        is_preview=True,
        needed=browser_code.needed_by(tasks, entry="preview/player.js"),
    )
    own = {**setup, "token": "example", "keeps_nothing": True}
    return page.replace("<!--visit-->", current_app.json.dumps(own).replace("<", r"\u003c"))


@pages.get("/screen/")
@for_role("editor")
def screen(launched: Launched) -> ResponseReturnValue:
    try:
        contents = contents_of(drafts.working_copy(reader(), launched))
        wording = from_side_process(example.wording_of, contents, _who().group)
    except UserError:
        wording = Wording()
    return player_page(wording, "The participant's screen", {})


@pages.get("/trials")
@for_role("editor")
def trials(launched: Launched) -> ResponseReturnValue:
    copy, key = drafts.working_copy(reader(), launched), request.args.get("open", "about")
    state = history.remember(lab(), copy)
    index = key.removeprefix("phase-")
    wanted, first = int(index) if index.isdecimal() else key, request.args.get("first", 0, int)
    try:
        with waiting_for_side_process():
            about = contents_of(copy), state, _who(), wanted, first
            found = in_side_process(example.example, *about, subject=Subject(copy.file, copy.stamp))
    except Postponed as error:
        abort(503, str(error))
    except GivenUp as error:
        found = Example(note=str(error))
    return {
        "html": render_template("design/trials.html", example=found, size=PAGE),
        "note": found.note,
        "trials": found.trials,
        "wording": found.wording,
        "marks": url_for(".mark", name=launched.name, state=state, **_who()._asdict()),
    }


@pages.get("/media/<file>")
@for_role("editor")
def media(launched: Launched, file: str) -> ResponseReturnValue:
    prefix, part = split_name(file)
    state, *numbers = prefix.split("~")
    if len(numbers) != 3 or not all(each.isdecimal() for each in numbers):
        abort(404)
    group, person, trial = map(int, numbers)
    about = _in_state(launched, state), Who(group, person), trial, part
    suffix, content = from_side_process(example.media, *about)
    # Its name has the study's state in it, so it never changes.
    headers = {"Cache-Control": "private, max-age=3600"}
    return Response(content, mimetype=SERVED[suffix], headers=headers)


@pages.post("/mark")
@for_role("editor")
def mark(launched: Launched) -> ResponseReturnValue:
    answer = json_body()
    if not isinstance(trial := answer.get("trial"), int):
        abort(400)
    contents = _in_state(launched, request.args["state"])
    return from_side_process(example.feedback, contents, _who(), trial, answer.get("response"))


def _in_state(launched: Launched, state: str) -> CopyFiles:
    return contents_of(history.recall(lab(), drafts.working_copy(reader(), launched), state))


def _who() -> Who:
    return Who(*(max(request.args.get(name, 0, int), 0) for name in Who._fields))


def from_side_process(function: Callable[..., T], *arguments: Any) -> T:
    """Return what the function gives in the side process."""
    with waiting_for_side_process():
        return in_side_process(function, *arguments)

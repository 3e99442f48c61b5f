"""A working copy's lists, recordings and pictures, and the limits on sending them."""

from contextlib import ExitStack
from mimetypes import guess_type
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from flask import (
    Blueprint,
    Flask,
    Request,
    abort,
    flash,
    g,
    redirect,
    render_template,
    request,
    send_file,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue

from bidaku.app import studies
from bidaku.app.accounts import roles
from bidaku.app.accounts.access import for_role, user
from bidaku.app.building import drafts, history, uploads
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.grid.edits import Edited
from bidaku.app.building.grid.flaws import Flaw, flaws_of
from bidaku.app.building.grid.study_lists import StudyLists
from bidaku.app.building.grid.using_lists import idle_lists, usual_place, with_upload
from bidaku.app.building.preview.side_process import NotDrawn
from bidaku.app.building.uploaded_lists import (
    missing_files,
    sheet_names,
    usual_sheet,
)
from bidaku.app.building.uploads import FILES_PER_REQUEST, LIMITS, Received, Sent
from bidaku.app.building.views.preview import contents_of, from_side_process
from bidaku.app.context import lab, reader
from bidaku.app.storage import schema
from bidaku.app.storage.media import StoredFolder
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.notes import Caution, collecting, listening
from bidaku.stimuli.file_columns import likely_roles
from bidaku.stimuli.folder import MAX_LIST_MEGABYTES, Folder
from bidaku.stimuli.items import (
    LIST_SUFFIXES,
    OTHER_FILES,
    OTHER_VIDEO_SUFFIXES,
    is_picture,
    is_recording,
    is_video,
)
from bidaku.study.files.editing import with_settings
from bidaku.study.files.source import stated_encoding
from bidaku.tables import CODE_PAGES, known_encoding, using_encoding

pages = Blueprint("uploading", __name__, url_prefix="/studies/<name>")
_LISTED_FILES = 200
_SHOWN_ROWS = 20
_SHOWN_REFUSALS = 5
_OTHER_FIELDS = 10
# They travel in the cookie, which is small.
_KEPT_NOTES, _NOTE_LENGTH = 4, 400


class _SpoolingRequest(Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        # Werkzeug keeps small files in memory, and the system's own folder may be memory too.
        return TemporaryFile(dir=lab().home)


def install(app: Flask) -> None:
    """Set the limits on uploads. They must come before the CSRF check, which reads the form."""
    app.request_class = _SpoolingRequest
    app.before_request(_allow_uploads)
    app.before_request(_recall_notes)
    app.teardown_request(lambda _: g.pop("reading", ExitStack()).close())


@pages.app_template_global()
def upload_limits() -> dict[str, int]:
    return LIMITS | {"count": FILES_PER_REQUEST}


@pages.app_template_global()
def encodings(chosen: str = "") -> dict[str, str]:
    """Return the menu of encodings, including one that was typed in a study file."""
    named = {name: f"{script} ({name})" for name, script in CODE_PAGES.items()}
    return {chosen: chosen} | {"": "detect it"} | named


def _allow_uploads() -> None:
    if request.mimetype == "multipart/form-data":
        # Each file is kept open on disk, so anybody else may send only a few.
        request.max_form_parts = _OTHER_FIELDS
        if request.endpoint in ("uploading.upload", "editing.upload_study") and _may_edit():
            request.max_form_parts = FILES_PER_REQUEST + _OTHER_FIELDS
            request.max_content_length = LIMITS["request"] * 10**6
    elif request.endpoint == "grid.change" and _may_edit():
        # A paste or a recording.
        request.max_content_length = request.max_form_memory_size = MAX_LIST_MEGABYTES * 10**6


def _may_edit() -> bool:
    if not (user() and (name := (request.view_args or {}).get("name"))):
        return bool(user())
    launched = None if "\0" in name else studies.find(reader(), schema.studies.c.name == name)
    return bool(launched and "editor" in roles.roles_in(reader(), user(), launched.id))


def sent_files(encoding: str = "") -> list[Sent]:
    """Return the uploads. The rest of the request uses the study's encoding, and keeps notes."""
    sent = [
        (file.filename, file.stream) for file in request.files.getlist("files") if file.filename
    ]
    if not sent:
        raise UserError("Choose at least one file.")
    g.reading = ExitStack()
    g.reading.enter_context(using_encoding(encoding or uploads.encoding_stated_in(sent)))
    g.notes = []
    g.reading.enter_context(listening(_keep_note))
    return sent


def _keep_note(text: str) -> None:
    """Keep a note for the page of steps to repeat, since Markdown is decoded only once."""
    name = (request.view_args or {}).get("name", "")
    kept = [*session.get("file_notes", ()), (name, text[:_NOTE_LENGTH])]
    session["file_notes"] = kept[-_KEPT_NOTES:]
    g.notes.append(text)


def _recall_notes() -> None:
    if request.endpoint == "editing.steps" and "file_notes" in session:
        own = ("", (request.view_args or {})["name"])
        kept = session.pop("file_notes")
        for name, text in kept:
            if name in own:
                flash(text, "caution")
        if others := [(name, text) for name, text in kept if name not in own]:
            session["file_notes"] = others


def report_refusals(received: Received) -> None:
    # Messages travel in the cookie, which is small.
    for refusal in received.refusals[:_SHOWN_REFUSALS]:
        flash(refusal[:300], "problem")
    if (more := len(received.refusals) - _SHOWN_REFUSALS) > 0:
        flash(f"{more:,} more files were left out.", "problem")


def _kind(name: str) -> str:
    if name.lower().endswith(LIST_SUFFIXES):
        return "list"
    if name.lower().endswith((".xls", ".xlsm", ".ods", ".numbers")):
        return "unread"
    if is_video(name):
        return "video"
    if name.lower().endswith(OTHER_FILES + OTHER_VIDEO_SUFFIXES):
        return "unusable"
    return "recording" if is_recording(name) else "picture" if is_picture(name) else "other"


@pages.get("/files")
@for_role("editor")
def files(launched: Launched) -> ResponseReturnValue:
    copy = drafts.working_copy(reader(), launched)
    sizes = uploads.sizes(lab().media, copy.assets)
    sizes |= {name: len(text.encode()) for name, text in copy.files.items() if name != copy.file}
    wanted = request.args.get("find", "").casefold()
    names = [name for name in sizes if wanted in name.casefold()]
    flaws = _flaws(copy)
    damaged = {flaw.file for flaw in flaws if flaw.kind == "damaged"}
    names.sort(key=lambda x: (x not in damaged, _kind(x) != "list", x.count("/"), x))
    return render_template(
        "editing/files.html",
        copy=copy,
        rows=[(name, _kind(name), sizes[name]) for name in names[:_LISTED_FILES]],
        found=len(names),
        sizes=sizes,
        flaws=flaws,
        damaged=damaged,
        idle=idle_lists(contents_of(copy)),
    )


def _flaws(copy: WorkingCopy) -> list[Flaw]:
    try:
        flaws = from_side_process(flaws_of, contents_of(copy))
    except NotDrawn as error:
        return [Flaw("unread", f"The files could not be tried. {error}", "Files", False)]
    return [flaw for flaw in flaws if flaw.kind != "unused"]


@pages.post("/uploads")
@for_role("editor")
def upload(launched: Launched) -> ResponseReturnValue:
    before = drafts.working_copy(reader(), launched)
    received = uploads.add_files(
        lab(), before, sent_files(stated_encoding(before.files[before.file]))
    )
    page = url_for(".files", name=launched.name)
    if request.accept_mimetypes.best == "application/json":
        held, sent = before.files | before.assets, received.texts | received.assets
        replaced = [name for name, content in sent.items() if held.get(name, content) != content]
        return {"next": page, "refusals": received.refusals, "replaced": replaced, "notes": g.notes}
    report_refusals(received)
    return redirect(page)


@pages.post("/files/remove")
@for_role("editor")
def remove(launched: Launched) -> ResponseReturnValue:
    uploads.remove_files(lab(), launched.id, request.form.getlist("path"))
    return redirect(url_for(".files", name=launched.name))


@pages.get("/files/content")
@for_role("editor")
def content(launched: Launched) -> ResponseReturnValue:
    path = request.args["path"]
    stored = drafts.working_copy(reader(), launched).assets.get(path, "")
    # An upload is never given a type that a browser would run.
    kind = guess_type(path)[0] if _kind(path) in ("recording", "picture") else None
    return send_file(
        lab().media.find(stored) or abort(404),
        kind or "application/octet-stream",
        as_attachment=True,
        download_name="".join(filter(str.isprintable, PurePosixPath(path).name)),
    )


@pages.route("/files/list", methods=["GET", "POST"])
@for_role("editor")
def as_read(launched: Launched) -> ResponseReturnValue:
    """Show how a list is read, and on POST put it to use."""
    if request.method == "GET":
        return _list_page(launched, None)
    try:
        done = history.save(lab(), launched.id, None, _use_list)
    except UserError as refusal:
        return _list_page(launched, refusal), 400
    if done.result.note:
        flash(done.result.note, "caution")
    step: dict[str, Any] = {
        "before": history.remember(lab(), done.before),
        "after": history.remember(lab(), done.after),
    }
    return redirect(
        url_for("design.page", name=launched.name, open="words", list=done.result.key, **step)
    )


def _use_list(copy: WorkingCopy) -> Edited:
    given = request.form
    if (encoding := given.get("encoding", "")) != stated_encoding(copy.files[copy.file]):
        copy.files[copy.file] = with_settings(
            copy.files[copy.file], {("encoding",): known_encoding(encoding) or None}
        )
    lists = StudyLists(contents_of(copy))
    outcome = with_upload(lists, request.args["path"], given.get("sheet") or None, given)
    copy.files[copy.file] = outcome.text
    return outcome


def _list_page(launched: Launched, refusal: UserError | None) -> str:
    copy, path = drafts.working_copy(reader(), launched), request.args["path"]
    given = request.values
    encoding = known_encoding(given.get("encoding", stated_encoding(copy.files[copy.file])))
    folder = Folder(held := StoredFolder(lab().media, copy.assets), encoding)
    sheets, sheet = sheet_names(held, path), given.get("sheet") or None
    # The choice is written down, so that a sheet which is filled later cannot upset it.
    sheet = sheet or (usual_sheet(folder, path, sheets) if len(sheets) > 1 else None)
    table, problem, lists = None, None, None
    try:
        with collecting():
            table = folder.table(path, sheet)
        lists = StudyLists(contents_of(copy))
    except UserError as error:
        problem = str(error)
    likely = likely_roles(table, folder) if table else {}
    chosen = {role: request.form.get(role, column) for role, column in likely.items()}
    named = [column for role in ("sound", "picture") if (column := likely.get(role))]
    usual = usual_place(lists, likely, len(table.rows)) if lists and table else ""
    return render_template(
        "editing/list.html",
        path=path,
        table=table,
        sheets=sheets,
        sheet=sheet,
        roles=chosen,
        lists=lists and lists.lists,
        place=given.get("place", usual),
        missing=[name for each in named if table for name in missing_files(table, each, folder)],
        problem=problem,
        refusal=refusal,
        notes={text: isinstance(text, Caution) for text in folder.notes},
        encoding=encoding,
        shown=_SHOWN_ROWS,
    )

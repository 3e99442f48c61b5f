"""The pages on which answers are coded, and sheets are sent out and taken back."""

from io import BytesIO
from typing import Any, get_args

from flask import (
    Blueprint,
    abort,
    flash,
    g,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from bidaku.analysis.coding.agreement import agreement_table
from bidaku.app.accounts.access import for_role, user
from bidaku.app.context import lab, reader
from bidaku.app.participants.recordings import wav_of
from bidaku.app.participants.runs import Kind
from bidaku.app.results.coding import sheets
from bidaku.app.results.coding.judgments import WITHDRAWN, add_codes, value_of
from bidaku.app.results.coding.queues import Codable, Queue, StudyCoding
from bidaku.app.results.views.attachments import attachment
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.language.english import counted
from bidaku.notes import collecting
from bidaku.study.export.codes import NOTHING_SAID, UNINTELLIGIBLE
from bidaku.study.settings.coding import TRANSCRIPTION, Code

pages = Blueprint("coding", __name__, url_prefix="/studies/<name>/coding")
pages.add_app_template_global(agreement_table)
BATCH = 200
_SETTLING = ("disputed", "settled")


@pages.before_app_request
def _allow_sheet() -> None:
    """The limit on a sheet's size must come before the CSRF check, which reads the form."""
    if request.endpoint == "coding.upload" and user():
        request.max_content_length = sheets.MAX_MEGABYTES * 10**6


def _coding(launched: Launched) -> StudyCoding:
    return StudyCoding.of(reader(), lab().secret, launched.id)


def _kind() -> Kind:
    g.show = "previews" if request.args.get("show") == "previews" else "people"
    return "preview" if g.show == "previews" else "person"


def _code(coding: StudyCoding, name: str) -> Code:
    return coding.scheme.codes.get(name) or abort(404)


@pages.get("")
@for_role("coder")
def overview(launched: Launched) -> ResponseReturnValue:
    return _overview(launched)


def _overview(launched: Launched, **outcome: Any) -> str:
    coding = _coding(launched)
    progress, coder = list(coding.progress(_kind())), user().name
    waiting = {
        (each.code.name, queue): sum(x.is_in(queue, coder) for x in each.answers)
        for each in progress
        for queue in get_args(Queue)
    }
    return render_template(
        "coding/overview.html", coding=coding, progress=progress, waiting=waiting, **outcome
    )


@pages.get("/codes/<code>")
@for_role("coder")
def work(launched: Launched, code: str) -> ResponseReturnValue:
    coding, coder = _coding(launched), user().name
    own = _code(coding, code)
    queue = next((x for x in get_args(Queue) if x == request.args.get("queue", "new")), None)
    if queue is None or (queue in _SETTLING and "editor" not in g.roles):
        abort(403 if queue else 404)
    waiting = [x for x in coding.offered(_kind())[code] if x.is_in(queue, coder)]
    waiting = coding.in_order(waiting, coder, request.args.get("after", ""))
    answers = [_for_page(coding, x, code, queue in _SETTLING) for x in waiting[:BATCH]]
    here: dict[str, Any] = {"name": launched.name, "code": code, "queue": queue, "show": g.show}
    more = len(waiting) > BATCH and url_for(".work", **here, after=answers[-1]["label"])
    return render_template(
        "coding/work.html",
        code=own,
        batch={"answers": answers, "total": len(waiting), "more": more or None},
        is_settling=queue in _SETTLING,
        has_sound=any(x["sound"] for x in answers),
        marks=(NOTHING_SAID, UNINTELLIGIBLE) if code == TRANSCRIPTION else (),
    )


def _for_page(coding: StudyCoding, answer: Codable, code: str, is_settling: bool) -> dict[str, Any]:
    """Return all that a coder's browser is told about an answer."""
    label, judgments = coding.label(answer.id), answer.judgments
    sound = url_for(".sound", name=g.launched.name, code=code, label=label)
    return {
        "label": label,
        "typed": answer.typed,
        "sound": sound if answer.typed is None else None,
        "shown": list(answer.shown.items()),
        "value": judgments.settlement if is_settling else judgments.by_coder.get(user().name),
        "rivals": sorted(judgments.by_coder.values()) if is_settling else [],
    }


@pages.get("/codes/<code>/<label>.wav")
@for_role("coder")
def sound(launched: Launched, code: str, label: str) -> ResponseReturnValue:
    coding = _coding(launched)
    answer = coding.labelled(label, _code(coding, code)) or abort(404)
    reply = send_file(BytesIO(wav_of(reader(), *answer.id) or abort(404)), "audio/wav")
    reply.headers["Cache-Control"] = "no-store"
    return reply


@pages.post("/codes/<code>")
@for_role("coder")
def save(launched: Launched, code: str) -> ResponseReturnValue:
    return _store(launched, code, settles=False)


@pages.post("/codes/<code>/settle")
@for_role("editor")
def settle(launched: Launched, code: str) -> ResponseReturnValue:
    return _store(launched, code, settles=True)


def _store(launched: Launched, code: str, *, settles: bool) -> ResponseReturnValue:
    own = _code(coding := _coding(launched), code)
    value = value_of(own, request.form["value"])
    if (answer := coding.labelled(request.form["answer"], own)) is None:
        raise UserError("This answer is no longer in the study. Skip it.")
    if settles and answer.verdict.status not in _SETTLING:
        raise UserError("Its coders no longer disagree. Skip it.")
    with lab().database.write() as connection:
        add_codes(connection, user().name, [(answer.id, code, value)], settles=settles)
    return {"value": value}


@pages.post("/codes/<code>/withdraw")
@for_role("editor")
def withdraw(launched: Launched, code: str) -> ResponseReturnValue:
    coding, coder = _coding(launched), request.form["coder"]
    theirs = coding.coded_by(coder, _code(coding, code), _kind())
    with lab().database.write() as connection:
        add_codes(connection, coder, [(answer, code, WITHDRAWN) for answer in theirs])
    flash(f"Withdrawn: {counted(len(theirs), 'code')} by {coder:.80}.")
    return redirect(url_for(".overview", name=launched.name, show=g.show))


@pages.get("/codes/<code>/sheet")
@for_role("editor")
def sheet(launched: Launched, code: str) -> ResponseReturnValue:
    queue = next((x for x in sheets.SHEET_QUEUES if x == request.args.get("queue", "new")), None)
    chunks = sheets.sheet_zip(lab(), launched.id, code, queue or abort(404))
    return attachment(f"{launched.name}-{code}-sheet.zip", chunks)


@pages.post("/sheet")
@for_role("editor")
def upload(launched: Launched) -> ResponseReturnValue:
    file, coder = request.files["sheet"], request.form["coder"]
    try:
        with collecting() as notes:
            imported = sheets.import_sheet(
                lab(),
                launched.id,
                file.read(),
                file.filename or "The sheet",
                coder,
                replace="replace" in request.form,
            )
    except UserError as error:
        return _overview(launched, problems=str(error).splitlines()), 400
    flash(f"Stored: {imported}")
    # They travel in the cookie, which is small.
    for text in notes[:4]:
        flash(text[:400], "caution")
    return redirect(url_for(".overview", name=launched.name))

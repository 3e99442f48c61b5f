"""Where a page sends a spoken answer: the answer and its audio, which are stored together."""

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from bidaku.app.context import lab
from bidaku.app.participants import recordings, runs
from bidaku.app.participants.answers import Answer
from bidaku.app.participants.views.exchanges import json_object, json_reply, try_again_later
from bidaku.app.participants.views.run import store
from bidaku.errors import UserError
from bidaku.tasks.stored import TaskUnavailable

pages = Blueprint("speech", __name__)
pages.register_error_handler(TaskUnavailable, try_again_later)
_ROOM_FOR_ANSWER = 500_000


def allow_recordings() -> None:
    """Raise the limit on a request's size, before anything reads it, and only for a real run."""
    if request.endpoint == "speech.recording" and "\0" not in request.path:
        with lab().database.read() as connection:
            runs.by_token(connection, (request.view_args or {})["token"])
        request.max_content_length = recordings.LARGEST_BYTES + _ROOM_FOR_ANSWER


@pages.post("/run/<token>/recordings")
def recording(token: str) -> ResponseReturnValue:
    if "answer" not in request.form or "audio" not in request.files:
        # The browser gives up on an answer that is refused, but sends this one again.
        is_form = request.mimetype == "multipart/form-data"
        if is_form and request.stream.tell() < (request.content_length or 0):
            abort(408, "Only part of the request arrived. Send it again.")
        raise UserError("The request should be a form with an `answer` and its `audio`.")
    answer = Answer.read(json_object(request.form["answer"]))
    decoded = recordings.decode(request.files["audio"].stream)
    return json_reply(store(lab(), token, answer, request.user_agent.string, decoded))

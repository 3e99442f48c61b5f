"""The reply to any edit that a page saves by itself. See static/design/outbox.js."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from flask import request
from flask.typing import ResponseReturnValue

from bidaku.app.building import drafts, history
from bidaku.app.building.drafts import EditConflict, WorkingCopy
from bidaku.app.context import lab, reader
from bidaku.app.studies import Launched
from bidaku.errors import UserError

_MOST_LINES = 40


def saved(
    launched: Launched, change: Callable[[WorkingCopy], Mapping[str, Any] | None]
) -> ResponseReturnValue:
    """Save what `change` does to the copy. What it returns is added to the reply."""
    base = request.form["base"]
    try:
        done = history.save(
            lab(), launched.id, None if "overrule" in request.form else base, change
        )
    except EditConflict as conflict:
        return {"error": str(conflict), "theirs": _changes_since(launched, base)}, 409
    except UserError as refusal:
        return {"error": str(refusal), "refused": True}, 400
    copies = {"before": done.before, "own": done.own, "state": done.after}
    states = {name: history.remember(lab(), copy) for name, copy in copies.items()}
    return {**(done.result or {}), **states}


def _changes_since(launched: Launched, base: str) -> list[str]:
    latest = drafts.working_copy(reader(), launched)
    with suppress(history.Forgotten):
        seen = history.recall(lab(), latest, base)
        lines = [x for each in drafts.differences(seen.files, latest.files).values() for x in each]
        files = sorted({name for name, _ in seen.assets.items() ^ latest.assets.items()})
        return [*(x for x in lines if x[0] in "+-"), *files][:_MOST_LINES]
    return []

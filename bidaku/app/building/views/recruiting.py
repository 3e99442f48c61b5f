"""Links to paste into recruiting services, and whom to invite back."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from bidaku.app import studies
from bidaku.app.accounts.access import for_role
from bidaku.app.context import lab, reader
from bidaku.app.participants import recovery
from bidaku.app.participants.arrivals import LATER_SITTING
from bidaku.app.participants.links import due
from bidaku.app.participants.recruiters import RECRUITERS, external_question
from bidaku.app.results.views.attachments import attachment
from bidaku.app.studies import Launched

pages = Blueprint("recruiting", __name__, url_prefix="/studies/<name>")
_MOST_LISTED = 20


@pages.get("/recruit")
@for_role("editor")
def links(launched: Launched) -> ResponseReturnValue:
    settings = launched.study.shared.recruitment
    urls = {
        name: url_for("entry.study_link", link=token, _external=True) + RECRUITERS[name].query
        for name, token in studies.link_tokens(reader(), launched.id).items()
        if RECRUITERS[name].is_set_up(settings)
    }
    question = external_question(urls["mturk"], settings)
    sittings = recovery.unfinished_sittings(lab(), reader(), launched)
    shown = {"urls": urls, "question": question, "sittings": sittings}
    return render_template("recruiting/links.html", **shown, **_later_sittings(launched, urls))


def _later_sittings(launched: Launched, urls: Mapping[str, str]) -> dict[str, Any]:
    awaited = due.awaited_people(reader(), launched.id)
    planned = range(2, 2 + max(len(cell.design.sittings) for cell in launched.study.cells))
    # An earlier version may have had more.
    numbers = sorted({*planned, *(person.sitting for person in awaited)})
    return {
        "awaited": awaited,
        "later": {number: [x for x in awaited if x.sitting == number] for number in numbers},
        "later_urls": {
            name: f"{url}{'&' if '?' in url else '?'}{LATER_SITTING}=yes"
            for name, url in urls.items()
            if not RECRUITERS[name].supervised
        },
        "settings": launched.study.shared.recruitment,
        "recruiters": RECRUITERS,
        "allowlist": due.allowlist,
        "most_listed": _MOST_LISTED,
    }


@pages.get("/recruit/due.csv")
@for_role("editor")
def due_list(launched: Launched) -> ResponseReturnValue:
    return attachment("due.csv", due.due_table(due.awaited_people(reader(), launched.id)))

"""A participant's pages. What is the same for every visitor is rendered once."""

from functools import lru_cache
from typing import Any

from flask import Response, render_template, request
from pydantic_core import to_json

from bidaku.app import studies
from bidaku.app.context import reader
from bidaku.app.participants.page_pictures import page_html
from bidaku.app.participants.views import browser_code
from bidaku.app.participants.views.exchanges import compressed_reply
from bidaku.tasks.stored import missing_tasks

_VISIT = "<!--visit-->"
"""Where a page takes what differs. Nobody's text can have it, since `<` is always escaped."""


def page(
    template: str, version_id: int, stamp: str, visit: dict[str, Any], **shown: Any
) -> Response:
    """Render a page. `visit` is for its scripts alone, and `shown` for its template."""
    before, after = _halves(template, version_id, stamp, request.script_root, **shown)
    setup = to_json(visit).replace(b"<", rb"\u003c")
    return compressed_reply(before + setup + after, "text/html")


@lru_cache(maxsize=128)
def _halves(
    template: str, version_id: int, stamp: str, root: str, **shown: Any
) -> tuple[bytes, bytes]:
    """The page's addresses begin with `root`."""
    study = studies.frozen_study(reader(), version_id, stamp)
    needed = browser_code.needed_by(study.phases)
    if consent := study.shared.consent:
        shown["consent"] = page_html(reader(), version_id, 0, consent.name, consent.markdown)
    before, after = render(template, design=study.shared, needed=needed, **shown).split(_VISIT)
    return before.encode(), after.encode()


def unavailable(version_id: int, stamp: str) -> tuple[str, int] | None:
    """Return the page for a run that waits for a plug-in. With no script, it can lose nothing."""
    study = studies.frozen_study(reader(), version_id, stamp)
    if not missing_tasks(study.phases):
        return None
    return render("unavailable", design=study.shared), 503


def render(template: str, **shown: Any) -> str:
    return render_template(f"participant/{template}.html", code=browser_code, **shown)

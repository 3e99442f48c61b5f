"""Every kind of control, unfolded, under axe and at the width of a phone."""

from pathlib import Path

import pytest

import bidaku
from tests.browser.test_accessibility import AXE, PHONE, faults
from tests.conftest import missing
from tests.support.form import Filler, rendered

STATIC = Path(bidaku.__file__).with_name("static")
SHEETS = ("base", "dashboard", "form", "controls")


@pytest.mark.parametrize(
    ("study", "scheme", "sections"),
    [
        ("word-order", "dark", "groups coding phase-6 phase-7"),
        ("tier-stream", "light", "words analyses checks phase-3"),
    ],
)
def test_controls_are_accessible_on_a_phone(new_page, study, scheme, sections):
    if not AXE.exists():
        missing("axe, which `make check` fetches,")
    form = Filler.of_built_in(study).form
    panels = "".join(f"<h2>{key}</h2>{rendered(form.panel(key))}" for key in sections.split())
    styles = "".join((STATIC / f"{name}.css").read_text("utf-8") for name in SHEETS)
    page = new_page(viewport=PHONE, color_scheme=scheme)
    page.set_content(
        f'<html lang="en"><title>Controls</title><style>{styles}</style>'
        f'<main><h1>Controls</h1><div class="card">{panels.replace("<details ", "<details open ")}'
    )
    assert faults(page) == []

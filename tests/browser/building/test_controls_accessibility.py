"""Every kind of control, unfolded, under axe and at the width of a phone."""

from pathlib import Path

import pytest

import bidaku
from tests.support.accessibility import NARROW, faults
from tests.support.form import Filler, rendered

STATIC = Path(bidaku.__file__).with_name("static")
SHEETS = ("base", "dashboard", "form", "controls")


@pytest.mark.parametrize(
    ("study", "sections"),
    [
        ("word-order", "groups coding phase-6 phase-7"),
        ("tier-stream", "words analyses checks phase-3"),
    ],
)
def test_controls_are_accessible_on_a_phone(new_page, study, sections):
    form = Filler.of_built_in(study).form
    panels = "".join(f"<h2>{key}</h2>{rendered(form.panel(key))}" for key in sections.split())
    styles = "".join((STATIC / f"{name}.css").read_text("utf-8") for name in SHEETS)
    page = new_page(**NARROW)
    page.set_content(
        f'<html lang="en"><title>Controls</title><style>{styles}</style>'
        f'<main><h1>Controls</h1><div class="card">{panels.replace("<details ", "<details open ")}'
    )
    assert faults(page) == []

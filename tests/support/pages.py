"""Fixtures for tests of the dashboard's pages, which their folders' `conftest.py` take up."""

import pytest

from bidaku.app.operations.health import Health
from bidaku.app.web import create_app

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
"""For a test whose SQL another one runs on both databases."""
_apps = []


@pytest.fixture
def app(lab):
    """One app serves each test's lab in turn, since its routes cost more than most tests."""
    _apps[:] = [shared := _apps[0] if _apps else create_app(lab)]
    shared.secret_key = lab.secret
    shared.extensions.update(lab=lab, health=Health(lab))
    return shared


@pytest.fixture
def only_svg(monkeypatch):
    """A page shows a figure as SVG, and only offers the other formats."""
    monkeypatch.setattr("bidaku.analysis.figures.charts.FORMATS", ("svg",))

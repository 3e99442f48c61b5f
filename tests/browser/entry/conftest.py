"""These tests share one gunicorn, and each launches studies under names of its own."""

import secrets

import pytest

from bidaku.app.accounts import logins
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from tests.support.preloaded import PreloadedServer
from tests.support.stand_ins import Recruiter, standing_in
from tests.support.studies import link, tiny
from tests.support.visitor import create_account

PAGES = [f"{{name: {name}, task: page, text: Page {name}}}" for name in "abc"]


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("home"), database_url=None, url=None)
    with Lab.open(settings) as opened:
        yield opened


@pytest.fixture(scope="package")
def server(lab):
    with PreloadedServer(lab.settings, "--no-demo") as running:
        yield running


@pytest.fixture
def service():
    with standing_in(Recruiter) as running:
        yield running


@pytest.fixture
def put_up(lab):
    """Launches this test's study, by default of three pages, or with a `suffix` another."""
    name = f"study-{secrets.token_hex(4)}"

    def launch_study(*phases, suffix="", **settings):
        return launch(lab, tiny(*phases or PAGES, name=name + suffix, **settings))

    return launch_study


@pytest.fixture
def address(lab, server):
    return lambda launched, recruiter="plain": server.url + link(lab, launched, recruiter)


@pytest.fixture(scope="package")
def _logged_in(browser, lab, server):
    with lab.database.write() as connection:
        invitation = logins.invite(connection, is_admin=True)
    page = browser.new_page()
    create_account(page, f"{server.url}/invitation/{invitation}", f"a{secrets.token_hex(4)}")
    page.wait_for_url(lambda url: "/invitation/" not in url)
    cookies = page.context.storage_state()
    page.close()
    return cookies


@pytest.fixture
def dashboard(server, new_page, _logged_in):
    """Opens one of a study's pages, as an admin at a computer of their own."""

    def open_page(launched, path="recruit"):
        page = new_page(storage_state=_logged_in)
        page.goto(f"{server.url}/studies/{launched.name}/{path}")
        return page

    return open_page

import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from bidaku.app.accounts import logins
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from tests.support.plug_in import install_example, path_with
from tests.support.postgresql import PostgreSQL, programs
from tests.support.preloaded import PreloadedServer
from tests.support.savings import QUICK_HASHING, share_compiled_templates
from tests.support.server import Server

BROWSER_TESTS = Path(__file__).with_name("browser")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
share_compiled_templates()


def pytest_collection_modifyitems(items):
    """Spread the browser's modules among the others, which can compute while those wait."""
    modules, place = dict.fromkeys(item.path for item in items), {}
    for in_browser in (False, True):
        group = [x for x in modules if x.is_relative_to(BROWSER_TESTS) == in_browser]
        place |= {path: number / len(group) for number, path in enumerate(group)}
    items.sort(key=lambda item: (place[item.path], item.path))


def pytest_collection_finish():
    """Spare the collector from searching every library and test again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _quick_hashing(monkeypatch):
    monkeypatch.setattr(logins, "HASHING", QUICK_HASHING)


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which the project may not redistribute."""
    folder = os.environ.get("BIDAKU_REFERENCE_DATA")
    if not folder:
        pytest.skip("BIDAKU_REFERENCE_DATA is not set")
    return Path(folder)


def missing(program):
    """CI must not pass by skipping."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="session")
def postgresql():
    if programs() is None:
        missing("PostgreSQL")
    server = PostgreSQL()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def new_settings(request, tmp_path_factory):
    """Makes the settings of an empty installation. Every test that has one runs on both."""

    def make(**more):
        is_sqlite = request.param == "sqlite"
        url = None if is_sqlite else request.getfixturevalue("postgresql").new_database()
        chosen = {"home": tmp_path_factory.mktemp("home"), "database_url": url, "url": None}
        return Settings(**chosen | more)

    return make


@pytest.fixture
def lab(new_settings):
    with Lab.open(new_settings()) as opened:
        yield opened


@pytest.fixture
def server(lab):
    with PreloadedServer(lab.settings, "--no-demo") as running:
        yield running


@pytest.fixture
def fresh_server(lab):
    """For tests of the server's own processes, which a preloaded one starts differently."""
    with Server(lab.settings, "--no-demo") as running:
        yield running


@pytest.fixture(scope="session")
def example_folder(tmp_path_factory):
    return install_example(tmp_path_factory.mktemp("example"))


@pytest.fixture
def example_installed(example_folder, monkeypatch):
    """Commands and servers that the test starts have the example plug-in. The test has not."""
    monkeypatch.setenv("PYTHONPATH", path_with(example_folder))
    return example_folder

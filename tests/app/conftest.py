import shutil

import pytest

from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.app.web import create_app
from tests.support.studies import tiny


@pytest.fixture(scope="session")
def _migrated_file(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("empty"), database_url=None, url=None)
    Lab.open(settings).close()
    return settings.sqlite_file


@pytest.fixture
def lab(new_settings, _migrated_file):
    """On SQLite it starts from a copy, since migrating would be half the cost of most tests."""
    if not (settings := new_settings()).database_url:
        shutil.copy(_migrated_file, settings.sqlite_file)
    with Lab.open(settings) as opened:
        yield opened


@pytest.fixture
def launched(lab):
    return launch(lab, tiny())


@pytest.fixture
def app(lab):
    return create_app(lab)


@pytest.fixture
def client(app):
    return app.test_client()

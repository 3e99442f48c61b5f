import pytest

from bidaku.app.building.launch import launch
from bidaku.app.web import create_app
from tests.support.studies import tiny


@pytest.fixture
def launched(lab):
    return launch(lab, tiny())


@pytest.fixture
def app(lab):
    return create_app(lab)


@pytest.fixture
def client(app):
    return app.test_client()

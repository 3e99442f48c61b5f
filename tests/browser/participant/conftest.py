"""What a page does depends on neither the database nor the server, so these tests take the
cheapest of each. `test_bad_line.py`, one folder up, runs under gunicorn on both databases."""

import os
import shutil
import subprocess
import threading

import pytest
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

from bidaku.app.lab import Lab
from bidaku.app.participants.long_polls import LongPolls
from bidaku.app.settings import Settings
from tests.conftest import missing
from tests.support.pages import app  # noqa: F401
from tests.support.server import eventually


class _Handler(WSGIRequestHandler):
    # A browser opens connections that it never uses.
    timeout = 5


@pytest.fixture
def lab(tmp_path):
    with Lab.open(Settings(home=tmp_path / "home", database_url=None, url=None)) as opened:
        yield opened


@pytest.fixture
def server(lab, app):  # noqa: F811
    app.extensions["long_polls"] = LongPolls(lab.database)
    # Buffered, since this server leaves a file open when its connection drops.
    whole = Request.application(lambda asked: Response.from_app(app, asked.environ, buffered=True))
    running = make_server("127.0.0.1", 0, whole, threaded=True, request_handler=_Handler)
    running.url = f"http://127.0.0.1:{running.port}"
    # So that closing waits for the requests that still use the database.
    running.daemon_threads = False
    thread = threading.Thread(target=running.serve_forever, args=(0.02,))
    thread.start()
    yield running
    running.shutdown()
    thread.join()


@pytest.fixture
def new_page(server, new_page):
    """Pages close before their server does."""
    return new_page


@pytest.fixture(scope="module")
def loudspeaker(tmp_path_factory):
    """The variables that lead to it. Firefox and WebKit play nothing without a sound server."""
    if not shutil.which("pulseaudio"):
        missing("PulseAudio")
    folder = tmp_path_factory.mktemp("sound")
    socket = folder / "socket"
    private = os.environ | dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(folder))
    modules = ["module-null-sink norewinds=1", f"module-native-protocol-unix socket={socket}"]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={each}" for each in modules)]
    with subprocess.Popen(command, env=private) as process:
        try:
            eventually(socket.exists)
            yield private | {"PULSE_SERVER": f"unix:{socket}"}
        finally:
            process.kill()

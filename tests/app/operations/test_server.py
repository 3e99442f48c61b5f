import logging
import mimetypes
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import pytest
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel

from bidaku.app.operations.server import hide_private_links, is_private, listen, use_standard_types
from bidaku.app.operations.waitress_server import largest_request
from bidaku.app.participants.recordings import LARGEST_BYTES
from bidaku.app.storage.sqlite_file import has_log
from bidaku.app.web import PACKAGE
from bidaku.stimuli.folder import MAX_LIST_MEGABYTES
from tests.support.server import Server, eventually, on_unix
from tests.support.studies import join

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
WITH_WAITRESS = """
from bidaku.app.operations import server, waitress_server
from bidaku.cli import main

server.LOGGER, server.run = waitress_server.LOGGER, waitress_server.run
main()
"""
OFFER = """
import sys, threading, webbrowser
from bidaku.cli.browser import offer_browser

webbrowser.open = lambda link: print("opened", link) or True
offer_browser("http://localhost/")
for thread in threading.enumerate()[1:]:
    thread.join()
"""


@on_sqlite
def test_the_log_names_no_address_and_no_private_link(lab, launched, capfd):
    token = join(lab, launched)
    with lab.database.write() as connection:
        connection.exec_driver_sql("UPDATE trials SET detail = '{'")
    (killed := lab.home / "restoring-x.partial").mkdir()

    with Server(lab.settings, "--no-demo", workers=1) as server:
        with socket.create_connection(("127.0.0.1", server.port)) as visitor:
            visitor.sendall(b"GET /s/x?PROLIFIC_PID=worker123 nonsense\r\n\r\n")
            assert b"400" in visitor.recv(100)
        with pytest.raises(HTTPError, match="500") as failure:
            urlopen(f"{server.url}/run/{token}/screen")
        failure.value.close()

    _, log = capfd.readouterr().err.split("Ctrl+C stops it.")
    assert "/run/…/screen" in log
    assert [each for each in (token, "worker123", "127.0.0.1") if each in log] == []
    assert not killed.exists()


@pytest.mark.parametrize(
    ("url", "private"),
    [(None, True), ("https://lab.example.org", True), ("http://lab.example.org", False)],
)
def test_a_server_knows_whether_it_can_be_reached_unencrypted(url, private):
    with listen("127.0.0.1", 0) as listener:
        assert is_private(listener, url) == private


@on_unix
@on_sqlite
def test_windows_server_serves_many_revives_its_companions_and_stops_cleanly(lab, launched):
    token = join(lab, launched)

    def status(_):
        with urlopen(f"{server.url}/run/{token}/screen", timeout=30) as reply:
            return reply.status

    with Server(lab.settings, "--no-demo", program=["-c", WITH_WAITRESS]) as server:
        # More than it has slots, so each must be given back.
        with ThreadPoolExecutor(30) as visitors:
            assert set(visitors.map(status, range(60))) == {200}
        process = psutil.Process(server.process.pid)
        first, second = eventually(lambda: len(process.children()) == 2 and process.children())
        first.kill()
        eventually(lambda: len({*process.children()} - {first, second}) == 1)
        server.process.send_signal(signal.SIGINT)
        server.process.communicate()
        assert server.process.returncode == 0
    assert not has_log(lab.database.file)


def test_windows_server_takes_large_uploads_only_if_no_other_computer_can_reach_it():
    local, open_to_all = (
        largest_request(SimpleNamespace(getsockname=lambda host=host: (host, 8000)))
        for host in ("127.0.0.1", "0.0.0.0")
    )
    assert LARGEST_BYTES + 500_000 < open_to_all < 30e6 < 500e6 < local


def test_windows_server_logs_a_failed_connection_without_its_address():
    server = SimpleNamespace(active_channels={})
    with socket.socket() as connection:
        channel = HTTPChannel(server, connection, ("203.0.113.77", 50123), Adjustments(), map={})
        record = logging.makeLogRecord({"msg": f"closing channel {channel!r} (OSError)"})
    assert "203.0.113.77" in record.getMessage()
    hide_private_links(record)
    assert record.getMessage() == "closing channel <waitress.channel.HTTPChannel …> (OSError)"


@on_sqlite
def test_the_proxy_lets_through_as_large_a_paste_or_recording_as_the_grid_takes(app):
    rules = (PACKAGE / "deploy" / "Caddyfile").read_text("utf-8")
    path = app.url_map.bind("").build("grid.change", {"name": "tiny"})
    [pattern] = re.findall(r"@grid path (\S+)", rules)
    [mebibytes] = re.findall(r"request_body @grid {\s+max_size (\d+)MiB", rules)
    assert fnmatch(path, pattern)
    assert f"not path {pattern}" in rules
    assert int(mebibytes) >= MAX_LIST_MEGABYTES


def test_scripts_and_styles_keep_their_types_whatever_the_machine_says():
    for suffix in (".js", ".css"):
        mimetypes.add_type("text/plain", suffix)
    use_standard_types()
    assert [mimetypes.guess_type(x)[0] for x in ("a.js", "a.css")] == [
        "text/javascript",
        "text/css",
    ]


@on_unix
def test_enter_opens_the_browser_and_only_a_terminal_is_asked():
    command = [sys.executable, "-c", OFFER]
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\n")
    said = subprocess.check_output(command, stdin=terminal, stderr=terminal)
    os.close(keyboard), os.close(terminal)
    assert said == b"opened http://localhost/\n"
    assert subprocess.check_output(command, input=b"\n", stderr=subprocess.STDOUT) == b""

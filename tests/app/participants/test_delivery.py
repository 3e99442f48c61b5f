"""How code and sounds get to a page."""

import gzip
import html
import io
import re

import pytest

from bidaku.app.building import launch_media
from bidaku.app.building.launch import launch
from bidaku.app.participants.views import browser_code
from bidaku.app.participants.views.bundle import bundle
from bidaku.stimuli.media.audio import in_pieces
from tests.support.studies import join, link, open_trials, right_answer, tiny

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
PACKED = {"Accept-Encoding": "gzip"}


def together(client, *names):
    with client.get(f"/media/together?names={','.join(names)}") as reply:
        body, files = io.BytesIO(reply.data), []
    while reply.status_code == 200 and (length := body.read(4)):
        files.append(body.read(int.from_bytes(length, "little")))
    return reply.status_code, files


@on_sqlite
def test_a_page_links_four_files_kept_for_good_with_only_its_own_tasks(lab, launched, client):
    reply = client.get(link(lab, launched), headers=PACKED)
    page = gzip.decompress(reply.data).decode()
    linked = re.findall(r'<(?:link|script)\b[^>]* (?:href|src)="([^"]+)"', page)
    for _ in ("made", "kept"):
        replies = [client.get(html.unescape(address), headers=PACKED) for address in linked]
        assert [each.cache_control.immutable for each in replies] == [True] * 4
    script = gzip.decompress(replies[-1].data).decode()

    assert set(re.findall(r'^"\./tasks/(.+)\.js"', script, re.M)) == {"consent", "boundaries"}
    assert client.get(html.unescape(linked[-1])).text == script
    assert client.get(f"{linked[-1]},../icon").status_code == 404


def test_every_module_of_ours_can_be_bundled():
    folder = browser_code.STATIC / "run"
    sources = {
        f"./{path.relative_to(folder).as_posix()}": path.read_text("utf-8")
        for path in folder.rglob("*.js")
    }
    assert len(re.findall(r'^"\./', bundle(sources, "./loader.js", sources), re.M)) == len(sources)
    # Indentation is dropped, so no string may run over the end of a line.
    lines = (line for source in sources.values() for line in source.splitlines())
    assert not [line for line in lines if line.count("`") % 2]


@pytest.mark.parametrize("line", ['import * as all from "./a.js";', "export let count = 0;"])
def test_syntax_that_the_bundle_would_get_wrong_is_refused(line):
    with pytest.raises(ValueError, match="cannot be bundled"):
        bundle({"./b.js": line}, "./b.js", [])


@on_sqlite
def test_sounds_come_together_up_to_a_damaged_one_or_enough_bytes(lab, client):
    contents = [b"one", b"two", bytes(600_000), b"four"]
    one, two, large, four = (lab.media.store(content, ".flac") for content in contents)
    assert together(client, one, two, large, four) == (200, contents[:3])

    lab.media.find(two).write_bytes(b"tw")
    assert together(client, one, two, four) == (200, [b"one"])
    assert together(client, two, four) == (503, [])
    for other in (lab.media.store(b"key"), "../secret.flac", "0" * 32 + ".flac", ""):
        assert together(client, other) == (404, [])


@on_sqlite
@pytest.mark.parametrize("change", [{}, {"trial": 999}, {"response": "x"}])
def test_an_answer_gets_the_same_reply_by_the_shortcut_as_by_its_view(
    lab, launched, client, change
):
    trial = open_trials(lab, token := join(lab, launched))[0]
    answer = {"trial": trial.number, "response": right_answer(trial)} | change
    short, usual = (
        client.post(f"/run/{token}/answers", json=answer, content_type=kind)
        for kind in ("application/json", "application/json; charset=utf-8")
    )
    assert (short.status_code == 200) == (not change)
    assert (short.status, short.json) == (usual.status, usual.json)
    assert {*short.headers} ^ {*usual.headers} <= {("Vary", "Cookie")}


def test_sounds_stored_as_wav_are_still_served_and_repaired(lab, client, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(launch_media, "files_of", lambda x, wav: [(y, x) for y in in_pieces(wav)])
        launch(lab, tiny())
    content = (lost := next(lab.media.folder.glob("*/*.wav"))).read_bytes()
    lost.unlink()
    launch(lab, tiny())

    with client.get(f"/media/{lost.name}") as reply:
        assert (reply.mimetype, reply.data) == ("audio/wav", content)
    assert lab.media.read_sound([lost.name]) == content

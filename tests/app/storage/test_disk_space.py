"""Nothing but answers may use the last of the disk. On 100 MB, the reserve is 5 MB."""

import io
import time

import pytest

from bidaku.analysis.simulation import Simulator
from bidaku.app import jobs
from bidaku.app.building import uploads
from bidaku.app.building.launch import LaunchedMeanwhile, launch
from bidaku.app.operations.backup import back_up
from bidaku.app.operations.job_handlers import perform
from bidaku.app.operations.maintenance import run_maintenance
from bidaku.app.participants.pilot import Directly, simulate
from bidaku.app.participants.readiness import can_admit
from bidaku.app.storage import schema
from bidaku.app.storage.disk_space import NoRoom
from bidaku.models import learner_named
from tests.support import commands
from tests.support.dashboard import Experimenter, contents
from tests.support.disk import SmallDisk
from tests.support.preloaded import running_apart
from tests.support.server import environment
from tests.support.studies import finish, join, run_of, tiny

pytestmark = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
KEPT = 10_000_000


def wordy(name="wordy", variants=4, **settings):
    language = f"{{words: {{lengths: [2, 2, 3, 3, 3], variants: {variants}, unlike: none}}}}"
    phase = "{name: a, task: listen, items: {sentences: 20}}"
    return tiny(phase, name=name, language=language, participants_per_cell=2, **settings)


def media_files(lab):
    return {path for path in lab.media.folder.rglob("*") if path.is_file()}


def test_a_launch_that_cannot_fit_is_refused_before_it_writes(lab, launched, monkeypatch):
    before = media_files(lab)
    disk = SmallDisk(monkeypatch, lab.home, KEPT + 700_000)
    with pytest.raises(NoRoom, match=r"launch of wordy, which needs about 1\.\d MB"):
        launch(lab, wordy(), lambda *_: pytest.fail("It began."))
    assert media_files(lab) == before

    disk.leave(KEPT + 2_000_000)
    launch(lab, wordy())
    assert 700_000 < KEPT + 2_000_000 - disk.free < 2_000_000


def test_files_that_are_stored_already_need_no_room(lab, monkeypatch):
    launch(lab, wordy())
    SmallDisk(monkeypatch, lab.home, KEPT + 1_200_000)
    assert launch(lab, wordy("twin")).state == "open"


@pytest.mark.parametrize("failure", [NoRoom, KeyboardInterrupt])
def test_a_launch_that_fails_midway_removes_only_its_own_files(lab, monkeypatch, failure):
    launch(lab, wordy("half", variants=1))
    before = media_files(lab)
    disk = SmallDisk(monkeypatch, lab.home, 5 * KEPT)

    def progress(done, total):
        if done == total - 5:
            if failure is KeyboardInterrupt:
                raise failure
            disk.leave(KEPT)

    with pytest.raises(failure):
        launch(lab, wordy(), progress)
    assert media_files(lab) == before


def test_a_launch_keeps_the_files_that_a_failing_one_made_too(lab):
    def progress(done, total):
        if done == total:
            others.append(launch(lab, wordy("other")))
            raise KeyboardInterrupt

    others = []
    with pytest.raises(KeyboardInterrupt):
        launch(lab, wordy(), progress)
    assert can_admit(lab, *others)


def test_a_launch_that_is_refused_at_the_last_leaves_no_files(lab):
    first, before = launch(lab, wordy()), media_files(lab)
    with pytest.raises(LaunchedMeanwhile):
        launch(lab, wordy(seed=2), lambda done, total: done == total and join(lab, first))
    assert media_files(lab) == before


def test_a_file_that_was_stored_again_is_not_taken_back(lab):
    with lab.media.batch() as slower:
        both = slower.store(b"made by both")
        with lab.media.batch() as failing:
            own, reused = failing.store(b"its own"), failing.store(b"found there")
            failing.store(b"made by both")
            time.sleep(0.02)
        slower.store(b"found there")
    failing.take_back(but=())
    assert [bool(lab.media.find(name)) for name in (own, reused, both)] == [False, True, True]


def test_what_a_killed_launch_wrote_is_removed(lab):
    with running_apart(commands.launch_halfway, environment(lab.settings)) as (_, pipe):
        assert pipe.recv() == "halfway"
        run_maintenance(lab)
        assert list(lab.media.folder.glob("*/*.flac"))
    run_maintenance(lab)
    assert not media_files(lab)


def test_only_answers_use_the_reserve(lab, launched, app, client, monkeypatch):
    admin, token = Experimenter(app, "admin", is_admin=True), join(lab, launched)
    disk = SmallDisk(monkeypatch, lab.home, KEPT - 1)

    with pytest.raises(NoRoom):
        uploads.receive(lab.media, [("a.wav", io.BytesIO(b"sound"))], {})
    sent = admin.post("/studies/tiny/files", {"files": (io.BytesIO(b"form\nba\n"), "a.csv")})
    assert "not enough disk space for this upload" in sent.text
    with pytest.raises(NoRoom):
        simulate(Directly(lab, launched), launched.study, Simulator(learner_named("tp")), 1)
    arrival = {"key": launched.pilot_key, "ticket": "t" * 22, "learner": "tp"}
    assert "disk space" in client.post("/pilot", json=arrival).json["error"]
    with pytest.raises(NoRoom):
        back_up(lab, lab.home / "all.zip")
    job = jobs.claim(lab, jobs.submit(lab, "fit", "fit", {}))
    with pytest.raises(NoRoom):
        jobs.finish(lab, job, jobs.Outcome({}, {"fit.csv": b"a,b"}))
    run_maintenance(lab)
    assert len(contents(lab)["plans"]) == 1
    assert can_admit(lab, launched)
    assert client.get("/healthz").json == {"status": "ok"}
    assert "launches, uploads, pilots and reports are refused" in admin.get("/").text

    disk.leave(KEPT // 2)
    assert not can_admit(lab, launched)
    assert client.get("/healthz").json == {"status": "trouble", "with": ["disk"]}
    assert "Free at least 5." in admin.get("/account").text
    assert run_of(lab, finish(lab, token)).status == "complete"


def test_a_pilot_without_room_fails_with_the_remedy(lab, launched, monkeypatch):
    arguments = {"learner": "tp", "participants": 2, "lapse": 0, "replace": False}
    job_id = jobs.submit(lab, "simulate", "pilot", arguments, study_id=launched.id)
    SmallDisk(monkeypatch, lab.home, KEPT - 1)
    perform(lab, job_id)
    with lab.database.read() as connection:
        assert "Make room" in jobs.latest(lab, connection, schema.jobs.c.id == job_id).problem

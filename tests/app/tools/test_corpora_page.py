"""The corpus tool, and through it what every lab tool has."""

import io
import json
import re
import threading
from dataclasses import replace
from zipfile import ZipFile

import pytest
from markupsafe import escape

from bidaku.analysis.corpora import Text, compare
from bidaku.app import jobs
from bidaku.app.lab import Lab
from bidaku.app.operations.backup import back_up, restore
from bidaku.app.operations.job_handlers import perform
from bidaku.app.tools import workspaces
from bidaku.models import LEARNERS, progress
from tests.support.corpora import corpus_of, sentences
from tests.support.dashboard import Experimenter, contents
from tests.support.learners import list_instead
from tests.support.pages import on_sqlite
from tests.support.server import eventually
from tests.support.tools import TEXT, upload

FORM = {"learner": ["baseline", "tp-batch"], "tier": ["full"], "seeds": "2"}


@pytest.fixture
def owner(app, only_svg):
    return Experimenter(app, "owner")


def submitted(lab, person, page, form=FORM):
    assert person.post(page, form).status_code == 302
    return contents(lab)["jobs"][-1].id


@on_sqlite
def test_an_upload_gives_what_the_library_gives_and_its_text_stays_text(lab, owner):
    page = upload(owner, ("<i>toy.txt", TEXT.decode().encode("utf-16"))).location
    assert "60 utterances" in owner.get(page).text
    more = {
        "tp-batch.threshold": ["absolute", "relative"],
        "roots.0": "ktb\r\ndrs",
        "symbols": "ktb",
    }
    perform(lab, submitted(lab, owner, page, FORM | more))

    html = owner.get(page).text
    assert "<i>" not in html
    assert "Baseline: cut everywhere" in html
    assert "ktb\r\ndrs</textarea>" in html
    links = {x.rpartition("/")[2]: x for x in re.findall(r'="(/corpora/\d+/results/.*?)"', html)}
    assert owner.get(links["roots--i-toy.svg"]).mimetype == "image/svg+xml"
    archive = ZipFile(io.BytesIO(owner.get(links["comparison.zip"]).data))
    learners = ["baseline", "tp-batch:threshold=absolute", "tp-batch:threshold=relative"]
    design = {"learners": learners, "tiers": ["full", "listed=ktb"], "seeds": 2}
    expected = compare([Text("<i>toy", corpus_of(*sentences()), roots=["ktb", "drs"])], design)
    assert str(escape(expected.conclusion)) in html
    for table in ("scores", "roots", "errors_by_corpus"):
        assert json.loads(archive.read("comparison.json"))[table] == expected.tables[table].rows


def test_a_running_job_shows_progress_stops_and_resumes(lab, owner, monkeypatch):
    baseline, waiting = LEARNERS["baseline"], threading.Event()

    def endless(corpus, settings, rng):
        while not waiting.wait(0.01):
            progress.report(1, 2)

    list_instead(monkeypatch, replace(baseline, kernel=endless))
    page = upload(owner).location
    worker = threading.Thread(target=perform, args=(lab, submitted(lab, owner, page)), daemon=True)
    worker.start()
    eventually(lambda: re.search(r'<progress max="3000" value="(1500|2000)"', owner.get(page).text))
    assert " of 3 runs done" in owner.get(page).text
    owner.post(f"{page}/stop")
    assert "Stopped." in owner.get(page).text
    worker.join(10)
    assert not worker.is_alive()
    assert contents(lab)["jobs"][-1].state == "stopped"

    list_instead(monkeypatch, baseline)
    list_instead(monkeypatch, replace(LEARNERS["tp-batch"], kernel=lambda *_: None))
    perform(lab, submitted(lab, owner, page))
    assert [job.state for job in contents(lab)["jobs"]] == ["done"]


def test_an_interim_result_is_replaced_and_outlasts_a_stop(lab, owner):
    page = upload(owner).location
    job = jobs.claim(lab, submitted(lab, owner, page))
    for note in ("first", "second"):
        jobs.show_so_far(
            lab, job, jobs.Outcome({"notes": [f"{note} note"]}, {"a.txt": note.encode()})
        )
    owner.post(f"{page}/stop")
    jobs.finish(lab, job, jobs.Outcome({"notes": ["late note"]}))
    assert re.findall(r"(\w+) note", owner.get(page).text) == ["second"]
    assert owner.get(f"{page}/results/{job.id}/a.txt").data == b"second"


def test_tools_leave_a_thread_to_the_studies(lab, owner):
    pages = [upload(owner).location for _ in range(3)]
    ids = [submitted(lab, owner, page) for page in pages]
    assert [jobs.claim(lab, each) is not None for each in ids] == [True, True, False]
    assert jobs.claim(lab, jobs.submit(lab, "charts", "topic", {}))
    owner.post(f"{pages[0]}/stop")
    assert jobs.claim(lab, ids[2])


def test_an_upload_is_backed_up_and_deleting_it_leaves_nothing(lab, owner, new_settings, tmp_path):
    page = upload(owner).location
    job = jobs.claim(lab, submitted(lab, owner, page))
    back_up(lab, tmp_path / "backup.zip")
    with Lab.open(new_settings()) as other:
        restore(other, tmp_path / "backup.zip")
        assert workspaces.Files(other, job.workspace_id)["corpus toy"] == TEXT

    owner.post(f"{page}/delete")
    with pytest.raises(jobs.Stopped):
        workspaces.Files(lab, job.workspace_id)["late"] = b"run"
    rows = contents(lab)
    assert not rows["workspaces"] + rows["workspace_files"] + rows["jobs"]


@on_sqlite
def test_uploads_past_a_limit_or_without_words_are_refused(lab, owner, monkeypatch):
    for files, problem in [
        ([("big.txt", b"ab c\n" * 1_000_001)], "over the limit of 5 MB"),
        ([(f"{number}.txt", TEXT) for number in range(13)], "at most 12 files"),
        ([("toy.txt", TEXT), ("toy.csv", TEXT)], "Two files are called toy"),
        ([("picture.png", b"\x89PNG\0\0\xff")], "is not text"),
        ([("", b"")], "Choose at least one file"),
    ]:
        reply = upload(owner, *files)
        assert (reply.status_code, problem in reply.text) == (400, True), problem
    assert "words are not marked" in upload(owner, format="units").text
    assert not contents(lab)["workspaces"]
    monkeypatch.setattr(workspaces, "MOST_PER_TOOL", 1)
    assert upload(owner, ("long.txt", b"kataba fi\n" * 150_000)).status_code == 302
    assert "Delete one first" in upload(owner).text


@on_sqlite
def test_a_wrong_setting_is_refused_at_once_and_the_form_is_kept(lab, owner):
    page = upload(owner, ("sampa.txt", b"D@ kIti\nkIti")).location
    for changes, problem in [
        ({"tier": "consonants"}, "Say which are its vowels"),
        ({"learner": []}, "Tick at least one"),
        ({"baseline.probability": "0,5"}, "no commas"),
        ({"baseline.probability": "2"}, "Learner baseline: probability"),
        ({"baseline.probability": "0.1 0.2 0.3 0.4 0.5", "seeds": "100"}, "the limit is 500"),
        ({"synthesis.0": "high"}, "should be a number"),
    ]:
        reply = owner.post(page, FORM | changes | {"seed": "4321"})
        assert (reply.status_code, problem in reply.text) == (400, True), problem
        assert 'value="4321"' in reply.text
    assert not contents(lab)["jobs"]


@on_sqlite
def test_the_networks_take_their_settings_from_the_forms_text(lab, owner):
    page = upload(owner, ("toy.txt", b"\n".join(TEXT.splitlines()[:6]))).location
    form = {"learner": ["tracx", "srn", "hebbian"], "tier": ["full"], "seeds": "1"}
    perform(lab, submitted(lab, owner, page, form | {"tracx.version": ["tracx2"]}))
    results = owner.get(page).text
    for label in ("TRACX (version=tracx2)", "Simple recurrent network", "Hebbian network"):
        assert f">{label}</td>" in results

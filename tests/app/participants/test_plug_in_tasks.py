"""A launched study whose plug-in is gone, has changed, or fails."""

import io
import json
import re
from contextlib import contextmanager
from zipfile import ZipFile

import pytest

from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.report import report
from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.operations.backup import back_up
from bidaku.app.participants import pools
from bidaku.app.participants.views import html
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.datasets import dataset
from bidaku.app.results.export import FILES
from bidaku.app.results.sharing import shared_zip
from bidaku.errors import UserError
from bidaku.tasks import TASKS, Column, ScoredResponse
from tests.support.dashboard import Experimenter
from tests.support.studies import exported, finish, join, link, open_trials, rows_of, run_of, tiny

PHASES = (
    "{name: recall, task: recall, key: form, hint: gloss, items: items, time_limit_s: 60}",
    "{name: ask, task: survey, questions: [{name: town, ask: Where?}]}",
)
ITEMS = "{rows: [{form: ba, gloss: cat, speaker: Ann}, {form: di, gloss: dog, speaker: Ann}]}"


class Recall(TASKS["typed"]):
    hint: Column | None = None


class Survey(TASKS["form"]):
    pass


def restart():
    studies._parsed.clear()
    html._halves.cache_clear()


@contextmanager
def installed(recall=Recall):
    restart()
    with TASKS.adding("recall", recall), TASKS.adding("survey", Survey):
        yield
    restart()


def private(trial):
    return {"town": "Private"} if trial.task == "survey" else "Private"


def downloads(lab, launched):
    with lab.database.read() as connection:
        selection = studies.selection_of(connection, studies.with_id(connection, launched.id))
    with ZipFile(io.BytesIO(b"".join(shared_zip(lab, selection, with_data=True)))) as archive:
        shared = {x: archive.read(x) for x in archive.namelist() if x != "stimuli/trials.csv"}
    return shared, [
        exported(lab, launched, f, anonymity=a) for f in FILES for a in (None, Anonymity())
    ]


@pytest.fixture
def taken(lab):
    """A study, its downloads while it had its plug-ins, and a run that is under way."""
    with installed():
        launched = launch(lab, tiny(*PHASES, items=ITEMS))
        finish(lab, join(lab, launched), private)
        token = join(lab, launched)
        return launched, downloads(lab, launched), token


def test_a_study_whose_plug_in_is_gone_gives_the_same_downloads(lab, taken, tmp_path):
    launched, before, _ = taken
    shared, (trials, anonymous, people, *_) = after = downloads(lab, launched)
    assert after == before
    assert (trials[1]["response"], people[0]["town"]) == ("Private", "Private")
    assert "Private" not in repr([shared, anonymous])
    assert {"gloss", "speaker"} & rows_of(shared["data/trials.csv"])[0].keys() == {"gloss"}
    with lab.database.read() as connection:
        current = studies.with_id(connection, launched.id)
    pools.top_up(lab, current)
    assert not back_up(lab, tmp_path / "backup.zip")
    assert "is not installed" in str(report(dataset(lab, current, Inclusion())).methods)
    with pytest.raises(UserError, match="no such task"):
        tiny(*PHASES, items=ITEMS)


def test_every_page_of_the_dashboard_opens_and_names_what_is_missing(app, taken):
    admin = Experimenter(app, "admin", is_admin=True)
    assert admin.get("/", follow_redirects=True).status_code == 200
    tabs = re.search(r'aria-label="Study">(.*?)</nav>', admin.get("/studies/tiny").text, re.S)[1]
    for address in [*re.findall('href="(.*?)"', tabs), "/studies/tiny/participants/1"]:
        page = admin.get(address, follow_redirects=True)
        assert (address, page.status_code) == (address, 200)
        assert "<code>recall</code> is not installed. Install the package with" in page.text


def test_people_wait_for_a_missing_plug_in_and_lose_nothing(lab, client, taken):
    launched, _, token = taken
    answer = {"trial": open_trials(lab, token)[0].number, "response": "ba"}
    for address in (
        link(lab, launched),
        f"/run/{token}",
        f"{link(lab, launched)}?study-edition=1.1",
    ):
        assert "cannot start just now" in client.get(address).text
    # A page keeps, and sends again, what gets this status.
    assert client.post(f"/run/{token}/answers", json=answer).status_code == 503
    assert client.get(f"/run/{token}/screen").status_code == 503
    other = launch(lab, tiny(name="other"))
    assert run_of(lab, finish(lab, join(lab, other))).status == "complete"
    with installed():
        assert client.post(f"/run/{token}/answers", json=answer).status_code == 200
        assert run_of(lab, finish(lab, token, private)).status == "complete"


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("base", "change"),
    [(TASKS["typed"], {}), (Recall, {"may_identify": False}), (Recall, {"score_columns": {}})],
    ids=["setting", "anonymity", "score"],
)
def test_a_new_version_that_no_longer_fits_counts_as_missing(lab, client, taken, base, change):
    launched, before, token = taken
    with installed(type("Changed", (base,), {"__module__": __name__, **change})):
        assert downloads(lab, launched) == before
        assert "has changed since the launch" in client.get(f"/run/{token}/screen").json["error"]


def test_a_persons_answer_is_kept_when_scoring_fails(lab, taken, monkeypatch, caplog):
    launched, _, token = taken
    monkeypatch.setattr(Recall, "score_response", lambda *_: 1 / 0)
    with installed():
        finish(lab, token, private)
        row = exported(lab, launched)[-2]
        assert (json.loads(row["response"]), row["correct"]) == ({"unscored": "Private"}, "")
        assert "ZeroDivisionError" in caplog.text
        with pytest.raises(ZeroDivisionError):
            finish(lab, join(lab, launched, "preview"), lambda x: x.key)


def test_a_page_gets_only_its_own_modules_and_only_declared_files_are_served(lab, client, tmp_path):
    (folder := tmp_path / "browser").mkdir()
    for name in ("browser/index.js", "browser/look.css", "browser/task.py", "beside.js"):
        (tmp_path / name).write_text("export default 1;")
    with installed(type("Own", (Recall,), {"__module__": __name__, "browser_module": folder})):
        page = client.get(link(lab, launch(lab, tiny(*PHASES, items=ITEMS)))).text
        code = json.loads(re.search('id="code">(.*?)</script>', page)[1])
        assert code["script"].endswith("?with=main,tasks/consent,tasks/form")
        assert {x.rpartition("/")[2] for x in code["files"]} == {"index.js", "look.css"}
        assert "immutable" in client.get(own := code["tasks"]["recall"]).headers["Cache-Control"]
        assert (look := own.replace("index.js", "look.css")) in code["files"]
        assert client.get(look).mimetype == "text/css"
        for name in ("task.py", "../beside.js"):
            assert client.get(own.replace("index.js", name)).status_code == 404


@pytest.mark.parametrize("name", ["yes-no", "boundaries"])
def test_a_report_is_written_despite_an_unscored_answer(lab, monkeypatch, name):
    items = "{sentences: 2}" if name == "boundaries" else "{words: 2, foils: non-words}"
    launched = launch(lab, tiny(f"{{name: test, task: {name}, items: {items}}}"))
    finish(lab, join(lab, launched))
    unusable = ScoredResponse("", None, {"x": float("nan")})
    monkeypatch.setattr(TASKS[name], "score_response", lambda *_: unusable)
    finish(lab, join(lab, launched))
    assert "unscored" in exported(lab, launched)[-1]["response"]
    made = report(dataset(lab, launched, Inclusion()))
    assert made.figures
    assert f"`{name}` failed to score" in made.notes[0]

import io
from random import Random
from zipfile import ZipFile

import docx
import pytest

from bidaku.app import jobs
from bidaku.app.accounts import roles
from bidaku.app.building.launch import launch
from bidaku.app.operations.job_handlers import perform
from bidaku.app.participants import runs
from bidaku.app.results.basis import basis_of
from bidaku.app.studies import SelectedVersions
from tests.analysis.declared.measured_study import LEFT_OUT, launched_with_people
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.studies import finish, join, run_of, tiny

PAGE = "/studies/tiny/report"


@pytest.fixture
def admin(app):
    return Experimenter(app, "admin", is_admin=True)


@on_sqlite
def test_a_report_says_when_it_is_out_of_date(lab, launched, admin):
    def is_outdated_by(change):
        admin.post(PAGE)
        job = jobs.claim(lab, contents(lab)["jobs"][-1].id)
        with lab.database.read() as connection:
            basis = basis_of(
                connection, SelectedVersions([launched], launched), "report", job.arguments
            )
        jobs.finish(lab, job, jobs.Outcome({"basis": basis}))
        change()
        return "Out of date" in admin.get(PAGE).text

    def exclude(run, reason):
        with lab.database.write() as connection:
            runs.exclude(connection, run.id, reason)

    first, second = (run_of(lab, finish(lab, join(lab, launched))) for _ in range(2))
    assert not is_outdated_by(lambda: join(lab, launched))
    assert is_outdated_by(lambda: finish(lab, join(lab, launched)))
    assert is_outdated_by(lambda: exclude(first, "asleep"))
    assert is_outdated_by(lambda: (exclude(first, None), exclude(second, "asleep")))


@on_sqlite
def test_a_report_on_people_leaves_out_the_pilot(lab, admin):
    launched = launch(lab, tiny("{name: hello, task: page, text: Hello.}"))
    for kind in ("person", "simulated", "simulated"):
        finish(lab, join(lab, launched, kind))
    admin.post(PAGE)
    perform(lab, contents(lab)["jobs"][-1].id)
    page = admin.get(PAGE).text
    assert ">1 participant ·" in page
    assert "Out of date" not in page


@on_sqlite
def test_a_second_request_is_not_dropped_in_silence(lab, launched, admin):
    admin.post(PAGE)
    admin.post(PAGE, {"unfinished": "on"})
    assert "Not started" in admin.get(PAGE).text
    assert [job.arguments["unfinished"] for job in contents(lab)["jobs"]] == [False]


@on_sqlite
@pytest.mark.parametrize("page", ["report", "power"])
def test_a_model_starts_on_answers_that_it_can_fit(lab, admin, page):
    phases = [f"{{name: {task}, task: {task}, items: language}}" for task in ("yes-no", "rating")]
    launch(lab, tiny(*phases))
    text = admin.get(f"/studies/tiny/{page}").text
    assert "selected>yes-no" in text
    assert 'value="response ~ group + (1 | participant)"' in text
    assert ("(supervised)" in text) == (page == "power")


def done_by(lab, person, path, form=None):
    """Return what gets a file of the job that this starts."""
    assert person.post(path, form).status_code == 302
    perform(lab, job := contents(lab)["jobs"][-1].id)

    def file(name, reader=person):
        with reader.get(f"/studies/tiny/results/{job}/{name}") as reply:
            return reply.data

    return file


def words_in(word_file):
    return " ".join(each.text for each in docx.Document(io.BytesIO(word_file)).paragraphs)


@on_sqlite
def test_a_draft_is_preregistered(lab, admin):
    launch(lab, tiny(), state=None)
    file = done_by(lab, admin, f"{PAGE}/preregistration")
    assert "preregistration.docx" in admin.get(PAGE).text
    assert "participants will hear 3 sentences" in words_in(file("preregistration.docx"))


@on_sqlite
def test_the_downloads_are_grouped_as_asked_and_a_viewers_are_anonymous(lab, app, admin):
    study = tiny(
        "{name: judge, task: yes-no, items: items}",
        "{name: write, task: typed, items: items}",
        "{name: ask, task: form, questions: [{name: ears, ask: Ears?, options: [good, bad]}]}",
        items="{rows: [{form: pa.ti, tone: high, size: big}, {form: ku.mo, tone: low, size: wee}]}",
        exclude="[{reason: Bad ears, question: ears, answers: bad}]",
    )
    launched, viewer = launch(lab, study), Experimenter(app, "viewer")
    with lab.database.write() as connection:
        roles.set_role(connection, launched.id, viewer.account.id, "viewer")
    for ears in ("good", "good", "bad"):
        said = {"judge": "yes", "write": "secret", "ask": {"ears": ears}}
        finish(lab, join(lab, launched), lambda trial, said=said: said[trial.phase])
    file = done_by(lab, admin, PAGE, {"by": "size"})

    word = words_in(file("report.docx"))
    assert all(x in word for x in ("for size: wee", "2 answered “good”", "bad ears (1)"))
    assert "tone: low" not in word
    assert "2 answered" not in words_in(file("report.docx", viewer))
    assert b"secret" in file("report.html")
    assert b"secret" not in file("report.html", viewer)
    for reader in (admin, viewer):
        with ZipFile(io.BytesIO(file("report-latex.zip", reader))) as latex:
            assert set(latex.namelist()) == {"report.tex", "figures/judge.pdf"}
            assert (b"secret" in latex.read("report.tex")) == (reader is admin)
        with ZipFile(io.BytesIO(file("report.zip", reader))) as whole:
            assert (b"Bad ears" in whole.read("tables/left-out.csv")) == (reader is admin)


@on_sqlite
def test_a_model_of_ones_own_may_do_arithmetic(lab, admin, only_svg):
    rng = Random(1)
    launched = launch(lab, tiny("{name: judge, task: yes-no, items: language}"))
    for _ in range(8):
        finish(lab, join(lab, launched), lambda trial: rng.choice(["yes", "no"]))
    formula = "response == 'no' ~ I(phase_trial > 1) + offset(log(trial + 1) / 9)"
    admin.post(f"{PAGE}/model", {"formula": formula, "phase": "judge"})
    perform(lab, contents(lab)["jobs"][-1].id)
    assert "I(phase_trial &gt; 1)TRUE" in admin.get(PAGE).text


def test_the_overview_and_the_report_page_count_each_reason(lab, admin):
    launched_with_people(lab, 1)
    for path in ("/studies/tiny", "/studies/tiny/report"):
        page = admin.get(path, follow_redirects=True).text.lower()
        assert [reason for reason in LEFT_OUT if reason.lower() not in page] == [], path

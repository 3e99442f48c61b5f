import re
import time

import pytest

from bidaku.analysis.fitting.fit_tasks import FIT_TASKS
from bidaku.analysis.simulation import Simulator
from bidaku.analysis.task_traits import FITTED_KINDS
from bidaku.app import jobs
from bidaku.app.building.launch import launch
from bidaku.app.operations import job_handlers
from bidaku.app.operations.job_handlers import perform
from bidaku.app.participants.pilot import Directly, simulate
from bidaku.models import LEARNERS
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.studies import shortened, tiny

PAGE, FIT = "/studies/tiny/models?show=simulated", "/studies/tiny/fit?show=simulated"


@pytest.fixture
def admin(app, only_svg):
    return Experimenter(app, "admin", is_admin=True)


def piloted(lab, study, learner, participants, **options):
    launched = launch(lab, study)
    simulate(Directly(lab, launched), study, Simulator(LEARNERS[learner], **options), participants)


def page_after(lab, admin, form, action=FIT):
    assert admin.post(action, form).status_code == 302
    perform(lab, contents(lab)["jobs"][-1].id)
    return admin.get(PAGE).text


def test_the_page_offers_every_task_that_can_be_fitted():
    assert tuple(FIT_TASKS) == FITTED_KINDS


def test_a_forced_choice_study_is_fitted_as_the_form_asks(lab, admin):
    study = tiny(
        "{name: training, task: listen, items: {sentences: 6}}",
        "{name: test, task: choice, items: {words: 3, foils: non-words}}",
    )
    piloted(lab, study, "tp", 4)
    assert 'name="free.parser" value="interference">' in admin.get(PAGE).text

    form = {"learner": "tp", "free.tp": "count_first", "recovery": "2"}
    page = page_after(lab, admin, form)
    for shown in (
        "Models fitted to forced-choice accuracy (simulated)",
        "Models compared on held-out participants (simulated)",
        "<h2>Conclusion</h2>",
        "Model recovery",
        "<td>count_first</td>",
        'name="free.tp" value="count_first" checked>',
        'name="learner" value="parser">',
    ):
        assert shown in page


@on_sqlite
def test_judgments_are_fitted_with_and_without_identity(lab, admin):
    study = tiny(
        "{name: training, task: listen, items: {words: 3}}",
        "{name: test, task: yes-no, items: {words: 3, foils: non-words}}",
    )
    piloted(lab, study, "mgl", 6)
    form = admin.get(PAGE).text
    others = form.index("Other learners")
    assert form.index('value="stage" checked>') < others < form.index('"learner" value="tp"')

    asked = {"learner": "mgl", "free.mgl": "confidence", "by": "", "bias_by_condition": "on"}
    page = page_after(lab, admin, asked)
    for shown in ("yes/no judgments (simulated)", "without identity", "identity variable gains"):
        assert shown in page
    assert "<td>bias in " in page


@on_sqlite
@pytest.mark.parametrize("task", ["rating", "slider"])
def test_ratings_are_fitted_one_phase_at_a_time(lab, admin, task):
    study = tiny(
        "{name: training, task: listen, items: {words: 3}}",
        f"{{name: first, task: {task}, scale: 3, items: {{words: 3, foils: non-words}}}}",
        f"{{name: second, task: {task}, scale: 7, items: {{words: 3, foils: non-words}}}}",
    )
    piloted(lab, study, "ngram", 6, lapse=0.3)
    form = admin.get(PAGE).text
    assert "<option>second</option>" in form
    assert "Mean judgment for each" in form

    asked = {"learner": "ngram", "task": "second", "recovery": "2"}
    page = page_after(lab, admin, asked)
    for shown in ("fitted to ratings (simulated)", "Log-likelihood per rating", "<td>cut "):
        assert shown in page
    assert "recovery.csv" in page


@on_sqlite
def test_the_networks_take_their_settings_from_the_forms_text(lab, admin):
    study = tiny(
        "{name: training, task: listen, items: {sentences: 6}}",
        "{name: test, task: choice, items: {words: 3, foils: non-words}}",
    )
    piloted(lab, study, "hebbian", 4)
    free = {"free.tracx": "version", "free.srn": "hidden", "free.hebbian": "weight_decay"}
    page = page_after(lab, admin, {"learner": ["tracx", "srn", "hebbian"], **free})
    assert all(f"<td>{setting}</td>" in page for setting in free.values())


@on_sqlite
def test_a_cross_situational_study_is_piloted_and_fitted_by_its_own_learners(lab, admin):
    launch(lab, shortened("cross-situational").renamed("tiny"))
    assert '<option value="kachergis" selected' in admin.get(PAGE).text
    pilot = {"learner": "kachergis", "participants": "4", "lapse": "0"}
    page = page_after(lab, admin, pilot, "/studies/tiny/simulate")
    assert 'name="learner" value="pursuit" checked' in page
    page = page_after(lab, admin, {"learner": "kachergis", "free.kachergis": "rate"})
    assert "Models fitted to choices of referents (simulated)" in page


@on_sqlite
def test_a_form_that_cannot_be_fitted_is_refused_at_once(launched, admin):
    for form, message in [
        ({}, "at least one learner"),
        ({"learner": "ngram"}, "cannot mark word boundaries"),
        ({"learner": "tp", "free.tp": "gain"}, "no tp parameter"),
        ({"learner": "tp", "recovery": "100000"}, "less than or equal to 40"),
    ]:
        assert message in admin.post(FIT, form).text


@on_sqlite
def test_a_game_is_piloted_by_learners_that_produce_and_fitted_by_the_others(lab, admin):
    study = tiny(
        "{name: training, task: listen, play: none, show: [picture, label]}",
        "{name: send, task: typed, play: none, show: picture, alphabet: a-z}",
        "{name: match, task: choice, mix: partner, items: {foils: {of: picture}}}",
        items="{rows: [{meaning: [a, b, c]}], labels: language, pictures: shapes}",
    )
    launch(lab, study)
    pilot, fit = admin.get(PAGE).text.split("Fit and compare learners")
    assert re.findall(r'<option value="(\w+izer|tp)"( selected)?', pilot) == [
        ("regularizer", ""),
        ("generalizer", " selected"),
    ]
    assert 'name="learner" value="tp"' in fit
    assert "generalizer" not in fit
    assert "cannot judge items" in admin.post(FIT, {"learner": "generalizer"}).text


@on_sqlite
def test_a_fit_is_stopped_where_it_is_and_can_be_started_again(lab, launched, admin, monkeypatch):
    steps = []

    def endless(lab, job, progress):
        stop = re.search(r'formaction="(.*?)">Stop', admin.get(PAGE).text)[1]
        assert admin.post(stop).location == PAGE
        while len(steps) < 2000:
            steps.append(progress(0, 1))
            time.sleep(0.01)

    monkeypatch.setitem(job_handlers._KINDS, "fit", endless)
    monkeypatch.setattr(job_handlers, "_BEAT_SECONDS", 0.02)
    admin.post(FIT, {"learner": "tp"})
    with lab.database.read() as connection:
        job, _ = jobs.of_topic(lab, connection, f"fit {launched.version_id} simulated")
    perform(lab, job.id)
    assert len(steps) < 2000
    assert "Stopped." in admin.get(PAGE).text
    admin.post(FIT, {"learner": "tp"})
    assert "Waiting to start" in admin.get(PAGE).text


def test_a_pilot_can_be_stopped_but_not_another_studys_job(lab, launched, admin):
    other = jobs.submit(lab, "fit", "other", {})
    pilot = jobs.submit(lab, "simulate", "pilot", {}, study_id=launched.id)
    assert admin.post(f"/studies/tiny/jobs/{other}/stop").status_code == 404
    admin.post(f"/studies/tiny/jobs/{pilot}/stop")
    assert jobs.claim(lab, other)
    assert not jobs.claim(lab, pilot)

"""Who a result is about, whether it still holds, and what a viewer is given."""

import io
import re
from zipfile import ZipFile

import pytest
from sqlalchemy import update

from bidaku.app import jobs
from bidaku.app.accounts import roles
from bidaku.app.building.launch import launch
from bidaku.app.operations.job_handlers import perform
from bidaku.app.participants import runs
from bidaku.app.results import erasure
from bidaku.app.storage import schema
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.studies import (
    finish,
    join,
    open_trials,
    right_answer,
    rows_of,
    run_of,
    save,
    tiny,
)

STUDY = "/studies/tiny"
JUDGE = "{name: judge, task: yes-no, items: {words: 3}}"
HEAR = "{name: hear, task: listen, items: {words: 3}}"
FIT = {"learner": "ngram", "seed": "0"}
POWER = {
    "source": "person",
    "formula": "response ~ 1 + (1 | participant)",
    "phase": "judge",
    "experiments": "2",
    "participants": "4",
}


@pytest.fixture
def admin(app, only_svg):
    return Experimenter(app, "admin", is_admin=True)


def work(lab):
    for job in contents(lab)["jobs"]:
        perform(lab, job.id)
    assert [job.problem for job in contents(lab)["jobs"] if job.problem] == []


def take(lab, launched, kind="person"):
    token = join(lab, launched, kind)
    number = run_of(lab, token).id

    def answer(trial):
        is_yes = (number + trial.number) % 3
        return ("no", "yes")[bool(is_yes)] if trial.task == "yes-no" else right_answer(trial)

    return run_of(lab, finish(lab, token, answer))


def exclude(lab, run, reason="asleep"):
    with lab.database.write() as connection:
        runs.exclude(connection, run.id, reason)


def results(lab):
    return {job.topic: job for job in contents(lab)["jobs"] if job.state == "done"}


@on_sqlite
def test_figures_fits_and_reports_are_of_the_same_runs(lab, admin):
    flagging = "{name: pick, task: boundaries, items: {sentences: 1}, rule: {otherwise: flag}}"
    launched = launch(lab, tiny(HEAR, JUDGE, flagging))
    counted = [take(lab, launched).id for _ in range(3)]
    exclude(lab, take(lab, launched))
    finish(lab, join(lab, launched), lambda t: [] if t.phase == "pick" else right_answer(t))
    unfinished = join(lab, launched)
    for trial in open_trials(lab, unfinished)[:-1]:
        save(lab, unfinished, trial.number, right_answer(trial))

    for page, form in [
        ("live", {}),
        ("report", {}),
        ("fit", {"learner": "tp", "free.tp": "threshold"}),
    ]:
        admin.post(f"{STUDY}/{page}", form)
    work(lab)

    made = {job.kind: job.result for job in results(lab).values()}
    assert [result["basis"]["runs"] for result in made.values()] == [counted] * 3
    assert made["fit"]["sample"] == made["report"]["sample"] == "3 participants"
    assert made["charts"]["charts"][0]["caption"].startswith("3 participants")
    for page in ("", "/report", "/models"):
        text = admin.get(STUDY + page).text
        assert "3 participants count." in text
        for reason in ("excluded by an experimenter", "flagged by a rule", "not yet finished"):
            assert f"{reason} (1)" in text


@on_sqlite
def test_every_result_says_when_its_runs_have_changed(lab, admin):
    launched = launch(lab, tiny(HEAR, JUDGE))
    first, *_ = (take(lab, launched) for _ in range(6))
    for page, form in [("report", {}), ("fit", FIT), ("power", POWER)]:
        admin.post(f"{STUDY}/{page}", form)
    work(lab)

    def notices():
        pages = (admin.get(f"{STUDY}/{page}").text for page in ("report", "models", "power"))
        return [re.findall("Out of date.</strong> (.*?)</p>", page) for page in pages]

    assert notices() == [[]] * 3
    exclude(lab, first)
    assert notices() == [["Since this was made, 1 of its participants no longer counts."]] * 3
    exclude(lab, first, None)
    assert notices() == [[]] * 3
    take(lab, launched)
    assert notices() == [["Since this was made, 1 more counts."]] * 3
    for job in results(lab).values():
        with lab.database.write() as connection:
            unrecorded = {name: x for name, x in job.result.items() if name != "basis"}
            connection.execute(update(schema.jobs).filter_by(id=job.id).values(result=unrecorded))
    assert all("does not record" in notice for [notice] in notices())


@on_sqlite
def test_figures_are_drawn_again_once_a_key_is_corrected(lab, admin):
    def keyed(key):
        rows = f"{{rows: [{{form: ba, legal: {key}}}]}}"
        return launch(
            lab, tiny("{name: judge, task: yes-no, items: items, key: legal}", items=rows)
        )

    take(lab, keyed("yes"))
    admin.post(f"{STUDY}/live")
    work(lab)
    assert "being redrawn" not in admin.get(STUDY).text
    assert keyed("no").version == 1
    assert "being redrawn" in admin.get(STUDY).text


def test_an_erasure_remakes_only_the_results_that_held_the_person(lab, admin):
    first = launch(lab, tiny(HEAR, JUDGE))
    take(lab, first)
    second = launch(lab, tiny(HEAR, JUDGE, seed=1))
    person, *_ = (take(lab, second, kind) for kind in ("person", "person", "simulated"))
    for query in ("?version=1", "?version=all", "", "?show=simulated"):
        admin.post(f"{STUDY}/report{query}")
    work(lab)
    before = results(lab)

    admin.post(f"{STUDY}/participants/{person.id}/erase", {"confirm": person.id})

    assert "made again without them: 2 reports" in admin.get(STUDY).text
    untouched = {f"report {first.version_id} person", f"report {second.version_id} simulated"}
    assert results(lab) == {topic: before[topic] for topic in untouched}
    work(lab)
    again = results(lab)[f"report {second.version_id} person"]
    assert again.result["sample"] == "1 participant"
    with admin.get(f"{STUDY}/results/{again.id}/report.html") as whole:
        assert "2 of 3 runs: " in whole.text
        assert "erased (1)" in whole.text


@on_sqlite
def test_an_erasure_withdraws_a_report_that_only_says_why_the_person_was_left_out(
    lab, launched, admin
):
    exclude(lab, person := take(lab, launched), "their own words")
    admin.post(f"{STUDY}/report")
    job = jobs.claim(lab, contents(lab)["jobs"][-1].id)
    jobs.finish(
        lab, job, jobs.Outcome({"basis": {"runs": []}}, {"report.html": b"their own words"})
    )
    erasure.erase(lab, launched.id, person.id)
    assert not contents(lab)["job_files"]


@on_sqlite
def test_a_result_that_is_being_made_cannot_bring_back_an_erased_person(lab, launched, admin):
    person = take(lab, launched)
    admin.post(f"{STUDY}/report")
    running = jobs.claim(lab, contents(lab)["jobs"][-1].id)
    erasure.erase(lab, launched.id, person.id)
    jobs.finish(lab, running, jobs.Outcome({}, {"report.html": b"their answers"}))
    assert not contents(lab)["job_files"]


@on_sqlite
def test_every_page_shows_any_version_and_earlier_results_stay(lab, admin):
    first = launch(lab, tiny(HEAR, JUDGE))
    take(lab, first)
    admin.post(f"{STUDY}/report")
    work(lab)
    second = launch(lab, tiny(HEAR, JUDGE, factors="{size: [x, y, z]}"))
    take(lab, second), take(lab, second)

    for query, count in [
        ("", 2),
        ("?version=1", 1),
        ("?version=all", 3),
        ("?version=1&version=2", 3),
    ]:
        for page in ("", "/report", "/models"):
            assert re.search(
                f">{count} participants? counts?", admin.get(STUDY + page + query).text
            )
    assert ">1 participant ·" in admin.get(f"{STUDY}/report?version=1").text
    for page in ("conditions", "check", "power", "participants", "data"):
        text = admin.get(f"{STUDY}/{page}?version=1").text
        assert 'aria-current="true">Version 1 (1 person)' in text
        assert f'href="{STUDY}/report?version=1"' in text
    assert len(rows_of(admin.get(f"{STUDY}/data/participants.csv?version=1").data)) == 1
    assert len(rows_of(admin.get(f"{STUDY}/data/participants.csv").data)) == 3
    admin.post(f"{STUDY}/preview?version=1")
    assert contents(lab)["runs"][-1].version_id == first.version_id
    assert admin.get(f"{STUDY}?version=7").status_code == 400


@on_sqlite
def test_a_viewer_and_a_shared_zip_get_nothing_that_anybody_typed(lab, app, admin):
    launched = launch(
        lab,
        tiny(
            "{name: sound, task: sound-check, rule: {otherwise: flag}}",
            "{name: say, task: typed, items: {words: 1}}",
            "{name: ask, task: form, questions: language-background}",
        ),
    )
    form = {"first_language": "PRIVATE-LANGUAGE", "hearing_difficulty": "I would rather not say"}
    said = {"sound-check": "PRIVATE-CHECK", "typed": "PRIVATE-TYPED", "form": form}
    run = run_of(lab, finish(lab, join(lab, launched), lambda trial: said[trial.task]))
    exclude(lab, run, "PRIVATE-REASON")
    admin.post(f"{STUDY}/report")
    work(lab)
    [job] = results(lab).values()
    viewer = Experimenter(app, "viewer")
    with lab.database.write() as connection:
        roles.set_role(connection, launched.id, viewer.account.id, "viewer")

    def secrets_in(person, *pages):
        texts = []
        for page in pages:
            with person.get(f"{STUDY}/{page}") as reply:
                assert reply.status_code == 200
                texts.append(reply.data)
            if texts[-1].startswith(b"PK"):
                with ZipFile(io.BytesIO(texts.pop())) as archive:
                    texts += [
                        archive.read(x) for x in archive.namelist() if x.endswith((".csv", ".html"))
                    ]
        return set(re.findall(rb"PRIVATE-\w+|rather not", b" ".join(texts)))

    pages = ["participants", f"participants/{run.id}", "report", "data/trials.csv"]
    pages += ["data/participants.csv", *(f"results/{job.id}/report.{x}" for x in ("html", "zip"))]
    assert secrets_in(viewer, *pages) == set()
    assert len(secrets_in(admin, *pages)) == 5
    assert secrets_in(admin, f"results/{job.id}/report.html") == {b"PRIVATE-REASON"}
    assert secrets_in(admin, "share?with-data") == set()
    assert secrets_in(admin, "share?with-data&with-typed-answers") == {b"PRIVATE-TYPED"}
    assert secrets_in(admin, "share?with-data&keep-column=first_language") == {b"PRIVATE-LANGUAGE"}

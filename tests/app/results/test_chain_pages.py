import html
import re

import pytest

from bidaku.app.building.launch import launch
from bidaku.app.participants.runs import exclude
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.link_progress import chains_of, count_pairs
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.small_chains import chained, game, named, play
from tests.support.studies import (
    exported,
    finish,
    join,
    open_trials,
    right_answer,
    run_of,
    save,
    study_of,
)

CHAIN = "/studies/tiny/chains/1"


@pytest.fixture
def editor(app):
    return Experimenter(app, "ada", is_admin=True)


def places(lab, launched, kind="person"):
    with lab.database.read() as connection:
        return chains_of(connection, launched, kind)[0].places


def states(lab, launched):
    return [place.state for place in places(lab, launched)]


def generation(lab, launched, number):
    return f"{CHAIN}/generations/{places(lab, launched)[number - 1].generation_id}"


def confirmed(experimenter, page):
    return {"set-aside": re.findall(r'"set-aside" value="(\d+)"', experimenter.get(page).text)}


def words_in(page):
    return " ".join(html.unescape(re.sub("<.*?>", "", page.text, flags=re.DOTALL)).split())


def test_a_chain_shows_what_is_done_under_way_and_free_and_why_attempts_failed(lab, editor):
    launched = launch(lab, chained("fewest_labels: 2"))
    assert states(lab, launched) == ["free", "later", "later"]
    finish(lab, join(lab, launched), named("ka", "ki", "mo", "mu"))
    finish(lab, join(lab, launched), named("ka", "ka", "ka", "ka"))
    bot = run_of(lab, join(lab, launched))
    assert states(lab, launched) == ["done", "under-way", "later"]
    with lab.database.write() as connection:
        exclude(connection, bot.id, "A bot")

    assert states(lab, launched) == ["done", "free", "later"]
    page = words_in(editor.get("/studies/tiny/chains"))
    assert "1 of 3 generations are done, in 1 chain. 1 is free." in page
    assert "Generation 2: free; 2 not passed on" in page
    assert "Gave too few different labels" in page
    assert "Was excluded" in page
    assert "Generation 1: passed on" in words_in(editor.get("/studies/tiny"))


@on_sqlite
def test_excluding_somebody_whose_language_was_passed_on_is_pointed_out(lab, editor):
    run = run_of(lab, finish(lab, join(lab, launch(lab, chained()))))
    with lab.database.write() as connection:
        exclude(connection, run.id, "A bot")

    assert "who is now excluded" in editor.get("/studies/tiny/chains").text


@on_sqlite
def test_the_model_that_the_report_offers_allows_for_chains(lab, editor):
    launch(lab, chained())
    assert '+ (1 | participant) + (1 | chain)"' in editor.get("/studies/tiny/report").text
    assert "Power is not estimated" in editor.get("/studies/tiny/power").text


@on_sqlite
def test_a_long_chain_is_shown_a_dozen_generations_at_a_time(lab, editor):
    text = chained().files["tiny.yaml"].replace("generations: 3", "generations: 13")
    launched = launch(lab, study_of(text))
    for _ in range(13):
        finish(lab, join(lab, launched))

    def columns(page):
        return [int(number) for number in re.findall(r"<th>Gen. (\d+)", page)]

    latest = editor.get(CHAIN).text
    assert columns(latest) == list(range(2, 14))
    earlier = editor.get(html.unescape(re.search(r'href="([^"]*)">Earlier', latest)[1])).text
    assert (columns(earlier), "<th>First" in earlier) == (list(range(1, 12)), True)
    assert "Later generations" in earlier


def test_a_language_is_shown_with_its_pictures_and_what_changed(lab, editor):
    launched = launch(lab, chained("sample: 3"))
    finish(lab, join(lab, launched), named("kaki", "ki", "mo", "mu"))
    finish(lab, join(lab, launched), named("kamo", "ki", "mo", "mu"))

    page = editor.get(CHAIN).text
    assert '<div class="changed"><bdi>ka<mark>mo</mark></bdi>' in page
    assert "<div><bdi>mo</bdi>" in page
    assert page.count("(not in training)") == 2
    assert "<td>0.12</td>" in page
    pictures = re.findall(r'<img src="(/media/.*?)"', page)
    assert len(pictures) == 1 + 2 + 1 + 2
    with editor.get(pictures[0]) as picture:
        assert picture.mimetype == "image/webp"


def test_a_held_language_waits_for_approval_or_is_refused(lab, editor):
    launched = launch(lab, chained("approve: yes"))
    finish(lab, join(lab, launched), named("ka", "ki", "mo", "mu"))
    assert states(lab, launched) == ["held", "later", "later"]
    assert "until you approve them: ka, ki, mo, mu" in words_in(editor.get(CHAIN))
    refused = generation(lab, launched, 1)
    assert "Refuse generation 1" in editor.get(f"{refused}/rerun").text
    editor.post(f"{refused}/rerun", confirmed(editor, f"{refused}/rerun"))
    assert states(lab, launched) == ["free", "later", "later"]

    finish(lab, join(lab, launched), named("mu", "mo", "ki", "ka"))
    assert "has changed since" in editor.post(f"{refused}/approve").text
    assert states(lab, launched) == ["held", "later", "later"]
    editor.post(f"{generation(lab, launched, 1)}/approve")
    assert states(lab, launched) == ["done", "free", "later"]


def test_a_rerun_sets_aside_only_those_whom_its_page_named(lab, editor):
    launched = launch(lab, chained())
    for _ in range(2):
        finish(lab, join(lab, launched))
    page, before = f"{generation(lab, launched, 2)}/rerun", contents(lab)
    stale = confirmed(editor, page)
    assert contents(lab) == before
    newcomer = run_of(lab, join(lab, launched))

    assert "nothing was done" in editor.post(page, stale).text
    assert states(lab, launched) == ["done", "done", "under-way"]
    told = f"Generation 3: participant {newcomer.id}, who can still finish"
    assert told in words_in(editor.get(page))
    editor.post(page, confirmed(editor, page))
    assert states(lab, launched) == ["done", "free", "later"]
    assert words_in(editor.get(CHAIN)).count("was set aside by an experimenter") == 2


@on_sqlite
def test_a_viewer_sees_measures_but_no_typed_labels_and_changes_nothing(lab, app, editor):
    launched = launch(lab, chained("approve: yes"))
    finish(lab, join(lab, launched), named("mumumu", "ki", "mo", "mu"))
    viewer = Experimenter(app, "vic")
    editor.post("/studies/tiny/team", {"member": "vic", "role": "viewer"})

    assert "mumumu" in words_in(editor.get(CHAIN))
    page = words_in(viewer.get(CHAIN))
    assert ("Distinct labels" in page, "mumumu" in page, "Approve" in page) == (True, False, False)
    held, outsider = generation(lab, launched, 1), Experimenter(app, "out")
    before = contents(lab)
    assert viewer.get(f"{held}/rerun").status_code == 403
    for path in (f"{held}/approve", f"{held}/rerun"):
        assert (viewer.post(path).status_code, outsider.post(path).status_code) == (403, 404)
        assert "out of date" in editor.client.post(path).text
    for path in ("/studies/tiny/chains", CHAIN, f"{held}/rerun"):
        assert outsider.get(path).status_code == 404
        assert "/login?" in Experimenter(app).get(path).location
    assert contents(lab) == before


@on_sqlite
def test_anonymous_data_has_no_inherited_label_in_any_column(lab):
    pick = "{name: pick, task: choice, written: yes, play: none, items: {foils: {of: label}}}"
    launched = launch(lab, study_of(chained().files["tiny.yaml"] + f"  - {pick}\n"))
    typed = named("secreta", "secretb", "secretc", "secretd")
    for _ in range(2):
        finish(lab, join(lab, launched), lambda trial: typed(trial) or right_answer(trial))
    assert "secret" in [x for x in exported(lab, launched) if x["phase"] == "pick"][-1]["stimulus"]
    rows = exported(lab, launched, anonymity=Anonymity())
    assert {column for row in rows for column in row if "secret" in row[column]} == set()


@on_sqlite
def test_a_generation_of_another_study_or_of_a_pilot_cannot_be_reached(lab, editor):
    other = launch(lab, chained("approve: yes", name="other"))
    finish(lab, join(lab, other))
    launched = launch(lab, chained("approve: yes"))
    finish(lab, join(lab, launched, "simulated", learner="tp"))
    pilot = places(lab, launched, "simulated")[0]

    editor.post(f"{generation(lab, other, 1)}/approve")
    editor.post(f"{CHAIN}/generations/{pilot.generation_id}/approve?show=people")
    assert (states(lab, other)[0], places(lab, launched, "simulated")[0]) == ("held", pilot)
    assert "Simulated participants." in editor.get(f"{CHAIN}?show=simulated").text
    assert editor.get("/studies/tiny/chains/2").status_code == 404


def test_pairs_are_counted_as_waiting_playing_and_done(lab, editor):
    launched = launch(lab, game())

    def counts():
        with lab.database.read() as connection:
            people = count_pairs(connection, launched, "person").people
        return {heading: count for heading, count in people.items() if count}

    first, second = join(lab, launched), join(lab, launched)
    finish(lab, first)
    assert counts() == {"Not yet at the game": 1, "In the waiting room": 1}
    for trial in open_trials(lab, second):
        save(lab, second, trial.number, None)
    assert counts() == {"Playing": 2}
    play(lab, first, second)
    assert counts() == {"Played to the end": 2}
    assert "100% of turns have succeeded" in editor.get("/studies/tiny").text

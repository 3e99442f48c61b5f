"""Each built-in study, taken from consent to completion code, and each way of answering."""

import json

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.support.bad_line import WHAT_STARTS_A_PAGE, bad_line
from tests.support.studies import exported, link, phases_of, right_answer, run_of, shortened, tiny
from tests.support.visitor import PHONE, Participant, hurry


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("demo", {"boundaries": 3}),
        ("meylan2012-click", {"boundaries": 3}),
        ("meylan2012-2afc", {"listen": 3, "choice": 4}),
        ("linzen2014-identity", {"listen": 8, "yes-no": 16}),
        ("linzen2014-control", {"listen": 8, "yes-no": 16}),
        ("triplet-stream", {"headphones": 6, "choice": 2}),
        ("nonadjacent", {"yes-no": 12}),
        ("frank2010", {"choice": 4}),
        ("finite-state-grammar", {"listen": 2, "typed": 2, "yes-no": 4}),
        ("visual-triplets", {"listen": 1, "choice": 2}),
        ("invented-script", {"listen": 15, "choice": 2, "typed": 6}),
        ("tier-stream", {"listen": 1}),
        ("vowel-harmony", {"choice": 4}),
        ("cross-situational", {"choice": 6}),
        ("syllable-detection", {"detect": 4}),
        ("serial-reaction", {"word-by-word": 45, "choice": 6}),
        ("regularization", {"listen": 30, "choice": 6}),
    ],
)
def test_on_a_phone_that_loses_requests_each_answer_is_stored_once(
    lab, server, new_page, name, tasks
):
    launched = launch(lab, study := shortened(name))
    # Presses are timed against the sound, so it must keep its pace.
    phone = hurry(new_page(**PHONE), 1 if "detect" in tasks else 10)
    with bad_line(server.port, kilobits=10**5, round_trip=0, spared=WHAT_STARTS_A_PAGE) as line:
        participant = Participant(phone, lab, by_touch=True).agree(line.url + link(lab, launched))
        participant.finish()

    run = run_of(lab, participant.token)
    assert line.lost
    assert participant.code == run.code
    expect(phone.locator(".prose")).to_be_visible()
    rows = exported(lab, launched)
    plan = [trial for phase in phases_of(study, run.cell).values() for trial in phase]
    assert [int(row["trial"]) for row in rows] == [t.number for t in plan if t.attempt == 1]
    assert {task: sum(row["task"] == task for row in rows) for task in tasks} == tasks
    for row, trial in zip(rows, (t for t in plan if t.attempt == 1), strict=True):
        assert row["correct"] == ("" if trial.key is None else "1")
    paced = {phase.name for phase in study.phases if getattr(phase, "paced", False)}
    assert all(float(row["rt_ms"]) >= 0 for row in rows[1:] if row["phase"] not in paced)
    forms = [json.loads(row["response"]) for row in rows if row["task"] == "form"]
    assert [form["first_language"] for form in forms] == ["English"] * (name != "demo")


def test_wrong_answers_are_stored_as_given(lab, start):
    def mistaken(trial):
        return [1] if trial.task == "boundaries" else 3 - right_answer(trial)

    participant = start(
        tiny(
            "{name: segment, task: boundaries, items: {sentences: 1}}",
            "{name: test, task: choice, items: {words: 2, foils: non-words}}",
        )
    ).finish(mistaken)

    _, segment, *choices = exported(lab, participant.launched)
    first, *rest = segment["stimulus"].replace(" ", ".").split(".")
    assert segment["response"] == f"{first} {'.'.join(rest)}"
    assert [row["correct"] for row in (segment, *choices)] == ["0", "0", "0"]


def test_a_whole_run_by_keyboard(lab, start):
    participant = start(
        tiny(
            "{name: sound, task: sound-check}",
            "{name: read, task: page, text: Hello}",
            "{name: hear, task: listen, items: {sentences: 1}}",
            "{name: segment, task: boundaries, items: {sentences: 1}}",
            "{name: pick, task: choice, items: {words: 1, foils: non-words}}",
            "{name: judge, task: yes-no, items: {words: 1}}",
            "{name: ask, task: form, questions: [{name: age, ask: How old?}]}",
        )
    )
    keyboard = participant.page.keyboard
    keys = {
        "page": ["Enter"],
        "listen": ["Space"],
        "boundaries": ["ArrowRight", "Space", "Space", "ArrowRight", "Space", "Enter"],
        "choice": ["2"],
        "yes-no": ["n"],
        "form": ["Tab", "4", "2", "Enter"],
    }
    while trial := participant.trial():
        if trial.task == "sound-check":
            expect(participant.page.get_by_role("button", name="Play")).to_be_focused()
            keyboard.press("Enter")
        expect(participant.page.locator(".controls")).not_to_have_attribute("disabled", "")
        for key in keys.get(trial.task) or [*trial.key, "Enter"]:
            keyboard.press(key)
        participant.given[trial.number] = None

    rows = {row["phase"]: row for row in exported(lab, participant.launched)}
    assert participant.ending == "complete"
    assert [len(word.split(".")) for word in rows["segment"]["response"].split()][:-1] == [2]
    assert rows["pick"]["response"] == rows["pick"]["stimulus"].split(" | ")[1]
    assert (rows["judge"]["response"], rows["ask"]["response"]) == ("no", '{"age": "42"}')


def test_boundaries_by_touch_on_a_phone(lab, start, new_page):
    phone = new_page(**PHONE)
    language = "{words: {lengths: [4, 4, 4, 4], unlike: none}}"
    study = tiny("{name: segment, task: boundaries, items: {sentences: 1}}", language=language)
    participant = start(study, phone)

    for cut in (4, 8, 12):
        phone.locator(".gap").nth(cut - 1).tap()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    expect(phone.get_by_role("button", name="Next")).to_be_in_viewport(ratio=1)
    phone.get_by_role("button", name="Next").tap()

    expect(phone.locator(".code")).to_be_visible()
    assert exported(lab, participant.launched)[-1]["token_f"] == "1.0"


def test_a_misheard_sound_check_is_asked_again_with_another_word(lab, start):
    participant = start(
        tiny("{name: sound, task: sound-check}", "{name: end, task: page, text: Hi}")
    )

    first = participant.answer(lambda trial: "no idea")
    expect(participant.page.get_by_role("alert")).to_contain_text("try again")
    second = participant.answer(lambda trial: f" {trial.key.upper()}. ")

    assert first.key != second.key
    assert participant.finish().ending == "complete"
    attempts = [
        (row["attempt"], row["correct"]) for row in exported(lab, participant.launched)[1:3]
    ]
    assert attempts == [("1", "0"), ("2", "1")]


def test_long_written_options_fit_their_buttons_on_a_phone(start, new_page):
    items = "{rows: [{a: kumedapo, b: mawomuwamomu, c: wo}]}"
    phase = "{name: pick, task: choice, written: yes, options: [a, b, c]}"
    start(tiny(phase, items=items), phone := new_page(**PHONE)).trial()

    buttons, words = (
        [each.bounding_box() for each in phone.locator(part).all()]
        for part in (".option", ".option .written")
    )
    assert len(words) == 3
    assert all(word["width"] < buttons[0]["width"] <= 360 for word in words)
    assert len({each["width"] for each in buttons}) == len({each["height"] for each in words}) == 1

"""The Stop dialog, lost requests and other keyboards."""

import re

from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.support.server import eventually
from tests.support.studies import exported, link, run_of, tiny
from tests.support.visitor import WATCH_AUDIO, hold_back, hurry

WRITTEN = "{from: items}"
LIST = "{rows: [{text: one, key: 'yes'}, {text: two, key: 'yes'}, {text: three, key: 'yes'}]}"


def written(settings=""):
    return tiny(
        f"{{name: a, task: yes-no, show: text, key: key, items: {WRITTEN}, {settings}}}", items=LIST
    )


def test_the_ending_can_be_used_if_it_arrives_behind_the_stop_dialog(start, page):
    held = hold_back(page, "**/answers")
    participant = start(tiny("{name: a, task: page, text: Hello}"))
    participant.answer()
    participant.press("Stop taking part")
    eventually(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()

    page.locator(".code").click(timeout=10_000)
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_no_timed_trial_starts_behind_the_stop_dialog(lab, start, page):
    page.clock.install()
    participant = start(written("time_limit_s: 60"))
    participant.trial()
    participant.press("Stop taking part")
    page.clock.run_for(180_000)
    eventually(lambda: run_of(lab, participant.token).answered > 1)

    expect(page.locator("[data-trial='2']")).to_be_attached()
    [_, interrupted] = exported(lab, participant.launched)
    assert (interrupted["timed_out"], interrupted["focus_lost"]) == ("1", "1")
    participant.press("Carry on")
    expect(page.locator("[data-trial='3']")).to_be_visible()


def test_a_written_item_appears_only_when_it_can_be_answered(start, page):
    page.add_init_script("""setInterval(() => {
      const closed = document.querySelector(".controls:disabled");
      window.seenEarly ||= closed?.checkVisibility({ visibilityProperty: true });
    }, 5)""")
    start(written())
    expect(page.locator(".controls:enabled")).to_be_visible()
    assert not page.evaluate("window.seenEarly")


def test_letter_keys_work_on_a_keyboard_without_latin_letters(lab, start, page):
    participant = start(written())
    expect(page.locator(".controls:enabled")).to_be_visible()
    page.locator("body").dispatch_event("keydown", {"key": "н", "code": "KeyY"})

    expect(page.locator("[data-trial='3']")).to_be_visible()
    eventually(
        lambda: [row["response"] for row in exported(lab, participant.launched)][1:] == ["yes"]
    )


def test_feedback_that_a_reload_cut_off_is_given_with_its_trial(lab, start, page):
    held = hold_back(page, "**/feedback/*", times=1)
    participant = start(written("feedback: yes"))
    answered = participant.answer(lambda trial: "no")
    eventually(lambda: page.wait_for_timeout(20) or held)
    expect(page.locator(".trial .waiting")).to_be_visible()
    page.reload()

    expect(page.get_by_role("alert")).to_have_text("That is not right.")
    expect(page.locator(".shown")).to_have_text(answered.stimulus)
    expect(page.locator(".mistake")).to_contain_text("No")
    expect(page.locator(".solution")).to_contain_text("Yes")
    page.keyboard.press("y")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("[data-trial='3']")).to_be_visible()
    assert [row["response"] for row in exported(lab, participant.launched)[1:]] == ["no"]


def test_feedback_after_a_reload_shows_the_answer_as_given_and_plays_nothing(start, page):
    page.add_init_script(WATCH_AUDIO)
    participant = start(
        tiny(
            "{name: a, task: boundaries, items: {sentences: 1}, feedback: yes}",
            "{name: b, task: typed, key: form, items: {words: 1}, feedback: yes}",
        )
    )

    def answer_and_reload(response):
        participant.answer(lambda trial: response)
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("The answer is")
        assert page.evaluate("played.length") == 0

    answer_and_reload([1])
    expect(page.locator(".gap").first).to_have_attribute("aria-pressed", "true")
    expect(page.locator("[aria-pressed=true]")).to_have_count(1)
    participant.press("Next")
    answer_and_reload("xyz")
    expect(page.get_by_role("textbox")).to_have_value("xyz")
    participant.press("Next")
    assert participant.ending == "complete"


def test_feedback_on_a_detection_counts_hits_and_other_presses(start, page):
    hurry(page, 10)
    items = "{stream: {words: 8, count: 1, targets: syllables}}"
    participant = start(tiny(f"{{name: a, task: detect, items: {items}, feedback: yes}}"))
    targets = participant.answer(lambda trial: []).key.split()

    expect(page.locator(".tally")).to_have_text(
        [
            f"Times that the sound came: {len(targets)}",
            "Times that you caught it: 0",
            "Presses at other times: 0",
        ]
    )


def test_a_script_or_style_that_was_lost_is_asked_for_again(start, page):
    for file in ("/study.js", "/study.css"):
        page.route(re.compile(file), lambda route: route.abort(), times=2)
    start(written()).trial()

    expect(page.locator("[data-trial]")).to_have_css("display", "grid")


def test_a_page_starts_without_the_script_that_would_have_asked_again(start, page):
    page.route("**/start.js", lambda route: route.abort())
    assert start(written()).trial()


def test_a_page_whose_scripts_never_arrive_says_what_to_do_and_takes_no_place(lab, server, page):
    page.route(re.compile("/(start|study).js"), lambda route: route.abort())
    page.goto(server.url + link(lab, launch(lab, written())))

    advice = page.get_by_text("Reload this page to carry on")
    expect(advice).to_be_hidden()
    page.evaluate("document.getAnimations().forEach((delay) => delay.finish())")
    expect(advice).to_be_in_viewport()
    expect(advice).to_be_visible()
    expect(page.get_by_role("button", name="I agree")).to_be_disabled()


def test_a_picture_that_is_slow_to_come_is_announced(start, page):
    hold_back(page, "**/*.webp", times=1)
    page.clock.install()
    phases = "{name: a, task: page, text: Hi}", "{name: b, task: yes-no, show: picture, play: none}"
    start(tiny(*phases, items="{rows: [{form: ba, picture: shape-1}]}")).answer()

    expect(page.get_by_text("Loading")).to_be_visible()
    page.clock.fast_forward(16_000)
    expect(page.get_by_role("img")).to_be_visible()


def test_the_screen_is_kept_awake_until_the_run_ends(start, page):
    page.add_init_script("""void (navigator.wakeLock.request = async () => {
      window.awake = true;
      return { released: false, release: () => { window.awake = false; } };
    })""")
    participant = start(tiny("{name: a, task: page, text: Hi}"))
    participant.trial()
    assert page.evaluate("window.awake") is True
    participant.finish()
    assert page.evaluate("window.awake") is False

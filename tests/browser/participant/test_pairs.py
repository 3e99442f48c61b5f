"""Two people play a game, each in a browser of their own."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from bidaku.app.participants import long_polls
from bidaku.app.participants.links import pairs
from bidaku.app.storage.database import now
from bidaku.app.storage.schema import places
from tests.support.accessibility import NARROW, faults
from tests.support.games import short_game
from tests.support.studies import exported, join, link, run_of
from tests.support.visitor import WATCH_AUDIO, Participant, hold_back

# An outcome stays until the test ends it, so that a busy machine cannot make the test miss one.
LASTING_OUTCOMES = "{outcome_seconds: 59}"
_CONTROL = """
    const wait = setTimeout;
    window.setTimeout = (action, ms) => (ms === 59000 ? (window.goOn = action) : wait(action, ms));
    document.hasFocus = () => !window.isAway;
"""


@pytest.fixture
def arrive(lab, server, new_page):
    def agree(launched, **options):
        page = new_page(**options)
        page.add_init_script(WATCH_AUDIO + _CONTROL)
        return Participant(page, lab).agree(server.url + link(lab, launched))

    return agree


def interlude(person, kind):
    return person.page.locator(f"[data-interlude={kind}]")


def pair_up(arrive, launched, **options):
    first = arrive(launched, **options)
    expect(interlude(first, "partner")).to_be_visible()
    return first, arrive(launched, **options)


def direct(person, message):
    person.page.locator("[data-role=director] ~ .controls input:enabled").fill(message)
    person.page.keyboard.press("Enter")


def match(person, message, *, rightly=True):
    expect(person.page.locator(".turn .message .ipa")).to_have_text(message)
    trial = person.trial()
    expect(person.page.locator(".controls:enabled")).to_be_visible()
    place = (trial.options.index(trial.key) + (not rightly)) % len(trial.options)
    person.page.keyboard.press(str(place + 1))


def see_outcome(person, score):
    expect(interlude(person, "outcome")).to_contain_text(f"Your score together: {score}")
    person.page.evaluate("goOn()")


def test_two_people_meet_take_turns_and_share_a_score(lab, arrive):
    launched = launch(lab, short_game(LASTING_OUTCOMES))
    first = arrive(launched)
    expect(interlude(first, "partner")).to_be_visible()
    first.page.evaluate("window.isAway = true")
    second = arrive(launched)
    expect(first.page).to_have_title(re.compile("● (You have a partner|It is your turn)"))
    first.page.evaluate("window.isAway = false")
    expect(first.page).to_have_title("Names for shapes")
    assert first.page.evaluate("played.length") == 1

    director, matcher = first, second
    for turn, (message, score) in enumerate([("wug", 1), ("dax", 1), ("fep", 2), ("tiv", 3)], 1):
        expect(interlude(matcher, "move")).to_contain_text(re.compile(r"from now: [12]:\d\d"))
        expect(director.page.locator(".turn")).to_contain_text(f"Turn {turn} / 4")
        expect(director.page.get_by_role("timer")).to_contain_text(re.compile(r"\d\d seconds"))
        direct(director, message)
        match(matcher, message, rightly=turn != 2)
        for person in (matcher, director):
            expect(interlude(person, "outcome").locator("img")).to_have_count(1 + (turn == 2))
            see_outcome(person, f"{score} / {turn}")
        director, matcher = matcher, director

    assert (first.ending, second.ending) == ("complete", "complete")
    moves = [(x["message"], x["success"]) for x in exported(lab, launched) if x["turn"]]
    assert moves == [("wug", "1"), ("dax", "0"), ("fep", "1"), ("tiv", "1")] * 2


def test_either_can_reload_or_lose_the_line_at_any_moment(lab, arrive):
    launched = launch(lab, short_game(LASTING_OUTCOMES))
    first = arrive(launched)
    first.page.reload()
    expect(interlude(first, "partner")).to_be_visible()
    second = arrive(launched)
    first.page.locator("input:enabled").fill("wu")
    for person in (first, second):
        person.page.reload()
    expect(first.page.locator("input:enabled")).to_have_value("wu")
    expect(interlude(second, "move")).to_be_visible()

    first.page.context.set_offline(True)
    direct(first, "wug")
    expect(first.page.locator(".waiting")).to_contain_text("Saving")
    first.page.context.set_offline(False)
    expect(second.page.locator(".turn .message")).to_contain_text("wug")
    second.page.reload()
    first.page.route("**/wait", lambda route: route.abort(), times=2)
    first.page.reload()
    match(second, "wug")
    expect(interlude(second, "outcome")).to_be_visible()
    second.page.reload()
    for person in (second, first):
        see_outcome(person, "1 / 1")

    expect(interlude(first, "move")).to_contain_text("1 / 1")
    first.page.reload()
    # An outcome that has been seen to its end is not shown again.
    expect(interlude(first, "move")).to_contain_text("1 / 1")


def test_a_move_is_shown_with_no_blank_and_no_download(lab, arrive):
    first, second = pair_up(arrive, launch(lab, short_game()))
    second.page.wait_for_function(
        "() => performance.getEntriesByType('resource').filter(x => /webp$/.test(x.name))[3]"
    )
    expect(interlude(second, "move")).to_be_visible()
    hold_back(second.page, "**/media/*")
    second.page.evaluate("""() => {
      window.blankFrames = 0;
      const look = () => {
        blankFrames += document.querySelectorAll(".trial.blank").length;
        requestAnimationFrame(look);
      };
      look();
    }""")
    direct(first, "wug")
    expect(second.page.locator(".controls:enabled img")).to_have_count(4)
    assert second.page.evaluate("blankFrames") <= 1


def test_a_game_goes_on_when_the_server_has_no_room_for_sleepers(lab, arrive, monkeypatch):
    monkeypatch.setattr(long_polls, "MOST_SLEEPERS", 0)
    first, second = pair_up(arrive, launch(lab, short_game()))
    direct(first, "wug")
    expect(second.page.locator(".turn .message")).to_contain_text("wug")
    asked = first.page.evaluate("performance.getEntriesByType('resource').map(x => x.name)")
    waits = sum(each.endswith("/wait") for each in asked)
    assert waits < 3 + first.page.evaluate("performance.now()") / 1000


def test_somebody_who_does_not_move_is_told_and_their_partner_is_paid(lab, arrive, monkeypatch):
    monkeypatch.setattr(pairs, "GRACE", timedelta(0))
    launched = launch(lab, short_game("{turn_seconds: 3, outcome_seconds: 0}"))
    first, second = pair_up(arrive, launched)
    assert (first.ending, second.ending) == ("dropped", "partner-left")
    assert second.code == run_of(lab, second.token).code


def test_stopping_while_waiting_ends_the_partners_game_too(lab, arrive):
    first, second = pair_up(arrive, launch(lab, short_game()))
    expect(interlude(second, "move")).to_be_visible()
    second.press("Stop taking part")
    second.page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    assert second.ending == "quit"
    direct(first, "wug")
    assert first.ending == "partner-left"


def test_the_waiting_room_is_in_the_studys_words_and_has_an_end(lab, arrive):
    study = short_game("{wait_minutes: 3}", "wording: {finding_partner: <b>Un moment</b>}")
    alone = arrive(launch(lab, study))
    expect(interlude(alone, "partner").get_by_role("heading")).to_have_text("<b>Un moment</b>")
    expect(alone.page.get_by_role("timer")).to_contain_text(re.compile(r"2:\d\d"))
    with lab.database.write() as connection:
        connection.execute(places.update().values(wait_until=now()))
    assert alone.ending == "unpaired"
    assert alone.page.evaluate("played.length") == 0


def test_a_preview_plays_with_a_learner(lab, server, page):
    token = join(lab, launch(lab, short_game("{outcome_seconds: 0.2}")), "preview")
    page.goto(f"{server.url}/run/{token}")
    page.get_by_role("button", name="I agree").click()
    for turn in range(1, 5):
        expect(page.locator(".turn")).to_contain_text(f"Turn {turn} / 4")
        expect(page.locator(".controls:enabled")).to_be_visible()
        expect(page.get_by_role("timer")).to_have_count(0)
        if directs := page.locator("[data-role=director]").count():
            page.get_by_role("textbox").fill("wug")
        page.keyboard.press("Enter" if directs else "1")
    expect(page.locator("[data-ending=complete]")).to_be_visible()


def test_a_confederate_seems_to_take_time_over_each_move(lab, arrive):
    settings = "{confederate: generalizer, confederate_seconds: 1, outcome_seconds: 0.5}"
    person = arrive(launch(lab, short_game(settings)))
    expect(person.page.locator("[data-role=matcher] ~ .controls:enabled")).to_be_visible()
    person.page.keyboard.press("1")
    person.page.evaluate("""() => {
      window.seen = [];
      new MutationObserver(() => {
        const { dataset } = document.querySelector("[data-interlude], [data-role]") ?? {};
        seen.push([dataset?.interlude ?? dataset?.role, performance.now()]);
      }).observe(document.getElementById("stage"), { childList: true });
    }""")
    direct(person, "wug")
    expect(person.page.locator("[data-role=matcher]")).to_be_visible()
    kinds, times = zip(*[x for x in person.page.evaluate("seen") if x[0]][-4:], strict=True)
    assert kinds == ("move", "outcome", "move", "matcher")
    assert min(times[1] - times[0], times[3] - times[2]) > 500


def test_every_screen_suits_a_phone_and_a_screen_reader(lab, arrive):
    launched = launch(lab, short_game(LASTING_OUTCOMES))

    def check(person, selector, spoken):
        expect(person.page.locator(selector)).to_be_visible()
        expect(person.page.locator("#running > [aria-live]")).to_contain_text(spoken)
        assert faults(person.page) == []

    first = arrive(launched, **NARROW)
    check(first, "[data-interlude=partner]", "Finding you")
    second = arrive(launched, **NARROW)
    check(first, ".controls:enabled", "You are the sender")
    check(second, "[data-interlude=move]", "Waiting for your partner")
    direct(first, message := "wug" * 10)
    check(second, ".controls:enabled", f"The message: {message}")
    match(second, message, rightly=False)
    check(first, "[data-interlude=outcome]", "You did not understand")

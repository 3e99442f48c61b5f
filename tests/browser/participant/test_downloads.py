"""What a page fetches, and that compression changes nothing that is heard."""

from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from bidaku.tasks.catalogue import TASKS
from tests.support.same_samples import COUNT_DIFFERENCES, stored_sounds
from tests.support.studies import link, tiny
from tests.support.visitor import hurry

PLUG_IN = """import { label } from "./label.js";
export default function (stage, display, { present }) {
  stage.controls.append(stage.button(label, () => null));
  return present(stage, display);
}"""


def test_consent_takes_few_requests_and_a_second_visit_only_the_page(lab, server, page):
    url = server.url + link(lab, launch(lab, tiny()))
    fetched = "performance.getEntriesByType('resource').filter((each) => each.transferSize).length"
    for most in (4, 0):
        page.goto(url)
        expect(page.get_by_role("button", name="I agree")).to_be_enabled()
        assert page.evaluate(fetched) <= most


def test_stored_sounds_give_the_samples_of_their_wav(lab, server, page):
    page.goto(f"{server.url}/login")
    assert page.evaluate(COUNT_DIFFERENCES, stored_sounds(lab)) == [0] * 5


def test_the_dashboard_can_play_the_start_of_a_stream(lab, server, page):
    *_, ([first, *_], _, _) = stored_sounds(lab)
    page.goto(f"{server.url}/login")
    seconds = """async (name) => {
        const { playable } = await import("/static/playable.js");
        const audio = new Audio(await playable(`/media/${name}`));
        await new Promise((resolve) => audio.addEventListener("canplay", resolve));
        return audio.duration;
    }"""
    assert page.evaluate(seconds, first) == 10.4


def test_a_long_stream_shows_how_much_is_left_and_a_word_does_not(start, page):
    items = f"{{rows: [{{form: [{'.'.join(['ba', 'di'] * 35)}, ku]}}]}}"
    phase = "{name: hear, task: listen, order: {shuffle: no}}"
    study = tiny(phase, items=items, voice="{consonant_ms: 200, vowel_ms: 800}")
    participant = start(study, hurry(page, 15))

    expect(page.get_by_role("timer")).to_have_text("Time left: 2 minutes")
    expect(page.get_by_role("timer")).to_have_text("Time left: 1 minute")
    participant.answer()
    participant.trial()
    expect(page.locator(".stream-progress")).to_have_count(0)


def test_a_plug_in_gets_its_modules_and_styles_though_a_request_is_lost(start, page, tmp_path):
    (tmp_path / "index.js").write_text(PLUG_IN)
    (tmp_path / "label.js").write_text('export const label = "Onward";')
    (tmp_path / "look.css").write_text(".primary { letter-spacing: 3px; }")

    class Onward(TASKS["listen"]):
        browser_module = str(tmp_path)

    page.route("**/label.js", lambda route: route.abort(), times=1)
    with TASKS.adding("onward", Onward):
        participant = start(tiny("{name: a, task: onward, items: {words: 1}}"))
        expect(page.get_by_role("button", name="Onward")).to_have_css("letter-spacing", "3px")
        participant.press("Onward")
        assert participant.ending == "complete"

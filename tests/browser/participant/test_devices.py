"""What is recorded of a device, and which ways of answering count as signs of automation."""

from playwright.sync_api import expect

from tests.support.server import eventually
from tests.support.studies import run_of, tiny
from tests.support.visitor import PHONE

TYPED = "{name: a, task: typed, play: none, show: form, symbols: [ʃ], order: {shuffle: no}}"
AS_A_PERSON = "Object.defineProperty(Navigator.prototype, 'webdriver', { value: false })"
IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Version/17.4 Mobile/15E148 Safari/604.1"
)


def typing(count):
    return tiny(TYPED, items=str({"rows": [{"form": f"b{vowel}"} for vowel in "aeiou"[:count]]}))


def box_of(page, trial):
    """Once a person has had time to read the trial."""
    expect(box := page.locator(f"[data-trial='{trial}'] input")).to_be_focused()
    page.wait_for_timeout(400)
    return box


def test_a_script_is_flagged_by_each_sign_and_still_finishes(lab, start, page):
    reports = []
    page.route("**/answers", lambda to: reports.append(to.request.post_data_json) or to.fallback())
    page.add_init_script("""new MutationObserver(() => {
      const box = document.querySelector("[data-trial='3'] input:enabled");
      if (!box) return;
      box.value = "bidaku";
      box.form.querySelector(".primary").click();
    }).observe(document, { subtree: true, attributeFilter: ["disabled"] })""")
    participant = start(typing(2))
    box_of(page, 2).fill("bidaku")
    page.keyboard.press("Enter")

    assert participant.code
    run = run_of(lab, participant.token)
    assert run.signs == {
        "webdriver": 1,
        "untrusted_events": 1,
        "text_without_keystrokes": 2,
        "too_fast": 1,
    }
    assert (run.status, run.excluded) == ("complete", None)
    version = int(page.context.browser.version.split(".")[0])
    assert (run.device["browser"], run.device["browser_version"]) == ("Chrome", version)
    assert run.device["input"] == "mouse"
    assert "device" not in reports[1]


def test_typing_symbols_pasting_and_emoji_are_no_signs(lab, start, page):
    page.add_init_script(AS_A_PERSON)
    participant = start(typing(4))
    box_of(page, 2).press_sequentially("bidaku")
    for keys in ("ControlOrMeta+a", "ControlOrMeta+c", "Enter"):
        page.keyboard.press(keys)
    box_of(page, 3).press("ControlOrMeta+v")
    participant.press("Next")
    box_of(page, 4)
    participant.press("ʃ")
    participant.press("Next")
    box_of(page, 5)
    page.keyboard.insert_text("👍")
    participant.press("Next")

    assert participant.code
    assert run_of(lab, participant.token).signs is None


def test_a_phone_is_recorded_as_one_and_its_suggestions_are_no_signs(lab, server, start, new_page):
    page = new_page(**PHONE, user_agent=IPHONE)
    page.add_init_script(AS_A_PERSON)
    participant = start(typing(1), on=page)
    box_of(page, 2).tap()
    page.keyboard.insert_text("bidaku")
    page.get_by_role("button", name="Next").tap()

    assert participant.code
    run = run_of(lab, participant.token)
    assert run.signs is None
    assert list(run.device.values())[:3] == ["Safari", 17, "iOS"]


def test_somebody_who_leaves_before_their_first_answer_has_a_device(lab, start, page):
    participant = start(typing(1))
    participant.trial()
    page.goto("about:blank")

    assert eventually(lambda: run_of(lab, participant.token).device)["browser"] == "Chrome"
    assert run_of(lab, participant.token).signs == {"webdriver": 1}

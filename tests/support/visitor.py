"""A person at a browser."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from playwright.sync_api import Error, Locator, expect
from sqlalchemy import select

from bidaku.app.accounts import logins
from bidaku.app.building.stages import stage_of
from bidaku.app.participants.pools import TRIAL_COLUMNS, stored_trial
from bidaku.app.storage.schema import runs, trials
from tests.support.studies import right_answer, rows_of

PASSWORD = "correct horse battery"
# A first fit compiles its learners, at low priority and beside other tests.
PATIENT = {"timeout": 180_000}
WATCH_AUDIO = """
    window.played = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when, offset, length) {
      window.played.push({ when, length, buffer: this.buffer, context: this.context });
      start.call(this, when, offset, length);
    };
"""
_HURRY = """(speed) => {
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when, offset, length) {
      this.playbackRate.value = speed;
      start.call(this, when / speed, offset, length);
    };
    window.AudioContext = class extends AudioContext {
      get currentTime() { return speed * super.currentTime; }
    };
    // At this pace, taps on successive trials would count as double taps.
    Object.defineProperty(UIEvent.prototype, "detail", { value: 1 });
    const wait = setTimeout;
    window.setTimeout = (action, delay) => wait(action, delay / speed);
}"""
# From inside the page, so that a busy machine does not make the presses late.
PRESS_DURING_STREAM = """(times) => {
    const press = () => document.body.dispatchEvent(
      new KeyboardEvent("keydown", { key: " ", bubbles: true }));
    new MutationObserver((_, observer) => {
      observer.disconnect();
      for (const time of times) setTimeout(press, time);
    }).observe(document.querySelector(".controls"), { attributeFilter: ["disabled"] });
}"""
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
_CHECK = ".microphone-check"
SOUNDS = "**/media/*.{flac,chunks}"
_HELD = []
_FIRST_SHOWN = """(selector) => {
    const shown = [...document.querySelectorAll(selector)].find(
      (each) => each.offsetHeight && each.checkVisibility({ visibilityProperty: true }));
    return shown && { class: shown.className, ...shown.dataset };
}"""
expect.set_options(timeout=20_000)


def once_shown(view, selector, **options):
    """Wait for an element, and return its class and data.

    This is for waits that come by the hundred. A locator's soon looks only twice a second.
    """
    return view.wait_for_function(_FIRST_SHOWN, arg=selector, polling=30, **options).json_value()


class Participant:
    """Cannot hear, so looks the right answers up in the database."""

    def __init__(self, page, lab, frame=None, *, by_touch=False):
        self.page, self.lab = page, lab
        self.hit = Locator.tap if by_touch else Locator.click
        self.view = frame or page
        self.given = {}

    def agree(self, url=None):
        if url:
            self.page.goto(url)
        self.press("I agree")
        self.token = self.view.wait_for_function("() => history.state?.run?.token").json_value()
        return self

    @property
    def own_link(self):
        return urljoin(self.view.url, f"../run/{self.token}")

    def press(self, name):
        self.hit(self.view.get_by_role("button", name=name).first)

    def trial(self):
        """Wait for the next trial; None if the run has ended instead."""
        answered = "".join(f':not([data-trial="{number}"])' for number in self.given)
        awaited = f"[data-trial]{answered}, [data-ending], {_CHECK}"
        if "microphone-check" in (shown := once_shown(self.view, awaited))["class"]:
            self.check_microphone()
            shown = once_shown(self.view, awaited)
        if (number := shown.get("trial")) is None:
            return None
        in_plan = select(*TRIAL_COLUMNS).join_from(trials, runs, runs.c.plan_id == trials.c.plan_id)
        wanted = in_plan.where(runs.c.token == self.token, trials.c.number == int(number))
        with self.lab.database.read() as connection:
            return stored_trial(connection.execute(wanted).one())

    def check_microphone(self):
        for name in ("Turn the microphone on", "Record", "Yes, go on"):
            self.press(name)
        expect(self.view.locator(_CHECK)).to_have_count(0)

    def say(self, trial):
        if trial.display["record_from"] == "button":
            self.press("Record")
        if trial.display["until"] == "done":
            # A press at once would be taken for the second of a double click.
            expect(self.view.locator(".recording-sign")).to_have_text("Recording")
            self.page.wait_for_timeout(400)
            self.press("Done")

    def listen(self, trial):
        if trial.display.get("start") == "button":
            self.press("Play")
        if trial.task in ("detect", "speak") or trial.display.get("time_limit_ms"):
            # These end by themselves, perhaps before we have seen them open.
            return
        once_shown(self.view, ".controls:enabled, #start-sound")
        # A page that was only reloaded may not make a sound until it is touched.
        if self.view.locator("#start-sound").is_visible():
            self.view.locator("body").press("a")
            once_shown(self.view, ".controls:enabled")

    def answer(self, choose=right_answer):
        """Answer the next trial."""
        if (trial := self.trial()) is None:
            return None
        response = self.given[trial.number] = choose(trial)
        if trial.is_paced:
            return trial
        if trial.task == "detect":
            self.view.evaluate(PRESS_DURING_STREAM, response)
        self.listen(trial)
        match trial.task:
            case "boundaries":
                for cut in response:
                    self.hit(self.view.locator(".gap").nth(cut - 1))
            case "typed" if "keyboard" in trial.display:
                for number in response.split():
                    self.hit(self.view.locator(".symbols button").nth(int(number) - 1))
            case "sound-check" | "typed":
                self.view.get_by_role("textbox").fill(response)
            case "choice" | "headphones" | "rating" | "word-by-word":
                self.hit(self.view.locator(".option").nth(response - 1))
                return trial
            case "slider":
                self.view.get_by_role("slider").fill(f"{response:g}")
            case "form":
                for name, text in response.items():
                    self.view.locator(f"[name={name}]").fill(text)
            case "speak":
                self.say(trial)
                return trial
            case "detect":
                return trial
            case "listen" if trial.display.get("time_limit_ms"):
                return trial
        labels = {"consent": "I agree", "yes-no": str(response).title()}
        self.press(labels.get(trial.task, "Next"))
        return trial

    def finish(self, choose=right_answer):
        while trial := self.answer(choose):
            if trial.display.get("feedback"):
                self.hit(self.view.locator(".trial > .primary"))
        return self

    @property
    def ending(self):
        return self.view.locator("[data-ending]").get_attribute("data-ending")

    @property
    def code(self):
        return self.view.locator(".code").inner_text()


def hurry(page, speed):
    """Sounds and pauses pass this many times faster, unknown to the page's code."""
    page.add_init_script(f"({_HURRY})({speed});")
    return page


def create_account(page, invitation, name="admin"):
    page.goto(invitation)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def log_in_as_admin(page, lab, base):
    with lab.database.write() as connection:
        token = logins.invite(connection, is_admin=True)
    create_account(page, f"{base}/invitation/{token}")
    return page


def hold_back(page, pattern, **options):
    """The list into which matching requests fall, unanswered."""
    _HELD.append(held := [])
    page.route(pattern, lambda route: held.append(route), **options)
    return held


def let_one_sound_through(route):
    """A reply may have just the first of the sounds that were asked for."""
    route.continue_(url=route.request.url.split(",")[0])


def hold_back_sounds(page, but_first):
    """As `hold_back`, once that many sounds have come."""
    held = hold_back(page, SOUNDS)
    page.route(SOUNDS, let_one_sound_through, times=but_first)
    return held


def let_go_of_held():
    """Playwright waits on each for ever, and would warn of it in the middle of a later test."""
    while _HELD:
        for route in _HELD.pop():
            with suppress(Error):
                route.fallback()


def go_to(page, label):
    """Open one of a study's pages, by way of its stage."""

    def follow(row, name):
        with page.expect_navigation():
            page.get_by_role("group", name=row, exact=True).get_by_role("link", name=name).click()

    follow("Stages", stage := stage_of(label))
    if not page.title().startswith(f"{label} ·") and stage != label:
        follow("Pages", label)


def start_from_nothing(page, name):
    page.get_by_role("link", name="New study").click()
    form = page.get_by_role("form", name="Blank study")
    form.get_by_label("Name").fill(name)
    with page.expect_navigation():
        form.get_by_role("button", name="Start").click()


def start_from(page, built_in, name, button="Start from this"):
    page.get_by_role("link", name="New study").click()
    page.get_by_role("link", name=re.compile(f"Start from this ?: {built_in}$")).click()
    page.get_by_label("Name of your study").fill(name)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return rows_of(download.value.path().read_bytes())


def is_drawn(image):
    expect(image).to_be_visible(**PATIENT)
    return image.evaluate("image => image.decode().then(() => image.naturalWidth > 0)")

"""Chromium at 400 kbit/s and 400 ms a round trip, with an empty cache, beside jsPsych.

    python -m benchmarks.serving.slow_line.in_chromium [--jspsych NODE_MODULES] [STUDY ...]

NODE_MODULES has jspsych and its plug-ins preload, html-button-response and
audio-keyboard-response. They get every advantage: minified and compressed scripts, and FLAC.
With --seconds, somebody who answers at once goes on for that long, and stalls are counted.
"""

import argparse
import gzip
import io
import json
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile
from playwright.sync_api import Browser, Page, expect, sync_playwright
from sqlalchemy import select
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

from benchmarks.serving.report import Report
from benchmarks.serving.study_site import Site, open_site
from bidaku.app.storage.schema import responses, runs, trials
from bidaku.study import Study, load_study
from bidaku.study.files.source import Source
from bidaku.tasks.presentation.measured import MEASURED
from tests.support.bad_line import bad_line
from tests.support.visitor import Participant

_PLUG_INS = ("preload", "html-button-response", "audio-keyboard-response")
# From inside the page, so that the times do not include those of driving it.
_HASTY_PERSON = """
    window.times = {};
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...given) {
      if (this.buffer?.length > 1) times.sound ??= performance.now() / 1000;
      start.apply(this, given);
    };
    const pressing = setInterval(() => {
      const enabled = [...document.querySelectorAll("button:enabled")];
      const button = enabled.find((each) => /^(I agree|Next|Play)/.test(each.textContent));
      if (times.sound) clearInterval(pressing);
      else if (button) {
        times.consent ??= performance.now() / 1000;
        button.click();
      }
    }, 20);
"""
_TIMELINE = """initJsPsych().run([
  {type: jsPsychPreload, audio: SOUNDS},
  {type: jsPsychHtmlButtonResponse, stimulus: "Consent", choices: ["I agree"]},
  ...SOUNDS.map((stimulus) => ({type: jsPsychAudioKeyboardResponse, stimulus})),
]);"""


def one_variant(name: str) -> Study:
    files = dict(load_study(name).files)
    files[f"{name}.yaml"] = re.sub(r"variants: \d+", "variants: 1", files[f"{name}.yaml"])
    return load_study(Source.frozen(name, files))


@contextmanager
def visit(browser: Browser, port: int, path: str) -> Iterator[tuple[Page, dict[str, float]]]:
    """Yield the page once it has made a sound, and what that took."""
    with bad_line(port, drop=0, handshakes=1) as line, browser.new_context() as context:
        (page := context.new_page()).add_init_script(_HASTY_PERSON)
        page.goto(line.url + path, wait_until="commit")
        page.wait_for_function("() => window.times?.sound", timeout=600_000, polling=200)
        before_consent = [*line.asked, b"POST"].index(b"POST")
        yield page, page.evaluate("times") | {"requests": before_consent}


@contextmanager
def jspsych(site: Site, modules: Path) -> Iterator[int]:
    """Serve the sounds of the plan that was just taken, and yield the port."""
    with site.lab.database.read() as connection:
        taken = connection.scalar(select(runs.c.plan_id))
        first = select(trials.c.detail).filter_by(plan_id=taken, attempt=1)
        sounds = {tuple(x): None for each in connection.scalars(first) for x in each["audio"]}
    files = {}
    for names in sounds:
        samples, rate = soundfile.read(io.BytesIO(site.lab.media.read_sound(names)), dtype="int16")
        soundfile.write(file := io.BytesIO(), samples, rate, format="FLAC")
        files[f"/{len(files)}.flac"] = file.getvalue()
    packages = [modules / "jspsych", *(modules / f"@jspsych/plugin-{x}" for x in _PLUG_INS)]
    code = [(each / "dist/index.browser.min.js").read_text("utf-8") for each in packages]
    script = "\n".join([*code, _TIMELINE.replace("SOUNDS", json.dumps(list(files)))])
    files["/study.js"] = gzip.compress(script.encode())
    files["/"] = b"<!doctype html><body><script src=/study.js></script>"

    @Request.application
    def app(request: Request) -> Response:
        headers = {"Content-Encoding": "gzip"} if request.path.endswith(".js") else {}
        kind = {"/": "text/html", "/study.js": "text/javascript"}.get(request.path, "audio/flac")
        return Response(files.get(request.path, b""), headers=headers, mimetype=kind)

    quiet = type("Quiet", (WSGIRequestHandler,), {"log": lambda *_: None})
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=quiet)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server.port
    server.shutdown()


def stalls(site: Site, page: Page, seconds: float) -> tuple[int, int]:
    """Go on for that long, and return the trials answered and how many of them were held up."""
    person, deadline = Participant(page, site.lab), time.monotonic() + seconds
    person.token = page.evaluate("history.state.run.token")
    expect.set_options(timeout=900_000)
    while time.monotonic() < deadline and (trial := person.answer()):
        if trial.display.get("feedback"):
            page.locator(".trial > .primary").click()
    time.sleep(3)
    with site.lab.database.read() as connection:
        rows = connection.execute(select(*responses.c["stalls", "scores"])).all()
    return len(rows), sum(bool(x.stalls or x.scores.get(MEASURED, {}).get("pauses")) for x in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["meylan2012-click", "triplet-stream"])
    parser.add_argument("--jspsych", type=Path, metavar="NODE_MODULES")
    parser.add_argument("--seconds", type=float, default=0)
    asked, report = parser.parse_args(), Report()
    with sync_playwright() as playwright:
        autoplay = ["--autoplay-policy=no-user-gesture-required"]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=autoplay
        )
        for name in asked.studies:
            with open_site(study=one_variant(name)) as site:
                with site.serve() as server, visit(browser, server.port, site.link) as (page, ours):
                    print(f"{name}: the first sound after {ours['sound']:.1f} s")
                    report.at_most("requests before consent", ours["requests"], 6)
                    report.at_most("seconds until consent can be given", ours["consent"], 3)
                    if asked.seconds:
                        answered, held_up = stalls(site, page, asked.seconds)
                        report.at_most(f"trials held up, of {answered}", held_up, 0)
                if asked.jspsych:
                    with (
                        jspsych(site, asked.jspsych) as port,
                        visit(browser, port, "/") as (_, its),
                    ):
                        print(f"jsPsych: the first sound after {its['sound']:.1f} s")
                    report.at_most(
                        "as a share of jsPsych's time", ours["sound"] / its["sound"], 0.5
                    )
    report.finish()


if __name__ == "__main__":
    main()

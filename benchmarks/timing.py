"""The onsets of one paced audio-visual sequence, in bidaku and in jsPsych.

    npm install jspsych @jspsych/plugin-{preload,html-keyboard-response,audio-keyboard-response}
    python benchmarks/timing.py --jspsych FOLDER/node_modules --seconds 600

A trial takes a second: a cross, a picture with a spoken word, and a blank. Both pages get the same
files, the same Chromium and the same observer, timing_watch.js. That sees when the browser renders
a frame or says that a sound is being output. It does not see the screen or the loudspeaker.
"""

import argparse
import json
import logging
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from mimetypes import guess_type
from pathlib import Path
from shutil import which
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.app.web import create_app
from bidaku.study import Study, load_study
from bidaku.study.files.source import Source
from bidaku.study.materials.rendering import render_one

CROSS_MS, PICTURE_MS, BLANK_MS = 250, 500, 250
TRIAL_MS = CROSS_MS + PICTURE_MS + BLANK_MS
ITEMS = {"ba": "shape-1", "di": "shape-2", "ku": "shape-3", "po": "shape-4", "me": "shape-5"}
STUDY = """
title: Timing
participants_per_cell: 10
items: {{rows: {rows}}}
phases:
  - {{name: consent, task: consent, text: Agree?}}
  - name: sequence
    task: listen
    paced: yes
    trial_gap_ms: {blank}
    steps: [{{text: "+", ms: {cross}}}, {{show: picture, play: form, ms: {picture}}}]
    order: {{repeats: {repeats}, shuffle: no}}
"""
PLUGINS = ("preload", "html-keyboard-response", "audio-keyboard-response")
TIMELINE = """({items, repeats, cross, picture, blank}) => {
  const trials = items.flatMap(([word, shape]) => [
    {type: jsPsychHtmlKeyboardResponse, stimulus: '<span class="written">+</span>',
     choices: "NO_KEYS", trial_duration: cross},
    {type: jsPsychAudioKeyboardResponse, stimulus: `${word}.wav`, choices: "NO_KEYS",
     prompt: `<img src="${shape}.webp" width="320">`, trial_duration: picture,
     post_trial_gap: blank},
  ]);
  const preload = {type: jsPsychPreload, audio: items.map(([word]) => `${word}.wav`),
                   images: items.map(([, shape]) => `${shape}.webp`)};
  return initJsPsych().run([preload, {timeline: trials, repetitions: repeats}]);
}"""
TIMES = {"cross": CROSS_MS, "picture": PICTURE_MS, "blank": BLANK_MS}


@contextmanager
def serving(site: Any) -> Iterator[str]:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, site, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@contextmanager
def served(study: Study) -> Iterator[str]:
    """Launch the study, and yield its link."""
    with (
        tempfile.TemporaryDirectory() as home,
        Lab.open(Settings(home=Path(home), database_url=None, url=None)) as lab,
    ):
        launched = launch(lab, study)
        with lab.database.read() as connection:
            token = studies.link_tokens(connection, launched.id)["plain"]
        with serving(create_app(lab)) as address:
            yield f"{address}/s/{token}"


@contextmanager
def watched(browser: Browser, slowdown: float) -> Iterator[Page]:
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(path=Path(__file__).with_name("timing_watch.js"))
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
        yield page


def take_ours(page: Page, link: str, trials: int) -> None:
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    # Nothing is asked of the page while it plays.
    page.wait_for_timeout(trials * TRIAL_MS + 2000)
    page.locator("[data-ending]").wait_for(timeout=0)


def take_theirs(page: Page, modules: Path, study: Study, repeats: int) -> None:
    design = study.cells[0].design
    delivery = design.phases[1].delivery(design.voice)
    files = {f"/{word}.wav": render_one(study, delivery, word)[1] for word in ITEMS}
    files |= {f"/{shape}.webp": render_one(study, None, shape)[1] for shape in ITEMS.values()}
    files["/index.html"] = b"<!doctype html><body><p>Start</p></body>"

    @Request.application
    def site(request: Request) -> Response:
        headers = {"Cache-Control": "max-age=3600"}
        return Response(files.get(request.path), 200, headers, guess_type(request.path)[0])

    with serving(site) as address:
        page.goto(f"{address}/index.html")
        page.add_style_tag(path=modules / "jspsych/css/jspsych.css")
        for package in ("jspsych", *(f"@jspsych/plugin-{name}" for name in PLUGINS)):
            page.add_script_tag(path=modules / package / "dist/index.browser.min.js")
        page.get_by_text("Start").click()
        page.evaluate(TIMELINE, {"items": list(ITEMS.items()), "repeats": repeats, **TIMES})
        page.wait_for_timeout(200)


def summary(onsets: dict[str, Any], trials: int) -> dict[str, float]:
    steps, sounds = np.array([time for _, time in onsets["steps"]]), np.array(onsets["sounds"])
    names = [name for name, _ in onsets["steps"]]
    if names != list(TIMES) * trials or len(sounds) != trials:
        raise SystemExit(f"{trials} trials gave {len(steps)} steps and {len(sounds)} sounds.")
    planned = np.cumsum([0, *list(TIMES.values()) * trials])[:-1]
    late = steps - planned
    # The plan starts where the first three trials put it, and not on one frame's jitter.
    late -= np.median(late[:9])
    frame = float(np.median(np.diff(onsets["frames"])))
    return {
        "onset error (ms)": np.abs(late).mean(),
        "error in a step's length (ms)": np.abs(np.diff(late)).mean(),
        "its 99th percentile": np.quantile(np.abs(np.diff(late)), 0.99),
        "error between sounds (ms)": np.abs(np.diff(sounds) - TRIAL_MS).mean(),
        "sound from picture (ms)": np.abs(sounds - steps[1::3]).mean(),
        "drift (ms)": np.median(late[-9:]),
        "steps within a frame of plan (%)": 100 * (np.abs(late) <= frame).mean(),
        "frame (ms)": frame,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jspsych", type=Path, help="the node_modules folder that has it")
    parser.add_argument("--seconds", type=int, default=60, help="the sequence's length")
    parser.add_argument("--slowdown", type=float, nargs="+", default=[1, 4], help="of the CPU")
    given = parser.parse_args()
    repeats = max(given.seconds * 1000 // TRIAL_MS // len(ITEMS), 1)
    trials = repeats * len(ITEMS)
    rows = json.dumps([{"form": word, "picture": shape} for word, shape in ITEMS.items()])
    text = STUDY.format(rows=rows, repeats=repeats, **TIMES)
    study = load_study(Source.frozen("timing", {"timing.yaml": text}))
    contenders = ["bidaku", *["jsPsych"] * bool(given.jspsych)]
    print("Onset error is from the plan of the whole sequence, so it includes drift: how late")
    print(f"the last of {trials} trials are. Means are of absolute values.")
    with served(study) as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        for slowdown, name in product(given.slowdown, contenders):
            with watched(browser, slowdown) as page:
                if name == "bidaku":
                    take_ours(page, link, trials)
                else:
                    take_theirs(page, given.jspsych, study, repeats)
                figures = summary(page.evaluate("onsets"), trials)
            print(f"\n{name}, Chromium {browser.version}, CPU slowed {slowdown:g} times")
            print(*(f"  {label:34}{value:9.2f}" for label, value in figures.items()), sep="\n")


if __name__ == "__main__":
    main()

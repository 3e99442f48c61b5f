"""How soon the Design page shows a change, and what a runaway study costs a web worker.

Each time is taken in Chromium, from the input event to the frame in which the participant's screen
or the list of trials has the change. It includes the 200 ms for which the page waits for more
typing (300 in the grid), and the save.

Run from the repository's root: python -m benchmarks.builder [CHANGES]
"""

import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psutil
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import select

from bidaku.app.building import lifecycle
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.app.storage.schema import users
from bidaku.study import load_study
from tests.support import grid
from tests.support.design_page import open_phase, settled
from tests.support.server import Server
from tests.support.visitor import log_in_as_admin

CHANGES = int(sys.argv[1]) if sys.argv[1:] else 7
ROWS = 5000
LISTED = """\
title: A long list
participants_per_cell: 20
factors: {group: [a, b]}
items: words.csv
phases:
  - {name: learn, task: listen, items: {where: {list: {by: group}}, count: 40}}
  - {name: test, task: yes-no, key: legal, items: {count: 60, unheard: yes}}
  - {name: all, task: rating}
"""
IN_ORDER = f"""\
{LISTED.partition("  - ")[0]}\
  - {{name: read, task: listen, show: form, order: {{shuffle: no}}}}
  - {{name: test, task: yes-no, key: legal, items: {{count: 60}}}}
"""
RUNAWAY = """\
title: A runaway
participants_per_cell: 20
language: {words: {lengths: [2, 2, 3, 3, 4, 4]}}
phases:
"""
RUNAWAY += "".join(
    f"  - {{name: p{n}, task: listen, items: {{sentences: 10000, length: 100}}}}\n"
    for n in range(40)
)
_TIMED_CHANGE = """async ([field, value, where, text]) => {
  const has = () => (where === "screen" ? frames[0].document.getElementById("stage")
    : document.getElementById("trials")).textContent.includes(text);
  const start = performance.now();
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  while (!has()) {
    if (performance.now() - start > 20000) throw new Error(document.body.innerText);
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - start;
}"""
_TIMED_EDIT = """async ([cell, typed, pasted, text]) => {
  const has = () => [frames[0].document.getElementById("stage"), document.getElementById("trials")]
    .every((each) => each.textContent.replaceAll(".", "").includes(text.replaceAll(".", "")));
  const start = performance.now();
  if (pasted) {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  } else {
    cell.value = typed;
    cell.dispatchEvent(new Event("input", { bubbles: true }));
  }
  while (!has()) {
    if (performance.now() - start > 20000) throw new Error(document.body.innerText);
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - start;
}"""
_TIMED_SOUND = """async () => {
  const start = performance.now();
  document.getElementById("play").click();
  while (!frames[0].document.querySelector(".sounding")) {
    if (performance.now() - start > 20000) throw new Error(frames[0].document.body.innerText);
    // A phase may wait for the participant's own Play button.
    frames[0].document.querySelector("button.play:enabled:not([data-still])")?.click();
    await new Promise(requestAnimationFrame);
  }
  document.getElementById("play").click();
  return performance.now() - start;
}"""


def long_list() -> bytes:
    syllables = [consonant + vowel for consonant in "ptkbdmnslf" for vowel in "aeiou"]
    words = random.Random(0).sample(list(product(syllables, repeat=3)), ROWS)
    rows = (f"{'.'.join(x)},{'ab'[n % 2]},{('yes', 'no')[n // 2 % 2]}" for n, x in enumerate(words))
    return "\n".join(["form,list,legal", *rows]).encode()


def begin(lab: Lab, name: str, files: Mapping[str, str], assets: Mapping[str, bytes]) -> None:
    with lab.database.read() as connection:
        blank = lifecycle.blank_study(connection, name)
        user = connection.execute(select(users)).one()
    stored = {path: lab.media.store(content) for path, content in assets.items()}
    lifecycle.begin(lab, user, blank, files, stored)


def changes(page: Page, label: str, where: str, change: Callable[[int], tuple[str, str]]) -> str:
    """`change` gives what is typed, and the text by which it is seen."""
    waits = []
    for number in range(CHANGES):
        settled(page)
        value, text = change(number)
        field = page.get_by_role("textbox", name=label, exact=True).element_handle()
        waits.append(page.evaluate(_TIMED_CHANGE, [field, value, where, text]))
    return f"{median(waits):.0f} ({max(waits):.0f})"


def time_study(page: Page, title: str, phase: str, heard: str) -> None:
    open_phase(page, phase)
    screen = changes(page, "Line on the screen", "screen", lambda n: (f"Say {n}", f"Say {n}"))
    # Past a page of trials, the list ends with “of N trials”.
    trials = changes(
        page, "Number of trials", "list", lambda n: (f"{52 + 2 * n}", f"of {52 + 2 * n} trials")
    )
    open_phase(page, heard)
    print(f"| {title} | {screen} | {trials} | {page.evaluate(_TIMED_SOUND):.0f} |", flush=True)


def time_grid(page: Page) -> None:
    """Type in the first cell, and paste 100 rows from it on."""
    for title, rows in (("Typing in a cell", 0), ("Pasting over 100", 100)):
        waits = []
        for number in range(CHANGES):
            settled(page)
            grid.loaded(page)
            form = ".".join(["ho" if rows else "hu"] * (number + 2))
            # With the columns' names, so that nothing is asked.
            pasted = "form\tlist\tlegal\n" * bool(rows) + f"{form}\ta\tyes\n" * rows
            (cell := grid.cell(page, "form", 1)).focus()
            waits.append(page.evaluate(_TIMED_EDIT, [cell.element_handle(), form, pasted, form]))
        print(f"{title} of {ROWS:,} rows, to the screen and the list: ", end="")
        print(f"{median(waits):.0f} ({max(waits):.0f}) ms", flush=True)


@contextmanager
def stopwatch(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.1f} s", flush=True)


def time_runaway(page: Page, server: Server) -> None:
    children = psutil.Process(server.process.pid).children()
    [worker] = [each for each in children if each.children() and "serve" in each.cmdline()]
    before, waits = worker.memory_info().rss, []
    with stopwatch("A runaway study is given up on after"):
        page.goto(f"{server.url}/studies/runaway/design")
        while not page.get_by_text("too much time or memory").count():
            start = time.perf_counter()
            urlopen(f"{server.url}/login").close()
            waits.append(1000 * (time.perf_counter() - start))
            time.sleep(0.05)
    growth = (worker.memory_info().rss - before) / 1e6
    print(f"Meanwhile its worker answers in {median(waits):.0f} ms (at most {max(waits):.0f}),")
    print(f"and grows by {growth:.0f} MB.")


def main() -> None:
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        settings = Settings(home=Path(home), database_url=None, url=None)
        with Lab.open(settings) as lab, Server(settings, "--no-demo", workers=1) as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = log_in_as_admin(browser.new_page(), lab, server.url)
            begin(lab, "stream", load_study("triplet-stream").renamed("stream").files, {})
            begin(lab, "listed", {"listed.yaml": LISTED}, {"words.csv": long_list()})
            begin(lab, "grid", {"grid.yaml": IN_ORDER}, {"words.csv": long_list()})
            begin(lab, "runaway", {"runaway.yaml": RUNAWAY}, {})
            with stopwatch("The first page, which starts the helper process, is drawn in"):
                page.goto(f"{server.url}/studies/stream/design")
                settled(page)
            print(f"\nMedian (and longest) of {CHANGES} changes, in ms:\n")
            print(
                "| study | to the screen | to the list | from Play to sound |\n"
                + "| --- " * 4
                + "|"
            )
            time_study(page, "triplet-stream", "test", "exposure")
            page.goto(f"{server.url}/studies/listed/design")
            time_study(page, f"{ROWS:,} rows, 2 groups", "test", "all")
            print()
            page.goto(f"{server.url}/studies/grid/design?open=words")
            time_grid(page)
            time_runaway(page, server)
            browser.close()


if __name__ == "__main__":
    main()

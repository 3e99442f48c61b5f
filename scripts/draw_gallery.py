"""Draw the pictures of the manual's gallery: python -m scripts.draw_gallery [STUDY ...]

Then run `python -m scripts.write_reference`, which puts their captions on the pages.
"""

import io
import json
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image, ImageChops
from playwright.sync_api import Page

import bidaku
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.figures.links import link_charts
from bidaku.analysis.figures.overview import overview
from bidaku.analysis.learner_choice import learner_for
from bidaku.study import Study
from bidaku.study.gallery import ENTRIES, built_in_study
from bidaku.study.gallery.short_run import short_run
from bidaku.study.gallery.storyboard import storyboard
from scripts.pictures import FIGURE_SCALE, dashboard, save_small
from scripts.reference.gallery import CAPTIONS, PICTURES

_LEAST, _PER_CELL, _LAPSE = 12, 6, 0.1
_EDGE = 12
"""Pixels. The frame's rounded corners are within so many of its bottom."""
_CHARTS = {
    "chunk-recall": "recall-syllable_recall",
    "director-matcher": "chains-success",
    "iterated-learning": "chains-structure",
}
"""The chart that bears on a study's question, if it is not the first of its first analysis."""
_USUAL_MS, _SD_OF_PEOPLE, _SD_OF_TRIALS = 600, 0.1, 0.2
_ASSUMED_MS = {
    "overnight": (40, {"phase": ["pauses-2"], "competitor": ["yes"]}),
    "serial-reaction": (-60, {"phase": ["training", "recovery"], "word_position": ["3"]}),
}
"""Learners give no times. A study of times is drawn with this difference in these trials."""
# The order that the Design page sends its frame, to show a trial still.
_SHOW_STILL = """(number) => new Promise((shown) => {
    const frame = document.querySelector("iframe").contentWindow;
    const { trials } = JSON.parse(frame.document.getElementById("setup").textContent);
    addEventListener("message", ({ data }) => (data.shown || data.failed) && shown(data));
    frame.postMessage({ trials: trials.filter((trial) => trial.number === number) });
})"""


def draw_result(study: Study) -> dict[str, Any]:
    if study.shared.chains:
        participants = sum(cell.design.participants_per_cell for cell in study.cells)
    else:
        participants = max(_LEAST, _PER_CELL * len(study.cells))
    data = bidaku.simulate(study, participants, lapse=_LAPSE)
    if study.name in _ASSUMED_MS:
        chart = _chart_of_times(data, study)
    else:
        charts = {x.name: x for x in (*link_charts(data.table, study), *overview(data.table))}
        chart = charts[_CHARTS.get(study.name, _main_phase(study))]
    save_small(chart.render("png"), PICTURES / f"{study.name}-result.png", FIGURE_SCALE)
    simulated = {"learner": learner_for(study).name, "participants": participants, "lapse": _LAPSE}
    return simulated | {"title": chart.title, "caption": chart.caption}


def _chart_of_times(data: Dataset, study: Study) -> Chart:
    (change, where), frame = _ASSUMED_MS[study.name], data.table.frame
    is_changed = frame[list(where)].isin(where).all(axis="columns")
    rng, people = np.random.default_rng(0), frame["participant"].factorize()[0]
    own = rng.normal(0, _SD_OF_PEOPLE, people.max() + 1)[people]
    times = (_USUAL_MS + change * is_changed) * rng.lognormal(own, _SD_OF_TRIALS)
    timed = replace(data, table=replace(data.table, frame=frame.assign(rt_ms=times)))
    chart = bidaku.report(timed, study.shared.analyses[:1]).charts[0]
    trials = " and ".join(f"`{name}` is {' or '.join(x)}" for name, x in where.items())
    assumed = (
        f"Learners give no times, so these are made up, to show the analysis: they were drawn "
        f"around {_USUAL_MS} ms, and around {_USUAL_MS + change} ms where {trials}."
    )
    return replace(chart, caption=f"{assumed} {chart.caption}")


def draw_screen(study: Study, page: Page, server: str) -> dict[str, Any]:
    phase = _main_phase(study)
    trial = next(each for each in short_run(study).trials if each.phase == phase)
    page.goto(f"{server}/new/{study.name}/try")
    screen = page.frame_locator("iframe")
    screen.get_by_role("button", name="Play").wait_for()
    if failure := page.evaluate(_SHOW_STILL, trial.number).get("failed"):
        sys.exit(f"{study.name}: {failure}")
    screen.locator("img").evaluate_all("all => Promise.all(all.map((image) => image.decode()))")
    png = _without_blank_end(screen.locator("main").screenshot())
    save_small(png, PICTURES / f"{study.name}-screen.png")
    return {"phase": phase}


def _without_blank_end(png: bytes) -> bytes:
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    inner = picture.crop((0, 0, picture.width, picture.height - _EDGE))
    blank = Image.new("RGB", inner.size, inner.getpixel((_EDGE, inner.height - 1)))
    _, _, _, bottom = ImageChops.difference(inner, blank).getbbox()
    end = min(bottom + 3 * _EDGE, inner.height)
    inner.crop((0, 0, inner.width, end)).save(file := io.BytesIO(), "png")
    return file.getvalue()


def _main_phase(study: Study) -> str:
    return study.shared.analyses[0].phases[0]


def main(names: list[str]) -> None:
    captions = json.loads(CAPTIONS.read_text("utf-8")) if names else {}
    with dashboard(760, 900) as (page, server):
        for name in names or ENTRIES:
            print(name, flush=True)
            study = built_in_study(name)
            (PICTURES / f"{name}.svg").write_text(storyboard(study), "utf-8")
            captions[name] = draw_screen(study, page, server) | draw_result(study)
            CAPTIONS.write_text(json.dumps(captions, indent=2, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])

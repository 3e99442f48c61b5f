"""Every built-in study has its place in the gallery, a picture and a short run."""

from xml.etree import ElementTree

import pytest

from bidaku.study.checks.acoustics import Recordings
from bidaku.study.checks.length import Stopwatch
from bidaku.study.files.source import built_in_names
from bidaku.study.gallery import ENTRIES, TOPICS, built_in_study
from bidaku.study.gallery.example import Example
from bidaku.study.gallery.short_run import short_run
from bidaku.study.gallery.storyboard import storyboard
from tests.support.studies import tiny


def texts_in(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).findall("{*}text")]


def test_each_built_in_study_is_listed_once():
    assert sorted(entry.name for topic in TOPICS for entry in topic.entries) == built_in_names()


@pytest.mark.parametrize("name", ENTRIES)
def test_a_design_is_drawn_and_a_minute_of_it_has_all_its_tasks(name):
    study = built_in_study(name)
    run = short_run(study)
    design = run.cell.design
    with_items = {phase.name for phase in design.phases if phase.item_set}
    assert with_items <= {trial.phase for trial in run.trials}
    assert 40 < sum(map(Stopwatch(design, Recordings(study.folder)).seconds, run.trials)) < 100

    svg = storyboard(study)
    assert with_items & {text.partition(" · ")[0] for text in texts_in(svg)}
    assert len(svg) < 40_000


def test_a_picture_shows_the_studys_own_words_as_text():
    rows = "{rows: [{word: '<b>&'}]}"
    study = tiny("{name: rate, task: rating, play: none, show: word, items: items}", items=rows)
    assert {"<b>&", "rate · 1 trial", "2 groups"} <= set(texts_in(storyboard(study)))


def test_a_short_stream_is_the_start_of_the_real_one():
    study = built_in_study("triplet-stream")
    whole, short = (
        next(trial.sounds[0] for trial in run.trials if trial.phase == "exposure")
        for run in (Example.of(study), short_run(study))
    )
    assert whole.startswith(f"{short} ")
    assert 20 < len(short.split()) < 60


def test_a_short_test_begins_with_what_was_taught():
    trials = short_run(built_in_study("iterated-learning")).trials
    taught = {trial.properties["label"] for trial in trials if trial.phase == "training"}
    assert {trial.key for trial in trials if trial.phase == "test"} >= taught

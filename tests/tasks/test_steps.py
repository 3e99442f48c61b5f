"""What a phase's steps become, and what is refused."""

import io

import pytest
import soundfile

from bidaku.analysis.report.methods.procedure import procedure
from bidaku.errors import UserError
from bidaku.study.checks.review import review
from bidaku.study.export.columns import ExportColumns
from bidaku.study.materials.rendering import render_one
from bidaku.tasks.presentation.script import script_seconds
from tests.support.studies import phases_of, tiny

ITEMS = "{rows: [{form: ba.di ku.po, other: ma, picture: shape-1, time: 700, label: x}]}"


def study_with(settings, items=ITEMS):
    return tiny(f"{{name: a, {settings}}}", items=items)


def trial_with(settings, items=ITEMS):
    return phases_of(study_with(settings, items))["a"][0]


def test_steps_name_the_trials_sounds_and_pictures_and_take_times_from_a_column():
    steps = '[{text: "+", ms: 500}, {show: picture, ms: time}, {play: [other, form]}]'
    trial = trial_with(f"task: listen, steps: {steps}")

    assert (trial.sounds, trial.pictures) == (("ma", "ba.di ku.po"), ("shape-1",))
    assert trial.display == {
        "start": "automatic",
        "steps": [
            {"shown": [{"text": "+"}], "ms": 500},
            {"shown": [{"picture": 0}], "ms": 700},
            {"sounds": [0, 1]},
        ],
    }
    assert script_seconds(trial.display, [1, 2]) == pytest.approx((4.7, 4.7))


def test_a_sentence_comes_word_by_word_beside_what_is_no_sequence():
    trial = trial_with("task: listen, steps: [{show: [picture, form], each_ms: 300, blank_ms: 50}]")

    assert trial.display["steps"] == [
        {"shown": [{"picture": 0}, {"text": "badi"}], "ms": 300},
        {"ms": 50},
        {"shown": [{"picture": 0}, {"text": "kupo"}], "ms": 300},
    ]


@pytest.mark.parametrize(
    ("steps", "sounds"),
    [
        ("[{play: options}, {ms: 900}, {play: form}]", [[1, 2], None, [0]]),
        ("[{play: form, ms: 900}]", [[0], [1, 2]]),
        ("[{show: picture, play: form}]", [[0, 1, 2]]),
    ],
)
def test_spoken_options_come_where_a_step_names_them_or_else_last(steps, sounds):
    trial = trial_with(f"task: choice, options: [form, other], steps: {steps}")

    assert [step.get("sounds") for step in trial.display["steps"]] == sounds
    assert trial.sounds == ("ba.di ku.po", *trial.options)


def test_items_that_share_a_trial_share_its_steps():
    items = "{rows: [{form: ba, picture: shape-1}, {form: di, picture: shape-2}]}"
    steps = "[{show: picture, ms: 500}, {show: picture, play: form}]"
    first, second = trial_with(f"task: listen, together: 2, steps: {steps}", items).display["steps"]

    assert first["shown"] == second["shown"] == [{"picture": 0}, {"picture": 1}]
    assert second["sounds"] == [0, 1]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("task: listen, steps: [{show: form}, {ms: 5}]", r"steps\[0\]: this step would never end"),
        ("task: listen, steps: [{show: form, ms: 1.5s}]", "whole number of ms"),
        ("task: listen, steps: [{show: form, ms: -5}]", "whole number of ms"),
        ("task: listen, steps: [{show: form, ms: tiem}]", "Did you mean `time`"),
        ("task: listen, steps: [{show: form, ms: label}]", "`label` has “x”"),
        ("task: listen, steps: [{show: from}]", r"steps\[0\].show: the items have no column"),
        ("task: listen, steps: [{ms: 500}]", "nothing to play or show"),
        ("task: listen, show: form, steps: [{play: form}]", "Move this into one of them"),
        ("task: listen, paced: yes, play: none, show: form", "gone at once"),
        ("task: listen, paced: yes, replay: yes", "keeps its own time"),
        ("task: listen, steps: [{play: options}]", "only a `choice`"),
        ("task: yes-no, paced: yes", "nobody could answer"),
        ("task: yes-no, keys: [a, b, c]", "2, not 3"),
        ("task: yes-no, keys: [a, A]", "all different"),
        ("task: rating, scale: 2, keys: [a, shift]", "“shift” is no key"),
        ("task: choice, options: [form, other], keys: a", "2, not 1"),
    ],
)
def test_a_mistake_is_refused_with_its_line(settings, problem):
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{problem}"):
        trial_with(settings)


def test_the_length_the_methods_and_the_codebook_know_of_steps():
    steps = '[{text: "+", ms: 500}, {show: picture, ms: 29000}]'
    timed = study_with(f"task: listen, paced: yes, order: {{repeats: 20}}, steps: {steps}")

    assert review(timed).lengths[0].minutes == pytest.approx(10, abs=0.1)
    assert "“+” for 500 ms; then the picture shown for 29,000 ms" in procedure(timed)
    assert "no way to skip them" in procedure(timed)
    assert "dropped_frames" in ExportColumns.of([timed]).trials
    assert "dropped_frames" not in ExportColumns.of([tiny()]).trials


def test_a_stream_to_search_is_faded_and_its_target_is_not():
    def peaks(fade):
        items = "items: {stream: {words: 30, targets: syllables}}"
        study = tiny(f"{{name: a, task: detect, {items}, fade_s: {fade}}}")
        design = study.cells[0].design
        delivery = design.phases[1].delivery(design.voice)
        files = (render_one(study, delivery, x)[1] for x in phases_of(study)["a"][0].sounds)
        return [abs(soundfile.read(io.BytesIO(file))[0][:1000]).max() for file in files]

    (target, stream), (faded_target, faded_stream) = peaks(0), peaks(1)
    assert faded_target == target
    assert faded_stream < stream / 5

"""Pages and forms: what comes around a study's trials."""

from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.study import draw_materials, draw_plan, review
from bidaku.tasks.builtin.form import Form
from bidaku.tasks.responses import BadAnswer
from tests.support.reviews import concerns, designed
from tests.support.studies import phases_of, tiny

ITEMS = "{rows: [{form: [pa.ti, ku.mo], right: yes}]}"
AGE = "{name: about, task: form, questions: [{name: age, ask: Age, required: yes, between: %s}]}"


def test_a_page_plays_a_sound_that_is_no_part_of_training():
    page = "{name: example, task: page, text: Listen., play: pa.ti}"
    study = designed(page, "{name: test, task: yes-no}", items=ITEMS)
    assert phases_of(study)["example"][0].sounds == ("pa.ti",)
    assert not concerns(study)


def test_a_missing_recording_on_a_page_is_refused_with_its_line():
    study = designed("{name: volume, task: page, text: Listen., play: tone.wav}")
    with pytest.raises(UserError, match=r"design.yaml:8: .*there is no file tone.wav"):
        review(study)


def test_the_wait_on_a_page_counts_towards_the_length():
    [[short], [long]] = (
        review(designed(f"{{name: rest, task: page, text: Rest., wait_s: {wait}}}")).lengths
        for wait in (0, 120)
    )
    assert long.minutes - short.minutes == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("rule", ["", ", rule: {at_least: {correct: 1}}"])
def test_only_a_task_with_a_mark_to_reach_serves_as_a_sound_check(rule):
    page = "{name: volume, task: page, text: Set the volume., play: lo}"
    study = tiny(page, f"{{name: hearing, task: yes-no, key: right{rule}}}", items=ITEMS)
    warnings = [each for each in review(study).warnings if each.name == "no-sound-check"]
    assert ["`hearing`" in str(each) for each in warnings] == ([] if rule else [True])


def test_a_number_must_be_whole_and_in_its_range():
    [trial] = phases_of(tiny(AGE % "[18, 99]"))["about"]
    assert "18" in Form.read_answer(trial, {"age": "18"}).response
    assert 18 <= int(Form.guess(trial, Random(1))["age"]) <= 99
    for odd in ("17", "100", "20.5", "twenty", "9" * 1000):
        with pytest.raises(BadAnswer, match="whole number"):
            Form.read_answer(trial, {"age": odd})
    with pytest.raises(UserError, match="lowest number first"):
        tiny(AGE % "[99, 18]")


def sequence_of(study, cell=0):
    cell = study.cells[cell]
    trials = draw_plan(cell, draw_materials(cell, 1)).trials
    return " ".join(trial.phase for trial in trials if trial.phase != "sound")


def test_a_rest_comes_between_trials_and_never_after_the_last():
    rest = "{name: R, task: page, text: Rest., every: 2}"
    plain = designed("{name: a, task: listen, order: {repeats: 3}}", rest, items=ITEMS)
    assert sequence_of(plain) == "a a R a a R a a"
    assert not concerns(plain)
    test = "{name: a, task: yes-no, key: right, order: {repeats: 2}, rule: {attempts: 2}}"
    asked = designed(test, "{name: b, task: slider, mix: same-item}", rest, items=ITEMS)
    assert sequence_of(asked) == " ".join(["a b a b R a b a b"] * 2)


@pytest.mark.parametrize(
    ("before", "problem"),
    [("{name: a, task: listen}", "only 2 trials"), ("{name: a, task: page, text: Hi}", "no items")],
)
def test_a_rest_that_could_not_come_is_refused(before, problem):
    with pytest.raises(UserError, match=f"design.yaml:10: .*{problem}"):
        review(designed(before, "{name: R, task: page, text: Rest., every: 2}", items=ITEMS))


def test_a_phase_is_skipped_at_one_level_and_later_lines_stay_right():
    learn = "{name: learn, task: listen, skip: {by: group, control: yes, otherwise: no}}"
    settings = {"items": ITEMS, "factors": "{group: [control, trained]}"}
    study = designed(learn, "{name: test, task: yes-no}", **settings)
    assert [sequence_of(study, n) for n in (0, 1)] == ["test test", "learn learn test test"]
    with pytest.raises(UserError, match=r"design.yaml:11: .*keys"):
        designed(learn, "{name: test, task: yes-no, keys: [a]}", **settings)
    with pytest.raises(UserError, match=r"design.yaml:11: .*the same `skip`"):
        designed(learn, "{name: sure, task: slider, mix: same-item}", **settings)
    with pytest.raises(UserError, match=r"design.yaml:8: phases\[1\].skip"):
        designed("{name: a, task: page, text: Hi, skip: perhaps}")

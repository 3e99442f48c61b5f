import pytest

from bidaku.study import draw_materials, draw_plan
from bidaku.tasks import TASKS
from bidaku.tasks.presentation.markdown import reading_seconds
from bidaku.tasks.responses import BadAnswer
from bidaku.tasks.trial import Trial
from tests.support.studies import phases_of, tiny


@pytest.fixture(scope="module")
def trials():
    cell = tiny(
        "{name: a, task: sound-check}",
        "{name: b, task: page, text: '<script>alert(1)</script> [x](javascript:y) ![i](http://z)'}",
        "{name: c, task: listen, items: {sentences: 1}}",
        "{name: d, task: boundaries, items: {sentences: 1}}",
        "{name: e, task: choice, items: {words: 1, foils: non-words}}",
        "{name: f, task: yes-no, items: {words: 1}}",
        "{name: h, task: headphones}",
        "{name: i, task: rating, items: {words: 1}}",
        "{name: j, task: typed, key: form, items: {words: 1}}",
        "{name: k, task: detect, items: {stream: {words: 6, targets: syllables}}}",
        "{name: g, task: form, questions: language-background}",
    ).cells[0]
    return {trial.task: trial for trial in draw_plan(cell, draw_materials(cell, 1)).trials}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("listen", "yes"),
        *(("boundaries", bad) for bad in ([0], [99], [1, 1], ["1"], [True], [1.5], "1", None)),
        *(("choice", bad) for bad in (0, 3, -1, True, "1", None)),
        *(("yes-no", bad) for bad in ("maybe", True, None)),
        *(("sound-check", bad) for bad in (5, "x" * 2001, "\ud800")),
        ("form", {}),
        ("form", {"first_language": "x", "status": "complete"}),
        ("form", {"first_language": "x", "listened_on": "A tin can"}),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_answer_that_the_trial_could_not_give_is_refused(trials, name, answer):
    with pytest.raises(BadAnswer, match="malformed"):
        TASKS[name].read_answer(trials[name], answer)


@pytest.mark.parametrize(
    ("typed", "correct"),
    [("window", True), (" WINDOW! ", True), ("windoe", True), ("yellow", False), ("", False)],
)
def test_the_sound_check_forgives_case_and_a_slip(trials, typed, correct):
    trial = Trial(**vars(trials["sound-check"]) | {"parts": ("window",)})
    assert TASKS["sound-check"].read_answer(trial, typed).correct is correct


@pytest.mark.parametrize(("typed", "correct"), [("47", True), ("４７", True), ("74", False)])
def test_the_sound_check_can_ask_for_a_number(trials, typed, correct):
    trial = Trial(**vars(trials["sound-check"]) | {"parts": ("47",)})
    assert TASKS["sound-check"].read_answer(trial, typed).correct is correct


def test_text_with_no_spaces_takes_time_to_read():
    assert reading_seconds("<p>" + "请听这种语言。" * 100 + "</p>") == pytest.approx(105)
    assert reading_seconds("<p>" + "Please listen. " * 100 + "</p>") == pytest.approx(60)


def test_markdown_cannot_carry_a_script_or_fetch_anything(trials):
    html = trials["page"].display["html"]
    assert "&lt;script&gt;" in html
    assert not any(part in html for part in ("<script", 'href="javascript', "<img"))


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "False"), ("Y", "n"), ("Ja", "Nee")])
def test_a_key_of_yes_or_no_can_be_written_as_lists_have_it(yes, no):
    items = f"{{rows: [{{form: ba, k: {yes}}}, {{form: ku, k: {no}}}]}}"
    study = tiny("{name: a, task: yes-no, key: k}", items=items, wording="{language: nl}")
    assert {x.stimulus: x.key for x in phases_of(study)["a"]} == {"ba": "yes", "ku": "no"}

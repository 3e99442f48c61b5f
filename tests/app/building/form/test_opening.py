"""Every study opens as controls, and opening it changes nothing."""

import re
from pathlib import Path

import pytest

import bidaku
from bidaku.app.building.form.changes import apply
from bidaku.app.building.form.study_form import PARTS
from bidaku.errors import UserError
from bidaku.study.declarations import declarations
from bidaku.study.settings.design import Design
from tests.support.form import Filler, Page, rendered

BUILT_IN = sorted(x.stem for x in Path(bidaku.__file__).parent.glob("study/builtin/*.yaml"))
LISTED = """\
title: Tiny
participants_per_cell: 2
items: words.csv
phases:
  - {name: judge, task: yes-no, key: legal}
"""
WORDS = {"words.csv": "form,legal,set\nba.ku,yes,a\ndi.po,no,a\nlu.ga,yes,b\nte.mi,no,b\n"}


@pytest.fixture(scope="module", params=BUILT_IN)
def form(request):
    return Filler.of_built_in(request.param).form


def test_a_built_in_study_has_no_raw_text_and_saving_it_untouched_changes_no_byte(form):
    for key in form.sections:
        panel = form.panel(key)
        page = Page(rendered(panel))
        typed = [value for values in page.posted.values() for value in values]
        assert [each.id for each in panel.controls if each.kind == "stray"] == []
        assert [text for text in (*page.text, *typed) if re.search("[{}`]", text)] == []
        assert len(set(page.ids)) == len(page.ids)
        assert apply(form, key, page.posted).files == form.files


def test_every_value_that_a_built_in_study_sets_has_a_control(form):
    def paths(given, path=()):
        if isinstance(given, dict | list):
            for step, each in given.items() if isinstance(given, dict) else enumerate(given):
                yield from paths(each, (*path, step)) if step != "by" else ()
        else:
            yield path

    controls = [each for key in form.sections for each in form.panel(key).controls]
    held = {each.spot.path for each in controls if not (each.children or each.head)}
    held |= {at for each in controls if each.edit for at in each.spot.implied}
    lost = [x for x in paths(form.settings) if held.isdisjoint(x[:n] for n in range(len(x) + 1))]
    assert lost == []


def test_every_setting_of_a_study_is_in_one_part():
    in_parts = [name for part in PARTS for name in part.settings]
    assert sorted([*in_parts, "phases"]) == sorted(declarations(Design))


def test_a_yes_no_phase_on_a_list_asks_a_few_questions_and_none_about_streams():
    filler = Filler(LISTED, WORDS).open("judge")
    panel = filler.form.panel(filler.section)
    headings = ["What people get", "What they do", "How many", "In what order"]
    assert [part.heading for part in panel.parts[1:]] == headings
    assert len(filler.shown()[1:]) <= 9
    assert not [each.label for each in panel.controls if "stream" in each.label.lower()]
    assert list(filler.control("Right answer").choices) == ["", "form", "legal", "set"]


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("items: {count: many}", "judge › Number of trials"),
        ("items: {where: {set: []}}", "judge › Only items where › set"),
        ("order: {repeats: {by: group, a: 1, b: x}}", "judge › Times that each trial comes › "),
        ("steps: [{ms: 5}, {blank_ms: x}]", "judge › Blank between units (ms)"),
        ("order: {max_run: 2}", "judge › Max run: most in a row with the same"),
        ("promt: Well?", "judge › promt"),
    ],
)
def test_a_mistake_is_placed_at_its_control(written, label):
    text = LISTED.replace("key: legal", written) + "factors: {group: [a, b]}\n"
    filler = Filler(text, WORDS)
    with pytest.raises(UserError) as mistake:
        _ = filler.study
    place = filler.form.place_at(mistake.value.path, mistake.value.line)
    assert place.label.startswith(label)
    assert f'id="{place.control}-problem"' in rendered(
        filler.form.panel(place.section), {place.control: ["Wrong."]}
    )


@pytest.mark.parametrize("written", ["order: {max_run: 2}", "promt: Well?", "prompt: [a, b]"])
def test_what_no_control_can_hold_can_be_cleared(written):
    filler = Filler(LISTED.replace("key: legal", written), WORDS).open("judge")
    [stray] = [each for each in filler.form.panel(filler.section).controls if each.kind == "stray"]
    assert filler.press(f"Clear {stray.label}").phase == {"name": "judge", "task": "yes-no"}


def test_a_users_text_stays_text():
    filler = Filler(LISTED, {"words.csv": 'form,"<b>x</b>"\nba,"<i>"\nku,"<i>"\npo,"\'>"\n'})
    filler.open("judge").fill("Add a filter", "<b>x</b>").fill("Line on the screen", '"><script>')
    assert not re.search("<(b|i|script)>", rendered(filler.form.panel(filler.section)))

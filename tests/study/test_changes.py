import pytest

from bidaku.study.changes import changes, same_design
from tests.support.studies import tiny

FORM = "{name: ask, task: form, questions: [{name: hand, ask: %s, options: [%s]}]}"
RATING = "{name: rate, task: rating, items: language, %s}"


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (
            {"debrief": "Thnak you."},
            {"debrief": "Thank you."},
            "in debrief, “Thnak” became “Thank”",
        ),
        ({"title": "A study"}, {"title": "A short study"}, "in title, “short” was added"),
        ({}, {"wording": "{next: Onward}"}, "in wording.next, “Next” became “Onward”"),
    ],
)
def test_top_level_text_is_wording(before, after, said):
    assert list(map(str, changes(tiny(**before), tiny(**after)))) == [said]


@pytest.mark.parametrize(
    ("before", "after", "is_wording"),
    [
        ("{name: a, task: page, text: Helo}", "{name: a, task: page, text: Hello}", True),
        ("{name: a, task: page, text: Hello}", "{name: b, task: page, text: Hello}", False),
        (RATING % "prompt: How good", RATING % "prompt: How bad", True),
        (RATING % "ends: [Por, Good]", RATING % "ends: [Poor, Good]", True),
        (RATING % "ends: [Poor, Good]", RATING % "ends: [Good, Poor]", False),
        (RATING % "scale: 5", RATING % "scale: 7", False),
        (FORM % ("Wich hand", "left, right"), FORM % ("Which hand", "left, right"), True),
        (FORM % ("Hand", "left, rihgt"), FORM % ("Hand", "left, right"), True),
        (FORM % ("Hand", "left, right"), FORM % ("Hand", "left, right, both"), False),
    ],
)
def test_a_phase_can_be_reworded_but_not_rearranged(before, after, is_wording):
    assert changes(tiny(before), tiny(after))
    assert same_design(tiny(before), tiny(after)) == is_wording


def test_an_item_is_design_whatever_its_column_is_called():
    phase = "{name: a, task: listen, items: items, show: text, play: none}"
    before, after = (tiny(phase, items=f"{{rows: [{{text: {x}}}]}}") for x in ("one", "two"))
    assert not same_design(before, after)


def test_targets_and_recruitment_change_nothing_that_participants_get():
    after = tiny(participants_per_cell=3, recruitment="{prolific: {completed: C1}}")
    assert changes(tiny(), after) == []


def test_other_factors_do_not_hide_what_else_changed():
    assert list(map(str, changes(tiny(), tiny(factors="{group: [a]}")))) == ["factors"]
    after = tiny("{name: a, task: page, text: Hello}", factors="{group: [a]}", seed=7)
    assert {str(change) for change in changes(tiny(), after)} == {"factors", "phases", "seed"}

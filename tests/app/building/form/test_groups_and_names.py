"""Factors and levels, settings that differ by them, and renaming."""

import re

import pytest

from bidaku.app.building.form.renaming import column_renamed
from bidaku.errors import UserError
from tests.support.form import Filler, trials_of

STUDY = """\
title: Tiny
factors:
  group: [a, b]  # who hears what
participants_per_cell: 2
items: words.csv
tables:
  nouns: {rows: [{form: [ba, ku]}]}
  pairs: {grammar: {S: nouns =nouns | po -nouns (2)}}
phases:
  - {name: learn, task: listen, items: {from: nouns}, order: {repeats: {by: group, a: 1, b: 3}}}
  - name: judge
    task: yes-no
    key: legal
    items: {where: {set: {by: group}}}
  - {name: again, task: yes-no, key: legal}
  - {name: ask, task: form, questions: [{name: age, ask: Age?, between: [1, 99]}]}
sittings: [{from: again, hours: [1, 2]}]
bonuses: [{amount: 1, phase: judge, top: 0.5}]
exclude: [{reason: Slow, phase: judge, below: 0.5}, {reason: Young, question: age, below: 18}]
analyses:
  - name: main
    phase: judge, again
    where: {group: [a, b], phase: [judge, again]}
    formula: correct ~ group * legal + (1 | participant)
    reference: {group: b}
    comparisons: {factor: group, levels: a, against: b}
""".replace(" (2)", "")
WORDS = {"words.csv": "form,legal,set\nba.ku,yes,a\ndi.po,no,a\nlu.ga,yes,b\nte.mi,no,b\n"}


@pytest.fixture
def filler():
    return Filler(STUDY, WORDS)


def with_column_renamed(form, source, old, new):
    return form.text_with(column_renamed(form, source, old, new))


def heard(filler):
    study = filler.study
    return [sorted(x.sounds for x in trials_of(study, cell=n)) for n in range(len(study.cells))]


def test_a_phases_new_name_may_have_spaces_and_is_carried_through(filler):
    before = heard(filler)
    filler.open("judge").fill("Name of the phase", "First test")
    filler.open("again").fill("Name of the phase", "2nd test")
    design = filler.study.shared
    assert not re.search("judge|again\\b", filler.text)
    assert design.bonuses[0].phase == design.exclude[0].phase == "First-test"
    assert design.sittings[0].first_phase == "phase-2nd-test"
    assert design.analyses[0].phase == "First-test, phase-2nd-test"
    assert heard(filler) == before


def test_a_factors_new_name_is_carried_through(filler):
    filler.open("Groups").fill("Name of the factor", "word order")
    assert filler.text == STUDY.replace("group", "word_order")


def test_a_levels_new_name_is_carried_through_and_its_people_get_what_they_did(filler):
    before = heard(filler)
    filler.open("Groups").fill("Level 2", "long training")
    [analysis] = filler.study.shared.analyses
    assert analysis.reference == {"group": "long training"}
    assert analysis.comparisons[0].against == ("long training",)
    assert analysis.where["group"] == ("a", "long training")
    assert heard(filler) == before
    assert "# who hears what" in filler.text


def test_a_lists_new_name_is_carried_through_to_phases_and_grammars(filler):
    filler.open("Words and items").fill("Named list 1", "my things")
    assert filler.text == STUDY.replace("nouns", "my-things")


def test_a_questions_new_name_is_carried_through(filler):
    filler.open("ask").fill("Name in the data", "in years")
    assert filler.study.shared.exclude[1].question == "in_years"


def test_a_columns_new_name_is_carried_through(filler):
    renamed = with_column_renamed(filler.form, "words.csv", "legal", "Is Fine")
    assert renamed == STUDY.replace("legal", "is_fine")
    assert with_column_renamed(filler.form, "nouns", "legal", "fine") == STUDY


def test_a_chain_follows_its_phases_name():
    filler = (
        Filler.of_built_in("iterated-learning").open("test").fill("Name of the phase", "naming")
    )
    assert filler.study.shared.chains.source == "naming"


def test_a_table_that_a_level_names_can_be_renamed():
    filler = Filler.of_built_in("word-order").open("Words and items").fill("Named list 3", "before")
    assert filler.study.shared.phases[6].items.source == "before"


def test_a_within_factor_and_its_levels_can_be_renamed():
    text = STUDY.partition("sittings")[0].replace("a: 1, b: 3", "x-y: 1, y-x: 3")
    text = text.replace("repeats: {by: group", "repeats: {by: talker_order")
    filler = Filler(text + "within: {talker: {x: judge, y: again}}\n", WORDS).open("Groups")
    filler.fill("Within-participant factor 1", "voice")
    filler.fill("Within-participant factors", "Level 1", "same")
    assert filler.study.cells[1].levels == {"group": "a", "voice_order": "y-same"}
    assert filler.study.cells[1].design.phases[0].order.repeats == 3


@pytest.mark.parametrize(
    ("part", "label", "name"),
    [
        ("judge", "Name of the phase", "again"),
        ("Groups", "Level 1", "b"),
        ("Words and items", "Named list 1", "pairs"),
    ],
)
def test_a_name_that_is_taken_is_refused(filler, part, label, name):
    with pytest.raises(UserError, match="already"):
        filler.open(part).fill(label, name)


def test_a_level_added_after_a_setting_was_varied_gets_a_field_and_nothing_is_lost(filler):
    filler.open("again").press("Vary by group: Line on the screen")
    filler.fill("Line on the screen", "a", "Old?").fill("Line on the screen", "b", "New?")
    filler.open("Groups").press("Add a level to group").fill("Level 3", "third")
    filler.open("again").fill("Line on the screen", "third", "Both?")
    assert [cell.design.phases[2].prompt for cell in filler.study.cells] == [
        "Old?",
        "New?",
        "Both?",
    ]


def test_a_level_that_the_file_gives_no_value_has_an_empty_field():
    filler = Filler(STUDY.replace("group: [a, b]  #", "group: [a, b, c]  #"), WORDS).open("learn")
    filler.fill("Times that each trial comes", "c", "5")
    assert filler.study.cells[2].design.phases[0].order.repeats == 5


def test_a_filter_that_differs_by_group_gives_each_the_rows_with_its_name(filler):
    filler.open("again").fill("Add a filter", "set").press("Vary by group: set")
    assert [x.design.phases[2].items.where for x in filler.study.cells] == [
        {"set": ("a",)},
        {"set": ("b",)},
    ]


def test_removing_a_level_or_a_factor_leaves_a_study_that_works():
    filler = Filler.of_built_in("frank2010").open("Groups").press("Remove length2")
    assert len(filler.study.cells) == 18
    assert "length2," not in filler.text
    study = Filler.of_built_in("stress-cue").open("Groups").press("Remove the factor stress").study
    assert study.shared.analyses[0].formula == "correct ~ 1 + (1 | participant)"
    assert study.shared.phases[3].voice == {"stress": "initial"}


SHADOWED = """\
title: Tiny
participants_per_cell: 2
items:
  file: words.csv
  where: {set: a}
  columns: {early: "{set}1", set: "{set}x", late: "{set}2"}
phases:
  - {name: judge, task: yes-no, items: {where: {set: ax}}}
"""


def test_a_made_column_and_the_one_whose_name_it_takes_are_renamed_apart():
    made = Filler(SHADOWED, WORDS).open("Words and items").fill("Made column 2", "kind").text
    assert made == SHADOWED.replace(
        'set: "{set}x", late: "{set}', 'kind: "{set}x", late: "{kind}'
    ).replace("set: ax", "kind: ax")
    given = with_column_renamed(Filler(SHADOWED, WORDS).form, "words.csv", "set", "kind")
    assert given == re.sub(r"set(?=: a}|}1|}x)", "kind", SHADOWED)


def test_a_codes_new_name_and_its_categories_are_carried_through():
    text = """\
title: Tiny
participants_per_cell: 2
items: words.csv
phases: [{name: say, task: typed}]
coding: [{name: order, phase: say, categories: {first: "*a", last: "*b"}}]
analyses:
  - {name: main, phase: say, formula: order == "first" ~ 1 + (1 | participant), where: {order: [first, last]}}
"""  # noqa: E501
    filler = Filler(text, WORDS).open("Coding").fill("Name of the code", "Word order")
    [analysis] = filler.fill("Category 1", "early").study.shared.analyses
    assert analysis.formula.startswith('word_order == "early" ~')
    assert analysis.where == {"word_order": ("early", "last")}

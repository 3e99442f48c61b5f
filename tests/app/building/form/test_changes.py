"""What the controls write."""

import pytest

import bidaku
from bidaku.analysis.declared.check import check_analyses
from bidaku.app.building.form import phases
from bidaku.app.building.form.differences import differences
from bidaku.app.building.problems.fixing import with_fix
from bidaku.app.building.unfinished import BLANK
from tests.support.form import Filler, Page, rendered, trials_of
from tests.support.small_chains import chained, game

LISTED = """\
title: Tiny  # shown to people
participants_per_cell: 2
items: words.csv
phases:
  # the test
  - {name: judge, task: yes-no, key: legal}
"""
WORDS = {"words.csv": "form,legal,set\nba.ku,yes,a\ndi.po,no,a\nlu.ga,yes,b\nte.mi,no,b\n"}
GRAMMAR = "items: {grammar: {S: A A B, A: ba | ku | di, B: po | te}}\n"


def judge(more=""):
    return Filler(LISTED + more, WORDS).open("judge")


def test_a_change_rewrites_only_its_setting_and_undoing_it_by_hand_leaves_no_trace():
    filler = judge().fill("Times that each trial comes", "2")
    assert filler.text == LISTED.replace("legal}", "legal, order: {repeats: 2}}")
    assert filler.fill("Times that each trial comes", "").text == LISTED
    assert filler.fill("Number of trials", "3").fill("Number of trials", "").text == LISTED


def test_text_that_looks_like_yaml_is_kept_as_text():
    typed = "Is it {this}: or #that, [really]?"
    assert judge().fill("Line on the screen", typed).study.shared.phases[0].prompt == typed


@pytest.mark.parametrize(
    "source", ["items: words.csv\n", "language: {words: {lengths: [2, 2, 2, 2]}}\n", GRAMMAR]
)
def test_the_number_of_trials_is_one_control_whatever_the_source(source):
    filler = Filler(LISTED.replace("items: words.csv\n", source).replace(", key: legal", ""), WORDS)
    filler.open("judge").fill("Number of trials", "3")
    assert len(trials_of(filler.study)) == 3


def test_a_lists_items_repeat_only_when_that_is_asked_for():
    filler = judge().fill("Number of trials", "10")
    with pytest.raises(bidaku.UserError, match="only 4 exist") as shortage:
        trials_of(filler.study)
    assert filler.form.place_at(shortage.value.path).label == "judge › Number of trials"
    filler.files["tiny.yaml"] = with_fix(filler.text, shortage.value.fix)
    assert len(trials_of(filler.study)) == 10
    assert filler.fill("Number of trials", "").text == LISTED


def test_the_number_of_trials_says_what_multiplies_it():
    filler = Filler(BLANK).add("Say yes or no to each item").fill("Number of trials", "8")
    filler.fill("Times that each trial comes", "3")
    assert filler.control("Number of trials").hint.endswith("that makes 48.")
    assert len(trials_of(filler.study, "test")) == 48


def test_a_number_typed_for_the_longest_run_is_about_the_right_answer():
    filler = judge().fill("Max run: most in a row with the same", "legal", "2")
    assert filler.study.shared.phases[0].order.max_run == {"legal": 2}
    assert filler.fill("Column 1", "set").phase["order"] == {"max_run": {"set": "2"}}


def test_a_filter_offers_the_columns_own_values():
    filler = judge().fill("Add a filter", "set")
    assert list(filler.control("Only items where", "set").choices) == ["a", "b"]
    assert filler.fill("set", ["b"]).phase["items"] == {"where": {"set": "b"}}


def test_columns_are_played_in_the_order_of_their_ticks():
    filler = judge().fill("What is played", ["set"]).fill("What is played", ["form", "set"])
    assert filler.phase["play"] == ["set", "form"]
    assert filler.fill("What is played", ["Nothing", "form", "set"]).phase["play"] == "none"
    assert filler.fill("What is played", ["Nothing", "form"]).phase["play"] == "form"


def test_a_choice_takes_away_the_settings_that_went_with_the_last():
    filler = Filler.of_built_in("triplet-stream").open("test")
    filler.fill("Wrong options (foils)", "non-words")
    assert filler.study.shared.phases[6].items.foils.kind == "non-words"
    filler.open("exposure").fill("Each trial has", "One item")
    assert filler.study.shared.phases[4].items.model_fields_set == set()


def test_a_shorthand_stays_short():
    filler = Filler.of_built_in("triplet-stream")
    before = filler.text
    assert filler.open("exposure").fill("Words in the stream", "300").text == before.replace(
        "stream: 270", "stream: 300"
    )


def test_a_template_is_put_together_from_columns_and_text():
    filler = judge().open("Words and items").fill("Add a made column", "plural")
    template = filler.control("Made of").id
    filler.post({template: ["", "form"]}).post({template: ["", "form", "", ".mu", ""]})
    assert filler.form.settings["items"]["columns"] == {"plural": "{form}.mu"}
    assert trials_of(filler.study)[0].properties["plural"].endswith(".mu")


def test_ready_made_questions_are_edited_in_the_studys_language():
    filler = judge("wording: {language: nl}\n").add("Give their language background")
    before = filler.study.shared.phases[1].questions
    after = filler.press("Remove question 5").press("Move up question 2").study.shared.phases[1]
    assert after.questions == (before[1], before[0], *before[2:4])


def test_a_text_in_a_file_of_its_own_is_edited_there():
    filler = Filler.of_built_in("demo")
    before = filler.text
    filler.open("consent").fill("Text", "Do you\r\nagree?")
    assert (filler.text, filler.files["consent.md"]) == (before, "Do you\nagree?\n")


def test_writing_in_a_copied_phase_leaves_the_text_of_its_original():
    filler = Filler(LISTED + "  - {name: hi, task: page, text: hi.md}\n", WORDS, **{"hi.md": "Hi"})
    filler.take(phases.with_phase_copied(filler.form, 1)).fill("Text", "Bye")
    assert [phase.text for phase in filler.study.shared.phases[1:]] == ["Hi", "Bye"]


def test_a_key_can_be_in_the_studys_own_yes_and_no():
    words = {"words.csv": "form,legal\nba.ku,Ja\ndi.po,nee\n"}
    filler = (
        Filler(LISTED, words).open("Language and phrases").fill("Language of the study", "Dutch")
    )
    keys = {trial.properties["legal"]: trial.key for trial in trials_of(filler.study)}
    assert keys == {"Ja": "yes", "nee": "no"}


def test_the_usual_analysis_is_an_outcome_and_a_comparison():
    filler = judge("factors: {group: [a, b]}\n").open("Analyses").press("Add an analysis")
    assert filler.study.shared.analyses[0].formula == "correct ~ group + (1 | participant)"
    filler.fill("Outcome", "Reaction time (log)").fill("Compare", ["group", "legal"])
    [analysis] = filler.study.shared.analyses
    assert analysis.formula == "log(rt_ms) ~ group * legal + (legal | participant)"


@pytest.mark.parametrize(("study", "unit"), [(chained(), "chain"), (game(), "pair")])
def test_the_usual_analysis_does_not_take_linked_people_for_independent(study, unit):
    filler = Filler(study.files["tiny.yaml"].replace("count: 1", "count: 4"))
    filler.open("Analyses").press("Add an analysis")
    assert filler.control("Formula").value.endswith(f" + (1 | {unit})")
    check_analyses(filler.study)


def test_a_formula_written_by_hand_survives_a_change_of_outcome():
    filler = judge().open("Analyses").press("Add an analysis")
    filler.fill("Formula", "correct ~ set + (1 | participant) + (1 | form)")
    filler.fill("Outcome", "The answer given")
    assert filler.control("Formula").value == "response ~ set + (1 | participant) + (1 | form)"


@pytest.mark.parametrize("part", ["Exclusions", "Bonuses", "Sittings, chains and pairs"])
def test_a_new_entry_starts_with_settings_that_work(part):
    filler = Filler.of_built_in("triplet-stream").open(part)
    [add] = [x for each in filler.form.panel(filler.section).controls for x in each.buttons]
    design = filler.press(add.label).study.shared
    assert len(design.exclude + design.bonuses + design.sittings) == 1


OFFERS = [each.title for each in phases.offered_phases(Filler(BLANK).form)]


@pytest.mark.parametrize(
    "items", ["", "items: words.csv\n", "tables: {mine: words.csv}\n", GRAMMAR]
)
def test_each_new_phase_works_with_the_studys_own_items(items):
    for title in OFFERS:
        study = Filler(BLANK + items, WORDS).add(title).study
        assert trials_of(study, study.shared.phases[-1].name), title


def test_a_list_of_pictures_alone_is_shown_and_not_played():
    lists = {"words.csv": "picture\nshape-1\nshape-2\n"}
    filler = Filler(BLANK + "items: words.csv\n", lists).add("Rate each item on a scale")
    assert sorted(x.pictures for x in trials_of(filler.study, "rating")) == [
        ("shape-1",),
        ("shape-2",),
    ]


def test_phases_are_moved_with_their_comments_copied_and_removed():
    filler = judge().add("Read instructions").add("Give consent")
    filler.take(phases.with_phase_moved(filler.form, 2, 1))
    filler.take(phases.with_phase_copied(filler.form, 2))
    names = [each.title for each in filler.form.phases]
    assert names == ["consent", "instructions", "judge", "judge-2"]
    assert "# the test\n  - {name: judge," in filler.text
    assert len(filler.take(phases.without_phase(filler.form, 3)).study.shared.phases) == 3


def test_a_button_that_has_gone_is_refused():
    with pytest.raises(bidaku.UserError, match="changed meanwhile"):
        judge().post({"do": ["phases-0-steps-3-remove"]})


def test_the_grids_column_menus_are_not_repeated_but_their_changes_are_listed():
    made = '{file: words.csv, columns: {sound: "{set}", odd: "{set}", picture: "{odd}"}}'
    filler = Filler(LISTED.replace("words.csv", made), WORDS).open("Words and items")
    posted = Page(rendered(filler.form.panel(filler.section))).posted
    assert [x[0] for name, x in posted.items() if name.endswith("-key")] == ["odd", "picture"]
    other = Filler(filler.text.replace('sound: "{set}', 'sound: "{legal}'), WORDS)
    assert [each[1:3] for each in differences(filler.form, other.form)] == [("set", "legal")]


def test_a_chain_of_pairs_is_turned_on_and_off():
    filler = Filler.of_built_in("director-matcher").open("Sittings, chains and pairs")
    chains = "Each person learns what the last produced (chains)"
    assert "chains" not in filler.fill(chains, "").form.settings
    filler.fill(chains, "yes").fill("Phase whose answers are passed on", "direct")
    filler.fill("Longest turn (s)", "45").open("match").fill("Mix with the phase before", "None")
    design = filler.fill("Mix with the phase before", "A partner answers each item").study.shared
    assert (design.participants_per_cell, design.pairs.turn_seconds) == (40, 45)


def test_a_recruiter_is_turned_on_with_the_code_that_it_needs():
    filler = judge().open("Recruiting").fill("Recruit on Prolific", "yes")
    assert filler.fill("Completion code", "C1").study.shared.recruitment.prolific.completed == "C1"
    assert filler.fill("Recruit on Prolific", "").text == LISTED


def test_an_answer_can_have_a_comma():
    filler = judge().add("Answer your own questions")
    filler.fill("Answers to pick from", "Yes, often\r\nNo")
    assert filler.study.shared.phases[1].questions[0].options == ("Yes, often", "No")


def test_items_get_random_intercepts_that_outlast_another_comparison():
    filler = judge().open("Analyses").press("Add an analysis")
    filler.fill("Random effects of items", ["Each stimulus"]).fill("Compare", ["legal"])
    formula = "correct ~ legal + (legal | participant)"
    assert filler.control("Formula").value == f"{formula} + (1 | stimulus)"
    assert filler.fill("Random effects of items", []).control("Formula").value == formula


def test_a_stream_has_no_two_controls_of_one_name():
    filler = Filler.of_built_in("triplet-stream").open("exposure")
    assert "Shuffle for each participant" not in [
        x.label for x in filler.form.panel(filler.section).controls
    ]
    parts = filler.fill("Number of trials", "2").form.panel(filler.section).parts
    labels = [each.label for part in parts for each in (*part.first, *part.more)]
    assert "Shuffle for each participant" in labels
    assert len(set(labels)) == len(labels)


def test_changes_are_said_in_the_controls_words():
    filler = judge()
    before = filler.form
    filler.fill("Right answer", "set").fill("Add a filter", "legal").fill(
        "Name of the phase", "test"
    )
    filler.add("Read instructions").open("About").fill("Title", "Small")
    assert [each[:3] for each in differences(before, filler.form)] == [
        ("Timeline", "judge", "test, instructions"),
        ("About › Title", "Tiny", "Small"),
        ("test › Name of the phase", "judge", "test"),
        ("test › Right answer", "legal", "set"),
        ("test › Only items where › legal", "", "yes"),
    ]

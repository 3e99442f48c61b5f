"""Declaring codes, and those that follow from an answer's text."""

import pytest

from bidaku.analysis.coding.summary import coding_summary
from bidaku.analysis.declared.check import check_analyses
from bidaku.analysis.study_table import simulated_table
from bidaku.errors import UserError
from bidaku.study import load_study
from bidaku.study.changes import same_design
from bidaku.study.export.codes import CodingScheme, Judgments
from bidaku.study.export.columns import ExportColumns, require_distinct_columns
from tests.study.test_json_schema import is_valid
from tests.support.coding import CODED
from tests.support.studies import phases_of, study_of


def cells(phase, response="", text=CODED, **judged):
    """The cells of the answer for `ʃa.mi fu`."""
    study = study_of(text)
    trial = next(x for x in phases_of(study)[phase] if x.key == "ʃa.mi fu")
    scheme = CodingScheme.of([study]).spelt_by([study.shared.spelling])
    given = {
        name: values if isinstance(values, Judgments) else Judgments(dict(enumerate(values, 1)))
        for name, values in judged.items()
    }
    return scheme.cells(trial, response, given)


@pytest.mark.parametrize(
    ("typed", "order"),
    [
        ("ʃami fu", "noun-first"),
        (" Shami  FU", "noun-first"),
        ("fu ˈʃa.mi", "adjective-first"),
        ("fu shami fu", "adjective-first"),
        ("sha mifu", None),
        ("fu", None),
        ("*", None),
    ],
)
def test_a_typed_answer_gets_the_first_category_that_it_fits(typed, order):
    found = cells("write", typed)
    assert (found["order"], found["order_status"]) == (order, "derived" if order else "uncoded")


def test_a_transcription_is_scored_and_classified_whatever_its_spaces():
    found = cells("say", transcription=["sha mifu"])
    assert (found["response"], found["correct"], found["order"]) == ("sha mifu", True, "noun-first")
    found = cells("say", transcription=["ʃa mu fu"])
    assert (found["correct"], found["edit_distance"]) == (False, 1)
    assert found["syllable_recall"] == pytest.approx(2 / 3)


def test_silence_is_wrong_and_what_cannot_be_made_out_is_not_scored():
    silent, unclear = (cells("say", transcription=[each]) for each in ("0", "xxx"))
    assert (silent["correct"], silent["syllable_recall"], silent["response"]) == (False, 0, "")
    assert (unclear["correct"], unclear["syllable_recall"], unclear["order"]) == (None, None, None)


@pytest.mark.parametrize(
    ("judged", "value", "status"),
    [
        (["other"], "other", "single"),
        (["other", "other"], "other", "agreed"),
        (["other", "other", "noun-first"], None, "disputed"),
        (Judgments({1: "other", 2: "noun-first"}, "adjective-first"), "adjective-first", "settled"),
    ],
)
def test_coders_come_before_templates_and_a_majority_settles_nothing(judged, value, status):
    found = cells("write", "shami fu", order=judged)
    assert (found["order"], found["order_status"]) == (value, status)


def test_a_disputed_transcription_gives_no_score_and_no_category():
    found = cells("say", transcription=["shami fu", "fu shami"])
    assert [found[x] for x in ("transcription", "correct", "similarity", "order")] == [None] * 4
    assert found["transcription_coders"] == "1: shami fu | 2: fu shami"


def test_a_typed_answer_is_scored_again_only_once_it_is_transcribed():
    text = CODED + "  - {name: transcription, phase: write}\n"
    assert "correct" not in cells("write", "shmai fu", text)
    found = cells("write", "shmai fu", text, transcription=["shami fu"])
    assert (found["correct"], found["order"], "response" in found) == (True, "noun-first", False)


def test_coding_changes_nobodys_trials():
    assert same_design(study_of(CODED), study_of(CODED[: CODED.index("coding:")]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name: order", "name: adjective", r":14: .*already has a column `adjective`"),
        ("name: order", "name: rt_ms", "already has a column `rt_ms`"),
        ("name: order", "name: group", "already has a column `group`"),
        ("name: order", "name: transcription", "has no `categories`"),
        ("[say, write]", "[say, wrote]", r":15: .*`wrote` is no phase to code.*write"),
        ("[say, write]", "consent", "neither spoken nor typed"),
        ("show: noun\n", "show: nuon\n", r":16: .*no column `nuon`.*noun"),
        ('"{noun} {adjective}"\n', '"{verb}"\n', r":18: .*no column `verb`"),
        ("other:", "Noun-First:", "only in case"),
        ("other:", "'a|b':", "cannot name a category"),
        ("{adjective: [fu, zo]}", "{adjective: [fu], transcription: [a]}", "what was said aloud"),
    ],
)
def test_a_mistake_is_refused_with_its_line(old, new, message):
    assert old in CODED
    with pytest.raises(UserError, match=message):
        require_distinct_columns(study_of(CODED.replace(old, new)))


def test_the_dry_run_knows_codes_their_categories_and_speech_onsets():
    def check(formula):
        check_analyses(
            study_of(CODED + f"analyses: [{{name: a, phase: say, formula: '{formula}'}}]")
        )

    check('I(order == "other") ~ group + (1 | participant)')
    check("correct ~ order + speech_onset_ms + (1 | participant)")
    with pytest.raises(UserError, match="no row has `order` = “noun-frist”"):
        check('I(order == "noun-frist") ~ group + (1 | participant)')


def test_a_studys_own_column_keeps_its_name_beside_a_later_score():
    text = CODED.replace("{adjective: [fu, zo]}", "{adjective: [fu], edit_distance: [near, far]}")
    require_distinct_columns(study := study_of(text.replace("group", "syllable_recall")))
    assert {"run_edit_distance", "run_syllable_recall"} < ExportColumns.of([study]).trials.keys()
    table = simulated_table(study, 2, "tp")
    rows = table.to_frame().query("phase == 'write'")
    assert set(rows["edit_distance"]) == {"near", "far"}
    assert set(rows["syllable_recall"]) == {"a", "b"}
    assert (rows["run_edit_distance"] >= 0).all()
    assert "edit_distance" not in table.score_columns


def test_word_order_has_its_proportions_and_a_learners_phrases_need_no_coder():
    study = load_study("word-order")
    training = [x.properties for x in phases_of(study, 1)["training"]]
    firsts = [x["kind"] for x in training if x["item_order"] == "noun-first"]
    assert (len(training), firsts.count("adjective"), firsts.count("numeral")) == (80, 12, 28)
    table = simulated_table(study, 8)
    rows = table.to_frame().query("phase == 'test'")
    assert (rows["transcription"] == rows["response"]).all()
    assert ((rows["order"] == rows["item_order"].astype(str)) == (rows["correct"] == 1)).all()
    assert set(rows["order"]) >= {"noun-first", "modifier-first"}
    summary = coding_summary(table, study)
    assert not summary.missing
    assert "coder" not in summary.methods
    assert "simulated" in summary.tables[0].labelled_title


def test_chunk_recalls_controls_share_every_syllable_with_its_words_and_no_pair():
    heard = {"structured": set(), "control": set()}
    for trial in phases_of(load_study("chunk-recall"))["recall"]:
        heard[trial.properties["kind"]].update(tuple(x.split(".")) for x in trial.key.split())
    words, controls = heard.values()
    assert {x for word in words for x in word} == {x for word in controls for x in word}
    pairs = [{word[i : i + 2] for word in each for i in (0, 1)} for each in (words, controls)]
    assert len(pairs[0]) == 12
    assert pairs[0].isdisjoint(pairs[1])


def test_categories_can_just_be_listed():
    text = CODED + "  - {name: fluency, phase: say, categories: [fluent, 2]}\n"
    assert list(study_of(text).shared.coding[1].categories) == ["fluent", "2"]
    assert is_valid(text.replace("other:", 'other: "*"'))

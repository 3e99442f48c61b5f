"""Cross-situational learners in studies, and the tables that they are fitted to."""

import numpy as np
import pytest

import bidaku
from bidaku import Layout, NameChoice, ReferentChoice, Situation, UserError, learner_named
from bidaku.analysis.learner_choice import able_learners, learner_for
from bidaku.analysis.referents.choices import ReferentChoices, has_referent_choices
from bidaku.analysis.referents.simulated import choice_probabilities
from bidaku.analysis.simulation import Simulator
from bidaku.analysis.study_table import table_of
from bidaku.app.building.launch import launch
from bidaku.app.participants.pilot import Directly, simulate
from bidaku.app.results.anonymity import Anonymity
from bidaku.study.export.columns import ExportColumns
from tests.support.studies import exported, finish, join, phases_of, right_answer, shortened, tiny
from tests.support.voices import spoken, wav

NAMES = ("kachergis", "fazly", "propose-but-verify", "pursuit")
KACHERGIS = learner_named("kachergis")
ITEMS = """{rows: [
    {form: ba.di, picture: shape-1, gloss: cup}, {form: ku.po, picture: shape-2, gloss: dog},
    {form: ʃe.mu, picture: shape-3, gloss: hat}, {form: to.ne, picture: shape-4, gloss: key}]}"""
TRAIN = "{name: train, task: listen, together: 2, order: {repeats: 6}, %s}"
TEST = "{name: test, task: choice, %s}"
PICTURES = "items: {foils: {count: 3, of: picture}}"
WORDS = "items: {foils: {count: 3, of: form}}"


def choices_of(table):
    rows = table.frame.join(table.structure["is_training"])
    rows = rows.assign(scored=table.structure["is_scored"]).sort_values("trial")
    return [ReferentChoices.of(own) for _, own in rows.groupby("participant")]


def taken(study):
    """Return one simulated participant's trials, and what a fit would read from their rows."""
    answered = list(Simulator(KACHERGIS).take(study, 1))
    [choices] = choices_of(table_of([study], answered))
    return [trial for trial, _ in answered], choices


def accuracy(trials, learner=KACHERGIS):
    found = choice_probabilities(learner, {}, trials, 0, runs=200)
    return [shares[trials[n].options.index(trials[n].key)] for n, shares in found.items()]


def test_the_built_in_study_is_learnt_by_default_and_more_objects_make_it_harder():
    study = bidaku.load_study("cross-situational")
    assert learner_for(study) is KACHERGIS
    test = bidaku.simulate(study, 60).to_frame().query("phase == 'test'")
    two, three = test.groupby("objects")["correct"].mean()
    assert 0.9 > two > three > 0.4


@pytest.mark.parametrize("name", NAMES)
def test_each_learner_beats_chance_in_it(name):
    trials = [x for own in phases_of(bidaku.load_study("cross-situational")).values() for x in own]
    assert np.mean(accuracy(trials, learner_named(name))) > 0.4


@pytest.mark.parametrize(
    ("train", "test", "kind"),
    [
        ("show: picture", PICTURES, ReferentChoice),
        ("show: [picture, form]", PICTURES, ReferentChoice),
        ("show: picture", f"show: picture, {WORDS}", NameChoice),
        ("show: picture", f"show: picture, written: yes, {WORDS}", NameChoice),
        ("show: picture", f"play: none, show: form, {PICTURES}", ReferentChoice),
        ("play: none, show: [form, picture]", PICTURES, ReferentChoice),
        ("steps: [{text: '+', ms: 100}, {show: picture, play: form}]", PICTURES, ReferentChoice),
        ("show: gloss", "written: yes, items: {foils: {count: 3, of: gloss}}", ReferentChoice),
        ("show: gloss", f"show: gloss, {WORDS}", NameChoice),
    ],
)
def test_a_fit_reads_from_the_table_what_the_simulation_was_given(train, test, kind):
    study = tiny(TRAIN % train, TEST % test, items=ITEMS, spelling="{ʃ: sh}")
    trials, choices = taken(study)
    assert learner_for(study) is KACHERGIS
    assert list(map(type, choices.situations.events)) == [Situation] * 12 + [kind] * 4
    assert (len(choices.situations.words), len(choices.situations.referents)) == (4, 4)
    fitted = choices.strengths(KACHERGIS, {}, 0, 1)[range(4), choices.keys]
    assert fitted == pytest.approx(accuracy(trials))
    assert fitted.min() > 0.35


@pytest.mark.parametrize("form", ["", "form: [ba.di, ku.po], "])
def test_recordings_are_words_with_or_without_a_transcription(form):
    files = {"one word.wav": wav(spoken(1)), "two.wav": wav(spoken(2))}
    first, second = (f"form: {x}, " * bool(form) for x in ("ba.di", "ku.po"))
    items = f"""{{rows: [{{{first}sound: one word.wav, picture: shape-1}},
        {{{second}sound: two.wav, picture: shape-2}}]}}"""
    phases = "{name: train, task: listen, show: picture}", TEST % "items: {foils: {of: picture}}"
    trials, choices = taken(tiny(*phases, items=items, assets=files))
    assert len(choices.situations.words) == 2
    assert min(accuracy(trials)) > 0.9


def test_a_list_can_give_each_trial_its_words_and_pictures():
    rows = """{rows: [{a: ba, b: ku, left: shape-2, right: shape-1},
        {a: to, b: ba, left: shape-1, right: shape-3}]}"""
    train = "{name: train, task: listen, play: [a, b], show: [left, right]}"
    study = tiny(train, TEST % "play: a, options: [right, left]", items=rows)
    _, choices = taken(study)
    assert set(choices.situations.events[:2]) == {
        Situation(("ba", "ku"), ("shape-2", "shape-1")),
        Situation(("to", "ba"), ("shape-1", "shape-3")),
    }
    assert KACHERGIS in able_learners(study)


def test_a_picture_that_was_never_shown_teaches_nothing():
    trials, choices = taken(tiny("{name: train, task: listen}", TEST % PICTURES, items=ITEMS))
    assert accuracy(trials) == pytest.approx([0.25] * 4)
    assert choices.knows_nothing


@pytest.mark.parametrize(("feedback", "referents"), [("no", 2), ("yes", 1)])
def test_with_no_training_the_choices_themselves_teach(feedback, referents):
    test = f"feedback: {feedback}, order: {{repeats: 6}}, items: {{foils: {{of: picture}}}}"
    trials, choices = taken(tiny(TEST % test, items=ITEMS))
    assert [len(x.referents) for x in choices.situations.events[1::2]] == [referents] * 24
    assert accuracy(trials)[0] == 0.5
    assert not choices.knows_nothing


def test_a_study_without_referents_has_neither_the_learners_nor_the_columns():
    study = bidaku.load_study("triplet-stream")
    assert "trial_referents" not in ExportColumns.of([study]).trials
    assert not any(each.associates for each in able_learners(study))
    with pytest.raises(UserError, match="`pursuit` cannot learn without referents"):
        bidaku.simulate(study, 1, "pursuit")


def test_a_pilot_exports_what_was_heard_and_shown(lab):
    launched = launch(lab, study := shortened("cross-situational"))
    simulate(Directly(lab, launched), study, Simulator(learner_for(study)), 1, lambda *_: None)
    rows = exported(lab, launched, include_simulated=True)
    heard, asked = ([x for x in rows if x["phase"] == name] for name in ("training", "test"))
    for row in heard:
        assert row["trial_words"] == row["stimulus"]
        assert set(row["trial_referents"].split(" | ")) == set(row["picture"].split(" | "))
    assert heard
    assert [(x["trial_words"], x["trial_referents"], x["trial_key"]) for x in asked] == [
        (x["form"], x["stimulus"], x["picture"]) for x in asked
    ]


def test_an_anonymous_export_has_no_label_that_the_last_generation_typed(lab):
    study = tiny(
        "{name: train, task: listen, play: none, show: [picture, label]}",
        f"{{name: pick, task: choice, play: none, show: label, {PICTURES}}}",
        "{name: test, task: typed, play: none, show: picture, alphabet: privatebcd}",
        items="{rows: [{meaning: [a, b, c, d]}], labels: language, pictures: shapes}",
        language="{words: {lengths: [2, 2, 2, 2], unlike: none}}",
        chains="{count: 1, generations: 2, from: test}",
        factors="{}",
        participants_per_cell=2,
    )
    launched = launch(lab, study)

    def answer(trial):
        return (
            "private" + trial.properties["meaning"]
            if trial.task == "typed"
            else right_answer(trial)
        )

    for _ in range(2):
        finish(lab, join(lab, launched), answer)
    assert any("private" in row["trial_words"] for row in exported(lab, launched))
    assert "private" not in repr(exported(lab, launched, anonymity=Anonymity()))


def test_the_choices_in_a_table_are_likeliest_at_the_setting_that_made_them():
    data = bidaku.simulate(bidaku.load_study("cross-situational"), 40, "pursuit", {"rate": 0.002})
    learner = learner_named("pursuit")
    people = choices_of(data.table)

    def likelihood(rate):
        picked = (x.strengths(learner, {"rate": rate}, 0, 200)[range(12), x.chosen] for x in people)
        return sum(np.log(each).sum() for each in picked)

    assert max((0.0002, 0.002, 0.02), key=likelihood) == 0.002


THEIRS = """id,kind,left,right,first,second,word,picked,hit
p1,learn,cup.jpg,dog.jpg,manu.aiff,bosa.aiff,NA,NA,NA
p1,learn,hat.jpg,cup.jpg,bosa.aiff,kaki.aiff,NA,NA,NA
p1,test,dog.jpg,cup.jpg,NA,NA,bosa.aiff,%s,0
"""
LAYOUT = Layout(
    {"participant": "id", "task": "kind", "response": "picked", "correct": "hit"}
    | {"stimulus": "first,second,word", "trial_referents": "left,right"},
    recode={"task": {"learn": "listen", "test": "choice"}},
)


def test_somebody_elses_table_is_read_from_several_columns(tmp_path):
    (path := tmp_path / "theirs.csv").write_text(THEIRS % "dog.jpg")
    table = bidaku.read_dataset(path, LAYOUT).table
    [choices] = choices_of(table)
    assert has_referent_choices(table)
    assert list(choices.situations.events) == [
        Situation(("manu.aiff", "bosa.aiff"), ("cup.jpg", "dog.jpg")),
        Situation(("bosa.aiff", "kaki.aiff"), ("hat.jpg", "cup.jpg")),
        ReferentChoice(("bosa.aiff",), ("dog.jpg", "cup.jpg")),
    ]
    assert (choices.chosen.tolist(), choices.keys.tolist()) == ([0], [1])


def test_a_response_that_is_no_option_is_explained(tmp_path):
    (path := tmp_path / "theirs.csv").write_text(THEIRS % "left")
    with pytest.raises(UserError, match=r"p1, trial 3: the `response` “left” should be one of"):
        choices_of(bidaku.read_dataset(path, LAYOUT).table)

from dataclasses import replace
from statistics import fmean

import pytest

from bidaku.analysis.learner_choice import usual_learners_for
from bidaku.analysis.power import PowerSettings, estimate_power
from bidaku.analysis.simulation import learner_settings, simulated_rows
from bidaku.errors import UserError
from bidaku.models import LEARNERS
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from tests.support.learners import PHONOTACTIC
from tests.support.studies import shortened, study_of, tiny


def simulated(study, *arguments, **options):
    columns = ExportColumns.of([study]).trials
    rows = simulated_rows(study, *arguments, **options)
    return [dict(zip(columns, row, strict=True)) for row in rows]


@pytest.mark.parametrize("learner", ["tp", "parser", "particle-filter"])
@pytest.mark.parametrize("name", ["meylan2012-click", "meylan2012-2afc", "linzen2014-control"])
def test_every_segmenter_completes_every_kind_of_study(name, learner):
    rows = simulated(shortened(name), 2, learner, lapse=0.2)
    assert [(row["simulated"], row["status"]) for row in rows if row["task"] == "form"] == [
        (True, "complete")
    ] * 2


def test_lapses_pull_forced_choice_from_ceiling_to_chance():
    study = load_study("meylan2012-2afc")
    attentive, lapsing = (
        fmean(
            r["correct"] for r in simulated(study, 14, "tp", lapse=lapse) if r["task"] == "choice"
        )
        for lapse in (0, 1)
    )
    assert attentive > 0.95
    assert 0.4 < lapsing < 0.6


def test_sentences_are_judged_against_those_before_them():
    sentences = "[{form: [pa ti ku, pa ti mo, pa lu ku], old: yes}, {form: [ku ti pa], old: no}]"
    training = "{name: training, task: listen, items: {where: {old: yes}}}"
    test = "{name: test, task: yes-no, items: {}, order: {repeats: 5}}"
    rows = simulated(tiny(training, test, items=f"{{rows: {sentences}}}"), 20, "tp")
    old, new = (
        fmean(x["response"] == "yes" for x in rows if x["task"] == "yes-no" and x["old"] == level)
        for level in ("yes", "no")
    )
    assert old > 0.5 > 0.3 > new > 0.1


def test_the_default_learner_for_yes_no_comes_to_prefer_attested_pairs():
    rows = [r for r in simulated(load_study("linzen2014-identity"), 100) if r["task"] == "yes-no"]

    def preference(exposures):
        own = [row for row in rows if row["exposures"] == exposures]
        return fmean(row["response"] == row["attested"] for row in own)

    assert preference("16") > preference("1") > 0.5


def test_the_default_learner_finds_the_words_of_a_stream():
    study = tiny(
        "{name: training, task: listen, items: {stream: 120}}",
        "{name: test, task: choice, items: {words: 8, foils: part-words}}",
        language="{words: {lengths: [3, 3, 3, 3], variants: 1}}",
    )
    assert fmean(row["correct"] for row in simulated(study, 6) if row["task"] == "choice") > 0.9


def test_a_learner_that_fails_a_rule_repeats_and_is_screened_out():
    phase = "{name: a, task: boundaries, items: {sentences: 6}, rule: {attempts: 2}}"
    rows = simulated(tiny(phase, "{name: b, task: page, text: Hi}"), 1, "tp")
    assert [row["attempt"] for row in rows[1:]] == [1] * 6 + [2] * 6
    assert rows[-1]["status"] == "screened-out"


def test_answers_depend_on_the_seed_alone():
    study = tiny()
    assert simulated(study, 4, lapse=0.5, seed=1) == simulated(study, 4, lapse=0.5, seed=1)
    assert simulated(study, 4, lapse=0.5, seed=1) != simulated(study, 4, lapse=0.5, seed=2)


def test_a_learner_that_cannot_segment_is_refused_a_click_study():
    with pytest.raises(UserError, match="cannot mark word boundaries"):
        simulated(tiny(), 1, "ngram")


def judging(task):
    """Words that repeat their consonant are heard, and then tested against some that do not."""
    test = {
        "choice": "items: {where: {legal: yes}}, options: [form, foil]",
        "yes-no": "key: legal",
        "rating": "scale: 5",
    }
    return study_of(
        f"""
        title: Judging
        participants_per_cell: 20
        items:
          rows:
            - {{form: pa.pi, foil: pa.ni, legal: yes}}
            - {{form: nu.na, foil: nu.sa, legal: yes}}
            - {{form: si.su, foil: si.pu, legal: yes}}
            - {{form: [pa.nu, nu.si, si.pa], foil: pu.pu, legal: no}}
        phases:
          - {{name: consent, task: consent, text: Agree.}}
          - {{name: hear, task: listen, items: {{where: {{legal: yes}}}}, order: {{repeats: 4}}}}
          - {{name: test, task: {task}, {test[task]}}}
        """
    )


@pytest.mark.parametrize(
    "learner", [*map(LEARNERS.get, PHONOTACTIC)], ids=lambda learner: learner.name
)
@pytest.mark.parametrize(
    ("task", "formula"),
    [
        ("choice", "correct ~ 1"),
        ("yes-no", "response ~ legal"),
        ("rating", "rating ~ legal"),
        ("rating", "high ~ legal"),
    ],
)
@pytest.mark.usefixtures("few_learners")
def test_every_phonotactic_learner_gives_power_its_effect(learner, task, formula):
    given = {"formula": f"{formula} + (1 | participant)", "participants": "8", "experiments": 1}
    given["learner_settings"] = {"tier": "consonants"}
    settings = PowerSettings.read({"learner": learner.name, "lapse": 0.3, **given})
    assert estimate_power(judging(task), settings, workers=1).generating_model.beta[-1] > 0.5


@pytest.mark.parametrize(
    "learner", [*map(LEARNERS.get, PHONOTACTIC)], ids=lambda learner: learner.name
)
def test_a_short_list_shows_no_tier_and_is_learned_on_each(learner):
    given = {"formula": "response ~ legal + (1 | participant)", "participants": "20"}
    settings = PowerSettings.read({"learner": learner.name, "experiments": 2, **given})
    truth = estimate_power(judging("yes-no"), settings, workers=1).generating_model
    assert "on the tier “each”" in truth.origin
    assert truth.beta[-1] > 0.3


def test_power_says_how_to_model_a_rating():
    with pytest.raises(UserError, match="such as “rating ~ "):
        estimate_power(judging("rating"), PowerSettings())


def test_a_learner_that_is_not_registered_takes_a_study_and_is_labelled_if_supervised():
    own = replace(LEARNERS["ngram"], name="own", supervised=lambda settings: True)
    study = judging("yes-no")
    assert simulated(study, 3, own) == simulated(study, 3, "ngram")
    formula = "response ~ legal + (1 | participant)"
    settings = PowerSettings(learner=own, formula=formula, participants=(20,), experiments=2)
    power = estimate_power(study, settings, workers=1)
    assert "own (supervised)" in power.generating_model.origin
    assert power.to_dict()["settings"]["learner"] == "own"


@pytest.mark.parametrize(
    ("name", "learners"),
    [
        ("meylan2012-click", "tp parser particle-filter"),
        ("nonadjacent", "tp parser particle-filter hebbian"),
        ("tier-stream", "tp parser particle-filter ngram mgl maxent stage"),
        ("linzen2014-control", "ngram mgl maxent stage"),
        ("vowel-harmony", "ngram mgl maxent stage"),
    ],
)
def test_the_learners_that_are_fitted_by_default(name, learners):
    assert [each.name for each in usual_learners_for(load_study(name))] == learners.split()


@pytest.mark.parametrize("learner", ["mgl", "maxent", "stage"])
def test_a_learner_is_given_the_studys_own_feature_table(learner):
    items = "{shape: CaC, sounds: {C: [ʘ, ǃ, ǂ]}, unlike: none}"
    assets = {"f.csv": "seg,syllabic,place\nʘ,-,lips\nǃ,-,ridge\nǂ,-,palate\na,+,0".encode()}
    phases = (
        f"{{name: {task}, task: {task}, items: {{count: 6}}, play: [], show: [form]}}"
        for task in ("listen", "yes-no")
    )
    study = tiny(*phases, items=items, features="f.csv", assets=assets)
    answers = [row["response"] for row in simulated(study, 1, learner) if row["task"] == "yes-no"]
    assert len(answers) == 6
    assert set(answers) <= {"yes", "no"}


def test_a_condition_of_another_version_gets_the_settings_that_all_conditions_share():
    shared = learner_settings(tiny(learners="{tp: {threshold: 0.4}}"))
    assert shared("tp", {"group": "dropped"}) == shared("tp", {"group": "a"}) != {}
    varied = learner_settings(tiny(learners="{tp: {threshold: {by: group, a: 0.4, b: 0.6}}}"))
    with pytest.raises(UserError, match="no condition with group dropped, and the settings"):
        varied("tp", {"group": "dropped", "added": ""})

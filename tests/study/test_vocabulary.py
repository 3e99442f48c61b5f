"""What each word of the study file does to a participant's trials."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from bidaku.errors import UserError
from bidaku.study import check_study, draw_materials, draw_plan
from bidaku.study.checks.planned_runs import planned_runs
from bidaku.study.export.columns import ExportColumns
from bidaku.study.files.source import BUILT_IN
from bidaku.study.gallery import built_in_study
from bidaku.tasks import TASKS
from tests.support.media import picture, recording
from tests.support.studies import forms, phases_of, tiny

few_seeds = pytest.mark.parametrize("seed", [0, 7, 90_210])


def built_in(name, seed, cell=0):
    study = built_in_study(name)
    cell = study.cells[cell]
    reseeded = replace(cell, design=cell.design.model_copy(update={"seed": seed}))
    return phases_of(replace(study, cells=(reseeded,)))


def runs_in(stream, length):
    syllables = stream.replace(" ", ".").split(".")
    return Counter(".".join(syllables[n : n + length]) for n in range(len(syllables) - length + 1))


NEW_PARADIGMS = [
    *("triplet-stream", "nonadjacent", "tier-stream"),
    *("vowel-harmony", "cross-situational", "syllable-detection"),
]


@pytest.mark.parametrize("name", NEW_PARADIGMS)
def test_a_paradigm_takes_at_most_sixty_lines(name):
    assert len((BUILT_IN / f"{name}.yaml").read_text("utf-8").splitlines()) <= 60


@few_seeds
def test_triplets_are_tested_against_part_words_that_were_heard_as_often(seed):
    phases = built_in("triplet-stream", seed)
    words = (stream := phases["exposure"][0].stimulus).split()
    assert sorted(Counter(words).values()) == [45, 45, 90, 90]
    assert all(first != then for first, then in pairwise(words))
    heard = runs_in(stream, 3)
    for trial in phases["test"]:
        [foil] = set(trial.options) - {trial.key}
        assert (heard[trial.key], foil in words) == (45, False)
        assert heard[foil] == pytest.approx(45, abs=8)
    assert list(Counter(o for trial in phases["test"] for o in trial.options).values()) == [4] * 4


@few_seeds
def test_nonadjacent_tests_have_new_middles_and_mirror_each_other(seed):
    legal = []
    for cell in (0, 1):
        phases = built_in("nonadjacent", seed, cell)
        training, test = (
            [t.stimulus.split() for t in phases[name]] for name in ("training", "test")
        )
        legal.append({(a, b) for a, _, b in training})
        assert not {x for _, x, _ in training} & {x for _, x, _ in test}
        assert [t.key for t in phases["test"]] == [
            "yes" if (a, b) in legal[-1] else "no" for a, _, b in test
        ]
    assert (len(legal[0]), len(legal[0] | legal[1])) == (3, 6)


@pytest.mark.parametrize(("cell", "tier"), [(0, "[aeiouæ. ]"), (1, "[pgtdkb. ]")])
def test_in_a_tier_stream_syllable_transitions_do_not_mark_the_words(cell, tier):
    phases = built_in("tier-stream", 1, cell)
    stream = phases["exposure"][0].stimulus
    singles = runs_in(stream, 1)
    for pair, count in runs_in(stream, 2).items():
        assert count / singles[pair.split(".")[0]] == pytest.approx(0.5, abs=0.06)
    frames = {re.sub(tier, "", word) for word in stream.split()}
    assert len(frames) == 2
    for trial in phases["test"]:
        assert [re.sub(tier, "", o) in frames for o in trial.options] == [
            o == trial.key for o in trial.options
        ]


@few_seeds
def test_harmony_is_tested_on_held_out_stems(seed):
    phases = built_in("vowel-harmony", seed)

    def is_harmonic(form):
        return len({vowel in "ie" for vowel in re.findall("[ieuo]", form)}) == 1

    assert all(map(is_harmonic, (sound for trial in phases["training"] for sound in trial.sounds)))
    assert not {t.sounds[0] for t in phases["training"]} & {t.sounds[0] for t in phases["test"]}
    assert Counter(trial.key[-2:] for trial in phases["test"]) == {"mi": 8, "mu": 8}
    for trial in phases["test"]:
        assert list(map(is_harmonic, trial.options)) == [o == trial.key for o in trial.options]


@few_seeds
def test_only_co_occurrence_tells_which_picture_a_word_names(seed):
    phases = built_in("cross-situational", seed, cell=1)
    meaning = {trial.sounds[0]: trial.key for trial in phases["test"]}
    assert len(set(meaning.values())) == 12
    assert set(Counter(s for trial in phases["training"] for s in trial.sounds).values()) == {6}
    in_order = 0
    for trial in phases["training"]:
        named = [meaning[sound] for sound in trial.sounds]
        assert (sorted(named), len(set(named))) == (sorted(trial.pictures), 3)
        in_order += tuple(named) == trial.pictures
    assert in_order < 14
    assert list(Counter(t.options.index(t.key) for t in phases["test"]).values()) == [3] * 4
    assert all(len(set(trial.options)) == 4 for trial in phases["test"])


@few_seeds
def test_every_syllable_is_a_target_once_and_its_onsets_are_where_it_is_spoken(seed):
    phases = built_in("syllable-detection", seed)
    assert Counter(t.properties["position"] for t in phases["test"]) == {"1": 4, "2": 4, "3": 4}
    for trial in phases["test"] + phases["practice"]:
        target, stream = trial.sounds
        syllables = stream.replace(" ", ".").split(".")
        assert trial.key.split() == [str(300 * n) for n, s in enumerate(syllables) if s == target]
        assert len(trial.key.split()) == (4 if trial.phase == "test" else 2)


@pytest.mark.parametrize(
    ("presses", "hits", "false_alarms", "delay"),
    [
        ([1400, 5500], 2, 0, 450),
        ([900, 1400, 1500], 1, 2, 400),
        ([2200, 6201], 1, 1, 1200),
        ([2300], 0, 1, None),
    ],
)
def test_a_press_counts_for_one_target_within_its_window(presses, hits, false_alarms, delay):
    items = "{rows: [{sound: s.wav, target: t.wav, onsets: 1000 5000}]}"
    assets = {"s.wav": recording(), "t.wav": recording()}
    [trial] = phases_of(tiny("{name: a, task: detect}", items=items, assets=assets))["a"]
    scores = TASKS["detect"].read_answer(trial, presses).scores
    assert (scores["hits"], scores["false_alarms"], scores["detection_ms"]) == (
        hits,
        false_alarms,
        delay,
    )


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("{agree: anterior, among: +strident}", lambda f: not ("s" in f and "ʃ" in f)),
        ("{differ: sound, among: C}", lambda f: len(set(f[::3])) == 3),
        ("{differ: sound, among: C, distance: 1}", lambda f: f[0] != f[3] != f[6]),
        ("{agree: sound, among: C, distance: 2}", lambda f: f[0] == f[6]),
        ("{ban: '[+nasal] ... [+strident]'}", lambda f: not re.search("m.*[sʃ]", f)),
        ("{require: 'm i #'}", lambda f: f.endswith("mi")),
    ],
)
def test_a_constraint_keeps_exactly_the_forms_that_meet_it(constraint, holds):
    table = "shape: CV.CV.CV, sounds: {C: [s, ʃ, m], V: [a, i]}, unlike: none"
    everything = forms(f"{{{table}}}")
    assert len(everything) == 216
    assert forms(f"{{{table}, constraints: [{constraint}]}}") == list(filter(holds, everything))


def test_generated_forms_avoid_real_words_as_they_are_spelt():
    table = "{shape: CV.CV, sounds: {C: [s, ʃ], V: [u, i]}}"
    assert set(forms(table)) - set(forms(table, spelling="{ʃ: sh}")) == {"su.ʃi"}


def test_a_users_feature_table_drives_constraints():
    table = """{shape: CaC, sounds: {C: [p, f, t]}, unlike: none,
        constraints: [{agree: place, among: C}]}"""
    assets = {"f.csv": b"seg,place,stop\np,lips,yes\nf,lips,no\nt,teeth,yes\na,none,no"}
    assert forms(table, features="f.csv", assets=assets) == ["pap", "paf", "fap", "faf", "tat"]


def test_zipfian_sentences_have_fixed_frequencies_and_no_word_twice_running():
    language = "{words: {lengths: [2, 2, 2, 3, 3, 3]}, sentence_length: 3}"
    study = tiny(
        "{name: a, task: listen, items: {sentences: 49, weights: zipf}}", language=language
    )
    sentences = [trial.stimulus.split() for trial in phases_of(study)["a"]]
    assert sorted(Counter(w for s in sentences for w in s).values()) == [10, 12, 15, 20, 30, 60]
    assert all(first != then for words in sentences for first, then in pairwise(words))


def test_old_and_new_items_foils_and_attention_checks_mix_in_one_phase():
    study = tiny(
        "{name: learn, task: listen, items: {count: 3}}",
        """{name: test, task: yes-no, key: answer, show: note, rule: {where: {answer: No}},
            items: {heard: yes, plus: {unheard: yes, count: 2, plus: catch}}}""",
        "{name: rate, task: rating, items: {words: 3, foils: non-words}}",
        items="{rows: [{form: [ba, di, ku, mo, ne, pu]}]}",
        tables="{catch: {rows: [{note: Press No., answer: No}]}}",
    )
    phases, [checkpoint] = (
        phases_of(study),
        draw_plan(study.cells[0], check_study(study)[0][0]).checkpoints,
    )
    learnt = {trial.stimulus for trial in phases["learn"]}
    kinds = Counter("catch" if t.key == "no" else t.stimulus in learnt for t in phases["test"])
    assert kinds == {True: 3, False: 2, "catch": 1}
    assert list(checkpoint.counted) == [trial.number for trial in phases["test"] if trial.key]
    assert Counter(t.properties["is_word"] for t in phases["rate"]) == {"yes": 3, "no": 3}


LIST = """Stimuli

Group;IPA;Audio File;Trial;Kind
a;ba;ba.wav;01;word
a;ku;ku.wav;02;foil
b;di;di.wav;03;word
b;mo;mo.wav;04;foil
"""
RECORDINGS = {
    f"audio/{name}.wav": recording(300 + 50 * n) for n, name in enumerate(["ba", "ku", "di", "mo"])
}
OWN = (
    "{file: list.csv, where: {group: {by: group}}, columns: {form: '{IPA}', sound: '{Audio File}'}}"
)


def test_a_labs_list_and_recordings_make_trials_and_all_its_columns_are_exported():
    choice = "{name: a, task: choice, items: {where: {kind: word}, foils: {where: {kind: foil}}}}"
    study = tiny(choice, items=OWN, assets={"list.csv": LIST.encode("utf-16"), **RECORDINGS})
    [trial] = phases_of(study, cell=1)["a"]
    assert (sorted(trial.sounds), sorted(trial.options), trial.key) == (
        ["di.wav", "mo.wav"],
        ["di", "mo"],
        "di",
    )
    properties = ExportColumns.of([study]).properties
    assert properties[:6] == ["item_group", "ipa", "audio_file", "item_trial", "kind", "sound"]
    assert properties[6:] == [
        "foil_group",
        "foil_ipa",
        "foil_audio_file",
        "foil_trial",
        "foil_kind",
    ]
    assert trial.properties["item_trial"] == "03"


@pytest.mark.parametrize(
    ("broken", "says"),
    [
        ({"audio/mo.wav": None}, "there is no file mo.wav"),
        ({"audio/mo.wav": b"RIFF"}, "mo.wav cannot be decoded"),
        ({"list.csv": None}, "there is no file list.csv"),
        ({"list.csv": b"group,word\na,ba\nb,di"}, "no column `ipa`"),
    ],
)
def test_a_missing_or_undecodable_file_is_named(broken, says):
    assets = {"list.csv": LIST.encode(), **RECORDINGS, **broken}
    study = tiny(
        "{name: a, task: listen}", items=OWN, assets={k: v for k, v in assets.items() if v}
    )
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{says}"):
        check_study(study)


def test_a_fixed_list_never_quietly_loses_the_items_that_a_test_calls_unheard():
    study = tiny(
        "{name: learn, task: listen, items: learn.csv}",
        "{name: test, task: yes-no, items: {from: test.csv, unheard: yes}}",
        assets={"learn.csv": b"form\nba\ndi\nku", "test.csv": b"form\nmo\ndi\nku"},
    )
    with pytest.raises(UserError, match="“di” is heard in `learn`, as are 1 more"):
        check_study(study)


@pytest.mark.parametrize(
    ("typed", "correct"),
    [("Sha pe", True), ("ʃa.pe\u0301", False), ("ʃape", True), ("sape", False)],
)
def test_a_typed_form_may_be_in_ipa_or_in_the_studys_spelling(typed, correct):
    study = tiny(
        "{name: a, task: typed, key: form, play: none, show: picture}",
        items="{rows: [{form: ʃa.pe, picture: a.png}]}",
        spelling="letters.csv",
        assets={"a.png": picture(), "letters.csv": "phone,letters\nʃ,sh".encode()},
    )
    [trial] = phases_of(study)["a"]
    assert (trial.sounds, trial.pictures) == ((), ("a.png",))
    assert TASKS["typed"].read_answer(trial, typed).correct is correct


def test_an_item_that_contains_a_bar_is_one_item_in_the_design_check():
    items = "{rows: [{gloss: 'a | b', other: c}, {gloss: d, other: 'e | f'}]}"
    study = tiny(
        "{name: see, task: listen, items: items, show: gloss, together: 2}",
        "{name: pick, task: choice, items: items, options: [gloss, other], written: yes}",
        items=items,
    )
    cell = study.cells[0]
    seen, picked = next(planned_runs(cell, draw_materials(cell, 1), 1)).phases
    assert sorted(seen.values(seen.trials[0], "gloss")) == ["a | b", "d"]
    assert set(picked.utterances) == {"a | b", "c", "d", "e | f"}

"""Promises about what a participant has and has not met, and designs that would break one."""

import re
from itertools import pairwise
from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.study import check_study, draw_materials, draw_plan
from bidaku.study.changes import same_design
from bidaku.study.plans.drawing import draw_items
from tests.support.media import recording
from tests.support.studies import forms, phases_of, study_of, tiny


def plans(study, count=25):
    cell = study.cells[0]
    materials = check_study(study)[0][0]
    for number in range(count):
        phases = {}
        for trial in draw_plan(cell, materials, number).trials:
            phases.setdefault(trial.phase, []).append(trial)
        yield phases


def sounds_of(trials):
    return {word for trial in trials for sound in trial.sounds for word in sound.split()}


SIX = "{rows: [{form: [ba.di, ku.po, mo.ne, pi.tu, de.ga, no.bu]}], pictures: shapes}"
WIDE = {
    "wide.csv": "one,two\n" + "".join(f"a{n}.wav,b{n}.wav\n" for n in range(6)),
    **{f"{letter}{n}.wav": recording() for letter in "ab" for n in range(6)},
}


@pytest.mark.parametrize(
    ("learn", "test", "settings"),
    [
        (
            "items: few",
            "task: yes-no, items: {count: 25, unheard: yes}",
            {
                "items": "{shape: CV.CV, sounds: {C: [p, t, k], V: [i, u, o]}, count: 40}",
                "tables": "{few: {from: items, count: 10}}",
            },
        ),
        (
            "play: [one, two], items: {count: 4}",
            "task: choice, options: [one, two], items: {count: 2, unheard: yes}",
            {"items": "wide.csv", "assets": WIDE | {"wide.csv": WIDE["wide.csv"].encode()}},
        ),
        (
            "items: {count: 3}",
            "task: choice, items: {count: 1, unheard: yes, foils: items}",
            {"items": SIX},
        ),
    ],
    ids=["a fixed phase", "a wide list", "foils"],
)
def test_nothing_in_an_unheard_trial_was_heard(learn, test, settings):
    study = tiny(f"{{name: a, task: listen, {learn}}}", f"{{name: b, {test}}}", **settings)
    for phases in plans(study):
        assert not sounds_of(phases["a"]) & sounds_of(phases["b"])


def test_files_of_one_name_in_two_folders_are_two_items_unless_one_is_a_copy():
    def study(test, pitches):
        assets = dict(zip(["a/1.wav", "b/1.wav"], map(recording, pitches), strict=True))
        phases = "{name: a, task: listen, items: {where: {who: a}}}", f"{{name: b, {test}}}"
        return tiny(*phases, items='{files: "{who}/*.wav"}', assets=assets)

    old = study("task: yes-no, items: {heard: yes}", [300, 400])
    # A server has the materials, and not the files.
    served = study_of(old.files["tiny.yaml"]).cells[0]
    trials = draw_plan(served, check_study(old)[0][0]).trials
    assert [trial.sounds for trial in trials if trial.phase == "b"] == [("a/1.wav",)]
    new = "task: yes-no, items: {where: {who: b}, unheard: yes}"
    check_study(study(new, [300, 400]))
    with pytest.raises(UserError, match="is heard in `a`"):
        check_study(study(new, [300, 300]))


def test_what_a_test_holds_unheard_is_no_foil_before_it():
    study = tiny(
        "{name: a, task: choice, items: {count: 2, foils: items}}",
        "{name: b, task: yes-no, items: {count: 3, unheard: yes}}",
        items=SIX,
    )
    cell = study.cells[0]
    materials = draw_materials(cell, 1)
    for person in range(10):
        # Drawn directly, since a plan would hide a leak by trying again.
        items = draw_items(cell.design, materials, Random(person))
        assert {x["foil"] for x in items["a"]}.isdisjoint(x["form"] for x in items["b"])


@pytest.mark.parametrize(("foils", "is_old"), [("", True), (", heard: no", False)])
def test_foils_are_as_familiar_as_their_items_unless_the_study_says_not(foils, is_old):
    study = tiny(
        "{name: a, task: listen, show: picture, items: {count: 3}}",
        f"{{name: b, task: choice, items: {{heard: yes, foils: {{of: picture{foils}}}}}}}",
        items=SIX,
    )
    for phases in plans(study):
        seen = {trial.pictures[0] for trial in phases["a"]}
        assert all((set(trial.options) <= seen) == is_old for trial in phases["b"])


def test_a_foils_own_columns_are_exported_and_it_is_never_the_same_word():
    items = """{rows: [{form: [ba, di], kind: old}, {form: ku, kind: new}], cross: {who: [x, y]},
        columns: {sound: '{who}{form}.wav'}}"""
    assets = {f"{who}{form}.wav": recording() for who in "xy" for form in ("ba", "di", "ku")}
    study = tiny(
        "{name: a, task: listen, items: {from: items, stream: 30}}",
        "{name: b, task: choice, items: {foils: items}}",
        items=items,
        assets=assets,
    )
    for phases in plans(study, 5):
        assert all(one != other for one, other in pairwise(phases["a"][0].stimulus.split()))
        for trial in phases["b"]:
            [foil] = set(trial.options) - {trial.key}
            assert trial.properties["foil_kind"] == ("new" if foil == "ku" else "old")


def test_everyone_gets_the_attention_check_that_a_rule_is_about():
    phase = "{name: a, task: yes-no, key: k, items: {count: 2}, rule: {where: {form: ba}}}"
    study = tiny(phase, items="{rows: [{form: [ba, di, ku, mo], k: no}]}")
    assert all("ba" in sounds_of(phases["a"]) for phases in plans(study, 60))


def test_slots_keep_their_order_when_sampled_or_listed_out_of_turn():
    rows = "[{form: [ku, mo], slot: 2}, {form: [ba, di], slot: 1}, {form: [pe, ti], slot: 10}]"
    study = tiny(
        "{name: a, task: listen, items: {from: items, sentences: 4}}",
        items=f"{{rows: {rows}, count: 5}}",
    )
    assert all(re.fullmatch("(ba|di) (ku|mo) (pe|ti)", t.stimulus) for t in phases_of(study)["a"])


def test_targets_are_found_however_they_are_written():
    items = "{from: items, stream: {words: 6, count: 2, targets: [ɡa, ku]}}"
    phase = f"{{name: a, task: detect, items: {items}}}"
    study = tiny(phase, items="{rows: [{form: [ˈbi.ɡa, ˈku.po]}]}", voice="{stress: initial}")
    assert [len(trial.key.split()) for trial in phases_of(study)["a"]] == [3, 3]


def test_columns_of_ipa_are_spelt_and_a_table_keeps_to_its_own_variants():
    study = tiny(
        "{name: a, task: choice, written: yes, options: [good, bad]}",
        items="{shape: ʃV, sounds: {V: [a, e, i, o, u]}, unlike: none, count: 1, variants: 1, "
        "columns: {good: '{form}.mi', bad: '{form}.mu'}}",
        spelling="{ʃ: sh}",
        ipa_columns="[good, bad]",
        language="{words: {lengths: [2], variants: 6}}",
    )
    assert len({str(each.pools) for each in check_study(study)[0]}) == 1
    assert all(
        re.fullmatch("sh.m.", o["text"]) for o in phases_of(study)["a"][0].display["options"]
    )


def test_rare_forms_of_a_large_shape_are_found():
    constraints = "[{agree: sound, among: C}, {agree: back, among: V}]"
    sounds = "{C: [p, t, k, b, d, g, m, n], V: [a, e, i, o, u]}"
    assert (
        len(forms(f"{{shape: CV.CV.CV, sounds: {sounds}, constraints: {constraints}, count: 20}}"))
        == 20
    )


STEMS = "{rows: [{stem: [ba, di]}], cross: {end: [mu, ne]}, columns: {form: '{stem}.{end}'}}"
STREAM = "{name: a, task: listen, items: {stream: 180}}"
FOUR = {"language": "{words: {lengths: [3, 3, 3, 3]}}"}


@pytest.mark.parametrize(
    ("phases", "settings", "says"),
    [
        (
            [
                "{name: a, task: listen, items: "
                "{from: items, where: {end: mu}, sentences: 1, length: 2}}",
                "{name: b, task: yes-no, items: {where: {end: ne}, unheard: stem}}",
            ],
            {"items": STEMS},
            "is heard in `a`",
        ),
        (
            ["{name: a, task: listen}", "{name: b, task: yes-no, items: {from: t, unheard: yes}}"],
            {"items": "{rows: [{form: bi.da}]}", "tables": "{t: {rows: [{form: bida}]}}"},
            "“bida” is heard",
        ),
        (["{name: a, task: listen}"], {"items": "{rows: [{sound: potu}]}"}, "which is no .wav"),
        (
            ["{name: a, task: listen, show: p}"],
            {"items": "{rows: [{form: ba, p: a.svg}]}"},
            "cannot be played or shown",
        ),
        (
            ["{name: a, task: listen, items: {from: items, stream: 4}}"],
            {"items": "{rows: [{form: ba, sound: a0.wav}, {form: ku, sound: ''}]}"},
            "“ku” has no recording",
        ),
        (
            ["{name: a, task: detect, items: {stream: {words: 6, targets: zo}}}"],
            {},
            "no word has the syllable",
        ),
        (
            [
                STREAM,
                "{name: b, task: choice, items: "
                "{words: 4, foils: {kind: part-words, matched: yes}}}",
            ],
            FOUR,
            "heard 45 times",
        ),
        (
            [
                "{name: a, task: listen, items: {sentences: 30, count: 3}}",
                "{name: b, task: choice, items: {words: 4, foils: part-words}}",
            ],
            FOUR,
            "heard by everyone",
        ),
        (
            ["{name: a, task: listen, level_db: -3}"],
            {"items": "{rows: [{sound: a0.wav}]}"},
            "distorted",
        ),
        (["{name: a, task: listen, pause_ms: 1000, items: {stream: 2000}}"], {}, "over 30 minutes"),
        (
            ["{name: a, task: boundaries, items: {sentences: 2}, rule: {at_least: {correct: 80}}}"],
            {},
            "a share from 0 to 1",
        ),
        (
            ["{name: a, task: choice, answers: [x, y], options: [a, b]}"],
            {},
            "these are the options",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_design_that_would_not_do_what_it_says_is_refused(phases, settings, says):
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{re.escape(says)}"):
        check_study(tiny(*phases, assets={"a0.wav": recording()}, **settings))


def test_heard_no_is_refused_but_keeps_its_meaning_in_a_study_that_was_launched_with_it():
    def study(heard):
        test = f"{{name: b, task: yes-no, items: {{count: 3, plus: {{count: 3, heard: {heard}}}}}}}"
        return tiny("{name: a, task: listen, items: {count: 3}}", test, items=SIX)

    with pytest.raises(UserError, match=r"tiny.yaml:13: .*plus.heard: .*`unheard: yes`") as refusal:
        check_study(study("no"))
    assert refusal.value.fix.changes["phases", 2, "items", "plus", "unheard"] == "yes"
    stored = check_study(unfiltered := study("[]"))[0][0]
    assert draw_plan(study("no").cells[0], stored) == draw_plan(unfiltered.cells[0], stored)
    assert same_design(study("no"), unfiltered)


@pytest.mark.parametrize(
    ("test", "trained"),
    [("count: 2", 3), ("count: 1, per: use", 2), ("count: 2, vary: use", 2), ("count: 5", 1)],
)
def test_training_keeps_its_rows_if_the_tables_others_can_fill_the_test(test, trained):
    study = tiny(
        "{name: a, task: listen, items: {where: {use: train}}}",
        f"{{name: b, task: yes-no, items: {{{test}, unheard: yes}}}}",
        items="{rows: [{form: [ba, di, ku], use: train}, {form: [mo, ne, pu], use: test}]}",
    )
    for phases in plans(study, 10):
        assert len(phases["a"]) == trained
        assert not sounds_of(phases["a"]) & sounds_of(phases["b"])

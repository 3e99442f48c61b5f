"""Settings that meet: each still does what the file says, or the study is refused."""

import json
import re
from collections import Counter
from dataclasses import asdict
from itertools import permutations
from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import Foils
from bidaku.study import Materials, check_study, draw_materials, draw_plan, load_study, review
from bidaku.study.materials.rendering import render_media
from bidaku.study.sharing.bundle import shared_files
from bidaku.study.stimulus_files import write_stimuli
from bidaku.tasks import TASKS
from tests.support.media import recording, zipped
from tests.support.reviews import concerns, designed, found
from tests.support.studies import forms, phases_of, tiny

FOUR = "{rows: [{form: [ba.di, ku.po, mo.ne, pi.tu]}]}"
EIGHT = "{words: {lengths: [3, 3, 3, 3, 3, 3, 3, 3], unlike: none}}"
SOUNDS = {f"{name}.wav": recording() for name in ("ba", "ku", "mo")}
RECORDED = "{rows: [{form: [ba, ku, mo]}], columns: {sound: '{form}', gloss: 'a {form}'}}"


def syllables(text):
    return set(re.split("[ .]", text))


def test_sentences_that_use_every_word_come_in_every_order():
    study = tiny(
        "{name: a, task: listen, items: {from: items, sentences: 200, length: 4}}", items=FOUR
    )
    orders = {tuple(trial.stimulus.split()) for trial in phases_of(study)["a"]}
    assert orders == set(permutations(forms(FOUR)))


@pytest.mark.parametrize("kind", ["part-words", "non-words"])
def test_foils_come_from_their_own_words_language(kind):
    first, second = (f"where: {{word_number: {each}}}" for each in ([1, 2, 3, 4], [5, 6, 7, 8]))
    study = tiny(
        f"{{name: one, task: listen, items: {{{first}, stream: 40}}}}",
        f"{{name: two, task: listen, items: {{{second}, stream: 40}}}}",
        f"{{name: test, task: choice, items: {{{second}, foils: {{kind: {kind}, count: 2}}}}}}",
        language=EIGHT,
    )
    phases = phases_of(study)
    offered = " ".join(option for trial in phases["test"] for option in trial.options)
    assert syllables(offered) == syllables(phases["two"][0].stimulus)


def test_new_words_can_be_set_against_part_words():
    study = tiny(
        "{name: a, task: listen, items: {where: {word_number: [1, 2, 3]}, stream: 30}}",
        "{name: b, task: choice, items: {where: {word_number: 4}, foils: part-words}}",
        language=EIGHT,
    )
    phases = phases_of(study)
    [foil] = set(phases["b"][0].options) - {phases["b"][0].key}
    assert foil in phases["a"][0].stimulus.replace(" ", ".")


def test_foils_avoid_the_words_of_their_tables_language():
    def offered(unlike):
        table = f"{{rows: [{{form: [da.zu, ta.vo]}}], unlike: {unlike}}}"
        phase = "{name: a, task: choice, items: {from: t, foils: {kind: non-words, count: 5}}}"
        trials = phases_of(tiny(phase, items=table, tables="{t: {from: items}}"))["a"]
        return {option for trial in trials for option in trial.options}

    assert "da.ta" in offered("none")
    with pytest.raises(UserError, match="too few non-words"):
        offered("en")


@pytest.mark.parametrize("chosen", ["count: 3", "heard: yes"])
def test_each_word_that_is_drawn_brings_its_foils(chosen):
    study = tiny(
        "{name: a, task: listen, items: {count: 3}}",
        f"{{name: b, task: yes-no, key: is_word, items: {{{chosen}, foils: non-words}}}}",
        items=FOUR,
    )
    cell, [[materials, _], _] = study.cells[0], check_study(study)
    for number in range(8):
        trials = draw_plan(cell, materials, number).trials
        assert Counter(t.key for t in trials if t.phase == "b") == {"yes": 3, "no": 3}


@pytest.mark.parametrize(("words", "times"), [("", 1), ("words: 12,", 3)])
def test_rows_are_foils_equally_often_and_no_pair_comes_twice(words, times):
    phase = f"{{name: a, task: choice, items: {{from: items, {words} foils: items}}}}"
    cell = tiny(phase, items=FOUR).cells[0]
    materials = draw_materials(cell, 1)
    for number in range(30):
        trials = draw_plan(cell, materials, number).trials[1:]
        pairs = {(t.key, *set(t.options) - {t.key}) for t in trials}
        assert list(Counter(foil for _, foil in pairs).values()) == [times] * 4


def test_a_rows_place_in_its_list_does_not_decide_its_foils():
    foils, rows, rng = Foils(count=2), [{"form": form} for form in "abcdef"], Random(0)
    rivals = foils.candidates(rows, rows, ())
    drawn = (item for _ in range(400) for item in foils.attach(rows, rivals, rng, ()))
    pairs = Counter((item["form"], item[column]) for item in drawn for column in foils.columns)
    assert list(pairs.values()) == pytest.approx([400 * 2 / 5] * 30, rel=0.25)


def test_written_options_are_forms_and_a_choice_of_another_column_plays_its_word():
    study = tiny(
        "{name: a, task: choice, written: yes, items: {foils: items}}",
        "{name: b, task: choice, written: yes, items: {foils: {of: gloss}}}",
        items=RECORDED,
        assets=SOUNDS,
    )
    phases = phases_of(study)
    assert {o["text"] for t in phases["a"] for o in t.display["options"]} == {"ba", "ku", "mo"}
    assert not any(trial.sounds for trial in phases["a"])
    assert all(trial.sounds == (f"{trial.key[2:]}.wav",) for trial in phases["b"])


def test_right_answers_are_balanced_among_the_trials_that_have_one():
    items = "{rows: [{x: ba, y: ku, k: [ba, '']}], cross: {n: [1, 2, 3, 4, 5, 6]}}"
    cell = tiny("{name: a, task: choice, options: [x, y], key: k}", items=items).cells[0]
    for number in range(8):
        trials = draw_plan(cell, draw_materials(cell, 1), number).trials
        assert Counter(t.options.index(t.key) for t in trials if t.key) == {0: 3, 1: 3}


def test_fillers_are_spread_over_blocks_that_keep_their_mix():
    study = tiny(
        "{name: a, task: listen, items: {plus: fill}, order: {blocks: kind}}",
        items="{rows: [{form: [ba, di, ku, mo]}], cross: {kind: [x, y]}}",
        tables="{fill: {rows: [{form: [fa, fe]}]}}",
    )
    cell, [[materials, _], _] = study.cells[0], check_study(study)
    for number in range(10):
        trials = draw_plan(cell, materials, number).trials[1:]
        kinds = "".join(trial.properties.get("kind", "f") for trial in trials)
        assert re.fullmatch("(xy|yx){4}", kinds.replace("f", ""))
        assert (kinds[:5].count("f"), kinds[5:].count("f")) == (1, 1)


def test_a_sample_can_keep_its_lists_order():
    pool = [{"form": letter} for letter in "abcdef"]
    for count, pattern in [(4, "a?b?c?d?e?f?"), (12, "abcdefabcdef")]:
        items = ItemSet(count=count, reuse=True).draw(pool, None, Random(1), (), keeps_order=True)
        assert re.fullmatch(pattern, "".join(item["form"] for item in items))


def test_a_sample_that_is_not_shuffled_is_in_its_lists_order():
    phase = "{name: a, task: listen, items: {count: 4}, order: {shuffle: no}}"
    assert [trial.stimulus for trial in phases_of(tiny(phase, items=FOUR))["a"]] == forms(FOUR)


def test_a_frequent_item_never_shares_a_trial_with_itself():
    items = "{from: items, words: 60, weights: [3, 1, 1, 1]}"
    trials = phases_of(tiny(f"{{name: a, task: listen, together: 2, items: {items}}}", items=FOUR))
    assert {len(set(trial.sounds)) for trial in trials["a"]} == {2}
    assert sorted(Counter(s for t in trials["a"] for s in t.sounds).values()) == [10, 10, 10, 30]


def test_stored_materials_give_the_plans_that_were_checked():
    order = "{blocks: kind, apart: {form: 3}}"
    study = tiny(
        f"{{name: a, task: listen, items: {{from: items, words: 24}}, order: {order}}}",
        items="{rows: [{form: [ba, di], kind: x}, {form: [ku, mo], kind: y}]}",
    )
    materials = draw_materials(cell := study.cells[0], 1)
    stored = Materials(**json.loads(json.dumps(asdict(materials))))
    plan = draw_plan(cell, materials)
    assert draw_plan(cell, stored) == plan
    heard = [trial.stimulus for trial in plan.trials[1:]]
    assert {len(set(heard[at : at + 4])) for at in range(0, 24, 4)} == {4}


def test_sentences_keep_the_columns_that_all_their_words_share():
    def part(legal):
        return f"from: items, where: {{legal: {legal}}}, sentences: 2, weights: even"

    study = tiny(
        f"{{name: a, task: yes-no, key: legal, items: {{{part('yes')}, plus: {{{part('no')}}}}}}}",
        items="{rows: [{form: [ba, di], legal: yes}, {form: [ku, mo], legal: no}]}",
    )
    keys = [(trial.key, "ba" in trial.stimulus) for trial in phases_of(study)["a"]]
    assert sorted(keys) == [("no", False)] * 2 + [("yes", True)] * 2


def test_strings_that_are_only_shown_can_be_held_out():
    study = tiny(
        "{name: a, task: listen, show: string, items: {count: 3}}",
        "{name: b, task: yes-no, show: string, items: {count: 3, unheard: yes}}",
        items="{rows: [{string: [TS, VS, TX, VX, TP, VP]}]}",
    )
    phases = phases_of(study)
    assert len({trial.stimulus for trial in phases["a"] + phases["b"]}) == 6


def test_a_target_may_be_several_syllables_long():
    items = "{rows: [{form: bi.da ku.bi da.ku, target: bi.da}]}"
    assert phases_of(tiny("{name: a, task: detect}", items=items))["a"][0].key == "0 180"


def test_a_target_that_has_several_places_in_the_words_is_given_none():
    items = "{from: items, stream: {words: 4, count: 3, targets: syllables}}"
    study = tiny(f"{{name: a, task: detect, items: {items}}}", items="{rows: [{form: [a.i, i.u]}]}")
    places = {t.properties["target"]: t.properties["position"] for t in phases_of(study)["a"]}
    assert places == {"a": "1", "i": "", "u": "2"}


def test_inserted_targets_keep_away_from_the_ends_and_from_each_other():
    items = "{from: items, stream: {words: 9, count: 12, targets: zu, insert: 3}}"
    for trial in phases_of(tiny(f"{{name: a, task: detect, items: {items}}}", items=FOUR))["a"]:
        marks = "".join("t" if word == "zu" else "-" for word in trial.stimulus.split())
        assert re.fullmatch("--+(t--+){3}", marks)


def test_each_word_meets_each_generated_foil_once():
    phase = "{name: a, task: choice, items: {from: items, words: 16, foils: non-words}}"
    trials = phases_of(tiny(phase, items=FOUR))["a"]
    assert len({frozenset(trial.options) for trial in trials}) == 16


def test_a_foil_matches_its_item_in_the_columns_named():
    items = "{rows: [{c: [b, k, m]}], cross: {v: [a, i, u]}, columns: {form: '{c}{v}'}}"
    trials = phases_of(tiny("{name: a, task: choice, items: {foils: {same: v}}}", items=items))["a"]
    assert {len({option[1] for option in trial.options}) for trial in trials} == {1}


def test_each_variant_has_its_own_sample_pictures_and_sentences():
    study = tiny(
        "{name: a, task: listen, items: few}",
        "{name: b, task: listen, items: shown}",
        "{name: c, task: listen, items: {from: items, sentences: 6}}",
        items=FOUR,
        tables="{few: {shape: CVC, sounds: {C: [p, t, k], V: [i, u]}, unlike: none, count: 5}, "
        "shown: {from: items, pictures: shapes}}",
    )
    one, other = (draw_materials(study.cells[0], variant).pools for variant in (1, 2))
    assert [name for name in "abc" if one[name] != other[name]] == ["a", "b", "c"]


def test_no_form_is_generated_that_would_pass_for_a_file():
    table = "{shape: a.CiF, sounds: {C: [g, t, m], F: [f]}, unlike: none}"
    assert forms(table) == ["a.mif"]
    assert forms("{rows: [{form: mo.tif}]}") == ["mo.tif"]


def test_rules_may_stand_one_to_a_line():
    table = r'{rows: [{x: ata}], columns: {form: {template: "{x}", rules: "t -> d\n d -> z\n"}}}'
    assert forms(table) == ["aza"]


def test_tables_with_different_variants_each_go_through_theirs_equally_often():
    items = "{shape: CV.CV, sounds: {C: [p, t, k], V: [i, u]}, unlike: none, count: 3, variants: 3}"
    [variants, _] = check_study(tiny("{name: a, task: listen}", items=items))
    assert list(Counter(str(each.words) for each in variants).values()) == [3, 3]
    assert list(Counter(str(each.pools) for each in variants).values()) == [2, 2, 2]


def test_a_trial_that_times_out_is_wrong_if_it_has_a_right_answer():
    phase = "{name: a, task: yes-no, key: k, time_limit_s: 1, order: {shuffle: no}}"
    trials = phases_of(tiny(phase, items="{rows: [{form: ba, k: [yes, '']}]}"))["a"]
    marks = [TASKS["yes-no"].read_answer(trial, {"timed_out": True}) for trial in trials]
    assert [each.correct for each in marks] == [False, None]


def test_flagging_in_the_headphone_test_keeps_its_mark():
    rule = tiny("{name: a, task: headphones, rule: {otherwise: flag}}").shared.phases[1].rule
    assert (rule.bounds, rule.otherwise) == ({"correct": (0.8, None)}, "flag")


def test_a_limit_on_the_sound_check_does_not_replace_its_mark():
    rule = tiny("{name: a, task: sound-check, rule: {at_most: {pasted: 0}}}").shared.phases[1].rule
    assert rule.bounds == {"correct": (1, None), "pasted": (None, 0)}


def test_items_that_share_a_trial_keep_the_columns_that_only_some_have():
    study = tiny(
        "{name: a, task: listen, together: 2, items: {plus: more}, order: {repeats: 6}}",
        items="{rows: [{form: ba}]}",
        tables="{more: {rows: [{form: ku, kind: filler}]}}",
    )
    assert {x.properties.get("kind") for x in phases_of(study)["a"]} == {"filler | ", " | filler"}


LISTEN = "{name: a, task: listen}"
CHAIN = ", ".join(f"t{n}: {{from: t{n + 1}}}" for n in range(101))
WMA = {"ba.wma": b"0&\xb2u" + bytes(99)}


@pytest.mark.parametrize(
    ("phase", "settings", "says"),
    [
        ("{name: a, task: page, text: consent.docx}", {}, "would see the name “consent.docx”"),
        ("{name: a, task: listen, pause_ms: 500}", {"items": FOUR}, "the phase plays none"),
        ("{name: a, task: listen, level_db: -23}", {"items": FOUR}, "this is for recordings"),
        ("{name: a, task: listen, show: sound}", {"items": RECORDED}, "cannot be shown"),
        ("{name: a, task: yes-no, key: }", {}, "should name a column"),
        ("{name: a, task: yes-no, rule: {at_most: {rt_ms: 3}}}", {}, "in milliseconds"),
        ("{name: a, task: yes-no, rule: {at_least: {rt_ms: 0.2}}}", {}, "in milliseconds"),
        (
            "{name: a, task: yes-no, rule: {at_least: {rt_ms: 900}, at_most: {rt_ms: 200}}}",
            {},
            "Swap them",
        ),
        (
            "{name: a, task: choice, written: yes}",
            {"items": "{rows: [{form: pe.ti, foil: pɛ.ti}]}", "spelling": "{ɛ: e}"},
            r"written like the right one: pe.ti and pɛ.ti \(“peti”\)",
        ),
        (
            "{name: a, task: listen, items: {count: 1, vary: form}}",
            {"items": "{rows: [{sound: ba}]}"},
            "no column `form`",
        ),
        (
            LISTEN,
            {"items": "{rows: [{form: ba, sound: ba}, {form: di, sound: ''}]}"},
            "“di” has no `sound`",
        ),
        (LISTEN, {"items": "{rows: [{sound: ba}]}", "assets": WMA}, "“ba.wma” cannot be .*ffmpeg"),
        (
            LISTEN,
            {"items": "{rows: [{sound: ba}]}", "assets": {"ba.wav": WMA["ba.wma"]}},
            "ba.wav cannot be decoded.*Renaming it is not enough",
        ),
        ("{name: a, task: sound-check, words: {ba: ba.wma}}", {}, "ffmpeg"),
        (
            "{name: a, task: choice, options: [x, y, z]}",
            {"items": "{rows: [{x: '', y: ba, z: ku}]}"},
            "`x`, the right option, is blank",
        ),
        (
            "{name: a, task: choice, items: {foils: items, plus: {foils: {of: gloss}}}}",
            {"items": RECORDED},
            "must be `of`",
        ),
        (
            "{name: a, task: listen, order: {blocks: k}}",
            {"items": "{rows: [{form: [ba, di, ku, mo], k: x}, {form: fa, k: catch}]}"},
            "kinds of k come too unevenly",
        ),
        (
            "{name: a, task: listen, together: 2, items: {words: 12, weights: [4, 1, 1]}}",
            {},
            "too frequent",
        ),
        (
            "{name: a, task: detect}",
            {"items": "{rows: [{form: bi.da, target: ku}]}"},
            "no item's `target`",
        ),
        (LISTEN, {"items": "{from: language, pictures: [a.png, a.png, b.png]}"}, "listed twice"),
        (LISTEN, {"ipa_columns": "from"}, "no column `from`. Did you mean `form`"),
        (LISTEN, {"items": "{from: language, variants: 127}"}, "over 128 in all"),
        (LISTEN, {"spelling": "{'': x}"}, "spelling of no phone"),
        (LISTEN, {"tables": f"{{{CHAIN}}}"}, "at most 100"),
        ("{name: a, task: listen, items: {stream: {words: 999, count: 99}}}", {}, "50,000 words"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_a_setting_that_would_be_ignored_or_misread_is_refused(phase, settings, says):
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{says}"):
        check_study(tiny(phase, **{"assets": SOUNDS} | settings))


def test_a_seed_cannot_depend_on_a_factor():
    with pytest.raises(UserError, match="seed: this cannot depend"):
        tiny(seed="{by: group, a: 1, b: 2}")


def test_a_factor_that_changes_nothing_is_warned_of():
    phase = "{name: a, task: listen, prompt: {by: mood}}"
    study = designed(phase, items=FOUR, factors="{list: [a, b], mood: [c, d], site: [e]}")
    assert [each.message[-7:] for each in review(study).warnings] == ["`list`."]


def test_a_voice_among_recordings_is_warned_of_unless_it_has_a_part_of_its_own():
    items = "{rows: [{sound: [ba, ku], foil: di, lead: pa}]}"
    choice = designed("{name: a, task: choice}", items=items, assets=SOUNDS)
    assert found(choice)["mixed-voices"].message.endswith("speaks: di.")
    led = designed("{name: a, task: listen, play: [lead, sound]}", items=items, assets=SOUNDS)
    assert not concerns(led)


@pytest.mark.parametrize(("words", "is_warned"), [(3, True), (4, False)])
def test_a_tested_word_that_training_leaves_out_is_warned_of(words, is_warned):
    training = f"{{name: a, task: listen, items: {{words: {words}}}}}"
    study = designed(training, "{name: b, task: choice, items: {foils: non-words}}", items=FOUR)
    assert ("unheard-words" in concerns(study)) == is_warned


def test_a_shared_study_has_no_tags_and_is_checked_and_written_as_it_was(tmp_path, monkeypatch):
    assets = {"ba.wav": recording() + b"LIST\6\0\0\0Secret"}
    phases = LISTEN, "{name: b, task: listen, items: {sentences: 2}}"
    study = tiny(*phases, items="{rows: [{sound: ba}]}", assets=assets)
    materials = check_study(study)
    media = render_media(study, materials, lambda _, *stored: stored, lambda *_: None)
    files = dict(shared_files(study, study.assets, materials, media, lambda stored: stored))
    assert files["ba.wav"] == recording()

    monkeypatch.delattr("bidaku.study.materials.making.VariantTables")
    monkeypatch.delattr("bidaku.stimuli.media.audio.speak")
    (tmp_path / "shared.zip").write_bytes(zipped(files))
    shared = load_study(tmp_path / "shared.zip")
    assert review(shared).materials == materials
    write_stimuli(shared, tmp_path, lambda *_: None)
    assert len(list(tmp_path.glob("audio/*.wav"))) == sum(n.endswith(".flac") for n in files)

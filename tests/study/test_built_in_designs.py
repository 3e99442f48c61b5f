"""The papers' constraints, over many seeds."""

import re
from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaku.language.phones import is_vowel, phones
from bidaku.study import draw_materials, draw_plan
from bidaku.study.gallery import built_in_study

seeds = st.integers(0, 10**9)
variants = st.integers(1, 16)
few = settings(max_examples=20)
TOKEN_FREQUENCIES = {
    "1515": [60, 12, 60, 12],
    "2424": [30, 15, 30, 15],
    "3333": [20, 20, 20, 20],
    "1313": [60, 20, 60, 20],
    "2222": [30, 30, 30, 30],
}
LANGUAGES = [*TOKEN_FREQUENCIES, "random12", "random8"]


def draw(name, level, seed, variant=1, participant=1):
    cell = next(cell for cell in built_in_study(name).cells if cell.label == level)
    cell = replace(cell, design=cell.design.model_copy(update={"seed": seed}))
    materials = draw_materials(cell, variant)
    return materials, draw_plan(cell, materials, participant)


def phase(plan, name):
    return [trial for trial in plan.trials if trial.phase == name]


def by_position(trials):
    return [Counter(column) for column in zip(*(t.stimulus.split() for t in trials), strict=True)]


def spread(counts):
    return max(counts) - min(counts)


def blocks(trials, size):
    return [trials[start : start + size] for start in range(0, len(trials), size)]


@pytest.mark.parametrize("name", ["meylan2012-click", "meylan2012-2afc"])
def test_there_are_seven_languages_with_16_or_32_different_variants(name):
    lexicons = {
        cell.label: {
            frozenset(word["form"] for word in draw_materials(cell, variant).words)
            for variant in range(1, cell.design.variants + 1)
        }
        for cell in built_in_study(name).cells
    }
    assert {label: len(each) for label, each in lexicons.items()} == {
        **dict.fromkeys(["1515", "2424", "3333", "random12"], 16),
        **dict.fromkeys(["1313", "2222", "random8"], 32),
    }


@few
@given(st.sampled_from(LANGUAGES), seeds, variants)
def test_words_have_two_to_four_cv_syllables_of_their_own(language, seed, variant):
    materials, _ = draw("meylan2012-click", language, seed, variant)
    words = [word["form"].split(".") for word in materials.words]
    syllables = [syllable for word in words for syllable in word]
    assert len(words) == (8 if language in ("1313", "2222", "random8") else 12)
    assert {len(word) for word in words} == {2, 3, 4}
    assert len(set(syllables)) == len(syllables)
    assert all(list(map(is_vowel, phones(syllable))) == [False, True] for syllable in syllables)
    assert max(wordfreq.zipf_frequency("".join(word), "en") for word in words) <= 2.5


@few
@given(st.sampled_from(list(TOKEN_FREQUENCIES)), seeds, variants)
def test_structured_sentences_have_the_papers_token_frequencies(language, seed, variant):
    _, plan = draw("meylan2012-click", language, seed, variant)
    positions = by_position(phase(plan, "segment"))
    assert [len(words) for words in positions] == list(map(int, language))
    assert [set(words.values()) for words in positions] == [
        {n} for n in TOKEN_FREQUENCIES[language]
    ]
    for one, other in permutations(positions, 2):
        assert not one.keys() & other.keys()
        if len(one) < len(other):
            assert max(w.count(".") for w in one) <= min(w.count(".") for w in other)


@few
@given(st.sampled_from([("random12", {5}, 20), ("random8", {7, 8}, 30)]), seeds, variants)
def test_random_sentences_are_balanced_by_position_with_no_word_twice(case, seed, variant):
    language, in_each_position, in_all = case
    materials, plan = draw("meylan2012-click", language, seed, variant)
    sentences = phase(plan, "segment")
    assert len(sentences) == 60
    assert all(len(set(trial.stimulus.split())) == 4 for trial in sentences)
    for words in by_position(sentences):
        assert (len(words), set(words.values())) == (len(materials.words), in_each_position)
    assert set(sum(by_position(sentences), Counter()).values()) == {in_all}
    assert len({trial.stimulus for trial in sentences}) > 50


@few
@given(st.sampled_from(LANGUAGES), seeds, variants)
def test_forced_choice_has_even_training_and_length_matched_distractors(language, seed, variant):
    materials, plan = draw("meylan2012-2afc", language, seed, variant)
    training, test = phase(plan, "training"), phase(plan, "test")
    words = {word["form"] for word in materials.words}
    syllables = {syllable for word in words for syllable in word.split(".")}
    assert (len(training), len(test)) == (150, 30)
    assert all(spread(position.values()) <= 1 for position in by_position(training))
    if language.startswith("random"):
        assert spread(sum(by_position(training), Counter()).values()) <= 1
    targets = Counter(trial.key for trial in test)
    foils = Counter(sound for trial in test for sound in trial.sounds if sound != trial.key)
    assert targets.keys() == words
    assert spread(targets.values()) <= 1
    assert sorted(foils.values()) == sorted(targets.values())
    assert not foils.keys() & words
    assert {syllable for foil in foils for syllable in foil.split(".")} <= syllables
    assert all(len({sound.count(".") for sound in trial.sounds}) == 1 for trial in test)
    assert sum(trial.sounds[0] == trial.key for trial in test) == 15
    assert all(trial.display["replay"] for trial in test)


@few
@given(seeds)
def test_a_variants_participants_share_sentences_but_not_their_order(seed):
    one, other = (
        [t.stimulus for t in phase(draw("meylan2012-click", "3333", seed, 1, who)[1], "segment")]
        for who in (1, 2)
    )
    assert sorted(one) == sorted(other)
    assert one != other


@pytest.mark.parametrize(
    ("name", "level"), [("meylan2012-2afc", "random8"), ("linzen2014-identity", "4")]
)
def test_the_same_seed_gives_the_same_study_and_another_seed_another(name, level):
    assert draw(name, level, 1) == draw(name, level, 1)
    assert draw(name, level, 1)[1] != draw(name, level, 2)[1]


UNATTESTED = {
    **dict.fromkeys(["k-k", "s-s", "dʒ-dʒ", "m-m"], ("no", "yes")),
    **dict.fromkeys(["p-n", "n-g", "g-ʃ", "ʃ-p"], ("no", "no")),
}
TABLE_1 = {
    **dict.fromkeys(["p-p", "ʃ-ʃ", "g-g", "n-n"], ("yes", "yes")),
    **dict.fromkeys(["k-s", "m-dʒ", "dʒ-k", "s-m"], ("yes", "no")),
}
TABLE_2 = dict.fromkeys(["ʃ-dʒ", "m-n", "s-g", "p-s", "g-k", "k-p", "n-ʃ", "dʒ-m"], ("yes", "no"))


def pair(trial):
    """From what is spoken, not from the item's label."""
    c1, v1, c2, v2 = re.fullmatch(r"(.+)([aeiu])\.(.+)([aeiu])", trial.stimulus).groups()
    assert v1 != v2
    assert (trial.properties["pair"], trial.properties["vowels"]) == (f"{c1}-{c2}", f"{v1}-{v2}")
    return f"{c1}-{c2}"


def condition(trial):
    return trial.properties["attested"], trial.properties["identical"]


@few
@given(st.sampled_from([1, 2, 4, 8, 16]), seeds)
def test_identity_lists_follow_table_1(exposures, seed):
    materials, plan = draw("linzen2014-identity", str(exposures), seed)
    training, test = phase(plan, "training"), phase(plan, "test")
    assert len({item["form"] for item in materials.pools["test"]}) == 16 * 12
    assert len(training) == 8 * exposures
    assert all(sorted(map(pair, block)) == sorted(TABLE_1) for block in blocks(training, 8))
    assert len({trial.stimulus for trial in training}) == 8 * min(exposures, 11)
    assert max(Counter(trial.stimulus for trial in training).values()) <= 2
    assert len(test) == 16
    assert {pair(trial): condition(trial) for trial in test} == TABLE_1 | UNATTESTED
    assert all(len(set(map(condition, block))) == 4 for block in blocks(test, 4))
    assert not {trial.stimulus for trial in test} & {trial.stimulus for trial in training}


@few
@given(seeds)
def test_control_lists_follow_table_2(seed):
    _, plan = draw("linzen2014-control", "all", seed)
    training, test = phase(plan, "training"), phase(plan, "test")
    assert sorted(map(pair, training)) == sorted(TABLE_2)
    assert len(test) == 16
    assert {pair(trial): condition(trial) for trial in test} == TABLE_2 | UNATTESTED
    assert not {trial.stimulus for trial in test} & {trial.stimulus for trial in training}
    assert len({trial.properties["vowels"] for trial in training}) == 8
    assert len({trial.properties["vowels"] for trial in test}) == 12


def test_word_lists_are_drawn_for_each_participant():
    materials = draw_materials(cell := built_in_study("linzen2014-identity").cells[1], 1)
    tests = [phase(draw_plan(cell, materials, who), "test") for who in range(60)]
    assert len({frozenset(trial.stimulus for trial in test) for test in tests}) == 60
    assert len({pair(test[0]) for test in tests}) > 12

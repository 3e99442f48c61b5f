"""Foils, targets and stress, which all go by syllables."""

import pytest

from bidaku.errors import UserError
from bidaku.stimuli.items import foil_columns
from bidaku.stimuli.speech import speak
from bidaku.study import check_study, draw_materials
from tests.support.media import recording
from tests.support.studies import study_of

STREAM = "{name: a, task: listen, items: {stream: 24}}"
DOTTED = "tu.pi.ro, go.la.bu, bi.da.ku, pa.do.ti"


def study(forms, *phases, more="", assets=None):
    text = (
        f"title: t\nparticipants_per_cell: 2\nitems: {{rows: [{{form: [{forms}]}}], unlike: none}}"
    )
    return study_of(f"{text}\nphases: [{', '.join(phases)}]\n{more}", assets=assets)


def pool(forms, *phases, variant=1, more=""):
    return draw_materials(study(forms, *phases, more=more).cells[0], variant).pools["b"]


def choice(items):
    return f"{{name: b, task: choice, items: {{{items}}}}}"


def detect(settings):
    return f"{{name: b, task: detect, items: {{stream: {{words: 24, {settings}}}}}}}"


@pytest.mark.parametrize("forms", [DOTTED.replace(".", ""), DOTTED.replace("tu.pi.ro", "tupiro")])
@pytest.mark.parametrize(
    "phase",
    [
        choice("foils: non-words"),
        choice("foils: part-words"),
        choice("sentences: 4, length: 2, foils: non-words"),
        detect("targets: syllables"),
        detect("targets: pi"),
        detect("targets: pi, insert: 2"),
        detect("targets: fe, replace: 2"),
    ],
)
def test_a_word_with_no_dots_is_not_taken_for_one_syllable(forms, phase):
    with pytest.raises(UserError, match=r"“tupiro” has no dots.*: tu\.pi\.ro"):
        pool(forms, STREAM, phase)


def test_a_part_word_never_has_an_untested_word_for_one_syllable():
    phase = choice("where: {form: [go.la.bu, bi.da.ku]}, foils: part-words")
    with pytest.raises(UserError, match="“tupiro” has no dots"):
        pool(DOTTED.replace("tu.pi.ro", "tupiro"), STREAM, phase)


@pytest.mark.parametrize("settings", ["targets: tupiro", "targets: fe, insert: 2"])
def test_a_target_that_is_inside_no_word_needs_no_dots(settings):
    [stream] = pool(DOTTED.replace(".", ""), detect(settings))
    assert stream["target"] in stream["form"].split()


def test_signs_and_re_timing_by_the_syllable_need_dots_too():
    shown = "{name: b, task: listen, play: none, show: form}"
    with pytest.raises(UserError, match="“bida” has no dots"):
        pool("bida, ku", shown, more="script: {pictures: shapes, per: syllable}")
    voice, assets = "voice: {recordings: ., syllable_ms: 200}", {"bida.wav": recording()}
    with pytest.raises(UserError, match="“bida” has no dots"):
        check_study(study("bida", "{name: b, task: listen}", more=voice, assets=assets))


def test_a_part_word_spans_just_one_boundary():
    for variant in range(1, 4):
        phase = choice("where: {form: tu.pi.ro}, foils: {kind: part-words, count: 5}")
        [item] = pool("tu.pi.ro, go, la, bi.da", STREAM.replace("24", "60"), phase, variant=variant)
        for foil in (item[column] for column in foil_columns(item)):
            assert foil.split(".")[1] not in ("go", "la")


def test_a_non_word_is_stressed_as_its_word_is():
    forms = "tu.ˈpi.ro, go.ˈla.bu, ˈbi.da.ku, pa.do.ˈti"
    for variant in range(1, 6):
        phase = choice("foils: {kind: non-words, count: 2}")
        for item in pool(forms, phase, variant=variant, more="voice: {stress: initial}"):
            patterns = {
                tuple("ˈ" in syllable for syllable in item[column].split("."))
                for column in ("form", "foil", "foil2")
            }
            assert len(patterns) == 1


def test_a_non_word_is_no_word_with_its_stress_moved():
    forms, phase = "ˈba.ku, ku.ˈdi, ˈku.ba, mo.di", choice("foils: {kind: non-words, count: 2}")
    for variant in range(1, 9):
        items = pool(forms, phase, variant=variant, more="voice: {stress: ignored}")
        said = [x[column].replace("ˈ", "") for x in items for column in ("form", "foil", "foil2")]
        assert len(set(said)) == 12


@pytest.mark.parametrize("stress", ["initial", "final"])
def test_a_word_is_stressed_alike_with_and_without_its_dots(stress):
    voice = {"stress": stress}
    assert speak("tupirai", voice).wav() == speak("tu.pi.rai", voice).wav()


def test_words_whose_slot_is_blank_are_joined_freely():
    more = "tables: {t: {from: items, columns: {slot: ''}}}"
    phase = "{name: b, task: listen, items: {from: t, sentences: 4}}"
    assert {len(set(x["form"].split())) for x in pool(DOTTED, phase, more=more)} == {4}

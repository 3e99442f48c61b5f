"""A voice for a phase, or for an item."""

import io
import re
from collections import Counter
from itertools import pairwise
from statistics import fmean

import pytest
import soundfile

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.analysis.simulation import Simulator
from bidaku.errors import UserError
from bidaku.language.phones import without_voice
from bidaku.stimuli.speech import Voice, speak
from bidaku.study import check_study, load_study, review
from bidaku.study.changes import same_design
from bidaku.study.export.used_columns import UsedColumns
from bidaku.study.materials.rendering import render_media
from bidaku.tasks import TASKS
from tests.support.phonetics import vot_ms
from tests.support.reviews import concerns, designed
from tests.support.studies import phases_of

WORDS = "{rows: [{form: [bi.ˈda, ku.po]}]}"


def media(study):
    """Return the content of each sound, by phase."""
    [[files]] = render_media(study, check_study(study), lambda *x: x[2], lambda *_: None)
    return files


def stressed_then(voice):
    return designed(
        "{name: a, task: listen}",
        f"{{name: b, task: yes-no, voice: {voice}}}",
        items=WORDS,
        voice="{stress: initial, pitch_hz: 120}",
    )


def test_a_phase_keeps_the_settings_that_it_does_not_change():
    files = media(stressed_then("{stress: none}"))
    assert files["a"]["bi.ˈda"] == speak("bi.ˈda", Voice(stress="initial", pitch_hz=120)).wav()
    assert files["b"]["bi.ˈda"] == speak("bi.da", Voice(pitch_hz=120)).wav()


def test_final_stress_is_a_mark_on_the_last_syllable():
    marked = speak("bi.ˈda ku.pa.ˈdo", Voice(stress="initial"))
    assert speak("bi.da ku.pa.do", Voice(stress="final")).wav() == marked.wav()


def test_a_change_of_voice_is_checked_against_the_study_s():
    mbrola = Voice(engine="mbrola", mbrola_voice="us1", vowel_ms=200)
    assert mbrola.changed_by({"mbrola_voice": "en1"}).mbrola_voice == "en1"
    assert mbrola.changed_by({"engine": "kal"}) == Voice(vowel_ms=200)


@pytest.mark.parametrize(
    ("voice", "message"),
    [
        ("{pitch: 120}", r":10: phases\[2\].voice.pitch: .*Did you mean `pitch_hz`"),
        ("{pitch_hz: 9}", r":10: phases\[2\].voice.pitch_hz: should be greater"),
        ("{mbrola_voice: us1}", "Add `engine: mbrola`"),
    ],
)
def test_a_phase_s_bad_voice_is_refused_at_its_line(voice, message):
    with pytest.raises(UserError, match=message):
        stressed_then(voice)


def test_sentences_are_proved_speakable_in_their_phase_s_voice(monkeypatch):
    monkeypatch.setenv("PATH", "")
    phase = "{name: a, task: listen, items: {sentences: 2}, voice: {engine: mbrola}}"
    with pytest.raises(UserError, match=r"phases\[1\].voice: .*not installed"):
        check_study(designed(phase, language="{words: {lengths: [2, 2, 2, 2]}}"))


def test_a_phase_s_voice_is_part_of_the_design_its_length_and_its_methods():
    plain, slow = stressed_then("{stress: none}"), stressed_then("{stress: none, vowel_ms: 920}")
    assert not same_design(plain, slow)
    assert not same_design(stressed_then("{vowel_ms: 920}"), slow)
    [short], [long] = review(plain).lengths, review(slow).lengths
    assert 60 * (long.sound_minutes - short.sound_minutes) == pytest.approx(3)
    first, second = design_and_materials(slow).split("In “")[1:]
    assert "initial stress" in first
    assert second.startswith("b”")
    assert "vowels of 920 ms and no stress" in second


CONTINUUM = '{rows: [{form: da.ko, vot: [0, 60]}], voice: {vot_ms: "{vot}"}}'
SHORT, LONG = "da(vot_ms=0).ko", "da(vot_ms=60).ko"
TALKERS = """{rows: [{form: [bi.da.ku, go.la.tu], pitch: 90},
  {form: [pa.do.ti, mu.ne.fo], pitch: 140}], voice: {pitch_hz: {pitch}}}"""


@pytest.mark.parametrize(
    "phase",
    [
        "task: listen",
        "task: choice, items: {where: {vot: 0}, foils: {where: {vot: 60}, same: name}}",
        "task: choice, items: {where: {vot: 0}, foils: {from: items, where: {vot: 60}}}",
        "task: listen, items: {stream: 2}, fade_s: 0, pause_ms: 300",
        "task: listen, items: derived, play: plural",
    ],
)
def test_an_item_s_voice_holds_wherever_it_is_played(phase):
    items = CONTINUUM.replace("vot:", "name: x, vot:")
    tables = '{derived: {from: items, columns: {plural: "{form}.mu"}}}'
    study = designed(f"{{name: a, {phase}}}", items=items, tables=tables, voice="{}")
    found = []
    for name, wav in media(study)["a"].items():
        samples, rate = soundfile.read(io.BytesIO(wav))
        starts = [0, 800 * rate // 1000][: len(name.split())]
        found += [vot_ms(samples[at : at + rate // 4], rate) for at in starts]
    assert sorted(found) == pytest.approx([0, 60], abs=2)


def test_items_that_differ_in_voice_differ_in_the_export_but_are_shown_and_typed_alike():
    phase = "{name: a, task: typed, show: form, key: form, order: {shuffle: no}}"
    study = designed(phase, items=CONTINUUM, voice="{}", spelling="{k: c}")
    trials = phases_of(study)["a"]
    assert [trial.stimulus for trial in trials] == [SHORT, LONG]
    assert [trial.properties for trial in trials] == [{"vot": "0"}, {"vot": "60"}]
    assert "vot" not in repr([trial.display for trial in trials])
    assert all(TASKS["typed"].read_answer(trials[1], each).correct for each in ("dako", "daco"))
    assert "own voice onset time (0 or 60 ms)" in design_and_materials(study)


def test_the_same_form_in_another_voice_is_unheard():
    def study(vot):
        train = "{name: a, task: listen, items: {where: {form: da.ko, vot: 0}}}"
        test = f"{{name: b, task: yes-no, items: {{where: {{vot: {vot}}}, unheard: yes}}}}"
        return designed(train, test, items=CONTINUUM, voice="{}")

    check_study(study(60))
    with pytest.raises(UserError, match="is heard in `a`"):
        check_study(study(0))


def accuracy(study):
    answers = Simulator(learner_for(study, "tp"), {}, 0, 1).take(study, 4)
    return fmean(row["correct"] for trial, row in answers if trial.phase == "b")


def test_a_learner_tells_voices_apart_only_if_a_test_does():
    items = TALKERS.replace("90", "[90, 140]").replace("pitch: 140", "pitch: [90, 140]")
    train = "{name: a, task: listen, items: {where: {pitch: 90}, stream: 60}}"
    old_voice = "{where: {pitch: 90}, foils: {where: {pitch: 140}}}"
    new_talker = "{where: {pitch: 140}, foils: non-words}"
    for test in (old_voice, new_talker):
        study = designed(train, f"{{name: b, task: choice, items: {test}}}", items=items)
        assert accuracy(study) == 1


def test_part_words_keep_their_syllables_voices():
    train = "{name: a, task: listen, items: {stream: 40}}"
    study = designed(train, "{name: b, task: choice, items: {foils: part-words}}", items=TALKERS)
    phases = phases_of(study)
    heard = phases["a"][0].sounds[0].replace(" ", ".")
    assert all(sound.count("pitch_hz") == 3 for trial in phases["b"] for sound in trial.sounds)
    assert all(sound in heard for trial in phases["b"] for sound in trial.sounds)
    assert "acoustic-cue" not in concerns(study)


@pytest.mark.parametrize(
    "items",
    [
        "{grammar: {S: first last}}",
        "{grammar: {S: [bi ku, da po]}, voice: {pitch_hz: 90}}",
        "{rows: [{form: [bi, da], slot: 1}, {form: [ku, po], slot: 2}], voice: {pitch_hz: 90}}",
    ],
)
def test_sentences_and_their_violations_keep_their_voices(items):
    table = "{{rows: [{{form: [{}]}}], voice: {{pitch_hz: 90}}}}".format
    tables = f"{{first: {table('bi, da')}, last: {table('ku, po')}}}" if "last" in items else "{}"
    phase = "{name: a, task: choice, items: {sentences: 2, foils: violations}}"
    trials = phases_of(designed(phase, items=items, tables=tables))["a"]
    words = {word for trial in trials for sound in trial.sounds for word in sound.split()}
    assert {word[2:] for word in words} == {"(pitch_hz=90)"}


def test_a_form_is_one_answer_and_one_group_in_all_its_voices():
    items = '{rows: [{form: [da, ba], vot: [0, 60]}], voice: {vot_ms: "{vot}"}}'
    named = "{name: a, task: choice, answers: [da, ba], key: form, items: {per: form, count: 1}}"
    paired = "{name: b, task: choice, items: {foils: {same: form}}}"
    phases = phases_of(designed(named, paired, items=items, voice="{}"))
    assert sorted(trial.key for trial in phases["a"]) == ["ba", "da"]
    assert all(one[:2] == other[:2] for one, other in (trial.sounds for trial in phases["b"]))


def test_with_two_speakers_no_word_follows_itself_and_each_non_word_has_one_voice():
    items = TALKERS.replace("90", "[90, 140]").replace("pitch: 140", "pitch: [90, 140]")
    phases = phases_of(
        designed(
            "{name: a, task: listen, items: {stream: 200}}",
            "{name: b, task: listen, items: {sentences: 20, length: 3}}",
            "{name: c, task: choice, items: {foils: non-words}}",
            items=items,
        )
    )
    for trial in (*phases["a"], *phases["b"]):
        assert all(one != other for one, other in pairwise(without_voice(trial.stimulus).split()))
    assert [len(set(re.findall(r"\d+", trial.stimulus))) for trial in phases["c"]] == [1] * 8


def test_the_check_warns_of_a_voice_that_gives_the_targets_away():
    test = "{name: b, task: choice, items: {where: {pitch: 90}, foils: {where: {pitch: 140}}}}"
    assert "acoustic-cue" in concerns(designed(test, items=TALKERS))


def test_a_target_is_timed_among_words_of_different_lengths():
    items = '{rows: [{form: bi.da, ms: 100}, {form: ku.po, ms: 300}], voice: {vowel_ms: "{ms}"}}'
    phase = "{name: a, task: detect, items: {stream: {words: 4, targets: po}}}"
    [trial] = phases_of(designed(phase, items=items))["a"]
    assert trial.sounds[0] == "po(vowel_ms=300)"
    assert trial.key == ("560 1440" if trial.stimulus.startswith("bi") else "320 1200")


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("{rows: [{form: da}], voice: {pitch: 90}}", r"items.voice.pitch: .*`pitch_hz`"),
        ('{rows: [{form: da}], voice: {pitch_hz: "{f0}"}}', "items.voice: .*no column `f0`"),
        ('{rows: [{form: da, f0: 9}], voice: {pitch_hz: "{f0}"}}', ":5: items: .*pitch_hz: should"),
        ('{rows: [{form: da, f: [90, 99]}], voice: {pitch_hz: "{f}"}, deal: f}', "is dealt"),
        ("{rows: [{form: [da, ba]}], voice: {pitch_hz: 90}, deal: form}", "is dealt"),
        ("{rows: [{form: a.da}], voice: {vot_ms: 20}}", "mark it in the form"),
        ("{rows: [{sound: a.wav}], voice: {pitch_hz: 90}}", "played as it is"),
    ],
)
def test_an_item_s_bad_voice_is_refused(items, message):
    with pytest.raises(UserError, match=message):
        check_study(designed("{name: a, task: listen}", items=items))


def test_a_column_that_a_voice_uses_is_shared():
    study = designed("{name: a, task: listen}", items=CONTINUUM, voice="{}")
    assert "vot" in UsedColumns.of(study)


@pytest.mark.parametrize(("level", "peaks"), [("unimodal", [-45, -30]), ("bimodal", [-75, 0])])
def test_the_continuum_s_groups_differ_in_their_peaks_but_not_at_the_ends(level, peaks):
    study = load_study("distributional-continuum")
    [stream] = phases_of(study, [cell.label for cell in study.cells].index(level))["exposure"]
    counts = Counter(map(int, re.findall(r"vot_ms=(-?\d+)", stream.stimulus)))
    assert sorted(vot for vot, count in counts.items() if count == 32) == peaks
    assert (counts[-90], counts[15], counts.total()) == (8, 8, 128)


@pytest.mark.parametrize(
    ("name", "phases"), [("tone-language", ["boundaries", "tones"]), ("stress-cue", ["test"])]
)
def test_a_learner_passes_the_built_in_tests_of_tone_and_stress(name, phases):
    study = load_study(name)
    answers = list(Simulator(learner_for(study, None), {}, 0, 1).take(study, 3))
    for phase in phases:
        assert fmean(row["correct"] for trial, row in answers if trial.phase == phase) > 0.9


def test_the_methods_tell_the_voices_of_counterbalanced_blocks_once():
    study = designed(
        "{name: a, task: listen, voice: {stress: initial}}",
        "{name: b, task: listen, voice: {stress: final}}",
        items="{rows: [{form: ba.di}]}",
        within="{cue: {first: [a], last: [b]}}",
    )
    assert design_and_materials(study).count("initial stress") == 1

"""Words, sentences and streams that are joined from a lab's own recordings."""

import io
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.errors import UserError
from bidaku.stimuli.speech import Voice, speak
from bidaku.study import check_study, review
from bidaku.tasks import TASKS
from tests.study.test_voices import media
from tests.support.media import recording
from tests.support.phonetics import cents, pitch_hz
from tests.support.reviews import concerns, designed
from tests.support.studies import phases_of

RATE = 44_100
SYLLABLES = ["bi", "da", "ku", "go", "la", "tu", "pa", "do", "ti", "xu"]
WORDS = "{rows: [{form: [bi.da.ku, go.la.tu, pa.do.ti]}]}"


def wav(samples, rate=RATE):
    soundfile.write(file := io.BytesIO(), samples, rate, format="WAV")
    return file.getvalue()


def samples_of(content):
    return soundfile.read(io.BytesIO(content), dtype="int16")[0]


def hum(number):
    """A sound of its own pitch and odd length, which starts and ends at zero."""
    count = 4001 + 137 * number
    return wav(0.3 * np.hanning(count) * np.sin(np.arange(count) * (0.02 + 0.003 * number)))


HUMS = {name: hum(number) for number, name in enumerate(SYLLABLES)}
FOLDER = {f"anna/{name.capitalize()}.wav": content for name, content in HUMS.items()}
WHOLE = {"bidaku.wav": hum(20), "golatu.wav": hum(21), "padoti.wav": hum(22)}


def joined(*phases, voice="{recordings: anna}", assets=FOLDER, items=WORDS, **settings):
    named = (f"{{name: {name}, {phase}}}" for name, phase in zip("ab", phases, strict=False))
    return designed(*named, voice=voice, assets=assets, items=items, **settings)


def occurrences(part, whole):
    """Return each sample at which the part starts in the whole, exactly."""
    peak = int(part.argmax())
    starts = np.flatnonzero(whole == part[peak]) - peak
    return [int(at) for at in starts if np.array_equal(whole[at : at + len(part)], part)]


@pytest.mark.parametrize(
    ("recordings", "assets"),
    [
        ("anna", FOLDER | {"ben/bi.wav": hum(30)}),
        (".", {f"{name}.wav": content for name, content in HUMS.items()}),
        ("'f1_*_v2.wav'", {f"x/f1_{name}_v2.wav": content for name, content in HUMS.items()}),
        (
            "parts.csv",
            {f"{n}.wav": HUMS[name] for n, name in enumerate(SYLLABLES)}
            | {"parts.csv": "form,sound\n" + "".join(f"{x},{n}\n" for n, x in enumerate(HUMS))},
        ),
    ],
)
def test_a_word_is_its_syllables_recordings_end_to_end(recordings, assets):
    study = joined("task: listen", voice=f"{{recordings: {recordings}}}", assets=assets)
    expected = np.concatenate([samples_of(HUMS[name]) for name in ("bi", "da", "ku")])
    assert np.array_equal(samples_of(media(study)["a"]["bi.da.ku"]), expected)


@pytest.mark.parametrize(
    ("stream", "count"),
    [("targets: la", 10), ("targets: xu, insert: 3", 3), ("targets: xu, replace: 6", 6)],
)
def test_targets_are_timed_to_the_sample(stream, count):
    study = joined(f"task: detect, pause_ms: 7, items: {{stream: {{words: 30, {stream}}}}}")
    [trial], files = phases_of(study)["a"], media(study)["a"]
    target, whole = (samples_of(files[sound]) for sound in trial.sounds)
    onsets = list(map(float, trial.key.split()))
    assert [round(ms * RATE / 1000) for ms in onsets] == occurrences(target, whole)
    assert len(onsets) == count
    scored = TASKS["detect"].read_answer(trial, [ms + 50 for ms in onsets])
    assert (scored.correct, scored.scores["detection_ms"]) == (True, pytest.approx(50))
    assert 60 * review(study).lengths[0].sound_minutes > len(whole) / RATE


def test_silence_before_a_recorded_target_is_not_part_of_the_reaction_time():
    def onsets(assets):
        study = joined("task: detect, items: {stream: {words: 30, targets: la}}", assets=assets)
        return np.array(phases_of(study)["a"][0].key.split(), float)

    late = wav(np.concatenate([np.zeros(RATE // 5, np.int16), samples_of(HUMS["la"])]))
    delays = onsets(FOLDER | {"anna/La.wav": late}) - onsets(FOLDER)
    assert delays == pytest.approx(200 * np.arange(1, 11), abs=5)


def test_a_catch_syllable_replaces_each_syllable_alike_and_is_in_no_foil():
    train = "task: detect, items: {stream: {words: 120, targets: xu, replace: 9}}"
    phases = phases_of(joined(train, "task: choice, items: {foils: {kind: part-words, count: 3}}"))
    words = phases["a"][0].stimulus.split()
    assert list(Counter(word for word in words if "xu" in word).values()) == [1] * 9
    assert min(b - a for a, b in pairwise(n for n, x in enumerate(words) if "xu" in x)) > 4
    assert not any("xu" in trial.stimulus for trial in phases["b"])


def recorded_words(targets, onsets=""):
    rows = ", ".join(
        f"{{form: {form}, sound: {form.replace('.', '')}, syllable_onsets: '{onsets}'}}"
        for form in ("bi.da.ku", "go.la.tu", "pa.do.ti")
    )
    phase = f"task: detect, items: {{stream: {{words: 12, targets: {targets}}}}}"
    return joined(phase, voice="{}", items=f"{{rows: [{rows}]}}", assets=WHOLE | FOLDER)


@pytest.mark.parametrize(
    ("targets", "onsets", "file", "offset"),
    [
        ("go", "", "golatu.wav", 0),
        ("go.la.tu", "", "golatu.wav", 0),
        ("golatu.wav", "", "golatu.wav", 0),
        ("la", "0 40 90", "golatu.wav", 1764),
        ("tu", "even", "golatu.wav", 4585),
        ("xu.wav, insert: 2", "", "anna/Xu.wav", 0),
    ],
)
def test_targets_are_timed_in_a_stream_of_recorded_words(targets, onsets, file, offset):
    study = recorded_words(targets, onsets)
    [trial] = phases_of(study)["a"]
    whole = samples_of(media(study)["a"][trial.sounds[1]])
    starts = occurrences(samples_of((WHOLE | FOLDER)[file]), whole)
    assert starts
    assert [round(float(ms) * RATE / 1000) - offset for ms in trial.key.split()] == starts


@pytest.mark.parametrize(
    ("targets", "onsets", "message"),
    [
        ("la", "", "Give the words a column `syllable_onsets`"),
        ("la", "0 90 40", "3 rising times"),
        ("la", "0 40 9000", "3 rising times"),
        ("xu, replace: 2", "", "cannot be taken apart"),
        ("xu, insert: 2", "", "must be a recording's file"),
    ],
)
def test_a_target_that_cannot_be_timed_is_refused(targets, onsets, message):
    with pytest.raises(UserError, match=rf":\d+: phases\[1\].items.*{message}"):
        check_study(recorded_words(targets, onsets))


def test_a_stream_that_is_one_recording_is_timed_by_its_syllable_onsets():
    row = "{form: bi.da bi.ku, sound: all.wav, target: bi, syllable_onsets: even}"
    assets = {"all.wav": recording(seconds=1)}
    study = joined("task: detect", voice="{}", items=f"{{rows: [{row}]}}", assets=assets)
    assert phases_of(study)["a"][0].key == "0 500"


@pytest.mark.parametrize("items", ["{rows: [{form: [bi, da]}]}", "{rows: [{sound: [bi, da]}]}"])
def test_recordings_that_are_cut_in_mid_wave_are_joined_without_a_click(items):
    wave = 0.5 * np.cos(np.arange(5000) * 0.02)
    assets = {"bi.wav": wav(wave), "da.wav": wav(-wave)}
    phase = "task: listen, fade_s: 0, items: {stream: 4}"
    [stream] = media(joined(phase, voice="{recordings: .}", items=items, assets=assets))[
        "a"
    ].values()
    samples = np.pad(samples_of(stream) / 2**15, 1)
    assert len(samples) == 4 * 5000 + 2
    assert abs(np.diff(samples)).max() < 1.5 * abs(np.diff(wave)).max()


def test_parts_are_trimmed_re_timed_flattened_and_levelled():
    said = {
        "ma": speak("ma˥˩", Voice(pitch_hz=150, vowel_ms=320)),
        "si": speak("si˨˦", Voice(pitch_hz=110, vowel_ms=140)),
    }
    assets = {
        f"{x}.wav": wav(np.pad(y // (n + 1), 900), 16_000)
        for n, (x, (y, _)) in enumerate(said.items())
    }

    def heard(settings):
        voice = f"{{recordings: ., trim: yes, syllable_ms: 300, {settings}}}"
        study = joined("task: listen", voice=voice, items="{rows: [{form: ma.si}]}", assets=assets)
        return samples_of(media(study)["a"]["ma.si"]) / 2**15, design_and_materials(study)

    flat, methods = heard("flatten: yes, pitch_hz: 130, level_db: -26")
    assert len(flat) == 2 * 4800
    assert 20 * np.log10(flat.reshape(2, -1).std(axis=1)) == pytest.approx([-26, -26], abs=0.1)
    for ms in (100, 170, 240, 460, 500, 540):
        assert abs(cents(pitch_hz(flat, 16_000, ms), 130)) < 20
    assert "re-timed to 300 ms a syllable by PSOLA, flattened to 130 Hz and levelled" in methods
    own, _ = heard("")
    assert cents(pitch_hz(own, 16_000, 180), 150) == pytest.approx(0, abs=40)
    assert cents(pitch_hz(own, 16_000, 120), pitch_hz(own, 16_000, 240)) > 400


def test_items_and_phases_can_have_other_speakers():
    items = '{rows: [{form: bi, who: [anna, ben]}], voice: {recordings: "{who}"}}'
    assets = FOLDER | {"ben/bi.wav": hum(30)}
    files = media(joined("task: listen", voice="{vowel_ms: 90}", items=items, assets=assets))["a"]
    assert files == {"bi(recordings=anna)": HUMS["bi"], "bi(recordings=ben)": hum(30)}
    files = media(joined("task: listen, voice: {recordings: none, pitch_hz: 90}"))["a"]
    assert files["bi.da.ku"] == speak("bi.da.ku", Voice(pitch_hz=90)).wav()


def test_a_generated_language_can_have_sounds_that_no_synthesiser_has():
    language = "{consonants: [x, ʁ], vowels: [y, ø], words: {lengths: [2, 2], unlike: none}}"
    assets = {f"anna/{c}{v}.wav": hum(1) for c in "xʁ" for v in "yø"}
    phase = "{name: a, task: listen, items: {sentences: 2, length: 2}}"
    study = designed(phase, language=language, voice="{recordings: anna}", assets=assets)
    assert {len(samples_of(each)) for each in media(study)["a"].values()} == {4 * 4138}
    del assets["anna/xy.wav"]
    with pytest.raises(UserError, match=r"voice.recordings: .*no recording of “xy”"):
        check_study(designed(phase, language=language, voice="{recordings: anna}", assets=assets))


def test_the_check_finds_recordings_that_mark_the_words():
    stream, voice = "task: listen, items: {stream: 9}", "{recordings: .}"
    padded = {name: wav(np.pad(samples_of(each), 2000)) for name, each in WHOLE.items()}
    assert "stream-gaps" in concerns(joined(stream, voice=voice, assets=padded))
    trimmed = joined(stream, voice="{recordings: ., trim: yes}", assets=padded)
    assert not {"stream-gaps", "mixed-voices"} & (concerns(trimmed) | concerns(joined(stream)))
    some = {name: each for name, each in (FOLDER | WHOLE).items() if "Ku" not in name}
    assert "mixed-voices" in concerns(joined(stream, voice=voice, assets=some))


def test_full_band_rates_are_joined():
    assets = FOLDER | {"anna/Da.wav": recording(rate=48_000)}
    assert (
        soundfile.info(
            io.BytesIO(media(joined("task: listen", assets=assets))["a"]["bi.da.ku"])
        ).samplerate
        == 48_000
    )


@pytest.mark.parametrize(
    ("voice", "changed", "message"),
    [
        ("anna", {"anna/Da.wav": None}, "no recording of “da”, nor of .*“bidaku”. Add anna/da.wav"),
        ("ben", {}, "or write `recordings: .`"),
        ("anna", {"anna/Da.wav": recording(rate=16_000)}, "Da.wav is sampled at 16,000 Hz"),
        ("anna", {"anna/Da.wav": b"RIFF"}, "Da.wav cannot be decoded"),
        ("anna", {"anna/Da.wav": recording(seconds=11)}, "lasts over 10 s"),
        ("anna", {"anna/da.flac": recording(format="FLAC")}, "“da” could be"),
        ("anna, level_db: -3", {}, "would be distorted"),
        ("anna, pitch_hz: 200", {}, "Add `flatten: yes`"),
        ("anna, vowel_ms: 200", {}, "for synthesis"),
        ("'{unit}.wav'", {}, r"write \* where"),
        ("x.csv", {"x.csv": "a,b\nbi,Bi.wav"}, "needs the columns `form` and `sound`"),
        ("x.csv", {"x.csv": "form,sound\nbi,Bi\nbi,Da"}, "x.csv:3: “bi” has a recording already"),
        ("x.csv", {"x.csv": "form,sound\nbi,Bo"}, "x.csv:2: “Bo” does not name one recording"),
    ],
)
def test_a_bad_part_is_refused_at_the_voice_s_line(voice, changed, message):
    assets = {name: content for name, content in (FOLDER | changed).items() if content}
    with pytest.raises(UserError, match=rf"design.yaml:5: voice.*{message}"):
        check_study(joined("task: listen", voice=f"{{recordings: {voice}}}", assets=assets))


def test_a_step_can_play_a_target_that_is_one_of_the_voices_recordings():
    steps = "[{show: target, play: target}, {play: form}]"
    stream = "{stream: {words: 8, targets: ba}}"
    phase = f"{{name: a, task: detect, steps: {steps}, items: {stream}}}"
    assets = {f"{unit}.wav": recording() for unit in ("ba", "di", "ku", "po")}
    items = "{rows: [{form: [ba.di, ku.po]}]}"
    [trial] = phases_of(designed(phase, items=items, voice="{recordings: .}", assets=assets))["a"]
    assert (trial.sounds[0], len(trial.key.split())) == ("ba", 4)

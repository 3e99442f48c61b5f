import numpy as np
import pytest
import soundfile

from bidaku.errors import UserError
from bidaku.stimuli.speech import Voice, check_speakable, speak
from bidaku.stimuli.speech.mbrola import VOICES_VARIABLE, pho
from bidaku.stimuli.speech.prosody import write_script

US3 = Voice(engine="mbrola")


@pytest.fixture(params=["us1", "us2", "us3", "en1"])
def installed(request):
    voice = Voice(engine="mbrola", mbrola_voice=request.param, consonant_ms=25, vowel_ms=225)
    try:
        check_speakable("ba", voice)
    except UserError as error:
        if "Install it" not in str(error):
            raise
        pytest.skip(f"MBROLA or its voice {request.param} is not installed")
    return voice


@pytest.fixture
def fake_mbrola(tmp_path, monkeypatch):
    """Makes a shell script the only mbrola, with us3 as its only voice."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(VOICES_VARIABLE, str(tmp_path))
    (tmp_path / "us3").touch()

    def install(script):
        (tmp_path / "mbrola").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "mbrola").chmod(0o755)

    return install


def test_installed_voice_speaks_at_the_exact_length(installed):
    sound = speak("bi.da ku.tʃe.ro", installed)
    assert sound.duration_ms == 1250
    assert sound.samples.reshape(5, -1).std(axis=1).min() > 300
    assert sound.samples[0] == sound.samples[-1] == 0
    assert sound.wav() == speak("bi da.ku tʃe ro", installed).wav()


def test_installed_voice_has_the_english_phones(installed):
    onsets = [*"pbtdkgfvθðszʃʒhmnlrɹwj", "tʃ", "dʒ"]
    vowels = [*"iɪeɛæaɑɔoʊuʌəɝɚ", "eɪ", "oʊ", "aɪ", "aʊ", "ɔɪ"]
    syllables = [f"{onset}a" for onset in onsets] + [f"b{vowel}" for vowel in vowels]
    assert speak(" ".join([*syllables, "bɪŋ"]), installed).samples.any()


def test_installed_voice_names_a_missing_diphone(installed):
    with pytest.raises(UserError, match="“b” followed by “ø”"):
        check_speakable("ba.bø", installed)


def test_own_symbols_come_first_and_silences_have_no_pitch():
    voice = Voice(engine="mbrola", mbrola_voice="xx1", mbrola_phones={"r": "rr"})
    lines = pho(write_script("ra.ʃɔ̃.ɲiː", voice), voice).splitlines()
    assert [line.split()[0] for line in lines] == ["_", "rr", "a", "S", "O~", "J", "i:", "_"]
    assert lines[:2] == ["_ 100", "rr 80 0 100.00 100 100.00"]


@pytest.mark.parametrize("call", [speak, check_speakable])
@pytest.mark.parametrize(
    ("script", "text", "name", "message"),
    [
        (None, "ba", "us3", "program is not installed"),
        ("exit 0", "ba", "fr4", "voice fr4 is not in"),
        ("exit 0", "ʘa", "us3", "no known symbol for “ʘ”"),
        ("exit 0", "ba", "us3", "gave no audio"),
        ("echo broken >&2; exit 3", "ba", "us3", "exit status 3: broken"),
        ("echo Unknown recovery for S-A segment >&2; exit 1", "ʃa", "us3", "“ʃ” followed by “a”"),
    ],
)
def test_failures_are_explained(fake_mbrola, call, script, text, name, message):
    if script:
        fake_mbrola(script)
    with pytest.raises(UserError, match=message):
        call(text, Voice(engine="mbrola", mbrola_voice=name))


def test_output_is_cut_to_length_or_refused_if_short(fake_mbrola, tmp_path):
    soundfile.write(tmp_path / "half.au", np.full(11_025, 0.1), 22_050, "PCM_16")
    fake_mbrola(f"/bin/cat '{tmp_path}/half.au'")
    assert speak("ba", US3).duration_ms == pytest.approx(250, abs=0.03)
    with pytest.raises(UserError, match="stopped before the end"):
        speak("ba.ba", US3)


@pytest.mark.parametrize(
    ("silent_ms", "burst_at_ms", "heard_at_ms"), [(35, 335, 305), (10, 320, 310), (35, 290, 290)]
)
def test_a_late_final_burst_is_kept_at_the_cost_of_opening_silence(
    fake_mbrola, tmp_path, silent_ms, burst_at_ms, heard_at_ms
):
    padded = np.zeros(530 * 16)
    speech = padded[100 * 16 :]
    speech[silent_ms * 16 : 250 * 16] = 0.1
    speech[burst_at_ms * 16 : (burst_at_ms + 10) * 16] = np.resize([0.1, -0.1], 160)
    soundfile.write(tmp_path / "bat.au", padded, 16_000, "PCM_16")
    fake_mbrola(f"/bin/cat '{tmp_path}/bat.au'")
    sound = speak("bat", US3)
    assert sound.duration_ms == 330
    assert np.argmax(sound.samples < 0) / 16 == pytest.approx(heard_at_ms, abs=1)


def test_diphones_once_spoken_are_checked_without_running_mbrola(fake_mbrola, tmp_path):
    soundfile.write(tmp_path / "second.au", np.zeros(16_000), 16_000, "PCM_16")
    fake_mbrola(f"/bin/cat '{tmp_path}/second.au'")
    check_speakable("ba.ba", US3)
    fake_mbrola("exit 1")
    check_speakable("ba.ba.ba", US3)
    with pytest.raises(UserError, match="exit status 1"):
        check_speakable("ba.bi", US3)

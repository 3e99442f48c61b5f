import pytest

from bidaku.errors import UserError
from bidaku.options import SettingError
from bidaku.stimuli.speech import Voice, check_speakable, speak


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pitch_hz": "10"}, "pitch_hz"),
        ({"vowel_ms": "0"}, "vowel_ms"),
        ({"engine": "mbrola", "mbrola_voice": "../us3"}, "not a path"),
        ({"mbrola_voice": "us1"}, "Add `engine: mbrola`"),
        ({"engine": "mbrola", "mbrola_phones": {"ba": "b"}}, "one IPA phone"),
        ({"engine": "mbrola", "mbrola_phones": {"b": "b 9\na"}}, "voice's symbols"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        Voice.read(settings)


@pytest.mark.parametrize("voice", [Voice(), Voice(engine="mbrola", mbrola_phones={"ʤ": "J"})])
def test_a_stored_voice_reads_back_as_the_same_key(voice):
    assert Voice.read(voice.model_dump(mode="json")) in {voice}


@pytest.mark.parametrize("call", [speak, check_speakable])
@pytest.mark.parametrize(
    ("text", "stress", "message"),
    [
        ("", "none", "empty syllable"),
        ("\u0361", "none", "empty syllable"),
        ("bi..da", "none", "empty syllable"),
        ("ˈbi.da", "none", "stress: initial"),
        ("bˈi.da", "initial", "misplaced"),
        ("ˈbi.ˈda", "initial", "misplaced"),
        ("s.ta", "initial", "no vowel"),
        pytest.param("ba " * 20_000, "none", "at most 50,000", id="characters"),
        pytest.param("ba " * 8_000, "none", "33.3 minutes", id="minutes"),
    ],
)
def test_bad_text_is_refused(call, text, stress, message):
    with pytest.raises(UserError, match=message):
        call(text, Voice(stress=stress))

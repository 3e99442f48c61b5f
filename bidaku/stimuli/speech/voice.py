"""The settings under `voice:` in a study file."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from bidaku.asking import Ask
from bidaku.language.phones import MULTIGRAPHS, normalise, phones
from bidaku.options import Options, problem_at

_VOICE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")
# In MBROLA's input `;` starts a comment and `#` is a command.
_SAMPA_SYMBOL = re.compile(r"(?:(?![;#])[!-~]){1,8}")
_OF_RECORDINGS = ("recordings", "trim", "syllable_ms", "flatten", "level_db")
_RECORDED, _SYNTHESISED = {"recordings": True}, {"recordings": False}
VoiceChanges = dict[str, str | dict[str, str]]
"""Some of a voice's settings. Only the voice that they change can tell whether they are valid."""


class Voice(Options):
    """Who speaks, how high and how fast."""

    engine: Annotated[
        Literal["kal", "mbrola"],
        Ask(
            "Synthesiser",
            when=_SYNTHESISED,
            hint="",
            offers={"kal": "Built in (American, male)", "mbrola": "MBROLA, if it is installed"},
        ),
    ] = "kal"
    """`kal` is the built-in American male voice. `mbrola` needs the MBROLA program and a voice."""
    mbrola_voice: Annotated[
        str, Ask("MBROLA voice", when={"engine": "mbrola"}, hint="Such as us1, us2, us3 or en1.")
    ] = "us3"
    """With `engine: mbrola`, the name of an installed voice, such as us1, us2, us3 or en1."""
    mbrola_phones: Annotated[
        dict[str, str],
        Ask(
            "The voice's own symbols",
            when={"engine": "mbrola"},
            entry="phone",
            hint="An IPA phone, and then its symbol.",
        ),
    ] = Field(default_factory=dict)
    """With `engine: mbrola`, the voice's own symbols for IPA phones, such as {r: rr, ɲ: J}."""
    pitch_hz: Annotated[float, Ask("Pitch (Hz)", first=True, hint="")] = Field(100, ge=60, le=300)
    """The pitch of all speech, or of the unstressed vowels when there is stress."""
    consonant_ms: Annotated[
        int,
        Ask(
            "Length of a consonant (ms)",
            first=True,
            when=_SYNTHESISED,
            hint="Short ones are easily misheard.",
        ),
    ] = Field(80, ge=20, le=500)
    """The length of every consonant. Short ones are easily misheard."""
    vowel_ms: Annotated[
        int, Ask("Length of a vowel (ms)", first=True, when=_SYNTHESISED, hint="")
    ] = Field(170, ge=40, le=1000)
    """The length of every unstressed vowel."""
    stress: Annotated[
        Literal["none", "initial", "final", "ignored"],
        Ask(
            "Stress",
            first=True,
            hint="A syllable that starts with ˈ takes its word's stress.",
            offers={
                "none": "None",
                "initial": "On each word's first syllable",
                "final": "On each word's last syllable",
                "ignored": "None, though forms mark it",
            },
        ),
    ] = "none"
    """`none` gives no cue to word boundaries. `initial` or `final` stresses that syllable of each
    word, or the one that starts with ˈ. `ignored` is `none` for forms that have such marks."""
    stress_lengthening: Annotated[
        float,
        Ask(
            "Times longer that a stressed vowel is", when={"stress": ("initial", "final")}, hint=""
        ),
    ] = Field(1.25, ge=1, le=2)
    """How many times longer than `vowel_ms` a stressed vowel is."""
    length_ratio: Annotated[
        float | None, Ask("Times longer that ː makes a phone", when=_SYNTHESISED, hint="")
    ] = Field(None, ge=1, le=4)
    """How many times longer ː makes a phone; ˑ adds half as much. By default 2, but 1 with
    MBROLA's voices other than us1, us2 and us3, which have long phones of their own."""
    tone_semitones: Annotated[
        float, Ask("Step between tones (semitones)", when=_SYNTHESISED, hint="")
    ] = Field(2.5, ge=0.1, le=5)
    """The step from one tone level to the next. The middle one, ˧, is `pitch_hz`."""
    vot_ms: Annotated[
        int | None,
        Ask(
            "Voice onset time (ms)",
            when={"engine": "kal", "recordings": False},
            hint="Of a stop that starts a word. Below 0, voicing leads.",
        ),
    ] = Field(None, ge=-200, le=200)
    """With `kal`, the voice onset time of a p, b, t, d, k or g that starts a word: from its burst
    to the voicing. Below 0, voicing leads. By default it is as recorded."""
    recordings: Annotated[
        str,
        Ask(
            "Your own recorded syllables",
            first=True,
            hint="The built-in voice is American, whatever the study's language. Record your own "
            "under Words and items, in Your own voice; or name a folder of files like ba.wav.",
        ),
    ] = Field("", max_length=200)
    """Join your own recordings of syllables or words, in place of synthesis: a folder of files
    named like `ba.wav`, a pattern such as `anna/*_1.wav`, or a list with the columns `form` and
    `sound`. In a phase, `none` goes back to synthesis."""
    trim: Annotated[bool, Ask("Cut the silence off each recording", when=_RECORDED, hint="")] = (
        False
    )
    """Cut the silence off both ends of each of the `recordings`."""
    syllable_ms: Annotated[
        int | None, Ask("Re-time each syllable to (ms)", when=_RECORDED, hint="")
    ] = Field(None, ge=50, le=2000)
    """Re-time each of the `recordings` to this length for each syllable, at its own pitch."""
    flatten: Annotated[
        bool, Ask("Give all recordings one level pitch", when=_RECORDED, hint="")
    ] = False
    """Give all the `recordings` one level pitch, `pitch_hz`."""
    level_db: Annotated[
        float | None, Ask("Level of each recording (dB)", when=_RECORDED, hint="Such as -23.")
    ] = Field(None, ge=-60, le=-3)
    """Bring each of the `recordings` to this mean level, such as -23."""

    @field_validator("mbrola_voice")
    @classmethod
    def _refuse_paths(cls, name: str) -> str:
        if not _VOICE_NAME.fullmatch(name):
            raise ValueError("should be the name of a voice, such as us3, and not a path.")
        return name

    @field_validator("recordings")
    @classmethod
    def _names_files(cls, name: str) -> str:
        if "{" in name or ("*" not in name and name.lower().endswith((".wav", ".mp3", ".flac"))):
            raise ValueError("write * where a file's name has the syllable, as in anna/*.wav.")
        return "" if name == "none" else name.replace("\\", "/")

    @field_validator("mbrola_phones")
    @classmethod
    def _normalise_phones(cls, symbols: dict[str, str]) -> dict[str, str]:
        for phone, symbol in symbols.items():
            if len(phones(phone)) != 1:
                raise problem_at((phone,), "should be one IPA phone.")
            if not _SAMPA_SYMBOL.fullmatch(symbol):
                raise problem_at((phone,), "should be one of the voice's symbols, such as tS.")
        # A tie bar stays where it alone makes the letters one phone, so that this reads back.
        plain = {x: phones(x)[0] if len(phones(normalise(x))) == 1 else x for x in symbols}
        return {plain[phone]: symbol for phone, symbol in symbols.items()}

    @model_validator(mode="after")
    def _refuse_unused_settings(self) -> Self:
        # Defaults pass, so that a stored voice, which lists every setting, can be read back.
        for name, value in self:
            default = type(self).model_fields[name].get_default(call_default_factory=True)
            if value != default and (problem := self._why_unused(name)):
                raise problem_at((name,), problem)
        return self

    def _why_unused(self, name: str) -> str:
        if self.recordings:
            if name == "pitch_hz":
                return "" if self.flatten else "recordings keep their pitch. Add `flatten: yes`."
            is_used = name in _OF_RECORDINGS or (name == "stress" and not self.is_stressed)
            return "" if is_used else "this is for synthesis, not for `recordings`. Remove it."
        if name in _OF_RECORDINGS:
            return "this is for a voice's `recordings`. Add them, or remove this."
        if name.startswith("mbrola") and self.engine != "mbrola":
            return "only MBROLA uses this. Add `engine: mbrola`."
        if name == "vot_ms" and self.engine != "kal":
            return "only `engine: kal` can set this. Remove one of the two."
        return ""

    def changed_by(self, changes: Mapping[str, Any]) -> "Voice":
        """Return this voice with some other settings, or raise a `SettingError`."""
        return _changed(self, json.dumps(changes)) if changes else self

    @property
    def is_stressed(self) -> bool:
        return self.stress in ("initial", "final")

    @property
    def is_american(self) -> bool:
        return self.mbrola_voice in ("us1", "us2", "us3")

    @property
    def speaker(self) -> tuple[str, ...]:
        """What two voices have alike if one utterance can pass from one to the other."""
        return self.engine, self.mbrola_voice, self.recordings

    def phones(self, syllable: str) -> tuple[str, ...]:
        """Split a syllable. Letters are one phone if the voice has a symbol for them, as for t͡s."""
        return phones(syllable, (*MULTIGRAPHS, *map(normalise, self.mbrola_phones)))

    def __repr__(self) -> str:
        if self.recordings:
            return f"<Voice: joined from {self.recordings}>"
        speaker = f"MBROLA's {self.mbrola_voice}" if self.engine == "mbrola" else self.engine
        return (
            f"<Voice: {speaker} at {self.pitch_hz:g} Hz, consonants {self.consonant_ms} ms, "
            f"vowels {self.vowel_ms} ms, stress: {self.stress}>"
        )

    def __hash__(self) -> int:
        return hash((self.recordings, self.pitch_hz, self.vowel_ms, self.vot_ms, self.stress))


@lru_cache(maxsize=4096)
def _changed(voice: Voice, changes_as_json: str) -> Voice:
    kept, changes = voice.model_dump(exclude_defaults=True), json.loads(changes_as_json)
    recordings = changes.get("recordings", "" if "engine" in changes else voice.recordings)
    if (recordings in ("", "none")) == bool(voice.recordings):
        kept = {}  # Synthesis and recordings share no settings.
    if changes.get("engine") == "kal":
        kept = {name: value for name, value in kept.items() if not name.startswith("mbrola")}
    # The forms may have marks that are meant for the voice's own stress.
    if changes.get("stress") == "none" and voice.stress != "none":
        changes["stress"] = "ignored"
    return Voice.read(kept | changes)

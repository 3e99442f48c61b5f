"""The voices of a study's phases and items, in words."""

from collections.abc import Collection, Sequence

from bidaku.analysis.report.methods.prose import across
from bidaku.language.english import listed
from bidaku.language.phones import HALF_LENGTH, LENGTH, without_voice
from bidaku.stimuli.speech import Voice
from bidaku.stimuli.speech.prosody import LENGTH_RATIO
from bidaku.stimuli.speech.tones import split_tone
from bidaku.stimuli.speech.voice_marks import marks_of, voice_of
from bidaku.study import Cell
from bidaku.study.materials import possible_sounds
from bidaku.study.materials.stored import materials_of
from bidaku.study.plans.size import is_speech
from bidaku.tasks.item_phase import ItemPhase

_MOST_VALUES = 8
Speech = dict[str, tuple[Voice, set[str]]]
"""Each phase's voice, and the syllables that it can say."""


def describe_voices(cells: Sequence[Cell]) -> str:
    """Describe each voice that speaks. If a cell has several, name their phases."""
    spoken, groups = list(map(_speech, cells)), list[list[str]]()
    for phase in dict.fromkeys(phase for each in spoken for phase in each):
        alike = (x for x in groups if all(_is_one_voice(each, [*x, phase]) for each in spoken))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(phase)
    said = []
    for group in groups:
        subject = f"In {listed(f'“{x}”' for x in group)}, speech" if groups[1:] else "Speech"
        told = [_about([each[x] for x in group if x in each], subject) for each in spoken]
        said += [across(cells, row) for row in zip(*told, strict=True)]
    return " ".join(filter(None, said))


def _speech(cell: Cell) -> Speech:
    with_items = {phase.name for phase in cell.design.phases if isinstance(phase, ItemPhase)}
    found: Speech = {}
    for phase, delivery, sound in possible_sounds(cell, materials_of(cell, 1)):
        if phase in with_items and is_speech(sound):
            _, syllables = found.setdefault(phase, (delivery.voice, set()))
            syllables.update(sound.replace(".", " ").split())
    return found


def _is_one_voice(speech: Speech, phases: Sequence[str]) -> bool:
    return len({speech[phase][0] for phase in phases if phase in speech}) < 2


def _about(phases: Sequence[tuple[Voice, set[str]]], subject: str) -> tuple[str, str]:
    if not phases:
        return "", ""
    syllables = set[str]().union(*(own for _, own in phases))
    return f"{subject} was {_how(phases[0][0], syllables)}.", _own_settings(syllables)


def _how(voice: Voice, syllables: Collection[str]) -> str:
    # A setting that items have for themselves is told with them, and not as the phase has it.
    own = set.intersection(*(set(marks_of(each)) for each in syllables))
    ways: dict[str, None] = {}
    text = without_voice(" ".join(syllables))
    for each in dict.fromkeys(voice_of(syllable, voice) for syllable in sorted(syllables)):
        shown = voice if each.speaker == voice.speaker else each
        ways[_joined(shown, own) if shown.recordings else _synthesised(shown, own, text)] = None
    return "; or ".join(ways)


def _joined(voice: Voice, own: Collection[str]) -> str:
    steps = {
        "trim": "trimmed of silence",
        "syllable_ms": f"re-timed to {voice.syllable_ms} ms a syllable by PSOLA",
        "flatten": "flattened" + f" to {voice.pitch_hz:g} Hz" * ("pitch_hz" not in own),
        "level_db": f"levelled to {voice.level_db or 0:g} dBFS",
    }
    done = listed(text for name, text in steps.items() if getattr(voice, name) and name not in own)
    source = f" ({voice.recordings})" * (voice.recordings != ".")
    return f"joined from recorded units{source}{f', each {done}' if done else ''}"


def _synthesised(voice: Voice, own: Collection[str], text: str) -> str:
    engines = {"kal": "bidaku's diphone voice", "mbrola": f"MBROLA's {voice.mbrola_voice} voice"}
    stress = f"{voice.stress} stress (vowels {voice.stress_lengthening:g} times as long)"
    ratio = voice.length_ratio or (LENGTH_RATIO if voice.is_american else 1)
    facts = {
        "consonant_ms": f"consonants of {voice.consonant_ms} ms",
        "vowel_ms": f"vowels of {voice.vowel_ms} ms",
        "stress": stress if voice.is_stressed else "no stress",
    }
    if LENGTH in text or HALF_LENGTH in text:
        facts["length_ratio"] = f"long phones {ratio:g} times as long"
    if split_tone(" ".join(set(text)))[1]:
        facts["tone_semitones"] = f"tone levels {voice.tone_semitones:g} semitones apart"
    if voice.vot_ms is not None:
        facts["vot_ms"] = f"a voice onset time of {voice.vot_ms} ms in word-initial stops"
    pitch = f" at {voice.pitch_hz:g} Hz" * ("pitch_hz" not in own)
    rest = listed(fact for name, fact in facts.items() if name not in own)
    return f"synthesised with {engines[voice.engine]}{pitch}{f', with {rest}' if rest else ''}"


def _own_settings(syllables: Collection[str]) -> str:
    values: dict[str, set[str]] = {}
    for name, value in sorted({pair for each in syllables for pair in marks_of(each).items()}):
        values.setdefault(name, set()).add(value)
    said = (
        f"{_TERMS.get(name, name)} ({setting_values(name, own)})" for name, own in values.items()
    )
    return f"Items had their own {listed(said)}." if values else ""


_TERMS = {
    "pitch_hz": "pitch",
    "vot_ms": "voice onset time",
    "vowel_ms": "vowel length",
    "consonant_ms": "consonant length",
    "syllable_ms": "syllable length",
    "level_db": "level",
    "mbrola_voice": "MBROLA voice",
}


def setting_values(setting: str, values: Collection[str]) -> str:
    if not (unit := {"hz": "Hz", "ms": "ms", "db": "dBFS"}.get(setting.rpartition("_")[2])):
        return listed(sorted(values), "or")
    numbers = [f"{number:g}".replace("-", "−") for number in sorted(set(map(float, values)))]
    if len(numbers) > _MOST_VALUES:
        return f"{len(numbers)} values from {numbers[0]} to {numbers[-1]} {unit}"
    return f"{listed(numbers, 'or')} {unit}"

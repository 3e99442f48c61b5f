"""A voice made of a lab's own recordings: which file says each unit, and how it is prepared."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from bidaku.errors import UserError
from bidaku.language.phones import normalise, without_stress, without_voice
from bidaku.language.segmentation import Units
from bidaku.stimuli.file_columns import completions
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import LIST_SUFFIXES, RECORDING_SUFFIXES, is_recording
from bidaku.stimuli.media.recordings import SILENCE, read_recording
from bidaku.stimuli.speech import Voice

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bidaku.stimuli.media.recordings import Recording

SYLLABLE_ONSETS = "syllable_onsets"
"""The column that says when a recorded word's syllables start."""
LONGEST_PART_SECONDS = 10
_TRIM_MARGIN_SECONDS = 0.005


class Unit(NamedTuple):
    """The recording of a syllable or a word."""

    file: str
    syllable_onsets: str = ""


def is_table(recordings: str) -> bool:
    return recordings.lower().endswith(LIST_SUFFIXES)


def find_unit(syllables: Units, recordings: str, folder: Folder) -> Unit | None:
    """Return the recording of just these syllables: with their stress marks, or else without."""
    written = without_voice("".join(syllables))
    for name in dict.fromkeys([written, without_stress(written)]):
        if is_table(recordings):
            if unit := _table(recordings, folder).get(name):
                return unit._replace(file=folder.find(unit.file))
        elif found := list(_files(name, recordings, folder)):
            if len(found) > 1:
                raise UserError(f"“{name}” could be {found[0]} or {found[1]}. Remove one.")
            return Unit(found[0])
    return None


def missing(syllable: str, word: Units, recordings: str, folder: Folder) -> UserError:
    name, whole = (without_voice("".join(each)) for each in ([syllable], word))
    nor = f", nor of the whole word “{whole:.60}”" * (whole != name)
    wanted = f"a row to {recordings}" if is_table(recordings) else unit_path(name, recordings)
    suffix = ".wav" * (not is_table(recordings) and not is_recording(wanted))
    is_elsewhere = folder.has_named(wanted + suffix)
    hint = ", or write `recordings: .` for files that are in no such folder" * is_elsewhere
    problem = f"the voice has no recording of “{name:.60}”{nor}."
    return UserError(f"{problem} Add {wanted}{suffix}{hint}.")


def unit_path(name: str, recordings: str) -> str:
    """Return where a unit's recording is looked for. Only a pattern gives its suffix."""
    if "*" in recordings:
        return recordings.replace("*", name)
    return f"{recordings.rstrip('/')}/{name}".removeprefix("./")


def _files(name: str, recordings: str, folder: Folder) -> Iterator[str]:
    path = unit_path(name, recordings)
    for file in [path] if is_recording(path) else completions(path, RECORDING_SUFFIXES, folder):
        if folder.has(file):
            yield folder.find(file)


def _table(file: str, folder: Folder) -> dict[str, Unit]:
    if (file, Unit) not in folder.made:
        table = folder.table(file)
        if not {"form", "sound"} <= set(table.columns):
            raise UserError(f"{file} needs the columns `form` and `sound`: IPA, and its file.")
        units: dict[str, Unit] = {}
        for line, cells in zip(table.lines, table.rows, strict=True):
            row = dict(zip(table.columns, cells, strict=True))
            name = row["sound"]
            whole = [name] if is_recording(name) else completions(name, RECORDING_SUFFIXES, folder)
            if len(whole) != 1:
                raise UserError(f"{file}:{line}: “{name:.60}” does not name one recording.")
            unit = Unit(whole[0], row.get(SYLLABLE_ONSETS, ""))
            if units.setdefault(normalise(row["form"]).replace(".", ""), unit) != unit:
                raise UserError(f"{file}:{line}: “{row['form']:.60}” has a recording already.")
        folder.made[file, Unit] = units
    made: dict[str, Unit] = folder.made[file, Unit]
    return made


def prepared(file: str, syllables: int, voice: Voice, folder: Folder) -> "Recording":
    """Return a unit in mono: trimmed, re-timed, flattened and levelled, as the voice asks."""
    return _prepared(folder.read(file), file, syllables, voice)


def trimmed(wave: "NDArray[Any]", margin: int) -> "NDArray[Any]":
    """Cut the silence off both ends of one channel, but for a margin of samples."""
    return wave[_sounding(wave, margin)]


def leading_silence(wave: "NDArray[Any]", rate: int) -> int:
    """Return how many samples `trim` would cut from the start of one channel. A few are the
    sound's own soft beginning, and no silence."""
    margin = round(_TRIM_MARGIN_SECONDS * rate)
    cut = int(_sounding(wave, margin).start)
    return cut if cut > margin else 0


def _sounding(wave: "NDArray[Any]", margin: int) -> slice:
    [loud] = (abs(wave) >= SILENCE * abs(wave).max()).nonzero()
    return slice(max(0, loud[0] - margin), loud[-1] + margin)


@lru_cache(maxsize=256)
def _prepared(content: bytes, file: str, syllables: int, voice: Voice) -> "Recording":
    from bidaku.stimuli.media.resynthesis import resynthesised

    samples, rate = read_recording(file, Folder({file: content}))
    if len(wave := samples.mean(axis=1)) > LONGEST_PART_SECONDS * rate:
        raise UserError(
            f"{file} lasts over {LONGEST_PART_SECONDS} s, too long for a syllable or word. Cut it."
        )
    if voice.trim:
        wave = trimmed(wave, round(_TRIM_MARGIN_SECONDS * rate))
    length = syllables * round(voice.syllable_ms * rate / 1000) if voice.syllable_ms else len(wave)
    if voice.flatten or length != len(wave):
        wave = resynthesised(wave, rate, length, voice.pitch_hz if voice.flatten else None)
    if voice.level_db is not None:
        wave = wave * 10 ** (voice.level_db / 20) / max(float((wave**2).mean()) ** 0.5, 1e-9)
        if abs(wave).max() > 1:
            problem = f"{file} would be distorted at {voice.level_db:g} dB."
            raise UserError(f"{problem} Lower the voice's `level_db`.")
    elif (peak := abs(wave).max()) > 1:
        wave = wave / peak
    return wave[:, None], rate

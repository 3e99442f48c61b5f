"""The files that a voice of recordings finds by their names, with no setting that lists them."""

from collections.abc import Iterable
from contextlib import suppress

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import is_recording
from bidaku.stimuli.media.parts import words_of
from bidaku.stimuli.media.recorded_voice import is_table
from bidaku.stimuli.speech import Voice
from bidaku.stimuli.speech.voice_marks import voices_in
from bidaku.study.materials import AllMaterials, possible_sounds
from bidaku.study.study import Study

RecordedWords = frozenset[tuple[str, Voice]]


def recorded_words(study: Study, materials: AllMaterials) -> RecordedWords:
    """Return each word that is looked for in a folder of recordings, with its phase's voice."""
    spoken = {
        (word, delivery.voice)
        for cell, variants in zip(study.cells, materials, strict=True)
        for variant in variants
        for _, delivery, sound in possible_sounds(cell, variant)
        if not is_recording(sound)
        for word in sound.split()
    }
    return frozenset(
        (word, voice)
        for word, voice in spoken
        if any(x.recordings and not is_table(x.recordings) for x in voices_in(word, voice))
    )


def files_that_say(words: RecordedWords, names: Iterable[str]) -> list[str]:
    """Return those of these files that the words would be joined from."""
    folder, found = Folder(dict.fromkeys(names, b"")), set[str]()
    for word, voice in words:
        with suppress(UserError):
            found.update(
                x.name for each in words_of(word, voice, folder) for x in each if x.is_unit
            )
    return sorted(found)

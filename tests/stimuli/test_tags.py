import io

import numpy as np
import pytest
import soundfile
from PIL import ExifTags, Image, PngImagePlugin

from bidaku.stimuli.folder import Folder
from bidaku.stimuli.pictures import without_notes
from bidaku.stimuli.recording_tags import without_tags
from bidaku.stimuli.recordings import read_recording
from tests.support.media import picture

ID3 = b"ID3\3\0\0\0\0\1\x02" + b"Secret".ljust(130, b"\0")
APE = b"Secret" + b"APETAGEX" + (2000).to_bytes(4, "little") + bytes([38, *[0] * 19])


def tagged(format, subtype=None):
    with soundfile.SoundFile(file := io.BytesIO(), "w", 16_000, 1, subtype, format=format) as sound:
        sound.artist = "Ann Secret"
        sound.comment = "Secret " * 99
        sound.write(0.3 * np.sin(np.arange(4001) / 5))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        tagged("WAV"),
        tagged("WAV", "PCM_U8") + b"bext\6\0\0\0Secret",
        tagged("WAV", "FLOAT"),
        tagged("AIFF"),
        tagged("FLAC"),
        ID3 + tagged("FLAC"),
        tagged("OGG"),
        tagged("OGG", "OPUS"),
        tagged("MP3"),
        ID3 + without_tags(tagged("MP3")) + APE,
    ],
    ids=range(10),
)
def test_the_tags_go_and_every_sample_stays(content):
    bare = without_tags(content)
    assert (b"Secret" in content, b"Secret" in bare) == (True, False)
    assert without_tags(bare) == bare
    before, after = (read_recording("a", Folder({"a": each})) for each in (content, bare))
    assert before[1] == after[1]
    assert np.array_equal(before[0], after[0])


def test_a_pictures_author_goes_too():
    (exif := Image.Exif())[ExifTags.Base.Artist] = "Secret"
    (text := PngImagePlugin.PngInfo()).add_text("Author", "Secret")
    notes = [("JPEG", "exif", exif), ("WEBP", "exif", exif), ("PNG", "pnginfo", text)]
    notes += [("JPEG", "comment", "Secret"), ("GIF", "comment", "Secret")]
    for format, kind, note in notes:
        bare = without_notes(content := picture(format=format, **{kind: note}))
        assert (b"Secret" in content, b"Secret" in bare) == (True, False)
        assert without_notes(bare) == bare

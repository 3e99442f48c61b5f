"""Whatever a study's files hold, the outcome is the right one or a message with the cause."""

import io
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bidaku.app.building.form.study_form import StudyForm
from bidaku.errors import UserError
from bidaku.stimuli import folder
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.pictures import render_picture
from bidaku.stimuli.media.recordings import read_recording
from bidaku.study import check_study
from bidaku.study.files.archive import Archive
from bidaku.study.files.document import Document
from tests.support.damage import damaged
from tests.support.media import picture, recording, zipped
from tests.support.studies import TINY, study_of, tiny

LISTEN = "{name: a, task: listen, items: items}"
GROWING = ", ".join(f"c{n + 1}: '{f'{{c{n}}}' * 10}'" for n in range(12))
DOUBLING = ", ".join(["'0 -> a / _'"] * 40)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (TINY.replace("A tiny study", "Study #2"), "1: the # after “Study” starts a comment"),
        (TINY + "x: t -> d / _ #\n", "starts a comment"),
        (TINY + "x: t -> d / # _ a\n", "starts a comment"),
        (TINY.replace("Do you", "Hello, do you"), "“do you agree\\?” follows a comma"),
        (TINY + r'debrief: "\ud83d"', "half a character"),
        (TINY + r'debrief: "\U99999999"', "not valid YAML"),
        (f"```yaml{TINY}```", "Remove the lines of ```"),
        (TINY.replace("title: ", "title:\xa0"), "non-breaking spaces"),
        (f"%YAML 1.7\n---{TINY}", "not valid YAML"),
        (
            TINY.replace("[a, b]", str([*range(128)])) + f"departures: [{'a,' * 4000}]",
            "too long for so many cells",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_a_study_file_that_would_be_misread_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        study_of(text)


@pytest.mark.parametrize(
    ("items", "content", "says"),
    [
        ("l.csv", "form\n" + "ba\n" * 2_000_000, "over 10,000 rows"),
        ("l.csv", ",".join(map(str, range(5000))) + "\nba" * 5000, "5,000 columns, mostly empty"),
        ("l.csv", "\n".join([",".join(map(str, range(501)))] * 2), "over 500 columns"),
        ("l.csv", "a" * 5_000_000, "cannot be read"),
        (f"{{rows: [{{form: ba, c0: x}}], columns: {{{GROWING}}}}}", "", "100,000 characters"),
        (
            f"{{rows: [{{x: ba}}], columns: {{form: {{template: ba, rules: [{DOUBLING}]}}}}}}",
            "",
            "rules can insert",
        ),
    ],
    ids=["rows", "columns", "full columns", "one line", "templates", "rules"],
)
def test_items_past_a_limit_are_refused_in_little_memory(items, content, says, monkeypatch):
    monkeypatch.setattr(folder, "_MAX_ROWS", 10_000)
    study = tiny(LISTEN, items=items, assets={"l.csv": content.encode()})
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=says):
            check_study(study)
        assert tracemalloc.get_traced_memory()[1] < 100 * 10**6
    finally:
        tracemalloc.stop()


PIECES = [*"-:,[]{}#&*!|>'\"\n ", "\n  ", ": ", "- ", "a", "by", "phases", "factors", "analyses"]


@given(st.lists(st.sampled_from(PIECES), max_size=14))
@settings(max_examples=150)
def test_any_text_makes_a_form_or_names_a_line(pieces):
    text = "title: T\n" + "".join(pieces)
    try:
        Document("s.yaml", text)
    except UserError as error:
        assert str(error).startswith("s.yaml:")  # noqa: PT017
    else:
        form = StudyForm("s.yaml", {"s.yaml": text})
        assert all(form.panel(key).controls for key in form.sections)


def floats(samples):
    soundfile.write(file := io.BytesIO(), samples, 16_000, "FLOAT", format="WAV")
    return file.getvalue()


def noise(format):
    samples = np.random.default_rng(0).uniform(-0.3, 0.3, 60_000)
    soundfile.write(file := io.BytesIO(), samples, 16_000, format=format)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (floats([0.5, -3]), "beyond full scale"),
        (floats([0.5, np.nan]), "beyond full scale"),
        (floats([1e-6, -1e-6]), "silent"),
        (noise("MP3")[:8000], "cut short"),
        (noise("OGG")[:12_000], "cut short"),
    ],
    ids=["loud", "not a number", "faint", "MP3", "Ogg"],
)
def test_a_recording_that_would_play_wrongly_is_refused(content, says):
    with pytest.raises(UserError, match=says):
        read_recording("a.wav", Folder({"a.wav": content}))


def test_a_picture_with_16_bit_greys_keeps_them():
    Image.fromarray(np.full((9, 9), 100 * 257, "uint16")).save(file := io.BytesIO(), "PNG")
    shown = Image.open(io.BytesIO(render_picture("a.png", Folder({"a.png": file.getvalue()}))))
    assert shown.getpixel((4, 4))[:3] == pytest.approx((100, 100, 100), abs=2)


@pytest.mark.parametrize("format", ["WAV", "FLAC", "OGG", "MP3"])
@given(st.data())
def test_a_damaged_recording_is_audible_or_refused(format, data):
    content = damaged(data, recording(seconds=0.02, format=format))
    with suppress(UserError):
        assert 0 < abs(read_recording("a", Folder({"a": content}))[0]).max() < 2


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP"])
@given(st.data())
def test_a_damaged_picture_is_drawn_or_refused(format, data):
    content = damaged(data, picture(format=format))
    with suppress(UserError):
        assert render_picture("a.png", Folder({"a.png": content})).startswith(b"RIFF")


ZIP = zipped({"tiny.yaml": "title: T", "ʃ/a.wav": "sound"})


@given(st.data())
@settings(max_examples=200)
def test_a_damaged_zip_gives_its_true_contents_or_a_message(data):
    with suppress(UserError):
        contents = set(Archive(io.BytesIO(damaged(data, ZIP)), "x.zip").values())
        assert contents <= {b"title: T", b"sound"}

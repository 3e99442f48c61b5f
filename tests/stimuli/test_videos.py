"""Which videos are taken, and what is left of them."""

import io
import sys

import av
import pytest

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.recordings import read_recording
from bidaku.stimuli.media.videos import read_video
from bidaku.study import check_study
from bidaku.study.changes import same_design
from bidaku.study.checks.review import review
from tests.support.media import picture, video
from tests.support.studies import phases_of, tiny

H264 = {"codec": "libx264", "kind": "mp4"}


def frames_of(content):
    with av.open(io.BytesIO(content)) as file:
        return [frame.to_image().tobytes() for frame in file.decode(video=0)]


def showing(name, content, settings="show: clip"):
    items = f"{{rows: [{{clip: {name}}}]}}"
    return tiny(f"{{name: a, task: listen, {settings}}}", items=items, assets={name: content})


@pytest.mark.parametrize(
    ("suffix", "encoding"), [(".webm", {"sound": "libopus"}), (".mp4", H264 | {"sound": "aac"})]
)
def test_a_video_keeps_its_frames_and_loses_its_tags(suffix, encoding):
    content = video(1, **encoding, title="Somebody", comment="Somebody", handler_name="Somebody")
    first, again = (read_video("a.mp4", Folder({"a.mp4": content})) for _ in range(2))

    assert b"Somebody" in content
    assert b"Somebody" not in first.content
    assert frames_of(first.content) == frames_of(content)
    assert (first.suffix, first.seconds) == (suffix, pytest.approx(1, abs=0.03))
    assert first == again


def test_a_phones_video_stays_upright():
    with av.open(file := io.BytesIO(), "w", "mp4") as output:
        track = output.add_stream("libx264", 10, width=64, height=48)
        track.set_display_rotation(90)
        output.mux([*track.encode(av.VideoFrame(64, 48)), *track.encode()])
    copied = read_video("a.mp4", Folder({"a.mp4": file.getvalue()})).content

    with av.open(io.BytesIO(copied)) as opened:
        assert next(opened.decode(video=0)).rotation == 90


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.mp4", lambda: video(codec="mpeg4", kind="mp4"), "frames are in mpeg4.*libx264"),
        ("a.mp4", lambda: video(**H264, colours="yuv444p"), "colours are in yuv444p"),
        ("a.mp4", lambda: video(**H264, sound="ac3"), "sound is in ac3"),
        ("a.mov", lambda: video(**H264), "cannot play “a.mov”"),
        ("a.mp4", lambda: video(**H264)[:900], "damaged"),
        ("a.webm", lambda: (whole := video(5))[: len(whole) * 2 // 3], "cut short"),
        ("a.mp4", picture, "is no MP4 or WebM"),
        ("a.mp4", bytes, "is no MP4 or WebM"),
    ],
)
def test_a_video_that_browsers_cannot_play_is_refused_with_its_line(name, content, problem):
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{problem}"):
        check_study(showing(name, content()))


def test_the_estimated_length_counts_a_video():
    steps = "paced: yes, steps: [{show: clip}, {show: clip, ms: 500}]"
    short, long = (review(showing("a.webm", video(n), steps)).lengths[0] for n in (1, 7))

    assert long.minutes - short.minutes == pytest.approx(0.1)


def test_videos_that_come_in_turn_each_play_to_their_end():
    phase = "{name: a, task: choice, options: [a, b], steps: [{show: options, each_ms: 100}]}"
    files = {"a.webm": video(), "b.webm": video(1)}
    [trial] = phases_of(tiny(phase, items="{rows: [{a: a.webm, b: b.webm}]}", assets=files))["a"]

    assert [step.get("ms") for step in trial.display["steps"]] == [None, 0, 500, None, 0]


def test_a_new_picture_on_a_page_is_more_than_a_change_of_wording():
    texts = ("One ![a](a.png)", "Two ![b](a.png)", "One ![a](b.png)")
    first, reworded, other = (tiny(f"{{name: a, task: page, text: '{x}'}}") for x in texts)

    assert same_design(first, reworded)
    assert not same_design(first, other)


@pytest.mark.parametrize("read", [read_video, read_recording])
def test_without_the_extra_a_video_or_m4a_file_says_what_to_install(monkeypatch, read):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(UserError, match=r"clip needs .* -m pip install av"):
        read("clip", Folder({"clip": b"\0\0\0\x18ftypM4A "}))

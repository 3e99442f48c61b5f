"""The files that a list names: those that are missing or damaged, and those that are recorded."""

import io
import wave
from base64 import b64encode

import pytest

from bidaku.app.building.grid import named_media
from bidaku.app.building.grid.examples import shown_sheet, sound_of
from bidaku.app.building.grid.marks import marks_of
from bidaku.app.storage.media import Media
from bidaku.errors import UserError
from bidaku.stimuli.media.audio import render
from bidaku.stimuli.speech import speak
from bidaku.study import load_study
from bidaku.study.files.source import BUILT_IN
from bidaku.study.materials import possible_sounds
from bidaku.study.materials.making import draw_materials
from tests.support.grid_files import JUDGED, GridEditor
from tests.support.media import picture, recording

LIST = b"""\
word,audio,image,set,source
ba,ba,ba.png,1,tape.wav
ku,ku.wav,ku.png,1,
mi,mi.wav,ba.png,1,
to,to.wav,ba.png,2,
su,,ba.png,1,
"""
TABLE = 'items: {file: w.csv, columns: {form: "{word}", sound: "{audio}", picture: "{image}"}}\n'
SHOWN = JUDGED.replace("yes-no", "yes-no, show: picture, items: {where: {set: 1}}")
STREAM = """\
title: T
participants_per_cell: 2
language: {words: {forms: [ba.ku, mi.ba]}}
voice: {pitch_hz: 120}
phases:
  - {name: sound, task: sound-check}
  - {name: hear, task: detect, items: {stream: {words: 12, targets: xu, insert: 2}}}
"""


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    return Media(tmp_path_factory.mktemp("media"))


@pytest.fixture
def listed(media):
    files = {"a/Ba.wav": recording(), "ku.wav": b"RIFF", "ba.png": picture(), "ku.png": b"x"}
    return GridEditor(media, TABLE, {"w.csv": LIST} | files, start=SHOWN)


def take(hz):
    return b64encode(recording(hz=hz)).decode()


def frames(wav):
    with wave.open(io.BytesIO(wav)) as file:
        return file.readframes(file.getnframes())


def test_all_missing_and_damaged_files_are_listed_with_their_cells(listed):
    assert [(x.label, x.kind, x.file, x.is_mistake) for x in listed.flaws()] == [
        ("w.csv › row 2 › audio", "damaged", "ku.wav", True),
        ("w.csv › row 3 › audio", "missing", "mi.wav", True),
        ("w.csv › row 5 › audio", "missing", "", True),
        ("w.csv › row 2 › image", "damaged", "ku.png", True),
        ("w.csv › row 4 › audio", "missing", "to.wav", False),
    ]
    marks = marks_of(listed.contents, {}, "items")
    assert [flaw[:2] for flaw in marks["flaws"]][:2] == [(1, "audio"), (2, "audio")]
    assert marks["pictures"][0][0] == "ba.png"


def test_they_stay_listed_beside_another_mistake_until_they_are_mended(listed):
    listed.text += "seed: soon\n"
    listed.assets["ku.wav"] = listed.media.store(recording())
    assert {flaw.file for flaw in listed.flaws()} == {"mi.wav", "to.wav", "ku.png", ""}


def test_files_that_there_was_no_time_for_are_counted_and_tried_later(media, monkeypatch):
    grid = GridEditor(media, "items: {rows: [{sound: late.wav}]}\n", {"late.wav": b"late"})
    with monkeypatch.context() as patch:
        patch.setattr(named_media, "DECODING_SECONDS", -1)
        assert [flaw.kind for flaw in grid.flaws()] == ["unread"]
    assert [flaw.kind for flaw in grid.flaws()] == ["damaged"]


def test_files_are_found_through_crossed_columns_scenes_and_groups(media):
    table = """\
factors: {g: [a, b]}
items:
  rows: [{word: {by: g, a: ba, b: ku}, picture: 2 * cup.png + shape-1}]
  cross: {speaker: [f, m]}
  columns: {sound: "{speaker}/{word}.wav"}
"""
    found = {x.file: x.query for x in GridEditor(media, table, {"f/ba.wav": recording()}).flaws()}
    assert sorted(found) == ["cup.png", "f/ku.wav", "m/ba.wav", "m/ku.wav"]
    assert (found["f/ku.wav"]["levels"], found["f/ku.wav"]["column"]) == ('{"g": "b"}', "word")


def test_a_file_is_a_mistake_only_in_the_rows_and_columns_that_a_phase_takes(media):
    start = JUDGED.replace("yes-no", "yes-no, items: plurals, play: many")
    tables = "items: w.csv\ntables: {plurals: {from: items, where: {set: 1}}}\n"
    grid = GridEditor(
        media, tables, {"w.csv": b"one,many,set\na.wav,b.wav,1\nc.wav,d.wav,2"}, start=start
    )
    assert [(x.file, x.is_mistake) for x in grid.flaws()] == [("b.wav", True), ("d.wav", False)]


def test_the_pictures_that_a_choice_offers_are_needed(media):
    start = JUDGED.replace("yes-no", "choice, items: {foils: {count: 1, of: picture}}")
    grid = GridEditor(media, "items: {rows: [{form: ba, picture: [a.png, b.png]}]}\n", start=start)
    assert [(x.file, x.is_mistake) for x in grid.flaws()] == [("a.png", True), ("b.png", True)]


def test_a_list_that_no_phase_uses_is_named(media):
    text = (BUILT_IN / "triplet-stream.yaml").read_text("utf-8").replace(".md", "")
    more = "items: {rows: [{form: ba}]}\ntables: {spare: {rows: [{form: ku}]}}\n"
    flaws = GridEditor(media, more, start=text).flaws()
    assert [(x.kind, x.label) for x in flaws] == [("unused", "Main list"), ("unused", "spare")]


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_built_in_study_has_no_flaw(media, path):
    assert GridEditor(media, "", start=path.read_text("utf-8").replace(".md", "")).flaws() == []


@pytest.mark.parametrize(("plays", "marked"), [("form", [1, 2]), ("none", [])])
def test_rows_that_the_voice_cannot_say_are_marked_if_it_must(media, plays, marked):
    start = JUDGED.replace("yes-no", f"yes-no, play: {plays}, show: form")
    grid = GridEditor(media, "items: {rows: [{form: [ba, ɣa, ʔu]}]}\n", start=start)
    assert sorted(row for row, *_ in marks_of(grid.contents, {}, "items")["flaws"]) == marked


def test_a_row_is_spoken_as_the_study_would_speak_it(media):
    table = """\
voice: {vowel_ms: 200}
items:
  rows: [{stem: [ba, ku], pitch: 150}]
  where: {stem: ba}
  columns: {form: {template: "{stem}.ta", rules: t -> d}}
  voice: {pitch_hz: "{pitch}"}
"""
    heard = sound_of(GridEditor(media, table).contents, {}, "items", 1, "")
    assert (
        heard
        == speak("ku.da(pitch_hz=150)".replace("ku", "ku(pitch_hz=150)"), {"vowel_ms": 200}).wav()
    )


def test_a_recorded_syllable_is_used_wherever_the_study_says_it(media):
    grid = GridEditor(media, "", start=STREAM)
    grid.key = "(voice)"
    sheet, _ = shown_sheet(grid.contents, {}, grid.key)
    assert sheet.rows == (("ba", "ba.ku, mi.ba"), ("ku", "ba.ku"), ("mi", "mi.ba"), ("xu", "xu"))
    grid.do("record", row="0", wav=take(200))
    assert [x.message for x in grid.flaws()] == [
        "The voice has no recording of ku, mi, xu. Record each."
    ]
    for row in (1, 2, 3, 0):
        grid.do("record", row=str(row), wav=take(300 + 100 * row))
    assert (grid.flaws(), len(grid.assets)) == ([], 4)
    [cell] = load_study(grid.contents.source).cells
    sounds = possible_sounds(cell, draw_materials(cell, 1))
    delivery, stream = max(((d, x) for _, d, x in sounds), key=lambda pair: len(pair[1]))
    ba = frames(sound_of(grid.contents, {}, grid.key, 0, ""))
    assert frames(render(stream, delivery, cell.folder)).count(ba) == 12
    grid.key = "language"
    with pytest.raises(UserError, match="joined from those"):
        grid.do("record", row="0", wav=take(200))


def test_a_recording_goes_into_its_row_and_replaces_no_upload(listed):
    uploads = dict(listed.assets)
    listed.do("record", row="0", wav=take(300))
    listed.do("record", row="0", wav=take(500))
    assert listed.rows()[0][1] == "recorded-items/ba-1.wav"
    assert listed.assets.keys() - uploads.keys() == {"recorded-items/ba-1.wav", "w-edited.csv"}
    assert listed.assets.items() >= uploads.items()
    assert frames(sound_of(listed.contents, {}, "items", 0, "")) in frames(recording(hz=500))


def test_an_uploaded_voices_syllable_is_kept_when_it_is_recorded_again(media):
    voice = "voice: {recordings: anna}\nitems: {rows: [{form: ba}]}\n"
    grid = GridEditor(media, voice, {"anna/ba.wav": recording()})
    upload = grid.assets["anna/ba.wav"]
    for hz in (300, 500):
        grid.do("record", row="0", wav=take(hz))
    assert grid.assets["anna/ba (old).wav"] == upload != grid.assets["anna/ba.wav"]


def test_own_words_start_as_each_groups_generated_ones(media):
    language = "factors: {n: [two, three]}\n"
    language += (
        "language: {vowels: [a, i], words: {lengths: {by: n, two: [2, 2], three: [2, 2, 3]}}}\n"
    )
    grid = GridEditor(media, language)

    def words():
        return [draw_materials(x, 1).words for x in load_study(grid.contents.source).cells]

    before = words()
    grid.do("own-words")
    assert words() == before
    grid.set(0, "form", "ʃo.ta")
    assert [own[0]["form"] for own in words()] == ["ʃo.ta", before[1][0]["form"]]


@pytest.mark.parametrize("command", ["own-words", "own-syllables"])
def test_groups_whose_sounds_differ_keep_them_when_their_words_are_typed(media, command):
    language = "{vowels: {by: v, front: [i, e], back: [u, o]}, words: {lengths: [2, 2]}}"
    grid = GridEditor(media, f"factors: {{v: [front, back]}}\nlanguage: {language}\n")
    grid.do(command)
    front, back = (
        set("".join(word["form"] for word in draw_materials(cell, 1).words)) & set("ieuo")
        for cell in load_study(grid.contents.source).cells
    )
    assert (front <= set("ie"), back <= set("uo")) == (True, True)


def test_one_groups_recording_is_not_given_to_anothers_word(media):
    rows = 'items: {rows: [{form: {by: g, a: ba, b: ku}, sound: ""}, {form: mi, sound: ""}]}'
    grid = GridEditor(media, f"factors: {{g: [a, b]}}\n{rows}\n")
    grid.do("record", row="1", wav=take(300))
    with pytest.raises(UserError, match="stands for several words"):
        grid.do("record", row="0", wav=take(300))

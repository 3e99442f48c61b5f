import io
from zipfile import ZipFile

import openpyxl
import pytest
from PIL import ExifTags, Image

from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.media_use import sweep
from bidaku.app.participants.recruiters import Identity
from bidaku.app.results.sharing import shared_zip
from bidaku.app.studies import SelectedVersions
from bidaku.errors import UserError
from bidaku.study import load_study
from bidaku.study.sharing.bundle import frozen_stimuli
from bidaku.tables import parse_table
from tests.support.dashboard import contents
from tests.support.media import picture, recording, video, zipped
from tests.support.pages import on_sqlite
from tests.support.studies import finish, join, open_trials, rows_of, study_of, tiny

ASSETS = {
    "list.csv": b"sound,picture\nba.ogg,a.png",
    "audio/ba.ogg": recording(format="OGG"),
    "a.png": picture(),
}


def rich_study(**changes):
    return tiny(
        "{name: stream, task: listen, items: {stream: 170}}",
        "{name: own, task: rating, items: list.csv, show: picture}",
        "{name: ask, task: form, questions: language-background}",
        recruitment="{prolific: {completed: SECRETCODE}}  # the code is SECRETCODE",
        factors="{}",
        assets=ASSETS | changes,
    )


def files_of(lab, launched, **options):
    with ZipFile(
        io.BytesIO(b"".join(shared_zip(lab, SelectedVersions([launched], launched), **options)))
    ) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def loaded(files, tmp_path):
    (tmp_path / "shared.zip").write_bytes(zipped(files))
    return load_study(tmp_path / "shared.zip")


def experience(lab, launched):
    media = [(row.materials, row.media) for row in contents(lab)["variants"]]
    return media, [open_trials(lab, join(lab, launched)) for _ in range(3)]


def test_another_bidaku_gets_the_same_study_even_if_its_generators_differ(
    lab, new_settings, tmp_path, monkeypatch
):
    launched = launch(lab, rich_study())
    files, original = files_of(lab, launched), experience(lab, launched)
    monkeypatch.delattr("bidaku.study.materials.making.VariantTables")
    monkeypatch.delattr("bidaku.stimuli.media.audio.speak")

    with Lab.open(new_settings()) as other:
        copy = launch(other, loaded(files, tmp_path))
        assert experience(other, copy) == original
        assert files_of(other, copy) == files
    assert {row["audio"] for row in rows_of(files["stimuli/trials.csv"])} - {""} <= {
        name.removeprefix("stimuli/") for name in files
    }


@on_sqlite
def test_videos_scripts_and_the_pictures_of_pages_are_kept_and_shared(lab, new_settings, tmp_path):
    study = tiny(
        "{name: read, task: page, text: '![A cup](a.png)'}",
        "{name: watch, task: typed, show: [clip, scene], key: form}",
        items="{rows: [{form: ba.di, clip: a.mp4, scene: 2 * b.png}]}",
        script="glyphs",
        debrief="'![](b.png)'",
        factors="{}",
        assets={
            "a.png": picture(),
            "b.png": picture("blue"),
            "a.mp4": video(codec="libx264", kind="mp4", title="Somebody"),
        },
    )
    launched = launch(lab, study)
    files, original = files_of(lab, launched), experience(lab, launched)

    assert not any(b"Somebody" in content for content in files.values())
    [clip] = (path for path in lab.media.files() if path.suffix == ".mp4")
    assert lab.media.is_intact(clip.name, by_length=True)
    assert sweep(lab, set()) == set()
    with Lab.open(new_settings()) as other:
        shared = loaded(files, tmp_path)
        assert frozen_stimuli(shared)
        copy = launch(other, shared)
        assert experience(other, copy) == original
        assert files_of(other, copy) == files


@on_sqlite
def test_a_shared_study_that_was_edited_is_made_afresh(lab, tmp_path):
    files = files_of(lab, launch(lab, tiny()))
    files["tiny.yaml"] = files["tiny.yaml"].replace(b"sentences: 3", b"sentences: 5")
    assert len(open_trials(lab, join(lab, launch(lab, loaded(files, tmp_path))))) == 5


@on_sqlite
def test_a_shared_study_is_made_afresh_if_its_voice_finds_a_new_recording(lab, tmp_path):
    spoken = "items: {rows: [{form: ˈba}]}\nvoice: {recordings: .}"
    text = f"title: T\nparticipants_per_cell: 2\nphases: [{{name: a, task: listen}}]\n{spoken}"
    files = files_of(lab, launch(lab, study_of(text, "tiny", {"ba.wav": recording()})))
    assert frozen_stimuli(loaded(files | {"ˈku.wav": recording(hz=660)}, tmp_path))
    assert not frozen_stimuli(loaded(files | {"ˈba.wav": recording(hz=880)}, tmp_path))


@on_sqlite
def test_a_damaged_manifest_is_refused(lab, tmp_path):
    files = files_of(lab, launch(lab, tiny()))
    files["stimuli/manifest.json"] = files["stimuli/manifest.json"].replace(b'"form"', b'"from"')
    with pytest.raises(UserError, match="damaged"):
        launch(lab, loaded(files, tmp_path))


def test_data_comes_only_when_asked_for_and_names_nobody(lab):
    launched = launch(lab, rich_study())
    finish(lab, join(lab, launched, identity=Identity("prolific", "worker123")))
    finish(lab, join(lab, launched, "simulated"))

    assert not [name for name in files_of(lab, launched) if name.startswith("data/")]
    files = files_of(lab, launched, with_data=True)
    rows = rows_of(files["data/trials.csv"])
    assert [row["response"] for row in rows] == ["agreed", "", "1", ""]
    assert [c["column"] for c in rows_of(files["data/codebook.csv"])][: len(rows[0])] == list(
        rows[0]
    )
    for secret in (b"SECRETCODE", b"worker123", b"English", b"saved_at"):
        assert not [name for name, content in files.items() if secret in content]


@on_sqlite
def test_a_changed_recording_makes_a_new_version_and_uploads_are_never_served(lab, client):
    assert [launch(lab, rich_study()).version for _ in range(2)] == [1, 1]
    assert launch(lab, rich_study(**{"audio/ba.ogg": recording(880, format="OGG")})).version == 2
    for name in contents(lab)["versions"][0].assets.values():
        assert client.get(f"/media/{name}").status_code == 404


@on_sqlite
def test_a_workbooks_other_sheets_and_a_photographs_location_are_not_shared(lab, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ann Secret"])
    for row in [["Words & more"], [], ["form", None, "picture"], ["ba", None, "a.jpg"]]:
        (book["a <b>"] if "a <b>" in book else book.create_sheet("a <b>")).append(row)
    book.save(file := io.BytesIO())
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "Secret place"}
    assets = {"l.xlsx": file.getvalue(), "a.jpg": picture(format="JPEG", exif=exif)}
    assert b"Secret" in assets["a.jpg"]
    phase = "{name: own, task: rating, items: items, show: picture}"
    files = files_of(
        lab, launch(lab, tiny(phase, items="{file: l.xlsx, sheet: a <b>}", assets=assets))
    )

    assert b"Secret" not in files["a.jpg"]
    assert openpyxl.load_workbook(io.BytesIO(files["l.xlsx"])).sheetnames == ["a <b>"]
    copy = loaded(files, tmp_path)
    assert copy.folder.table("l.xlsx", "a <b>") == parse_table(b"form,picture\nba,a.jpg", "")
    assert frozen_stimuli(copy)


@on_sqlite
def test_a_grammar_over_a_dealt_list_is_shared_without_the_lists_other_columns(
    lab, new_settings, tmp_path
):
    study = tiny(
        "{name: learn, task: listen, show: meaning, items: {count: 10, reuse: yes}}",
        """{name: test, task: yes-no, key: grammatical, items: {label: old, heard: yes, count: 2,
          plus: [{label: new, unheard: yes, count: 2, foils: violations}]}}""",
        items="""{grammar: {S: nouns verbs.csv Marker, Marker: ka (3) | po (2)},
          columns: {meaning: "{nouns_gloss} {verbs_gloss}"}}""",
        tables="{nouns: {file: nouns.csv, deal: gloss}}",
        factors="{}",
        assets={
            "nouns.csv": b"form,gloss,by\nbi.da,cook,Secret\nku.po,judge,Secret\nma.ti,nurse,X",
            "verbs.csv": b"form,gloss,by\ngu.na,sits,Secret\nve.si,runs,X",
        },
    )
    launched = launch(lab, study)
    files = files_of(lab, launched)
    assert not [name for name, content in files.items() if b"Secret" in content]

    def shown(lab, launched):
        runs = [open_trials(lab, join(lab, launched)) for _ in range(3)]
        return [(trial.stimulus, trial.display, trial.key) for trials in runs for trial in trials]

    with Lab.open(new_settings()) as other:
        assert shown(other, launch(other, loaded(files, tmp_path))) == shown(lab, launched)


@on_sqlite
def test_a_shared_lists_cells_stay_text_in_a_spreadsheet_and_in_the_study(lab, tmp_path):
    phase = "{name: read, task: listen, items: l.csv, play: none, show: affix}"
    files = files_of(lab, launch(lab, tiny(phase, assets={"l.csv": b"affix\n-ka\n=mi\n'ba"})))
    assert not [x for x in rows_of(files["l.csv"]) if x["affix"].startswith(("-", "="))]
    assert loaded(files, tmp_path).folder.table("l.csv").rows == (("-ka",), ("=mi",), ("'ba",))


@on_sqlite
def test_shared_data_keeps_blocks_and_first_answers(lab):
    phases = [
        "{name: a, task: choice, items: {words: 2, foils: non-words}}",
        "{name: sure, task: slider, mix: same-item}",
        "{name: b, task: listen}",
    ]
    launched = launch(lab, tiny(*phases, within="{kind: {test: [a, sure], study: b}}"))
    finish(lab, join(lab, launched))
    rows = rows_of(files_of(lab, launched, with_data=True)["data/trials.csv"])
    assert {(x["kind"], x["first_correct"]) for x in rows if x["rating"]} == {("test", "1")}

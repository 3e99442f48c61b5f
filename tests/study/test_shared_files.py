import io
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaku.analysis.declared.check import check_analyses
from bidaku.app.building.launch import launch
from bidaku.notes import collecting
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.recordings import read_recording
from bidaku.study import check_study, draw_materials, draw_plan, load_study
from bidaku.study.checks.review import given_materials
from bidaku.study.export.used_columns import UsedColumns, unused_columns
from bidaku.study.files.editing import inline
from bidaku.study.files.source import Source, built_in_names
from bidaku.study.gallery import built_in_study
from bidaku.study.materials.rendering import render_media
from bidaku.study.sharing.bundle import frozen_stimuli, restore_media, shared_files
from bidaku.study.sharing.lists import left_out_columns
from bidaku.study.sharing.texts import shared_texts
from bidaku.tasks.presentation.markdown import to_html, without_comments
from tests.support.m4a import from_an_iphone
from tests.support.media import picture, recording
from tests.support.studies import TINY, join, open_trials, rows_of, study_of, tiny

ROWS = [("ba", "x", "Ann Secret"), ("di", "y", "Bob Secret"), ("ku", "x", "Ann Secret")]
HEADER = ("Form", "kind", "Speaker name")
JUDGE = "{name: a, task: yes-no, items: {where: {kind: [x, y]}}}"


def delimited(rows, delimiter=","):
    return "\n".join(map(delimiter.join, rows)).encode()


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(file := io.BytesIO())
    return file.getvalue()


def shared(study, **options):
    materials = check_study(study, given_materials(study))
    media = render_media(study, materials, lambda _, *stored: stored, lambda *_: None)
    return dict(shared_files(study, study.assets, materials, media, lambda x: x, **options))


def reopened(files):
    return load_study(Source.inside(files, "the zip"))


def leaks(files, *secrets):
    def unpacked(content):
        if not content.startswith(b"PK"):
            return content
        with ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))

    return [name for name in files if any(x in unpacked(files[name]).lower() for x in secrets)]


def trials(study, materials):
    unused = unused_columns(study)

    def used(columns):
        return {name: value for name, value in columns.items() if name not in unused}

    return [
        replace(trial, properties=used(trial.properties), members=list(map(used, trial.members)))
        for cell, variants in zip(study.cells, materials, strict=True)
        for variant in variants
        for person in range(4)
        for trial in draw_plan(cell, variant, person).trials
    ]


def assert_shared_safely(study):
    """Nothing secret gets out, and the copy runs alike, both frozen and made afresh."""
    copy = reopened(files := shared(study))
    assert not leaks(files, b"secret", b"speaker")
    original = trials(study, given_materials(study))
    assert trials(copy, frozen_stimuli(copy).materials) == original
    afresh = [[draw_materials(c, n + 1) for n in range(c.design.variants)] for c in copy.cells]
    assert trials(copy, afresh) == original
    assert shared(copy) == files
    return files


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.csv", delimited([HEADER, *ROWS])),
        ("l.csv", delimited([("Secret title", "", ""), HEADER, *ROWS], ";")),
        ("lists/l.tsv", delimited([HEADER, *ROWS], "\t").decode().encode("utf-16")),
        ("l.txt", delimited([("form", "kind", ""), *ROWS], "\t")),
        ("l.xlsx", book(Secret=[["Secret title"], [], HEADER, *ROWS], Notes=[["Secret"]])),
    ],
    ids=["csv", "title", "utf-16", "nameless", "xlsx"],
)
def test_an_unused_column_of_a_list_gets_out_nowhere(name, content):
    assert_shared_safely(tiny(JUDGE, items=Path(name).name, assets={name: content}))


@pytest.mark.parametrize(
    "phase",
    [
        "task: choice, items: {foils: items}",
        "task: choice, items: {foils: {same: kind}, where: {kind: x}}, order: {repeats: 2}",
        "task: listen, items: {from: l.csv, where: {kind: x}, stream: 6}",
        "task: listen, items: {from: l.csv, where: {kind: x}, sentences: 2, length: 2}",
        "task: listen, items: l.csv, together: 3",
    ],
)
def test_nor_through_foils_and_sequences(phase):
    assets = {"l.csv": delimited([HEADER, *ROWS])}
    assert_shared_safely(tiny(f"{{name: a, {phase}}}", items="l.csv", assets=assets))


@pytest.mark.parametrize(
    "phase",
    [
        "task: listen, together: 2, order: {repeats: 2}",
        "task: yes-no, order: {repeats: 2, blocks: kind}",
        "task: yes-no, items: {count: 4}, order: {shuffle: no}",
    ],
)
def test_rows_that_differ_only_in_an_unused_column_stay_two_items(phase):
    rows = [ROWS[0], ("ba", "x", "Cy Secret"), *ROWS[1:], ("di", "y", "Di Secret"), ("mo", "y", "")]
    assets = {"l.csv": delimited([HEADER, *rows])}
    assert_shared_safely(tiny(f"{{name: a, {phase}}}", items="l.csv", assets=assets))


@pytest.mark.parametrize(
    "rows",
    [
        [("form", "speaker"), ("ba", "Secret"), ("", "Secret too"), ("di", "")],
        [("form", "speaker"), ("ba", "Secret"), ("di", "Secret"), ("=-ʃ;a", "Secret")],
        [("speaker", "speaker2"), ("Secret", "a"), ("Secret", "b")],
    ],
    ids=["blank", "marks", "no column"],
)
def test_a_list_reads_the_same_without_its_unused_columns(rows):
    items = "{file: l.csv, cross: {word: ba}}"
    phase = "{name: a, task: yes-no, play: word}"
    assert_shared_safely(tiny(phase, items=items, assets={"l.csv": delimited(rows)}))


@pytest.mark.parametrize(
    "items",
    [
        "{rows: [{form: ba, Speaker Name: Secret}, {form: [di, ku], speaker name: Secret}]}",
        "{rows: [{form: [ba, di], speaker: [Ann Secret, Bob Secret]}]}",
        "{rows: [{form: ba, speaker: Ann Secret}, {form: ba, speaker: Bob Secret}]}",
        "{rows: [{form: ba, speaker: {by: group, a: Secret, b: [Secret, Secret too]}}]}",
        "{by: group, a: {rows: [{form: ba, speaker: Secret}]}, b: {rows: {by: group, "
        "otherwise: [{form: di, speaker: Secret}]}}}",
    ],
)
def test_an_unused_column_of_inline_rows_gets_out_nowhere(items):
    assert_shared_safely(tiny("{name: a, task: yes-no, order: {repeats: 2}}", items=items))


def test_tables_sheets_and_notes_that_nothing_reads_stay_behind():
    assets = {
        "l.xlsx": book(words=[HEADER, *ROWS], people=[["form"], ["Secret"]]),
        "spelling.csv": "phone,spelling,notes\nk,ç,Secret".encode(),
    }
    tables = "{idle: {file: l.xlsx, sheet: people}, more: {rows: [{form: Secret}]}}"
    more = {"tables": tables, "spelling": "spelling.csv", "assets": assets}
    phase = "{name: a, task: yes-no, show: form}"
    assert_shared_safely(tiny(phase, items="{file: l.xlsx, sheet: words}", **more))


def test_a_column_is_kept_for_an_analysis_or_on_request_and_the_rest_are_named():
    rows = [(*HEADER, "frequency"), *((*row, "7") for row in ROWS)]
    analyses = "[{name: m, phase: a, formula: response ~ kind + (1 | participant)}]"
    more = {"items": "l.csv", "analyses": analyses, "assets": {"l.csv": delimited(rows)}}
    study = tiny("{name: a, task: yes-no}", **more)
    study = replace(study, properties=["kind", "speaker_name", "frequency"])
    with collecting() as notes:
        files = shared(study, keep_columns=["Frequency"])

    assert files["l.csv"].split()[:2] == [b"form,kind,frequency", b"ba,x,7"]
    assert list(rows_of(files["stimuli/trials.csv"])[0])[-2:] == ["kind", "frequency"]
    assert notes == ["l.csv: the columns that the study does not use are left out: `speaker_name`."]
    check_analyses(reopened(files))


def test_a_column_that_reaches_no_trial_can_be_kept_too():
    phase = "{name: a, task: listen, items: {from: l.csv, stream: 6}}"
    study = tiny(phase, assets={"l.csv": delimited([HEADER, *ROWS])})
    assert (unused_columns(study), left_out_columns(study)) == (set(), {"kind", "speaker_name"})
    assert shared(study, keep_columns=["kind"])["l.csv"].startswith(b"form,kind\r\n")


def test_a_list_is_not_overwritten_by_the_example_trials():
    name = "stimuli/trials.csv"
    files = assert_shared_safely(tiny(JUDGE, items=name, assets={name: delimited([HEADER, *ROWS])}))
    assert (
        len(rows_of(files[name])) == len(ROWS) < len(rows_of(files["stimuli/example-trials.csv"]))
    )


def test_comments_anchors_and_completion_codes_stay_behind():
    text = f"""# Secret token
--- # Secret
{TINY}  - name: about   # Secret
    task: !Secret page
    text: |  # Secret
      # A heading
      <!-- Secret -->
      Press `<!-- this -->`.
  # Secret
  - {{name: more, task: page, text: more.md}}
description: &Secret "A # that is no comment"
recruitment: &codes
  prolific: {{completed: &code SECRET77}}  # SECRET77
debrief: Your code is SECRET77.
...
# Secret"""
    assets = {"more.md": b"One <!-- Secret\n\nSecret --> two\n\n[//]: # (Secret)\n"}
    copy = reopened(assert_shared_safely(study_of(text, assets=assets)))
    assert copy.shared.description == "A # that is no comment"
    assert copy.shared.phases[2].text == "# A heading\nPress `<!-- this -->`.\n"
    assert copy.shared.debrief == "Your code is (removed)."


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("a\n  <!-- x -->\nb", "a\nb"),
        ("<!-- x --> a <!-- `y` -->\r\n<!-- z -->\r\nb", " a \r\nb"),
        ("```\n<!-- x -->\n```", "```\n<!-- x -->\n```"),
        ("a <!-- open", "a <!-- open"),
        ("[a][used]\n\n[used]: /one\n[used]: /two\n[idle]: /x\n", "[a][used]\n\n[used]: /one\n"),
    ],
)
def test_markdown_gives_the_same_page_without_its_comments(text, bare):
    assert without_comments(text) == bare
    assert to_html(text) == to_html(bare)


@settings(derandomize=True, max_examples=75, deadline=None)
@given(st.text(st.sampled_from("a1.e\u0301ʃ😀 \t\n\r\x85\u2028\ufeff#:-'\"\\{[,&*!|>%@?~=")))
def test_any_text_survives_in_the_study_file(text):
    escaped = inline(text).replace("\u0301", "\\u0301") if "#" in text else inline(text)
    study = tiny(description=escaped, departures=f"[{escaped}]")
    files = shared_texts(study, UsedColumns.of(study))
    assert reopened({name: text.encode() for name, text in files.items()}).shared == study.shared


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_study_is_shared_with_every_setting(name):
    files = shared_texts(study := built_in_study(name), UsedColumns.of(study))
    copy = load_study(Source.frozen(name, files))
    assert [cell.design for cell in copy.cells] == [cell.design for cell in study.cells]


def test_no_recording_or_picture_carries_its_metadata():
    assets = {
        "l.csv": b"sound,picture\nba.wav,a.jpg",
        "ba.wav": recording() + b"LIST\6\0\0\0Secret",
        "a.jpg": picture(format="JPEG", comment="Secret"),
    }
    assert_shared_safely(
        tiny("{name: a, task: yes-no, items: l.csv, show: picture}", assets=assets)
    )


def test_a_zip_from_the_first_release_launches_and_is_shared_without_its_unused_columns(
    lab, monkeypatch
):
    monkeypatch.delattr("bidaku.study.materials.making.VariantTables")
    monkeypatch.delattr("bidaku.stimuli.media.audio.speak")
    study = load_study(Path(__file__).with_name("shared-format-1.zip"))
    listed = rows_of(study.folder.contents["stimuli/trials.csv"])
    given = open_trials(lab, join(lab, launch(lab, study)))
    assert [trial.stimulus for trial in given] == [row["stimulus"] for row in listed]

    frozen = frozen_stimuli(study)
    media = restore_media(study, frozen, lambda _, *stored: stored, lambda *_: None)
    files = dict(shared_files(study, list(frozen.assets), frozen.materials, media, lambda x: x))
    assert not leaks(files, b"speaker", b"bob", b"a comment", b"a note")
    assert frozen_stimuli(reopened(files))


def test_a_phones_recording_keeps_its_timing_without_its_tags():
    assets = {"l.csv": b"sound\nba.m4a", "ba.m4a": from_an_iphone()}
    files = assert_shared_safely(tiny("{name: a, task: yes-no, items: l.csv}", assets=assets))
    before, after = (read_recording("ba.m4a", Folder(each))[0] for each in (assets, files))
    assert b"com.apple" not in files["ba.m4a"]
    assert before.tobytes() == after.tobytes()


def test_a_file_of_another_version_in_the_zip_is_no_namesake():
    assets = {"lists/l.csv": delimited([HEADER, *ROWS])}
    files = shared(tiny(JUDGE, items="l.csv", assets=assets))
    copy = reopened(files | {f"versions/1/{name}": content for name, content in files.items()})
    assert len(draw_materials(copy.cells[0], 1).pools["a"]) == len(ROWS)


def test_a_recording_that_is_changed_or_added_in_a_shared_study_is_presented():
    assets = {"ba.wav": recording(), "ku.wav": recording(300)}
    files = shared(tiny("{name: a, task: yes-no}", items='{files: "{form}.wav"}', assets=assets))
    assert frozen_stimuli(reopened(files))
    assert not frozen_stimuli(reopened(files | {"ba.wav": recording(500)}))
    [[materials, _], _] = given_materials(reopened(files | {"di.wav": recording(500)}))
    assert [item["form"] for item in materials.pools["a"]] == ["ba", "di", "ku"]

"""Forms spelt in pictures, the picture keyboard, and scenes."""

import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.analysis.simulation import Simulator
from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.pictures import render_picture
from bidaku.study import check_study, draw_plan, load_study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.files.source import Source
from bidaku.study.materials import possible_pictures
from bidaku.study.materials.making import draw_materials
from bidaku.tasks import TASKS
from bidaku.tasks.responses import BadAnswer
from tests.support.media import picture, video

WORDS = "items: {rows: [{form: [ba.di, di.ku ba]}]}"
TYPED = "{name: a, task: typed, key: form, order: {shuffle: no}}"


FILES = {f"{name}.png": picture(name) for name in ("red", "blue", "green")}


def study_of(settings, *phases, files=FILES):
    text = f"title: T\nparticipants_per_cell: 2\n{settings}\nphases: [{', '.join(phases)}]\n"
    return load_study(Source.frozen("study", {"study.yaml": text}, files))


def trials_of(study, person=1):
    [cell] = study.cells
    materials = draw_materials(cell, 1)
    trials = draw_plan(cell, materials, "person", 1, person).trials
    rendered = set(possible_pictures(cell, materials))
    assert {(trial.phase, name) for trial in trials for name in trial.pictures} <= rendered
    return trials


def script_of(trial):
    return dict(pair.split("=") for pair in trial.properties["dealt_script"].split())


def test_each_participant_has_one_script_of_their_own_which_the_export_records():
    shown = "{name: b, task: listen, show: form, order: {shuffle: no}}"
    study = study_of(f"{WORDS}\nscript: glyphs", TYPED, shown)
    first, second = trials_of(study), trials_of(study, 2)

    script, last = script_of(first[0]), first[-1]
    assert all(script_of(trial) == script for trial in first)
    assert script != script_of(second[0])
    [words] = last.display["shown"]
    assert [[last.pictures[n] for n in word] for word in words["spelt"]] == [
        [script[phone] for phone in word] for word in ("diku", "ba")
    ]
    assert last.referents == ()
    assert "unit=picture" in ExportColumns.of([study]).trials["dealt_script"]
    assert "generated glyphs, one for each phone" in design_and_materials(study)


def test_the_keyboard_says_nothing_of_the_key_and_is_scored_against_it():
    study = study_of(f"{WORDS}\nscript: glyphs", TYPED)
    trial, other = trials_of(study)
    task, script = TASKS["typed"], script_of(trial)

    def keys(phones):
        return " ".join(str(trial.pictures.index(script[phone]) + 1) for phone in phones)

    assert (trial.display, trial.pictures) == (other.display, other.pictures)
    assert trial.pictures == trials_of(study, 2)[0].pictures
    right, wrong = (task.read_answer(trial, keys(each)) for each in ("badi", "badu"))
    assert (right.response, right.correct) == ("badi", True)
    assert (wrong.response, wrong.correct) == ("badu", False)
    assert [*wrong.scores.values()] == [0.75, 1, 0.25, 0.5, 0, None]
    for answer in ("badi", "7", "0", "1  2"):
        with pytest.raises(BadAnswer):
            task.read_answer(trial, answer)


@pytest.mark.parametrize(
    ("settings", "answer", "response"),
    [
        (
            "spelling: {a: red.png, b: blue.png, p: blue.png}\nitems: {rows: [{form: pa}]}",
            "2 1",
            "ba",
        ),
        ("items: {rows: [{form: ba, row: 2 * blue.png}]}", "2 2", "blue.png + blue.png"),
    ],
)
def test_symbols_that_are_pictures_are_the_keys(settings, answer, response):
    key = "row" if "row:" in settings else "form"
    phase = f"{{name: a, task: typed, key: {key}, symbols: [red.png, blue.png]}}"
    [trial] = trials_of(study_of(settings, phase))

    scored = TASKS["typed"].read_answer(trial, answer)
    assert (scored.response, scored.correct) == (response, True)


def test_pictures_of_one_name_in_two_folders_are_two_keys():
    files = {"a/1.png": FILES["red.png"], "b/1.png": FILES["blue.png"]}
    phase = "{name: a, task: typed, key: row, symbols: [a/1.png, b/1.png]}"
    [trial] = trials_of(study_of("items: {rows: [{form: ba, row: a/1.png}]}", phase, files=files))
    assert [TASKS["typed"].read_answer(trial, key).correct for key in "12"] == [True, False]


def test_a_target_in_a_stream_of_shapes_is_timed_by_its_steps():
    settings = (
        "items: {rows: [{form: a.b.c b.a, target: b}]}\nscript: {pictures: shapes, per: syllable}"
    )
    steps = "[{show: target, ms: 900}, {show: form, each_ms: 300, blank_ms: 100}]"
    [trial] = trials_of(study_of(settings, f"{{name: a, task: detect, steps: {steps}}}"))

    cue, *stream = trial.display["steps"]
    assert (trial.key, trial.sounds, len(stream)) == ("400 1200", (), trial.display["stream_steps"])
    assert [n for n, step in enumerate(stream) if step.get("shown") == cue["shown"]] == [2, 6]


def test_a_scene_repeats_a_dealt_picture_and_is_one_referent_for_a_learner():
    items = (
        "items: {rows: [{noun: [ba, di]}], pictures: [red.png, blue.png], deal: picture}\n"
        "tables: {scenes: {from: items, cross: {number: [2, 3]}, "
        'columns: {form: "{noun}", scene: "{number} * {picture} + green.png"}}}'
    )
    learn = "{name: a, task: listen, show: scene, items: scenes}"
    test = "{name: b, task: choice, items: {from: scenes, foils: {count: 1, of: scene}}}"
    study = study_of(items, learn, test)
    trials = trials_of(study)

    check_study(study)
    for trial in trials[:4]:
        [shown] = trial.display["shown"]
        wanted = [trial.properties["picture"]] * int(trial.properties["number"]) + ["green.png"]
        assert [trial.pictures[index] for index in shown["scene"]] == wanted
    taught = {form for trial in trials[:4] for form in trial.forms}
    assert all(trial.forms[trial.options.index(trial.key)] in taught for trial in trials[4:])


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (f"{WORDS}\nscript: {{pictures: [red.png, blue.png]}}", r":4: .*6 phones cannot share 2"),
        (f"{WORDS}\nscript: letters", r":4: .*not a picture"),
        (f"{WORDS}\nscript: glyphs\nspelling: {{a: b}}", r":4: .*place of `spelling`"),
        (f"{WORDS}\nspelling: {{b: red.png}}", r":4: .*“a” in “ba.di” has no picture"),
        ("items: {rows: [{form: a}]}\nspelling: {a: pink.png}", r":4: .*no file pink.png"),
        ("items: {rows: [{form: some * red.png}]}", "needs a whole number"),
        ("items: {rows: [{form: 101 * red.png}]}", "over 100 pictures"),
    ],
)
def test_bad_pictures_are_refused_with_their_line(settings, problem):
    with pytest.raises(UserError, match=problem):
        check_study(study_of(settings, "{name: a, task: listen, play: none, show: form}"))


def test_no_two_generated_glyphs_look_alike():
    files = (render_picture(f"glyph-{n}", Folder({})) for n in range(1, 61))
    inks = [np.array(Image.open(io.BytesIO(file)).convert("L")) < 128 for file in files]

    assert min((a ^ b).sum() / (a | b).sum() for a, b in combinations(inks, 2)) > 0.3


def test_a_coloured_shape_keeps_its_outline_and_can_stand_in_a_scene():
    plain, blue, orange = (
        np.array(Image.open(io.BytesIO(render_picture(f"shape-5{colour}", Folder({})))), int)
        for colour in ("", "-blue", "-orange")
    )
    study = study_of(
        "items: {rows: [{picture: 2 * shape-5-blue + shape-5-orange}]}",
        "{name: a, task: listen, play: none, show: picture}",
    )

    assert (plain[..., 3] == blue[..., 3]).all()
    assert abs(blue[160, 160, :3] - (0, 114, 178)).max() < 5
    assert abs(orange[160, 160, :3] - (230, 159, 0)).max() < 5
    assert list(trials_of(study)[0].pictures) == ["shape-5-blue", "shape-5-orange"]


@pytest.mark.parametrize("scene", ["red.png + blue", "red.png * 3", "red.png +"])
def test_a_mistyped_scene_is_refused_and_not_shown_as_its_files_names(scene):
    items = f'items: {{rows: [{{view: "{scene}"}}]}}'
    with pytest.raises(UserError, match=r"study.yaml:\d+: .*would be shown as text"):
        trials_of(study_of(items, "{name: a, task: listen, show: view}"))


def test_a_scene_closes_the_gap_of_a_blank_column():
    items = """items: {rows: [{thing: red.png, mark: ["", blue.png]}],
      columns: {view: "{mark} + {thing} + {mark}"}}"""
    trials = trials_of(study_of(items, "{name: a, task: listen, show: view}"))
    assert {t.stimulus for t in trials} == {"red.png", "blue.png + red.png + blue.png"}


@pytest.mark.parametrize("options", ["form: ba, foil: pa", "form: 2 * red.png, foil: 2*red.png"])
def test_options_that_would_look_the_same_are_refused(options):
    settings = (
        f"spelling: {{b: red.png, p: red.png, a: blue.png}}\nitems: {{rows: [{{{options}}}]}}"
    )
    with pytest.raises(UserError, match=r"study.yaml:\d+: .*would look the same"):
        trials_of(study_of(settings, "{name: a, task: choice, written: yes}"))


def test_a_page_with_a_picture_that_cannot_be_shown_is_refused():
    study = study_of("", "{name: a, task: page, text: '![Cup](a.svg)'}", files={"a.svg": b"<svg/>"})
    with pytest.raises(UserError, match=r"study.yaml:\d+: .*a.svg"):
        trials_of(study)


def test_videos_make_a_table_from_their_names():
    files = {"ba.webm": video(), "ku.webm": video(0.4)}
    phase = "{name: a, task: listen, show: picture}"
    trials = trials_of(study_of('items: {files: "{form}.webm"}', phase, files=files))
    assert {(*t.sounds, *t.pictures) for t in trials} == {("ba", "ba.webm"), ("ku", "ku.webm")}


def test_a_learner_picks_the_picture_of_a_word_that_is_only_written():
    study = study_of(
        "items: {rows: [{form: [ba.di, ku.po, me.lo]}], pictures: shapes}",
        "{name: a, task: listen, show: picture, order: {repeats: 8}}",
        "{name: b, task: choice, play: none, show: form, items: {foils: {of: picture}}}",
    )
    rows = [row for trial, row in Simulator(learner_for(study)).take(study, 20) if trial.key]
    assert np.mean([row["correct"] for row in rows]) > 0.8


def test_the_methods_say_what_a_choice_is_about():
    phase = "{name: a, task: choice, play: form, show: gloss, items: {foils: {of: picture}}}"
    study = study_of("items: {rows: [{form: [ba, ku], gloss: x}], pictures: shapes}", phase)
    said = study.phases[0].describe(trials_of(study))
    assert said.endswith("2 pictures, with the form played and the gloss shown")

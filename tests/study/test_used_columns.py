import pytest

from bidaku.study.export.used_columns import UsedColumns, unused_columns
from tests.support.studies import tiny

LIST = b"form,x,speaker_name\nba,1,Ann\ndi,2,Bob\nku,1,Cy\nmo,2,Di"


def study_with(phase="", items="{file: l.csv}", content=LIST, **more):
    phase = f"{{name: a, task: yes-no, {phase}}}"
    return tiny(phase, items=items, assets={"l.csv": content}, **more)


def analysis(settings):
    return f"[{{name: m, phase: a, {settings}}}]"


def test_a_column_that_nothing_names_is_unused():
    assert unused_columns(study_with()) == {"x", "speaker_name"}
    assert unused_columns(study_with(), ["Speaker Name"]) == {"x"}


@pytest.mark.parametrize(
    "settings",
    [
        {"phase": "show: X"},
        {"phase": "items: {where: {x: 1}}"},
        {"phase": "items: {count: 1, per: x}"},
        {"phase": "items: {count: 1, vary: x}"},
        {"phase": "items: {unheard: x}"},
        {"phase": "items: {from: items, words: 6, weights: x}"},
        {"phase": "items: {plus: {plus: {where: {x: 1}}}}"},
        {"phase": "items: {where: {by: group, a: {}, b: {x: 1}}}"},
        {"phase": "order: {max_run: {x: 2}}"},
        {"phase": "order: {never: [[{form: ba}, {x: 2}]]}"},
        {"phase": "order: {blocks: x}"},
        {"phase": "rule: {at_most: {replays: 1}, where: {x: 1}}"},
        {"items": "{file: l.csv, columns: {label: 'n{X:1}'}}"},
        {"items": "{from: t}", "tables": "{t: {file: l.csv, count: 1, per: x}}"},
        {"ipa_columns": "x"},
        {"checks": "{heard: {old: x}}"},
        {"analyses": analysis("formula: response ~ log(x) + (1 | participant)")},
        {"analyses": analysis("formula: response ~ `x`")},
        {"analyses": analysis("formula: response ~ 1, each: x")},
        {"analyses": analysis("formula: response ~ 1, where: {x: 1}")},
        {"analyses": analysis("formula: response ~ c, columns: {c: {one: {x: 1}, two: {}}}")},
    ],
    ids=str,
)
def test_any_setting_that_reads_a_column_uses_it(settings):
    assert unused_columns(study_with(**settings)) == {"speaker_name"}


def test_words_that_only_look_like_a_columns_name_do_not_use_it():
    content = b"form,participant,log,group,note,kind\nba,Ann,1,g,n,note"
    more = {
        "analyses": analysis("formula: response ~ log(trial) + group + (1 | participant)"),
        "tables": "{idle: {file: l.csv, where: {note: n}}}",
    }
    study = study_with("prompt: note, items: {where: {kind: note}}", content=content, **more)
    assert unused_columns(study) == {"item_participant", "log", "item_group", "note"}
    assert unused_columns(study, ["group", "item_participant"]) == {"log", "note"}


def test_a_foil_brings_only_the_used_columns_of_its_row():
    phase = "{name: a, task: choice, items: {foils: items}}"
    more = {"analyses": analysis("formula: correct ~ foil_x"), "assets": {"l.csv": LIST}}
    study = tiny(phase, items="l.csv", **more)
    assert unused_columns(study) == {"speaker_name", "foil_speaker_name"}


def test_a_recordings_transcription_goes_with_its_column():
    used = UsedColumns.of(study_with("play: cue"))
    assert [each in used for each in ("cue_form", "foil2_form", "consent_form")] == [1, 1, 0]

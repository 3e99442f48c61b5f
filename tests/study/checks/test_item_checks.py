import io

import numpy as np
import pytest
import soundfile

from bidaku.errors import UserError
from bidaku.study import check_study
from tests.support.media import recording
from tests.support.reviews import concerns, designed, found

LISTEN = "{name: training, task: listen}"
DICTIONARY = ";;; A comment\nSHEEP  SH IY1 P\nTUNA(1)  T UW1 N AA0 # fish\nZZQ  P AA1 K UW0\n"


def words(forms, checks="{language: en}", **more):
    return designed(LISTEN, items=f"{{rows: [{{form: {forms}}}]}}", checks=checks, **more)


def test_real_words_are_found_as_the_study_spells_them():
    forms = "[tu.ba, ʃi.ne, vu.ze]"
    assert found(words(forms))["real-words"].message.endswith(": tu.ba (tuba).")
    assert "ʃi.ne (shine)" in found(words(forms, spelling="{ʃ: sh}"))["real-words"].message
    clean = found(words("[vu.ze]"))
    assert "real-words" not in clean
    assert "by spelling (`en`), and not by sound" in clean["word-lists"].message


def test_a_foil_can_be_a_real_word():
    items = "{rows: [{form: vu.ze, foil: di.va}]}"
    assert "real-words" in concerns(designed("{name: t, task: choice}", items=items, checks="{}"))


def test_a_dictionary_finds_common_words_by_their_sound_and_is_kept_with_the_study():
    study = words("[ʃip, pa.ku]", "{pronunciations: cmu.dict}", assets={"cmu.dict": DICTIONARY})
    check_study(study)
    assert study.assets == ["cmu.dict"]
    findings = found(study)
    assert findings["real-words"].message == (
        "Items sound like words that participants know: ʃip (sheep)."
    )
    assert "and by sound" in findings["word-lists"].message


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ("{pronunciations: gone.dict}", "no file gone.dict"),
        ("{pronunciations: words.txt}", "words.txt:1 should be a word, then its phones"),
        ("{language: klingon}", "no word list"),
    ],
)
def test_word_lists_that_cannot_be_used_stop_the_launch(checks, message):
    with pytest.raises(UserError, match=f"design.yaml:4: .*{message}"):
        check_study(words("[pa.ku]", checks, assets={"words.txt": "sheep\n"}))


@pytest.mark.parametrize("task", ["yes-no", "choice, answers: [yes, no]"])
def test_a_test_whose_answer_is_mostly_yes_is_warned_of(task):
    def study(yes, no):
        rows = f"{{rows: [{{form: {yes}, legal: yes}}, {{form: {no}, legal: no}}]}}"
        return designed(f"{{name: test, task: {task}, key: legal}}", items=rows)

    assert found(study("[pa, ti, ku]", "mo"))["side-bias"].figures[0].endswith("3, 1")
    assert not concerns(study("[pa, ti]", "[ku, mo]"))


def test_targets_that_recur_more_than_foils_are_warned_of():
    def study(second):
        rows = f"{{rows: [{{form: pa, foil: ku}}, {{form: {second}, foil: mo}}]}}"
        return designed("{name: test, task: choice}", items=rows)

    [figures] = found(study("pa"))["unequal-appearances"].figures
    assert figures == "a target appears 2.0 times, a foil 1.0"
    assert not concerns(study("ti"))


def take(number, seconds=0.3, level=0.3, before=0.0, after=0.0):
    samples, rate = soundfile.read(io.BytesIO(recording(300, seconds + number / 200, level=level)))
    padded = np.pad(samples, (round(before * rate), round(after * rate)))
    soundfile.write(file := io.BytesIO(), padded, rate, format="WAV")
    return file.getvalue()


def recorded(phase, rows, **flaw):
    assets = {f"a{n}.wav": take(n) for n in range(3)} | {
        f"b{n}.wav": take(n, **flaw) for n in range(3)
    }
    return designed(phase, items="list.csv", assets=assets | {"list.csv": rows})


PAIRS = "sound,foil\n" + "".join(f"a{n}.wav,b{n}.wav\n" for n in range(3))
KINDS = "sound,kind\n" + "".join(f"{k}{n}.wav,{k}\n" for k in "ab" for n in range(3))


@pytest.mark.parametrize(
    ("task", "rows", "contrast"),
    [("choice", PAIRS, "targets and foils"), ("rating", KINDS, "the levels of `kind`")],
)
@pytest.mark.parametrize(
    ("flaw", "cue"),
    [
        ({"seconds": 0.4}, "length"),
        ({"level": 0.15}, "level"),
        ({"seconds": 0.25, "before": 0.05}, "leading silence"),
        ({"seconds": 0.24, "after": 0.06}, "trailing silence"),
    ],
)
def test_recordings_that_differ_by_condition_are_warned_of(task, rows, contrast, flaw, cue):
    phase = f"{{name: test, task: {task}}}"
    finding = found(recorded(phase, rows, **flaw))["acoustic-cue"]
    assert contrast in finding.message
    assert [cue in line for line in finding.figures] == [True]
    assert not concerns(recorded(phase, rows))


def test_levelling_removes_the_cue_of_level():
    assert not concerns(recorded("{name: test, task: choice, level_db: -23}", PAIRS, level=0.15))


def test_silence_between_the_recorded_words_of_a_stream_is_warned_of():
    phase = "{name: exposure, task: listen, items: {stream: 12}}"
    assert "b0.wav" in found(recorded(phase, KINDS, after=0.1))["stream-gaps"].message
    assert not concerns(recorded(phase, KINDS))


def test_foils_from_another_groups_rows_are_warned_of():
    rows = """{rows: [{form: [pa, ti], use: word, set: a}, {form: [ku, mo], use: foil, set: a},
      {form: [le, su], use: word, set: b}, {form: [ni, fo], use: foil, set: b}]}"""

    def study(more):
        items = f"{{where: {{use: word, set: a}}, foils: {{where: {{use: foil}}, {more}}}}}"
        return designed(f"{{name: test, task: choice, items: {items}}}", items=rows)

    fix = found(study(""))["stray-foils"].fix
    assert fix.changes == {("phases", 1, "items", "foils", "same"): ["set"]}
    assert not concerns(study("same: set"))

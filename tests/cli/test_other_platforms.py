import json
import shutil
from pathlib import Path
from random import Random

import pytest

from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.participants import runs
from bidaku.app.settings import Settings
from tests.support.figures import leave_undrawn
from tests.support.studies import finish, join, open_trials, right_answer, run_of, save, tiny

TEST = ["--only", "phase=test"]
WORDS = ["ba", "ku", "di", "fe", "mo", "lu"]


def fitted(bidaku, source, formula, *options):
    shown = bidaku("glmm", source, "--formula", formula, "--json", *options)
    return json.loads(shown.stdout), shown.stderr


@pytest.fixture
def psychopy(bidaku):
    """Six participants' files, and the same answers as one plain table."""
    rng, plain = Random(2), ["participant,number,word,response"]
    Path("data").mkdir()
    for who in range(6):
        lines = ["word,loop.thisN,go.keys,key.keys,", ",,space,,"]
        for number, word in enumerate(WORDS * 2):
            key = rng.choice(["f", "j", "j", None])
            lines.append(f"{word},{number},,{[key] if key else None},")
            plain.append(f"p{who},{number},{word},{ {'f': 'no', 'j': 'yes'}.get(key, '') }")
        Path(f"data/p{who}.csv").write_text("\n".join(lines))
    Path("plain.csv").write_text("\n".join(plain))
    return "--recode", "response:f=no,j=yes"


def test_a_folder_gives_the_model_that_its_plain_table_does(bidaku, psychopy):
    formula = "response ~ number + (1 | participant)"
    found, said = fitted(bidaku, "data", formula, *psychopy, "--column", "number=loop.thisN")
    assert found["fixed_effects"] == fitted(bidaku, "plain.csv", formula)[0]["fixed_effects"]
    assert (
        "response (from key.keys), number (from loop.thisn), participant (from each file's name)"
        in said
    )
    assert "Not used: word, go.keys" in said


def test_a_zip_is_analysed_fitted_and_taken_as_a_pilot(bidaku, psychopy, monkeypatch):
    leave_undrawn(monkeypatch)
    shutil.make_archive("theirs", "zip", "data")
    Path("heard.csv").write_text('word,count\nba,"1,000"\nku,2\n')
    model = "{name: a, phase: test, formula: response ~ 1 + (1 | participant)}"
    Path("tiny.yaml").write_text(judged(factors="{}", analyses=f"[{model}]").files["tiny.yaml"])
    reading = ["--task", "yes-no", "--column", "stimulus=word"]
    commands = [
        ["analyze", "OURS", "--out", "out"],
        ["fit", "OURS", "--out", "out", "--training", "heard.csv", "--by", "stimulus",
         "--learner", "ngram", "--resamples", 0],
        ["power", "tiny.yaml", "--pilot", "OURS", "--study", "tiny.yaml",
         "--participants", 6, "--experiments", 10, "--workers", 1],
    ]  # fmt: skip
    for command in commands:
        shown = [
            bidaku(*(source if each == "OURS" else each for each in command), *reading, *more)
            for source, more in (("theirs.zip", psychopy), ("plain.csv", ()))
        ]
        assert shown[0].stdout == shown[1].stdout
        assert shown[0].stderr.count("set aside routines outside any loop (6)") == 1


def judged(words=WORDS, **settings):
    return tiny(
        "{name: test, task: yes-no}", items=f"{{rows: {[{'form': x} for x in words]}}}", **settings
    )


def test_glmm_counts_a_studys_runs_as_a_report_does(bidaku):
    rng = Random(1)

    def guess(trial):
        return rng.choice(["yes", "no"]) if trial.task == "yes-no" else right_answer(trial)

    with Lab.open(Settings.from_environment()) as lab:
        first = launch(lab, judged(WORDS[:4]))
        for _ in range(2):
            finish(lab, join(lab, first), guess)
        second = launch(lab, judged())
        for kind in "person", "person", "person", "person", "preview":
            token = finish(lab, join(lab, second, kind), guess)
            if kind == "person":
                last = run_of(lab, token)
        with lab.database.write() as connection:
            runs.exclude(connection, last.id, "asleep")
        token = join(lab, second)
        for trial in open_trials(lab, token)[:-5]:
            save(lab, token, trial.number, guess(trial))

    found, said = fitted(bidaku, "tiny", "response ~ 1")
    assert found["observations"] == 3 * 6
    assert "The trials are those of 3 participants, in: test." in found["notes"]
    for reason in "another version of the study (2)", "experimenter (1)", "not yet finished (1)":
        assert reason in said
    for options, rows in (
        (["--include-unfinished"], 3 * 6 + 1),
        (["--study-version", 1], 2 * 4),
        (["--study-version", "all", "--where", "stimulus=ba,ku"], 5 * 2),
    ):
        assert fitted(bidaku, "tiny", "response ~ 1", *options)[0]["observations"] == rows

    bidaku("export", "tiny", "--out", "export")
    for source in "export", "export/trials.csv":
        assert fitted(bidaku, source, "response ~ 1")[0]["observations"] == 3 * 6
    by_hand = fitted(bidaku, "export/trials.csv", "response ~ 1", *TEST, "--where", "simulated=0")
    assert by_hand[0]["observations"] == 2 * 4 + 4 * 6 + 1

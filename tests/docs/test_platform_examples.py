"""The manual's example for each platform is run on made-up results of that platform."""

import json
import shlex
from pathlib import Path
from random import Random

from click.testing import CliRunner

from bidaku.cli import main
from tests.analysis.platforms.test_ibex import PENN, declared
from tests.support.manual import ROOT, fenced
from tests.support.media import zipped
from tests.support.studies import tiny

WORDS = {"ba": "old", "ku": "old", "di": "new", "fe": "new"}


def made_up_results():
    rng = Random(0)
    people = {f"s{n}": [(*each, rng.randrange(2)) for each in WORDS.items()] for n in range(12)}
    trials = [(who, i, *each) for who, own in people.items() for i, each in enumerate(own)]
    common = {"task": "test", "trial_type": "html-keyboard-response"}
    model = "{name: a, phase: test, formula: correct ~ 1 + (1 | participant)}"
    study = tiny(
        "{name: test, task: choice, items: {foils: items, count: 2}}",
        items="{rows: [{form: ba}, {form: ku}, {form: di}, {form: fe}]}",
        factors="{}",
        analyses=f"[{model}]",
    )
    files = {
        "jatos_results.txt": [
            json.dumps([common | {"trial_index": i, "condition": kind, "correct": bool(y)}])
            for _, i, _, kind, y in trials
        ],
        "results.csv": [declared([*PENN, "condition", "item"]).replace("Type.", "Label.", 1)]
        + [
            f"1,{who},PennController,{i},0,test,NULL,Key,key,PressedKey,{'FJ'[y]},1,{kind},{word}"
            for who, i, word, kind, y in trials
        ],
        "survey.csv": ["ResponseId,Q1_1,Q1_2,Q2_1,Q2_2", "Response ID,a,b,c,d"]
        + [",".join([who, *(["No", "Yes"][y] for *_, y in own)]) for who, own in people.items()],
        "trials.txt": ['"subject" "type" "y"']
        + [f'"{n}" "{who}" "{kind}" {y}' for n, (who, _, _, kind, y) in enumerate(trials, 1)],
        "heard.csv": ["word", "ba", "ku"],
        "study.yaml": [study.files["tiny.yaml"]],
        "task.csv": ["Participant Private ID,Zone Type,display,Correct"]
        + [f"{who},response_keyboard,test,{y}" for who, *_, y in trials],
    }
    for who, own in people.items():
        files[f"psychopy-data/{who}.csv"] = ["word,key_resp.keys"]
        files[f"psychopy-data/{who}.csv"] += [f"{word},{'ny'[y]}" for word, _, y in own]
        files[f"pilot-data/{who}.csv"] = ["word,acc", *(f"{word},{y}" for word, _, y in own)]
    return {name: "\n".join(lines) for name, lines in files.items()}


def test_each_platforms_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (files := made_up_results()).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("data_exp_123-v4.zip").write_bytes(zipped({"task.csv": files["task.csv"]}))
    quickly = {
        "fit": ["--learner", "ngram", "--resamples", "0"],
        "power": ["--participants", "6", "--experiments", "10", "--workers", "1"],
    }
    blocks = dict(fenced(ROOT / "docs/how-to/other-platforms.md"))
    lines = [shlex.split(x, comments=True) for x in blocks["sh"].replace("\\\n", "").splitlines()]
    for _, command, *arguments in filter(None, lines):
        done = CliRunner().invoke(main, [command, *arguments, *quickly.get(command, [])])
        assert done.exit_code == 0, done.output
        assert command != "glmm" or "from 48 rows" in done.stdout
    exec(blocks["python"], names := {})
    assert names["model"].to_dict()["observations"] == 48

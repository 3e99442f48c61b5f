"""Nothing outside a task knows its name: under another, it gives the same results throughout."""

import ast
import io
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import bidaku
from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.fitting import fit
from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.power import PowerSettings, estimate_power
from bidaku.analysis.report import report
from bidaku.analysis.simulation import Simulator
from bidaku.analysis.study_table import simulate
from bidaku.app import studies
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.participants import pilot
from bidaku.app.results.datasets import dataset
from bidaku.app.results.sharing import shared_zip
from bidaku.app.settings import Settings
from bidaku.study import review
from bidaku.tasks import TASKS
from bidaku.tasks.catalogue import BUILT_IN
from tests.support.studies import exported, finish, join, phases_of, right_answer, study_of

STUDY = """
title: Every task
participants_per_cell: 4
language: {words: {lengths: [2, 2, 3, 3], unlike: none}, sentence_length: 3}
voice: {consonant_ms: 20, vowel_ms: 40}
phases:
  - {name: a, task: @consent, text: Do you agree?}
  - {name: b, task: @sound-check}
  - {name: c, task: @headphones}
  - {name: d, task: @page, text: Listen.}
  - {name: e, task: @listen, items: {sentences: 8}}
  - {name: f, task: @boundaries, items: {sentences: 4}, time_limit_s: 20}
  - {name: g, task: @choice, items: {words: 4, foils: part-words}, feedback: yes}
  - {name: h, task: @yes-no, items: {words: 4, foils: non-words}, key: is_word}
  - {name: i, task: @rating, items: {words: 2, foils: non-words}}
  - {name: line, task: @slider, items: {words: 2}}
  - {name: j, task: @typed, items: {words: 2}, key: form}
  - {name: aloud, task: @speak, items: {words: 2}, key: form}
  - {name: k, task: @detect, items: {stream: {words: 8, targets: syllables}}}
  - {name: m, task: @word-by-word, items: {sentences: 12}}
  - {name: l, task: @form, questions: language-background}
"""
PREFIX = "zz"
CLOCK = ("saved_at", "started_at", "finished_at")


def whole_loop(prefix, home):
    study = study_of(STUDY.replace("@", prefix))
    checked, simulated = review(study), simulate(study, 6, "tp", lapse=0.2)
    form = StudyForm("tiny.yaml", study.files)
    settings = PowerSettings(formula="correct ~ 1", phase="g", participants=[6], experiments=3)
    found = {
        "check": [list(map(str, checked.findings)), checked.lengths],
        "plan": phases_of(study),
        "simulation": simulated.table.frame.to_csv(),
        "power": estimate_power(study, settings, simulated, workers=1).points,
        "builder": [
            (section.title, section.summary, x.id, x.label, x.kind, x.value, x.is_first)
            for key, section in form.sections.items()
            for x in form.panel(key).controls
            if not x.id.endswith("-task")
        ],
    }
    for task in ("boundaries", "choice", "yes-no"):
        found[f"fit of {task}"] = str(fit(simulated, ["tp"], task=prefix + task, resamples=0))
    with Lab.open(Settings(home=home, database_url=None, url=None)) as lab:
        launched = launch(lab, study)
        for _ in range(2):
            finish(
                lab,
                join(lab, launched),
                lambda x: right_answer(replace(x, task=x.task.removeprefix(prefix))),
            )
        pilot.take_study(pilot.Directly(lab, launched), study, Simulator(learner_for(study, "tp")))
        for file in ("trials.csv", "participants.csv", "codebook.csv"):
            rows = exported(lab, launched, file, include_simulated=True)
            found[file] = [{k: v for k, v in row.items() if k not in CLOCK} for row in rows]
        shared = shared_zip(lab, studies.SelectedVersions([launched], launched), with_data=True)
        with ZipFile(io.BytesIO(b"".join(shared))) as archive:
            names = ("data/trials.csv", "data/participants.csv", "stimuli/trials.csv")
            found["sharing"] = [archive.namelist(), *map(archive.read, names)]
        made = report(dataset(lab, launched, Inclusion()))
    found["report"] = [
        made.methods,
        [(x.title, table and table.frame.to_csv()) for x, table in made.figures],
    ]
    if prefix:
        # The codebook explains each of a study's plug-in tasks, after the built-in ones.
        [response] = (row for row in found["codebook.csv"] if row["column"] == "response")
        own, added = response["meaning"].split(f" {prefix}", 1)
        assert sorted(added.replace(prefix, "").split()) == sorted(own.split()[2:])
        response["meaning"] = own
    return {step: repr(result).replace(PREFIX, "") for step, result in found.items()}


def test_every_task_gives_the_same_results_under_another_name(tmp_path):
    assert set(re.findall(r"@([\w-]+)", STUDY)) == set(BUILT_IN)
    original = whole_loop("", tmp_path / "original")
    with ExitStack() as stack:
        for name in BUILT_IN:
            about = {"__module__": __name__, "__doc__": TASKS[name].__doc__}
            stack.enter_context(TASKS.adding(PREFIX + name, type("Renamed", (TASKS[name],), about)))
        renamed = whole_loop(PREFIX, tmp_path / "renamed")
    assert [step for step in original if renamed[step] != original[step]] == []


def test_no_code_outside_the_tasks_imports_one_or_compares_a_task_with_a_name():
    package, found = Path(bidaku.__file__).parent, []
    classes = {target.partition(":")[2] for target in BUILT_IN.values()}
    for file in (x for x in package.rglob("*.py") if x.parent != package / "tasks/builtin"):
        text = file.read_text("utf-8")
        is_suspect = re.search(r"tasks.builtin|task\W*\s(==|!=|in|not in)\s", text)
        for node in ast.walk(ast.parse(text)) if is_suspect else ():
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("bidaku.tasks"):
                found += [f"{file}:{node.lineno}" for x in node.names if x.name in classes]
            elif isinstance(node, ast.Compare) and re.search(r"task\W*$", ast.unparse(node.left)):
                names = (x.value for x in ast.walk(node) if isinstance(x, ast.Constant))
                found += [f"{file}:{node.lineno}" for name in names if name in BUILT_IN]
    assert found == []

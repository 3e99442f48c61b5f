"""Every documented function on a usual input and a larger one: python -m benchmarks.functions

Each row is one call's CPU time in a warm process with one worker, after the same call on a third
input. `--only TEXT` keeps the rows whose call has that text.
"""

import argparse
import ast
import contextlib
import itertools
import random
import tempfile
import time
import tracemalloc
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

import bidaku
from benchmarks.commands import write_inputs
from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.app import jobs
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.operations.job_handlers import perform
from bidaku.app.participants.pilot import Directly, simulate
from bidaku.app.settings import Settings
from bidaku.app.web import create_app
from bidaku.models import LEARNERS
from bidaku.study import Study
from tests.support.dashboard import Experimenter

MODULES = {
    "analysis.corpora": "Text compare",
    "analysis.fitting": "fit",
    "analysis.layout": "Layout",
    "analysis.mixed": "glmm parse_formula",
    "analysis.power": "PowerSettings estimate_power",
    "analysis.report": "report",
    "analysis.simulation": "simulated_rows",
    "analysis.study_table": "simulated_table",
    "analysis.trial_files": "read_dataset",
    "language.corpus_files": "read_corpus segmented_text",
    "language.scores": "corpus_scores error_classes",
    "models": "learner_named",
    "models.morphophonology.induction": "learn",
    "models.morphophonology.problem": "Given read_problem",
    "models.phonotactics": "train_maxent train_mgl train_ngram train_stage",
    "stimuli.speech": "Voice check_speakable speak",
    "study": "check_study draw_materials draw_plan load_study review",
    "tables": "read_table",
}
INPUTS = {
    "study": "load_study('study/study.yaml')",
    "cell": "study.cells[0]",
    "materials": "draw_materials(cell, 1)",
    "table": "simulated_table(study, people)",
    "answers": "pd.read_csv('answers.csv')",
    "formula": "'y ~ x + (x | subject) + (1 | item)'",
    "model": "glmm(answers, formula)",
    "layout": "Layout({'participant': 'subject', 'correct': 'y'}, task='choice')",
    "dataset": "read_dataset('answers.csv', layout)",
    "planned": "PowerSettings.read(dict(effects='intercept=0.3', participants='20', "
    "experiments=people))",
    "corpus": "read_corpus('zipfian.txt')",
    "ends": "learner_named('tp-batch').learn(corpus).ends",
    "words": "Path('list.csv').read_text().split()[1:]",
    "situations": "situations_of(words)",
    "pairs": "[(f'{n % 25}-{n // 25}', word) for n, word in enumerate(words[::10])]",
    "chains": "load_study('chains/chains.yaml')",
    "passed_on": "bidaku.simulate(chains, people)",
    "site": "Dashboard(Path('home').absolute(), chains, people)",
    "problem": "read_problem(Given.file('paradigm.txt'), settings={'workers': 1})",
}
FAMILIES = {"gaussian": "rt", "gamma": "rt", "ordinal": "rating", "poisson": "rating"}
JUDGES = ("ngram", "mgl", "maxent", "stage")
INPUTS |= {name: f"train_{name}(words)" for name in JUDGES}
CALLS = [
    "read_table('answers.csv')",
    INPUTS["study"],
    "check_study(study)",
    "review(study)",
    INPUTS["materials"],
    "[draw_plan(cell, materials, n) for n in range(people)]",
    "check_speakable(sentence, Voice())",
    "speak(sentence, Voice()).wav()",
    "simulated_rows(study, people)",
    INPUTS["table"],
    INPUTS["dataset"],
    "report(dataset).files()",
    "parse_formula(formula)",
    INPUTS["model"],
    *(
        f"glmm(answers, formula.replace('y', '{outcome}'), family='{family}')"
        for family, outcome in FAMILIES.items()
    ),
    "model.wald_tests()",
    "model.likelihood_ratio_tests('sequential')",
    "model.simulate(seed=1)",
    "model.files()",
    "fit(table, workers=1)",
    "estimate_power(study, planned, workers=1)",
    INPUTS["corpus"],
    *(f"learner_named('{name}').learn(corpus)" for name, each in LEARNERS.items() if each.segments),
    "segmented_text(corpus, ends)",
    "corpus_scores(corpus, ends)",
    "error_classes(corpus, ends)",
    "compare([Text('a', corpus)], {'learners': ['puddle', 'dibs']}, workers=1).files()",
    *(INPUTS[name] for name in JUDGES),
    *(f"[{name}.score(word) for word in words]" for name in JUDGES),
    INPUTS["problem"],
    "learn(problem)",
    "bidaku.list_trials(study)",
    "[bidaku.score_production(*each) for each in zip(words, words[1:])]",
    *(
        f"learner_named('{name}').train_on_situations(situations).state"
        for name, each in LEARNERS.items()
        if each.associates
    ),
    *(
        f"learner_named('{name}').train_on_pairs(pairs).produce('3-99')"
        for name in ("regularizer", "generalizer")
    ),
    "learner_named('tp').read(corpus, {'decay': 0.01, 'attention': 0.9})",
    "bidaku.effects(['tp'], participants=people, workers=1)",
    INPUTS["passed_on"],
    "report(passed_on).files()",
    *(f"site.job('{kind}')" for kind in ("charts", "report")),
    *(f"site.page('{path}')" for path in ("chains", "chains/1", "coding", "pay")),
]


Scope = dict[str, Any]


class Dashboard:
    """A study with simulated participants, as an experimenter who is logged in has it."""

    def __init__(self, home: Path, study: Study, people: int) -> None:
        self.lab = Lab.open(Settings(home=home, database_url=None))
        self.launched = launch(self.lab, study)
        simulator = Simulator(learner_for(study, None))
        simulate(Directly(self.lab, self.launched), study, simulator, people, lambda *_: None)
        self.experimenter = Experimenter(create_app(self.lab), "admin", is_admin=True)

    def page(self, path: str) -> bytes:
        address = f"/studies/{self.launched.study.name}/{path}"
        reply = self.experimenter.get(address)
        assert reply.status_code == 200, address
        return reply.data

    def job(self, kind: str) -> None:
        who = {"kind": "simulated"}
        perform(self.lab, jobs.submit(self.lab, kind, kind, who, study_id=self.launched.id))
        with self.lab.database.read() as connection:
            assert jobs.of_topic(self.lab, connection, kind)[0].state == "done"


def situations_of(words: list[str]) -> list[tuple[list[str], list[str]]]:
    """As many as there are words, each with four of a tenth of them, and their referents."""
    rng = random.Random(0)
    heard = (rng.sample(words[::10], 4) for _ in words)
    return [(some, [word.upper() for word in some]) for some in heard]


def make_inputs(call: str, scope: Scope) -> None:
    for node in ast.walk(ast.parse(call)):
        if isinstance(node, ast.Name) and node.id in INPUTS and node.id not in scope:
            make_inputs(INPUTS[node.id], scope)
            scope[node.id] = eval(INPUTS[node.id], scope)


def zipfian_corpus(size: int) -> str:
    """Its vocabulary grows with it, as that of a repeated text would not."""
    rng = random.Random(size)
    syllables = ["".join(each) for each in itertools.product("ptkbdgsmnl", "aiu", ["", "n", "s"])]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(500 * size)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lines = (
        rng.choices(words, cum_weights=weights, k=rng.randint(1, 6)) for _ in range(1500 * size)
    )
    return "\n".join(map(" ".join, lines))


def prepare(folder: Path, size: int) -> Scope:
    folder.mkdir()
    (folder / "zipfian.txt").write_text(zipfian_corpus(size), "utf-8")
    scope = write_inputs(folder, size) | {"pd": pd, "Path": Path, "bidaku": bidaku}
    scope |= {"Dashboard": Dashboard, "situations_of": situations_of}
    for module, names in MODULES.items():
        scope |= {name: resolve_name(f"bidaku.{module}:{name}") for name in names.split()}
    return scope


def seconds(call: str, scope: Scope) -> float:
    start = time.process_time()
    eval(call, scope)
    return time.process_time() - start


def megabytes(call: str, scope: Scope) -> float:
    tracemalloc.start()
    eval(call, scope)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--times", type=int, default=10, help="How much larger.")
    parser.add_argument("--memory", action="store_true", help="Trace it, which is much slower.")
    given = parser.parse_args()
    measure, unit = (megabytes, "MB") if given.memory else (seconds, "s")
    with tempfile.TemporaryDirectory() as top:
        sizes = {Path(top, "warm"): 2, Path(top, "usual"): 1, Path(top, "large"): given.times}
        scopes = {folder: prepare(folder, size) for folder, size in sizes.items()}
        print(f"| call | usual, {unit} | {given.times} times, {unit} |\n| --- | --- | --- |")
        for call in CALLS:
            if given.only and not any(text in call for text in given.only):
                continue
            figures = []
            for folder, scope in scopes.items():
                with contextlib.chdir(folder):
                    make_inputs(call, scope)
                    figures.append((measure if figures else seconds)(call, scope))
            print(f"| `{call}` | {figures[1]:.3f} | {figures[2]:.3f} |", flush=True)


if __name__ == "__main__":
    main()

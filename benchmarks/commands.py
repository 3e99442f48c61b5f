"""Every command on a usual input and on ten times that: python -m benchmarks.commands

Each row is the whole command's CPU time and peak memory. Its first call has an empty cache of
compiled code, as after a fresh install, or with `--precompiled` the usual call is the first, after
a server's first minute. `--only TEXT` keeps the rows whose command has that text.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from bidaku.app.operations.precompiling import precompile
from bidaku.language.corpus_files import corpus_bytes

COMMANDS = """
--help
new mine{run} --from demo
schema
items list.csv
say '{sentence}' --out said.wav
check study
stimuli study --out stimuli{run}
launch study
simulate study --participants {people}
export study --out data --include-simulated
analyze study --out report --include-simulated
preregister study --out plan
fit study --out fit --include-simulated
share study --out shared{run}.zip
power study --effect intercept=0.3 --participants 20 --experiments {people}
glmm answers.csv --formula 'y ~ x + (x | subject) + (1 | item)'
glmm answers.csv --formula 'rt ~ x + (x | subject) + (1 | item)' --family gaussian --means x
glmm answers.csv --formula 'rt ~ x + (x | subject) + (1 | item)' --family gamma
glmm answers.csv --formula 'rating ~ x + (x | subject) + (1 | item)' --family ordinal
glmm answers.csv --formula 'rating ~ x + (x | subject) + (1 | item)' --family poisson
check chains
launch chains
simulate chains
export chains --out passed --include-simulated
analyze chains --out generations --include-simulated
agreement chains
effects --learner tp --participants {people} --out effects
backup backup{run}.tar
segment tp corpus.txt
segment parser corpus.txt
segment particle-filter corpus.txt
segment tracx corpus.txt
segment srn corpus.txt
segment hebbian corpus.txt
segment baseline corpus.txt
segment tp-batch corpus.txt
segment dibs corpus.txt
segment puddle corpus.txt
segment unigram-gibbs corpus.txt
segment bigram-gibbs corpus.txt
segment adaptor-grammar corpus.txt
segment stage corpus.txt --unit phone --set unknown=keep
score corpus.txt corpus.txt
compare corpus.txt --out compared{run}
judge ngram list.csv list.csv
judge mgl list.csv list.csv
judge maxent list.csv list.csv
judge stage list.csv list.csv
induce paradigm.txt
"""
STUDY = """
title: Timing
contact: lab@example.org
factors: {{order: [fixed, free]}}
participants_per_cell: {people}
language:
  words: {{lengths: [2, 2, 2, 3, 3, 3, 3, 4], variants: {size}}}
  slots: {{by: order, fixed: [2, 2, 2, 2], free: any}}
phases:
  - {{name: consent, task: consent, text: Do you agree?}}
  - {{name: segment, task: boundaries, items: {{sentences: 16}}}}
analyses:
  - {{name: all, phase: segment, rows: tokens, formula: correct ~ order + (1 | participant)}}
"""
CHAINS = """
title: Chains
contact: lab@example.org
language:
  words: {{lengths: [2, 2, 2, 3, 3, 3, 4, 4, 4]}}
items:
  rows: [{{shape: [1, 2, 3], number: [1, 2, 3]}}]
  labels: language
  columns: {{meaning: "{{shape}}-{{number}}", picture: "{{number}} * shape-{{shape}}"}}
chains: {{count: {chains}, generations: 10, from: test, sample: 6}}
phases:
  - {{name: consent, task: consent, text: Do you agree?}}
  - {{name: training, task: listen, play: none, show: [picture, label], order: {{repeats: 3}}}}
  - {{name: test, task: typed, play: none, show: picture, key: label, alphabet: a-z}}
coding:
  - {{name: start, phase: test, categories: {{with-b: "b*", other: "*"}}}}
"""


def write_inputs(folder: Path, size: int) -> dict[str, object]:
    rng = Random(size)
    syllables = ["".join(each) for each in itertools.product("ptkbdgsmnl", "aiu")]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(500 * size)]
    stems = [word + rng.choice("bdgptkml") for word in words[: 12 * size]]
    devoiced = str.maketrans("bdg", "ptk")
    paradigm = [x for s in stems for x in (s[:-1] + s[-1].translate(devoiced), s + "a", s + "im")]
    rows = itertools.product(range(40 * size), range(40))
    files = {
        "list.csv": "\n".join(["word", *words]),
        "paradigm.txt": "\n".join(paradigm),
        "corpus.txt": corpus_bytes("nursery").decode() * size,
        "study/study.yaml": STUDY.format(people=20 * size, size=size),
        "chains/chains.yaml": CHAINS.format(chains=4 * size),
        "answers.csv": "subject,item,x,y,rt,rating\n" + "".join(_answer(*x, rng) for x in rows),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return {"people": 40 * size, "sentence": " ".join(["bi.da.ku"] * 4 * size)}


def _answer(subject: int, item: int, rng: Random) -> str:
    ability, luck = subject % 5 / 10, rng.random()
    rt = rng.gammavariate(9, 60 + 50 * ability + item % 7 + 5 * (item % 2))
    rating = 1 + min(int(4 * rng.random() + 3 * ability + item % 3 / 2), 4)
    return f"{subject},{item},{item % 2},{int(luck < 0.3 + ability)},{rt:.0f},{rating}\n"


def name_of(command: str) -> str:
    words = command.split()
    is_named = words[0] in ("segment", "judge") or "chains" in words[:2]
    return " ".join([*words[: 1 + is_named], *re.findall(r"--family \w+", command)])


def measure(command: str, folder: Path, cache: Path) -> tuple[float, float]:
    own = {"BIDAKU_HOME": str(folder / "home"), "NUMBA_CACHE_DIR": str(cache)}
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            f"exec '{sys.executable}' -m bidaku {command}",
            shell=True,
            cwd=folder,
            env=os.environ | own,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"bidaku {command}\n{errors.read().decode()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append")
    parser.add_argument("--precompiled", action="store_true")
    only, is_precompiled = vars(parser.parse_args()).values()
    with tempfile.TemporaryDirectory() as top:
        shared = Path(os.environ.setdefault("NUMBA_CACHE_DIR", f"{top}/cache"))
        if is_precompiled:
            precompile(Path(top))
            print(f"Precompiling took {sum(os.times()[2:4]):.0f} s.\n")
        compiled = set(shared.rglob("*.nbc"))
        runs = [
            (Path(top, name), size) for name, size in [("first", 1), ("usual", 1), ("large", 10)]
        ][is_precompiled:]
        values = []
        for folder, size in runs:
            folder.mkdir()
            values.append(write_inputs(folder, size))
        print("| command | first call, s | usual, s | MB | ten times, s | MB |")
        print("| --- | --- | --- | --- | --- | --- |")
        for number, command in enumerate(COMMANDS.strip().splitlines()):
            if only and not any(text in command for text in only):
                continue
            cache = shared if is_precompiled else Path(top, f"cache{number}")
            costs = [
                measure(command.format(run=number, **given), folder, cache)
                for (folder, _), given in zip(runs, values, strict=True)
            ]
            (first, _), usual, large = costs[0], *costs[-2:]
            cells = [f"{seconds:.2f} | {megabytes:.0f}" for seconds, megabytes in (usual, large)]
            print(f"| `{name_of(command)}` | {first:.2f} | {' | '.join(cells)} |", flush=True)
        if late := sorted(file.name for file in set(shared.rglob("*.nbc")) - compiled):
            sys.exit(f"These were left to compile: {', '.join(late)}")


if __name__ == "__main__":
    main()

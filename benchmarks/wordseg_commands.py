"""Whole commands, ours beside wordseg's, on a corpus repeated several times.

    python -m benchmarks.wordseg_commands WORDSEG_BIN CORPUS [--times 10] [--runs 5]

WORDSEG_BIN is the folder that holds `wordseg-tp`. Both programs are given the same files, in
wordseg's own forms, and must print the same segmentation. Times are CPU seconds.
"""

import argparse
import compileall
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import bidaku
from bidaku.language.corpus_files import read_corpus, segmented_text

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# wordseg's DiBS refuses ASCII punctuation, which br-phono uses for phones.
PLAIN = dict(zip("#%&()*~", "BHJKPVX", strict=True))
COMMANDS = {
    "TP": ("segment tp-batch units.txt", "wordseg-tp -q units.txt"),
    "TP, ours from words": ("segment tp-batch words.txt", "wordseg-tp -q units.txt"),
    "DiBS": ("segment dibs tagged.txt", "wordseg-dibs -q tagged.txt"),
    "PUDDLE": ("segment puddle units.txt --set variant=wordseg", "wordseg-puddle -q units.txt"),
    "scores": ("score segmented.txt words.txt", "wordseg-eval -q segmented.txt words.txt"),
}
# A child's peak memory counts that of the process that started it, so a small one does.
METER = """
import os, subprocess, sys
with open("output.txt", "wb") as output:
    child = subprocess.Popen(sys.argv[1:], stdout=output, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def write_forms(source: str, times: int, folder: Path) -> None:
    corpus = read_corpus(source, {"unit": "phone"})
    alphabet = tuple(PLAIN.get(unit, unit) for unit in corpus.alphabet)
    if len(set(alphabet)) < len(alphabet):
        sys.exit("This corpus already uses a letter that was to stand in for punctuation.")
    corpus = replace(corpus, alphabet=alphabet)
    marked = segmented_text(corpus, corpus.gold, "\t")
    texts = {
        "words": marked.replace("\t", ""),
        "units": marked.replace("\t", " "),
        "tagged": marked.replace(" ", " ;eword ").replace("\n", " ;eword\n").replace("\t", " "),
        "segmented": segmented_text(
            corpus, np.random.default_rng(0).random(len(corpus.units)) < 0.3
        ),
    }
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text * times, "utf-8")


def run(programs: Path, command: str, folder: Path) -> Run:
    program, *arguments = command.split()
    meter = [sys.executable, "-c", METER, programs / program, *arguments]
    seconds, megabytes = subprocess.check_output(
        meter, cwd=folder, env=os.environ | ONE_THREAD
    ).split()
    return Run(float(seconds), float(megabytes), (folder / "output.txt").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordseg", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    given = parser.parse_args()
    # pip does this for an installed package, as it has for wordseg.
    compileall.compile_dir(Path(bidaku.__file__).parent, quiet=1)
    ours, theirs = Path(sys.executable).parent, given.wordseg.resolve()
    print("| command | bidaku | wordseg | ratio | bidaku's memory | same output |")
    print("| --- " * 6 + "|")
    with TemporaryDirectory() as name:
        write_forms(given.corpus, given.times, folder := Path(name))
        for label in given.only:
            command, peer = COMMANDS[label]
            run(ours, f"bidaku {command}", folder)  # The first run may have to compile a kernel.
            pairs = [
                (run(ours, f"bidaku {command}", folder), run(theirs, peer, folder))
                for _ in range(given.runs)
            ]
            fast, slow = (median(run.seconds for run in side) for side in zip(*pairs, strict=True))
            own, other = pairs[0]
            same = "" if label == "scores" else "yes" if own.output == other.output else "NO"
            print(
                f"| {label} | {fast:.2f} s | {slow:.2f} s | {slow / fast:.1f} "
                f"| {own.megabytes:.0f} MB | {same} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

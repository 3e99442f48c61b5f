"""A sweep of each sampler beside the C++ programs, in CPU time, and our scores and memory.

    python -m benchmarks.samplers speed CORPUS... --goldwater PATH --dpseg PATH --ag PATH
    python -m benchmarks.samplers scores CORPUS...

The paths are those of Goldwater's `segment`, and of wordseg's `dpseg` and `ag`, each built already.
A peer's sweep is the difference between a long and a short run, so its start-up is not charged to
it. Ours is a whole run, once compiled, over its sweeps.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from bidaku.language.corpus import Corpus
from bidaku.language.corpus_files import read_corpus
from bidaku.models import learner_named

SCORED = [
    ("unigram-gibbs", "sweeps=2000"),
    ("unigram-gibbs", "sweeps=20000"),
    ("bigram-gibbs", "sweeps=2000"),
    ("bigram-gibbs", "sweeps=20000"),
    ("adaptor-grammar", "grammar=words"),
    ("adaptor-grammar", "grammar=collocations"),
    ("particle-filter", "model=unigram alpha0=20"),
    ("particle-filter", "model=unigram alpha0=20 particles=1 rejuvenation=100"),
    ("particle-filter", "alpha0=3000 alpha1=100 p_word_end=0.2"),
    ("particle-filter", "alpha0=3000 alpha1=100 p_word_end=0.2 particles=1 rejuvenation=100"),
]
BIDAKU = [sys.executable, "-m", "bidaku"]


def run(command: Sequence[object], given: Path, output: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with given.open() as stdin, output.open("w") as stdout:
        child = subprocess.Popen(
            list(map(str, command)), stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def peer_sweep(command: Callable[[int], Sequence[object]], given: Path, few: int) -> float:
    short, long = (run(command(n), given, given.with_suffix(".out"))[0] for n in (few, 3 * few))
    return (long - short) / (2 * few)


def our_sweep(name: str, corpus: Corpus, sweeps: int, **settings: object) -> float:
    learner = learner_named(name)
    learner.learn(corpus, {**settings, "sweeps": 1})
    start = time.process_time()
    learner.learn(corpus, {**settings, "sweeps": sweeps})
    return (time.process_time() - start) / sweeps


def write_inputs(corpus: Corpus, folder: Path) -> tuple[Path, Path, Path]:
    """Words with a byte for each phone, phones with spaces, and wordseg's Colloc0 grammar."""
    letters = [chr(48 + index) for index in range(len(corpus.alphabet))]
    coded = Corpus(corpus.units, corpus.offsets, tuple(letters), corpus.probes)
    lines = [coded.segmentation(index, corpus.gold) for index in range(len(corpus))]
    words, phones, grammar = (folder / name for name in ("words.txt", "phones.txt", "grammar.txt"))
    words.write_text("".join(f"{str(line).replace('.', '')}\n" for line in lines))
    phones.write_text("".join(f"{' '.join(line.units)}\n" for line in lines))
    rules = [
        *("1 1 Sentence --> Words", "1 1 Words --> Word", "1 1 Words --> Word Words"),
        *("Word --> Phones", "1 1 Phones --> Phone", "1 1 Phones --> Phone Phones"),
        *(f"1 1 Phone --> {letter}" for letter in letters),
    ]
    grammar.write_text("\n".join(rules) + "\n")
    return words, phones, grammar


def speed(path: Path, peers: argparse.Namespace, folder: Path) -> None:
    corpus = read_corpus(path)
    words, phones, grammar = write_inputs(corpus, folder)
    sampled = shlex.split("-E -a 0.1 -b 1000 -e 1 -f 1 -g 100 -h 0.01 -P -x 1000000 -c Word")
    dpseg = [peers.dpseg, "--ngram", 2, "--hypersamp-ratio", 0, "--b1", 3000, "--b2", 100]
    unigram, bigram = (our_sweep(f"{x}-gibbs", corpus, 500) for x in ("unigram", "bigram"))
    adaptor = our_sweep("adaptor-grammar", corpus, 100, grammar="words", runs=1)
    rows = [
        ("unigram, Goldwater", unigram, 12, lambda n: [peers.goldwater, "-i", n, words], words, 50),
        (
            "bigram, Goldwater",
            bigram,
            20,
            lambda n: [peers.goldwater, "-u", "t", "-i", n, words],
            words,
            10,
        ),
        ("bigram, wordseg", bigram, 8, lambda n: [*dpseg, "-i", n, "-o", folder / "o"], words, 10),
        (
            "adaptor, wordseg",
            adaptor,
            30,
            lambda n: [peers.ag, grammar, *sampled, "-n", n],
            phones,
            3,
        ),
    ]
    print(f"{path.name:28}   ours ms   peer ms  ratio  target")
    for label, ours, target, command, given, few in rows:
        peer = peer_sweep(command, given, few)
        print(f"{label:28}{ours * 1e3:10.2f}{peer * 1e3:10.1f}{peer / ours:7.0f}{target:8}")


def scores(path: Path, folder: Path) -> None:
    print(f"{path.name}\n| learner | settings | token F | boundary F | lexicon F | seconds | MB |")
    segmented = folder / "segmented.txt"
    for name, settings in SCORED:
        options = [part for setting in settings.split() for part in ("--set", setting)]
        seconds, megabytes = run([*BIDAKU, "segment", name, path, *options], path, segmented)
        found = json.loads(subprocess.check_output([*BIDAKU, "score", segmented, path, "--json"]))
        fs = " | ".join(f"{100 * found[x]['f']:.1f}" for x in ("token", "boundary", "lexicon"))
        print(f"| `{name}` | `{settings}` | {fs} | {seconds:.0f} | {megabytes:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "scores"])
    parser.add_argument("corpora", type=Path, nargs="+")
    for peer in ("goldwater", "dpseg", "ag"):
        parser.add_argument(f"--{peer}", type=Path, required="speed" in sys.argv)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for path in arguments.corpora:
            if arguments.what == "speed":
                speed(path, arguments, Path(folder))
            else:
                scores(path, Path(folder))


if __name__ == "__main__":
    main()

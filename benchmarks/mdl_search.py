"""How often, and how soon, the MDL search matches or beats the grammar that made its words.

Run from the repository's root, as one of:

    python -m benchmarks.mdl_search published FOLDER   # a folder for each corpus; 10 seeds of each
    python -m benchmarks.mdl_search random             # 100 random grammars
    python -m benchmarks.mdl_search random --count 10 --scale 10

A run has 120 CPU seconds in one process, which holds on a busy machine. With --wall it has 60
seconds on two cores instead. It ends on reaching the target, unless --to-the-end is given.
"""

import signal
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bidaku.models.morphophonology.grammar import Grammar
from bidaku.models.morphophonology.objective import Bits, description_length, word_list_grammar
from bidaku.models.morphophonology.search import induce
from bidaku.models.morphophonology.search.warm_up import warm_up
from tests.models.morphophonology.problems import Problem, published_problem
from tests.models.morphophonology.random_grammars import random_problem

FIRST_FRESH_SEED = 20_000
"""The search was developed on the random grammars below this."""


class Run(NamedTuple):
    reached: float | None
    """Seconds until its total was no greater than the target's."""
    ended: float
    excess: float
    stopped: str
    is_trivial: bool
    """Whether the plain word list already matches the target."""


def run(problem: Problem, seed: int, options: Namespace) -> Run:
    _, words, features, settings, grammar = problem
    target = description_length(grammar, words, features, settings).total
    listed = description_length(word_list_grammar(words), words, features, settings).total
    clock = time.monotonic if options.wall else time.process_time
    limits = {"workers": 2, "time_limit": 60} if options.wall else {"workers": 1, "time_limit": 9e3}
    start, reached = clock(), []

    def on_best(grammar: Grammar, bits: Bits, seconds: float) -> None:
        if bits.total <= target + 0.01:
            reached.append(clock() - start)
            if not options.to_the_end:
                raise KeyboardInterrupt

    signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, 0 if options.wall else options.cpu_seconds)
    found = induce(words, features, settings.model_copy(update=limits), seed, on_best)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return Run(
        min(reached, default=None),
        clock() - start,
        found.bits.total - target,
        found.stopped,
        listed <= target + 0.01,
    )


def report(name: str, runs: list[Run], options: Namespace) -> None:
    times = [each.reached for each in runs if each.reached is not None]
    line = f"{name:48} {len(times)}/{len(runs)}"
    if times:
        line += f"  reached in {median(times):.2f} s (at most {max(times):.2f})"
    if options.to_the_end or not times:
        line += f"  ended after {median(each.ended for each in runs):.1f} s"
        line += f"  {median(each.excess for each in runs):+.2f} bits"
        line += f"  {sum(each.stopped == 'converged' for each in runs)} converged"
    print(line, flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("problems", choices=["published", "random"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--count", type=int, help="seeds of each corpus, or random grammars")
    parser.add_argument("--first", type=int, default=FIRST_FRESH_SEED)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the number of stems")
    parser.add_argument("--cpu-seconds", type=float, default=120)
    parser.add_argument("--wall", action="store_true")
    parser.add_argument("--to-the-end", action="store_true")
    options = parser.parse_args()
    if options.problems == "published" and not options.folder:
        parser.error("give the folder of corpora")
    # Compiling is not part of any run's time.
    warm_up()
    runs = []
    if options.problems == "published":
        seeds = range(options.first, options.first + (options.count or 10))
        for words in sorted(options.folder.glob("*/words.txt")):
            problem = published_problem(words.parent)
            runs += [run(problem, seed, options) for seed in seeds]
            report(problem.name, runs[-len(seeds) :], options)
    else:
        for seed in range(options.first, options.first + (options.count or 100)):
            problem = random_problem(seed, options.scale)
            runs.append(run(problem, seed, options))
            report(f"{problem.name}, {len(problem.words)} words", runs[-1:], options)
    report("all", runs, options)
    if hard := [each for each in runs if not each.is_trivial]:
        report("where the target beats the word list", hard, options)


if __name__ == "__main__":
    main()

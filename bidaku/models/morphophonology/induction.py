"""The two things that the command and the dashboard do: learn a grammar, or score the user's."""

from collections.abc import Callable, Sequence

from bidaku.models.morphophonology.findings import (
    Findings,
    about_grammar,
    about_problem,
    about_words,
    sketch,
)
from bidaku.models.morphophonology.grammar import Grammar
from bidaku.models.morphophonology.objective import Bits
from bidaku.models.morphophonology.problem import Problem

OnSketch = Callable[[Findings], None]
"""Told of each better grammar, with the `seconds` that it took to find."""


def learn(
    problem: Problem, seed: int = 0, asked: Sequence[str] = (), on_sketch: OnSketch | None = None
) -> Findings:
    """The best grammar found, with derivations of the `asked` words."""
    from bidaku.models.morphophonology.search import induce

    def on_best(grammar: Grammar, bits: Bits, seconds: float) -> None:
        if on_sketch:
            on_sketch(sketch(problem, grammar, bits) | {"seconds": seconds})

    found = induce(problem.words, problem.features, problem.settings, seed, on_best)
    return {
        "name": "learned grammar",
        **about_grammar(problem, found.grammar),
        "asked": about_words(problem, found.grammar, asked),
        "ties": [sketch(problem, tie, found.bits)["grammar"] for tie in found.ties],
        **about_problem(problem),
        "stopped": found.stopped,
        "seconds": found.seconds,
        "seed": seed,
    }


def score(problem: Problem, asked: Sequence[str] = ()) -> Findings:
    """About the first of the problem's grammars, with the rest under `others`."""
    first, *others = (
        {"name": name, **about_grammar(problem, own), "asked": about_words(problem, own, asked)}
        for name, own in problem.grammars
    )
    return {**first, "others": others, **about_problem(problem)}

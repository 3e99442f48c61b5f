"""The two things that the command and the dashboard do: learn a grammar, or score the user's."""

from collections.abc import Sequence

from bidaku.errors import prefixed
from bidaku.models.morphophonology.findings import (
    Findings,
    about_grammar,
    about_problem,
    about_words,
    outline,
)
from bidaku.models.morphophonology.grammar import Grammar
from bidaku.models.morphophonology.problem import Problem
from bidaku.models.morphophonology.search import OnBest, induce
from bidaku.models.morphophonology.tie_breaking import narrowest_first

LEARNED = "learned grammar"


def learn(
    problem: Problem, seed: int = 0, asked: Sequence[str] = (), on_best: OnBest | None = None
) -> Findings:
    """Return the findings about the best grammar found, with derivations of the `asked` words."""
    found = induce(problem.words, problem.features, problem.settings, seed, on_best)
    best, *ties = narrowest_first([found.grammar, *found.ties], problem)
    findings = score(problem, asked, best)
    others = dict.fromkeys(outline(problem, tie, found.bits)["grammar"] for tie in ties)
    return findings | {
        "ties": [text for text in others if text != findings["grammar"]],
        "stopped": found.stopped,
        "seconds": found.seconds,
        "seed": seed,
    }


def score(problem: Problem, asked: Sequence[str] = (), learned: Grammar | None = None) -> Findings:
    """Describe `learned`, or else the problem's first grammar, with the rest under `others`."""
    named = [(LEARNED, learned), *problem.grammars] if learned else problem.grammars
    first, *others = (_about(problem, name, grammar, asked) for name, grammar in named)
    return {**first, "others": others, **about_problem(problem)}


def _about(problem: Problem, name: str, grammar: Grammar, asked: Sequence[str]) -> Findings:
    with prefixed(name):
        found = about_grammar(problem, grammar)
    return {"name": name, **found, "asked": about_words(problem, grammar, asked)}

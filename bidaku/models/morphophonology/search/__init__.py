"""The search for the grammar with the shortest description."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import monotonic
from typing import Literal

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.models.morphophonology.grammar import Form, Grammar
from bidaku.models.morphophonology.objective import Bits, description_length, word_list_grammar
from bidaku.models.morphophonology.settings import MdlSettings

OnBest = Callable[[Grammar, Bits, float], None]
"""Told of each better grammar, its bits, and the seconds since the search began."""
Stop = Literal["converged", "time limit", "interrupted"]


@dataclass(frozen=True)
class Induced:
    grammar: Grammar
    bits: Bits
    ties: tuple[Grammar, ...]
    """Other grammars that the search met with the same total."""
    stopped: Stop
    seconds: float


def induce(
    words: Iterable[Form],
    features: Features,
    settings: MdlSettings,
    seed: int = 0,
    on_best: OnBest | None = None,
) -> Induced:
    """The best grammar found for these tokens. `on_best` is called on the caller's thread."""
    began, tokens = monotonic(), list(words)
    if not tokens:
        raise UserError("There are no words to learn from.")
    grammar = word_list_grammar(tokens)
    bits = description_length(grammar, tokens, features, settings)
    if on_best:
        on_best(grammar, bits, monotonic() - began)
    return Induced(grammar, bits, (), "converged", monotonic() - began)

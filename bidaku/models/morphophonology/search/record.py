"""The best grammar so far. Only the objective itself is trusted to say which that is."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from time import monotonic

from bidaku.language.features import Features
from bidaku.models.morphophonology.grammar import Form, Grammar
from bidaku.models.morphophonology.objective import Bits, description_length, word_list_grammar
from bidaku.models.morphophonology.settings import MdlSettings

OnBest = Callable[[Grammar, Bits, float], None]
"""Told of each better grammar, its bits, and the seconds since the search began."""
SAME_BITS = 1e-4
_MOST_TIES = 10


class Record:
    def __init__(
        self,
        tokens: Collection[Form],
        features: Features,
        settings: MdlSettings,
        on_best: OnBest | None,
    ) -> None:
        self.began = monotonic()
        self.tokens, self.features, self.settings = tokens, features, settings
        self._on_best = on_best
        grammar = word_list_grammar(tokens)
        # One value, so that an interruption never finds it half changed.
        self.best = (
            grammar,
            description_length(grammar, tokens, features, settings),
            list[Grammar](),
        )
        self._met = {grammar}

    @property
    def total(self) -> float:
        return self.best[1].total

    @property
    def seconds(self) -> float:
        return monotonic() - self.began

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        seconds = self.seconds
        try:
            yield
        finally:
            self.began = monotonic() - seconds

    def offer(self, grammar: Grammar) -> None:
        if grammar in self._met:
            return
        self._met.add(grammar)
        bits = description_length(grammar, self.tokens, self.features, self.settings)
        if bits.total < self.total - SAME_BITS:
            self.best = grammar, bits, []
            self.announce()
        elif bits.total < self.total + SAME_BITS and len(ties := self.best[2]) < _MOST_TIES:
            ties.append(grammar)

    def announce(self) -> None:
        if self._on_best:
            self._on_best(self.best[0], self.best[1], self.seconds)

"""The search for the grammar with the shortest description, whose length `objective` defines.

It is a local search of our own, in place of the genetic algorithm of Rasin et al. (2021). From the
outside in:

    restarts       plans and runs local searches until more are unlikely to help
    local_search   perturbs a hypothesis, anneals it, and keeps it if it is no worse
    annealing/     simulated annealing of rules, morphemes and parses together
    lexicon/       the best morphemes for given rules, the perturbations, and the state graph
    encoding/      words, rules and hypotheses as integers, and compiled derivations

These estimate totals. `best_grammar` scores each candidate by the objective before it is reported.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.bundles import written
from bidaku.models.morphophonology.grammar import Form, Grammar
from bidaku.models.morphophonology.objective import Bits
from bidaku.models.morphophonology.search.best_grammar import BestGrammar, OnBest
from bidaku.models.morphophonology.settings import MdlSettings

__all__ = ["InducedGrammar", "OnBest", "Stop", "induce"]

Stop = Literal["converged", "time limit", "work limit", "interrupted"]
MOST_SEGMENTS = 250
MOST_WORDS = 10_000
LONGEST_WORD = 60


@dataclass(frozen=True)
class InducedGrammar:
    grammar: Grammar
    bits: Bits
    ties: tuple[Grammar, ...]
    """Up to ten other grammars that the search found with the same total."""
    stopped: Stop
    seconds: float

    def __repr__(self) -> str:
        data, lexicon, rules, total = self.bits
        return (
            f"{self.grammar!r}\n"
            f"{total:.2f} bits (unweighted: lexicon {lexicon:.2f}, "
            f"rules {rules:.2f}, data {data:.2f})\n"
            f"Stopped after {self.seconds:.1f} s: {self.stopped}. Ties: {len(self.ties)}."
        )


def induce(
    words: Iterable[Form],
    features: Features,
    settings: MdlSettings,
    seed: int = 0,
    on_best: OnBest | None = None,
) -> InducedGrammar:
    """Return the best grammar found for these tokens. Unless time ran out, the seed decides it.

    `on_best` is called on the caller's thread, first with the word list. It can end the search by
    raising `KeyboardInterrupt`.
    """
    tokens = Counter(words)
    _require_searchable(set(tokens), features)
    if settings.max_rules:
        _require_writable(features)
    best = BestGrammar(tokens, features, settings, on_best)
    stopped: Stop
    try:
        best.announce()
        with best.clock_stopped():
            # Imported here, because they load numba.
            from bidaku.models.morphophonology.search.restarts import search
            from bidaku.models.morphophonology.search.warm_up import warm_up

            warm_up()
        stopped = "converged" if search(best, seed) else "work limit"
    except TimeoutError:
        stopped = "time limit"
    except KeyboardInterrupt:
        stopped = "interrupted"
    grammar, bits, ties = best.current
    return InducedGrammar(grammar, bits, tuple(ties), stopped, best.seconds)


def _require_searchable(words: set[Form], features: Features) -> None:
    if not words:
        raise UserError("There are no words to learn from.")
    if len(words) > MOST_WORDS:
        raise UserError(
            f"There are {len(words):,} different words, and the limit is {MOST_WORDS:,}. "
            "Give the paradigms of fewer stems."
        )
    if len(longest := max(words, key=len)) > LONGEST_WORD:
        raise UserError(
            f"“{''.join(longest[:20])}…” has {len(longest)} segments, and the limit is "
            f"{LONGEST_WORD}. Give single words."
        )
    if len(features.rows) > MOST_SEGMENTS:
        raise UserError(
            f"The feature table has {len(features.rows):,} segments, and the limit is "
            f"{MOST_SEGMENTS}. Keep only those of the language."
        )


def _require_writable(features: Features) -> None:
    for name, value in sorted({pair for row in features.rows.values() for pair in row.items()}):
        try:
            bundle = written([(name, value)])
            Rule.parse(f"0 -> {bundle} / _ {bundle}", features)
        except UserError:
            raise UserError(
                f"The value “{value}” of the feature `{name}` cannot be written in a rule. "
                "Make each one word, with no commas, slashes or brackets."
            ) from None

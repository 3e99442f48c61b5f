"""The beta-binomial learner of Reali & Griffiths (2009), for any number of variants.

K variants have probabilities θ ~ Dirichlet(α/K, …, α/K). After n_k uses of each, the posterior is
Dirichlet(α/K + n_k). The learner settles on one θ, and draws each production from that.

A variant is a whole word for one meaning, or a pattern that phrases share: `{2} {1}` is the word
for the second feature and then the word for the first, and `{1} zef` has a particle.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations
from typing import Literal

import numpy as np
from pydantic import Field
from rapidfuzz.distance import Levenshtein

from bidaku.language.learner_input import Matching, Meaning, Naming, Use
from bidaku.models.learner import Learner
from bidaku.models.producer import any_best, made_up
from bidaku.models.reading import Columns, by_column
from bidaku.options import Options

Feature = tuple[int, str]
"""A position in a meaning, and the value there."""
Pattern = tuple[int | str, ...]
"""Each word of a form: the position of the feature that it names, or else the word itself."""
Context = tuple[str | None, ...]
"""A meaning, with None for each feature that has a word of its own."""

_MOST_REORDERED = 3


class RegularizerSettings(Options):
    alpha: float = Field(0.2, ge=0.001, le=1000)
    """The prior's total weight. With two variants it is Beta(α/2, α/2): below 2 it favours regular
    languages, at 2 it is flat, and above 2 it favours even use."""
    hypothesis: Literal["sample", "maximum"] = "sample"
    """Whether it draws the variants' probabilities from the posterior, or takes its mode."""
    memory: int | None = Field(None, ge=1)
    """How many of the latest uses it remembers, for each word or construction. By default, all."""


class Regularizer:
    def __init__(self, settings: RegularizerSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.uses: list[tuple[Meaning, tuple[str, ...]]] = []
        self.companions: dict[Feature, list[str]] = {}
        """The words that came every time that the feature did."""
        self.frequencies: Counter[Feature | str] = Counter()
        self.has_phrases = False
        self.lexicon: dict[Feature, str] = {}
        self.heard: defaultdict[Context, list[Pattern]] = defaultdict(list)
        self.sorted_uses = 0
        self.hypotheses: defaultdict[Context, dict[tuple[Pattern, ...], list[float]]]
        self.hypotheses = defaultdict(dict)
        self.coined: dict[Meaning, str] = {}

    def observe(self, use: Use) -> None:
        meaning, words = use.meaning, tuple(use.form.split())
        self.uses.append((meaning, words))
        self.has_phrases |= len(words) > 1
        self.frequencies.update([*enumerate(meaning), *set(words)])
        for feature in enumerate(meaning):
            self.companions[feature] = [
                x for x in self.companions.get(feature, words) if x in words
            ]

    def name(self, naming: Naming) -> str:
        self._sort_uses()
        context = self._context(meaning := naming.meaning)
        if naming.options:
            forms = {self._pattern(meaning, tuple(x.split())): x for x in naming.options}
        else:
            forms = {each: self._filled(each, meaning) for each in self._variants(context)}
        if not forms:
            return self.coined.setdefault(meaning, made_up(naming.alphabet, self.rng))
        # Options come in any order, and must still get the same θ.
        variants = tuple(sorted(forms, key=repr))
        if variants not in (settled := self.hypotheses[context]):
            counts = self._counts(context)
            settled[variants] = self._hypothesis([counts[each] for each in variants])
        left = self.rng.random()
        for variant, probability in zip(variants, settled[variants], strict=True):
            if (left := left - probability) < 0:
                return forms[variant]
        return forms[variants[-1]]

    def match(self, matching: Matching) -> int:
        """Pick the meaning that most often had this form, or else the nearest form."""
        self._sort_uses()

        def fit(meaning: Meaning) -> float:
            counts = self._counts(self._context(meaning))
            forms = {self._filled(each, meaning): n / counts.total() for each, n in counts.items()}
            if not forms and meaning in self.coined:
                forms = {self.coined[meaning]: 1}
            nearest = (-Levenshtein.normalized_distance(matching.form, each) for each in forms)
            return forms.get(matching.form) or max(nearest, default=-0.5)

        return any_best([*map(fit, matching.meanings)], self.rng)

    def state(self) -> Columns:
        self._sort_uses()
        rows: list[tuple[str, str, int, float]] = []
        for context in [*self.heard]:
            counts, variants = self._counts(context), self._variants(context)
            label = "-".join(f"{{{n}}}" if x is None else x for n, x in enumerate(context, 1))
            for variant in variants:
                written = " ".join(x if isinstance(x, str) else f"{{{x + 1}}}" for x in variant)
                weight = counts[variant] + self.settings.alpha / len(variants)
                mean = weight / (counts.total() + self.settings.alpha)
                rows.append((label, written, counts[variant], mean))
        for (at, value), word in self.lexicon.items():
            rows.append((f"{{{at + 1}}} = {value}", word, self.frequencies[at, value], 1))
        return by_column(("meaning", "variant", "count", "probability"), rows)

    def _hypothesis(self, counts: Sequence[int]) -> list[float]:
        shapes = [count + self.settings.alpha / len(counts) for count in counts]
        if self.settings.hypothesis == "sample":
            # Gamma(a) is Gamma(a + 1) U^(1/a). In logs, a tiny shape does not round to zero.
            logs = [math.log(self.rng.gamma(a + 1)) - self.rng.exponential() / a for a in shapes]
            weights = [math.exp(each - max(logs)) for each in logs]
        elif not any(weights := [max(a - 1, 0) for a in shapes]):
            # With no data the density is highest in the corners.
            weights[any_best(shapes, self.rng)] = 1
        return [each / sum(weights) for each in weights]

    def _sort_uses(self) -> None:
        """Put each new use under its context; or all of them, if the lexicon has changed."""
        if self.sorted_uses == len(self.uses):
            return
        if self.has_phrases and (lexicon := self._induced_lexicon()) != self.lexicon:
            self.lexicon, self.sorted_uses = lexicon, 0
            self.heard.clear()
            self.hypotheses.clear()
        for meaning, words in self.uses[self.sorted_uses :]:
            self.heard[context := self._context(meaning)].append(self._pattern(meaning, words))
            self.hypotheses.pop(context, None)
        self.sorted_uses = len(self.uses)

    def _induced_lexicon(self) -> dict[Feature, str]:
        """Pair features with words that always came with them, the most exclusive first."""
        pairs = [(feature, word) for feature, words in self.companions.items() for word in words]
        pairs.sort(key=lambda pair: self.frequencies[pair[1]] / self.frequencies[pair[0]])
        lexicon: dict[Feature, str] = {}
        for feature, word in pairs:
            if feature not in lexicon and word not in lexicon.values():
                lexicon[feature] = word
        return lexicon

    def _context(self, meaning: Meaning) -> Context:
        return tuple(None if each in self.lexicon else each[1] for each in enumerate(meaning))

    def _pattern(self, meaning: Meaning, words: Sequence[str]) -> Pattern:
        places = {self.lexicon.get(feature): feature[0] for feature in enumerate(meaning)}
        return tuple(places.get(word, word) for word in words)

    def _filled(self, pattern: Pattern, meaning: Meaning) -> str:
        return " ".join(x if isinstance(x, str) else self.lexicon[x, meaning[x]] for x in pattern)

    def _counts(self, context: Context) -> Counter[Pattern]:
        return Counter(self.heard.get(context, [])[-(self.settings.memory or 0) :])

    def _variants(self, context: Context) -> list[Pattern]:
        """Return the patterns that were heard, and every other order of a short phrase."""
        heard = dict.fromkeys(self.heard.get(context, ()))
        slots = tuple(at for at, value in enumerate(context) if value is None)
        is_ordered = not heard or any(Counter(each) == Counter(slots) for each in heard)
        if slots and is_ordered:
            heard |= dict.fromkeys(permutations(slots) if len(slots) <= _MOST_REORDERED else ())
        return list(heard)


REGULARIZER = Learner(
    name="regularizer",
    title="Beta-binomial regularizer",
    settings=RegularizerSettings,
    kernel=None,
    free="alpha",
    grid=(0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10),
    producer=Regularizer,
)

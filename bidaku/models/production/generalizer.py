"""A learner that generalises from form–meaning pairs, under the pressures of Kirby et al. (2015).

It recalls some forms whole. For any other meaning it joins the parts that go with the meaning's
features, or borrows the form of a similar meaning. With a partner, it shuns a form that has other
meanings too, and takes up the partner's forms. It is a procedure for free strings, and not the
paper's Bayesian model, which enumerates its languages.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import eq

import numpy as np
from pydantic import Field
from rapidfuzz.distance import Levenshtein

from bidaku.language.learner_input import Matching, Meaning, Naming, Use
from bidaku.language.productions import syllabified
from bidaku.models.learner import Learner
from bidaku.models.producer import any_best, made_up
from bidaku.models.production.morphs import Entries, Order, analyse
from bidaku.models.reading import Columns, by_column
from bidaku.options import Options

_TRIES = 20
_TENTHS = tuple(tenths / 10 for tenths in range(11))


class GeneralizerSettings(Options):
    memory: float = Field(0.3, ge=0, le=1)
    """The chance, each time that it meets a form in training, of remembering it whole."""
    compositionality: float = Field(0.7, ge=0, le=1)
    """The chance of building a form from parts, in a language that shows no sign of having any.
    The chance rises to 1 with the share of forms that its parts account for."""
    expressivity: float = Field(3, ge=0, le=100)
    """γ: it sends a partner a form that has n meanings with probability n^−γ, and otherwise finds
    one that has no other. At 0 it does not mind ambiguity."""
    alignment: float = Field(0.8, ge=0, le=1)
    """The chance of taking up the form that a partner has just used for a meaning."""


class _Grammar:
    """A part for each value of each feature, and their order."""

    def __init__(self, entries: Entries, features: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.order: Order = tuple(range(features))
        self.fit = 0.0
        self.counts: Counter[tuple[int, str, str]] = Counter()
        if entries:
            self.order, parses, self.fit = analyse(entries)
            for (meaning, _), parse in zip(entries, parses, strict=True):
                self.counts.update(
                    (at, meaning[at], part) for at, part in zip(self.order, parse, strict=True)
                )
        ranked = sorted(self.counts, key=lambda each: -self.counts[each] - rng.random())
        self.commonest: dict[tuple[int, str], str] = {}
        self.distinct: dict[tuple[int, str], str] = {}
        """The same, where no two values of a feature may share a part."""
        taken = set()
        for at, value, part in ranked:
            self.commonest.setdefault((at, value), part)
            if (at, value) not in self.distinct and (at, part) not in taken:
                self.distinct[at, value] = part
                taken.add((at, part))

    def compose(self, naming: Naming, *, distinctly: bool = False) -> str:
        """With `distinctly`, features that the language leaves out get parts too, at the end."""
        parts, order = self.distinct if distinctly else self.commonest, self.order
        if distinctly:
            order += tuple(at for at in range(len(naming.meaning)) if at not in order)
        features = [(at, naming.meaning[at]) for at in order]
        for feature in features:
            if feature not in parts:
                parts[feature] = made_up(naming.alphabet, self.rng, 1 if order[1:] else 3)
        return "".join(parts[feature] for feature in features).strip(". ")


class Generalizer:
    def __init__(self, settings: GeneralizerSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.met: dict[Meaning, str] = {}
        """The latest form for each meaning. Even one that is forgotten counts towards the parts."""
        self.remembered: defaultdict[Meaning, list[str]] = defaultdict(list)
        self.lexicon: dict[Meaning, str] = {}
        """The forms that it has settled on, and so will use again."""
        self.grammars: dict[int, _Grammar] = {}
        """For meanings of each number of features."""
        self.analysed, self.news = 0, 0

    def observe(self, use: Use) -> None:
        chance = self.settings.alignment if use.by_partner else self.settings.memory
        is_kept = self.rng.random() < chance
        if is_kept and use.by_partner:
            self.lexicon[use.meaning] = use.form
        elif is_kept:
            self.remembered[use.meaning].append(use.form)
            self.lexicon.pop(use.meaning, None)
        if (is_kept or not use.by_partner) and self.met.get(use.meaning) != use.form:
            self.met[use.meaning] = use.form
            self.news += 1

    def name(self, naming: Naming) -> str:
        form = self._form(naming)
        if naming.options and form not in naming.options:
            form = naming.options[self._nearest(form, naming.options)]
        if naming.to_partner:
            rivals = self._rivals(naming.meaning)
            if self.rng.random() >= (1 + rivals[form]) ** -self.settings.expressivity:
                form = next((x for x in self._others(form, naming) if x and not rivals[x]), form)
        if naming.meaning:
            self.lexicon[naming.meaning] = form
        return form

    def match(self, matching: Matching) -> int:
        """Pick the meaning whose own form is nearest, or for which it remembers this form."""
        forms = [
            matching.form
            if meaning not in self.lexicon and matching.form in self.remembered.get(meaning, ())
            else self._form(Naming(meaning))
            for meaning in matching.meanings
        ]
        return self._nearest(matching.form, forms)

    def state(self) -> Columns:
        rows = [
            ("whole", "-".join(meaning), form, count)
            for meaning, forms in self.remembered.items()
            for form, count in Counter(forms).items()
        ]
        rows += [("in use", "-".join(meaning), form, 1) for meaning, form in self.lexicon.items()]
        for features in sorted({len(meaning) for meaning in self.met} - {0}):
            grammar = self._grammar(features)
            for place, at in enumerate(grammar.order, 1):
                for (own, value), part in grammar.commonest.items():
                    if own == at:
                        meaning = "-".join(value if n == at else "*" for n in range(features))
                        count = grammar.counts[at, value, part]
                        rows.append((f"part {place}", meaning, part.strip(". "), count))
        return by_column(("kind", "meaning", "form", "count"), rows)

    def _form(self, naming: Naming) -> str:
        if (meaning := naming.meaning) in self.lexicon:
            return self.lexicon[meaning]
        if forms := self.remembered.get(meaning):
            return forms[int(self.rng.random() * len(forms))]
        if meaning:
            grammar, bias = self._grammar(len(meaning)), self.settings.compositionality
            is_composed = self.rng.random() < bias + (1 - bias) * grammar.fit
            if is_composed and (form := grammar.compose(naming)):
                return form
        if known := [(each, forms[-1]) for each, forms in self.remembered.items()]:
            return known[any_best([sum(map(eq, meaning, x)) for x, _ in known], self.rng)][1]
        return made_up(naming.alphabet, self.rng)

    def _grammar(self, features: int) -> _Grammar:
        """The analysis is slow, so it is made again only when half as much again has been met."""
        if 2 * self.news > self.analysed:
            self.grammars, self.analysed, self.news = {}, len(self.met), 0
        if features not in self.grammars:
            entries = tuple(sorted(each for each in self.met.items() if len(each[0]) == features))
            self.grammars[features] = _Grammar(entries, features, self.rng)
        return self.grammars[features]

    def _rivals(self, meaning: Meaning) -> Counter[str]:
        """Count the other meanings that each form has."""
        rivals = Counter(form for other, form in self.lexicon.items() if other != meaning)
        for other, forms in self.remembered.items():
            if other != meaning and other not in self.lexicon:
                rivals.update(set(forms))
        return rivals

    def _others(self, form: str, naming: Naming) -> Iterator[str]:
        """Yield forms to use in place of an ambiguous one, the best first."""
        if naming.options:
            yield from sorted(naming.options, key=lambda each: Levenshtein.distance(form, each))
            return
        if naming.meaning:
            yield self._grammar(len(naming.meaning)).compose(naming, distinctly=True)
        stem = "".join(syllabified(form).units[:-1]) or form
        yield from (stem + made_up(naming.alphabet, self.rng, 1) for _ in range(_TRIES))

    def _nearest(self, form: str, forms: Sequence[str]) -> int:
        return any_best([-Levenshtein.normalized_distance(form, x) for x in forms], self.rng)


GENERALIZER = Learner(
    name="generalizer",
    title="Compositional generalizer",
    settings=GeneralizerSettings,
    kernel=None,
    free="memory",
    grid=_TENTHS,
    other_grids={
        "compositionality": _TENTHS,
        "alignment": _TENTHS,
        "expressivity": (0, 1, 2, 3, 5),
    },
    producer=Generalizer,
)

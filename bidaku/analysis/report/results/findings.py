"""What an analysis found: a sentence for each test, in APA style. None of them interprets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import floor, isinf, log10, prod

import numpy as np

from bidaku.analysis.declared.bayes_factors import BayesFactor
from bidaku.analysis.mixed.formula import Term, Variable, term_name
from bidaku.analysis.mixed.inference.significance import Effect, FTest, TermTest, TTest
from bidaku.analysis.mixed.variables import Factor
from bidaku.analysis.report.columns import p_in_sentence
from bidaku.analysis.report.methods.item_kinds import kind_name
from bidaku.analysis.report.results.observed import Observed
from bidaku.language.english import capitalised, listed
from bidaku.study.settings.analyses import AGAINST_CHANCE, Analysis

Levels = Mapping[str, Sequence[str]]
CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "fdr": "FDR", "tukey": "Tukey"}
_MOST_MEANS, _MOST_CELLS, _MOST_COEFFICIENTS = 10, 60, 4
_TESTS = {"sequential": "entered in order, ", "drop": "when dropped, ", "anova": "type III, "}


def findings(analysis: Analysis, observed: Observed, opening: str) -> list[str]:
    """Return a paragraph for the model's terms, and one for each other kind of test."""
    fit, writer = observed.fit, _Writer(analysis, observed)
    terms = [term for term in observed.model.design.formula.fixed if term]
    paragraphs = (
        [opening, *writer.overall(is_wanted=not terms), *map(writer.term, terms)],
        writer.comparisons(),
        writer.simple_effects(),
        writer.means_against_chance(),
        writer.signal(),
        map(writer.bayes_factor, fit.bayes_factors),
    )
    return list(filter(None, map(" ".join, paragraphs)))


def number(value: float, like: float | None = None) -> str:
    """Round to two decimals; or to more or fewer, where numbers `like` it are small or large."""
    if isinf(value):
        return "−∞" if value < 0 else "∞"
    size = abs(value if like is None else like) or 1
    decimals = 0 if size >= 100 else 1 if size >= 10 else max(2, min(9, 1 - floor(log10(size))))
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _p(test: Effect | TermTest, correction: str | None = None) -> str:
    name = "p" if isinstance(test, TTest | FTest) else "corrected p"
    adjusted = f" ({CORRECTIONS[correction]}-adjusted)" if correction in CORRECTIONS else ""
    return p_in_sentence(test.small_sample_p, name) + adjusted


def _statistic(test: Effect | TermTest, correction: str | None = None) -> str:
    if isinstance(test, Effect):
        name, value = f"t({test.small_sample_df:.1f})" if isinstance(test, TTest) else "z", test.z
    elif isinstance(test, FTest):
        name, value = f"F({test.df}, {test.small_sample_df:.1f})", test.chisq / test.df
    else:
        name, value = f"χ²({test.df})", test.chisq
    return f"{name} = {number(value, 1)}, {_p(test, correction)}"


def _sized(effect: Effect, unit: str = "") -> str:
    values = effect.estimate, effect.low, effect.high
    estimate, low, high = (number(x, effect.high - effect.low) for x in values)
    return f"{estimate}{f' {unit}' * bool(unit)}, 95% CI [{low}, {high}]"


def _evidence(found: BayesFactor) -> str:
    size, side = found.bayes_factor, {"an effect": "over 3", "no effect": "under 1/3"}
    shown = "> 1,000" if size > 1000 else "< 0.001" if size < 0.001 else f"= {number(size)}"
    return (
        f"with a predicted effect of {number(found.predicted)}, BF₁₀ {shown}; "
        f"it was {side.get(found.favours, 'between 1/3 and 3')} for any predicted effect from "
        f"{number(found.smallest)} to {number(found.largest)}"
    )


def _bracketed(notes: Sequence[str]) -> str:
    return f" ({', '.join(notes)})" * bool(notes)


def _as_text(levels: Mapping[str, str | float]) -> dict[str, list[str]]:
    return {name: [x if isinstance(x, str) else f"{x:.4g}"] for name, x in levels.items()}


def _quoted(level: str) -> str:
    return level if level.replace(".", "").isdigit() else f"“{level}”"


class _Writer:
    def __init__(self, analysis: Analysis, observed: Observed) -> None:
        self.analysis, self.observed = analysis, observed
        self.fit, self.model = observed.fit, observed.model
        what, self.unit = observed.measure
        self.what = what if observed.is_proportion else f"mean {what}"
        is_plain = not (observed.transformation.steps or self.model.family.link.unit)
        outcome = self.model.design.formula.outcome[0]
        self.scale = self.unit if is_plain else self.model.family.link.unit or f"in {outcome}"

    def _value(self, value: float, like: float | None = None) -> str:
        if self.observed.is_proportion:
            return f"{value:.2f}".removeprefix("0")
        return number(value, like) + f" {self.unit}" * bool(self.unit)

    def _named(self, levels: Levels) -> str:
        """Return “unattested items” for a flag that varies within people, or else “type “a””."""
        people = self.observed.rows.groupby("participant", observed=True)
        flags = [name for name, own in levels.items() if list(own) in (["yes"], ["no"])]
        if flags and all(people[name].nunique().max() > 1 for name in flags):
            return kind_name(levels)
        return listed(f"{name} {listed(map(_quoted, own), 'or')}" for name, own in levels.items())

    def _at(self, held: Levels) -> str:
        named = self._named(held)
        return f"{'Among' if ' items' in named else 'With'} {named}"

    def _mean(self, where: Levels) -> str:
        means = self.observed.people(where)
        if means.empty:
            return "not observed"
        spread = f" (SD = {self._value(means.std(), means.mean())})" if len(means) > 1 else ""
        return self._value(means.mean()) + spread

    def _means(self, cells: Sequence[Levels], held: Levels) -> str:
        if is_range := len(cells) > _MOST_MEANS:
            means = [self.observed.people({**x, **held}).mean() for x in cells]
            cells = [cells[int(end(means))] for end in (np.nanargmin, np.nanargmax)]
        said = (f"{self._mean({**cell, **held})} for {self._named(cell)}" for cell in cells)
        each = f"ranged from {listed(said, 'to')}" if is_range else f"was {listed(said)}"
        return f"{f'{self._at(held)}, the' if held else 'The'} {self.what} {each}"

    def _estimated(self, mean: Effect) -> str:
        low, high = (self._value(x, mean.estimate).split()[0] for x in (mean.low, mean.high))
        return f"{self._value(mean.estimate)}, 95% CI [{low}, {high}]"

    def overall(self, is_wanted: bool) -> Iterator[str]:
        fit, said = self.fit, f"Overall, the {self.what} was {self._mean({})}"
        if fit.against_chance and fit.chance is not None:
            yield (
                f"{said}; the model’s estimate was {self._estimated(fit.against_chance)}, against "
                f"a chance level of {self._value(fit.chance)}, {_statistic(fit.against_chance)}."
            )
        elif is_wanted and (intercept := self.model.coefficients[:1]):
            size = _sized(intercept[0], self.scale)
            yield f"{said}; the intercept was b = {size}, {_statistic(intercept[0])}."
        elif is_wanted:
            yield f"{said}."

    def term(self, term: Term) -> str:
        model, name = self.model, term_name(term)
        x = model.design.x
        own = [each for each in model.coefficients if x.terms[x.names.index(each.term)] == name]
        tests = [
            _TESTS[kind] + _statistic(test)
            for kind, found in self.fit.tests.items()
            for test in found
            if test.term == name
        ]
        held, factors = self._baselines(term), self._factors(term)
        # The other tests are of the main effect, which a treatment-coded coefficient is not.
        is_of_main_effect = held and tests and "drop" not in self.fit.tests
        if is_of_main_effect and (marginal := self._main_effect(term)) is not None:
            own, held = marginal, {}
        # An estimate needs a test of its own if the declared ones ask something else, as one
        # that enters the terms in order does.
        is_tested = tests and ("drop" in self.fit.tests or ("anova" in self.fit.tests and not held))
        if len(own) == 1 and not is_tested:
            tests.insert(0, _statistic(own[0]))
        elif not tests:
            tests.append(_statistic(model.term_tests("wald", [name])[0]))
        kind = "interaction" if term[1:] else "effect" if factors else "slope"
        subject = f"the {kind} of {listed(term)}{self._qualified(term)}"
        if len(own) == 1:
            said = f"{subject} was b = {_sized(own[0], self.scale)}, {'; '.join(tests)}."
        else:
            said = f"for {subject}, {'; '.join(tests)}."
        said += self._coefficients(term, own)
        if len(factors) == len(term) and prod(map(len, factors.values())) <= _MOST_CELLS:
            combinations = product(*factors.values())
            cells = [{n: [v] for n, v in zip(factors, x, strict=True)} for x in combinations]
            return f"{self._means(cells, held)}; {said}"
        return f"{self._at(held)}, {said}" if held else capitalised(said)

    def _main_effect(self, term: Term) -> list[Effect] | None:
        """Return the difference between marginal means, if a term has just one.

        With a number in the term or beside it, there is only the estimate at the baseline.
        """
        values = self.model.design.values
        if not all(isinstance(values[each], Factor) for each in (*term, *self._partners(term))):
            return None
        factor = values[term[0]]
        is_plain = not term[1:] and self.model.design.coding[term[0].column] != "sum"
        if not (is_plain and isinstance(factor, Factor) and len(factor.levels) == 2):
            return []
        first, last = factor.levels
        return [self.model.compare(str(term[0]), [last], [first])]

    def _qualified(self, term: Term) -> str:
        """Say which way a difference is taken, and which numbers it is estimated at 0 of."""
        design, notes = self.model.design, []
        factor = design.values[term[0]]
        if not term[1:] and isinstance(factor, Factor) and len(factor.levels) == 2:
            first, last = map(_quoted, factor.levels)
            is_sum = design.coding[term[0].column] == "sum"
            notes.append(f"{first} as 1, {last} as −1" if is_sum else f"{last} against {first}")
        return _bracketed([*notes, *self._at_zero(term)])

    def _at_zero(self, term: Term) -> list[str]:
        values = self.model.design.values
        return [f"with {x} at 0" for x in self._partners(term) if not isinstance(values[x], Factor)]

    def _coefficients(self, term: Term, own: Sequence[Effect]) -> str:
        """Give the few estimates of a term, unless declared comparisons take their place."""
        compared = {x.factor for x in self.analysis.comparisons}
        compared |= {x.factor for x in self.analysis.simple_effects}
        if not 1 < len(own) <= _MOST_COEFFICIENTS or compared & self._factors(term).keys():
            return ""
        x = self.model.design.x
        return "".join(
            f" For “{x.titles[x.names.index(each.term)]}”, {self._difference(each, None)}."
            for each in own
        )

    def _partners(self, term: Term) -> list[Variable]:
        """Return the other variables of the interactions that a term is part of."""
        larger = (each for each in self.model.design.formula.fixed if set(term) < set(each))
        return list(dict.fromkeys(x for each in larger for x in each if x not in term))

    def _factors(self, term: Term) -> Levels:
        values, rows = self.model.design.values, self.observed.rows
        columns = (each.column for each in term if isinstance(values[each], Factor))
        return {name: list(rows[name].cat.categories) for name in columns}

    def _baselines(self, term: Term) -> Levels:
        """Return the levels at which treatment coding estimates a part of an interaction."""
        design = self.model.design
        return {
            each.column: factor.levels[:1]
            for each in self._partners(term)
            if isinstance(factor := design.values[each], Factor)
            if design.coding[each.column] != "sum"
        }

    def _difference(self, effect: Effect, correction: str | None) -> str:
        return f"b = {_sized(effect, self.scale)}, {_statistic(effect, correction)}"

    def comparisons(self) -> Iterator[str]:
        declared = {str(each): each for each in self.analysis.comparisons}
        correction = self.analysis.adjust if self.fit.comparisons[1:] else None
        for effect in self.fit.comparisons:
            each = declared[effect.term]
            said = f"the difference was {self._difference(effect, correction)}."
            if each.factor not in self.observed.rows:
                yield f"For “{each}”, {said}"
                continue
            sides = [{each.factor: each.levels}, {each.factor: each.against}]
            yield f"{self._means(sides, {})}; {f'in “{each.name}”, ' * bool(each.name)}{said}"

    def simple_effects(self) -> Iterator[str]:
        rows = self.observed.rows
        for each, found in zip(self.analysis.simple_effects, self.fit.simple_effects, strict=True):
            has_several = len({estimate.effect.term for estimate in found}) > 1
            correction = (self.analysis.adjust or "tukey") if has_several else None
            for levels, effect, *_ in found:
                held = _as_text(levels)
                sides = held.pop(each.factor)[0].split(" − ")
                said = f"the difference was {self._difference(effect, correction)}."
                if len(sides) == 2 and all(rows[name].dtype == "category" for name in levels):
                    yield f"{self._means([{each.factor: [x]} for x in sides], held)}; {said}"
                else:
                    place = f", with {self._named(held)}" * bool(held)
                    yield f"For {each.factor} {effect.term}{place}, {said}"

    def means_against_chance(self) -> Iterator[str]:
        analysis, chance = self.analysis, self.fit.chance
        if chance is None or not (analysis.means or analysis.chance is not None):
            return
        for levels, effect, *_ in self.fit.means if self.fit.means[1:] else ():
            yield (
                f"For {self._named(_as_text(levels))}, the model’s estimate was "
                f"{self._estimated(effect)}, against "
                f"{self._value(chance)}, {_statistic(effect, analysis.adjust)}."
            )

    def bayes_factor(self, found: BayesFactor) -> str:
        """A coefficient's is of the effect at the baselines of whatever it interacts with."""
        design, start = self.model.design, f"For “{found.term}”"
        if found.term == AGAINST_CHANCE:
            start = "For the test against chance"
        elif all(found.term != each.term for each in self.fit.comparisons):
            place = design.x.names.index(found.term)
            term = next(x for x in design.formula.fixed if term_name(x) == design.x.terms[place])
            about = f"“{design.x.titles[place]}”{_bracketed(self._at_zero(term))}"
            held = self._baselines(term)
            start = f"{self._at(held)}, for {about}" if held else f"For {about}"
        return f"{start}, {_evidence(found)}."

    def signal(self) -> Iterator[str]:
        if not (found := self.fit.signal):
            return
        for name, symbol, column, effect in (
            ("sensitivity", "d′", "d_prime", found.d_prime),
            ("criterion", "c", "criterion", found.criterion),
        ):
            own = found.participants[column]
            mean = f"Participants’ mean {name} was {number(own.mean(), 1)} " if own[1:].size else ""
            start = f"{mean}(SD = {number(own.std(), 1)}); the" if mean else "The"
            yield f"{start} model’s {name} was {symbol} = {_sized(effect)}, {_statistic(effect)}."

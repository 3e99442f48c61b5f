"""One climb: an iterated local search over exact analyses, whose steps go through rough ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from bidaku.models.morphophonology.search.evidence import Evidence
from bidaku.models.morphophonology.search.rule_fitting import mutated, simplified, with_new_rule
from bidaku.models.morphophonology.search.slots import STRICT, Tolerance, made_exact, refit
from bidaku.models.morphophonology.search.structure import joined, rebuilt, shifted, shifts, split
from bidaku.models.morphophonology.search.task import Analysis, Task
from bidaku.models.morphophonology.search.underlying import (
    abstracted,
    merged_alternation,
    reversed_alternation,
)

_PATIENCE = 25
"""Steps without a gain after which a climb ends."""
_SAMPLE = 250
"""The most words that a new rule is fitted to."""
_SHORT_RULE = 7
"""In symbols."""
_SLACK = 1e-6


class Climb:
    def __init__(self, task: Task, rng: Random, tolerance: Tolerance = STRICT) -> None:
        self._task, self._rng, self._tolerance = task, rng, tolerance
        # Until the rules are known, gaps can make the word list seem better than any analysis.
        self._leniency = rng.uniform(0, 0.7)
        self.sparsest = task.word_list()
        """Of all the analyses tried, the one that would be best if its gaps cost little."""

    def steps(self, start: Analysis) -> Iterator[Analysis]:
        """The best analysis so far, after each step."""
        task, rng = self._task, self._rng
        best, least, stale = start, self._total(start), 0
        while stale < _PATIENCE:
            moves = self._moves(best)
            [move] = rng.choices([*moves], [*moves.values()])
            stale += 1
            if moved := move(best):
                trial = self._settled(moved)
                self.sparsest = min(self.sparsest, trial, key=task.hope)
                if (total := self._total(trial)) <= least + _SLACK:
                    stale *= total > least - _SLACK
                    best, least = trial, total
            yield best

    def _moves(self, analysis: Analysis) -> dict[Callable[[Analysis], Analysis | None], float]:
        """Each with how often to try it."""
        has_rules, has_cuts = bool(analysis.rules), len(analysis.slots) > 1
        return {
            self._learn: 6 if has_cuts else 2,
            self._relearn: 6 * has_rules,
            self._abstract: 1.5 if has_cuts else 2,
            self._predict: 2 if has_cuts else 4,
            self._merge: 2,
            self._mutate: 2 * has_rules,
            self._split: 2 if has_cuts else 8,
            self._recut: 1.5 * has_cuts,
            self._shift: 1 * has_cuts,
            self._prune: 1 * has_cuts,
        }

    def _learn(self, analysis: Analysis) -> Analysis:
        """Merge morphemes that are nearly alike, and explain their differences."""
        return self._explained(refit(self._task, analysis, self._rough(analysis), self._rng))

    def _relearn(self, analysis: Analysis) -> Analysis:
        """Forget some rules but not what they explained, and explain that afresh."""
        if self._rng.random() < 0.5:
            analysis = refit(self._task, analysis, self._rough(analysis), self._rng)
        return self._explained(self._forgetful(analysis))

    def _forgetful(self, analysis: Analysis) -> Analysis:
        rules = analysis.rules
        lost = self._rng.sample(rules, min(len(rules), self._rng.choice([1, 1, 1, 2, 2, 8])))
        return replace(analysis, rules=tuple(rule for rule in rules if rule not in lost))

    def _abstract(self, analysis: Analysis) -> Analysis | None:
        """Take a sound out of the lexicon, and bring it back by rule."""
        abstract = abstracted(self._task, analysis, self._rng)
        if not analysis.rules or self._rng.random() < 0.5:
            return self._with_new_rule(abstract)
        mended = self._with_new_rule(self._forgetful(abstract))
        return mended and self._learn(mended)

    def _predict(self, analysis: Analysis) -> Analysis | None:
        """Look for a rule that pays for itself only by shortening morphemes."""
        task, rng = self._task, self._rng
        for _ in range(4):
            abstract = abstracted(task, analysis, rng)
            saved = task.lexicon_cost(analysis.slots, 0) - task.lexicon_cost(abstract.slots, 0)
            if saved > _SHORT_RULE * task.rule_symbol:
                before, after = analysis.morphemes(), abstract.morphemes()
                altered = sum(before[word] != after[word] for word in before)
                evidence = Evidence(task, abstract, 1.5 * saved / max(altered, 1), rng, _SAMPLE)
                if rules := with_new_rule(evidence, abstract.rules, rng):
                    return replace(abstract, rules=rules)
        return None

    def _merge(self, analysis: Analysis) -> Analysis | None:
        merged = merged_alternation(self._task, analysis, self._rng)
        return merged and self._with_new_rule(merged)

    def _with_new_rule(self, analysis: Analysis) -> Analysis | None:
        rules = with_new_rule(self._evidence(analysis), analysis.rules, self._rng)
        return replace(analysis, rules=rules) if rules else None

    def _mutate(self, analysis: Analysis) -> Analysis:
        rules = mutated(self._task, analysis.rules, self._rng)
        return self._perhaps_learn(replace(analysis, rules=rules))

    def _split(self, analysis: Analysis) -> Analysis | None:
        rng = self._rng
        tolerance = self._rough(analysis) if rng.random() < 0.5 else Tolerance(rng.uniform(1, 5))
        halved = split(self._task, analysis, tolerance._replace(has_variants=False), rng)
        return halved and self._perhaps_learn(halved)

    def _recut(self, analysis: Analysis) -> Analysis | None:
        """Join two slots, and most often cut afresh."""
        whole = joined(self._task, analysis, self._rng)
        if whole and self._rng.random() < 0.7:
            return self._split(whole) or whole
        return whole

    def _shift(self, analysis: Analysis) -> Analysis | None:
        if not (shares := shifts(analysis)):
            return None
        [shift] = self._rng.choices([*shares], [share**3 for share in shares.values()])
        return self._perhaps_learn(shifted(self._task, analysis, *shift))

    def _prune(self, analysis: Analysis) -> Analysis:
        """Forget some of one slot's morphemes, and let the other slots make up for them first."""
        rng, count = self._rng, len(analysis.slots)
        at = rng.randrange(count)
        lost = rng.sample(analysis.slots[at], rng.randint(1, 1 + len(analysis.slots[at]) // 3))
        kept = {
            word: parse for word, parse in analysis.morphemes().items() if parse[at] not in lost
        }
        order = [*rng.sample([slot for slot in range(count) if slot != at], count - 1), at]
        pruned = rebuilt(self._task, analysis, kept)
        return self._explained(refit(self._task, pruned, self._rough(pruned), rng, order))

    def _perhaps_learn(self, analysis: Analysis) -> Analysis:
        return self._learn(analysis) if self._rng.random() < 0.5 else analysis

    def _explained(self, analysis: Analysis) -> Analysis:
        """Add rules while they pay, letting the lexicon adapt to each."""
        task, rng = self._task, self._rng
        for _ in range(task.settings.max_rules):
            trial = analysis
            if rng.random() < 0.4:
                trial = reversed_alternation(task, analysis, rng)
            if not (rules := with_new_rule(self._evidence(trial), trial.rules, rng)):
                break
            analysis = replace(trial, rules=rules)
            if rng.random() < 0.3:
                break
            analysis = refit(task, analysis, self._rough(analysis), rng)
        return analysis

    def _settled(self, analysis: Analysis) -> Analysis:
        """Exact, and with nothing in it that is plainly needless."""
        task, rng = self._task, self._rng
        analysis = self._fitted(analysis)
        if analysis.rules:
            price = self._tolerance.edit * task.bit or 20 * (task.bit + task.letter)
            evidence = Evidence(task, analysis, price, rng)
            if (rules := simplified(evidence, analysis.rules)) != analysis.rules:
                analysis = self._fitted(replace(analysis, rules=rules))
        for shift, share in shifts(analysis).items():
            if share > 1 - _SLACK and not task.joint:
                analysis = min(analysis, shifted(task, analysis, *shift), key=self._total)
        return analysis

    def _fitted(self, analysis: Analysis) -> Analysis:
        if self._tolerance == STRICT:
            return made_exact(self._task, analysis, self._rng)
        return refit(self._task, analysis, self._tolerance, self._rng)

    def _total(self, analysis: Analysis) -> float:
        task, (omission, edit, *_) = self._task, self._tolerance
        if self._tolerance == STRICT:
            return task.total(analysis)
        edits = edit * task.bit * float(analysis.edits.sum())
        return task.total(analysis, omission) + edits - self._leniency * task.gap_cost(analysis)

    def _rough(self, analysis: Analysis) -> Tolerance:
        """Drawn afresh: no one price tells allomorphs from distinct morphemes in all languages."""
        rng = self._rng
        has_variants = rng.random() < (0.15 if len(analysis.slots) > 1 else 0.7)
        edit = 0.6 * 6 ** rng.random()
        if has_variants:
            return Tolerance(rng.uniform(2, 6), min(edit, 1.5), 1.7, has_variants)
        return Tolerance(rng.uniform(2, 6), edit, rng.choice([1.7, 2.3, 2.8]))

    def _evidence(self, analysis: Analysis) -> Evidence:
        task, rng = self._task, self._rng
        price = (task.bit + task.letter) * 1.5 * 4 ** rng.random()
        return Evidence(task, analysis, price, rng, _SAMPLE)

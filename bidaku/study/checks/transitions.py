"""The transitional probabilities that participants really hear."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from bidaku.language.phones import without_stress
from bidaku.study.checks.findings import Remark, span
from bidaku.study.checks.intended import is_about_segmenting
from bidaku.study.checks.planned_runs import PlannedCell, with_dots

Pair = tuple[str, str]


@dataclass(frozen=True)
class Transitions:
    """Forward, n(ab) / n(a·); backward, n(ab) / n(·b). No pair spans two utterances."""

    within: Counter[Pair]
    between: Counter[Pair]

    @classmethod
    def of(cls, utterances: Mapping[str, int]) -> Self:
        """From how often each utterance is heard."""
        tokens = without_stress(" \n ".join(Counter(utterances).elements())).split(" ")
        within, between = Counter[Pair](), Counter[Pair]()
        for word, count in Counter(tokens).items():
            for pair in pairwise(word.split(".")):
                within[pair] += count
        for (word, following), count in Counter(pairwise(tokens)).items():
            if "\n" not in (word, following):
                between[word.rpartition(".")[2], following.partition(".")[0]] += count
        return cls(within, between)

    @cached_property
    def forward(self) -> dict[Pair, float]:
        return self._given(0)

    @cached_property
    def backward(self) -> dict[Pair, float]:
        return self._given(1)

    def _given(self, side: int) -> dict[Pair, float]:
        pairs, totals = self.within + self.between, Counter[str]()
        for pair, count in pairs.items():
            totals[pair[side]] += count
        return {pair: count / totals[pair[side]] for pair, count in pairs.items()}


def transitions(group: PlannedCell) -> Iterator[Remark]:
    for per_run in group.phases:
        first = per_run[0]
        heard = [Transitions.of(planned.sequences) for planned in per_run if planned.sequences]
        if not first.teaches or not (heard := [each for each in heard if each.within]):
            continue
        figures = "; ".join(
            f"{way} {span(getattr(t, way)[pair] for t in heard for pair in t.within)} within "
            f"words, {span(getattr(t, way)[pair] for t in heard for pair in t.between)} between"
            for way in ("forward", "backward")
        )
        about = f"From syllable to syllable in `{first.phase.name}`, lowest to highest"
        yield Remark("transitions", first.path, about, figures=figures)
        is_gapless = not first.phase.pause_ms and first.phase.response_kind != "presses"
        is_gapless = is_gapless and is_about_segmenting(group, first)
        if is_gapless and (hidden := [pair for each in heard for pair in _hidden(each)]):
            yield Remark(
                "hidden-boundaries",
                (*first.path, "items"),
                f"In `{first.phase.name}`, some syllables predict the next word as well as the "
                "average syllable predicts the next one in its own word",
                "Let more words follow each word, or reuse fewer syllables.",
                hidden,
            )


def undotted_words(group: PlannedCell) -> Iterator[Remark]:
    """The check finds their syllables, but a trial has each form as it is written."""
    for first in (per_run[0] for per_run in group.phases):
        if first.sequences and first.teaches and is_about_segmenting(group, first):
            words = dict.fromkeys(x for each in first.utterances for x in each.split())
            if undotted := [word for word in words if with_dots(word) != word]:
                about = "Learners and `boundaries` take each of these for one syllable"
                remedy = "Put dots between their syllables, as in bi.da.ku."
                yield Remark("undotted-words", (*first.path, "items"), about, remedy, undotted)


def _hidden(heard: Transitions) -> Iterator[str]:
    usual = sum(heard.forward[pair] * n for pair, n in heard.within.items()) / heard.within.total()
    return (" → ".join(pair) for pair in heard.between if heard.forward[pair] >= usual - 1e-9)

"""One draw of a condition's training, in place of the words that were not recorded."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from bidaku.analysis.task_traits import JUDGED_KINDS
from bidaku.errors import UserError
from bidaku.stimuli.items import Item, form_of, own_sound
from bidaku.study import Cell, draw_plan
from bidaku.study.materials.stored import materials_of

_REMEDY = "Give --training a table of the words that were heard."


@dataclass(frozen=True)
class ImputedTraining:
    words: Sequence[str]
    test_items: Sequence[Item]
    """All that anyone could be asked to judge."""
    substitutes: Mapping[str, Sequence[str]]
    """For each word, those that could have been drawn in its place, if tests are to be unheard."""
    options: Collection[str]
    """The words of the training, and the items that a choice may set against foils."""

    @classmethod
    def of(cls, study: str, cell: Cell) -> Self:
        if cell.design.variants > 1:
            raise UserError(
                f"{study} has several languages, and who heard which is unknown. {_REMEDY}"
            )
        materials = materials_of(cell, 1)
        trials = [x for x in draw_plan(cell, materials, "stand-in").trials if x.attempt == 1]
        phases = {phase.name: phase for phase in cell.design.phases}
        training = [trial for trial in trials if phases[trial.phase].is_training]
        answered = [trial.number for trial in trials if phases[trial.phase].role == "test"]
        if not training or training[-1].number >= min(answered, default=0):
            raise UserError(f"{study} does not have all of its training before a test. {_REMEDY}")
        words = [part for trial in training for part in trial.parts]

        strata: dict[tuple[str, ...], list[str]] = {}
        sets = [(phase, phase.item_set) for phase in cell.design.phases if phase.item_set]
        for phase, drawn in sets:
            for item in materials.of_phase(phase) if phase.is_training else ():
                stratum = phase.name, *(item.get(column, "") for column in drawn.per)
                strata.setdefault(stratum, []).append(form_of(item, own_sound(item)))
        substitutes = {word: forms for forms in strata.values() for word in forms}
        tests = [(phase, drawn) for phase, drawn in sets if phase.role == "test"]
        if any(drawn.heard for _, drawn in tests) and not substitutes.keys() <= set(words):
            raise UserError(f"{study} tests people on their own sample of its words. {_REMEDY}")
        judged = [phase for phase, _ in tests if phase.response_kind in JUDGED_KINDS]
        items = [item for phase in judged for item in materials.of_phase(phase)]
        offered = (x for phase, _ in tests for x in materials.of_phase(phase))
        options = {form_of(item, own_sound(item)) for item in offered}
        options.update(x.key for x in trials if x.key and phases[x.phase].role == "test")
        options.update(word for part in words for word in part.split())
        is_unheard = all(drawn.unheard for _, drawn in tests)
        return cls(words, items, substitutes if is_unheard else {}, options)

    def before(self, judged: Collection[str]) -> list[str]:
        """Return the training of somebody who judged these words, and so did not hear them."""
        swaps = {}
        for word in self.substitutes.keys() & judged:
            free = (other for other in self.substitutes[word] if other not in judged)
            swaps[word] = min(free, key=self.words.count, default=word)
        return [swaps.get(word, word) for word in self.words]

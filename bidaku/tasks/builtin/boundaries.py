from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, ClassVar

from bidaku.asking import Starter
from bidaku.language.scores import score
from bidaku.language.segmentation import Segmentation
from bidaku.options import Path, SettingError
from bidaku.stimuli.items import Item
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.shown import Shown, visible
from bidaku.tasks.responses import SECONDS_PER_ANSWER, SECONDS_PER_SYLLABLE, BadAnswer
from bidaku.tasks.trial import Content, ScoredResponse, Trial


class Boundaries(ItemPhase):
    """The participant hears a sentence, sees its syllables, and clicks where words end."""

    prompt: str = "Click or tap between the syllables where one word ends and the next begins."
    """The line shown on each trial."""

    role = "test"
    response_kind = "segmentation"
    is_training = True
    browser_module = OWN_MODULES / "boundaries.js"
    starters = (Starter("Mark where words end", "segment", {"items": {"sentences": "12"}}),)
    score_columns: ClassVar[dict[str, str]] = {
        "token_precision": "Share of the proposed words that are true words, in the right place.",
        "token_recall": "Share of the true words that were proposed.",
        "token_f": "Harmonic mean of token precision and recall.",
        "boundary_precision": "Share of the marked boundaries that are true; empty if none marked.",
        "boundary_recall": "Share of the true boundaries that were marked.",
        "boundary_f": "Harmonic mean of boundary precision and recall. Sentence edges never count.",
    }
    shares = tuple(score_columns)

    def has_key(self) -> bool:
        return True

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        super().require_usable(pool, path)
        if not all(item.get("form") for item in pool):
            problem = "every item needs a `form`, with its syllables and words: bi.da ku.pa.do"
            raise SettingError((*path, "items"), problem)

    def present(self, item: Item, context: TrialContext) -> Content:
        form = item["form"]
        content = self.content(item, context, form)
        pictures = list(content.pictures)
        shown = [visible(unit, True, pictures, context) for unit in Segmentation.parse(form).units]
        return replace(
            content,
            display=content.display | {"syllables": [each.get("text", each) for each in shown]},
            pictures=tuple(pictures),
            parts=(form,),
            forms=None if content.sounds == (form,) else (form,),
        )

    def stimulus_has_form(self, item: Item) -> bool:
        return True

    def describe(self, trials: Sequence[Trial]) -> str:
        marking = "saw each written as syllables, and marked its word boundaries"
        return f"{self.describe_items(trials)}, {marking}"

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        return SECONDS_PER_ANSWER + SECONDS_PER_SYLLABLE * len(trial.display["syllables"])

    @classmethod
    def solution(cls, trial: Trial) -> dict[str, Any]:
        spelt = Segmentation(trial.display["syllables"], Segmentation.parse(trial.stimulus).cuts)
        if any(isinstance(each, dict) for each in spelt.units):
            return {"shown": {"spelt": [[x for s in w for x in _signs(s)] for w in spelt.words]}}
        return {"text": " | ".join(map(" ".join, spelt.words))}

    @classmethod
    def score_response(cls, trial: Trial, answer: list[int]) -> ScoredResponse:
        gold = Segmentation.parse(trial.stimulus)
        if len(set(answer)) < len(answer) or not all(0 < cut < len(gold.units) for cut in answer):
            raise BadAnswer(f"it should list gaps from 1 to {len(gold.units) - 1}, each once.")
        proposed = Segmentation(gold.units, tuple(sorted(answer)))
        return ScoredResponse(str(proposed), proposed == gold, score(proposed, gold))

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> list[int]:
        return [gap for gap in range(1, len(trial.display["syllables"])) if rng.random() < 0.5]


def _signs(syllable: Shown | str) -> list[int | str]:
    return [syllable] if isinstance(syllable, str) else syllable["spelt"][0]

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import Annotated, ClassVar

from pydantic import Field

from bidaku.asking import Ask, Starter
from bidaku.language.english import listed, times
from bidaku.language.learner_input import Prediction
from bidaku.language.segmentation import Segmentation
from bidaku.options import Path, SettingError
from bidaku.stimuli.items import Item, form_of, is_recording, own_sound, require_columns
from bidaku.stimuli.media.audio import Delivery, syllable_onsets
from bidaku.stimuli.sets.targets import places
from bidaku.stimuli.speech import Voice
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.keys import Keys
from bidaku.tasks.presentation.shown import units_of
from bidaku.tasks.trial import Content, ScoredResponse, Trial

_TIME = re.compile(r"[0-9]{1,7}(\.[0-9]{1,3})?")
_SHORTEST_STREAM_MS = 2000
_SIMULATED_MS, _SIMULATED_SPREAD_MS, _SIMULATED_SAVING_MS = 480, 60, 80


class Detect(ItemPhase):
    """The participant hears the item's `target`, then its stream, and presses whenever the target
    comes. For a stream that is one recording, an `onsets` column lists those times in ms. If the
    last of the `steps` shows `form` with `each_ms`, the stream is watched instead."""

    prompt: str = "Press the button each time that you hear the sound."
    """The line shown on each trial."""
    window_ms: Annotated[int, Ask("Time to press (ms)", "do", first=True)] = Field(
        1200, ge=200, le=5000
    )
    """A press within this long of a target's start is a hit."""
    keys: Keys = ()
    """The key to press, or several that all count. By default, Space."""
    gap_ms: int = Field(1500, ge=0, le=60_000)
    """The gap between the target and its stream."""
    fade_s: float | None = Field(None, ge=0, le=60)
    """Fade the stream in and out. A sound of under 2 s, such as the target, is left as it is. A
    target within the fade is quieter, and is scored like any other."""

    role = "test"
    response_kind = "presses"
    browser_module = OWN_MODULES / "detect.js"
    starters = (
        Starter(
            "Press for a syllable in a stream",
            "detection",
            {"items": {"stream": {"words": "16", "count": "6", "targets": "syllables"}}},
            about="They hear a target, and press whenever it comes.",
        ),
    )
    answer_meaning = (
        "when each press came, in ms from the stream's start; correct if all and only hits"
    )
    score_columns: ClassVar[dict[str, str]] = {
        "targets": "How often the target occurred.",
        "hits": "Targets followed by a press in time. A press counts for one target, the latest.",
        "false_alarms": "Presses that were no hit.",
        "hit_rate": "Hits over targets.",
        "detection_ms": "Mean time from a target's start to its press, over the hits.",
    }
    shares = ("hit_rate",)
    unrewarded = ("targets", "false_alarms", "detection_ms")

    def has_key(self) -> bool:
        return True

    def delivery(self, study_voice: Voice) -> Delivery:
        delivery = super().delivery(study_voice)
        return delivery._replace(shortest_faded_ms=_SHORTEST_STREAM_MS) if self.fade_s else delivery

    def played(self, item: Item) -> Sequence[str]:
        """Unless a step plays the stream, it and its target follow the steps."""
        named, stream = self.play_columns or (), own_sound(item)
        return named if stream in named or self._is_watched else [*named, "target", stream]

    @property
    def _is_watched(self) -> bool:
        """Whether the stream is shown one unit at a time, and is not also played."""
        is_shown = any(step.each_ms and "form" in step.show for step in self.steps[-1:])
        return is_shown and {"form", "sound"}.isdisjoint(self.play_columns or ())

    @property
    def shown_prompt(self) -> str:
        is_unset = self._is_watched and "prompt" not in self.model_fields_set
        return "Press the button each time that you see it." if is_unset else self.prompt

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        if odd := self.model_fields_set & {"play", "replay", "time_limit_s", "paced"}:
            problem = f"this does not apply to `{self.task}`. Remove it."
            raise SettingError((*path, min(odd)), problem)
        require_columns(pool, ["target", own_sound(pool[0])], (*path, "items"))
        require_columns(pool, self.show, (*path, "show"))
        self._require_usable_steps(pool, path)
        is_last = (self._is_watched or self.played(item)[-1] == own_sound(item) for item in pool)
        if any(step.answer for step in self.steps) or not all(is_last):
            problem = "presses count during the stream. Play it last, and give no step `answer`."
            raise SettingError((*path, "steps"), problem)
        for item in pool:
            has_times = all(map(_TIME.fullmatch, item.get("onsets", "?").split()))
            if not all(item.get(column) for column in ("target", own_sound(item))):
                raise SettingError((*path, "items"), "every item needs a target and a stream.")
            if (item.get("sound") or "onsets" in item) and not has_times:
                problem = "`onsets` should give the targets' times in ms, such as 1500 4250."
                raise SettingError((*path, "items"), problem)
        if not any("onsets" in item or _places_in(item) for item in pool):
            problem = "no item's `target` is among the syllables of its `form`. Correct them."
            raise SettingError((*path, "items"), problem)
        self._require_effect(self.possible_sounds(pool), path)

    def present(self, item: Item, context: TrialContext) -> Content:
        stream, key = form_of(item, own_sound(item)), item.get("onsets")
        watched = {}
        if self._is_watched:
            key, watched["stream_steps"] = self._watched_onsets(item, context)
        elif key is None:
            onsets = syllable_onsets(stream, context.delivery)
            key = " ".join(str(onsets[place]) for place in _places_in(item))
        content = self.content(item, context, key, window_ms=self.window_ms, **watched)
        return replace(
            content,
            parts=(stream,),
            forms=() if is_recording(stream) else (stream,),
            properties=content.properties | {"onsets": key},
        )

    def _watched_onsets(self, item: Item, context: TrialContext) -> tuple[str, int]:
        """Return when the units with the target appear, and how many steps the stream has."""
        step, units = self.steps[-1], units_of(item["form"], context.spelling)
        period = (step.length_for(item) or 0) + step.blank_ms
        times = [n * period for n, x in enumerate(units) for _ in Segmentation.parse(x).units]
        onsets = " ".join(str(times[place]) for place in _places_in(item))
        return onsets, len(units) + (len(units) - 1) * bool(step.blank_ms)

    def describe(self, trials: Sequence[Trial]) -> str:
        placed = ""
        if stream := self.items.stream:
            ways = {"stood between two words": stream.insert, "replaced a syllable": stream.replace}
            said = listed(f"{how} {times(n)}" for how, n in ways.items() if n)
            placed = f". In each stream the target {said}" * bool(said)
        return (
            f"{self.describe_items(trials)}, each after a target, and pressed a key whenever the "
            f"target came; a press within {self.window_ms:,} ms of its start was a hit{placed}"
        )

    @classmethod
    def score_response(cls, trial: Trial, answer: list[float]) -> ScoredResponse:
        onsets, delays = _onsets(trial), {}
        for press in sorted(answer):
            open_ones = (at for at in onsets if 0 <= press - at <= trial.display["window_ms"])
            if (
                onset := max((at for at in open_ones if at not in delays), default=None)
            ) is not None:
                delays[onset] = press - onset
        scores = {
            "targets": len(onsets),
            "hits": len(delays),
            "false_alarms": len(answer) - len(delays),
            "hit_rate": len(delays) / len(onsets) if onsets else None,
            "detection_ms": fmean(delays.values()) if delays else None,
        }
        presses = super().score_response(trial, answer).response
        return ScoredResponse(presses, len(onsets) == len(delays) == len(answer), scores)

    @classmethod
    def simulate(cls, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> list[float]:
        """Press sooner for a target that the learner heard as the continuation of a word."""
        onsets = _onsets(trial)
        is_expected = [False] * len(onsets)
        if predictions:
            heard = predictions[0].segmentation
            found = places(trial.properties.get("target", ""), heard.units)
            is_expected = [n > 0 and n not in heard.cuts for n in found] + is_expected
        return [
            max(
                onset
                + rng.gauss(_SIMULATED_MS - _SIMULATED_SAVING_MS * expected, _SIMULATED_SPREAD_MS),
                0,
            )
            for onset, expected in zip(onsets, is_expected, strict=False)
        ]


def _places_in(item: Item) -> list[int]:
    return places(form_of(item, "target"), Segmentation.parse(item["form"]).units)


def _onsets(trial: Trial) -> list[float]:
    return sorted(set(map(float, (trial.key or "").split())))

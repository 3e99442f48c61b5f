from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Annotated

from pydantic import Field

from bidaku.asking import Ask, Starter
from bidaku.options import SettingError
from bidaku.stimuli.items import Item
from bidaku.stimuli.media.audio import Delivery
from bidaku.stimuli.ordering import MAX_TRIALS
from bidaku.stimuli.ordering.constraints import MinDistance
from bidaku.stimuli.ordering.shuffling import shuffle_within
from bidaku.stimuli.sets.sequences import free_rows
from bidaku.stimuli.speech import Voice
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.item_phase import ItemPhase, with_referent
from bidaku.tasks.presentation.shown import visible
from bidaku.tasks.trial import Content, Trial, flattened

_STREAM_FADE_MS = 5000


class Listen(ItemPhase):
    """The participant hears or sees an item, and then presses Next or waits for the next."""

    prompt: str = "Listen."
    """The line shown on each trial. With `steps`, there is none unless you give one."""
    together: Annotated[int, Ask("Items in each trial", "many")] = Field(1, ge=1, le=8)
    """How many different items share a trial. What they show is shuffled, so that its order
    does not tell which sound goes with which."""

    role = "exposure"

    browser_module = OWN_MODULES / "listen.js"
    starters = (
        Starter(
            "Hear a continuous stream",
            "exposure",
            {"start": "button", "items": {"stream": "180"}},
            about="Words run on with no pauses, for some minutes.",
        ),
        Starter(
            "Hear words or sentences one by one", "training", about="Each is a trial of its own."
        ),
        Starter(
            "See pictures and hear their names",
            "training",
            {"prompt": "Look and listen.", "show": "picture"},
            needs_pictures=True,
            about="To learn what words mean.",
        ),
        Starter(
            "Read words or sentences",
            "training",
            {"prompt": "Read this.", "play": "none", "show": "form"},
            about="They are written, and nothing is played.",
        ),
    )

    def delivery(self, study_voice: Voice) -> Delivery:
        delivery = super().delivery(study_voice)
        is_unset = self.items.stream and self.fade_s is None
        # A stream's first and last syllables would give two word boundaries away.
        return delivery._replace(fade_ms=_STREAM_FADE_MS) if is_unset else delivery

    @property
    def has_one_item_a_trial(self) -> bool:
        return self.together == 1

    @property
    def shown_prompt(self) -> str:
        return "" if self.steps and "prompt" not in self.model_fields_set else self.prompt

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        if self.together == 1:
            return [self._linked(content) for content in super().contents(items, context)]
        count, extra = divmod(len(items) * self.order.repeats, self.together)
        if self.order.model_fields_set - {"repeats"}:
            raise SettingError((*context.path, "order"), "with `together`, give only `repeats`.")
        if extra or self.together > len(items) or count > MAX_TRIALS:
            raise SettingError(
                (*context.path, "together"),
                f"{len(items)} items, {self.order.repeats} times each, do not make whole trials "
                f"of {self.together} (at most {MAX_TRIALS:,}). Change `order.repeats`.",
            )
        rows = self._rows(items, count, context)
        return [self._linked(self._merged([items[i] for i in row], context)) for row in rows]

    def describe(self, trials: Sequence[Trial]) -> str:
        return self.describe_items(trials, "listened to")

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        return 1

    def _rows(self, items: Sequence[Item], count: int, context: TrialContext) -> list[list[int]]:
        """Return each trial's items, by index. No item comes twice in one trial."""
        firsts: dict[object, int] = {}
        indices = [firsts.setdefault(tuple(x.values()), index) for index, x in enumerate(items)]
        if len(firsts) == len(items):
            return free_rows(indices, count, self.together, context.rng)
        if max(Counter(indices).values()) * self.together > len(items):
            problem = "an item is too frequent to come at most once in a trial. Lower this."
            raise SettingError((*context.path, "together"), problem)
        tokens = [{"item": str(index)} for index in indices] * self.order.repeats
        limit = MinDistance((*context.path, "together"), "item", self.together)
        order = (int(token["item"]) for token in shuffle_within([tokens], [limit], context.rng))
        rows = [list(islice(order, self.together)) for _ in range(count)]
        return [context.rng.sample(row, len(row)) for row in rows]

    def _merged(self, items: Sequence[Item], context: TrialContext) -> Content:
        parts = [self.before_steps(item, context) for item in items]
        on_screen = context.rng.sample(items, len(items))
        pictures: list[str] = []
        shown = [
            visible(item[column], column in context.ipa_columns, pictures, context)
            for item in on_screen
            for column in self.show
            if item.get(column)
        ]
        merged = Content(
            display=parts[0].display | {"shown": shown},
            sounds=tuple(sound for part in parts for sound in part.sounds),
            pictures=tuple(pictures),
            forms=tuple(f for p in parts for f in (p.sounds if p.forms is None else p.forms)),
            parts=tuple(text for part in parts for text in part.parts or ("",)),
            properties={
                name: flattened(part.properties.get(name, "") for part in parts)
                for name in dict.fromkeys(name for part in parts for name in part.properties)
            },
            members=tuple(part.properties for part in parts),
        )
        return self.with_steps(merged, items, context, on_screen=on_screen)

    @staticmethod
    def _linked(content: Content) -> Content:
        """Give a learner each word alone, and beside each picture."""
        if not (referents := content.referents):
            return content
        words = content.sounds if content.forms is None else content.forms
        pairs = (with_referent(word, picture) for word in words for picture in referents)
        return replace(content, forms=(*words, *pairs))

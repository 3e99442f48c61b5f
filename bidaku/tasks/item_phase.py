"""What the tasks that make a trial of each item have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from pydantic import model_validator

from bidaku.language.english import counted, listed
from bidaku.language.learner_input import LearnerInput
from bidaku.language.segmentation import Segmentation
from bidaku.options import Path, SettingError, problem_at
from bidaku.stimuli.items import (
    JOINT,
    Item,
    foil_columns,
    form_of,
    is_picture,
    is_recording,
    is_video,
    own_sound,
    require_columns,
)
from bidaku.stimuli.media.audio import Delivery
from bidaku.stimuli.scenes import pictures_in, written_out
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.speech.voice import Voice
from bidaku.tasks.base import TIMED_OUT, TrialContext
from bidaku.tasks.item_settings import ItemSettings
from bidaku.tasks.presentation.file_kinds import (
    require_known_kind,
    require_recorded,
    require_showable,
)
from bidaku.tasks.presentation.script import USUAL_GAP_MS, ScriptWriter, Value
from bidaku.tasks.presentation.shown import units_of, visible
from bidaku.tasks.presentation.steps import NEVER_ENDS, columns_in, require_sequence
from bidaku.tasks.responses import FORMATS
from bidaku.tasks.trial import Content, Trial


class ItemPhase(ItemSettings):
    """A task that makes a trial of each item. It plays and shows what its settings say."""

    is_probe: ClassVar[bool] = False
    """Whether a learner judges the items without learning from them."""
    takes_foils: ClassVar[bool] = False
    """Whether foils are options within a trial. If not, they are trials of their own."""

    @model_validator(mode="after")
    def _has_one_schedule(self) -> Self:
        if self.steps and (self.play or self.show):
            name = "play" if self.play else "show"
            raise problem_at((name,), "this phase has `steps`. Move this into one of them.")
        require_sequence(self.steps, paced=self.paced)
        for index, step in enumerate(self.steps):
            if step.presents_options and not self.takes_foils:
                problem = "only a `choice` gives its `options` one after another. Name a column."
                raise problem_at(("steps", index), problem)
        if not self.paced:
            return self
        waits = {"start": self.start == "button"}
        for name in ("start", "replay", "time_limit_s", "feedback"):
            if waits.get(name, getattr(self, name)):
                raise problem_at((name,), "a `paced` trial keeps its own time. Remove this.")
        if self.can_time_out and not any(step.answer for step in self.steps):
            problem = "nobody could answer. Give the phase `steps`, one of them with `answer: yes`."
            raise problem_at(("paced",), problem)
        if not self.can_time_out and any(step.answer for step in self.steps):
            raise problem_at(("steps",), "this task takes no answer. Remove `answer`.")
        return self

    @property
    def is_timed(self) -> bool:
        return bool(self.steps) or self.paced or self.trial_gap_ms is not None

    @property
    def can_time_out(self) -> bool:
        return bool(self.time_limit_s) or (self.paced and self.response_kind != "none")

    @property
    def follows(self) -> bool:
        """Whether it asks about the items of the phase that it is mixed with."""
        return self.mix is not None and self.mix.is_same_item

    @property
    def has_one_item_a_trial(self) -> bool:
        return True

    @property
    def play_columns(self) -> tuple[str, ...] | None:
        """The columns that `play` or the steps name, or None if that is left to the task."""
        if self.follows and self.is_probe and self.play is None and not self.steps:
            return ()
        return columns_in(c for step in self.steps for c in step.play) if self.steps else self.play

    @property
    def show_columns(self) -> tuple[str, ...]:
        """The columns that `show` or the steps name."""
        if self.show or not self.steps:
            return self.show
        return columns_in(dict.fromkeys(c for step in self.steps for c in step.show))

    @property
    def offers_referents(self) -> bool:
        """Whether its options are things that a word could refer to."""
        return False

    @property
    def has_referents(self) -> bool:
        """Whether its settings put a word beside something that it could refer to."""
        shown = set(self.show_columns)
        return bool(shown - {"form"}) and (self.play_columns != () or len(shown) > 1)

    @property
    def item_set(self) -> ItemSet:
        return self.items

    @property
    def scores(self) -> dict[str, str]:
        return self.score_columns | (TIMED_OUT if self.can_time_out else {})

    def delivery(self, study_voice: Voice) -> Delivery:
        voice = study_voice.changed_by(self.voice)
        return Delivery(voice, self.pause_ms, round(1000 * (self.fade_s or 0)), self.level_db)

    def fixed_options(self) -> tuple[str, ...]:
        """Return the possible responses, if they are the same on every trial."""
        return FORMATS[self.response_kind].options

    def offered(self, item: Item) -> Sequence[str]:
        """Return the columns that are the options, in a task that `takes_foils`."""
        return ()

    def offers_stimuli(self, trial: Trial) -> bool:
        """Return whether the trial is a choice between the things that it presents."""
        is_choice = self.response_kind == "category" and not self.fixed_options()
        return is_choice and trial.options == trial.parts

    def plays_options(self, trial: Trial) -> bool:
        """Return whether the trial's last sounds are its options."""
        return self.offers_stimuli(trial) and len(trial.sounds) >= len(trial.options)

    def played(self, item: Item) -> Sequence[str]:
        """Return the columns that are played, in order."""
        if (named := self.play_columns) is not None:
            return named
        return [own] if item.get(own := own_sound(item)) else []

    def shown(self, item: Item) -> Sequence[str]:
        """Return the columns that are shown."""
        return self.show_columns

    def shown_in_units(self, item: Item) -> set[str]:
        """Return the columns that are shown one unit at a time."""
        return {column for step in self.steps if step.each_ms for column in step.show}

    def _shown_values(self, item: Item) -> Iterator[tuple[str, str]]:
        """Yield each thing that comes on the screen, with its column."""
        in_units = self.shown_in_units(item)
        for column in self.shown(item):
            value = item.get(column, "")
            yield from ((column, x) for x in (units_of(value) if column in in_units else [value]))

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        """Raise a `SettingError` if any of the items could not make a trial."""
        require_columns(pool, self.play or (), (*path, "play"))
        require_columns(pool, self.show, (*path, "show"))
        self._require_usable_steps(pool, path)
        for item in pool:
            values = [(c, item.get(c, "")) for c in self.played(item)]
            for column, value in values:
                require_known_kind(column, value, path)
            for column, value in self._shown_values(item):
                require_showable(column, value, path)
                values.append((column, value))
            has_question = (self.follows and self.is_probe) or any(x.text for x in self.steps)
            if not any(value for _, value in values) and not has_question:
                described = ", ".join(filter(None, item.values()))
                raise SettingError(
                    (*path, "items"),
                    f"the item “{described:.80}” has nothing to play or show. Give it a `form` "
                    f"or a `sound`, or name one of its columns under `play` or `show`: "
                    + ", ".join(item),
                )
        if self.play is None and any(item.get("sound") for item in pool):
            require_recorded([item for item in pool if "form" in self.played(item)], path)
        self._require_effect(self.possible_sounds(pool), path)

    def _require_usable_steps(self, pool: Sequence[Item], path: Path) -> None:
        for index, step in enumerate(self.steps):
            step.require_usable(pool, (*path, "steps", index))
            must_end = self.paced or index < len(self.steps) - 1
            if must_end and not (step.has_length or all(_has_video(x, step.show) for x in pool)):
                raise SettingError((*path, "steps", index), NEVER_ENDS)
        is_silent = (
            not (any(map(item.get, self.played(item))) or _has_video(item, self.show_columns))
            for item in pool
        )
        if self.paced and not any(step.times for step in self.steps) and any(is_silent):
            problem = "an item with no sound would be gone at once. Give its time in `steps`, "
            raise SettingError((*path, "paced"), f"{problem}such as `[{{show: form, ms: 2000}}]`.")

    def _require_effect(self, sounds: Sequence[str], path: Path) -> None:
        if self.pause_ms and not any((JOINT if is_recording(s) else " ") in s for s in sounds):
            problem = "this is for the words of a sentence or stream, and the phase plays none."
            raise SettingError((*path, "pause_ms"), f"{problem} Remove it.")
        if self.level_db is not None and not any(map(is_recording, sounds)):
            problem = "this is for recordings, and the phase plays none."
            remedy = "Remove it; or, for a voice's `recordings`, put it under `voice`."
            raise SettingError((*path, "level_db"), f"{problem} {remedy}")

    def possible_sounds(self, pool: Sequence[Item]) -> list[str]:
        return [value for item in pool for c in self.played(item) if (value := item.get(c))]

    def possible_pictures(self, pool: Sequence[Item]) -> list[str]:
        values = (value for item in pool for _, value in self._shown_values(item))
        return [each for value in filter(is_picture, values) for each in pictures_in(value)]

    def arranged(self, items: Sequence[Item], context: TrialContext) -> list[Item]:
        """Return the items as often as they come, in one participant's order."""
        spreading = self.items.spreading(self.order.blocks, (*context.path, "items"))
        return self.order.arrange(items, context.rng, (*context.path, "order"), spreading)

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        labels = [tuple(item.items()) for item in self.arranged(items, context)]
        made = {label: self.present(dict(label), context) for label in dict.fromkeys(labels)}
        return [made[label] for label in labels]

    def present(self, item: Item, context: TrialContext) -> Content:
        """Return the item's trial. It is reused if the item recurs, so nothing here is random."""
        return self.content(item, context, self.key_of(item))

    def key_of(self, item: Item) -> str | None:
        """Return the item's right response, if it has one."""
        return None

    def content(
        self, item: Item, context: TrialContext, key: str | None = None, **display: Any
    ) -> Content:
        """Return the usual trial of an item, with `display` added to what the browser is sent."""
        return self.with_steps(self.before_steps(item, context, key, **display), [item], context)

    def with_steps(
        self,
        content: Content,
        items: Sequence[Item],
        context: TrialContext,
        *,
        on_screen: Sequence[Item] = (),
        options: Sequence[Value] = (),
    ) -> Content:
        """Add the phase's steps, if it has any, to a trial whose sounds are settled."""
        if not self.steps:
            return content
        pictures = list(content.pictures)
        sounds = content.sounds
        writer = ScriptWriter(context, items, sounds, self.gap_ms, on_screen, options, pictures)
        display = content.display | {"steps": writer.write(self.steps)}
        return replace(content, display=display, pictures=tuple(pictures))

    def before_steps(
        self, item: Item, context: TrialContext, key: str | None = None, **display: Any
    ) -> Content:
        """Return what `content` does, but without any steps or the pictures that they show."""
        played = [column for column in self.played(item) if item.get(column)]
        shown = [column for column in self.show_columns if item.get(column)]
        lasting = [] if self.steps else shown
        ipa = context.ipa_columns
        sounds, forms = [item[c] for c in played], [form_of(item, c) for c in played]
        pictures: list[str] = []
        common = {
            "prompt": self.shown_prompt,
            "start": self.start,
            "replay": self.replay,
            "shown": [visible(item[c], c in ipa, pictures, context) for c in lasting],
            "time_limit_ms": round(1000 * (self.time_limit_s or 0)),
            "hides_countdown": not self.countdown,
            "feedback": self.feedback and key is not None,
            "paced": self.paced,
            "keys": self.answer_keys,
        }
        gaps = {
            "gap_ms": self.gap_ms if "gap_ms" in self.model_fields_set else None,
            "trial_gap_ms": self.gap_before_trial,
        }
        display = {name: ms for name, ms in gaps.items() if ms is not None} | display
        heard = forms or [item[column] for column in shown if column in ipa]
        stimulus = forms or [item[column] for column in shown]
        return Content(
            display={name: value for name, value in common.items() if value} | display,
            sounds=tuple(sounds),
            pictures=tuple(pictures),
            forms=None if heard == sounds and not any(map(is_recording, heard)) else _ipa(heard),
            options=self.fixed_options(),
            parts=tuple(stimulus),
            key=key,
            properties=_properties(item, self._named_in_stimulus(item)),
        )

    @property
    def shown_prompt(self) -> str:
        return self.prompt

    @property
    def gap_before_trial(self) -> int | None:
        return USUAL_GAP_MS if self.paced and self.trial_gap_ms is None else self.trial_gap_ms

    @property
    def answer_keys(self) -> tuple[str, ...]:
        """The task's `keys`, if it has that setting."""
        keys: tuple[str, ...] = vars(self).get("keys", ())
        return keys

    def continues(self, content: Content) -> bool:
        """Return whether the trial goes on with the last one's item, as a later word does."""
        return False

    def stimulus_has_form(self, item: Item) -> bool:
        """Return whether the export's `stimulus` gives the item's form, or else a column must."""
        return not {"form", "sound"}.isdisjoint(self.played(item) or self.show_columns)

    def _named_in_stimulus(self, item: Item) -> set[str]:
        foils = foil_columns(item) if self.takes_foils else []
        own = ["form"] * self.stimulus_has_form(item)
        return {*own, *foils, *(f"{foil}_form" for foil in foils)}

    def describe(self, trials: Sequence[Trial]) -> str:
        return self.describe_items(trials)

    def describe_items(self, trials: Sequence[Trial], verb: str = "heard") -> str:
        """Return what was presented, such as “heard 12 words”, for `describe` to go on from."""
        if self.follows and not any(trial.parts for trial in trials):
            return f"were asked about {counted(len(trials), 'trial')} that they had just had"
        if not any(trial.sounds for trial in trials):
            return f"saw {self._amount(trials)}"
        shown = f" (each with its {listed(self.show)} shown)" if self.show else ""
        return f"{verb} {self._amount(trials)}{shown}"

    def _amount(self, trials: Sequence[Trial]) -> str:
        items, count, repeats = self.items, len(trials), self.order.repeats
        if items.stream and not items.plus:
            streams = "a stream" if count == 1 else counted(count, "stream")
            return f"{streams} of {counted(items.stream.words, 'word')}"
        noun = "word" if items.words and not items.foils else "item"
        noun = "sentence" if items.sentences else noun
        if members := trials[0].members:
            return f"{counted(count, 'trial')} of {len(members)} {noun}s"
        if repeats > 1 and count % repeats == 0:
            return f"{counted(count // repeats, noun)} in {count:,} trials"
        return counted(count, noun)

    @classmethod
    def learner_input(cls, trial: Trial) -> LearnerInput:
        forms = trial.sounds if trial.forms is None else trial.forms
        heard = [Segmentation.parse(form) for form in forms]
        return LearnerInput(
            tuple(x.units for x in heard), cls.is_probe, tuple(x.cuts for x in heard)
        )


def with_referent(form: str, picture: str) -> str:
    """A word and a picture as an utterance of two units, so that a learner can associate them."""
    return ".".join(
        "".join(filter(str.isalnum, each)) or "_" for each in (form, written_out(picture))
    )


def _has_video(item: Item, columns: Sequence[str]) -> bool:
    return any(is_video(part) for c in columns for part in item.get(c, "").split(JOINT))


def _ipa(forms: Sequence[str]) -> tuple[str, ...]:
    """A learner can make nothing of a recording that has no transcription."""
    return () if any(map(is_recording, forms)) else tuple(forms)


def _properties(item: Item, hidden: set[str]) -> dict[str, str]:
    return {name: value for name, value in item.items() if name not in hidden and " " not in name}

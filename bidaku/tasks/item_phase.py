"""What the tasks that make a trial of each item have in common."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from bidaku.asking import Ask
from bidaku.language.english import counted, listed
from bidaku.language.learner_input import LearnerInput
from bidaku.language.phones import without_voice
from bidaku.language.segmentation import Segmentation
from bidaku.options import Path, SettingError, problem_at, shorthand
from bidaku.stimuli.items import (
    JOINT,
    Columns,
    Item,
    foil_columns,
    form_of,
    is_picture,
    is_recording,
    is_video,
    own_sound,
    require_columns,
)
from bidaku.stimuli.items import Column as Column
from bidaku.stimuli.media.audio import Delivery
from bidaku.stimuli.ordering import Order
from bidaku.stimuli.scenes import pictures_in, written_out
from bidaku.stimuli.sets import AnySet, ItemSet
from bidaku.stimuli.speech.voice import Voice, VoiceChanges
from bidaku.tasks.base import TIMED_OUT, Phase, TrialContext
from bidaku.tasks.presentation.file_kinds import (
    require_known_kind,
    require_recorded,
    require_showable,
)
from bidaku.tasks.presentation.mix import AnyMix
from bidaku.tasks.presentation.script import USUAL_GAP_MS, ScriptWriter, Value
from bidaku.tasks.presentation.shown import units_of, visible
from bidaku.tasks.presentation.steps import NEVER_ENDS, Step, columns_in, require_sequence
from bidaku.tasks.responses import FORMATS
from bidaku.tasks.trial import Content, Trial

UNLIMITED = 1000
_REPLAYS = {"yes": UNLIMITED, "true": UNLIMITED, "no": 0, "false": 0}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_YES_OR_NO = {"1": "yes", "true": "yes", "y": "yes", "0": "no", "false": "no", "n": "no"}
_YES_OR_NO |= {"yes": "yes", "no": "no"}
ColumnsOrNone = Annotated[Columns, shorthand(lambda word: [] if word == "none" else word)]


class ItemPhase(Phase):
    """A task that makes a trial of each item. It plays and shows what its settings say."""

    items: Annotated[AnySet, Ask(under="get")] = Field(default_factory=ItemSet)
    """Which items it uses, or just the name of a table or a list's file."""
    order: Annotated[Order, Ask(under="order")] = Field(default_factory=Order)
    """How they are ordered."""
    mix: Annotated[
        AnyMix | None, Ask("Mix with the phase before", "order", first={"mix": True})
    ] = None
    """[Mix](mixing.md) its trials with those of the phase before: `alternate`, `shuffle`,
    `same-item` for a second response to each, such as confidence, or `partner` for the
    [partner's](pairs.md) response to each."""
    prompt: Annotated[str, Ask("Line on the screen", "do", first=True, hint="")] = ""
    """The line shown on each trial."""
    play: Annotated[
        ColumnsOrNone | None,
        Ask(
            "What is played",
            "get",
            first={"items.stream": False, "items.foils": False},
            when={"steps": False},
            words={"none": "Nothing"},
            start="form",
            hint="With no tick, each item's own sound.",
        ),
    ] = None
    """The columns to play, in order, or `none`. By default `sound`, or else
    `form`; but a choice between forms plays only its options."""
    show: Annotated[
        ColumnsOrNone,
        Ask("What is shown", "get", first={"items.stream": False}, when={"steps": False}, hint=""),
    ] = ()
    """The columns to show: pictures, videos or text. `form` is shown in the study's spelling."""
    steps: Annotated[
        tuple[Step, ...],
        Ask(
            "Timed steps",
            "get",
            first={"steps": True},
            entry="step",
            start={"ms": "1000"},
            hint="In place of what is played and shown: one thing after another.",
        ),
    ] = Field((), max_length=100)
    """In place of `play` and `show`: what is shown and played in turn, and for how long, such as
    `[{text: "+", ms: 500}, {show: picture, play: form}]`. There can be 100."""
    paced: Annotated[
        bool,
        Ask("Trials follow by themselves", "do", hint="Each ends when its steps or sounds do."),
    ] = False
    """Each trial ends when its steps or sounds do, and no sooner, and the next follows by itself.
    A task with an answer needs a step that opens it."""
    trial_gap_ms: Annotated[int | None, Ask("Blank before each trial (ms)", "order")] = Field(
        None, ge=0, le=60_000
    )
    """The blank before each trial. By default 500 in a `paced` phase; otherwise 350 before a silent
    trial, and none before a sound."""
    gap_ms: Annotated[int, Ask("Gap between sounds (ms)", "get")] = Field(
        USUAL_GAP_MS, ge=0, le=60_000
    )
    """The gap between one sound and the next, and between options that come one after another."""
    start: Annotated[
        Literal["automatic", "button"],
        Ask(
            "The sound starts",
            "get",
            when={"paced": False},
            hint="",
            offers={"automatic": "By itself", "button": "When they press Play"},
        ),
    ] = "automatic"
    """Whether the sound starts by itself, or when the participant presses Play."""
    replay: Annotated[
        int,
        Field(ge=0),
        shorthand(lambda word: _REPLAYS.get(word.lower(), word)),
        Ask(
            "Listening again",
            "get",
            when={"paced": False},
            hint="",
            offers={"0": "Not allowed", "1": "Once", "2": "Twice", "yes": "As often as they like"},
        ),
    ] = 0
    """How often the participant may listen again: a number, `yes` or `no`."""
    time_limit_s: Annotated[float | None, Ask("Time limit (s)", "do", when={"paced": False})] = (
        Field(None, ge=0.1, le=3600)
    )
    """After this long the trial ends by itself, counted from when an answer can be given.
    What was typed or marked by then is stored, but not scored."""
    countdown: Annotated[
        bool, Ask("Show the time left", "do", when={"time_limit_s": True}, hint="")
    ] = True
    """Whether the `time_limit_s` counts down on the screen."""
    feedback: Annotated[
        bool,
        Ask(
            "Say whether each answer was right",
            "do",
            when={"paced": False, "role": "test"},
            hint="",
        ),
    ] = False
    """Say after each answer whether it was right, and what the right one is."""
    voice: Annotated[
        VoiceChanges, Ask("Another voice in this phase", "get", like=Voice, hint="")
    ] = Field(default_factory=dict)
    """Settings of the study's `voice` that differ in this phase, such as `{stress: initial}`."""
    pause_ms: Annotated[int, Ask("Pause between words (ms)", "get", hint="")] = Field(
        0, ge=0, le=5000
    )
    """Silence between the words of a sentence or stream."""
    fade_s: Annotated[float | None, Ask("Fade in and out (s)", "get", hint="")] = Field(
        None, ge=0, le=60
    )
    """Fade each sound in and out. A stream that is only listened to gets 5 s, and others none."""
    level_db: Annotated[float | None, Ask("Level of recordings (dB)", "get")] = Field(
        None, ge=-60, le=-3
    )
    """Bring every recording to this mean level, such as -23. By default they play as they are."""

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


class KeyedPhase(ItemPhase):
    """A task whose right answers, if it has any, are in one of the items' columns."""

    key: Annotated[
        Column | None,
        Ask(
            "Right answer",
            "do",
            first=True,
            words={"": "None is right or wrong"},
            hint="The column that holds it.",
        ),
    ] = None
    """The column that holds the right answer. Where it is blank, none is right or wrong."""

    _own_yes_and_no: dict[str, str] = PrivateAttr(default_factory=dict)

    is_probe = True

    def take_as_answers(self, yes: str, no: str) -> None:
        """Let the key be written in the study's own words for yes and no."""
        if yes.lower() != no.lower():
            self._own_yes_and_no = {yes.lower(): "yes", no.lower(): "no"}

    def has_key(self) -> bool:
        return self.key is not None

    def key_of(self, item: Item) -> str | None:
        key = item.get(self.key or "") or None
        if key and self.response_kind == "binary":
            return (self._own_yes_and_no | _YES_OR_NO).get(key.lower(), key.lower())
        return without_voice(key) if key and self.fixed_options() else key

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        super().require_usable(pool, path)
        require_columns(pool, [self.key] if self.key else (), (*path, "key"))
        keys = {key for item in pool if (key := self.key_of(item))}
        if (allowed := self.fixed_options()) and (odd := keys - set(allowed)):
            raise SettingError(
                (*path, "key"), f"it holds “{min(odd)}”. Use only: {', '.join(allowed)}."
            )
        odd = {key for key in keys if not _NUMBER.fullmatch(key)}
        if odd and self.response_kind == "number":
            raise SettingError((*path, "key"), f"it holds “{min(odd):.60}”. Use only numbers.")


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

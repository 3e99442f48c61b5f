"""The settings of every phase that has items. `ItemPhase` makes trials by them."""

from typing import Annotated, Literal

from pydantic import Field

from bidaku.asking import Ask
from bidaku.options import shorthand
from bidaku.stimuli.items import (
    Columns,
)
from bidaku.stimuli.ordering import Order
from bidaku.stimuli.sets import AnySet, ItemSet
from bidaku.stimuli.speech.voice import Voice, VoiceChanges
from bidaku.tasks.base import Phase
from bidaku.tasks.presentation.mix import AnyMix
from bidaku.tasks.presentation.script import USUAL_GAP_MS
from bidaku.tasks.presentation.steps import Step

UNLIMITED = 1000
_REPLAYS = {"yes": UNLIMITED, "true": UNLIMITED, "no": 0, "false": 0}
ColumnsOrNone = Annotated[Columns, shorthand(lambda word: [] if word == "none" else word)]


class ItemSettings(Phase):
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

"""The steps of a trial, as a study file gives them."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.language.english import listed
from bidaku.options import Options, Path, SettingError, problem_at
from bidaku.stimuli.items import Column, Columns, Item, require_columns

OPTIONS = "options"
"""In a step, this stands for the task's options and not for a column."""
MAX_MS = 3_600_000
MAX_STEPS = 5000
"""In one trial, with each unit of a sequence and each blank counted."""
NEVER_ENDS = "this step would never end. Give it `ms`."
_NUMBER = re.compile(r"[-+]?[0-9.,]+(_?m?s)?")
_WHOLE = re.compile(r"[0-9]{1,7}(\.0+)?")
_TIME_WANTED = f"a whole number of ms from 0 to {MAX_MS:,}"


class Step(Options):
    """What is shown and played for a while. A step with only `ms` is a blank. The last step stays
    on the screen until the answer, unless it has `ms` or `each_ms`. See [Timing](timing.md)."""

    text: Annotated[str, Ask("Fixed text", hint="Such as + for a fixation cross.")] = Field(
        "", max_length=1000
    )
    """Text that is the same on every trial, such as a fixation cross: `"+"`."""
    show: Annotated[Columns, Ask("Shown", first=True, hint="")] = ()
    """The columns to show. `options` shows the ways to answer from here on, before they can be
    used; or with `each_ms`, it presents a `choice`'s options one after another."""
    play: Annotated[Columns, Ask("Played", first=True, hint="")] = ()
    """The columns to play, one after another. In a `choice`, `options` stands for its options."""
    ms: Annotated[
        Column | None,
        Ask(
            "Lasts (ms)",
            first=True,
            control="commas",
            when={"each_ms": False},
            hint="A number, or a column. By default, as long as its sounds.",
        ),
    ] = None
    """How long it lasts, up to an hour; or a column that has each item's time. By default, as long
    as its sounds and videos. A longer sound plays on through the next steps."""
    each_ms: Annotated[
        Column | None,
        Ask(
            "One unit at a time, each for (ms)",
            control="commas",
            hint="Syllables, words or pictures of a sequence.",
        ),
    ] = None
    """Show a sequence one unit at a time, each for this long: the parts that ` + ` joins, a
    sentence's words, or syllables that are spelt as a picture each. It too may be a column. A
    trial can have 5,000 units and blanks."""
    blank_ms: Annotated[int, Ask("Blank between units (ms)", when={"each_ms": True}, hint="")] = (
        Field(0, ge=0, le=60_000)
    )
    """With `each_ms`: a blank between one unit and the next."""
    answer: Annotated[
        bool, Ask("They can answer from here", hint="Reaction times then count from this step.")
    ] = False
    """The answer can be given from this step's onset, and `rt_ms` counts from there. By default
    that is when the steps end."""

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        for name, time in self.times.items():
            if _NUMBER.fullmatch(time) and not _is_time(time):
                raise problem_at((name,), f"should be {_TIME_WANTED}, or a column, not “{time}”.")
        if self.each_ms and self.ms:
            raise problem_at(("ms",), "with `each_ms`, the units decide the length. Remove this.")
        if self.each_ms and not self.show:
            raise problem_at(("each_ms",), "this needs a sequence. Name its column under `show`.")
        if self.blank_ms and not self.each_ms:
            problem = "this goes with `each_ms`. For a blank of its own, add a step: `{ms: 500}`."
            raise problem_at(("blank_ms",), problem)
        return self

    @property
    def times(self) -> dict[str, str]:
        return {name: time for name in ("ms", "each_ms") if (time := getattr(self, name))}

    @property
    def has_length(self) -> bool:
        return bool(self.times or self.play)

    @property
    def presents_options(self) -> bool:
        """Whether it gives the options one after another."""
        return OPTIONS in self.play or bool(self.each_ms and OPTIONS in self.show)

    def length_for(self, item: Item) -> int | None:
        """Return its `ms` or `each_ms` for this item, or None if it has neither."""
        time = self.ms or self.each_ms
        return None if time is None else int(float(time if _is_time(time) else item[time]))

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        require_columns(pool, columns_in(self.play), (*path, "play"))
        require_columns(pool, columns_in(self.show), (*path, "show"))
        for name, column in self.times.items():
            if not _is_time(column):
                require_columns(pool, [column], (*path, name))
                if odd := [x.get(column, "") for x in pool if not _is_time(x.get(column, ""))]:
                    problem = f"`{column}` has “{odd[0]:.20}”. Give every item {_TIME_WANTED}."
                    raise SettingError((*path, name), problem)

    def describe(self) -> str:
        """Return its part of the methods' account of a trial."""
        parts = [f"“{self.text}”"] * bool(self.text)
        is_same = self.show == self.play
        parts += [f"the {listed(self.show)} shown{' and played' * is_same}"] * bool(self.show)
        parts += [f"the {listed(self.play)} played"] * (bool(self.play) and not is_same)
        said = " and ".join(parts) or "a blank"
        if time := self.ms or self.each_ms:
            length = f"{int(float(time)):,} ms" if _is_time(time) else f"the item's {time}"
            said += f" one unit at a time, for {length} each" if self.each_ms else f" for {length}"
        said += f" and {self.blank_ms:,} ms apart" * bool(self.blank_ms)
        return said + ", from whose onset the answer could be given and was timed" * self.answer


def columns_in(named: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in named if name != OPTIONS)


def require_sequence(steps: Sequence[Step], *, paced: bool) -> None:
    """Raise a validator's error unless the steps can follow one another."""
    for index, step in enumerate(steps if paced else steps[:-1]):
        # What it shows may turn out to be a video.
        if not (step.has_length or columns_in(step.show)):
            raise problem_at(("steps", index), NEVER_ENDS)
    if len(opening := [index for index, step in enumerate(steps) if step.answer]) > 1:
        problem = "an earlier step has opened the answer. Remove one of the two."
        raise problem_at(("steps", opening[1], "answer"), problem)


def _is_time(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text)) and float(text) <= MAX_MS

"""Words joined into sentences and streams, each word at a frequency that is fixed."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import cycle, islice
from math import lcm
from random import Random
from typing import Annotated, Self, TypeVar

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.language.phones import without_voice
from bidaku.language.segmentation import Segmentation, require_dots
from bidaku.options import Path, SettingError, problem_at, shorthand
from bidaku.stimuli.context import blaming
from bidaku.stimuli.items import (
    JOINT,
    Item,
    OneOrMore,
    grouped,
    identity,
    in_common,
    is_recording,
    own_sound,
    require_columns,
    words_column,
)
from bidaku.stimuli.ordering import Spacing, evenly, in_proportion
from bidaku.stimuli.ordering.constraints import MinDistance
from bidaku.stimuli.ordering.shuffling import shuffle_within
from bidaku.stimuli.sets.targets import EDGE_WORDS, as_word, places, positions, replace_syllables

T = TypeVar("T")
TokenSampler = Callable[[Sequence[Item], int], list[Item]]
"""Draws a number of tokens of these words, in random order, at their frequencies."""
_PLAIN = "plain form"
_SWAPS_PER_TOKEN = 10
_MOST_STREAM_WORDS = 50_000


class Stream(Spacing):
    words: Annotated[
        int,
        Ask(
            "Words in the stream",
            "many",
            first=True,
            hint="No word comes twice running. The timeline says how long the stream lasts.",
        ),
    ] = Field(ge=2, le=10_000)
    """Its length. Words with a `slot` take turns by it. Of others, none comes twice running, and
    the transitions between them are evened out."""
    count: Annotated[
        int, Ask("Number of trials", "many", first=True, hint="Each has a stream of its own.")
    ] = Field(1, ge=1, le=200)
    """How many different streams, one to a trial. Together they can have 50,000 words."""
    rounds: Annotated[int, Ask("Stretches that each have every word equally", "order", hint="")] = (
        Field(1, ge=1)
    )
    """Spread each word evenly over this many stretches of the stream, which are shuffled one by
    one. For 6 words, `{words: 240, rounds: 10}` has each 4 times in every 24."""
    targets: Annotated[
        OneOrMore | None,
        Ask(
            "Targets to listen for",
            first={"response_kind": "presses"},
            words={"syllables": "Each syllable of the words"},
            hint="Syllables or words, one to a stream; or “syllables” for all.",
        ),
    ] = None
    """Syllables or words to listen for, one to a stream, in turn; or `syllables` for all of the
    words'. Among recorded words, a target can be a recording's file."""
    insert: Annotated[
        int, Ask("Times that the target is put between words", when={"targets": True}, hint="")
    ] = Field(0, ge=0)
    """How often the target is put between two words, away from the stream's ends."""
    replace: Annotated[
        int, Ask("Times that the target replaces a syllable", when={"targets": True}, hint="")
    ] = Field(0, ge=0)
    """How often the target takes the place of a syllable inside a word. These are spread through
    the stream, and evenly over the words and their syllables. At most one word in three."""

    @model_validator(mode="after")
    def _has_room_for_targets(self) -> Self:
        if self.words * self.count > _MOST_STREAM_WORDS:
            problem = f"the streams would have over {_MOST_STREAM_WORDS:,} words in all. Lower it."
            raise problem_at(("count",), problem)
        if self.rounds > self.words:
            raise problem_at(("rounds",), "there cannot be more rounds than `words`. Lower it.")
        for name in ("insert", "replace"):
            if getattr(self, name) and not self.targets:
                raise problem_at((name,), "this needs `targets`. Add them.")
        if self.replace > max(self.words - 2 * EDGE_WORDS, 0) // 3:
            raise problem_at(("replace",), "the stream is too short for so many. Lower it.")
        if self.insert > max(self.words - 2 * EDGE_WORDS + 1, 0) // 2:
            raise problem_at(("insert",), "the stream is too short for so many. Lower it.")
        return self

    def draw(
        self, words: Sequence[Item], sample: TokenSampler, rng: Random, path: Path
    ) -> list[Item]:
        streams = [self._tokens(words, sample, rng, path) for _ in range(self.count)]
        if not self.targets:
            return [_joined(tokens) for tokens in streams]
        require_columns(words, ["form"], (*path, "targets"))
        at_place = positions(words)
        names = list(at_place) if self.targets == ("syllables",) else self.targets
        targets = [as_word(name, words) for name in names]
        with blaming((*path, "targets")):
            require_dots(self._searched_syllables(targets, at_place))
        for target in targets:
            self._require_placeable(target, words, path)
        items = []
        for tokens, target in zip(streams, cycle(rng.sample(targets, len(targets)))):
            if self.replace:
                replace_syllables(tokens, target["form"], self.replace, rng)
            gaps = range(EDGE_WORDS, len(tokens) - EDGE_WORDS + 1, 2)
            for gap in sorted(rng.sample(gaps, self.insert), reverse=True):
                tokens.insert(gap, target)
            cue = {"target": target.get("sound", target["form"])}
            cue |= {"target_form": target["form"]} if "sound" in target else {}
            position = at_place.get(identity(without_voice(target["form"])), "")
            items.append(_joined(tokens) | cue | {"position": position})
        return items

    def _searched_syllables(self, targets: Sequence[Item], syllables: Collection[str]) -> list[str]:
        """Return those of the words' syllables that a target takes the place of, or lies inside."""
        if self.replace or self.targets == ("syllables",):
            return list(syllables)
        forms = [identity(without_voice(target["form"])) for target in targets]
        return [each for each in syllables if any(x in each and x != each for x in forms)]

    def _require_placeable(self, target: Item, words: Sequence[Item], path: Path) -> None:
        form, is_recorded = target["form"], own_sound(words[0]) == "sound"
        if self.replace and (is_recorded or "sound" in target):
            problem = "a recorded word cannot be taken apart. Join it from syllables, with the"
            raise SettingError((*path, "replace"), f"{problem} voice's `recordings`.")
        if self.insert and is_recorded != ("sound" in target):
            problem = "to be put among recorded words, a target must be a recording's file; among"
            raise SettingError((*path, "targets"), f"{problem} spoken ones, a form.")
        syllables = (Segmentation.parse(word["form"]).units for word in words)
        if not (self.insert or self.replace or any(places(form, each) for each in syllables)):
            problem = f"no word has the syllable “{form}”. Correct it, or add `insert`."
            raise SettingError((*path, "targets"), problem)

    def _tokens(
        self, words: Sequence[Item], sample: TokenSampler, rng: Random, path: Path
    ) -> list[Item]:
        if slots := slots_of(words):
            is_ordered = self.apart or self.max_run or self.never or self.rounds > 1
            if is_ordered or self.words % len(slots):
                problem = f"these words have {len(slots)} slots, which fix their order. Give only"
                raise SettingError(path, f"{problem} `words`, as a multiple of {len(slots)}.")
            rows = zip(*(sample(slot, self.words // len(slots)) for slot in slots), strict=True)
            return [word for row in rows for word in row]
        constraints = self.constraints(words, path)
        tokens, word = _as_words(sample(words, self.words), _word_column(words), 2)
        if word not in self.apart:
            constraints.append(MinDistance(path, word, 2))
        return shuffle_within(self._in_rounds(tokens, word, rng), constraints, rng, balance=word)

    def _in_rounds(self, tokens: list[Item], word: str, rng: Random) -> list[list[Item]]:
        if self.rounds == 1:
            return [tokens]
        by_word = [token for each in grouped(tokens, [word]).values() for token in each]
        return [by_word[n :: self.rounds] for n in rng.sample(range(self.rounds), self.rounds)]


Streams = Annotated[Stream, shorthand(lambda length: {"words": length})]


def token_sampler(
    words: Sequence[Item], weights: Sequence[str] | None, rng: Random, path: Path
) -> TokenSampler:
    """Make the sampler for `even`, `zipf` (1/rank in order), a column, or a list of numbers."""
    if weights in (None, ("even",)):
        return lambda some, count: evenly(some, count, rng)
    if weights == ("zipf",):
        return lambda some, count: in_proportion(
            some, [1 / rank for rank in range(1, len(some) + 1)], count, rng
        )
    assert weights
    texts = [word.get(weights[0], "") for word in words] if len(weights) == 1 else weights
    try:
        numbers = {id(word): float(text) for word, text in zip(words, texts, strict=True)}
    except ValueError:
        numbers = {}
    if not numbers or not all(0 < number < 1e15 for number in numbers.values()):
        raise SettingError(
            path,
            "should be `even`, `zipf`, a column of positive numbers, "
            f"or a list of {len(words)} of them.",
        )
    return lambda some, count: in_proportion(some, [numbers[id(w)] for w in some], count, rng)


def draw_sentences(
    words: Sequence[Item],
    count: int,
    length: int,
    sample: TokenSampler | None,
    rng: Random,
    path: Path,
) -> list[Item]:
    """Draw sentences, by slots if the words have them. With no `sample`, words are used evenly."""
    rows: Sequence[Sequence[Item]]
    if slots := slots_of(words):
        columns = (sample(slot, count) if sample else evenly(slot, count, rng) for slot in slots)
        rows = list(zip(*columns, strict=True))
    elif sample or len(grouped(words, [_word_column(words)])) < len(words):
        # A very frequent word must come twice in some sentences, but never twice running.
        distance = 2 if sample else length
        drawn = sample(words, count * length) if sample else evenly(words, count * length, rng)
        drawn, word = _as_words(drawn, _word_column(words), distance)
        tokens = iter(shuffle_within([drawn], [MinDistance(path, word, distance)], rng))
        rows = [list(islice(tokens, length)) for _ in range(count)]
    elif length > len(words):
        problem = f"a sentence of {length} different words cannot be made from {len(words)}."
        raise SettingError(path, f"{problem} Shorten it, or add words.")
    else:
        indices = free_rows(range(len(words)), count, length, rng)
        rows = [[words[index] for index in row] for row in indices]
    return [_joined(row) for row in rows]


def has_slots(words: Sequence[Item]) -> bool:
    return any(word.get("slot") for word in words)


def slots_of(words: Sequence[Item]) -> list[list[Item]]:
    """Group words by slot, in the order of the slots' numbers, or else as they are first listed."""
    slots = grouped(words, ["slot"]) if has_slots(words) else {}
    is_numbered = all(name.isdecimal() for (name,) in slots)
    return [
        slots[key] for key in (sorted(slots, key=lambda k: float(k[0])) if is_numbered else slots)
    ]


def _word_column(words: Sequence[Item]) -> str:
    """Return the column that identifies a word. Two speakers' recordings of a form are one word."""
    return "form" if all(word.get("form") for word in words) else "sound"


def _as_words(tokens: list[Item], column: str, distance: int) -> tuple[list[Item], str]:
    """Return the tokens and the column to keep apart. A form in two voices is one word too,
    unless it is too frequent for that, as the syllable of a continuum is."""
    counts = Counter(without_voice(token[column]) for token in tokens)
    is_voiced = len(counts) < len({token[column] for token in tokens})
    if not is_voiced or (max(counts.values()) - 1) * distance >= len(tokens):
        return tokens, column
    return [token | {_PLAIN: without_voice(token[column])} for token in tokens], _PLAIN


def joinable(words: Sequence[Item], traced: Collection[str], path: Path) -> list[Item]:
    """Check that the words can be joined, and copy the `traced` columns for sequences to keep."""
    column = "sound" if any(word.get("sound") for word in words) else "form"
    for word in words:
        if not word.get(column) or (column == "sound" and not is_recording(word[column])):
            described = ", ".join(filter(None, word.values()))
            needed = "recording's file name" if column == "sound" else "`form`"
            raise SettingError(path, f"the word “{described:.80}” has no {needed}. Give it one.")
    return [word | {words_column(c): word[c] for c in traced if c in word} for word in words]


def shared_columns(words: Sequence[Item]) -> Item:
    """Return the values that all the words share, such as their grammar's name."""
    own = {"form", "sound", "length"}
    return {name: value for name, value in in_common(words).items() if name not in own}


def _joined(words: Sequence[Item]) -> Item:
    joints = {"form": " ", "sound": JOINT}
    joined = {
        column: joint.join(word[column] for word in words)
        for column, joint in joints.items()
        if all(word.get(column) for word in words)
    }
    for column in (name for name in words[0] if " " in name):
        joined[column] = "\n".join(dict.fromkeys(word.get(column, "") for word in words))
    return joined


def free_rows(words: Sequence[T], count: int, length: int, rng: Random) -> list[list[T]]:
    """Draw rows with no word twice, in which words are used evenly in each column and overall."""
    if 2 * length <= len(words):
        rows = _in_a_cycle(words, count, length, rng)
    else:
        # Rows this full leave little or no room for the swaps below, so each round has a cycle
        # of its own, and its own order of the columns.
        rows = []
        while len(rows) < count:
            order = rng.sample(range(length), length)
            one_round = _in_a_cycle(words, min(len(words), count - len(rows)), length, rng)
            rows += [[row[place] for place in order] for row in one_round]
        rng.shuffle(rows)
    # Swaps within a column keep the counts, and wipe out a cycle's transitions.
    swaps = _SWAPS_PER_TOKEN * count * length
    for first, second, place in zip(
        *(rng.choices(rows, k=swaps) for _ in range(2)), cycle(range(length)), strict=False
    ):
        if first[place] not in second and second[place] not in first:
            first[place], second[place] = second[place], first[place]
    return rows


def _in_a_cycle(words: Sequence[T], count: int, length: int, rng: Random) -> list[list[T]]:
    # Dealing in a cycle is even overall. Skipping a word each time that the cycle and the
    # rows line up makes it even in each column too.
    ring, period = rng.sample(words, len(words)), lcm(len(words), length)
    tokens = [ring[(index + index // period) % len(words)] for index in range(count * length)]
    return [tokens[start : start + length] for start in range(0, len(tokens), length)]

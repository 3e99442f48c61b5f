"""The situations and choices that a cross-situational learner goes through, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, count, pairwise
from operator import iadd, itemgetter
from struct import pack
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.learner_input import NameChoice, ReferentChoice, Situation, SituationEvent

Indices = NDArray[np.int64]
Names = str | Iterable[str]
"""Words or referents: a list of them, or one string with spaces between them."""
AnyEvent = SituationEvent | tuple[Names, Names]

_PLAIN = {tuple, list}


class SituationArrays(NamedTuple):
    """Words and referents are in groups: one of each for a situation, and then the choices'.

    Each array of offsets says where a run starts in another array, and where the last ends.
    """

    words: Indices
    word_offsets: Indices
    referents: Indices
    referent_offsets: Indices
    asked_after: Indices
    """For each choice, how many situations came before it."""
    name_offsets: Indices
    """Into the groups of words, so the first is the number of situations."""
    offered: Indices
    """For each choice, its group of referents."""
    choice_offsets: Indices
    """Into the options. They are a choice's names if it has as many, and else its referents."""


@dataclass(frozen=True, eq=False)
class Situations:
    """One participant's events. Encode them once, to run several learners or settings on them.

    Words and referents are numbered as they first come in a situation, so those met so far are
    always the first so many. Any that are only asked about come last.
    """

    words: Sequence[str]
    referents: Sequence[str]
    arrays: SituationArrays

    @classmethod
    def of(cls, given: "Iterable[AnyEvent] | Self") -> Self:
        if isinstance(given, cls):
            return given
        assert not isinstance(given, Situations)
        events = list(given)
        # Tidying each event takes longer than a learner does, and most input needs none.
        with suppress(TypeError, ValueError):
            return cls._of_tidy(events)
        return cls._of_tidy([*map(_checked, events)])

    @classmethod
    def _of_tidy(cls, events: Sequence[Any]) -> Self:
        """Raise a `TypeError` or a `ValueError` if `_checked` would change or refuse an event."""
        from bidaku.models.tidy_situations import is_tidy

        heard, shown, choices = [], [], [0, 0, 0, 0]
        options: list[Any] = []
        names: list[Any] = []
        latest, offered = None, 0
        for event in events:
            if (kind := type(event)) is Situation:
                heard.append(event.words)
                shown.append(event.referents)
            elif kind is ReferentChoice or kind is NameChoice:
                if kind is ReferentChoice:
                    names.append(event.words)
                    offered += len(event.referents)
                else:
                    names.extend(_plain(event.names))
                    offered += len(event.names)
                # A test often offers the same referents throughout.
                if event.referents != latest or not options:
                    options.append(latest := event.referents)
                choices += len(heard), len(names), len(options) - 1, offered
            else:
                said, seen = event if kind in _PLAIN else []
                heard.append(said)
                shown.append(seen)
        words, *of_words = _numbered(heard + names)
        referents, *of_referents = _numbered(shown + options)
        table = np.array(choices).reshape(-1, 4).T.copy()
        table[1:3] += len(heard)
        arrays = SituationArrays._make(
            (*of_words, *of_referents, table[0, 1:], table[1], table[2, 1:], table[3])
        )
        if not is_tidy(arrays, np.empty(len(words) + len(referents), np.int64)):
            raise ValueError
        return cls(words, referents, arrays)

    @cached_property
    def events(self) -> list[SituationEvent]:
        arrays = self.arrays
        heard = _groups(self.words, arrays.words, arrays.word_offsets)
        shown = _groups(self.referents, arrays.referents, arrays.referent_offsets)
        events: list[SituationEvent] = [*map(Situation, heard[: arrays.name_offsets[0]], shown)]
        for index, (first, stop) in enumerate(pairwise(arrays.name_offsets)):
            names, referents = tuple(heard[first:stop]), shown[arrays.offered[index]]
            by_name = len(names) == arrays.choice_offsets[index + 1] - arrays.choice_offsets[index]
            choice = (
                NameChoice(names, referents) if by_name else ReferentChoice(names[0], referents)
            )
            events.insert(arrays.asked_after[index] + index, choice)
        return events

    @property
    def choice_offsets(self) -> Indices:
        """Where each choice's options start in a learner's probabilities, and the last ends."""
        return self.arrays.choice_offsets

    def by_choice(self, probabilities: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        return np.split(probabilities, self.choice_offsets[1:])[:-1]


def names_in(given: Any) -> tuple[str, ...]:
    """Return the words or referents in a list or a string, each once."""
    if not isinstance(given, Iterable):
        raise UserError(f"{given!r:.60} is no list of words or referents. Put it in brackets.")
    if isinstance(given, set | frozenset):
        # A set's order differs from one process to the next, and would change what a seed gives.
        given = sorted(map(str, given))
    return tuple(dict.fromkeys(given.split() if isinstance(given, str) else map(str, given)))


def _checked(event: Any) -> SituationEvent:
    choice: ReferentChoice | NameChoice
    match event:
        case Situation(words, referents) | (words, referents):
            heard, shown = names_in(words), names_in(referents)
            # Where either is missing there is nothing to associate, and the other leaves no trace.
            return Situation(heard, shown) if heard and shown else Situation((), ())
        case ReferentChoice(words, referents):
            offered = referents.split() if isinstance(referents, str) else map(str, referents)
            choice = ReferentChoice(names_in(words), tuple(offered))
            has_options = bool(choice.referents)
        case NameChoice(names, referents):
            choice = NameChoice(tuple(map(names_in, names)), names_in(referents))
            has_options = bool(choice.names)
        case _:
            example = '(["bosa", "gasser"], ["cup", "dog"])'
            raise UserError(
                f"{event!r:.60} is no situation. Write each as words and referents: {example}."
            )
    if not has_options:
        raise UserError(f"{event!r:.60} has no options. Give some to choose from.")
    return choice


def _plain(groups: Sequence[Any]) -> Sequence[Any]:
    if not _PLAIN.issuperset(map(type, groups)):
        raise TypeError
    return groups


def _numbered(groups: list[Any]) -> tuple[list[str], Indices, Indices]:
    """Return the names in the order in which they come, their numbers, and the groups' offsets."""
    known: dict[Any, int] = defaultdict(count().__next__)
    offsets = accumulate(map(len, _plain(groups)), initial=0)
    names: list[Any] = reduce(iadd, groups, [])
    numbers = itemgetter(*names)(known) if len(names) > 1 else [known[each] for each in names]
    if not {str}.issuperset(map(type, known)):
        raise TypeError
    # Packing is several times as quick as `np.array`.
    packed = bytearray(pack(f"{len(names) + len(groups) + 1}q", *numbers, *offsets))
    both = np.frombuffer(packed, np.int64)
    return list(known), both[: len(names)], both[len(names) :]


def _groups(names: Sequence[str], numbers: Indices, offsets: Indices) -> list[tuple[str, ...]]:
    written = tuple(names[each] for each in numbers.tolist())
    return [written[start:stop] for start, stop in pairwise(offsets.tolist())]

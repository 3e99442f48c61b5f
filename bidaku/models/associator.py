"""What a cross-situational learner must be able to do, and the frozen model that it makes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Real
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.english import counted
from bidaku.language.learner_input import NameChoice, ReferentChoice, Situation
from bidaku.models.limits import Limits, remembered
from bidaku.models.link import luce_shares
from bidaku.models.producer import with_first_rows
from bidaku.models.reading import Columns
from bidaku.models.situations import Names, Situations, names_in

if TYPE_CHECKING:
    import pandas as pd

_resolved = cache(resolve_name)


class Associator(Protocol):
    """One participant. It is made as `associator(settings, rng)`, and meets situations in order."""

    def observe(self, situation: Situation) -> None:
        """Learn from `words` that came with `referents`."""

    def strength(self, word: str, referent: str) -> float:
        """Return how strongly the word is tied to the referent, from 0 up. Either may be new."""

    def state(self) -> Columns:
        """Return what has been learned, as lists under headings."""


MakeAssociator = Callable[[Any, np.random.Generator], Associator]


class Associations(NamedTuple):
    """What some runs through the same situations come to."""

    probabilities: NDArray[np.float64]
    """For each option of each choice, its share of their strength, averaged over the runs."""
    table: Callable[[], Columns]
    """Returns the state that the last run ended in."""


def associate(
    associator: MakeAssociator | str,
    name: str,
    settings: Any,
    situations: Situations,
    seed: int,
    runs: int,
) -> Associations:
    """Take a learner through the situations. A compiled one makes all its runs in one call."""
    if isinstance(associator, str):
        compiled: Associations = _resolved(associator)(situations, settings, seed, runs)
        return compiled
    total = np.zeros(situations.choice_offsets[-1])
    for run in range(runs):
        participant = associator(settings, np.random.default_rng([seed, run]))
        shares: list[float] = []
        for event in situations.events:
            if not isinstance(event, Situation):
                strengths = [_strength(participant, name, each) for each in event.options]
                shares += luce_shares(np.array(strengths)).tolist()
            elif event.words:
                participant.observe(event)
        total += shares
    return Associations(total / runs, lambda: participant.state())


def associate_within(
    limits: Limits,
    unlimited: Callable[[Situations, int, int], Associations],
    situations: Situations,
    seed: int,
    runs: int,
) -> Associations:
    """Answer each block of choices from only the situations that are remembered when it comes."""
    events, total = situations.events, np.zeros(situations.choice_offsets[-1])
    # One more choice, with nothing to ask, tells what is remembered at the end.
    is_choice = np.array([*(not isinstance(each, Situation) for each in events), True])
    for run in range(runs):
        rng = np.random.default_rng([seed, run])
        own_seed, shares = int(rng.integers(2**63)), []
        for held, asked in remembered(is_choice, limits, rng):
            kept = [events[index] for index in (*held, *asked) if index < len(events)]
            found = unlimited(Situations.of(kept), own_seed, 1)
            shares.append(found.probabilities)
        total += np.concatenate(shares)
    return Associations(total / runs, found.table)


def _strength(participant: Associator, name: str, option: Situation) -> float:
    """A slip in a user's own learner cannot pass for a strength."""
    found = [participant.strength(word, x) for word in option.words for x in option.referents]
    for each in found:
        if not isinstance(each, Real | np.bool_) or not 0 <= float(each) < math.inf:
            problem = f"a number from 0 up from `strength`, not {each!r:.60}"
            raise UserError(f"`{name}` must return {problem}.")
    return sum(map(float, found))


@dataclass(frozen=True, eq=False, repr=False)
class TrainedAssociator:
    """What `Learner.train_on_situations` returns: one participant, who learns no more."""

    title: str
    situations: Situations
    run: Callable[[Situations], Associations]

    def referents_of(self, said: Names, among: Names | None = None) -> dict[str, float]:
        """Return the probability of picking each referent: of those given, or else of all."""
        offered = names_in(self.situations.referents if among is None else among)
        return self._asked(ReferentChoice(names_in(said), offered), offered)

    def words_for(self, referent: str, among: Names | None = None) -> dict[str, float]:
        """Return the probability of picking each word: of those given, or else of all."""
        offered = names_in(self.situations.words if among is None else among)
        return self._asked(NameChoice(tuple((x,) for x in offered), (referent,)), offered)

    @cached_property
    def state(self) -> "pd.DataFrame":
        """What the model has learned."""
        import pandas as pd

        return pd.DataFrame(self.run(self.situations).table())

    def __repr__(self) -> str:
        count = int(self.situations.arrays.name_offsets[0])
        caption = f"{self.title}, trained on {counted(count, 'situation')}."
        return with_first_rows(caption, self.state)

    def _asked(
        self, choice: ReferentChoice | NameChoice, offered: Sequence[str]
    ) -> dict[str, float]:
        shares = self.run(Situations.of([*self.situations.events, choice])).probabilities
        return dict(zip(offered, shares[-len(offered) :].tolist(), strict=True))

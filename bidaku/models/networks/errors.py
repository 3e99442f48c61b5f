"""What the errors of TRACX or the recurrent network say: evidence, familiarity and a state."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import step
from bidaku.models.networks.backpropagation import WORST_ERROR, Network
from bidaku.models.networks.listening import Listening
from bidaku.models.random_stream import Stream
from bidaku.models.reading import Columns, largest_first

MOST_STRINGS = 10_000


@step
def listen_in_turn(
    network: Network,
    given: Any,
    stream: Stream,
    listening: Listening,
    utterances: range,
    go_through: Callable[..., None],
) -> None:
    """A probe is read twice: to be segmented, and then to be judged."""
    for utterance in utterances:
        units = listening.units[listening.offsets[utterance] : listening.offsets[utterance + 1]]
        learns = not listening.probes[utterance]
        for turn in range(given.passes if learns else 2):
            is_test = turn > 0 and not learns
            go_through(network, given, stream, units, listening.errors, learns, is_test)
            _record(listening, utterance, turn, given.tests_mean)


@step
def _record(listening: Listening, utterance: int, turn: int, tests_mean: bool) -> None:
    """Keep what the errors of this turn say about the utterance."""
    start = listening.offsets[utterance]
    gaps, total = listening.offsets[utterance + 1] - start - 1, 0.0
    for gap in range(gaps):
        total += listening.errors[gap]
        if turn == 0:
            listening.evidence[start + gap] = listening.errors[gap] / WORST_ERROR
    if listening.probes[utterance] and gaps:
        error = total / gaps if tests_mean else listening.errors[gaps - 1]
        listening.familiarity[utterance] = 1 - error / WORST_ERROR
    elif listening.probes[utterance]:
        listening.familiarity[utterance] = listening.units[start] < listening.heard[utterance]


def errors_on_strings(
    corpus: Corpus, longest: int, listen: Callable[[Listening, int, int], None]
) -> Columns:
    """Test the trained network on the commonest strings of 2 to `longest` units, best first."""
    training = corpus.training()
    units = [training.alphabet[unit] for unit in training.units.tolist()]
    counts = Counter(
        tuple(units[first : first + length])
        for start, stop in pairwise(training.offsets.tolist())
        for length in range(2, longest + 1)
        for first in range(start, stop - length + 1)
    )
    commonest = dict(counts.most_common(MOST_STRINGS))
    listening = Listening.of(training.tested_on(Corpus.of([*commonest])))
    listen(listening, len(training), len(listening.probes))
    familiarity = listening.familiarity[len(training) :]
    return largest_first(
        "familiarity",
        string=[*map(".".join, commonest)],
        count=np.fromiter(commonest.values(), np.int64),
        error=WORST_ERROR * (1 - familiarity),
        familiarity=familiarity,
    )

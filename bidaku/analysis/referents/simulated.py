"""What a cross-situational learner picks in a study."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bidaku.models.declaration import Settings
from bidaku.models.learner import Learner
from bidaku.models.situations import Situations
from bidaku.tasks import TASKS
from bidaku.tasks.presentation.situations import Presented, ReferentTrial, events_in
from bidaku.tasks.trial import Trial


def choice_probabilities(
    learner: Learner, settings: Settings, trials: Sequence[Trial], seed: int, runs: int = 1
) -> dict[int, NDArray[np.float64]]:
    """Return the probability of each option, by the index of each trial that it answers."""
    read = [_read(trial) for trial in trials]
    situations = Situations.of(events_in(read))
    found = situations.by_choice(learner.choose(situations, settings, seed, runs))
    return dict(zip((index for index, x in enumerate(read) if x.options), found, strict=True))


def _read(trial: Trial) -> ReferentTrial:
    presented, task = Presented.in_trial(trial), TASKS[trial.task]
    is_asked = presented.words and task.response_kind == "category"
    return ReferentTrial(presented, task.is_training, trial.options if is_asked else ())

"""One participant's rows of a table, as the situations and choices that a learner goes through."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.learner_input import Situation
from bidaku.models.declaration import Settings
from bidaku.models.learner import Learner, Seed
from bidaku.models.situations import Situations
from bidaku.tables import cell_text
from bidaku.tasks.presentation.situations import (
    FEEDBACK,
    KEY,
    REFERENTS,
    WORDS,
    Presented,
    ReferentTrial,
    events_in,
)

_YES = ("1", "1.0", "true", "yes")


def offers_referents(table: TrialTable) -> pd.Series:
    """Return, for each row, whether it is a choice that has words and referents."""
    has_referents = pd.Series(list(map(bool, _cells(table.frame, REFERENTS))), table.frame.index)
    return has_referents.astype(bool) & (table.structure["response_kind"] == "category")


def has_referent_choices(table: TrialTable) -> bool:
    """Return whether the table's choices are for cross-situational learners by default.

    They are if a referent is picked, or if training was ambiguous. A choice among names for the
    one thing shown may as well be about their forms.
    """
    frame, structure = table.frame, table.structure
    is_asked = offers_referents(table) & structure["is_scored"]
    if not is_asked.any():
        return False
    asked = zip(_presented(frame[is_asked]), frame["response"][is_asked], strict=True)
    taught = _presented(frame[structure["is_training"]])
    return any(response in presented.referents for presented, response in asked) or any(
        min(len(each.words), len(each.referents)) > 1 for each in taught
    )


@dataclass(frozen=True, eq=False)
class ReferentChoices:
    """Its arrays have a value for each scored row."""

    situations: Situations
    chosen: NDArray[np.int64]
    """The index of the option that was picked."""
    correct: NDArray[np.float64]
    keys: NDArray[np.int64]
    """The index of the right option, or -1 if the rows do not tell."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """Read a table's rows in trial order, with the columns `is_training` and `scored`."""
        trials, chosen = [], []
        columns = [rows[name].tolist() for name in ("is_training", "scored", "response")]
        for place, (presented, is_training, is_scored, response) in enumerate(
            zip(_presented(rows), *columns, strict=True)
        ):
            options = presented.options_with(response) if is_scored else ()
            if is_scored and (len(options) < 2 or not (presented.words and presented.referents)):
                raise UserError(_unreadable(rows.iloc[place], presented))
            trials.append(ReferentTrial(presented, is_training, options))
            chosen += [options.index(response)] if is_scored else []
        correct = rows["correct"].to_numpy(float)[rows["scored"].to_numpy(bool)]
        keys = _keys([trial for trial in trials if trial.options], chosen, correct)
        return cls(Situations.of(events_in(trials)), np.array(chosen, np.int64), correct, keys)

    @property
    def sizes(self) -> NDArray[np.int64]:
        """How many options each choice has."""
        return np.diff(self.situations.choice_offsets)

    @property
    def knows_nothing(self) -> bool:
        """Whether no choice has an option whose word and referent had come together before it."""
        met: set[tuple[str, str]] = set()
        for event in self.situations.events:
            if isinstance(event, Situation):
                met.update(_pairs(event))
            elif any(not met.isdisjoint(_pairs(option)) for option in event.options):
                return False
        return True

    def strengths(
        self, learner: Learner, settings: Settings, seed: Seed, runs: int
    ) -> NDArray[np.float64]:
        """Return each option's share of strength, in a row for each choice that NaN fills out."""
        sizes = self.sizes
        padded = np.full((len(sizes), sizes.max(initial=0)), np.nan)
        is_option = np.arange(padded.shape[1]) < sizes[:, None]
        padded[is_option] = learner.choose(self.situations, settings, seed, runs)
        return padded


def _pairs(situation: Situation) -> list[tuple[str, str]]:
    return [(word, referent) for word in situation.words for referent in situation.referents]


def _presented(rows: pd.DataFrame) -> list[Presented]:
    """Where a table has no column for the words, they are the `stimulus`."""
    columns = (_cells(rows, name) for name in (WORDS, "stimulus", REFERENTS, KEY, FEEDBACK))
    found = []
    for words, stimulus, shown, key, feedback in zip(*columns, strict=True):
        referents = _parts(shown)
        heard = _parts(words) or tuple(x for x in _parts(stimulus) if x not in referents)
        found.append(Presented(heard, referents, key.strip(), feedback.lower() in _YES))
    return found


def _cells(rows: pd.DataFrame, name: str) -> list[str]:
    # Ours gives way to a study's own column of the same name.
    heading = next((each for each in (f"run_{name}", name) if each in rows), None)
    return list(map(cell_text, rows[heading].tolist())) if heading else [""] * len(rows)


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|"))))


def _keys(
    trials: list[ReferentTrial], chosen: list[int], correct: NDArray[np.float64]
) -> NDArray[np.int64]:
    """Where a table has no key, a right answer gives it away, as does a wrong one of two."""
    keys = np.full(len(trials), -1)
    for index, (trial, own) in enumerate(zip(trials, chosen, strict=True)):
        if trial.presented.key in trial.options:
            keys[index] = trial.options.index(trial.presented.key)
        elif correct[index] == 1:
            keys[index] = own
        elif correct[index] == 0 and len(trial.options) == 2:
            keys[index] = 1 - own
    return keys


def _unreadable(row: pd.Series, presented: Presented) -> str:
    place = f"Participant {row['participant']}, trial {row['trial']}"
    if not presented.referents:
        return f"{place}: this choice has no `{REFERENTS}`. Fill them in, or fit another phase."
    if not presented.words:
        return f"{place}: this choice has no word. Name its column with --column {WORDS}=NAME."
    offered = ", ".join((*presented.referents, *presented.words))
    return (
        f"{place}: the `response` “{row['response']:.60}” should be one of two or more referents "
        f"or words, and the trial has: {offered:.200}. Name the column that has what was picked, "
        "with --column response=NAME."
    )

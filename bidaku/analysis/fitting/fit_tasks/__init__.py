"""Which of a table's trials are fitted, and as which kind of response."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bidaku.analysis.fitting.fit_tasks.base import FitTask
from bidaku.analysis.fitting.fit_tasks.choice_items import with_keys
from bidaku.analysis.fitting.fit_tasks.choices import Choices, ReferentChoiceTask
from bidaku.analysis.fitting.fit_tasks.clicks import Clicks
from bidaku.analysis.fitting.fit_tasks.judgments import Judgments, Ratings, SliderRatings
from bidaku.analysis.referents.choices import has_referent_choices, offers_referents
from bidaku.analysis.task_traits import FITTED_KINDS, tasks_of_kind
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.models.learner import Learner
from bidaku.options import look_up
from bidaku.tables.values import is_number, read_numbers
from bidaku.tasks.builtin.word_by_word import WORD_POSITION
from bidaku.tasks.responses import ResponseKind

FIT_TASKS: dict[ResponseKind, type[FitTask]] = {
    each.response_kind: each for each in (Clicks, Choices, Judgments, Ratings, SliderRatings)
}


def trials_to_fit(
    table: TrialTable, name: str | None, learners: Sequence[Learner] = ()
) -> tuple[type[FitTask], TrialTable]:
    """Return how to fit the named task, and the table with no other task's trials scored.

    With no name, it is every task of the first of `FITTED_KINDS` that has answers. A name that the
    table does not use stands for every task with its kind of response. A phase's name
    stands for that phase alone. Some choices suit two kinds of learner, so `learners` decide.
    """
    table = _with_followed_sentences(table)
    fitted = {x: table.tasks[x].response_kind for x in tasks_of_kind(table.tasks, FITTED_KINDS)}
    if "first_trial" in table.frame:
        # A question about an earlier answer presents nothing for a learner to judge.
        is_bare = (table.frame["first_trial"] != "") & (table.frame["stimulus"] == "")
        table = _scoring(table, ~is_bare)
    is_rating = table.structure["response_kind"].isin(("ordinal", "number"))
    table = _scoring(table, ~(is_rating & table.structure["answer"].isna()))
    if name and name.lower() not in fitted and name in table.phases:
        table = _scoring(table, table.frame["phase"] == name)
    elif name:
        fitted = {name: look_up("fitted task", name.lower(), fitted)}
        if (is_named := table.frame["task"] == name.lower()).any():
            table = _scoring(table, is_named)
    for kind in fitted.values():
        if table.first_attempts(kind).frame.empty:
            continue
        if kind == "category":
            return _choices_to_fit(table, learners)
        is_rated = issubclass(FIT_TASKS[kind], Ratings)
        return FIT_TASKS[kind], _with_numeric_ratings(table, kind) if is_rated else table
    named = f"`{name.lower()}` " if name else ""
    raise UserError(
        f"There are no {named}trials to fit. Learners are fitted to marked boundaries, forced "
        "choices, yes/no judgments or ratings."
    )


def _choices_to_fit(
    table: TrialTable, learners: Sequence[Learner]
) -> tuple[type[FitTask], TrialTable]:
    of_referents = _scoring(table, offers_referents(table))
    is_wanted = any(x.associates for x in learners) if learners else has_referent_choices(table)
    if is_wanted and of_referents.structure["is_scored"].any():
        return ReferentChoiceTask, of_referents
    return Choices, with_keys(table)


def _scoring(table: TrialTable, only: pd.Series) -> TrialTable:
    is_scored = table.structure["is_scored"] & only
    return replace(table, structure=table.structure.assign(is_scored=is_scored))


def _with_numeric_ratings(table: TrialTable, kind: ResponseKind) -> TrialTable:
    """Read ratings such as `3,5`, whose notation only the whole column can tell."""
    scored = table.first_attempts(kind)
    if np.isfinite(pd.to_numeric(scored.structure["answer"], errors="coerce")).all():
        return table
    written = scored.frame["response"].astype(str)
    if (numbers := read_numbers(written.unique())) is None:
        is_odd = ~written.map(is_number).astype(bool)
        who, trial, response = scored.frame[is_odd].iloc[0][["participant", "trial", "response"]]
        raise UserError(
            f"Participant {who}, trial {trial}: the rating “{response:.60}” is no number. Give "
            "each answer its number with --recode, or leave it blank."
        )
    answers = table.structure["answer"].copy()
    answers[written.index] = written.map(numbers)
    table = replace(table, structure=table.structure.assign(answer=answers))
    return _scoring(table, answers.notna())


def _with_followed_sentences(table: TrialTable) -> TrialTable:
    """Choices made while a sentence is heard are training, once for each sentence, and no test."""
    if WORD_POSITION not in table.frame:
        return table
    structure, is_later = table.structure, table.frame[WORD_POSITION] != "1"
    is_followed = structure["is_training"] & (structure["response_kind"] == "category")
    unscored = structure.assign(is_scored=structure["is_scored"] & ~is_followed)
    return replace(table, structure=unscored).where(~(is_followed & is_later))

"""Somebody else's table of trials, put into the columns of an export."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.mixed.variables import DataColumn
from bidaku.analysis.platforms import PlatformResults, RowSelection, read_results
from bidaku.analysis.platforms.results import FILE, SUBMISSION, TABLE, is_missing
from bidaku.analysis.task_traits import UNKNOWN_TASK, TaskTraits, task_traits
from bidaku.analysis.trial_table import NEEDED, TRIAL_IN_FILE, steady_columns
from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note
from bidaku.options import look_up, suggest
from bidaku.study import Study
from bidaku.study.cells import MAX_CELLS
from bidaku.tables import column_name, missing_values
from bidaku.tables.values import in_ascii_digits

ONLY_IN_EXPORTS = frozenset({"phase_trial", "variant"})
_READ_AS_OURS = (*NEEDED, "attempt", "correct", "phase_trial", "rt_ms", "timed_out", TRIAL_IN_FILE)
_PRESENTED = ("stimulus", "word", "form")
"""Every trial has its word, so in these columns even `NA` is one."""
_NEED_A_RESPONSE = frozenset({"binary", "segmentation"})
"""The kinds of response that `correct` alone cannot stand for."""
_RATED = frozenset({"ordinal", "number"})
_NOT_CONDITIONS = (FILE, SUBMISSION, "responseid", "participant_private_id")
_IDENTIFYING = re.compile(
    r"ip_?address|recipient\w+|externalreference|location(latitude|longitude)|md5_hash.*"
    r"|participant_(public|external_session)_id|(\w+\.)?(prolific_?p?id|worker_?id)"
)


@dataclass(frozen=True)
class Layout:
    """What the columns of somebody else's table mean, for `read_dataset`.

    A column may be named as the file has it, or as bidaku does.

    Parameters
    ----------
    columns : dict
        For each of bidaku's names, the file's: `{"participant": "subject"}`.
    task : str, optional
        The task of every row.
    factors : list of str
        The between-participant factors.
    recode : dict
        For each column, values and their replacements: `{"y": {"1": "yes", "0": "no"}}`.
    only : dict
        Keep the rows that have these values, as the file writes them: `{"block": ["test"]}`.
    stack : dict
        Columns that are each a trial, by their `condition` or under "": `{"old": ["q1_*"]}`.
    sessions : bool
        Whether files with the same ID are sessions of one participant.
    sheet : str, optional
        Which sheet of a workbook.

    Examples
    --------
    >>> bidaku.Layout({"participant": "Subject"}, task="yes-no").ours("Subject")
    'participant'
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    task: str | None = None
    factors: Sequence[str] = ()
    recode: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    stack: Mapping[str, Sequence[str]] = field(default_factory=dict)
    sessions: bool = False
    sheet: str | None = None

    @property
    def selection(self) -> RowSelection:
        return RowSelection(
            **{each.name: getattr(self, each.name) for each in fields(RowSelection)}
        )

    def ours(self, name: str) -> str:
        """Return our name for a column that is named either way."""
        renamed = {column_name(theirs): column_name(x) for x, theirs in self.columns.items()}
        name = column_name(name)
        return name if name in renamed.values() else renamed.get(name, name)

    @property
    def converts(self) -> bool:
        return bool(self.columns or self.task or self.recode or self.only or self.stack)


class Converted(NamedTuple):
    frame: pd.DataFrame
    """Text, in our columns."""
    properties: list[str]
    notes: list[str]


def foreign_results(
    path: Path, layout: Layout, study: Study | None, factors: Sequence[str]
) -> PlatformResults:
    tasks = {layout.task.lower()} if layout.task else set(_declared_tasks(study).values())
    traits = [task for name, task in task_traits(study).items() if name in tasks]
    measures = [name for task in traits for name in _measures(task)]
    needs_response = any(task.response_kind in _NEED_A_RESPONSE for task in traits)
    answers = ["response"] if needs_response else ["correct", "response", *measures]
    needs = ["participant", *factors]
    return read_results(
        path, layout.selection, needs=needs, answers=answers, groups=["participant"]
    )


def _measures(task: TaskTraits) -> list[str]:
    """Return the columns that can stand for an answer, in a table of nothing but measures."""
    return [] if task.response_kind in _NEED_A_RESPONSE else [*task.score_columns, "rt_ms"]


def converted(
    results: PlatformResults, layout: Layout, study: Study | None, factors: Sequence[str]
) -> Converted:
    path, frame = results.path, results.frame
    named = {"participant", *factors, *results.sources}
    if private := [x for x in frame.columns if _IDENTIFYING.fullmatch(x) and x not in named]:
        note(f"{path}: columns that could identify people were left out: {abridged(private)}.")
    results = results.holding(frame.drop(columns=private))
    taken = [name for name in (*_READ_AS_OURS, *factors) if name in results.frame]
    taken = [name for name in taken if name != "task" or not layout.task]
    results.note_columns(taken, "The others are kept")
    frame, notes = _completed(results, layout.task, study)
    if "timed_out" in frame and "timed_out" not in results.frame:
        frame = frame[(frame["timed_out"] == "0") | (frame[list(factors)] != "").all(axis=1)]
    _check_size(path, frame, factors)
    notes += results.notes
    others = [name for name in frame.columns if name not in (*_READ_AS_OURS, *factors)]
    steady = steady_columns(frame, others) if frame["participant"].duplicated().any() else []
    groupings = [name for name in steady if name not in _NOT_CONDITIONS]
    if pooled := [name for name in groupings if frame[name].nunique() > 1]:
        notes.append(
            f"The figures pool over {abridged(pooled)}, which never changes within a participant. "
            "To see its levels apart, name it as a factor."
        )
    for name in ["participant", *factors, *others]:
        notes += DataColumn.read(frame[name]).lookalike_notes()
    return Converted(frame, [name for name in others if name not in steady], notes)


def _check_size(path: str, frame: pd.DataFrame, factors: Sequence[str]) -> None:
    """Refuse more phases or conditions than the figures have room for."""
    for what, names in ("phases", ["phase"]), ("conditions", list(factors)):
        if names and (count := len(frame[names].drop_duplicates())) > MAX_CELLS:
            raise UserError(
                f"{path} has {count:,} {what}, in {' and '.join(names)}; the limit is {MAX_CELLS}. "
                "Check that it is the right column."
            )


def check_tasks(results: PlatformResults, known: Mapping[str, TaskTraits]) -> None:
    """Refuse a task that looks mistyped or has no `correct`, and note any other unknown one."""
    for line, task in results.frame["task"].drop_duplicates().items():
        if not task or (name := task.lower()) in known:
            continue
        # A plug-in's name may well extend a built-in one, as `rating-2` does.
        is_typo = any(x not in name for x in get_close_matches(name, known, n=1, cutoff=0.8))
        if is_typo or "correct" not in results.frame:
            raise UserError(
                f"{results.place(line)}: `task` should be one of {', '.join(known)}, not "
                f"“{task:.60}”. Correct it; or for another lab's table, add --task or --recode."
            )
        note(
            f"{results.path}: the task “{task:.60}” is not known here, so it is taken for a test "
            "and scored by `correct`. Install its plug-in, or add --task or --recode."
        )


def _declared_tasks(study: Study | None) -> dict[str, str]:
    """Return the task of each phase that the study's analyses are about."""
    if study is None:
        return {}
    declared = {name for each in study.shared.analyses for name in each.phases}
    return {each.name: each.task.lower() for each in study.phases if each.name in declared}


def _completed(
    results: PlatformResults, task: str | None, study: Study | None
) -> tuple[pd.DataFrame, list[str]]:
    """Fill in the columns that an export has and this table lacks."""
    path, frame, tasks = results.path, results.frame.copy(deep=False), _declared_tasks(study)
    known = task_traits(study)
    if task:
        look_up("task", task.lower(), known)
        frame["task"] = task
    elif "task" not in frame:
        if len(set(tasks.values())) != 1:
            raise UserError(
                f"{path} does not say what the task is. Add --task. {suggest('', known)}"
            )
        frame["task"] = next(iter(tasks.values()))
    frame["task"] = frame["task"].str.lower()
    check_tasks(results.holding(frame), known)
    if "phase" not in frame:
        phases = {task: phase for phase, task in tasks.items()}
        frame["phase"] = frame["task"].replace(phases)
    for name in frame.columns.intersection(["trial", "correct"]):
        if wide := {x: in_ascii_digits(x) for x in frame[name].unique() if not x.isascii()}:
            frame[name] = frame[name].replace(wide)
    frame, notes = _answered(results.holding(_with_ratings(frame, known)), known)
    if unknown := missing_values(frame["participant"].unique()) - {""}:
        notes.append(
            f"“{min(unknown)}” was taken for one participant's ID. If it means that the ID is "
            f"missing, add --only 'participant!={min(unknown)}'."
        )
    for name in frame.columns.difference([*_PRESENTED, "participant", "phase", "response"]):
        if markers := missing_values(frame[name].unique()) - {""}:
            frame[name] = frame[name].mask(frame[name].isin(markers), "")
    if "attempt" in frame and results.platform is not TABLE:
        # Gorilla counts attempts only where an answer can be changed.
        frame["attempt"] = frame["attempt"].mask(frame["attempt"].isin(["", "0"]), "1")
    defaults = {"simulated": "0", "stimulus": "", "response": ""}
    frame = frame.assign(**{name: value for name, value in defaults.items() if name not in frame})
    return _numbered(frame), notes


def _with_ratings(frame: pd.DataFrame, known: Mapping[str, TaskTraits]) -> pd.DataFrame:
    """A rating is both the response and the task's score, so either column fills in the other."""
    for name in frame["task"].unique():
        task, is_own = known.get(name, UNKNOWN_TASK), frame["task"] == name
        for score in task.score_columns[:1] if task.response_kind in _RATED else ():
            for given, lacking in permutations(["response", score]):
                if given in frame and lacking not in frame:
                    frame[lacking] = frame[given].where(is_own, "")
    return frame


def _answered(
    results: PlatformResults, known: Mapping[str, TaskTraits]
) -> tuple[pd.DataFrame, list[str]]:
    """Leave out or set aside the rows of tests that have no answer, and say how many."""
    path, frame = results.path, results.frame
    blank = np.zeros(len(frame), bool)
    for task in frame["task"].unique():
        role, kind, is_training, _ = traits = known.get(task, UNKNOWN_TASK)
        usual = "response" if kind in _NEED_A_RESPONSE | _RATED else "correct"
        given = (x for x in ["response", "correct", *_measures(traits)] if x in frame)
        needs_response = kind in _NEED_A_RESPONSE
        answer = [usual if needs_response else next(given, usual)] if role == "test" else []
        for name in [*answer, *(["stimulus"] if is_training else [])]:
            if name not in frame:
                other = " For times alone, use --column rt_ms=NAME." * (name == "correct")
                raise UserError(
                    f"{path} has no column `{name}`, which the {task} task needs. Say which it is "
                    f"with --column {name}=NAME.{other} It has: {', '.join(frame.columns):.300}."
                )
        # In a raw export, a key that was pressed on a screen with no right answer is no trial.
        if answer and kind == "category" and results.platform is not TABLE and "correct" in frame:
            answer.append("correct")
        own = (frame["task"] == task).to_numpy()
        for name in answer:
            blank[own] |= is_missing(frame[name][own]).to_numpy()
    notes = [f"Rows with no answer were left out: {blank.sum():,}."] if blank.any() else []
    if blank.any() and results.platform is TABLE and "timed_out" not in frame:
        # Unanswered trials are set aside and not deleted, since scale(trial) counts them, as in R.
        stays = frame["participant"].isin(frame["participant"][~blank])
        stays &= ~frame["task"].isin([name for name, task in known.items() if task.is_training])
        if "trial" in frame:
            stays &= np.isfinite(pd.to_numeric(frame["trial"], errors="coerce"))
            stays &= ~frame.duplicated(["participant", "phase", "trial"], keep=False)
        return frame.assign(timed_out=np.where(blank, "1", "0"))[~blank | stays].copy(), notes
    return frame[~blank].copy(), notes


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Number trials from 1 through each run, however the file numbers them."""
    if "trial" not in frame:
        return frame.assign(trial=frame.groupby("participant").cumcount() + 1)
    numbers = pd.to_numeric(frame["trial"], errors="coerce")
    if frame.empty or not np.isfinite(numbers).all():
        return frame
    is_counter = ((numbers >= 0) & (numbers % 1 == 0)).all()
    frame["trial"] = (
        numbers + int(numbers.min() == 0) if is_counter else numbers.rank(method="dense")
    )
    if frame.duplicated(["participant", "trial"]).any():
        order = frame.groupby(["participant", "phase"], sort=False).ngroup()
        place = order * frame["trial"].max() + frame["trial"]
        frame["trial"] = place.groupby(frame["participant"]).rank(method="dense").astype(int)
    return frame if (frame["trial"] == numbers).all() else frame.assign(**{TRIAL_IN_FILE: numbers})

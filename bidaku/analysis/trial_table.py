"""The tidy table that every analysis starts from: one row per participant and trial."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.task_traits import TaskTraits, task_traits
from bidaku.analysis.trial_structure import TIMED_OUT, Place, TrialQuestion, structure_of
from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.study import Study
from bidaku.study.plans.column_names import LATER_SCORES
from bidaku.tables import cell_text
from bidaku.tables.blocks import Column, factorized
from bidaku.tasks.responses import ResponseKind

NEEDED = ("participant", "simulated", "phase", "trial", "task", "stimulus", "response")
TRIAL_IN_FILE = "trial_in_file"
"""A table's own trial numbers, where `trial` had to differ from them. Models see these."""
_OPTIONAL = ("attempt", "correct", "phase_trial", "status")
BOOKKEEPING = (*NEEDED, *_OPTIONAL, "rt_ms", "version", "variant")
_FLAGS = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}
_COUNT = re.compile(r"0*[1-9][0-9]{0,8}(\.0)?")
_MOST_PRINTED = 12

_Rows = TypeVar("_Rows", pd.DataFrame, "pd.Series[Any]")
Levels = Mapping[str, Sequence[str]]


def text_columns(factors: Sequence[str], properties: Sequence[str]) -> set[str]:
    """Return the columns that are checked, and so read as the text of their cells."""
    return {*NEEDED, *_OPTIONAL, *factors, *properties}


def _row_number(index: int) -> str:
    return f"row {index + 1}"


class Sample(NamedTuple):
    """Who a result is about. Its text is the label that every figure and table carries."""

    human: int
    simulated: int

    def __str__(self) -> str:
        if self.human and self.simulated:
            return f"{self.human} human and {self.simulated} simulated participants, pooled"
        noun = "participant" if sum(self) == 1 else "participants"
        return f"{self.simulated} simulated {noun}" if self.simulated else f"{self.human} {noun}"

    @property
    def warning(self) -> str:
        """The words to add to a title, if anybody was simulated."""
        if not self.simulated:
            return ""
        return " (human and simulated, pooled)" if self.human else " (simulated)"


@dataclass(frozen=True, eq=False, repr=False)
class TrialTable:
    """Trials in the columns of an export, with what each one asked and how it was answered."""

    frame: pd.DataFrame
    """`simulated` is boolean, `correct` is 1, 0 or NaN, and the counters are integers.

    Factors and properties are categorical text. Columns that no analysis reads are as they came.
    """
    structure: pd.DataFrame
    """For the same rows: `parts`, `options`, `key` and `answer` as Python values, the task's
    `response_kind` and `is_training`, and `is_scored` for a test that was answered in time.

    It is a frame of its own, so that users' columns may have any of these names.
    """
    factors: tuple[str, ...]
    properties: tuple[str, ...]
    tasks: Mapping[str, TaskTraits]
    """Every task that is known here, by name."""
    study: Study | None = None
    """The study that was simulated to make the table, if one was."""
    places: pd.Index | None = None
    """For each number in the frame's index, where the row is in its file, such as `line` 12."""

    @classmethod
    def from_rows(
        cls,
        columns: Sequence[str],
        rows: Iterable[Sequence[Any]],
        factors: Sequence[str] = (),
        properties: Sequence[str] = (),
        levels: Levels | None = None,
        place: Place = _row_number,
        tasks: Mapping[str, TaskTraits] | None = None,
        questions: Sequence[TrialQuestion] | None = None,
    ) -> Self:
        """Check rows of Python values or of text, and make a table of them.

        `levels` orders a factor's conditions. `questions` has each row's parts, options and key,
        which are otherwise read from its cells.
        """
        frame = pd.DataFrame(list(rows), columns=list(columns), dtype=object)
        for name in text_columns(factors, properties).intersection(columns):
            frame[name] = _coded([cell_text(value) for value in frame[name].tolist()])
        asked = Column(*factorized(questions)) if questions else None
        return cls.from_coded(frame, factors, properties, levels, place, tasks, asked)

    @classmethod
    def from_coded(
        cls,
        frame: pd.DataFrame,
        factors: Sequence[str],
        properties: Sequence[str],
        levels: Levels | None = None,
        place: Place = _row_number,
        tasks: Mapping[str, TaskTraits] | None = None,
        questions: Column | None = None,
        *,
        compact: bool = False,
    ) -> Self:
        """Do as `from_rows` with a frame whose `text_columns` are categorical, which is used up.

        In a `compact` table they stay so, which the overview's figures can work with.
        """
        tasks = tasks or task_traits()
        for name in (*NEEDED, *factors, *properties):
            if name not in frame:
                raise UserError(
                    f"The trials have no column `{name}`. {suggest(name, frame.columns)}"
                )
        _Checker(frame, place, np.int32 if compact else np.int64).convert(factors, tasks)
        structure = structure_of(frame, tasks, questions, place)
        for name in text_columns(factors, properties).intersection(frame.columns):
            if name in (*factors, *properties):
                stated = [cell_text(level) for level in (levels or {}).get(name, ())]
                order = categories(frame[name].cat.categories.tolist(), stated).categories
                frame[name] = frame[name].cat.set_categories(order)
            elif frame[name].dtype == "category" and not compact:
                frame[name] = frame[name].astype("str")
        return cls(frame, structure, tuple(factors), tuple(properties), tasks)

    def __repr__(self) -> str:
        phases = self._phase_summary()
        listed = phases.to_string(index=False, max_rows=_MOST_PRINTED, max_colwidth=40)
        return f"{self._heading}\n{listed}" if len(phases) else self._heading

    def _repr_html_(self) -> str:
        listed = self._phase_summary().to_html(index=False, max_rows=_MOST_PRINTED)
        return f"<p>{escape(self._heading)}</p>{listed}"

    @property
    def _heading(self) -> str:
        factors = f", by {' and '.join(self.factors)}" if self.factors else ""
        return f"{len(self.frame):,} trials of {self.sample}{factors}"

    def _phase_summary(self) -> pd.DataFrame:
        phases = self.frame.sort_values("trial").groupby(["phase", "task"], sort=False)
        counts = phases.agg(participants=("participant", "nunique"), trials=("trial", "size"))
        return counts.reset_index()

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of the trials as a plain DataFrame, with the columns of an export."""
        frame = self.frame.reset_index(drop=True)
        measures = {"rt_ms", *self.score_columns}.difference(self.properties)
        for name in measures.intersection(frame.columns):
            # Somebody else's column of that name may hold text.
            with suppress(ValueError):
                frame[name] = pd.to_numeric(frame[name])
        return frame

    @property
    def score_columns(self) -> list[str]:
        """The columns of the scores that these trials' tasks declare."""
        tasks = (self.tasks[name] for name in self.frame["task"].unique() if name in self.tasks)
        declared = dict.fromkeys(score for task in tasks for score in task.score_columns)
        headings = (self.heading_of(name) for name in declared)
        return [name for name in headings if name in self.frame]

    def heading_of(self, score: str) -> str:
        """Return a score's column, which differs if the study had its name first."""
        is_taken = score in (*self.factors, *self.properties) or f"run_{score}" in self.frame
        return f"run_{score}" if is_taken and score in LATER_SCORES else score

    def where(self, keep: pd.Series) -> Self:
        if keep.all():
            return replace(self, frame=self.frame.copy(False), structure=self.structure.copy(False))
        return replace(self, frame=self.frame[keep], structure=self.structure[keep])

    def located(self, rows: _Rows) -> _Rows:
        """Return some of the frame's rows, indexed so that a message can say where one is."""
        places = rows.index + 1 if self.places is None else self.places[rows.index]
        return rows.set_axis(places)

    def without_simulated(self) -> Self:
        return self.where(~self.frame["simulated"])

    def scored(self) -> Self:
        """Return the trials of tests that were answered in time."""
        return self.where(self.structure["is_scored"])

    def first_attempts(self, kind: ResponseKind) -> Self:
        """Return the scored trials with this kind of response, less those of repeated attempts.

        Only some people repeat a phase, and they know it by then.
        """
        is_wanted = self.structure["is_scored"] & (self.structure["response_kind"] == kind)
        return self.where(is_wanted & (self.frame["attempt"] == 1))

    @property
    def phases(self) -> list[str]:
        places = self.frame[["trial", "phase"]].drop_duplicates()
        return list(places.sort_values("trial", kind="stable")["phase"].unique())

    @property
    def has_sentences(self) -> bool:
        """Whether anybody heard running speech, and not only single words."""
        heard = set(self.structure["parts"][self.structure["is_training"]])
        return any(" " in part for parts in heard for part in parts)

    @cached_property
    def sample(self) -> Sample:
        simulated = self.frame["simulated"][~self.frame["participant"].duplicated()]
        return Sample(int((~simulated).sum()), int(simulated.sum()))

    @cached_property
    def conditions(self) -> pd.Series:
        """Each row's cell of the design, by name, as an ordered categorical."""
        # A factor is blank for those who took a version of the study that lacked it.
        return self.cells(self.factors, lambda _, level: level or "(none)", " / ")

    def cells(self, by: Sequence[str], label: Callable[[str, str], str], joint: str) -> pd.Series:
        """Name each row's combination of levels, by joining `label(column, level)`."""
        if not by or self.frame.empty:
            return pd.Series("all", self.frame.index, "category")
        groups = self.frame.groupby(list(by), observed=True)
        combinations = groups.size().index.to_frame().itertuples(index=False)
        names = pd.Index([joint.join(map(label, by, levels)) for levels in combinations])
        named = pd.Categorical.from_codes(groups.ngroup().to_numpy(), names, ordered=True)
        return pd.Series(named, self.frame.index)


def categories(values: list[str], stated: Sequence[str] = ()) -> "pd.Categorical[str]":
    """Return the values with the `stated` levels first, and the others in their natural order."""
    others = sorted(set(values).difference(stated), key=_natural_order)
    with suppress(ValueError):  # Only as numbers does −60 come before −30, and that before 0.
        others.sort(key=lambda level: float(level.replace("−", "-") or "-inf"))
    return pd.Categorical(values, [*stated, *others])


def _coded(cells: Sequence[str]) -> "pd.Categorical[str]":
    texts, codes = factorized(cells)
    return pd.Categorical.from_codes(np.array(codes, int), pd.Index(texts, dtype="str"))


def steady_columns(text: pd.DataFrame, names: list[str]) -> list[str]:
    """Return the columns that are filled in somewhere, and never change within a participant."""
    constant = text.groupby("participant")[names].nunique().le(1).all()
    return [name for name in names if constant[name] and (text[name] != "").any()]


@dataclass(frozen=True)
class _Checker:
    """Turns categorical text into typed columns, in place, or blames the first bad row."""

    frame: pd.DataFrame
    place: Place
    integer: type

    def convert(self, factors: Sequence[str], tasks: Mapping[str, TaskTraits]) -> None:
        frame = self.frame
        for name in ("participant", "phase", "task"):
            self.refuse(frame[name] == "", name, "is blank. Fill it in on every row.")
        self.rewrite("task", str.lower)
        frame["simulated"] = self.flags("simulated", blanks=()) == 1
        frame["correct"] = self.flags("correct", ("", "na")) if "correct" in frame else np.nan
        frame["trial"] = self.counter("trial")
        frame["attempt"] = self.counter("attempt") if "attempt" in frame else 1
        attempt = ["participant", "phase", "attempt"]
        if "phase_trial" in frame:
            frame["phase_trial"] = self.counter("phase_trial")
        else:
            frame["phase_trial"] = (
                frame.groupby(attempt, observed=True)["trial"].rank("first").astype(int)
            )
        for key in (["participant", "trial"], [*attempt, "phase_trial"]):
            self.refuse(
                frame.duplicated(key),
                key[-1],
                "is {value} for the second time for this participant. "
                "Remove the duplicate, or give different people different ids. If a table's "
                f"numbers recur by design, rename them, as with --column number={key[-1]}.",
            )
        for name in ("simulated", *factors):
            first = frame.groupby("participant", observed=True)[name].transform("first")
            self.refuse(frame[name] != first, name, "differs from this participant's other rows.")
        kinds = frame["task"].map({name: task.response_kind for name, task in tasks.items()})
        if "timed_out" in frame:
            timed_out = pd.to_numeric(frame["timed_out"], errors="coerce") == 1
            self.set_aside(timed_out & (kinds != "none"))
        self.rewrite("response", str.lower, kinds == "binary")

    def set_aside(self, timed_out: pd.Series) -> None:
        self.rewrite("phase", lambda phase: phase.removesuffix(TIMED_OUT) + TIMED_OUT, timed_out)
        # What had been entered by then was never given as an answer.
        self.rewrite("response", lambda _: "", timed_out)

    def rewrite(
        self, name: str, change: Callable[[str], str], where: pd.Series | None = None
    ) -> None:
        if where is None or where.any():
            old = self.frame[name].cat
            both = _coded([*old.categories, *map(change, old.categories)])
            is_changed = True if where is None else where.to_numpy(bool)
            places = old.codes.to_numpy(np.int32) + np.int32(len(old.categories)) * is_changed
            self.frame[name] = both[places].remove_unused_categories()

    def flags(self, name: str, blanks: Sequence[str]) -> pd.Series:
        numbers = _FLAGS | dict.fromkeys(blanks, np.nan)
        is_bad = self.each(name, lambda text: text.lower() not in numbers, bool)
        self.refuse(is_bad, name, "should be 1 or 0, not “{value}”.")
        return self.each(name, lambda text: numbers[text.lower()], float)

    def counter(self, name: str) -> pd.Series:
        is_bad = self.each(name, lambda text: not _COUNT.fullmatch(text), bool)
        self.refuse(is_bad, name, "should be a whole number from 1 up, not “{value}”.")
        return self.each(name, float, self.integer)

    def each(self, name: str, read: Callable[[str], Any], kind: type) -> pd.Series:
        """Return `read` of every cell in the column."""
        column = self.frame[name].cat
        values: NDArray[Any] = np.array([read(text) for text in column.categories], kind)
        return pd.Series(values[column.codes.to_numpy()], self.frame.index, copy=False)

    def refuse(self, bad: pd.Series, name: str, problem: str) -> None:
        if bad.any():
            index = int(bad.argmax())
            is_renumbered = name == "trial" and TRIAL_IN_FILE in self.frame
            value = str(self.frame[TRIAL_IN_FILE if is_renumbered else name].iloc[index])[:60]
            raise UserError(f"{self.place(index)}: `{name}` {problem.format(value=value)}")


def _natural_order(level: str) -> tuple[list[str | float], str]:
    """Sort `2` before `16`, and `random8` before `random12`."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", level)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], level

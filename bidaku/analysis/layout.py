"""Somebody else's table of trials, put into the columns of an export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from bidaku.analysis.mixed.variables import Column
from bidaku.analysis.trials import INPUT_TASKS, NEEDED, UNSCORED_TASKS, steady_columns
from bidaku.errors import UserError
from bidaku.options import look_up, suggest
from bidaku.study import Study
from bidaku.study.study import MAX_CELLS
from bidaku.study.tasks import TASKS
from bidaku.tables import column_name, read_table

ONLY_IN_EXPORTS = frozenset({"phase_trial", "variant"})
_READ_AS_OURS = (*NEEDED, "attempt", "correct", "phase_trial", "rt_ms")
_UNANSWERED = ("", "NA", "NaN")


@dataclass(frozen=True)
class Layout:
    """What a table's columns mean. A column may be named as the file has it, or as we do."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """For each of our names, the file's: `{"participant": "subject"}`."""
    task: str | None = None
    """The task type of every row."""
    factors: Sequence[str] = ()
    """The between-participant factors."""
    recode: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column, values and their replacements: `{"y": {"1": "yes", "0": "no"}}`."""
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Keep the rows that have these values, as the file writes them."""

    def ours(self, name: str) -> str:
        """Our name for a column that is named either way."""
        renamed = {column_name(theirs): column_name(x) for x, theirs in self.columns.items()}
        name = column_name(name)
        return name if name in renamed.values() else renamed.get(name, name)

    @property
    def converts(self) -> bool:
        return bool(self.columns or self.task or self.recode or self.only)


def converted(
    path: Path, layout: Layout, study: Study | None, factors: Sequence[str]
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Text in our columns, indexed by line; the item properties; and notes for the reader."""
    sources = {column_name(ours): column_name(theirs) for ours, theirs in layout.columns.items()}
    needs = [sources.get(name, name) for name in ["participant", *factors]]
    table = read_table(path, needs=list(dict.fromkeys([*needs, *sources.values()])))
    if ONLY_IN_EXPORTS.union(NEEDED).issubset(table.columns):
        # Read as anybody's table, it would lose its exclusions and pool its versions.
        raise UserError(
            f"{path} is an export, whose columns are known. Leave out --column, --task, --recode "
            "and --only. To model some of its rows, give the analysis a `where`."
        )
    given = pd.DataFrame(table.rows, list(table.lines), list(table.columns), object)
    frame = given.drop(columns=list(sources.values()))
    frame = frame.assign(**{ours: given[theirs] for ours, theirs in sources.items()})

    def named(name: str) -> list[str]:
        name = column_name(name)
        ours = [name] if name in frame else [new for new, old in sources.items() if old == name]
        if not ours:
            raise UserError(f"{path} has no column `{name}`. {suggest(name, frame.columns)}")
        return ours

    for name, values in layout.only.items():
        frame = frame[_looked_up(path, frame[named(name)[0]], dict.fromkeys(values, "")).notna()]
    frame, unchanged = frame.copy(), []
    for name, replacements in layout.recode.items():
        for column in named(name):
            recoded = _looked_up(path, frame[column], replacements)
            if left := sorted(set(frame[column][recoded.isna()]) - set(_UNANSWERED)):
                unchanged.append(f"In {column}, these were not recoded: {', '.join(left):.200}.")
            frame[column] = recoded.where(recoded.notna(), frame[column])
    frame, notes = _completed(path, frame, layout.task, study)
    _check_size(path, frame, factors)
    notes += unchanged
    others = [name for name in frame.columns if name not in (*_READ_AS_OURS, *factors)]
    steady = steady_columns(frame, others) if frame["participant"].duplicated().any() else []
    if pooled := [name for name in steady if frame[name].nunique() > 1]:
        notes.append(
            f"The figures pool over {', '.join(pooled)}, which never changes within a participant. "
            "To see its levels apart, name it as a factor."
        )
    for name in ["participant", *factors, *others]:
        notes += Column.read(frame[name]).lookalike_notes()
    return frame, [name for name in others if name not in steady], notes


def _check_size(path: Path, frame: pd.DataFrame, factors: Sequence[str]) -> None:
    """Each phase gets a figure, and each condition a place in it."""
    for what, names in ("phases", ["phase"]), ("conditions", list(factors)):
        if names and (count := len(frame[names].drop_duplicates())) > MAX_CELLS:
            raise UserError(
                f"{path} has {count:,} {what}, in {' and '.join(names)}; the limit is {MAX_CELLS}. "
                "Check that it is the right column."
            )


def check_tasks(path: Path, frame: pd.DataFrame) -> None:
    """A mistyped task would take its row out of every analysis."""
    for line, task in frame["task"].drop_duplicates().items():
        if task and task.lower() not in TASKS:
            raise UserError(
                f"{path}:{line}: `task` should be one of {', '.join(TASKS)}, not “{task:.60}”. "
                "Correct it; or for another lab's table, add --task or --recode."
            )


def _looked_up(path: Path, column: pd.Series, entries: Mapping[str, str]) -> pd.Series:
    """Each cell's entry, or NaN. Programs write -1 as `-1.0` and `−1` too, so those match it."""
    plain = column.str.replace("−", "-").str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)
    found = column.where(column.isin(entries), plain).map(entries).astype(object)
    if len(column) and found.isna().all():
        wanted, has = " or ".join(entries), ", ".join(column.unique()[:8])
        raise UserError(f"{path}: `{column.name}` is never {wanted}. It has: {has:.200}.")
    return found


def _completed(
    path: Path, frame: pd.DataFrame, task: str | None, study: Study | None
) -> tuple[pd.DataFrame, list[str]]:
    """Fill in the columns that an export has and this table lacks."""
    declared = {each.phase for each in study.shared.analyses} if study else set()
    tasks = (
        {each.name: each.task for each in study.phases if each.name in declared} if study else {}
    )
    if task:
        look_up("task", task, TASKS)
        frame["task"] = task
    elif "task" not in frame:
        if len(set(tasks.values())) != 1:
            raise UserError(
                f"{path} does not say what the task is. Add --task. {suggest('', TASKS)}"
            )
        frame["task"] = next(iter(tasks.values()))
    frame["task"] = frame["task"].str.lower()
    check_tasks(path, frame)
    if "phase" not in frame:
        phases = {task: phase for phase, task in tasks.items()}
        frame["phase"] = frame["task"].replace(phases)
    frame, notes = _answered(path, frame)
    defaults = {"simulated": "0", "stimulus": "", "response": ""}
    frame = frame.assign(**{name: value for name, value in defaults.items() if name not in frame})
    return _numbered(frame), notes


def _answered(path: Path, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    blank = pd.Series(False, frame.index)
    for task in frame["task"].unique():
        is_scored = task not in ("yes-no", "boundaries") and "response" not in frame
        answer = [] if task in UNSCORED_TASKS else ["correct" if is_scored else "response"]
        for name in [*answer, *(["stimulus"] if task in INPUT_TASKS else [])]:
            if name not in frame:
                raise UserError(
                    f"{path} has no column `{name}`, which the {task} task needs. Say which it "
                    f"is with --column {name}=NAME. It has: {', '.join(frame.columns):.300}."
                )
        for name in answer:
            blank |= (frame["task"] == task) & frame[name].isin(_UNANSWERED)
    notes = [f"Rows with no answer were left out: {blank.sum():,}."] if blank.any() else []
    return frame[~blank].copy(), notes


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Number trials from 1 through each run, where the file counts from 0, by phase, or not."""
    if "trial" not in frame:
        return frame.assign(trial=frame.groupby("participant").cumcount() + 1)
    numbers = pd.to_numeric(frame["trial"], errors="coerce")
    if numbers.isna().any():
        return frame
    frame["trial"] = numbers + int(numbers.min() == 0) if len(frame) else numbers
    restarts = frame.duplicated(["participant", "trial"]).any()
    if restarts and not frame.duplicated(["participant", "phase", "trial"]).any():
        order = frame.groupby(["participant", "phase"], sort=False).ngroup()
        place = order * frame["trial"].max() + frame["trial"]
        frame["trial"] = place.groupby(frame["participant"]).rank().astype(int)
    return frame

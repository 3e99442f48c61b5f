"""The rows that `bidaku glmm` fits: a table's, or those of a study that a report would take."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bidaku.analysis.mixed import Formula
from bidaku.analysis.platforms import PlatformResults, read_results
from bidaku.analysis.platforms.selection import filtered, recoded, renamed
from bidaku.cli.results.trial_source import TrialFileOptions, is_table, load_trials
from bidaku.errors import UserError
from bidaku.tables import cell_text, column_name, read_table

if TYPE_CHECKING:
    from bidaku.analysis.trial_table import TrialTable

_OF_RUNS = {"simulated", "excluded", "status", "version"}
"""Whoever chooses a file's rows by one of these has taken the choice of runs on themselves."""
_BY_HAND = "Every row that --only allows was taken, whether or not a report would count it."


def formula_rows(
    source: str, formula: Formula, include_simulated: bool, reading: TrialFileOptions
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows, and the notes that belong with the model's own."""
    path, chooses_runs = Path(source), include_simulated or reading.chooses_runs
    if not is_table(source) or _is_export(path / "trials.csv"):
        return _study_rows(source, _counted(source, include_simulated, reading), formula, reading)
    is_export, selection, unread = _is_export(path), reading.selection(), []
    if is_export and (chooses_runs or _OF_RUNS.isdisjoint(selection.filtered)):
        try:
            table = _counted(source, include_simulated or _is_all_simulated(path), reading)
        except UserError as error:
            if chooses_runs:
                raise
            # Such as two studies' files, joined. It is then a table like any other.
            unread = [f"The file is no longer as it was exported. {error}"]
        else:
            return _study_rows(source, table, formula, reading, is_file=True)
    if chooses_runs:
        raise UserError(
            f"{source} is no export, so it has no runs to include or versions to choose from. "
            "Choose its rows with --only."
        )
    results = read_results(
        source,
        selection,
        needs=formula.columns,
        answers=formula.columns[:1],
        groups=[each.column for each in formula.groups],
    )
    results.note_columns(formula.columns)
    return results.frame, [*results.notes, *unread, *[_BY_HAND] * is_export]


def _is_export(trials: Path) -> bool:
    if not trials.is_file():
        return False
    from bidaku.analysis.trial_files import starts_as_export

    return starts_as_export(trials)


def _is_all_simulated(trials: Path) -> bool:
    table = read_table(trials, exported=True)
    place = table.columns.index("simulated")
    return all(row[place] == "1" for row in table.rows)


def _counted(source: str, include_simulated: bool, reading: TrialFileOptions) -> "TrialTable":
    return load_trials(source, include_simulated, replace(reading, column=(), recode=(), only=()))[
        0
    ]


def _study_rows(
    source: str,
    table: "TrialTable",
    formula: Formula,
    reading: TrialFileOptions,
    *,
    is_file: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """A file's columns are read as any table's are, and its tests are pooled unless it is told."""
    from bidaku.analysis.mixed import study_rows
    from bidaku.analysis.trial_structure import TIMED_OUT

    selection = reading.selection()
    if (frame := table.frame).empty:
        raise UserError(f"{source} has no trials that count yet.")
    if table.places is None:
        places = frame["trial"].astype(str) + " of participant " + frame["participant"]
        table = replace(table, places=pd.Index(places, name="trial"))
    phase = frame["phase"].str.removesuffix(TIMED_OUT)
    text = {
        column_name(str(name)): list(map(cell_text, cells.tolist()))
        for name, cells in frame.assign(phase=phase).items()
    }
    results = PlatformResults(source, pd.DataFrame(text, frame.index, dtype=object))
    results = filtered(renamed(results, selection.columns), selection.only)
    results = recoded(results, selection.recode)
    columns = results.frame.copy()
    if not is_file:
        # As in a report, a factor is a category even if its levels are numbers.
        for factor in table.factors:
            if (name := column_name(factor)) not in map(column_name, selection.recode):
                levels = [level for level in frame[factor].cat.categories if level]
                columns[name] = pd.Categorical(columns[name].mask(columns[name] == ""), levels)
        columns = study_rows.as_variables(table, columns, formula)
    if {"phase", "task"}.intersection(selection.required):
        phases = list(phase[columns.index].unique())
    elif is_file:
        phases = study_rows.tests_with(table, columns, formula)
    else:
        phases = study_rows.only_test(table, columns, formula, "--only phase={}")
    rows, _, note = study_rows.trials_of(
        table, columns, formula, phases, names_attempts="attempt" in selection.filtered
    )
    return rows, [note, *results.notes]

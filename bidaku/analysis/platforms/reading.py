"""The one way in for other programs' results."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bidaku.analysis.platforms.files import read_file
from bidaku.analysis.platforms.folders import is_collection, read_collection
from bidaku.analysis.platforms.participants import check_ids, with_participant
from bidaku.analysis.platforms.results import (
    ASIDE,
    FILE,
    HEADINGS,
    KIND,
    MARKS,
    TABLE,
    TRIAL,
    PlatformResults,
    cells,
    find_column,
    is_missing,
)
from bidaku.analysis.platforms.selection import RowSelection, filtered, recoded, renamed, stacked
from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note
from bidaku.tables import MAX_MEGABYTES, column_name, read_bytes


def read_results(
    path: str | Path,
    selection: RowSelection | None = None,
    *,
    needs: Sequence[str] = (),
    answers: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> PlatformResults:
    """Read a file, folder or zip of results into one table of text, less what is no response.

    `needs` are the columns that must be there. Of them, `participant` is supplied from the
    platform's IDs or the files' names, and `response` or `correct` from the platform's own
    column, if there is no doubt which. The first of `answers` that can be had is the outcome,
    and the `groups` are checked for an ID that is in two files. Whatever is set aside is noted.
    """
    selection = selection or RowSelection()
    results = _read(Path(path), selection, needs, answers)
    results = replace(results, given=results.columns)
    if results.platform is not TABLE:
        note(f"{path} was read as {results.platform.name}'s results.")
    results = _without(results, cells(results.frame, ASIDE) == HEADINGS)
    if results.platform is not TABLE and results.frame.empty:
        raise UserError(f"{path} has its headings, but no rows of results.")
    if selection.stack:
        results = stacked(results, selection.stack)
    results = renamed(results, selection.columns)
    later = {x: y for x, y in selection.only.items() if _is_supplied(x.removesuffix("!"), results)}
    results = filtered(results, {x: y for x, y in selection.only.items() if x not in later})
    results = _responses(results, selection, answers)
    named = [*selection.recode, *(name.removesuffix("!") for name in later)]
    for name in [*needs, *(name for name in named if _is_supplied(name, results))]:
        results = _with_column(results, column_name(name))
    results = filtered(results, later)
    results, answer = _with_answer(results, answers)
    if any(mark in results.frame for mark in MARKS):
        rows = results.frame[~is_missing(results.frame[answer])] if answer else results.frame
        if answer:
            _check_one_kind(results, rows, selection, needs)
        results.platform.check(results)
        check_ids(results, rows, groups, selection.sessions)
        for remark in results.platform.remarks(rows):
            note(f"{path}: {remark}")
    results = recoded(results, selection.recode)
    moved = set(results.sources.values()) - {*results.sources, *needs}
    return results.holding(results.frame[[x for x in results.columns if x not in moved]])


def _read(
    path: Path, selection: RowSelection, needs: Sequence[str], answers: Sequence[str]
) -> PlatformResults:
    wanted = [selection.theirs(name) for name in needs]
    outcomes = [selection.theirs(name) for name in answers]
    if is_collection(path):
        wanted += selection.required
        # An ID that a file lacks is supplied, and so is what stacking makes.
        supplied = {"participant", selection.theirs("participant"), FILE}
        if selection.stack:
            supplied, outcomes = supplied | {"item", "response", "condition"}, []
        return read_collection(
            path, [x for x in wanted if x not in supplied], outcomes, selection.sheet
        )
    expected = list(dict.fromkeys([*wanted, *map(column_name, selection.columns.values())]))
    return read_file(read_bytes(path, MAX_MEGABYTES), str(path), expected, selection.sheet)


def _is_supplied(name: str, results: PlatformResults) -> bool:
    name = column_name(name)
    return name not in results.frame and name in ("participant", *results.platform.roles)


def _without(results: PlatformResults, unwanted: pd.Series) -> PlatformResults:
    if not unwanted.any():
        return results
    counts = results.frame[ASIDE][unwanted].value_counts(sort=False)
    note(f"{results.path}: set aside {'; '.join(f'{x} ({n:,})' for x, n in counts.items())}.")
    return results.holding(results.frame[~unwanted])


def _responses(
    results: PlatformResults, selection: RowSelection, answers: Sequence[str]
) -> PlatformResults:
    """Drop the rows that are not responses, unless the user has plainly asked for those."""
    if ASIDE not in results.frame:
        return results
    if any(find_column(name, results.platform.aside_columns) for name in selection.required):
        return results
    is_aside = results.frame[ASIDE] != ""
    name = next(filter(None, (find_column(x, results.columns) for x in answers)), None)
    has_answer = results.frame[name] != "" if name else pd.Series(True, is_aside.index)
    if has_answer.any() and is_aside[has_answer].all():
        kinds = abridged(results.frame[ASIDE][has_answer].unique())
        note(f"{results.path}: the only answers are in {kinds}, so those were kept.")
        return results
    return _without(results, is_aside)


def _with_column(results: PlatformResults, name: str) -> PlatformResults:
    if name == "participant":
        return with_participant(results)
    if name in results.frame or name in results.sources.values():
        return results
    found = find_column(name, results.columns) or _in_role(results, name) or results.column(name)
    frame = results.frame.assign(**{name: results.frame[found]})
    return replace(results, frame=frame, sources={**results.sources, name: found})


def _in_role(results: PlatformResults, role: str) -> str | None:
    """Return the platform's own column for `response` or `correct`."""
    pattern, frame = results.platform.roles.get(role), results.frame
    found: list[str] = []
    for name in results.columns:
        is_filled = pattern and re.fullmatch(pattern, name) and not is_missing(frame[name]).all()
        # PsychoPy writes a component's data a second time, under the name of its loop.
        if is_filled and not any(frame[name].equals(frame[other]) for other in found):
            found.append(name)
    if len(found) > 1:
        counts = {name: int((frame[name] != "").sum()) for name in found}
        ranked = sorted(found, key=counts.__getitem__, reverse=True)
        options = abridged((f"{name} ({counts[name]:,} rows)" for name in ranked), 8)
        raise UserError(
            f"{results.path}: `{role}` could be any of {options}. Say which, as in "
            f"--column {role}={ranked[0]}."
        )
    return next(iter(found), None)


def _with_answer(
    results: PlatformResults, answers: Sequence[str]
) -> tuple[PlatformResults, str | None]:
    for name in answers:
        if find_column(name, results.columns) or _in_role(results, name):
            return _with_column(results, name), name
    return results, None


def _check_one_kind(
    results: PlatformResults, rows: pd.DataFrame, selection: RowSelection, needs: Sequence[str]
) -> None:
    """Refuse trials with several kinds of row, such as a rating beside a choice.

    Rows that differ in a column which the user has named are meant to be there together.
    """
    if TRIAL not in rows:
        return
    columns = [name for name in results.platform.kind_columns if name in rows]
    named = {find_column(name, columns) for name in (*selection.filtered, *needs)}
    trial = list(rows.columns.intersection([FILE, TRIAL, *filter(None, named)]))
    kinds = rows[[*trial, KIND]].drop_duplicates()
    is_extra = kinds.duplicated(trial) & (kinds[TRIAL] != "")
    if not is_extra.any():
        return
    own = rows[(rows[trial] == kinds[trial][is_extra].iloc[0]).all(axis=1)]
    telling = next((name for name in columns if own[name].nunique() > 1), None)
    choice = "parameter=_Trial_ --only value=End"
    if telling:
        usual = abridged(f"{x} ({n:,} rows)" for x, n in rows[telling].value_counts().items())
        choice = f"{telling}=…, which is {usual}"
    raise UserError(
        f"{results.place(is_extra.idxmax())}: this trial has several rows that could be its "
        f"answer ({abridged(own[KIND].unique(), 4)}). Say which to take, with --only {choice}."
    )

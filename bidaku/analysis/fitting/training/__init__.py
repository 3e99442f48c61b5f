"""What was heard, for a table that records only the test."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.fitting.training.imputed import ImputedTraining
from bidaku.analysis.task_traits import JUDGED_KINDS, TaskTraits
from bidaku.analysis.trial_structure import structure_of
from bidaku.analysis.trial_table import TrialTable, steady_columns
from bidaku.errors import UserError
from bidaku.language.headings import require_column
from bidaku.language.phones import STRESS_MARKS, normalise
from bidaku.language.spelling import Spelling
from bidaku.language.word_lists import NO_COUNTS, read_counts
from bidaku.notes import note
from bidaku.options import look_up, suggest
from bidaku.stimuli.items import Item, form_of, own_sound
from bidaku.study import Study
from bidaku.tables import cell_text, column_name, read_table

MOST_HEARD = 2_000_000
"""Training trials, over all participants."""
_WORD_COLUMNS = ("stimulus", "word", "form")
_OPTION = "--training-column"
_SEPARATORS = re.compile(rf"[-.\s{STRESS_MARKS}]")

Letters = Mapping[str, str] | None
"""The IPA for each letter, or run of letters, that a table writes otherwise."""


def in_ipa(table: TrialTable, letters: Letters) -> TrialTable:
    """Return the same trials, with their words respelt."""
    if not letters:
        return table
    frame = table.frame.copy()
    has_words = table.structure["response_kind"].isin(("category", "segmentation"))
    frame["stimulus"] = _respelt(frame["stimulus"], letters)
    frame.loc[has_words, "response"] = _respelt(frame["response"][has_words], letters)
    return replace(table, frame=frame, structure=structure_of(frame, table.tasks))


def trained_on_list(
    table: TrialTable,
    path: str | Path,
    letters: Letters = None,
    columns: Mapping[str, str] | None = None,
) -> TrialTable:
    """Put the words of a file before each participant's trials, in the file's order.

    A `count` column repeats a word, in further rounds of the list. A row is for the participants
    who have its values in `participant` and in the factors, if the file has those columns.
    `columns` gives the file's own names for any of these, as in `{"word": "ipa"}`.
    """
    text = read_table(path)
    listed = pd.DataFrame(text.rows, list(text.lines), list(text.columns), object)
    chosen = {column_name(ours): theirs for ours, theirs in (columns or {}).items()}
    used = _training_columns(table, listed, chosen, str(path))
    if (is_blank := listed[used["word"]] == "").any():
        raise UserError(
            f"{path}:{is_blank.idxmax()}: `{used['word']}` is blank. Fill it in, or remove the row."
        )
    words = _respelt(listed[used["word"]], letters).to_numpy()
    times = (
        _times_heard(listed[used["count"]], path) if "count" in used else np.ones(len(words), int)
    )
    keys = [name for name in used if name not in ("word", "count")]
    taken = ", ".join(used.values())
    left = ", ".join(name for name in text.columns if name not in used.values())
    note(f"{path}: the columns used are {taken}.{f' Not used: {left}.' if left else ''}")
    people = table.frame.drop_duplicates("participant")
    rows = listed.groupby([used[key] for key in keys] or np.zeros(len(listed))).indices
    rows = {key if isinstance(key, tuple) else (key,) * bool(keys): x for key, x in rows.items()}
    heard, total = {}, 0
    for who, *levels in people[["participant", *keys]].to_numpy(object):
        if (own := rows.get(tuple(map(cell_text, levels)))) is None:
            named = ", ".join(f"{key} {level}" for key, level in zip(keys, levels, strict=True))
            raise UserError(f"{path} has no words for {named}. Add them, or a row with count 0.")
        repeats = times[own]
        if (total := total + repeats.sum()) > MOST_HEARD:
            raise UserError(f"{path} makes over {MOST_HEARD:,} trials in all. Lower its counts.")
        rounds = np.concatenate([np.arange(count) for count in repeats])
        heard[who] = np.repeat(words[own], repeats)[np.argsort(rounds, kind="stable")].tolist()
    return _with_training(table, heard)


def _training_columns(
    table: TrialTable, listed: pd.DataFrame, chosen: Mapping[str, str], path: str
) -> dict[str, str]:
    """Return the file's columns for `word`, for any `count`, and for whom each row is for."""
    names, ours = list(listed.columns), {column_name(name): name for name in table.frame.columns}
    is_counted = chosen.get("count", "").lower() != NO_COUNTS
    found = {
        role: require_column(name, names, path)
        for role, name in chosen.items()
        if is_counted or role != "count"
    }
    free = [name for name in names if name not in found.values()]
    word = found.pop("word", None) or next((x for x in _WORD_COLUMNS if x in free), None)
    if word is None or listed.empty:
        raise UserError(
            f"{path} needs the heading `word`, and under it the words that were heard. To use "
            f"another column, add {_OPTION} word=NAME."
        )
    used = {"word": word}
    if count := found.pop("count", "count" if is_counted and "count" in free else None):
        used["count"] = count
    keys = {look_up("column of the trials", role, ours): name for role, name in found.items()}
    for name in (name for name in free if name not in (word, "count", "row_name")):
        if name in ours:
            keys.setdefault(ours[name], name)
        # A column that was passed over could be the one that says who heard what.
        elif not chosen or _names_people(table, listed[name]):
            raise UserError(
                f"{path}: the trials have no column `{name}`. Rename or remove it, or say which "
                f"columns are which, as in {_OPTION} word=ipa,count=freq,participant=subject. "
                f"{suggest(name, ours)}"
            )
    steady = steady_columns(table.frame, [name for name in keys if name != "participant"])
    return used | {key: keys[key] for key in ("participant", *steady) if key in keys}


def _names_people(table: TrialTable, column: pd.Series) -> bool:
    """Return whether a column has every participant's ID, or every level of a factor."""
    groupings = (set(table.frame[name]) for name in ("participant", *table.factors))
    return any(len(levels) > 1 and levels <= set(column) for levels in groupings)


def _times_heard(written: pd.Series, path: str | Path) -> NDArray[np.int64]:
    """Round each count to a whole number, but never a rare word down to 0."""
    counts = np.array(read_counts(written.tolist(), written.index.tolist(), str(path), _OPTION))
    if 0 < counts.max() < 1:
        raise UserError(
            f"{path}: every count is below 1, so they seem to be proportions. Multiply them by "
            "the number of words that were heard."
        )
    times: NDArray[np.int64] = np.maximum(np.floor(counts + 0.5), counts > 0).astype(np.int64)
    if (times != counts).any():
        note(
            f"{path}: counts with fractions were rounded to the nearest whole number from 1 up, "
            f"so their sum is {times.sum():,} in place of {counts.sum():,.6g}."
        )
    return times


def trained_as_in(
    table: TrialTable, study: Study, match: Sequence[str] = (), letters: Letters = None
) -> TrialTable:
    """Put one draw of their condition's training before each participant's trials.

    Every judged word must be one of the study's. It is found by its `stimulus`, or by the item
    columns in `match`, whatever dots and hyphens they have. So must an option of every choice.
    """
    known = {column_name(name): name for name in (*table.properties, "stimulus")}
    columns = [look_up("item column", column_name(x), known) for x in match or ["stimulus"]]
    frame = in_ipa(table, letters).frame.copy()
    is_judged = table.structure["is_scored"] & table.structure["response_kind"].isin(JUDGED_KINDS)
    heard: dict[str, list[str]] = {}
    for _, rows in table.frame.groupby(table.conditions, observed=True):
        levels = {factor: str(rows[factor].iloc[0]) for factor in table.factors}
        if (cell := study.cell_at(levels)) is None:
            named = ", ".join(f"{factor} {level}" for factor, level in levels.items())
            raise UserError(f"{study.name} has no condition with {named or 'no factors'}.")
        imputed, judged = ImputedTraining.of(study.name, cell), rows[is_judged[rows.index]]
        _require_own_choices(frame.loc[rows.index], table.tasks, imputed, study.name)
        found = _item_forms(judged, columns, letters, imputed.test_items, study.name)
        forms = pd.Series(found, judged.index, object)
        frame.loc[judged.index, "stimulus"] = forms
        asked = forms.groupby(judged["participant"]).agg(set)
        heard |= {x: imputed.before(asked.get(x, set())) for x in rows["participant"].unique()}
    table = replace(table, frame=frame, structure=structure_of(frame, table.tasks))
    return _with_training(table, heard)


def _require_own_choices(
    rows: pd.DataFrame, tasks: Mapping[str, TaskTraits], imputed: ImputedTraining, study: str
) -> None:
    """Foils may be drawn for each participant, so one option that is the study's is enough."""
    structure = structure_of(rows, tasks)
    choices = structure[structure["is_scored"] & (structure["response_kind"] == "category")]
    known = {*map(_bare, imputed.options)}
    places = rows.loc[choices.index, ["participant", "trial"]].to_numpy()
    for (who, trial), options in zip(places, choices["options"], strict=True):
        if options and known.isdisjoint(map(_bare, options)):
            raise UserError(
                f"Participant {who}, trial {trial}: {study} has none of the options "
                f"“{' | '.join(options):.80}”, so its training is not what they heard. Name their "
                "own study or list with --training, or add --spelling if the table is not in IPA."
            )


def _item_forms(
    rows: pd.DataFrame, columns: Sequence[str], letters: Letters, items: Sequence[Item], study: str
) -> list[str]:
    """Return the form of the study's item that each row names."""
    forms: dict[tuple[str, ...], set[str]] = {}
    for item in items:
        form = form_of(item, own_sound(item))
        values = {column_name(name): value for name, value in item.items()} | {"stimulus": form}
        if absent := next((x for x in columns if column_name(x) not in values), None):
            raise UserError(f"{study} has no item column `{absent}`. {suggest(absent, values)}")
        key = tuple(_bare(values[column_name(name)]) for name in columns)
        forms.setdefault(key, set()).add(form)
    found: list[str] = []
    written = rows[list(columns)].astype(str)
    keys = zip(*(_respelt(written[x], letters).map(_bare) for x in columns), strict=True)
    for place, key in enumerate(keys):
        if len(matches := forms.get(key, set())) != 1:
            row = rows.iloc[place]
            given = " and ".join(f"{name} “{row[name]:.60}”" for name in columns)
            problem = (
                f"{len(matches)} items with {given}. Add columns to --match."
                if matches
                else f"no item with {given}. If the table is not in IPA, add --spelling, as in "
                "sh=ʃ. Name its words with --column stimulus=NAME, or other columns with --match."
            )
            raise UserError(
                f"Participant {row['participant']}, trial {row['trial']}: {study} has {problem}"
            )
        found += matches
    return found


def _with_training(table: TrialTable, heard: Mapping[str, Sequence[str]]) -> TrialTable:
    frame = table.frame
    if table.structure["is_training"].any():
        raise UserError("The trials already say what was heard. Leave out --training.")
    people = frame.drop_duplicates("participant")
    lists = [heard[who] for who in people["participant"]]
    lengths = pd.Series(list(map(len, lists)), people["participant"].to_numpy())
    numbers = [number for own in lists for number in range(1, len(own) + 1)]
    training = people.loc[people.index.repeat(lengths)].drop(columns=list(table.properties))
    training = training.assign(
        phase="(training)",
        task=next(name for name, task in table.tasks.items() if task.role == "exposure"),
        attempt=1,
        trial=numbers,
        phase_trial=numbers,
        response="",
        correct=np.nan,
        stimulus=[word for own in lists for word in own],
    )
    later = frame.assign(trial=frame["trial"] + frame["participant"].map(lengths))
    structures = [table.structure, structure_of(training, table.tasks)]
    return replace(
        table,
        frame=pd.concat([later, training], ignore_index=True),
        structure=pd.concat(structures, ignore_index=True),
        places=None,
    )


def _respelt(texts: pd.Series, letters: Letters) -> pd.Series:
    if not letters:
        return texts
    spell = Spelling(letters)
    return texts.map(lambda text: ".".join(map(spell, text.split("."))))


def _bare(text: str) -> str:
    return _SEPARATORS.sub("", normalise(text))

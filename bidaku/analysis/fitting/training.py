"""What was heard, for a table that records only the test."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bidaku.analysis.fitting.stand_in import StandIn
from bidaku.analysis.trials import INPUT_TASKS, TrialTable, steady_columns
from bidaku.errors import UserError
from bidaku.language.phones import STRESS_MARKS, normalise
from bidaku.language.spelling import Spelling
from bidaku.notes import note
from bidaku.options import look_up, suggest
from bidaku.stimuli.items import Item, form_of, own_sound
from bidaku.study import Study
from bidaku.tables import cell_text, column_name, read_numbers, read_table
from bidaku.tables.values import is_number

MOST_HEARD = 2_000_000
"""Training trials, over all participants."""
_WORD_COLUMNS = ("stimulus", "word", "form")
_SEPARATORS = re.compile(rf"[-.\s{STRESS_MARKS}]")

Letters = Mapping[str, str] | None
"""The IPA for each letter, or run of letters, that a table writes otherwise."""


def in_ipa(table: TrialTable, letters: Letters) -> TrialTable:
    """The same trials, with their words respelt."""
    frame = table.frame.copy()
    has_words = frame["task"].isin(("choice", "boundaries"))
    frame["stimulus"] = _respelt(frame["stimulus"], letters)
    frame.loc[has_words, "response"] = _respelt(frame["response"][has_words], letters)
    return replace(table, frame=frame)


def trained_on_list(table: TrialTable, path: str | Path, letters: Letters = None) -> TrialTable:
    """Put the words of a file before each participant's trials, in the file's order.

    A `count` column repeats a word, in further rounds of the list. A row is for the participants
    who have its values in `participant` and in the factors, if the file has those columns.
    """
    text = read_table(path)
    listed = pd.DataFrame(text.rows, list(text.lines), list(text.columns), object)
    column = next((name for name in _WORD_COLUMNS if name in listed), None)
    if column is None or listed.empty:
        raise UserError(f"{path} needs the heading `word`, and under it the words that were heard.")
    counts = _counts(listed, path)
    for name, is_bad, problem in (
        (column, listed[column] == "", "is blank. Fill it in, or remove the row."),
        (
            "count",
            ~(counts.between(0, MOST_HEARD) & (counts.round() == counts)),
            "should be a whole number, such as 4.",
        ),
    ):
        if is_bad.any():
            raise UserError(f"{path}:{is_bad.idxmax()}: `{name}` {problem}")
    words, times = _respelt(listed[column], letters).to_numpy(), counts.astype(int)

    # A column that was passed over could be the one that says who heard what.
    ours = {column_name(name): name for name in table.frame.columns}
    others = [name for name in text.columns if name not in (column, "count", "participant")]
    if odd := next((x for x in others if x not in ours), None):
        raise UserError(
            f"{path}: the trials have no column `{odd}`. Rename or remove it. {suggest(odd, ours)}"
        )
    shared = [ours[name] for name in others]
    keys = ["participant"] * ("participant" in listed) + steady_columns(table.frame, shared)
    used = [column, *(["count"] if "count" in listed else []), *map(column_name, keys)]
    left = ", ".join(name for name in text.columns if name not in used)
    note(f"{path}: the columns used are {', '.join(used)}.{f' Not used: {left}.' if left else ''}")
    people = table.frame.drop_duplicates("participant")
    rows = listed.groupby([column_name(key) for key in keys] or np.zeros(len(listed))).indices
    rows = {key if isinstance(key, tuple) else (key,) * bool(keys): x for key, x in rows.items()}
    heard, total = {}, 0
    for who, *levels in people[["participant", *keys]].to_numpy(object):
        if (own := rows.get(tuple(map(cell_text, levels)))) is None:
            named = ", ".join(f"{key} {level}" for key, level in zip(keys, levels, strict=True))
            raise UserError(f"{path} has no words for {named}. Add them, or a row with count 0.")
        repeats = times.to_numpy()[own]
        if (total := total + repeats.sum()) > MOST_HEARD:
            raise UserError(f"{path} makes over {MOST_HEARD:,} trials in all. Lower its counts.")
        rounds = np.concatenate([np.arange(count) for count in repeats])
        heard[who] = np.repeat(words[own], repeats)[np.argsort(rounds, kind="stable")].tolist()
    return _with_training(table, heard)


def _counts(listed: pd.DataFrame, path: str | Path) -> pd.Series:
    """NaN where a count is missing or is no number."""
    if "count" not in listed:
        return pd.Series(1.0, listed.index)
    written = listed["count"]
    try:
        numbers = read_numbers([x for x in written.unique() if is_number(x)], counts=True)
    except UserError as error:
        raise UserError(f"{path}: in `count`, {error}") from None
    return written.map(numbers or {}).astype(float)


def trained_as_in(
    table: TrialTable, study: Study, match: Sequence[str] = (), letters: Letters = None
) -> TrialTable:
    """Put one draw of their condition's training before each participant's trials.

    Every judged word must be one of the study's. It is found by its `stimulus`, or by the item
    columns in `match`, whatever dots and hyphens they have.
    """
    known = {column_name(name): name for name in (*table.properties, "stimulus")}
    columns = [look_up("item column", column_name(x), known) for x in match or ["stimulus"]]
    frame = table.frame.copy()
    heard: dict[str, list[str]] = {}
    for _, rows in table.frame.groupby(table.conditions, observed=True):
        levels = {factor: str(rows[factor].iloc[0]) for factor in table.factors}
        if (cell := study.cell_at(levels)) is None:
            named = ", ".join(f"{factor} {level}" for factor, level in levels.items())
            raise UserError(f"{study.name} has no condition with {named or 'no factors'}.")
        stand_in, judged = StandIn.of(study.name, cell), rows[rows["task"] == "yes-no"]
        forms = pd.Series(
            _found(judged, columns, letters, stand_in.test_items, study.name), judged.index, object
        )
        frame.loc[judged.index, "stimulus"] = forms
        asked = forms.groupby(judged["participant"]).agg(set)
        heard |= {x: stand_in.before(asked.get(x, set())) for x in rows["participant"].unique()}
    is_judged = frame["task"] == "yes-no"
    others = in_ipa(replace(table, frame=frame[~is_judged]), letters).frame
    return _with_training(replace(table, frame=pd.concat([frame[is_judged], others])), heard)


def _found(
    rows: pd.DataFrame, columns: Sequence[str], letters: Letters, items: Sequence[Item], study: str
) -> list[str]:
    """The form of each row's item."""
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
    if frame["task"].isin(INPUT_TASKS).any():
        raise UserError("The trials already say what was heard. Leave out --training.")
    people = frame.drop_duplicates("participant")
    lists = [heard[who] for who in people["participant"]]
    lengths = pd.Series(list(map(len, lists)), people["participant"].to_numpy())
    numbers = [number for own in lists for number in range(1, len(own) + 1)]
    training = people.loc[people.index.repeat(lengths)].drop(columns=list(table.properties))
    training = training.assign(
        phase="(training)",
        task="listen",
        attempt=1,
        trial=numbers,
        phase_trial=numbers,
        response="",
        correct=np.nan,
        stimulus=[word for own in lists for word in own],
    )
    later = frame.assign(trial=frame["trial"] + frame["participant"].map(lengths))
    return replace(table, frame=pd.concat([later, training], ignore_index=True))


def _respelt(texts: pd.Series, letters: Letters) -> pd.Series:
    if not letters:
        return texts
    spell = Spelling(letters)
    return texts.map(lambda text: ".".join(map(spell, text.split("."))))


def _bare(text: str) -> str:
    return _SEPARATORS.sub("", normalise(text))

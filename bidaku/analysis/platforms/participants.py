"""Whose rows are whose, where the results have no ID or give one twice."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from bidaku.analysis.platforms.results import (
    FILE,
    PERSON,
    SUBMISSION,
    PlatformResults,
    is_missing,
)
from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note

_ID = re.compile(
    r"(survey\.|form\.)?(prolific_?|sona_?)?(participant|subject|subj|sub|worker|ppt|pp|vp|p?id|sid)"
    r"([_.]?(p?id|nr|no|num|number|code))?"
)
_SESSION = re.compile(r"(session|day|visit|part|block|phase|task|exp_?name)(_?(id|nr|number))?")
_CHOOSE = "Say which column tells participants apart, with --column participant=NAME."


def with_participant(results: PlatformResults) -> PlatformResults:
    """Supply `participant` from the files' names or the platform's IDs, where it is lacking."""
    frame, platform = results.frame, results.platform
    if PERSON not in frame or not frame[PERSON].any():
        if "participant" not in frame:
            raise UserError(
                f"{results.path} has no column named `participant`. {_CHOOSE} "
                + results.hint("participant")
            )
        return results
    source = results.person
    if "participant" in frame:
        if not (blank := is_missing(frame["participant"])).any():
            return results
        return results.holding(frame.assign(participant=_filled(results, blank, source)))
    # A file or a run is a person only so long as no column of IDs says otherwise.
    for name in [] if platform.knows_people else filter(_ID.fullmatch, results.columns):
        known = ~is_missing(frame[name])
        pairs = frame.loc[known, [PERSON, name]].drop_duplicates()
        # A trial's number or word may be called `id` too.
        if name == "id" and pairs[PERSON].duplicated().any():
            continue
        if pairs[PERSON].duplicated().any() or pairs[name].duplicated().any():
            other = next((x for x in (FILE, SUBMISSION, platform.person) if x in frame), None)
            raise UserError(
                f"{results.path}: `{name}` does not match {source} one to one, so it is not clear "
                f"who is who. {_CHOOSE} It could be {name}{f' or {other}' if other else ''}."
            )
    supplied = frame.assign(participant=frame[PERSON])
    return replace(results, frame=supplied, sources={**results.sources, "participant": source})


def _filled(results: PlatformResults, blank: pd.Series, source: str) -> pd.Series:
    """Give a row with no ID the one ID of its file or run, or failing that the file's name."""
    ids, people = results.frame["participant"], results.frame[PERSON]
    pairs = pd.DataFrame({"id": ids, "person": people})[~blank].drop_duplicates()
    own = people.map(dict(pairs.drop_duplicates("person", keep=False)[["person", "id"]].to_numpy()))
    nameless = blank & ~people.isin(pairs["person"]) & ~people.isin(pairs["id"])
    if nameless.any():
        whose = abridged(people[nameless].unique())
        note(f"{results.path}: `participant` is blank throughout {whose}, so {source} stands in.")
    return ids.mask(blank, own.fillna("")).mask(nameless, people).astype(object)


def check_ids(
    results: PlatformResults, rows: pd.DataFrame, groups: Sequence[str], sessions: bool
) -> None:
    """Check IDs that are in two files: they may be two people, a retry, a copy or two sessions."""
    if results.platform.knows_people or PERSON not in rows:
        return
    unit = FILE if FILE in rows and rows[FILE].nunique() > 1 else PERSON
    for name in groups:
        known = rows[~is_missing(rows[name])]
        pairs = known[[name, unit]].drop_duplicates() if name != unit else known[[]]
        if pairs.empty or not _is_id(name, pairs, unit) or not pairs[name].duplicated().any():
            continue
        repeated = pairs[name][pairs[name].duplicated()].unique()
        again = known[known[name].isin(repeated)]
        if unit == FILE and not (sessions or _are_sessions(again, name)):
            own = pairs[FILE][pairs[name] == repeated[0]]
            files = abridged(own)
            more = f" So are {abridged(repeated[1:])}." if len(repeated) > 1 else ""
            raise UserError(
                f"{results.path}: {name} {repeated[0]} is in several files: {files}.{more} "
                "If they are sessions of one person, add --sessions. If they are different "
                f"people, add --column {name}={FILE}. If one is a false start or a copy, move it "
                f"away, or add --only '{FILE}!={own.iloc[0]}'."
            )
        what = "files" if unit == FILE else "submissions"
        note(f"{results.path}: {name} {abridged(repeated)} is one person in several {what}.")


def _is_id(name: str, pairs: pd.DataFrame, unit: str) -> bool:
    """Return whether a column is an ID: by its name, or by having its own value in each file."""
    is_steady = not pairs[unit].duplicated().any()
    if _ID.fullmatch(name) and (is_steady or name != "id"):
        return True
    return is_steady and pairs[name].nunique() > 0.7 * len(pairs)


def _are_sessions(rows: pd.DataFrame, name: str) -> bool:
    """Return whether a column such as `session` tells each person's files apart."""
    return any(
        not rows[[name, FILE, column]].drop_duplicates().duplicated([name, column]).any()
        for column in rows.columns
        if _SESSION.fullmatch(column)
    )

"""A folder or a zip with a file for each participant."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, is_zipfile

import pandas as pd

from bidaku.analysis.platforms.files import read_file
from bidaku.analysis.platforms.results import (
    FILE,
    PERSON,
    TABLE,
    PlatformResults,
    concatenated,
    find_column,
)
from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note
from bidaku.tables import MAX_MEGABYTES, read_bytes, require_size

Files = Mapping[str, Callable[[], bytes]]

MAX_FILES = 20_000
_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".json", ".jsonl", ".ndjson", "")
_ZIP_SUFFIXES = (".zip", ".jrzip")
_HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX/)")
_ABOUT = re.compile(
    r"read ?me.*|notes?|licen[cs]e|metadata|dataset_description|raw_results|codebook", re.IGNORECASE
)
_COPY = re.compile(r"\bcop(y|ie|ia)\b|_copy|kopie|\(\d+\)", re.IGNORECASE)
_TIMES = re.compile(r"(.*[._])?(rt|rt_ms|time_elapsed|reaction_time)")
_JATOS_RESULT = re.compile(r"study_result_\d+")


def is_collection(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() in _ZIP_SUFFIXES and is_zipfile(path))


def read_collection(
    path: Path, needs: Sequence[str], answers: Sequence[str], sheet: str | None
) -> PlatformResults:
    """Return the rows of every file that has the columns in `needs` and one of the `answers`."""
    if path.is_dir():
        found = {x.relative_to(path).as_posix(): x for x in path.rglob("*") if x.is_file()}
        names = _data_files(path, {name: x.stat().st_size for name, x in found.items()})
        files = {name: partial(read_bytes, found[name], MAX_MEGABYTES) for name in names}
        return _together(path, files, needs, answers, sheet)
    try:
        with ZipFile(path) as archive:
            sizes = {x.filename: x.file_size for x in archive.infolist() if not x.is_dir()}
            files = {name: partial(archive.read, name) for name in _data_files(path, sizes)}
            return _together(path, files, needs, answers, sheet)
    except (BadZipFile, EOFError, NotImplementedError, RuntimeError, zlib.error):
        raise UserError(
            f"{path} is damaged or has a password. Unpack it, or zip it again."
        ) from None


def _data_files(path: Path, sizes: Mapping[str, int]) -> list[str]:
    shown = sorted(name for name in sizes if not _HIDDEN.search(name))
    names = [
        name
        for name in shown
        if (file := PurePosixPath(name)).suffix.lower() in _SUFFIXES
        and not _ABOUT.fullmatch(file.stem)
    ]
    if not names:
        has = f" It has {abridged(shown)}." if shown else ""
        raise UserError(f"{path} has no file of results, such as CSV, JSON or xlsx.{has}")
    if len(names) > MAX_FILES:
        raise UserError(f"{path} has over {MAX_FILES:,} files. Name the folder of the results.")
    require_size(sum(sizes[name] for name in names), path, MAX_MEGABYTES)
    _note_left_out(path, sorted(set(shown) - set(names)), "are not tables of results")
    return names


def _note_left_out(path: Path, names: Collection[str], why: str) -> None:
    if names:
        note(f"{path}: files that {why} were left out: {abridged(names, 12)}.")


def _together(
    path: Path, files: Files, needs: Sequence[str], answers: Sequence[str], sheet: str | None
) -> PlatformResults:
    read: dict[str, PlatformResults] = {}
    failed: dict[str, UserError] = {}
    digests: dict[str, bytes] = {}
    for name, load in files.items():
        try:
            if (content := load()).strip(b"\xef\xbb\xbf \r\n[]"):
                read[name] = read_file(content, f"{path}/{name}", needs, sheet)
                digests[name] = sha256(content).digest()
        except UserError as error:
            failed[name] = error
    read = {name: each for name, each in read.items() if len(each.frame)}
    _note_left_out(path, [x for x in files if x not in read and x not in failed], "have no rows")
    kept = _with_trials(path, read, needs, answers) if read else {}
    for name, problem in failed.items():
        # A file like the participants' is somebody's data, which must not be lost.
        if not kept or _resembles(name, kept):
            raise UserError(f"{problem} If it is no participant's, move it out of {path}.")
        note(f"{problem} It was left out.")
    if not kept:
        raise UserError(f"{path} has no rows of results in any of its files.")
    _check_copies(path, kept, digests)
    people = _people(list(kept))
    frame = concatenated([_labelled(x, name, people[name], len(kept)) for name, x in kept.items()])
    frame.index.name = Counter(x.frame.index.name for x in kept.values()).most_common(1)[0][0]
    note(f"{path}: {len(kept):,} {'file was' if len(kept) == 1 else 'files were'} read.")
    platform = Counter(each.platform for each in kept.values()).most_common(1)[0][0]
    return PlatformResults(str(path), frame, platform)


def _resembles(name: str, others: Collection[str]) -> bool:
    """Return whether a file has the suffix of the others, or their name but for its numbers."""
    suffixes = {PurePosixPath(each.lower()).suffix for each in others}
    return _pattern(name) in map(_pattern, others) or PurePosixPath(name.lower()).suffix in suffixes


def _pattern(name: str) -> str:
    return re.sub(r"\d+", "0", PurePosixPath(name.lower()).stem)


def _with_trials(
    path: Path, read: Mapping[str, PlatformResults], needs: Sequence[str], answers: Sequence[str]
) -> Mapping[str, PlatformResults]:
    """Drop the files that lack a column in use: lists of items, or runs that stopped early."""

    def having(name: str) -> set[str]:
        return {file for file, each in read.items() if _has(each, name)}

    answer = next((name for name in answers if having(name)), "")
    wanted = [*needs, answer] if answer else needs
    holders = {name: files for name in wanted if (files := having(name))}
    if not holders and (exports := {x: y for x, y in read.items() if y.platform is not TABLE}):
        _note_left_out(path, [x for x in read if x not in exports], "no platform wrote")
        return exports
    kept = {file: x for file, x in read.items() if all(file in y for y in holders.values())}
    if not kept:
        some = "; ".join(f"{name} is in {abridged(sorted(x), 2)}" for name, x in holders.items())
        raise UserError(f"{path}: no one file has all the columns that are needed: {some}.")
    lacking: dict[str, list[str]] = {}
    for file in [name for name in read if name not in kept]:
        absent = next(name for name, files in holders.items() if file not in files)
        lacking.setdefault(absent, []).append(file)
        if _is_a_participants(file, read[file], kept, file in holders.get(answer, ())):
            own = _own_columns(read[file], kept)
            instead = f", but has {abridged(own)}" if own else ""
            raise UserError(
                f"{path}/{file} is like the other files, and has no column `{absent}`{instead}. "
                "Give it that column; or if it is no participant's, move it away."
            )
    for absent, names in lacking.items():
        _note_left_out(path, names, f"have no column `{absent}`")
    return kept


def _is_a_participants(
    name: str, file: PlatformResults, others: Mapping[str, PlatformResults], has_answers: bool
) -> bool:
    """Return whether a file that lacks a column has answers anyway, perhaps by another name.

    A platform leaves out the columns that a participant never reached.
    """
    patterns = set(map(_pattern, others))
    is_named_otherwise = len(patterns) == 1 and len(others) > 1 and not re.search(r"\d", name)
    own = len(_own_columns(file, others))
    if file.platform is not TABLE or is_named_otherwise or 2 * own > len(file.columns):
        return False
    return has_answers or (
        own > 0 and len(file.columns) >= min(len(x.columns) for x in others.values())
    )


def _own_columns(file: PlatformResults, others: Mapping[str, PlatformResults]) -> list[str]:
    return [name for name in file.columns if all(name not in x.frame for x in others.values())]


def _has(results: PlatformResults, name: str) -> bool:
    role = results.platform.roles.get(name)
    return bool(find_column(name, results.columns)) or any(
        role and re.fullmatch(role, each) for each in results.columns
    )


def _check_copies(
    path: Path, kept: Mapping[str, PlatformResults], digests: Mapping[str, bytes]
) -> None:
    """Look for copied files. Two people may give the same answers, but not at the same speed."""
    first: dict[bytes, str] = {}
    for name, results in kept.items():
        if (other := first.setdefault(digests[name], name)) == name:
            continue
        times = [results.frame[x] for x in results.columns if _TIMES.fullmatch(x)]
        if _COPY.search(f"{name} {other}") or any(each.nunique() > 2 for each in times):
            raise UserError(
                f"{path}: {name} and {other} are the same file, which would count twice. "
                "Move one of them away."
            )
        note(f"{path}: {name} and {other} have the same rows. If one is a copy, move it away.")


def _people(names: Sequence[str]) -> dict[str, str]:
    """Return the shortest part of each file's path that tells it from the others."""
    files = [PurePosixPath(name) for name in names]
    in_jatos = [_JATOS_RESULT.search(name) for name in names]
    if all(in_jatos):
        return {name: found[0] for name, found in zip(names, in_jatos, strict=True) if found}
    stems = [file.stem for file in files]
    if len(set(stems)) < len(stems):
        stems = [str(file.with_suffix("")) for file in files]
    if len(set(stems)) < len(stems):
        twice = next(stem for stem in stems if stems.count(stem) > 1)
        both = [name for name, stem in zip(names, stems, strict=True) if stem == twice]
        raise UserError(
            f"{' and '.join(both)} seem to be one participant's results in two formats, which "
            "would count twice. Move one of them away, or rename it."
        )
    return dict(zip(names, stems, strict=True))


def _labelled(results: PlatformResults, name: str, person: str, files: int) -> pd.DataFrame:
    frame = results.frame.set_axis([f"{label} of {name}" for label in results.frame.index])
    marks: dict[str, object] = {FILE: person}
    if PERSON not in frame or (files > 1 and not results.platform.has_ids):
        # A file of several runs is of several people, except in JATOS's folder for one.
        is_shared = PERSON in frame and frame[PERSON].nunique() > 1
        is_shared = is_shared and not _JATOS_RESULT.fullmatch(person)
        marks[PERSON] = f"{person} " + frame[PERSON] if is_shared else person
    added = pd.DataFrame(marks, frame.index, dtype=object)
    return pd.concat([frame.drop(columns=added.columns, errors="ignore"), added], axis=1)

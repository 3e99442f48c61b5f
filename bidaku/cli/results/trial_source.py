"""The trials that a command's STUDY|FILE names, and the options that say how to read them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile, is_zipfile

import click

from bidaku.cli.finding import any_study, launched_study
from bidaku.cli.installation import open_lab
from bidaku.cli.terminal import tell, version_option
from bidaku.errors import UserError
from bidaku.language.english import comma_separated

if TYPE_CHECKING:
    from bidaku.analysis.exclusions import Dataset
    from bidaku.analysis.layout import Layout
    from bidaku.analysis.platforms import RowSelection
    from bidaku.analysis.trial_table import TrialTable
    from bidaku.study import Study
    from bidaku.study.versions import AskedVersions

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".dat")


@dataclass(frozen=True)
class TrialFileOptions:
    """The values of `reading_options`."""

    study: str | None = None
    column: Sequence[str] = ()
    task: str | None = None
    factor: Sequence[str] = ()
    recode: Sequence[str] = ()
    only: Sequence[str] = ()
    stack: Sequence[str] = ()
    sessions: bool = False
    sheet: str | None = None
    include_unfinished: bool = False
    include_flagged: bool = False
    study_version: "AskedVersions" = ()

    def layout(self) -> "Layout":
        from bidaku.analysis.layout import Layout

        factors = [name for given in self.factor for name in comma_separated(given)]
        return Layout(task=self.task, factors=factors, **vars(self.selection()))

    def selection(self) -> "RowSelection":
        from bidaku.analysis.platforms import RowSelection

        recode: dict[str, dict[str, str]] = {}
        for given in self.recode:
            names, values = _split(given, ":", "--recode y:1=yes,0=no")
            for name in comma_separated(names):
                recode.setdefault(name, {}).update(pairs(values, "--recode y:1=yes,0=no"))
        only: dict[str, list[str]] = {}
        for name, values in (_split(given, "=", "--only block=test") for given in self.only):
            only.setdefault(name, []).extend(comma_separated(values))
        stack: dict[str, list[str]] = {}
        for condition, _, names in (given.rpartition("=") for given in self.stack):
            stack.setdefault(condition.strip(), []).extend(comma_separated(names))
        columns = dict(_split(given, "=", "--column participant=subject") for given in self.column)
        return RowSelection(columns, recode, only, stack, self.sessions, self.sheet)

    @property
    def chooses_runs(self) -> bool:
        return bool(self.include_unfinished or self.include_flagged or self.study_version)


def _split(given: str, mark: str, example: str) -> tuple[str, str]:
    left, found, right = given.partition(mark)
    if not found:
        raise UserError(f"“{given:.60}” has no “{mark}”. Write it as in {example}.")
    return left.strip(), right.strip()


def pairs(given: str, example: str) -> dict[str, str]:
    return dict(_split(pair, "=", example) for pair in comma_separated(given))


def is_table(source: str) -> bool:
    """Return whether a STUDY|FILE argument is a FILE, or a folder or zip of them."""
    path = Path(source)
    if source.lower().endswith(_TABLE_SUFFIXES) and not path.is_dir():
        return True
    from bidaku.study.files.archive import SUFFIXES
    from bidaku.study.files.source import is_study

    if path.suffix.lower() == ".zip" and is_zipfile(path):
        with suppress(BadZipFile), ZipFile(path) as archive:
            return not any(name.lower().endswith(SUFFIXES) for name in archive.namelist())
    if path.is_dir():
        return not (is_study(source) or _is_launched(source))
    is_path = path.exists() or (path.name != source and not source.lower().endswith(SUFFIXES))
    return is_path and not is_study(source)


def _is_launched(name: str) -> bool:
    """Return whether a folder's name is also a launched study's, as an export's often is."""
    if Path(name).name != name:
        return False
    from bidaku.app import studies
    from bidaku.app.settings import Settings
    from bidaku.app.storage import schema

    if not Settings.from_environment().has_database:
        return False
    with open_lab(reading=True) as lab, lab.database.read() as connection:
        return studies.find(connection, schema.studies.c.name == name) is not None


def _repeated(name: str, metavar: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, multiple=True, metavar=metavar, help=meaning)


_DESIGN_OPTIONS = (
    click.option("--study", metavar="STUDY", help="Take the design and declarations from here."),
    click.option("--task", metavar="TASK", help="The task type of a FILE's rows, such as yes-no."),
    _repeated("--factor", "COLUMN", "A between-participant factor in a FILE."),
)
_ROW_OPTIONS = (
    _repeated("--column", "OURS=THEIRS", "Which column is which, as in participant=subject."),
    _repeated("--recode", "COLUMN:OLD=NEW,…", "Replace a FILE's values, as in y:1=yes,0=no."),
    _repeated("--only", "COLUMN=VALUE,…", "Keep only these rows of a FILE; with !=, the others."),
    _repeated("--stack", "[CONDITION=]COLUMN,…", "Columns that are each a trial, as in 'q1_*'."),
    click.option("--sessions", is_flag=True, help="Files with the same ID are one participant's."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--include-unfinished", is_flag=True, help="Take runs that stopped early too."),
    click.option("--include-flagged", is_flag=True, help="Take runs that a rule flagged too."),
    version_option,
)


def row_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose rows and columns, and pass them to `command` as one `reading`."""
    return _gathering(command, _ROW_OPTIONS)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `row_options`, with --study and the others that describe a design."""
    return _gathering(command, (*_DESIGN_OPTIONS, *_ROW_OPTIONS))


def _gathering(
    command: Callable[..., None], options: Sequence[Callable[[Any], Any]]
) -> Callable[..., None]:
    @wraps(command)
    def gathered(**given: Any) -> None:
        names = [each.name for each in fields(TrialFileOptions) if each.name in given]
        reading = TrialFileOptions(**{name: given.pop(name) for name in names})
        command(reading=reading, **given)

    decorated: Callable[..., None] = gathered
    for option in reversed(options):
        decorated = option(decorated)
    return decorated


def load_dataset(
    source: str, include_simulated: bool, reading: TrialFileOptions | None = None
) -> "Dataset":
    from bidaku.analysis.exclusions import Inclusion
    from bidaku.analysis.layout import Layout
    from bidaku.analysis.trial_files import read_dataset

    reading = reading or TrialFileOptions()
    layout, borrowed = reading.layout(), any_study(reading.study) if reading.study else None
    inclusion = Inclusion(
        simulated=include_simulated,
        unfinished=reading.include_unfinished,
        flagged=reading.include_flagged,
        versions=reading.study_version,
    )
    if is_table(source):
        data = read_dataset(source, layout, inclusion, borrowed)
    elif layout != Layout(factors=[]):
        raise UserError(f"{source} is not a table, so it has no columns to describe. Name a FILE.")
    else:
        from bidaku.app.results.datasets import dataset

        with open_lab(reading=True) as lab:
            data = dataset(lab, launched_study(lab, source), inclusion, borrowed)
    if data.left_out:
        tell(data.left_out)
    # Those that start with the file's name were told as it was read.
    for note in data.notes:
        if not (data.source and note.startswith(data.source)):
            tell(note)
    return data


def load_trials(
    source: str, include_simulated: bool, reading: TrialFileOptions | None = None
) -> tuple["TrialTable", "Study | None"]:
    """Return the trials and their study, and refuse if only simulated ones are left out."""
    data = load_dataset(source, include_simulated, reading)
    if data.table.frame.empty and (data.runs["reason"] == "Simulated").any():
        raise UserError(
            "Every participant so far is simulated. To use them, add --include-simulated."
        )
    return data.table, data.study

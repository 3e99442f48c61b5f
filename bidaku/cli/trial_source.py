"""The trials that a command's STUDY|FILE names, and the options that say how to read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidaku.cli.finding import any_study, launched_study
from bidaku.cli.installation import open_lab
from bidaku.cli.terminal import tell, version_option
from bidaku.errors import UserError

if TYPE_CHECKING:
    from bidaku.analysis.exclusions import Dataset
    from bidaku.analysis.layout import Layout
    from bidaku.analysis.trials import TrialTable
    from bidaku.study import Study
    from bidaku.study.versions import AskedVersions

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


@dataclass(frozen=True)
class Reading:
    """The values of `reading_options`."""

    study: str | None = None
    column: Sequence[str] = ()
    task: str | None = None
    factor: Sequence[str] = ()
    recode: Sequence[str] = ()
    only: Sequence[str] = ()
    include_unfinished: bool = False
    include_flagged: bool = False
    study_version: "AskedVersions" = ()

    def layout(self) -> "Layout":
        from bidaku.analysis.layout import Layout

        recode: dict[str, dict[str, str]] = {}
        for given in self.recode:
            names, values = _split(given, ":", "--recode y:1=yes,0=no")
            for name in comma_separated(names):
                recode.setdefault(name, {}).update(pairs(values, "--recode y:1=yes,0=no"))
        only = dict(_split(given, "=", "--only block=test") for given in self.only)
        return Layout(
            dict(_split(given, "=", "--column participant=subject") for given in self.column),
            self.task,
            [name for given in self.factor for name in comma_separated(given)],
            recode,
            {name: comma_separated(values) for name, values in only.items()},
        )


def _split(given: str, mark: str, example: str) -> tuple[str, str]:
    left, found, right = given.partition(mark)
    if not found:
        raise UserError(f"“{given:.60}” has no “{mark}”. Write it as in {example}.")
    return left.strip(), right.strip()


def comma_separated(given: str) -> list[str]:
    return [part.strip() for part in given.split(",")]


def pairs(given: str, example: str) -> dict[str, str]:
    return dict(_split(pair, "=", example) for pair in comma_separated(given))


def is_table(source: str) -> bool:
    """Whether a STUDY|FILE argument is a FILE."""
    from bidaku.study.source import is_study

    is_file = Path(source).is_file() or source.lower().endswith(_TABLE_SUFFIXES)
    return is_file and not is_study(source)


def _repeated(name: str, metavar: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, multiple=True, metavar=metavar, help=meaning)


_OPTIONS = (
    click.option("--study", metavar="STUDY", help="Take the design and declarations from here."),
    _repeated("--column", "OURS=THEIRS", "Which column is which, as in participant=subject."),
    click.option("--task", metavar="TASK", help="The task type of a FILE's rows, such as yes-no."),
    _repeated("--factor", "COLUMN", "A between-participant factor in a FILE."),
    _repeated("--recode", "COLUMN:OLD=NEW,…", "Replace a FILE's values, as in y:1=yes,0=no."),
    _repeated("--only", "COLUMN=VALUE,…", "Keep only these rows of a FILE."),
    click.option("--include-unfinished", is_flag=True, help="Take runs that stopped early too."),
    click.option("--include-flagged", is_flag=True, help="Take runs that a rule flagged too."),
    version_option,
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, --study among them, and pass them to `command` as one `reading`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        reading = Reading(**{each.name: given.pop(each.name) for each in fields(Reading)})
        command(reading=reading, **given)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def load_dataset(source: str, include_simulated: bool, reading: Reading | None = None) -> "Dataset":
    from bidaku.analysis.exclusions import Inclusion
    from bidaku.analysis.layout import Layout
    from bidaku.analysis.trial_files import read_dataset

    reading = reading or Reading()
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
        from bidaku.app.export import dataset

        with open_lab() as lab:
            data = dataset(lab, launched_study(lab, source), inclusion)
        data = replace(data, study=borrowed or data.study)
    left_out = data.runs["reason"][data.runs["reason"] != ""].value_counts(sort=False)
    if left_out.size:
        tell(f"Left out: {'; '.join(f'{why} ({n})'.lower() for why, n in left_out.items())}.")
    for note in data.notes:
        tell(note)
    return data


def load_trials(
    source: str, include_simulated: bool, reading: Reading | None = None
) -> tuple["TrialTable", "Study | None"]:
    """For a command that can do nothing without trials."""
    data = load_dataset(source, include_simulated, reading)
    if data.table.frame.empty and (data.runs["reason"] == "Simulated").any():
        raise UserError(
            "Every participant so far is simulated. To use them, add --include-simulated."
        )
    return data.table, data.study

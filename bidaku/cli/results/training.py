"""The options that say what was heard, and how it is spelt, for a table that does not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidaku.cli.finding import any_study
from bidaku.cli.results.trial_source import (
    TrialFileOptions,
    is_table,
    load_trials,
    pairs,
)
from bidaku.cli.terminal import tell
from bidaku.errors import UserError
from bidaku.language.english import comma_separated

if TYPE_CHECKING:
    from bidaku.analysis.trial_table import TrialTable
    from bidaku.study import Study


@dataclass(frozen=True)
class TrainingOptions:
    """The values of `training_options`."""

    source: str | None
    match: str | None
    spelling: str | None
    column: Sequence[str] = ()

    def load_trials(
        self, source: str, include_simulated: bool, reading: TrialFileOptions
    ) -> tuple["TrialTable", "Study | None"]:
        from bidaku.analysis.fitting.training import in_ipa, trained_as_in, trained_on_list

        letters = pairs(self.spelling, "--spelling sh=ʃ,j=dʒ") if self.spelling else {}
        if "" in letters:
            raise UserError("--spelling needs letters before each =, as in sh=ʃ.")
        example = "--training-column word=ipa"
        columns = pairs(",".join(self.column), example) if self.column else {}
        if columns and not (self.source and is_table(self.source)):
            raise UserError("--training-column is about a list of words. Name one with --training.")
        if self.source and not is_table(self.source):
            study = any_study(self.source)
            reading = replace(reading, study=reading.study or self.source)
            table, design = load_trials(source, include_simulated, reading)
            match = comma_separated(self.match) if self.match else ()
            table = trained_as_in(table, study, match, letters)
            tell(
                f"The training is one draw from {study.name} for each condition. Where the study "
                "samples its words they are stand-ins, not the very words that each person heard."
            )
            return table, design
        if self.match:
            raise UserError("--match looks words up in a study. Name one with --training.")
        table, design = load_trials(source, include_simulated, reading)
        table = in_ipa(table, letters)
        if self.source:
            table = trained_on_list(table, Path(self.source), letters, columns)
        return table, design


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to `command` as one `training`."""

    @click.option(
        "--training", metavar="STUDY|FILE", help="What was heard, if the trials do not say."
    )
    @click.option(
        "--training-column",
        multiple=True,
        metavar="OURS=THEIRS",
        help="Which of that FILE's columns is which, as in word=ipa or count=freq.",
    )
    @click.option(
        "--match", metavar="COLUMN,…", help="Find each word in that study by these columns."
    )
    @click.option("--spelling", metavar="LETTERS=IPA,…", help="Turn a FILE's words into IPA.")
    @wraps(command)
    def gathered(
        training: str | None,
        training_column: Sequence[str],
        match: str | None,
        spelling: str | None,
        **given: Any,
    ) -> None:
        command(training=TrainingOptions(training, match, spelling, training_column), **given)

    return gathered

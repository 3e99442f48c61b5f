"""The command that fits learners to a study's answers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from bidaku.cli.finding import any_study
from bidaku.cli.parallel import parallel_options
from bidaku.cli.results.training import TrainingOptions, training_options
from bidaku.cli.results.trial_source import (
    TrialFileOptions,
    is_table,
    reading_options,
)
from bidaku.cli.terminal import (
    folder_option,
    progress_bar,
    seed_option,
    set_option,
    simulated_option,
    tell,
)
from bidaku.errors import UserError
from bidaku.language.english import comma_separated


def _count(name: str, least: int, most: int, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.IntRange(least, most), metavar="N", help=meaning)


@click.command()
@click.argument("source", metavar="STUDY|FILE")
@folder_option
@simulated_option
@click.option(
    "--learner",
    "learners",
    multiple=True,
    metavar="NAME",
    help="By default, those that suit the study.",
)
@click.option(
    "--free",
    multiple=True,
    metavar="LEARNER.K[=V,…]",
    help="Search this setting, or `limits`. Repeat to search several together.",
)
@set_option
@seed_option
@click.option("--fit-to", metavar="TASK|PHASE", help="What to fit, if there are several.")
@click.option("--by", metavar="COLUMN,…", help="The kinds of item whose means are fitted.")
@click.option("--bias-by-condition", is_flag=True, help="Let conditions differ in their bias.")
@click.option("--means", metavar="FILE", help="Published means to fit, for a STUDY with no trials.")
@_count("--recovery", 0, 10_000, "Simulate N experiments from each learner, and refit them.")
@_count("--resamples", 0, 100_000, "For the intervals. With 0, learners are not compared.")
@_count("--repeats", 1, 1000, "The fewest runs of a random learner for each participant.")
@_count("--most-settings", 1, 10_000, "The most combinations to try for one learner.")
@parallel_options
@training_options
@reading_options
def fit(
    source: str,
    out: Path,
    include_simulated: bool,
    learners: Sequence[str],
    free: Sequence[str],
    settings: dict[str, str],
    seed: int,
    fit_to: str | None,
    by: str | None,
    means: str | None,
    training: TrainingOptions,
    reading: TrialFileOptions,
    **passed_on: Any,
) -> None:
    """Fit learners to a launched study or a table of trials, and compare them.

    A setting is written learner.name, as in --set parser.gain=0.005 or --free parser.gain.
    """
    from bidaku.analysis import fitting
    from bidaku.analysis.learner_choice import usual_learners_for
    from bidaku.analysis.result import as_text
    from bidaku.analysis.simulation import learner_settings
    from bidaku.models import learner_named
    from bidaku.study import Study

    chosen = [learner_named(name) for name in learners]
    searched = {
        key.strip(): comma_separated(values) if listed else None
        for key, listed, values in (given.partition("=") for given in free)
    }
    if both := sorted(searched.keys() & settings.keys()):
        raise UserError(f"{both[0]} has both --set and --free. Fix it or search it, not both.")
    overrides, searches = _by_learner(settings), _by_learner(searched)
    given = {name: value for name, value in passed_on.items() if value is not None}
    fitter: Callable[..., fitting.Fit | fitting.MeansFit]
    design: Study | None
    if means:
        of_trials = by, given.pop("bias_by_condition"), given.pop("recovery", 0), training.source
        if any(of_trials) or is_table(source):
            raise UserError(
                "With --means, name the study that gave them, and leave out --by, --training, "
                "--bias-by-condition and --recovery. The table's columns say what was averaged."
            )
        design = any_study(source)
        fitter = partial(fitting.fit_means, design, means)
    else:
        table, design = training.load_trials(source, include_simulated, reading)
        fitter = partial(fitting.fit, table, by=comma_separated(by) if by else ())
    if design is None:
        tell("Learners have their default settings. For a study's own, add --study.")
    elif not chosen:
        chosen = usual_learners_for(design)

    def fixed(learner: str, levels: Mapping[str, str]) -> dict[str, Any]:
        declared = learner_settings(design)(learner, levels) if design else {}
        return {**declared, **overrides.get(learner, {})}

    with progress_bar("Fitting") as progress:
        fitted = fitter(
            chosen,
            settings=fixed,
            free=searches,
            task=fit_to,
            seed=seed,
            progress=progress,
            announce=tell,
            **given,
        )
    click.echo(as_text(fitted.printed()))
    for note in fitted.notes:
        tell(note)
    fitted.save(out)


def _by_learner(settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    from bidaku.models import learner_named

    nested: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        learner, dot, name = key.partition(".")
        if not dot:
            raise UserError(f"“{key:.60}” should be written learner.name, as in parser.gain.")
        nested.setdefault(learner_named(learner).name, {})[name] = value
    return nested


ALL = [fit]

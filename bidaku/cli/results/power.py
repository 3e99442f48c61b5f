"""The command that says how many participants a study needs."""

from pathlib import Path
from typing import Any

import click

from bidaku.cli.finding import any_study
from bidaku.cli.parallel import parallel_options
from bidaku.cli.results.trial_source import TrialFileOptions, load_trials, reading_options
from bidaku.cli.terminal import (
    json_option,
    name_value_pairs,
    progress_bar,
    seed_option,
    simulated_option,
    tell,
)

_OF_TERMS = ("effects", "changes", "sds")


def _assignments(flag: str, name: str, metavar: str, meaning: str) -> Any:
    # A term may hold an = of its own, as in scale(x, scale = FALSE), which the settings allow for.
    read = name_value_pairs if name not in _OF_TERMS else lambda _, __, x: "\n".join(x)
    return click.option(flag, name, multiple=True, callback=read, metavar=metavar, help=meaning)


@click.command()
@click.argument("source", metavar="STUDY")
@_assignments("--effect", "effects", "TERM=SIZE", "A true coefficient, on the model's scale.")
@_assignments("--change", "changes", "TERM=SIZE", "A true difference, as in ms or rating points.")
@click.option("--baseline", metavar="VALUE", help="The outcome at the intercept, in its units.")
@_assignments("--sd", "sds", "[TERM|]GROUP=SD", "The SD of an intercept, a slope or `residual`.")
@click.option("--shares", metavar="N,N,…", help="How often each step of a rating is chosen.")
@click.option("--kept", metavar="P", help="The share of rows left after errors and misses.")
@click.option("--pilot", metavar="STUDY|FILE", help="Take the effects from these answers.")
@click.option("--learner", metavar="NAME", help="Take the effects from this learner's answers.")
@_assignments("--set", "learner_settings", "K=V", "Change a setting of the learner.")
@click.option("--lapse", metavar="P", help="The learner's chance of guessing; 0.05 by default.")
@click.option("--analysis", metavar="NAME", help="A declared analysis; by default, the first.")
@click.option("--formula", metavar="F", help="A model to use in place of the declared one.")
@click.option("--phase", metavar="NAME", help="The phase that the formula is about.")
@_assignments("--where", "where", "COLUMN=LEVEL", "Simulate only this condition.")
@click.option("--participants", metavar="N[,N…]", help="Total sample sizes to try.")
@click.option("--experiments", metavar="N", help="How many at each size; 200 by default.")
@click.option("--test", type=click.Choice(["wald", "anova", "sequential", "drop"]),
              help="By default anova if the analysis declares it, or else wald.")  # fmt: skip
@click.option("--alpha", metavar="P", help="The significance level; 0.05 by default.")
@seed_option
@parallel_options
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Write the table and the plot to this folder.")  # fmt: skip
@json_option
@simulated_option
@reading_options
def power(
    source: str,
    pilot: str | None,
    workers: int | None,
    cluster: str | None,
    out: Path | None,
    wants_json: bool,
    include_simulated: bool,
    reading: TrialFileOptions,
    **given: Any,
) -> None:
    """Simulate a study and its declared model, and give power against sample size.

    The true effects come from --effect or --change, --pilot or --learner; with none of them, from
    a learner that suits the study. Learners give no response times. The options from
    --include-simulated on say how to read the pilot.
    """
    from bidaku.analysis.power import PowerSettings, estimate_power
    from bidaku.analysis.result import as_json, as_text

    settings = PowerSettings.read(given)
    study = any_study(source, () if pilot else reading.study_version)
    if not (pilot or settings.states_sizes or settings.learner):
        tell("No effects were given, so a learner's are used. See --effect, --pilot and --learner.")
    trials = load_trials(pilot, include_simulated, reading)[0] if pilot else None
    if out:
        out.mkdir(parents=True, exist_ok=True)
    with progress_bar("Simulating experiments") as progress:
        result = estimate_power(
            study, settings, trials, workers=workers, cluster=cluster, progress=progress
        )
    click.echo(as_json(result.to_dict()) if wants_json else as_text(result.overview()))
    if out:
        result.save(out)


ALL = [power]

"""Putting learners through the classic experiments."""

from pathlib import Path
from typing import Any

import click

from bidaku.cli.parallel import parallel_options
from bidaku.cli.terminal import folder_option, json_option, progress_bar, seed_option, set_option


@click.command()
@click.option("--learner", "learners", multiple=True, metavar="NAME[:K=V,…]",
              help="By default, all that learn online.")  # fmt: skip
@set_option
@click.option("--experiment", "experiments", multiple=True, metavar="NAME",
              help="By default, all.")  # fmt: skip
@click.option("--participants", metavar="N",
              help="The most in a cell, while an effect is undecided; 32 by default.")  # fmt: skip
@click.option("--temperature", metavar="T",
              help="Of the Luce rule. By default, the best for each learner.")  # fmt: skip
@seed_option
@parallel_options
@folder_option
@json_option
def effects(
    workers: int | None, cluster: str | None, out: Path, wants_json: bool, **given: Any
) -> None:
    """Show which of people's classic effects each learner reproduces.

    Each learner takes the same experiments with one set of settings. --learner and --experiment may
    be repeated. DIR gets the picture, the tables with their sources, and the study files.
    """
    from bidaku.analysis.effects.procedure import run
    from bidaku.analysis.effects.settings import EffectsSettings
    from bidaku.analysis.result import as_json
    from bidaku.parallel import Workers

    design = EffectsSettings.read({name: value for name, value in given.items() if value})
    names = ", ".join(each.short_label for each in design.variants())
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar(f"Simulating {names}") as progress:
        result = run(design, Workers(workers, progress, cluster=cluster, processes=True))
    result.save(out)
    click.echo(as_json(result.to_dict()) if wants_json else result)


ALL: list[click.Command] = [effects]

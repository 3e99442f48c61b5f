"""Commands that take a study's data out."""

from functools import partial
from pathlib import Path

import click

from bidaku.cli.finding import launched_study
from bidaku.cli.installation import open_lab
from bidaku.cli.outputs import require_replaceable, tidying_when_stopped, write_privately
from bidaku.cli.terminal import folder_option, simulated_option, tell

_EXPORTED = {
    "trials.csv": "participant,simulated,",
    "participants.csv": "participant,simulated,",
    "codebook.csv": "file,column,meaning",
}


@click.command()
@click.argument("study")
@folder_option
@simulated_option
def export(study: str, out: Path, include_simulated: bool) -> None:
    """Write a launched study's trials.csv, participants.csv and codebook.csv."""
    from bidaku.app.counts import count_runs
    from bidaku.app.export import FILES, export_file

    require_replaceable(out, _EXPORTED)
    with tidying_when_stopped(), open_lab() as lab:
        launched = launched_study(lab, study)
        out.mkdir(parents=True, exist_ok=True)
        with lab.database.snapshot() as connection:
            table = partial(
                export_file, connection, launched.id, include_simulated=include_simulated
            )
            write_privately({out / name: table(name) for name in FILES})
            if not include_simulated and count_runs(connection, launched, "simulated").total:
                tell("Simulated participants were left out. To have them, add --include-simulated.")


@click.command()
@click.argument("study")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="ZIP"
)
@click.option("--with-data", is_flag=True, help="Add anonymous data and its codebook.")
def share(study: str, out: Path, with_data: bool) -> None:
    """Write a launched study's design and exact stimuli to a zip that can be launched again."""
    from bidaku.app.sharing import shared_zip

    with tidying_when_stopped(), open_lab() as lab:
        write_privately({out: shared_zip(lab, launched_study(lab, study), with_data=with_data)})


ALL = [export, share]

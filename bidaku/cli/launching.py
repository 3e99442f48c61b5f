"""The command that launches a study, or a change to one."""

import click

from bidaku.cli.finding import any_study
from bidaku.cli.installation import open_lab
from bidaku.cli.terminal import progress_bar, tell


@click.command()
@click.argument("study")
def launch(study: str) -> None:
    """Freeze and open a study, and print its participant link."""
    from bidaku.app import launch, studies

    loaded = any_study(study)
    with open_lab(create=True) as lab:
        with progress_bar(f"Launching {loaded.name}") as progress:
            launched = launch.launch(lab, loaded, progress)
        standing = f"{launched.state}, at version {launched.version}"
        tell(f"{launched.name} is {standing}. Its participant link:")
        with lab.database.read() as connection:
            click.echo(f"{lab.url}/s/{studies.link_tokens(connection, launched.id)['plain']}")


ALL = [launch]

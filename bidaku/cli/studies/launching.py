"""The command that launches a study, or a change to one."""

from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

import click

from bidaku.cli.finding import any_study, launched_name, origin_of
from bidaku.cli.installation import open_lab
from bidaku.cli.terminal import progress_bar, tell
from bidaku.errors import UserError
from bidaku.language.english import counted

if TYPE_CHECKING:
    from bidaku.app.building.relaunch import Relaunch
    from bidaku.study import Study


@click.command()
@click.argument("study")
@click.option("--name", help="Launch it under this name. By default, its file's.")
@click.option("--new-version", is_flag=True, help="Make one, even if only the wording changed.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def launch(study: str, name: str | None, new_version: bool, yes: bool) -> None:
    """Freeze and open a study, and print its participant link.

    Launched again, a change of wording or a corrected key is a revision of the same version, and
    a change of design makes a new version or resumes the earlier one that had it.
    """
    from bidaku.app import studies
    from bidaku.app.building import launch
    from bidaku.app.building.relaunch import displaced_origin
    from bidaku.app.installation import participant_link

    loaded, origin = any_study(study), origin_of(study)
    with open_lab(create=True) as lab:
        if (wanted := name or launched_name(lab, study)) != loaded.name:
            loaded = loaded.renamed(wanted)

        def approve(plan: "Relaunch") -> None:
            with lab.database.read() as connection:
                other = origin and displaced_origin(
                    connection, plan, loaded, origin, is_named=bool(name)
                )
            # The name may have been chosen for a second study, by somebody who forgot the first.
            if other:
                tell(f"`{wanted}` was launched from {other}. This takes its place, and its link.")
            _tell_plan(plan)
            if not yes and (other or plan.correction or (plan.left_behind and not new_version)):
                _confirm()

        with ExitStack() as stack:
            # Shown only once the work begins, or it would draw over the question.
            bar = cache(lambda: stack.enter_context(progress_bar(f"Launching {loaded.name}")))
            launched = launch.launch(
                lab,
                loaded,
                lambda done, total: bar()(done, total),
                new_version=new_version,
                origin=origin,
                approve=approve,
            )
        _tell_warnings(studies.with_assets(lab, launched).study)
        revision = f", revision {launched.revision}" * (launched.revision > 1)
        status = f"{launched.state}, at version {launched.version}{revision}"
        tell(f"{launched.name} is {status}. Its participant link:")
        click.echo(participant_link(lab, launched))


def _tell_plan(plan: "Relaunch") -> None:
    tell(str(plan))
    for change in plan.revisions:
        tell(f"  {change}")


def _confirm() -> None:
    try:
        click.confirm("Go on?", abort=True, err=True)
    except click.Abort:
        raise UserError("Nothing was changed. To go on without being asked, add --yes.") from None


def _tell_warnings(study: "Study") -> None:
    from bidaku.study import review

    if warnings := review(study).warnings:
        tell(f"The design check has {counted(len(warnings), 'warning')}:")
        for warning in warnings:
            tell(f"  {warning}")


ALL = [launch]

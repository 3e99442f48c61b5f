"""The installation that the environment names, as commands and notebooks use it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sqlalchemy.exc import DatabaseError

from bidaku.app import studies
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.errors import UserError

if TYPE_CHECKING:
    from bidaku.analysis.exclusions import Dataset, Inclusion
    from bidaku.app.building.relaunch import Relaunch
    from bidaku.study import Study


def launch(study: "Study", *, replace: bool = False) -> str:
    """Freeze a study and open it to participants, as `bidaku launch` does.

    It is stored in the installation that BIDAKU_HOME and BIDAKU_DATABASE_URL name. The link works
    while `bidaku serve` runs there.

    Parameters
    ----------
    study : Study
        What `load_study` returned.
    replace : bool
        Whether it may change a launched study of the same name. A change of design then makes a
        new version, and the answers to earlier versions are kept.

    Returns
    -------
    str
        The participants' link.

    Examples
    --------
    >>> bidaku.launch(bidaku.load_study("linzen2014-identity"))
    'http://.../s/...'
    """
    from bidaku.app.building import launch as launching

    def approve(plan: "Relaunch") -> None:
        is_edited = dict(study.files) != dict(plan.current.study.files)
        if (is_edited or plan.changes_version or plan.correction) and not replace:
            raise UserError(
                f"Another study named `{study.name}` has been launched, so nothing was changed. "
                f"Launch `study.renamed(...)` beside it, or give `replace=True`: {plan}"
            )

    with open_installation(create=True) as lab:
        return participant_link(lab, launching.launch(lab, study, approve=approve))


def load_data(study: "Study | str", inclusion: "Inclusion | None" = None) -> "Dataset":
    """Read a launched study's answers from the database. The server may be running.

    Parameters
    ----------
    study : Study or str
        The study, or the name under which it was launched.
    inclusion : Inclusion, optional
        Whose runs count. By default, people who completed the current version unflagged.

    Returns
    -------
    Dataset
        For `report`, `glmm` and `fit`. Its `to_frame()` has the columns of `trials.csv`.

    Examples
    --------
    >>> link = bidaku.launch(bidaku.load_study("linzen2014-identity"))
    >>> len(bidaku.load_data("linzen2014-identity").to_frame())  # Nobody has come yet.
    0
    """
    from bidaku.analysis.exclusions import Inclusion
    from bidaku.app.results.datasets import dataset

    with open_installation(reading=True) as lab:
        with lab.database.read() as connection:
            launched = studies.named(connection, study if isinstance(study, str) else study.name)
        return dataset(lab, studies.with_assets(lab, launched), inclusion or Inclusion())


def participant_link(lab: Lab, launched: studies.Launched) -> str:
    with lab.database.read() as connection:
        return f"{lab.url}/s/{studies.link_tokens(connection, launched.id)['plain']}"


@contextmanager
def open_installation(
    *, create: bool = False, reading: bool = False, restoring: bool = False
) -> Iterator[Lab]:
    """Open the lab. For `reading`, it may be in a read-only folder or on a full disk.

    Only one that is `restoring` may make a database in place of one that is gone.
    """
    settings = Settings.from_environment()
    if not (restoring or settings.has_database) and any(settings.home.glob("media/used-by-sql*")):
        raise UserError(
            f"{settings.sqlite_file} is gone, but the media beside it show that it held studies. "
            "Put it back, or run `bidaku restore` on a backup. To start afresh, choose a new "
            f"BIDAKU_HOME, or delete {settings.home / 'media'}."
        )
    if not (create or settings.has_database):
        raise UserError(
            f"There is no bidaku data in {settings.home}. Run `bidaku launch` first, "
            "or set BIDAKU_HOME to the folder that has it."
        )
    try:
        with Lab.open(settings, reading=reading) as lab:
            yield lab
    except (DatabaseError, sqlite3.DatabaseError) as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        if getattr(error, "connection_invalidated", False):
            raise UserError(
                f"The connection to the database was lost: {cause}. The server also ends that of "
                "a command which is paused while it holds up participants. Run it again."
            ) from None
        if settings.database_url:
            raise UserError(f"BIDAKU_DATABASE_URL's database cannot be used: {cause}") from None
        raise UserError(
            f"{settings.sqlite_file} cannot be used: {cause}. Check that it is bidaku's, that "
            "this user may write to it and its folder, and that its disk is not full."
        ) from None

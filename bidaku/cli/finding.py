"""What a command's STUDY names, and the installation that it works on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bidaku.errors import UserError

if TYPE_CHECKING:
    from bidaku.app.lab import Lab
    from bidaku.app.studies import Launched
    from bidaku.study import Study


@contextmanager
def open_lab(*, create: bool = False) -> Iterator["Lab"]:
    from sqlalchemy.exc import DatabaseError

    from bidaku.app.lab import Lab
    from bidaku.app.settings import Settings

    settings = Settings.from_environment()
    if not (create or settings.has_database):
        raise UserError(
            f"There is no bidaku data in {settings.home}. Run `bidaku launch` first, "
            "or set BIDAKU_HOME to the folder that has it."
        )
    try:
        with Lab.open(settings) as lab:
            yield lab
    except DatabaseError as error:
        cause = " ".join(str(error.orig).split())
        if settings.database_url:
            raise UserError(f"BIDAKU_DATABASE_URL's database cannot be used: {cause}") from None
        raise UserError(
            f"{settings.sqlite_file} cannot be used: {cause}. Check that it is bidaku's, that "
            "this user may write to it and its folder, and that its disk is not full."
        ) from None


def launched_study(lab: "Lab", study: str) -> "Launched":
    from bidaku.app import studies
    from bidaku.study.source import name_of

    with lab.database.read() as connection:
        launched = studies.named(connection, name_of(study))
    return studies.with_assets(lab, launched)


def any_study(study: str) -> "Study":
    """A file or a built-in study; failing those, a launched study as it was frozen."""
    from bidaku.study import load_study
    from bidaku.study.source import is_study

    if not is_study(study):
        from bidaku.app import schema, studies
        from bidaku.app.settings import Settings

        if Settings.from_environment().has_database:
            with open_lab() as lab, lab.database.read() as connection:
                if launched := studies.find(connection, schema.studies.c.name == study):
                    return studies.with_assets(lab, launched).study
    return load_study(study)

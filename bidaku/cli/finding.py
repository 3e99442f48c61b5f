"""What a command's STUDY names."""

from typing import TYPE_CHECKING

from bidaku.cli.installation import open_lab

if TYPE_CHECKING:
    from bidaku.app.lab import Lab
    from bidaku.app.studies import Launched
    from bidaku.study import Study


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

"""The sounds, pictures and files that a launch puts on disk, before any row names them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from bidaku.app.building.launch_size import files_of, require_room_for_launch
from bidaku.app.lab import Lab
from bidaku.app.media_use import declare_use, media_of_version, named_media
from bidaku.app.storage.media import Batch, name_for
from bidaku.app.storage.schema import variants
from bidaku.errors import UserError
from bidaku.stimuli.media.audio import Delivery, in_pieces
from bidaku.study import Materials, Study, check_study
from bidaku.study.checks.review import given_materials
from bidaku.study.materials import AllMaterials
from bidaku.study.materials.rendering import ByPhase, Progress, needs_of, render_media, render_one
from bidaku.study.sharing.bundle import frozen_stimuli, restore_media


def checked_materials(study: Study) -> list[list[Materials]]:
    """Return, by cell and variant, a shared or launched study's materials, or new ones."""
    return check_study(study, given_materials(study))


@contextmanager
def new_media(
    lab: Lab, study: Study, materials: AllMaterials, progress: Progress
) -> Iterator[list[list[ByPhase[list[str]]]]]:
    """Store a new version's files. If that or the block fails, none of them is left behind."""

    def store(_: str, suffix: str, content: bytes) -> list[str]:
        return [batch.store(*file) for file in files_of(suffix, content)]

    with ExitStack() as on_failure:
        with lab.media.batch() as batch:
            on_failure.callback(_take_back, lab, batch)
            require_room_for_launch(lab, study, materials)
            if shared := frozen_stimuli(study):
                media = restore_media(study, shared, store, progress)
            else:
                media = render_media(study, materials, store, progress)
            _store_assets(batch, study)
            declare_use(lab)
        yield media
        on_failure.pop_all()


def _take_back(lab: Lab, batch: Batch) -> None:
    """Delete a failed launch's files. If the database is down, the daily sweep will."""
    if batch.added:
        with suppress(SQLAlchemyError, OSError), lab.database.snapshot() as connection:
            batch.take_back(but=named_media(connection))


def keep_media(lab: Lab, study: Study, version_id: int, progress: Progress) -> None:
    """Make again any missing or damaged files of a version that is launched again."""
    with lab.database.read() as connection:
        names = media_of_version(connection, version_id)
    lost = {name for name in names if not lab.media.find_intact(name)}
    with lab.media.batch() as batch:
        _store_assets(batch, study)
        declare_use(lab)
        if lost:
            _make_again(lab, batch, study, version_id, lost, progress)
    if lost := lost - batch.names:
        raise UserError(
            f"{len(lost):,} of the sounds and pictures of {study.name}, such as {min(lost)}, are "
            f"missing or damaged in {lab.media.folder}, and cannot be made again exactly as they "
            "were. Copy them there from a backup's media folder, each into the folder named "
            "after its first two letters. Or change the study's `seed`, to start a new version."
        )


def _store_assets(batch: Batch, study: Study) -> None:
    for name in study.assets:
        batch.store(study.folder.read(name))


def _make_again(
    lab: Lab, batch: Batch, study: Study, version_id: int, lost: set[str], progress: Progress
) -> None:
    """Render the files again, and keep only the very bytes that earlier participants got."""

    def store(_: str, suffix: str, content: bytes) -> None:
        # The first release stored a sound's pieces as they are.
        plain = [(piece, suffix) for piece in in_pieces(content)] if suffix == ".wav" else []
        for file in (*files_of(suffix, content), *plain):
            if name_for(*file) in lost:
                batch.store(*file)

    if shared := frozen_stimuli(study):
        restore_media(study, shared, store, progress)
    sources = _sources(lab, study, version_id, lost - batch.names)
    for done, (delivery, name) in enumerate(sources, 1):
        try:
            rendered = render_one(study, delivery, name)
        except UserError:
            continue
        store(name, *rendered)
        progress(done, len(sources))


def _sources(
    lab: Lab, study: Study, version_id: int, files: set[str]
) -> set[tuple[Delivery | None, str]]:
    """Return what these files were rendered from, according to the version's stored materials."""
    with lab.database.read() as connection:
        rows = connection.execute(select(variants).filter_by(version_id=version_id)).all()
    return {
        (delivery, name)
        for row in rows
        for phase, delivery, name in needs_of(study.cells[row.cell], Materials(**row.materials))
        if not files.isdisjoint(row.media.get(phase, {}).get(name, ()))
    }

"""The sounds, pictures and files that a launch puts on disk, before any row names them."""

from collections.abc import Sequence

from bidaku.app.lab import Lab
from bidaku.app.media_use import declare_use
from bidaku.stimuli.audio import in_pieces
from bidaku.study import Materials, Study, check_study
from bidaku.study.rendering import ByPhase, Progress, render_media
from bidaku.study.sharing import frozen_stimuli, restore_media


def checked_materials(study: Study) -> list[list[Materials]]:
    """By cell and variant: those that a shared study came with, or else newly drawn."""
    shared = frozen_stimuli(study)
    return check_study(study, shared.materials if shared else None)


def make_media(
    lab: Lab, study: Study, materials: Sequence[Sequence[Materials]], progress: Progress
) -> list[list[ByPhase[list[str]]]]:
    """For a new version."""
    with lab.media.batch() as batch:

        def store(_: str, suffix: str, content: bytes) -> list[str]:
            pieces = in_pieces(content) if suffix == ".wav" else [content]
            return [batch.store(piece, suffix) for piece in pieces]

        if shared := frozen_stimuli(study):
            media = restore_media(study, shared, store, progress)
        else:
            media = render_media(study, materials, store, progress)
        for name in study.assets:
            batch.store(study.folder.read(name))
    declare_use(lab)
    return media


def keep_media(lab: Lab, study: Study, version_id: int, progress: Progress) -> None:
    """For a version that is launched again, with the stimuli that it has."""
    with lab.media.batch() as batch:
        for name in study.assets:
            batch.store(study.folder.read(name))
    declare_use(lab)

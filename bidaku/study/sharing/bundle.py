"""A launched study as one zip: its files, and the exact stimuli that its participants get.

The zip is a study like any other. While its design is unchanged, a launch takes the languages
and media from `stimuli/`, so that another release or another machine gives the same study.
"""

import io
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from typing import Literal, TypeVar

from pydantic import TypeAdapter

from bidaku import __version__
from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import is_picture, is_recording, is_video
from bidaku.stimuli.media.audio import Delivery, render
from bidaku.stimuli.media.pictures import anonymised_picture, render_visual
from bidaku.stimuli.media.recording_tags import without_tags
from bidaku.stimuli.media.videos import read_video
from bidaku.study.changes import same_design
from bidaku.study.export.used_columns import UsedColumns
from bidaku.study.files.source import Source
from bidaku.study.materials import AllMaterials, Materials, possible_pictures, possible_sounds
from bidaku.study.materials.recorded_words import files_that_say, recorded_words
from bidaku.study.materials.rendering import ByPhase, Progress
from bidaku.study.materials.tables import files_by_pattern
from bidaku.study.plans.plan import draw_plan
from bidaku.study.sharing.lists import shared_lists, shared_materials
from bidaku.study.sharing.stimulus_lists import readable_name, stimulus_lists
from bidaku.study.sharing.texts import shared_texts
from bidaku.study.study import Study, load_study

T = TypeVar("T")
U = TypeVar("U")
MANIFEST = "stimuli/manifest.json"
FROZEN_SUFFIXES = (".flac", ".webp", ".mp4", ".webm")


@dataclass(frozen=True)
class Frozen:
    format: Literal[1]
    release: str
    name: str
    files: dict[str, str]
    assets: dict[str, str]
    """The SHA-256 of each list, recording and picture."""
    materials: list[list[Materials]]
    media: list[list[ByPhase[str]]]
    """Paths inside `stimuli/`."""


def shared_files(
    study: Study,
    assets: Sequence[str],
    materials: AllMaterials,
    media: Sequence[Sequence[ByPhase[T]]],
    fetch: Callable[[T], tuple[str, bytes]],
    *,
    keep_columns: Collection[str] = (),
) -> Iterator[tuple[str, bytes]]:
    """Yield each file of the zip. `fetch` gives the suffix and content of one of the `media`.

    Of the items' columns, only those that the study uses and the `keep_columns` are shared.
    What is left out is told through `bidaku.notes`.
    """
    used = UsedColumns.of(study, keep_columns)
    files, lists = shared_texts(study, used), shared_lists(study, assets, used, materials)
    yield from ((name, text.encode()) for name, text in files.items())
    hashes = {}
    for name in assets:
        content = lists[name] if name in lists else _without_metadata(study, name)
        hashes[name] = sha256(content).hexdigest()
        yield name, content
    paths: dict[str, str] = {}
    for name, stored in _entries(media):
        if repr(stored) not in paths:
            suffix, content = fetch(stored)
            suffix, content = (".flac", _flac(content)) if suffix == ".wav" else (suffix, content)
            is_new = (path := readable_name(name, suffix, content)) not in paths
            paths[repr(stored)] = paths[path] = path
            yield from [(f"stimuli/{path}", content)] * is_new
    named = _mapped(media, lambda stored: paths[repr(stored)])
    bare = [[shared_materials(each, used) for each in variants] for variants in materials]
    # The columns that a launch recorded include the unused ones.
    trial_lists = stimulus_lists(replace(study, properties=None), bare, named)
    for name, content in trial_lists.items():
        # The study's own list may be `stimuli/trials.csv`.
        is_taken = f"stimuli/{name}" in map(str.lower, hashes)
        yield f"stimuli/{'example-' * is_taken}{name}", content
    frozen = Frozen(1, __version__, study.name, files, hashes, bare, named)
    yield MANIFEST, json.dumps(asdict(frozen), ensure_ascii=False).encode()


def _without_metadata(study: Study, name: str) -> bytes:
    content = study.folder.read(name)
    if is_recording(name):
        return without_tags(content)
    if is_video(name):
        return read_video(name, study.folder).content
    return anonymised_picture(content, name) if is_picture(name) else content


def frozen_stimuli(study: Study) -> Frozen | None:
    """Return what a shared study was frozen with, unless its design or files have changed."""
    if MANIFEST not in (contents := study.folder.contents):
        return None
    try:
        frozen = TypeAdapter(Frozen).validate_json(contents[MANIFEST])
        if not _is_unchanged(study, frozen) or _has_new_files(study, frozen):
            return None
        _require_whole(study, frozen)
    except (LookupError, UserError, ValueError):
        raise UserError(
            f"{MANIFEST} is damaged, or from a newer bidaku. Get the zip again; or remove "
            "that file, and the stimuli will be made afresh."
        ) from None
    study.folder.used.update(dict.fromkeys(frozen.assets))
    return frozen


def _is_unchanged(study: Study, frozen: Frozen) -> bool:
    contents = study.folder.contents
    return same_design(load_study(Source.frozen(frozen.name, frozen.files)), study) and all(
        name in contents and sha256(contents[name]).hexdigest() == digest
        for name, digest in frozen.assets.items()
    )


def _has_new_files(study: Study, frozen: Frozen) -> bool:
    """A pattern or a voice's folder takes up a new file with no change of settings."""
    names, words = study.folder.paths(), recorded_words(study, frozen.materials)
    return bool(
        {*files_by_pattern(study, names), *files_that_say(words, names)} - set(frozen.assets)
    )


def restore_media(
    study: Study, frozen: Frozen, store: Callable[[str, str, bytes], T], progress: Progress
) -> list[list[ByPhase[T]]]:
    """Store the zip's own sounds and pictures, and return what `render_media` would."""
    folder, stored = Folder(study.folder.contents), {}
    paths = {path: name for name, path in _entries(frozen.media)}
    for path, name in paths.items():
        inside = f"stimuli/{path}"
        if is_picture(path):
            suffix, _ = render_visual(inside, folder)
            stored[path] = store(name, suffix, folder.read(inside))
        else:
            stored[path] = store(name, ".wav", render(inside, Delivery(study.shared.voice), folder))
        progress(len(stored), len(paths))
    return _mapped(frozen.media, stored.__getitem__)


def _require_whole(study: Study, frozen: Frozen) -> None:
    for cell, variants, media in zip(study.cells, frozen.materials, frozen.media, strict=True):
        for materials, files, _ in zip(variants, media, range(cell.design.variants), strict=True):
            draw_plan(cell, materials)
            needs = [(phase, sound) for phase, _, sound in possible_sounds(cell, materials)]
            needs += possible_pictures(cell, materials)
            if not all(files[phase][name].endswith(FROZEN_SUFFIXES) for phase, name in needs):
                raise ValueError


def _entries(media: Sequence[Sequence[ByPhase[T]]]) -> Iterator[tuple[str, T]]:
    for variant in (variant for cell in media for variant in cell):
        for names in variant.values():
            yield from names.items()


def _mapped(
    media: Sequence[Sequence[Mapping[str, Mapping[str, T]]]], change: Callable[[T], U]
) -> list[list[ByPhase[U]]]:
    return [
        [
            {phase: {n: change(v) for n, v in names.items()} for phase, names in variant.items()}
            for variant in cell
        ]
        for cell in media
    ]


def _flac(wav: bytes) -> bytes:
    import soundfile

    samples, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    soundfile.write(file := io.BytesIO(), samples, rate, format="FLAC")
    return file.getvalue()

"""One download with a study's frozen design, its exact stimuli and, if asked, anonymous data."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED

from sqlalchemy import Connection, select

from bidaku.app import studies
from bidaku.app.lab import Lab
from bidaku.app.participants.counts import count_runs
from bidaku.app.results import export
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.zip_stream import zip_stream
from bidaku.app.storage.media import is_sound
from bidaku.app.storage.schema import variants
from bidaku.app.studies import Launched, SelectedVersions
from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.study import Materials, Study
from bidaku.study.export.columns import ExportColumns, item_properties
from bidaku.study.export.used_columns import unused_columns
from bidaku.study.materials.rendering import ByPhase
from bidaku.study.sharing.bundle import FROZEN_SUFFIXES, shared_files
from bidaku.study.sharing.lists import left_out_columns


def versions_to_share(
    lab: Lab, everything: SelectedVersions, *, with_data: bool
) -> SelectedVersions:
    """Return the current version and, for data, every other that people have taken."""
    with lab.database.read() as connection:
        versions = [
            each
            for each in everything.versions
            if each is everything.lead
            or (with_data and count_runs(connection, each, "person").total)
        ]
    return SelectedVersions(versions, everything.lead)


def optional_columns(lab: Lab, selection: SelectedVersions) -> list[str]:
    """Return the columns that a shared zip leaves out unless they are asked for."""
    return _optional_columns(_whole_studies(lab, selection))


def _whole_studies(lab: Lab, selection: SelectedVersions) -> list[Study]:
    return [studies.with_assets(lab, each).study for each in selection.versions]


def _optional_columns(whole: Sequence[Study]) -> list[str]:
    unused = _unused_columns(whole).union(*map(left_out_columns, whole))
    return [*ExportColumns.of(whole).questions, *sorted(unused)]


def _unused_columns(whole: Sequence[Study]) -> set[str]:
    """Return the columns that none of the versions uses."""
    used = (set(item_properties(study)) - unused_columns(study) for study in whole)
    added = (cell.design.added_columns for study in whole for cell in study.cells)
    return set(ExportColumns.of(whole).properties).difference(*used, *added)


def shared_zip(
    lab: Lab,
    selection: SelectedVersions,
    *,
    with_data: bool = False,
    with_typed_answers: bool = False,
    kept_columns: Collection[str] = (),
) -> Iterator[bytes]:
    """Return the zip in chunks. Versions other than the lead are under `versions/`."""
    optional = _optional_columns(whole := _whole_studies(lab, selection))
    if unknown := next((name for name in kept_columns if name not in optional), None):
        raise UserError(f"No column `{unknown:.60}` is left out. {suggest(unknown, optional)}")
    anonymity = Anonymity(with_typed_answers, kept_columns, _unused_columns(whole))
    return _zipped(lab, selection, anonymity, with_data)


def _zipped(
    lab: Lab, selection: SelectedVersions, anonymity: Anonymity, with_data: bool
) -> Iterator[bytes]:
    with lab.database.snapshot() as connection:
        yield from zip_stream(
            (name, ZIP_STORED if name.endswith(FROZEN_SUFFIXES) else ZIP_DEFLATED, chunks)
            for name, chunks in _files(lab, connection, selection, anonymity, with_data)
        )


def _files(
    lab: Lab,
    connection: Connection,
    selection: SelectedVersions,
    anonymity: Anonymity,
    with_data: bool,
) -> Iterator[tuple[str, Iterable[bytes]]]:
    for version in selection.versions:
        folder = "" if version is selection.lead else f"versions/{version.version}/"
        for name, content in _design(lab, connection, version, anonymity.kept_columns):
            yield folder + name, [content]
    for file in export.FILES if with_data else ():
        chosen: dict[str, Any] = {"version_ids": selection.ids, "anonymity": anonymity}
        yield f"data/{file}", export.export_file(connection, selection.lead.id, file, **chosen)


def _design(
    lab: Lab, connection: Connection, launched: Launched, kept_columns: Collection[str]
) -> Iterator[tuple[str, bytes]]:
    study = studies.with_assets(lab, launched).study
    materials: list[list[Materials]] = [[] for _ in study.cells]
    media: list[list[ByPhase[list[str]]]] = [[] for _ in study.cells]
    stored = select(variants).filter_by(version_id=launched.version_id).order_by(variants.c.number)
    for variant in connection.execute(stored):
        materials[variant.cell].append(Materials(**variant.materials))
        media[variant.cell].append(variant.media)

    def fetch(names: Sequence[str]) -> tuple[str, bytes]:
        if is_sound(names[0]):
            return ".wav", lab.media.read_sound(names)
        return PurePath(names[0]).suffix, lab.media.read(names[0])

    assets = list(studies.assets_of(connection, launched.version_id))
    return shared_files(study, assets, materials, media, fetch, keep_columns=kept_columns)

"""Everything in one zip archive: the database as a SQLite file, whatever it runs on, and media."""

import re
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from lzma import LZMAError
from pathlib import Path, PurePosixPath, PureWindowsPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from sqlalchemy import JSON, ColumnElement, Connection, DateTime, Table, false, func, or_, select
from sqlalchemy.exc import DatabaseError, OperationalError

from bidaku.app.building.demo import NAME as DEMO
from bidaku.app.lab import Lab
from bidaku.app.media_use import declare_use, missing_media, named_media, withdraw_use
from bidaku.app.storage.database import Database
from bidaku.app.storage.disk_space import megabytes, require_room
from bidaku.app.storage.media import NO_ROOM, is_media_name
from bidaku.app.storage.schema import metadata, runs, studies, users
from bidaku.app.storage.scratch import LOCK, remove_abandoned, scratch_folder
from bidaku.app.storage.table_copy import copy_tables
from bidaku.errors import UserError
from bidaku.operating_system import flush, replace

_DATABASE = "bidaku.sqlite"
_UNREADABLE_ZIP = BadZipFile, EOFError, LZMAError, NotImplementedError, ValueError, zlib.error
_ENCRYPTED = 0x1
_SCRATCH_FOLDER = re.compile(r"(restoring-\w+|.+\.\w{8})\.partial")
_SCRATCH_FILE = re.compile(rf"{_DATABASE}(-\w+)?|partial\.zip|{LOCK}")
_NOT_DATA = "SELECT type, name FROM sqlite_master WHERE type IN ('view', 'trigger')"


class _Damaged(Exception):
    pass


def back_up(lab: Lab, file: Path) -> set[str]:
    """Write a backup, even while studies are live. The file appears only once it is whole.

    Returns the media that is missing or damaged. The answers are worth keeping without it.
    """
    if file.exists():
        raise UserError(f"{file} exists already. Give the backup a new name.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}. Make it first.")
    remove_killed_copies(file.parent)
    if lab.database.file:
        _require_room_for_backup(lab, file, lab.database.file.stat().st_size)
    with lab.database.read() as connection:
        if not any(connection.scalar(select(each.c.id).limit(1)) for each in (studies, users)):
            raise UserError(
                f"{lab.database_name} has no studies and no accounts, so there is nothing to back "
                "up. Check that the BIDAKU_ settings are the server's."
            )
    with (
        _reporting_full_disk(file),
        scratch_folder(file.parent.resolve(), f"{file.name}.") as scratch,
    ):
        if not lab.database.file:
            _require_room_for_backup(lab, file, _postgresql_bytes(lab.database))
        names = _copy_database(lab.database, database := scratch / _DATABASE)
        media = sum(path.stat().st_size for name in names if (path := lab.media.find(name)))
        _require_room_for_backup(lab, file, database.stat().st_size + media)
        missing = set()
        (partial := scratch / "partial.zip").touch(mode=0o600)
        with ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.write(database, _DATABASE, ZIP_DEFLATED, compresslevel=1)
            for name in sorted(names):
                if path := lab.media.find_intact(name):
                    archive.write(path, f"media/{name}")
                else:
                    missing.add(name)
        flush(partial)
        flush(replace(partial, file).parent)
    return missing


def _copy_database(database: Database, file: Path) -> set[str]:
    """Copy the database as it is at one moment, and return the media that it names."""
    # Unpacking the archive gives the file this mode again.
    file.touch(mode=0o600)
    with closing(Database(file)) as copy:
        if database.file:
            with database.read() as source:
                source.exec_driver_sql("VACUUM INTO ?", (str(file),))
        else:
            copy.migrate()
            with database.snapshot() as source, copy.write() as target:
                copy_tables(source, target)
        with copy.write() as target:
            # What a user added to the database would make a restore refuse it.
            for kind, name in target.exec_driver_sql(_NOT_DATA).all():
                target.exec_driver_sql(
                    f"DROP {kind} IF EXISTS {target.dialect.identifier_preparer.quote(name)}"
                )
            return named_media(target)


@contextmanager
def _reporting_full_disk(file: Path) -> Iterator[None]:
    """Report a full disk as the backup's, or it would seem to be the database's."""
    try:
        yield
    except (OSError, OperationalError) as error:
        cause = getattr(error, "orig", error)
        if getattr(cause, "errno", 0) in NO_ROOM or "disk is full" in str(cause):
            raise UserError(
                f"There is no room for {file}. Make some, or name another place."
            ) from None
        raise


def _postgresql_bytes(database: Database) -> int:
    with database.read() as connection:
        sizes = select(*(func.pg_table_size(name) for name in metadata.tables))
        return sum(connection.execute(sizes).one())


def _require_room_for_backup(lab: Lab, file: Path, needed: int) -> None:
    """Require room first. Filling the server's disk, even briefly, would stop saves."""
    folder, remedy = file.parent, "Make room, or name another place."
    if lab.home.exists() and folder.stat().st_dev == lab.home.stat().st_dev:
        require_room(folder, needed, str(file), remedy)
    elif needed > (free := shutil.disk_usage(folder).free):
        raise UserError(
            f"{file} needs {megabytes(needed)} in {folder.resolve()}, which has "
            f"{megabytes(free)} free. {remedy}"
        )


def remove_killed_copies(folder: Path) -> None:
    """Remove the copies that a killed backup or restore left, which no erasure would reach."""
    remove_abandoned(filter(_holds_only_a_copy, folder.glob("*.partial")))


def _holds_only_a_copy(folder: Path) -> bool:
    """Return whether it is our scratch folder, and not a user's own with a similar name."""
    with suppress(OSError):
        is_ours = _SCRATCH_FOLDER.fullmatch(folder.name) and not folder.is_symlink()
        return bool(is_ours) and all(
            _SCRATCH_FILE.fullmatch(each.name) for each in folder.iterdir()
        )
    return False


def restore(lab: Lab, file: Path) -> set[str]:
    """Restore a backup, but only into an empty installation, so that nothing is destroyed.

    Returns the media that the backup lacked.
    """
    remove_killed_copies(lab.home)
    with lab.database.read() as connection:
        _require_empty(connection)
    with (
        scratch_folder(lab.home, "restoring-") as scratch,
        closing(Database(scratch / _DATABASE)) as copy,
    ):
        with _reporting_damage(file), ZipFile(file) as archive:
            database, media = _entries(archive, lab.home)
            with archive.open(database) as packed, (scratch / _DATABASE).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            _require_sound(copy)
            _restore_media(lab, archive, media)
        withdraw_use(lab)
        with copy.snapshot() as source, lab.database.write(alone=True) as target:
            _require_empty(target)
            copy_tables(source, target)
    lab.forget_secret()
    declare_use(lab)
    return missing_media(lab)


@contextmanager
def _reporting_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except (_Damaged, DatabaseError, sqlite3.DatabaseError, *_UNREADABLE_ZIP) as error:
        cause = getattr(error, "orig", error)
        raise UserError(
            f"{file} is damaged, or is not a bidaku backup ({cause}). Nothing was restored. "
            "Copy it again, or use another."
        ) from None


def _require_empty(connection: Connection) -> None:
    """Refuse an installation with data. The demo counts only once a person has taken it."""
    kept = (
        select(users.c.id),
        select(studies.c.id).where((studies.c.name != DEMO) | (studies.c.version > 1)),
        select(runs.c.id).filter_by(kind="person"),
    )
    if any(connection.execute(query.limit(1)).first() for query in kept):
        raise UserError(
            "This installation already has studies or accounts. Restore into an empty one: "
            "point BIDAKU_HOME at a new folder and, if it is set, BIDAKU_DATABASE_URL at a new "
            "database."
        )


def _entries(archive: ZipFile, home: Path) -> tuple[ZipInfo, dict[str, ZipInfo]]:
    """Find the database and media by name alone, since zipping again adds a folder."""
    named = [(PureWindowsPath(entry.filename).name, entry) for entry in archive.infolist()]
    databases = [entry for name, entry in named if name == _DATABASE]
    media = {name: entry for name, entry in named if is_media_name(name)}
    if len(databases) != 1:
        raise _Damaged(f"it should hold one {_DATABASE}, and holds {len(databases)}")
    if any(name == f"{_DATABASE}-wal" and entry.file_size for name, entry in named):
        raise _Damaged("it is a copy of a data folder in use, which `bidaku backup` did not make")
    wanted = [*databases, *media.values()]
    if any(entry.flag_bits & _ENCRYPTED for entry in wanted):
        raise UserError(f"{archive.filename} needs a password. Unpack it, and zip it without one.")
    if any(entry.header_offset < 0 for entry in wanted):
        raise _Damaged("its beginning is missing")
    # The database is there three times for a moment: unpacked, in the log, and in place.
    needed = sum(entry.file_size for entry in wanted) + 2 * databases[0].file_size
    require_room(home, needed, str(archive.filename), "Make room, or choose another BIDAKU_HOME.")
    return databases[0], media


def _require_sound(copy: Database) -> None:
    """Bring it up to date, and find now whatever would stop the copying or a later read."""
    with copy.read() as connection:
        kinds = connection.exec_driver_sql("SELECT type FROM sqlite_master").scalars()
        # An empty file would migrate without complaint, and a view could run for ever.
        if set(kinds) != {"table", "index"}:
            raise _Damaged("its database is not bidaku's")
        connection.execute(select(studies.c.id))
    copy.migrate()
    with copy.read() as connection:
        if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise _Damaged("some of its rows belong to others that are gone")
        for table in metadata.sorted_tables:
            faults = select(*(func.typeof(column) for column in table.c)).where(_faulty(table))
            if connection.execute(faults.limit(1)).first():
                raise _Damaged(f"a row of `{table}` cannot be read")


def _faulty(table: Table) -> ColumnElement[bool]:
    tests = {JSON: func.json_type, DateTime: func.julianday}
    return or_(
        false(),
        *(
            column.is_not(None) & test(column).is_(None)
            for column in table.c
            if (test := tests.get(type(column.type)))
        ),
    )


def _restore_media(lab: Lab, archive: ZipFile, media: dict[str, ZipInfo]) -> None:
    with lab.media.batch() as batch:
        for name, entry in media.items():
            # Stored by content, so a name in the archive never becomes a path.
            with archive.open(entry) as stream:
                if batch.store_stream(stream, PurePosixPath(name).suffix) != name:
                    raise _Damaged(f"{name} has changed")

"""Everything in one zip archive: the database as a SQLite file, whatever it runs on, and media."""

import os
import shutil
import zlib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import Connection, delete, func, insert, select
from sqlalchemy.exc import DatabaseError

from bidaku.app.database import Database
from bidaku.app.demo import NAME as DEMO
from bidaku.app.lab import Lab
from bidaku.app.media import name_for
from bidaku.app.schema import metadata, runs, studies, users
from bidaku.errors import UserError

_DATABASE = "bidaku.sqlite"
_ROWS_AT_ONCE = 2000
_FILES_AT_ONCE = 20
_MAX_MEDIA_BYTES = 10**9


def back_up(lab: Lab, file: Path) -> None:
    """Safe while studies are live. The file appears only once it is whole."""
    if file.exists():
        raise UserError(f"{file} exists already. Give the backup a new name.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}. Make it first.")
    with TemporaryDirectory(dir=file.parent) as scratch:
        copy, partial = Database(Path(scratch, _DATABASE)), Path(scratch, "partial.zip")
        try:
            copy.migrate()
            with lab.database.snapshot() as source, copy.write() as target:
                _copy_tables(source, target)
        finally:
            copy.close()
        partial.touch(mode=0o600)
        with partial.open("wb") as stream:
            with ZipFile(stream, "w") as archive:
                archive.write(Path(scratch, _DATABASE), _DATABASE, ZIP_DEFLATED, compresslevel=1)
                # Audio is stored before any row names it, so this is all that the snapshot needs.
                for path in lab.media.files():
                    archive.write(path, f"media/{path.name}")
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)


def restore(lab: Lab, file: Path) -> None:
    """Into an empty installation only, so that it can never destroy anything."""
    with lab.database.read() as connection:
        _require_empty(connection)
    with TemporaryDirectory(dir=lab.home) as scratch:
        copy = Database(Path(scratch, _DATABASE))
        try:
            with ZipFile(file) as archive:
                if archive.getinfo(_DATABASE).file_size > shutil.disk_usage(scratch).free:
                    raise UserError(f"There is not enough free space in {lab.home} for {file}.")
                archive.extract(_DATABASE, scratch)
                with copy.read() as connection:
                    # An empty file would migrate without complaint.
                    connection.execute(select(studies.c.id))
                copy.migrate()
                _restore_media(lab, archive)
        except (BadZipFile, KeyError, zlib.error, DatabaseError):
            raise UserError(f"{file} is damaged, or is not a bidaku backup.") from None
        else:
            with copy.snapshot() as source, lab.database.write(alone=True) as target:
                _require_empty(target)
                _copy_tables(source, target)
                _continue_ids(source, target)
        finally:
            copy.close()


def _require_empty(connection: Connection) -> None:
    """The demo that a new server makes does not count, until a person has taken it."""
    kept = (
        select(users.c.id),
        select(studies.c.id).where((studies.c.name != DEMO) | (studies.c.version > 1)),
        select(runs.c.id).filter_by(kind="person"),
    )
    if any(connection.execute(query.limit(1)).first() for query in kept):
        raise UserError(
            "This installation already has studies or accounts. Restore into an empty one: "
            "point BIDAKU_HOME at a new folder, or BIDAKU_DATABASE_URL at a new database."
        )


def _restore_media(lab: Lab, archive: ZipFile) -> None:
    for entry in archive.infolist():
        path = PurePosixPath(entry.filename)
        if path.parent.name == "media" and path.suffix[1:].isalpha():
            # Stored by content, so a name in the archive never becomes a path.
            content = archive.read(entry) if entry.file_size <= _MAX_MEDIA_BYTES else b""
            if name_for(content, path.suffix) != path.name:
                raise BadZipFile
            lab.media.store(content, path.suffix)
    os.sync()


def _copy_tables(source: Connection, target: Connection) -> None:
    for table in reversed(metadata.sorted_tables):
        target.execute(delete(table))
    for table in metadata.sorted_tables:
        at_once = _FILES_AT_ONCE if "content" in table.c else _ROWS_AT_ONCE
        rows = source.execute(select(table), execution_options={"yield_per": at_once})
        for batch in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])


def _continue_ids(source: Connection, target: Connection) -> None:
    """PostgreSQL's sequences do not notice rows that came with their ids."""
    for table in metadata.sorted_tables if target.dialect.name == "postgresql" else ():
        if "id" in table.c and (last := source.scalar(select(func.max(table.c.id)))):
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))

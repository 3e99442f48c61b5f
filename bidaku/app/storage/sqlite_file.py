"""Checks on a SQLite file before it is used, and a way to read it without writing."""

import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from bidaku.errors import UserError
from bidaku.operating_system import IS_WINDOWS, SQLITE_WITHOUT_LOCKS, is_network_path

_NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs", "9p", "drvfs"),
    *("ceph", "ceph-fuse", "glusterfs", "lustre", "gpfs", "beegfs", "panfs"),
    *("sshfs", "rclone", "s3fs", "gcsfuse", "gvfsd-fuse"),
}
_OWN_TABLES = {"alembic_version", "studies", "pools"}


def network_file_system(folder: Path) -> str | None:
    """Return the kind of network drive that a folder is on, if it is on one."""
    import psutil

    if IS_WINDOWS:
        return "smb" if is_network_path(folder) else None
    mounts = [m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)]
    # Of two mounts at one place, the later hides the earlier.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    kind = nearest.fstype.removeprefix("fuse.") if nearest else None
    return kind if kind in _NETWORK_FILE_SYSTEMS else None


def is_safe_to_write(file: Path) -> bool:
    paths = (file.parent, file, *(path for path in _companions(file) if path.exists()))
    can_write = all(os.access(path, os.W_OK) for path in paths)
    return can_write and not network_file_system(file.resolve().parent)


def require_local(file: Path) -> None:
    """Refuse a network drive, where SQLite's locks and shared memory do not work."""
    if kind := network_file_system(file.resolve().parent):
        raise UserError(
            f"{file.parent} is on a network drive ({kind}), where SQLite can lose answers. Move "
            "the folder to this computer's own disk and set BIDAKU_HOME to it, or use PostgreSQL."
        )


def require_own(connection: sqlite3.Connection, file: Path) -> None:
    """Refuse another program's database, before anything changes it."""
    listed = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    if (tables := {name for (name,) in listed}) and not tables >= _OWN_TABLES:
        raise UserError(
            f"{file} is not a bidaku database. Set BIDAKU_HOME to the folder that has your "
            "studies, or to a new one."
        )


def log_of(file: Path) -> Path:
    return Path(f"{file.resolve()}-wal")


def has_log(file: Path) -> bool:
    return log_of(file).exists() and log_of(file).stat().st_size > 0


def copy_without_writing(file: Path, copy: sqlite3.Connection) -> None:
    """Copy the database, with what is only in its log, and write nothing beside it."""
    log, index = _companions(file)
    # SQLite wants the name of another computer in the path, and not as the URI's host.
    uri = re.sub("^file://(?!/)", "file:////", f"{file.as_uri()}?mode=ro")
    if log.exists() and index.exists():
        # A server may be running, and only the index allows reading in step with it.
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as source:
            source.execute("PRAGMA schema_version")
            source.backup(copy)
            return
    before = _last_changes(file, log)
    unlocked = f"vfs={SQLITE_WITHOUT_LOCKS}" if has_log(file) else "immutable=1"
    with closing(sqlite3.connect(f"{uri}&{unlocked}", uri=True)) as source:
        # In this mode, SQLite keeps the log's index in memory.
        source.execute("PRAGMA locking_mode=EXCLUSIVE")
        source.backup(copy)
    if _last_changes(file, log) != before:
        raise UserError(f"{file} changed while it was being read. Try again.")


def _companions(file: Path) -> tuple[Path, Path]:
    return log_of(file), Path(f"{file.resolve()}-shm")


def _last_changes(*paths: Path) -> list[int | None]:
    return [path.stat().st_mtime_ns if path.exists() else None for path in paths]

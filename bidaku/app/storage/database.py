"""Transactions that behave alike on SQLite and PostgreSQL."""

import logging
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

from pydantic_core import from_json, to_json
from sqlalchemy import (
    Connection,
    Executable,
    QueuePool,
    Row,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError, OperationalError

import bidaku
from bidaku.app.storage import sqlite_file
from bidaku.app.storage.disk_space import spare_bytes
from bidaku.app.storage.group_commit import GroupCommit, T, Work
from bidaku.app.storage.suspension import postponing_suspension
from bidaku.errors import UserError
from bidaku.operating_system import locked

Record = Row[*tuple[Any, ...]]
MIGRATIONS = Path(__file__).parents[2] / "migrations"
_SHARED_LOCK = 0x626964616B75
_REBUILD_PAUSE_SECONDS = 60
_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    # On macOS, a plain fsync leaves the data in the drive's own cache.
    "fullfsync=ON",
    # A log that grew during a long read gives the room back.
    f"journal_size_limit={2**24}",
    "foreign_keys=ON",
    "secure_delete=ON",
)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Database:
    def __init__(self, place: str | Path, *, in_memory: bool = False) -> None:
        """Connect to `place`, which is a PostgreSQL URL or the path of a SQLite file.

        `in_memory` works on a private copy of that file, which is lost on closing.
        """
        self.file = place if isinstance(place, Path) else None
        self._copy: sqlite3.Connection | None = None
        engine = partial(
            create_engine,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
            # Parameters are participants' answers and IDs, which must stay out of logs.
            hide_parameters=True,
        )
        if self.file:
            uri = self._copy_to_memory(self.file) if in_memory else self.file.absolute().as_uri()
            self.engine = engine(
                "sqlite://",
                creator=partial(_connect_to_sqlite, uri, self.file),
                poolclass=QueuePool,
                pool_size=8,
                max_overflow=-1,
                # The connection that was used last has the pages that are wanted next.
                pool_use_lifo=True,
            )
            self._group_commit = GroupCommit(self.write)
            return
        try:
            self.engine = engine(
                make_url(str(place)).set(drivername="postgresql+psycopg"),
                connect_args={
                    "connect_timeout": 5,
                    "client_encoding": "UTF8",
                    "fallback_application_name": "bidaku",
                },
                pool_pre_ping=True,
                pool_size=8,
                max_overflow=4,
            )
        except ImportError:
            raise UserError('PostgreSQL needs its driver: pip install ".[postgresql]"') from None
        except (ArgumentError, ValueError):
            raise UserError("BIDAKU_DATABASE_URL is not a valid database URL.") from None
        event.listen(self.engine, "connect", _configure_postgresql)

    @classmethod
    def for_reading(cls, file: Path) -> Self:
        """Open the file itself if it can be used as it is, and otherwise a copy in memory."""
        if sqlite_file.is_safe_to_write(file):
            with suppress(OperationalError), closing(database := cls(file)):
                if database._is_up_to_date():
                    event.listen(database.engine, "connect", _sort_in_memory)
                    return database
        return cls(file, in_memory=True)

    def _copy_to_memory(self, file: Path) -> str:
        uri = f"file:{secrets.token_hex(8)}?mode=memory&cache=shared"
        self._copy = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            sqlite_file.copy_without_writing(file, self._copy)
        except BaseException:
            self._copy.close()
            raise
        return uri

    @property
    def requests_at_once(self) -> int:
        """How many requests one process works on at a time, besides those that sleep.

        On SQLite, the more that wait, the more share a commit. On PostgreSQL there must be fewer
        than the pool has connections, since a request may need two.
        """
        return 20 if self.file else 8

    def read(self) -> Connection:
        return self.engine.connect()

    def read_latest(self) -> Connection:
        """Return a connection for one query. It opens no transaction, to save two round trips."""
        if self.file:
            return self.read()
        return self.read().execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Yield a connection whose reads all see one moment, while others go on writing."""
        with self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *, alone: bool = False) -> Iterator[Connection]:
        """Yield a transaction, which is on disk when the block ends.

        SQLite has one writer at a time. On PostgreSQL, lock the rows that are read, or pass
        `alone` to wait for every other transaction that passed it.
        """
        if not self.file:
            with postponing_suspension(), self.engine.begin() as connection:
                if alone:
                    connection.execute(select(func.pg_advisory_xact_lock(_SHARED_LOCK)))
                yield connection
            return
        turn = nullcontext() if self._copy else self.turn_to_write()
        with self.engine.connect() as connection, turn, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def turn_to_write(self, *, wait: bool = True) -> Iterator[None]:
        """Hold a lock that wakes waiting writers. SQLite's own has them poll, and starves some.

        Without `wait`, it raises `BlockingIOError` if somebody else has the turn.
        """
        with postponing_suspension(), locked(Path(f"{self.file}-lock"), wait=wait):
            yield

    def write_briefly(self, work: Work[T]) -> T:
        """Run one of the short transactions that many participants make at once.

        `work` may run on another thread, and more than once: it must change only the database.
        """
        if self.file:
            return self._group_commit.run(work)
        # PostgreSQL groups commits itself.
        with self.write() as connection:
            return work(connection)

    def write_one(self, statement: Executable) -> None:
        """Run one statement. SQLite commits it in one call, so no busy thread prolongs the lock."""
        with postponing_suspension(), self.engine.begin() as connection:
            connection.execute(statement)

    def is_empty(self) -> bool:
        """Return whether it has none of bidaku's tables."""
        with self.read() as connection:
            return not inspect(connection).has_table("alembic_version")

    def migrate(self) -> None:
        # Alembic would stay in every web worker's memory, so it is loaded only when needed.
        if self._is_up_to_date():
            return
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        with self.write(alone=True) as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise UserError(
                    f"This database is from a newer bidaku than {bidaku.__version__}. Upgrade it."
                ) from None

    def _is_up_to_date(self) -> bool:
        """Compare the revision with the last migration's, whose file name starts with its own."""
        newest = max((MIGRATIONS / "versions").glob("[0-9]*.py")).name.partition("_")[0]
        if self.is_empty():
            return False
        with self.read() as connection:
            revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version")
            return revision.scalar() == newest

    def checkpoint(self, *, emptying: bool = False) -> bool:
        """Copy SQLite's log into its file, and return whether all of it could be copied.

        It never waits for a download or a backup, since every save would wait too.
        """
        assert self.file
        mode = "TRUNCATE" if emptying else "PASSIVE"
        with closing(_connect_to_sqlite(self.file.absolute().as_uri(), self.file)) as connection:
            connection.execute("PRAGMA busy_timeout=50")
            is_busy, pages, copied = connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        return not is_busy and pages == copied

    def forget_deleted_rows(self) -> None:
        """Start to clear deleted rows from SQLite's log and file, which still hold their pages."""
        if self.file:
            for reminder in ("erased", "rebuild"):
                Path(f"{self.file}-{reminder}").touch()
            self.finish_forgetting()

    def finish_forgetting(self) -> None:
        """Empty the log after an erasure. A download or backup can prevent it, so call it again."""
        if self.file and (reminder := Path(f"{self.file}-erased")).exists():
            reminder.unlink(missing_ok=True)
            is_left = True
            try:
                is_left = not self.checkpoint(emptying=True)
            finally:
                if is_left:
                    reminder.touch()

    @property
    def needs_rebuilding(self) -> bool:
        """Whether a rebuild is due. It waits, so erasures share one and a failure does not loop."""
        if not self.file or not (reminder := Path(f"{self.file}-rebuild")).exists():
            return False
        return time.time() - reminder.stat().st_mtime > _REBUILD_PAUSE_SECONDS

    def rebuild(self) -> None:
        """Write the file afresh, to remove all trace of deleted rows. Every save waits meanwhile.

        SQLite blanks a deleted row, but not a stale copy left when the row once changed page.
        """
        assert self.file
        (reminder := Path(f"{self.file}-rebuild")).touch()
        # It makes one copy in a temporary file, often on the same disk, and another in the log.
        if (needed := 2 * self.file.stat().st_size) > spare_bytes(self.file.parent):
            waiting = "Finishing an erasure needs %.0f MB to spare in %s. Make room."
            logging.getLogger(__name__).warning(waiting, needed / 1e6, self.file.parent)
            return
        try:
            with self.read() as connection, self.turn_to_write():
                connection.exec_driver_sql("VACUUM")
                reminder.unlink()
        finally:
            # After a failure too, or the log would keep all the room that it took.
            Path(f"{self.file}-erased").touch()
            self.finish_forgetting()

    def close(self) -> None:
        if self.file:
            self._group_commit.close()
        self.engine.dispose()
        if self._copy:
            self._copy.close()


def _connect_to_sqlite(uri: str, file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, timeout=15, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        sqlite_file.require_own(connection, file)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def _sort_in_memory(connection: sqlite3.Connection, _: object) -> None:
    """Keep temporary tables in memory, since the disk may be too full for them."""
    connection.execute("PRAGMA temp_store=MEMORY")


def _configure_postgresql(connection: Any, _: object) -> None:
    # In any other, the first answer with IPA in it would be refused, or stored as bytes.
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise UserError(
            f"The database's encoding is {encoding}, and bidaku needs UTF8. Make another with: "
            "createdb --encoding=UTF8 --locale=C --template=template0 NAME"
        )
    # Some hosts turn this off, and would confirm answers that a crash then loses.
    if connection.execute("SHOW synchronous_commit").fetchone()[0] == "off":
        connection.execute("SET synchronous_commit = on")
    connection.commit()

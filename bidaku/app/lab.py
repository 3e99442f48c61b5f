"""One installation: its settings, database and media."""

import secrets
import threading
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Self

from sqlalchemy import delete, insert, select

from bidaku.app.database import Database
from bidaku.app.media import Media
from bidaku.app.schema import facts
from bidaku.app.settings import Settings
from bidaku.errors import UserError

if TYPE_CHECKING:
    from huey.api import TaskWrapper


class Lab:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = settings.home.resolve()
        try:
            # Answers and recruiter IDs are not for the machine's other users.
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"Cannot make {self.home}: {error.strerror}. Set BIDAKU_HOME to another folder."
            ) from None
        self.media = Media(self.home / "media")
        if not settings.has_database:
            if any(user.startswith("postgresql") for user in self.media.users()):
                raise UserError(
                    f"{self.home} belongs to an installation on PostgreSQL. Set "
                    "BIDAKU_DATABASE_URL as its server does, or choose another BIDAKU_HOME."
                )
            settings.sqlite_file.touch(mode=0o600)
        self.database = Database(settings.database_url or settings.sqlite_file)
        self._waking = threading.Lock()

    @classmethod
    def open(cls, settings: Settings | None = None) -> Self:
        """The lab that the environment names, with its database brought up to date."""
        lab = cls(settings or Settings.from_environment())
        try:
            lab.database.migrate()
        except BaseException:
            lab.close()
            raise
        return lab

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()
        if "queue" in vars(self):
            self.queue.huey.storage.close()

    @cached_property
    def secret(self) -> str:
        """Made on first use, and kept in the database so that all servers agree."""
        with self.database.write(alone=True) as connection:
            secret = connection.scalar(select(facts.c.value).where(facts.c.name == "secret"))
            if secret is None:
                secret = secrets.token_hex(32)
                connection.execute(insert(facts).values(name="secret", value=secret))
        return str(secret)

    def forget_secret(self) -> None:
        """After a restore, which brings its own."""
        vars(self).pop("secret", None)

    @cached_property
    def queue(self) -> "TaskWrapper":
        """The ids of jobs that wait for a worker. It holds nothing that `jobs` does not."""
        from huey import PostgresHuey, SqliteHuey

        def perform(job_id: int) -> None:
            resolve_name("bidaku.app.work:perform")(self, job_id)

        if url := self.settings.database_url:
            return PostgresHuey("bidaku", dsn=url, results=False).task()(perform)
        file = str(self.home / "queue.sqlite")
        return SqliteHuey("bidaku", filename=file, results=False).task()(perform)

    def wake_worker(self, job_id: int) -> None:
        with self._waking:
            self.queue(job_id)
            # A connection that was kept would fail the first job after PostgreSQL restarts.
            self.queue.huey.storage.close()

    @property
    def url(self) -> str:
        """The address for links that are printed outside any request."""
        with self.database.read() as connection:
            served_at = connection.scalar(select(facts.c.value).where(facts.c.name == "served_at"))
        return self.settings.url or served_at or "http://127.0.0.1:8000"

    def remember_url(self, url: str) -> None:
        with self.database.write(alone=True) as connection:
            connection.execute(delete(facts).where(facts.c.name == "served_at"))
            connection.execute(insert(facts).values(name="served_at", value=url))

"""A PostgreSQL server of our own, in a temporary folder, reached through a socket there."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg


def programs():
    """The folder with initdb in it, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).parent if initdb else None


class PostgreSQL:
    def __init__(self, *, durable=False):
        """Waiting for the disk matters only to a power cut, and so only to a benchmark."""
        self.fsync = "on" if durable else "off"
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="bidaku-pg-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-c listen_addresses='' -c fsync={self.fsync} -k {self.folder}"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.remove()

    def new_database(self):
        """As far as its user can tell. A schema has a quarter of a database's files to make."""
        name, url = (
            f"test_{secrets.token_hex(6)}",
            f"postgresql://test@/postgres?host={self.folder}",
        )
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}&options=-csearch_path%3D{name}"

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

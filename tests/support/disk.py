"""A small disk, which needs no privileges to make."""

import shutil


class SmallDisk:
    """Reports the room that is left as files are added under a folder."""

    def __init__(self, monkeypatch, folder, free, total=100_000_000):
        self.folder, self.total = folder, total
        self.leave(free)
        real = shutil.disk_usage(folder)
        monkeypatch.setattr(
            shutil, "disk_usage", lambda _: real._replace(total=self.total, free=self.free)
        )

    def leave(self, free):
        self._size = self._used() + free

    @property
    def free(self):
        return self._size - self._used()

    def _used(self):
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())

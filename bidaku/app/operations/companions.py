"""The job worker and the maintenance process, which a server keeps alive beside it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

_RESTART_SECONDS = 2


@dataclass
class Companion:
    module: str
    process: subprocess.Popen[bytes] | None = None
    started_at: float = float("-inf")

    def keep_alive(self) -> None:
        is_alive = self.process is not None and self.process.poll() is None
        if not is_alive and time.monotonic() > self.started_at + _RESTART_SECONDS:
            self.started_at = time.monotonic()
            command = [sys.executable, "-P", "-m", self.module, str(os.getpid())]
            self.process = subprocess.Popen(command)

    def kill(self) -> None:
        if self.process:
            self.process.kill()


def companions() -> list[Companion]:
    return [Companion(f"{__package__}.{name}") for name in ("job_worker", "maintenance")]

"""What a server's processes have used, as Linux counts it."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bidaku.app.settings import Settings
from tests.support.server import environment

# A process inherits its parent's peak memory, so a small one must stand between.
_MEASURED = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.monotonic() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1.024e-3)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    """Of the command alone, without PostgreSQL's."""
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu:.1f} s of CPU, {self.megabytes:.0f} MB"


def command_cost(settings: Settings, *arguments: str | Path) -> Cost:
    command = [sys.executable, "-c", _MEASURED, sys.executable, "-m", "bidaku", *arguments]
    return Cost(*map(float, subprocess.check_output(command, env=environment(settings)).split()))


@dataclass(frozen=True)
class Usage:
    folder: Path
    command: str
    cpu_seconds: float
    """User and system time, with that of its ended children."""
    peak_megabytes: float
    """Resident memory, with shared pages counted in full."""
    niceness: int

    @property
    def is_background(self) -> bool:
        """Whether it is other than gunicorn's: the job worker, its own workers, maintenance."""
        return "\0serve\0" not in self.command


def usages(leader: int) -> list[Usage]:
    """Of every process in the group that `leader` leads."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        # A process may end while it is being read.
        with suppress(OSError, IndexError):
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
            if int(fields[2]) == leader and fields[0] != "Z":
                seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
                kibibytes = int((folder / "status").read_text().partition("VmHWM:")[2].split()[0])
                command = (folder / "cmdline").read_text()
                found.append(Usage(folder, command, seconds, kibibytes * 1.024e-3, int(fields[16])))
    return found


def cpu_seconds(leader: int, *, background: bool = True) -> float:
    return sum(each.cpu_seconds for each in usages(leader) if background or not each.is_background)


def web_megabytes(leader: int) -> float:
    """The most that any of gunicorn's processes has held."""
    return max(each.peak_megabytes for each in usages(leader) if not each.is_background)


def forget_peaks(leader: int) -> None:
    for each in usages(leader):
        (each.folder / "clear_refs").write_text("5")


class Others:
    """The machine's work from now on that is neither the servers' nor this process's."""

    def __init__(self, *leaders: int) -> None:
        self.leaders = leaders
        self.start, self.before = time.monotonic(), self._seconds()

    def cores(self) -> float:
        return max(0, self._seconds() - self.before) / (time.monotonic() - self.start)

    def _seconds(self) -> float:
        user_nice_system = Path("/proc/stat").read_text().split()[1:4]
        everything = sum(map(int, user_nice_system)) / os.sysconf("SC_CLK_TCK")
        return everything - sum(map(cpu_seconds, self.leaders)) - time.process_time()

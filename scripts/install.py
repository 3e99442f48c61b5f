"""Install bidaku in `.venv`, unless that is up to date: python scripts/install.py [EXTRA ...]

It needs only the standard library, and an old Python must get as far as being told so.
"""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_STAMP = VENV / "installed"
"""It lists the extras that were installed, and its date says when."""
_PYTHONS = "Python 3.11 to 3.14, or to 3.13 on an Intel Mac"
_QUIET_SECONDS = 5


def install(*extras: str) -> None:
    if _is_up_to_date(extras):
        return
    # An interrupted first attempt leaves an environment without pip.
    if not PYTHON.with_name(f"pip{PYTHON.suffix}").exists():
        _make_environment()
    print(f"Installing bidaku's libraries in {VENV}. Later starts skip this.", flush=True)
    project = f".[{','.join(extras)}]" if extras else "."
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
    # Python compiles what it imports. Compiling all the rest would double the wait.
    command += ["--no-compile", "--constraint", "constraints.txt", "--editable", project]
    _run_pip(command)
    # On Windows, Python 3.11 misreads this file if the path has a letter such as é.
    for pointer in VENV.glob("Lib/site-packages/*bidaku*.pth"):
        pointer.write_text(os.path.relpath(ROOT, pointer.parent), "ascii")
    _STAMP.write_text(" ".join(extras), "utf-8")


def _is_up_to_date(extras: "tuple[str, ...]") -> bool:
    if not (_STAMP.exists() and PYTHON.exists()):
        return False
    changed = max((ROOT / name).stat().st_mtime for name in ("pyproject.toml", "constraints.txt"))
    return _STAMP.stat().st_mtime >= changed and {*extras} <= {*_STAMP.read_text("utf-8").split()}


def _make_environment() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        named = "py -3.13 scripts/run.py" if os.name == "nt" else "make run PYTHON=python3.13"
        sys.exit(f"bidaku needs {_PYTHONS}. Install one, and name it: {named}")
    print("Making a Python environment.", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit(1)


def _run_pip(command: "list[str]") -> None:
    """Show how far pip has got, and all that it said only if it fails."""
    said, status, count = [], ["Reading the list of libraries"], 0
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with _showing(status), subprocess.Popen(command, cwd=ROOT, **output) as pip:
        for line in pip.stdout:
            said.append(line)
            if found := re.match(r"Collecting ([\w.-]+)", line):
                count += 1
                status[0] = f"Fetching library {count}: {found[1]}"
            elif found := re.match(r"  Downloading (\w+)-\S+ \(([\d.]+ MB)\)", line):
                status[0] = f"Downloading {found[1]}, {found[2]}"
            elif line.startswith("Installing collected packages"):
                status[0] = "Unpacking them"
    if pip.returncode:
        sys.exit(
            f"{''.join(said)}\nThe install failed, for the reason above. It needs the internet, "
            f"and {_PYTHONS}. To change Python, delete {VENV} first."
        )


@contextmanager
def _showing(status: "list[str]") -> "Iterator[None]":
    """Keep the status and the time on one line of a terminal, or add a line to a log at times."""
    is_terminal, start, is_done = sys.stdout.isatty(), time.monotonic(), threading.Event()

    def show(text: str, end: str) -> None:
        width = shutil.get_terminal_size().columns - 1
        line = f"{time.monotonic() - start:4.0f} s  {text}"[:width]
        print(line.ljust(width * is_terminal), end=end, flush=True)

    def keep_showing() -> None:
        while not is_done.wait(0.2 if is_terminal else _QUIET_SECONDS):
            show(status[0], "\r" if is_terminal else "\n")

    (thread := threading.Thread(target=keep_showing)).start()
    try:
        yield
    finally:
        is_done.set()
        thread.join()
        print(end="\n" * is_terminal)


if __name__ == "__main__":
    install(*sys.argv[1:])

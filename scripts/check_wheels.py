"""Check that every laptop that bidaku claims can install it with no compiler.

python -m scripts.check_wheels
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
# Found once: on Python 3.11 the first look-up is not safe in two threads.
UV = find_uv_bin()
OLDEST, NEWEST = "3.11", "3.14"
PLATFORMS = {
    "x86_64-pc-windows-msvc": NEWEST,
    "aarch64-apple-darwin": NEWEST,
    # numba's last release for Intel Macs came before Python 3.14.
    "x86_64-apple-darwin": "3.13",
    "aarch64-manylinux_2_28": NEWEST,
    "x86_64-manylinux_2_28": NEWEST,
}
"""The newest Python for each."""
_EXTRAS = ("--extra=cluster", "--extra=postgresql", "--extra=video")
INSTALLS = {
    "make run": (["--constraint", "constraints.txt"], "13.0"),
    "pip install .": ([], "13.0"),
    "every extra": (["--constraint", "constraints.txt", *_EXTRAS], "14.0"),
}
"""The options of each way to install, and the oldest macOS that it must work on."""


def problem(platform: str, python: str, install: str) -> str:
    options, macos = INSTALLS[install]
    command = [UV, "pip", "compile", "pyproject.toml", "--quiet", "--only-binary=:all:"]
    command += ["--python", sys.executable, "--python-version", python]
    result = subprocess.run(
        [*command, "--python-platform", platform, *options],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos},
        capture_output=True,
        encoding="utf-8",
    )
    return f"{platform}, Python {python}, {install}:\n{result.stderr}" if result.returncode else ""


def main() -> None:
    cases = [
        (platform, python, install)
        for platform, newest in PLATFORMS.items()
        for python, install in product((OLDEST, newest), INSTALLS)
    ]
    with ThreadPoolExecutor(2) as pool:
        problems = [each for each in pool.map(lambda case: problem(*case), cases) if each]
    print(*problems, f"{len(cases) - len(problems)} of {len(cases)} installs resolve to wheels.")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()

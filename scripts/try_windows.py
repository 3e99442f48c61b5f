"""Try bidaku on Windows' Python: python -m scripts.try_windows PYTHON [PART ...]

PYTHON starts a Windows Python that has bidaku, pytest, hypothesis, playwright and psycopg. It may
be a wrapper around Wine. The browser and the checks run in this Python, which never opens the
database, since Wine's locks and the host's do not see each other.
"""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import click
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.server import eventually, free_port

ROOT = Path(__file__).parents[1]
TESTS = (
    "tests/test_operating_system.py",
    "tests/app/storage",
    "tests/app/test_media_use.py",
    "tests/app/operations/test_backup.py",
    "tests/app/operations/test_server.py",
)
TYPING = """
title: Ŋa ʃi
contact: lab@example.org
participants_per_cell: 10
language:
  words: {lengths: [2, 2, 2, 2, 2, 2], unlike: none}
phases:
  - {name: consent, task: consent, text: Do you agree?}
  - {name: repeat, task: typed, key: form, items: {words: 6}}
"""
ANSWERS = [f"ʃaːŋ {letter}" for letter in "əɛɪɔʊʌ"]
_SERVE = "import os; print(os.getpid(), flush=True); from bidaku.cli import main; main()"


@dataclass(frozen=True)
class Windows:
    python: str
    folder: Path

    def start(self, *arguments: str, home: str = "données ʃ") -> subprocess.Popen[bytes]:
        variables = {k: v for k, v in os.environ.items() if not k.startswith("BIDAKU_")}
        return subprocess.Popen(
            [self.python, *arguments],
            cwd=self.folder,
            env=variables | {"BIDAKU_HOME": home},
            stdout=subprocess.PIPE,
        )

    def bidaku(self, command: str, **options: str) -> str:
        print(f"bidaku {command}", flush=True)
        process = self.start("-m", "bidaku", *command.split(), **options)
        said = process.communicate()[0].decode()
        assert process.returncode == 0, said
        return said

    def rows(self, file: str) -> list[dict[str, str]]:
        with (self.folder / file).open(encoding="utf-8-sig", newline="") as table:
            return list(csv.DictReader(table))

    @contextmanager
    def serving(self, port: int) -> Iterator[None]:
        """Serve, and at the end kill the server as the Task Manager does."""
        server = self.start("-c", _SERVE, "serve", "--no-demo", "--port", str(port))
        pid = int(server.stdout.readline())
        try:
            assert b"/invitation/" in server.stdout.readline()
            yield
        finally:
            (killer := self.start("-c", f"import os; os.kill({pid}, 9)")).communicate()
            # The pipe closes only once the job worker and maintenance have ended by themselves.
            server.communicate(timeout=120)
        assert killer.returncode == 0, "The server had ended by itself."


def type_answers(page: Page, answers: list[str]) -> None:
    for answer in answers:
        number = ANSWERS.index(answer) + 2
        trial = page.locator(f'[data-trial="{number}"]')
        trial.get_by_role("textbox").fill(answer)
        trial.get_by_role("button", name="Next").click()


def study(windows: Windows) -> None:
    """Kill the server in the middle of a study that is being taken in Chromium."""

    def stored() -> list[str]:
        windows.bidaku("export typing --out typed")
        return [x["response"] for x in windows.rows("typed/trials.csv") if x["task"] == "typed"]

    def is_healthy() -> bool:
        with suppress(OSError), urlopen(f"{site}/healthz") as reply:
            return reply.status == 200
        return False

    (windows.folder / "typing.yaml").write_text(TYPING, "utf-8", newline="\r\n")
    path = re.search(r"/s/\S+", windows.bidaku("launch typing.yaml"))[0]
    site = f"http://127.0.0.1:{(port := free_port())}"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        confirmed = []
        page.on("response", lambda x: x.url.endswith("/answers") and x.ok and confirmed.append(x))
        with windows.serving(port):
            page.goto(site + path)
            page.get_by_role("button", name="I agree").click()
            type_answers(page, ANSWERS[:3])
            eventually(lambda: page.wait_for_timeout(50) or len(confirmed) >= 3, 120)
        assert stored() == ANSWERS[:3], "The kill lost an answer that had been confirmed."
        type_answers(page, ANSWERS[3:4])
        with windows.serving(port):
            type_answers(page, ANSWERS[4:])
            expect(page.locator('[data-ending="complete"]')).to_be_visible(timeout=120_000)
            with socket.create_connection(("127.0.0.1", port), timeout=120) as idle:
                windows.bidaku("backup while-serving.zip")
                assert idle.recv(1) == b"", "An idle connection was not closed."
            eventually(is_healthy, 120)
    assert stored() == ANSWERS, "An answer that was given while the server was down is lost."


def commands(windows: Windows) -> None:
    """Take a study from its file to a fit, and through a backup."""
    for command in (
        "new mine --from demo",
        "check mine",
        "stimuli mine --out stimuli",
        "launch mine",
        "simulate mine --participants 6",
        "export mine --out data --include-simulated",
        "analyze mine --out report --include-simulated",
        "fit mine --out fit --include-simulated --learner tp",
        "share mine --out shared.zip",
        "backup all.zip",
    ):
        windows.bidaku(command)
    windows.bidaku("restore all.zip", home="restored")
    windows.bidaku("export mine --out again --include-simulated", home="restored")
    assert len({row["participant"] for row in windows.rows("data/trials.csv")}) == 6
    assert windows.rows("again/trials.csv") == windows.rows("data/trials.csv")
    assert not [*windows.folder.rglob("*.partial")]


def tests(windows: Windows) -> None:
    """Run the tests of storage there, on SQLite."""
    command = [windows.python, "-m", "pytest", "-q", "-k", "not postgresql", *TESTS]
    subprocess.run(command, cwd=ROOT, check=True)


PARTS = {part.__name__: part for part in (study, commands, tests)}


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, resolve_path=True))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(python: str, parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Windows(python, Path(folder)))
        print(f"{name}: passed", file=sys.stderr)


if __name__ == "__main__":
    main()

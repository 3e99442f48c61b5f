"""Each page's commands and programs are run in order, in a folder with the files that they name."""

import os
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from bidaku.cli import main
from tests.support.figures import leave_undrawn
from tests.support.manual import PAGES, fenced, name_of

NEEDS_MORE = re.compile(
    r"^\s*(make|pip|dask|docker|sudo|git|python) |ADDRESS|br-phono|identity\.csv", re.MULTILINE
)
"""Blocks that install, measure, or need a cluster or other people's data. They are only parsed."""
NOT_RUN = {"how-to/other-platforms.md"}
"""It needs files of its own, and so has its own test."""
RELEASED = Path(__file__).with_name("released_examples.md")

STEMS = {"rad": "rat", "kot": "kot", "dom": "dom", "lug": "luk", "zub": "zup", "sok": "sok"}
WORDS = [word for stem, bare in STEMS.items() for word in (bare, stem + "a", stem + "u")]
FILES = {
    "words.txt": "\n".join(WORDS),
    "lexicon.txt": "\n".join(WORDS),
    "nonce.txt": "dula\nrkag\n",
    "mine.txt": f"stem: {', '.join(STEMS)}\nsuffix: 0, -a, -u\n[-sonorant] -> [-voice] / _ #\n",
    "features.csv": "segment,syllabic,sonorant,voice,continuant,labial,back,lateral\n"
    + "\n".join(
        ",".join(row)
        for row in (
            *("p----+--", "b--+-+--", "t-------", "d--+----", "k-----+-", "g--+--+-", "s---+---"),
            *("z--++---", "m-++-+--", "r-+++---", "l-+++--+", "a++++---", "o+++++--", "u++++++-"),
        )
    ),
}


def answers():
    rng, kinds = np.random.default_rng(0), ["attested", "identical", "arbitrary"]
    subject, pair = np.divmod(np.arange(24 * 12), 12)
    y = rng.random(len(pair)) < 0.3 + 0.15 * (pair % 3)
    columns = {"subject": subject, "pair": pair, "side": np.where(subject % 2, "left", "right")}
    columns["rt_ms"] = rng.lognormal(6.5 + 0.1 * (subject % 5), 0.3).round()
    return pd.DataFrame(columns | {"type": np.take(kinds, pair % 3), "y": y.astype(int)})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("HOME", "DATABASE_URL", "URL"):
        monkeypatch.delenv(f"BIDAKU_{name}", raising=False)
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")
    answers().to_csv("answers.csv", index=False)
    theirs = answers().rename(columns={"subject": "id", "y": "hit", "side": "group"})
    theirs.to_csv("theirs.csv", index=False)
    return tmp_path


def examples(page):
    """Each block that is run, with what a tutorial says that it prints."""
    blocks = [] if name_of(page) in NOT_RUN else fenced(page)
    return [
        (language, code, after if kind == "text" and page.parent.name == "tutorials" else "")
        for (language, code), (kind, after) in pairwise([*blocks, ("", "")])
        if language in ("sh", "python") and not NEEDS_MORE.search(code)
    ]


def words_of(output):
    """Numbers are left out, since their last digits may differ between machines."""
    return re.findall(r"[^\W\d]+", output)


def run_in_a_shell(code):
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True)
    assert done.returncode == 0, code + done.stderr.decode()


def run_commands_here(code):
    """Only other programs' lines get a shell, since each `bidaku` would take seconds to start."""
    for part in re.split(r"^(bidaku .*)", code.replace("\\\n", " "), flags=re.MULTILINE):
        if not part.startswith("bidaku "):
            run_in_a_shell(part)
            continue
        command, _, file = part.partition(" > ")
        arguments = shlex.split(command, comments=True)[1:]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, part + result.output
        if file:
            Path(file.split()[0]).write_text(result.stdout, "utf-8")


@pytest.mark.parametrize("page", [*filter(examples, PAGES), RELEASED], ids=name_of)
def test_the_examples_run(page, folder, capsys, monkeypatch):
    if name_of(page) != "README.md":
        leave_undrawn(monkeypatch)
    names = {"frame": answers()}
    for language, code, shown in examples(page):
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
            assert not shown or words_of(printed) == words_of(shown)
        elif name_of(page) == "README.md":
            run_in_a_shell(code)
        else:
            run_commands_here(code)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_command_has_the_options_that_it_is_shown_with(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    for name, rest in re.findall(
        r"(?:^ {4}|^|`|\| )bidaku ([a-z]+) ([^`|#\n]*--[^`|#\n]*)", text, re.M
    ):
        known = {
            each
            for option in main.commands[name].params
            for each in option.opts + option.secondary_opts
        }
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", rest)) <= known, f"bidaku {name} {rest}"

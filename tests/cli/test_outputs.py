import errno
import os
import signal
from pathlib import Path

import pytest

from bidaku.cli.outputs import tidying_when_stopped, write_privately
from tests.support.studies import TINY


@pytest.fixture
def launched(bidaku):
    Path("tiny.yaml").write_text(TINY)
    bidaku("launch", "tiny.yaml")


def test_neither_a_list_nor_an_export_is_replaced_by_a_table_of_another_kind(bidaku, launched):
    for _ in range(2):
        bidaku("export", "tiny", "--out", "data")
        bidaku("stimuli", "tiny.yaml", "--out", "stimuli")
    Path("words.csv").write_text("variant,word,slot,audio\n1,ba,1,ba.wav\n")
    Path("participants.csv").write_text("name,paid\nP1,yes\n", "utf-8-sig")
    before = {path: path.read_bytes() for path in Path().rglob("*.csv")}

    for command in ("export . ", "export stimuli", "stimuli .", "stimuli data"):
        name, folder = command.split()
        assert "would be replaced" in bidaku(name, "tiny", "--out", folder, fails=True).stderr
    assert {path: path.read_bytes() for path in Path().rglob("*.csv")} == before


def test_other_users_can_read_nothing_that_holds_answers(bidaku, launched):
    umask = os.umask(0)
    try:
        bidaku("export", "tiny", "--out", "out")
        bidaku("share", "tiny", "--out", "out/shared.zip", "--with-data")
        bidaku("backup", "out/all.zip")
    finally:
        os.umask(umask)
    files = [*Path("out").iterdir(), Path("bidaku-data"), *Path("bidaku-data").iterdir()]
    assert len(files) >= 9
    assert [path for path in files if path.stat().st_mode & 0o077] == []


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [(full_disk, OSError), (lambda: signal.raise_signal(signal.SIGTERM), SystemExit)],
)
def test_an_export_that_is_cut_short_leaves_the_last_one_whole(tmp_path, trouble, raised):
    def second():
        yield b"new"
        trouble()

    first = tmp_path / "first.csv"
    first.write_bytes(b"old")
    with pytest.raises(raised, match=r"second\.csv'|143"), tidying_when_stopped():
        write_privately({first: [b"new"], tmp_path / "second.csv": second()})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == {first: b"old"}


def test_a_copy_has_the_lists_that_its_study_uses_and_no_others(bidaku):
    Path("old").mkdir()
    Path("old/list.csv").write_text("form\nba.du\nki.go\n")
    Path("old/payments.csv").write_text("recruiter_id\n")
    Path("old/old.yaml").write_text(
        "title: Old\nparticipants_per_cell: 1\nphases:\n"
        "  - {name: consent, task: consent, text: Agree?}\n"
        "  - {name: hear, task: listen, items: {from: list.csv}}\n"
    )
    bidaku("new", "copy", "--from", "old")
    assert sorted(os.listdir("copy")) == ["copy.yaml", "list.csv", "study.schema.json"]  # noqa: PTH208

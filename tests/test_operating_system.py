"""What differs on Windows. `scripts/try_windows.py` runs these there too."""

import ast
import subprocess
import sys
import threading
from pathlib import Path, PureWindowsPath

import pytest

import bidaku
from bidaku import operating_system
from bidaku.analysis.figures.charts import file_stem
from bidaku.cli.outputs import write_privately
from bidaku.errors import UserError
from bidaku.operating_system import IS_WINDOWS, is_network_path, locked, path_inside, replace

on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows keeps an open file in place")
HOLDER = """
import pathlib, sys, time
from bidaku.operating_system import locked

with locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    time.sleep(60)
"""


def test_a_lock_keeps_others_out_until_its_holder_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path / "lock"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(BlockingIOError), locked(tmp_path / "lock", wait=False):
            pass
        threading.Timer(0.05, holder.kill).start()
        with (
            locked(tmp_path / "lock"),
            pytest.raises(BlockingIOError),
            locked(tmp_path / "lock", wait=False),
        ):
            pass
    assert holder.returncode


def test_a_file_is_replaced_once_its_reader_has_finished(tmp_path):
    (old := tmp_path / "old").write_bytes(b"old")
    (new := tmp_path / "new").write_bytes(b"new")
    (closing := threading.Timer(0.1, old.open("rb").close)).start()
    assert replace(new, old).read_bytes() == b"new"
    closing.join()


@on_windows
def test_no_table_is_replaced_while_one_of_them_is_open(tmp_path):
    paths = [tmp_path / "trials.csv", tmp_path / "participants.csv"]
    write_privately({path: [b"old"] for path in paths})
    with paths[1].open("rb"), pytest.raises(PermissionError) as refusal:
        write_privately({path: [b"new"] for path in paths})
    assert "participants.csv" in (said := operating_system.describe(refusal.value))
    assert "close it" in said
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


@pytest.mark.parametrize(
    "name", ["aux.wav", "words/CON.1.wav", "nul", "ka:.wav", "C:/x.wav", "a?a.wav", "..\\x", "a./b"]
)
def test_windows_refuses_names_that_would_not_become_files_in_the_folder(monkeypatch, name):
    monkeypatch.setattr(operating_system, "IS_WINDOWS", True)
    with pytest.raises(UserError, match="Rename it"):
        path_inside(Path("study"), name)
    assert path_inside(Path("study"), "auxin/kaːʔ con.wav") == Path("study/auxin/kaːʔ con.wav")


def test_a_share_is_on_the_network_and_a_long_path_is_not():
    paths = (r"\\server\home\data", r"\\?\UNC\server\home\data", r"\\?\C:\data", r"C:\data")
    assert [is_network_path(PureWindowsPath(x)) for x in paths] == [True, True, False, False]


def test_no_result_is_named_after_a_device():
    assert [file_stem(name, []) for name in ("Aux", "auxiliary")] == ["Aux-1", "auxiliary"]


def test_ipa_is_piped_as_utf8():
    said = subprocess.run([sys.executable, "-m", "bidaku", "ʃŋ"], capture_output=True).stderr
    assert "ʃŋ".encode() in said
    assert b"\r" not in said


def test_every_text_file_is_given_its_encoding():
    """The linter sees this only where it can tell that the object is a path."""
    arguments = {"read_text": 1, "write_text": 2}
    unstated = [
        f"{file}:{call.lineno}"
        for file in Path(bidaku.__file__).parent.rglob("*.py")
        if b"_text(" in (source := file.read_bytes())
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
        if len(call.args) + len(call.keywords) < arguments.get(call.func.attr, 0)
    ]
    assert unstated == []

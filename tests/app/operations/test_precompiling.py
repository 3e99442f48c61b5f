import json
import os
import re
from pathlib import Path

import pytest

import bidaku
from bidaku.app.operations import precompiling
from bidaku.app.operations.precompiling import precompile, receipt_path
from tests.support import commands
from tests.support.preloaded import running_apart

PACKAGE = Path(bidaku.__file__).parent


def test_the_first_calls_reach_every_kernel():
    kernels = [
        f"bidaku.{'.'.join(file.relative_to(PACKAGE).with_suffix('').parts)}:{name}"
        for file in PACKAGE.rglob("*.py")
        for name in re.findall(r"^@kernel\ndef (\w+)", file.read_text("utf-8"), re.MULTILINE)
    ]
    assert len(kernels) > 30
    with running_apart(commands.list_uncompiled, kernels) as (_, pipe):
        assert pipe.recv() == []


@pytest.mark.parametrize("change", [Path.unlink, lambda file: os.utime(file, (0, 0))])
def test_nothing_is_started_until_a_file_of_the_receipt_changes(tmp_path, monkeypatch, change):
    started = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(precompiling.subprocess, "run", lambda *x, **_: started.append(x))
    assert precompile(tmp_path)
    (index := tmp_path / "kernel.nbi").touch()
    receipt_path(tmp_path).write_text(json.dumps({str(index): index.stat().st_mtime_ns}))
    assert not precompile(tmp_path)
    change(index)
    assert precompile(tmp_path)
    assert len(started) == 2


def test_a_read_only_package_keeps_its_receipt_with_the_data(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert receipt_path(tmp_path).parent == tmp_path

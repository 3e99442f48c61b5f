import socket
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from bidaku.app.building.launch import launch
from tests.support.figures import leave_undrawn
from tests.support.studies import TINY, exported, rows_of, tiny


def table(path):
    return rows_of(Path(path).read_bytes())


def test_from_a_copied_study_to_a_fit_and_a_restored_backup(bidaku, monkeypatch):
    leave_undrawn(monkeypatch)
    assert bidaku("new", "mine", "--from", "demo").stdout == "mine/mine.yaml\n"
    assert "ready to launch" in bidaku("check", "mine").stdout
    assert bidaku("launch", "mine/mine.yaml").stdout.startswith("http://127.0.0.1:8000/s/")
    bidaku("simulate", "mine", "--participants", 3, "--learner", "parser")
    pilot = ["--learner", "tp", "--set", "threshold=0.7", "--lapse", 0, "--replace"]
    assert "8 complete" in bidaku("simulate", "mine", "--participants", 8, *pilot).stdout

    assert "left out" in bidaku("export", "mine", "--out", "people").stderr
    assert table("people/trials.csv") == []
    bidaku("export", "mine", "--out", "all", "--include-simulated")
    assert len(table("all/trials.csv")) == 8 * 21

    assert "--include-simulated" in bidaku("fit", "mine", "--out", "x", fails=True).stderr
    for source, folder in [("mine", "a"), ("all/trials.csv", "b")]:
        search = ["--learner", "tp", "--free", "tp.threshold", "--resamples", 20]
        fitted = bidaku("fit", source, "--out", folder, "--include-simulated", *search)
        assert "8 simulated participants" in fitted.stdout
    assert table("a/fit.csv") == table("b/fit.csv")
    assert [float(table("a/fit.csv")[0][key]) for key in ("rmse", "rmse_value")] == pytest.approx(
        [0, 0.7]
    )

    bidaku("backup", "all.zip")
    monkeypatch.setenv("BIDAKU_HOME", "elsewhere")
    bidaku("restore", "all.zip")
    bidaku("export", "mine", "--out", "again", "--include-simulated")
    assert table("again/trials.csv") == table("all/trials.csv")


def test_stimuli_are_the_same_for_the_same_seed_and_every_listed_file_exists(bidaku):
    Path("tiny.yaml").write_text(TINY)
    for folder in ("one", "two"):
        bidaku("stimuli", "tiny.yaml", "--out", folder)

    rows = table("one/trials.csv") + table("one/words.csv")
    assert len(rows) == 4 * (4 + 3)
    assert table("one/trials.csv") == table("two/trials.csv")
    for row in (row for row in rows if row["audio"]):
        assert Path("one", row["audio"]).read_bytes() == Path("two", row["audio"]).read_bytes()
    assert not Path("bidaku-data").exists()


def test_say_takes_voice_settings(bidaku):
    bidaku("say", "bi.da.ku", "--out", "word.wav", "--set", "vowel_ms=120")
    assert soundfile.info("word.wav").duration == pytest.approx(0.6)


def test_simulating_through_http_from_another_machine(bidaku, server, lab):
    launched = launch(lab, tiny())
    Path("tiny.yaml").write_text(TINY)
    command = ["simulate", "tiny.yaml", "--participants", 6, "--learner", "tp", "--url", server.url]
    assert "pilot key" in bidaku(*command, "--key", "0" * 32, fails=True).stderr
    bidaku(*command, "--key", typing=launched.pilot_key)
    assert len(exported(lab, launched, include_simulated=True)) == 6 * 4


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("check meylan2012-clik", "Did you mean `meylan2012-click`?"),
        ("launch bad.yaml", "bad.yaml:2: titel"),
        ("say bi.ʁa --out x.wav", "ʁ"),
        ("say bi --out x.wav --set pitch=3", "Did you mean `pitch_hz`?"),
        ("say bi --out x.wav --set pitch_hz", "name=value"),
        ("say bi --out nowhere/x.wav", "nowhere/x.wav: No such file"),
        ("new bad.yaml --from demo", "exists already"),
        ("new mine.yaml --from demo", "Leave .yaml off"),
        (f"serve --host {'é' * 80}", "Give --host"),
        ("simulate demo --participants 1 --url http://[x", "server's address"),
        ("export demo --out x", "Run `bidaku launch` first"),
        ("simulate demo --participants 1 --url example", "server's address"),
        ("fit missing.csv --out x", "missing.csv cannot be read"),
        ("fit bad.yaml --out x --set tpp.threshold=1", "Did you mean `tp`?"),
        ("backup x.zip", "no bidaku data"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing_behind(bidaku, command, says):
    Path("bad.yaml").write_text(TINY.replace("title", "titel"))
    result = bidaku(*command.split(), fails=True)
    assert (result.stdout, says in result.stderr) == ("", True), result.stderr
    assert [path.name for path in Path().iterdir()] == ["bad.yaml"]


def test_a_taken_port_and_a_bad_setting_are_named(bidaku, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Try --port" in bidaku("serve", "--port", taken.getsockname()[1], fails=True).stderr
    monkeypatch.setenv("BIDAKU_DATABASE_URL", "mysql://x")
    assert "BIDAKU_DATABASE_URL" in bidaku("launch", "demo", fails=True).stderr


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("bidaku.cli", "numpy pydantic sqlalchemy flask"),
        ("bidaku.app.operations.backup", "numpy flask alembic"),
        (
            "bidaku.app.web, bidaku.app.building.launch, bidaku.app.participants.pilot",
            "numba pandas statsmodels matplotlib scipy",
        ),
    ],
)
def test_slow_libraries_are_not_loaded_until_needed(module, heavy):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(heavy.split()) & set(loaded)

"""What `import bidaku` offers."""

import doctest
import inspect
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner

import bidaku
from bidaku.cli import main
from scripts.reference.python_api import JOBS

PUBLIC = {name: getattr(bidaku, name) for name in bidaku.__all__}
DOCUMENTED = {name: each for name, each in PUBLIC.items() if not inspect.ismodule(each)} | {
    "bidaku": bidaku,
    "check_task": bidaku.testing.check_task,
    "check_learner": bidaku.testing.check_learner,
}


@pytest.fixture(autouse=True)
def _empty_installation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "DATABASE_URL", "URL"):
        monkeypatch.delenv(f"BIDAKU_{name}", raising=False)


@pytest.mark.parametrize("name", DOCUMENTED)
def test_each_name_has_an_example_that_runs(name):
    names = {"bidaku": bidaku, "__name__": __name__}
    example = doctest.DocTestParser().get_doctest(DOCUMENTED[name].__doc__, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", [x for x, each in DOCUMENTED.items() if inspect.isfunction(each)])
def test_each_parameter_is_described(name):
    headings = [
        x.split(" : ")[0] for x in inspect.getdoc(DOCUMENTED[name]).split("\n") if " : " in x
    ]
    described = [each for heading in headings for each in heading.split(", ")]
    assert described == list(inspect.signature(DOCUMENTED[name]).parameters)


def test_the_reference_has_every_name_once():
    modules = {name: each for name, each in PUBLIC.items() if inspect.ismodule(each)}
    inner = [f"{name}.{each}" for name, module in modules.items() for each in module.__all__]
    assert sorted(" ".join(JOBS.values()).split()) == sorted([*PUBLIC.keys() - modules, *inner])


def test_importing_loads_nothing_heavy():
    code = "import bidaku, sys; print(bidaku.__version__, *sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.split()[0] == version("bidaku")
    assert {"numpy", "pandas", "pydantic", "flask"}.isdisjoint(printed.split())


def test_a_launched_study_is_changed_only_on_request():
    assert CliRunner().invoke(main, ["new", "mine", "--from", "triplet-stream"]).exit_code == 0
    link = bidaku.launch(bidaku.load_study("mine"))
    assert bidaku.launch(bidaku.load_study("mine")) == link
    file = Path("mine/mine.yaml")
    file.write_text(file.read_text("utf-8").replace("title: ", "title: Another ", 1), "utf-8")
    with pytest.raises(bidaku.UserError, match="replace=True"):
        bidaku.launch(bidaku.load_study("mine"))
    assert "Another" not in bidaku.load_data("mine").study.shared.title
    assert bidaku.launch(bidaku.load_study("mine"), replace=True) == link
    assert "Another" in bidaku.load_data("mine").study.shared.title


def test_a_pilot_in_the_database_counts_only_if_it_is_asked_for():
    bidaku.launch(study := bidaku.load_study("linzen2014-identity"))
    assert CliRunner().invoke(main, ["simulate", study.name, "--participants", "3"]).exit_code == 0
    assert bidaku.load_data(study).to_frame().empty
    pilot = bidaku.load_data(study, bidaku.Inclusion(simulated=True))
    assert pilot.to_frame()["participant"].nunique() == 3


def test_data_is_not_looked_for_in_a_new_installation():
    with pytest.raises(bidaku.UserError, match="no bidaku data"):
        bidaku.load_data("demo")
    assert list(Path().iterdir()) == []

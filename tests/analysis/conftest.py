import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def lme4():
    if not shutil.which("Rscript"):
        pytest.skip("Rscript is not installed")
    found = subprocess.run(
        ["Rscript", "-e", "find.package(c('lme4', 'jsonlite'))"], capture_output=True
    )
    if found.returncode:
        pytest.skip("R has no lme4, or no jsonlite")


@pytest.fixture
def few_learners(monkeypatch):
    """Power takes a learner's effects from fewer simulated participants."""
    monkeypatch.setattr("bidaku.analysis.power.sources._LEARNERS", 30)

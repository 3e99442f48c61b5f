import pytest
from click.testing import CliRunner

from bidaku.cli import main


@pytest.fixture
def bidaku(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and insists on its exit status."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "DATABASE_URL", "URL"):
        monkeypatch.delenv(f"BIDAKU_{name}", raising=False)

    def run(*arguments, fails=False, typing=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), typing, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run

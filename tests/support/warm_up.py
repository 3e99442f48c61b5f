"""Importing this does what every preloaded server would otherwise do for itself."""

import gc
import io
import pkgutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from numba import njit

from bidaku.app.accounts import logins
from bidaku.app.lab import Lab
from bidaku.app.participants import pools
from bidaku.app.settings import Settings
from bidaku.app.web import create_app
from tests.support.savings import QUICK_HASHING, share_compiled_templates


def _import_everything():
    for package in map(import_module, ("bidaku.cli", "bidaku.app", "bidaku.analysis")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            # An extra may not be installed.
            with suppress(ModuleNotFoundError):
                import_module(module.name)


def _compile_templates():
    share_compiled_templates()
    with (
        TemporaryDirectory() as home,
        Lab.open(Settings(home=Path(home), database_url=None)) as lab,
    ):
        templates = create_app(lab).jinja_env
        for name in templates.list_templates(["html"]):
            templates.get_template(name)


def _start_libraries():
    """Each loads most of itself at its first use."""
    njit(lambda: 0)()
    (figure := Figure((1, 1))).add_subplot()
    for format in ("svg", "png", "pdf"):
        figure.savefig(io.BytesIO(), format=format)


_import_everything()
_start_libraries()
_compile_templates()
logins.HASHING = QUICK_HASHING
# No test waits for the hundred plans a group that a server would draw ahead.
pools._READY_PER_CELL = 4
gc.freeze()

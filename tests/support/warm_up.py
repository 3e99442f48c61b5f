"""Importing this does what every preloaded server would otherwise do for itself."""

import gc
import pkgutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from bidaku.app.accounts import logins
from bidaku.app.lab import Lab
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


_import_everything()
_compile_templates()
logins.HASHING = QUICK_HASHING
gc.freeze()

"""Importing this does what every preloaded server would otherwise do for itself."""

import gc
import os
import pkgutil
from contextlib import suppress
from importlib import import_module

# Threads do not survive a fork.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

for package in map(import_module, ("bidaku.cli", "bidaku.app", "bidaku.analysis")):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        # An extra may not be installed.
        with suppress(ModuleNotFoundError):
            import_module(module.name)
gc.freeze()

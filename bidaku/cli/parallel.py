"""The options of every command that runs its jobs side by side."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def parallel_options(command: Command) -> Command:
    """Pass the command `workers: int | None` and `cluster: str | None`."""
    command = click.option(
        "--cluster", metavar="ADDRESS", help="Use the workers of this Dask scheduler instead."
    )(command)
    return click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        callback=_leave_the_cores_to_workers,
        metavar="N",
        help="By default, every core.",
    )(command)


def _leave_the_cores_to_workers(_: click.Context, __: click.Parameter, count: int | None) -> Any:
    """Before numpy is loaded. OpenBLAS's own threads would wait on ours, and double the time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return count

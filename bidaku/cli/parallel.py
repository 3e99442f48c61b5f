"""The options of every command that runs its jobs side by side."""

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
        metavar="N",
        help="By default, every core.",
    )(command)

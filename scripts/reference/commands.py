"""Every command's help."""

import click

from bidaku.cli import main
from scripts.reference.markdown import fenced, page

_INTRODUCTION = """# Every command

STUDY is a study file, a built-in study's name, or the name of a launched study. Results go to
standard output, and all else to standard error.
[Work from the command line](command-line.md) shows the main ones in use.
"""


def command_reference() -> str:
    top, blocks = click.Context(main, info_name="bidaku"), []
    for name, command in sorted(main.commands.items()):
        context = click.Context(command, top, name, terminal_width=96)
        blocks += [f"## `bidaku {name}`", fenced("text", command.get_help(context))]
    return page(_INTRODUCTION, *blocks)

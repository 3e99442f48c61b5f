"""The `bidaku` command. Each command imports what it needs only when it runs."""

from typing import Any

import click

from bidaku import __version__
from bidaku.cli import backups, server, start_up
from bidaku.cli.encoding import with_encoding_option
from bidaku.cli.learners import corpora, effects, induction, judging, segmenting
from bidaku.cli.results import analyze, coding, data, fitting, glmm, power
from bidaku.cli.studies import check, due, items, launching, making, schema, simulation
from bidaku.cli.terminal import tell
from bidaku.errors import UserError
from bidaku.notes import listening
from bidaku.operating_system import describe, print_utf8


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        print_utf8()
        return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            with listening(tell):
                return super().invoke(context)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"{error.object[error.start : error.end]!a} cannot be written as {error.encoding}. "
                "Set the terminal to UTF-8."
            ) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(describe(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        *making.ALL,
        *map(with_encoding_option, items.ALL),
        *launching.ALL,
        *due.ALL,
        *check.ALL,
        *schema.ALL,
        *simulation.ALL,
        *map(with_encoding_option, analyze.ALL),
        *map(with_encoding_option, fitting.ALL),
        *map(with_encoding_option, glmm.ALL),
        *power.ALL,
        *map(with_encoding_option, segmenting.ALL),
        *map(with_encoding_option, corpora.ALL),
        *effects.ALL,
        *map(with_encoding_option, judging.ALL),
        *map(with_encoding_option, induction.ALL),
        *data.ALL,
        *coding.ALL,
        *backups.ALL,
        *server.ALL,
    ],
)
@click.version_option(__version__, prog_name="bidaku")
@click.pass_context
def main(context: click.Context) -> None:
    """Artificial-language experiments, from one study file to fitted learner models.

    STUDY is a study file, a built-in study's name, or the name of a launched study.
    """
    start_up.tune(is_server=context.invoked_subcommand == "serve")

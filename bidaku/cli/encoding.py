"""The `--encoding` option of every command that reads data. A study has a setting of its own."""

import click


def _use_encoding(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        from bidaku.tables import using_encoding

        context.with_resource(using_encoding(name))


with_encoding_option = click.option(
    "--encoding",
    callback=_use_encoding,
    expose_value=False,
    is_eager=True,
    metavar="NAME",
    help="Of files that are not Unicode, such as windows-1251. By default it is detected.",
)

"""Commands that run the server and let people into it."""

import os
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click

from bidaku.cli.browser import offer_browser
from bidaku.cli.installation import open_lab
from bidaku.cli.terminal import progress_bar, tell
from bidaku.errors import UserError
from bidaku.operating_system import run_apart

if TYPE_CHECKING:
    from bidaku.app.lab import Lab

_UNENCRYPTED = (
    "Passwords and answers can reach this server unencrypted. Unless this is a trial on a network "
    "of your own, put a proxy with HTTPS in front of it and set BIDAKU_URL to its address."
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--workers", type=click.IntRange(1, 64), help="By default one a core, up to 4; on Windows, one."
)
@click.option("--demo/--no-demo", default=True, help="Give an empty server a demo study.")
def serve(host: str, port: int, workers: int | None, demo: bool) -> None:
    """Migrate the database, then serve participants and the dashboard."""
    from bidaku.app.operations import server
    from bidaku.app.web import create_app

    with server.listen(host, port) as listener:
        # Apart, or every web worker would inherit the memory that a first start takes.
        if not run_apart(partial(_prepare, demo), listener):
            raise SystemExit(1)
        with open_lab() as lab:
            shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
            shown = f"[{shown}]" if ":" in shown else shown
            lab.processes.begin_serving(address := f"http://{shown}:{listener.getsockname()[1]}")
            lab.remember_url(lab.settings.url)
            url = lab.settings.url or address
            links, app = _links(lab, url), create_app(lab)
            # Connections and threads must not be left to the workers that are about to be forked.
            lab.database.close()
            is_open = not server.is_private(listener, lab.settings.url)

            def ready() -> None:
                tell(f"Serving at {url}, with data in {lab.home}. Ctrl+C stops it.")
                if is_open:
                    tell(_UNENCRYPTED)
                click.echo("\n".join(f"{label}: {link}" for label, link in links.items()))
                offer_browser(next(iter(links.values())))

            workers = workers or min(os.cpu_count() or 1, 4)
            stopped = partial(server.empty_the_log, lab.database)
            server.serve(app, listener, workers, lab.database.requests_at_once, ready, stopped)


def _prepare(demo: bool) -> None:
    from bidaku.app import studies
    from bidaku.app.accounts import logins
    from bidaku.app.building.demo import install_demo
    from bidaku.app.media_use import missing_media
    from bidaku.app.media_watch import MediaWatch
    from bidaku.app.operations.backup import remove_killed_copies
    from bidaku.app.storage import stalled_writers

    try:
        with open_lab(create=True) as lab:
            stalled_writers.watch_in_background(lab.database)
            remove_killed_copies(lab.home)
            lab.media.remove_killed_batches()
            with lab.database.write(alone=True) as connection:
                # Its first use makes its tables, which two processes must not do at once.
                lab.queue.huey.pending_count()
                is_empty = not studies.any_exist(connection) and not logins.has_users(connection)
            if demo and is_empty:
                with progress_bar("Making the demo study") as progress:
                    install_demo(lab, progress)
            if missing := missing_media(lab):
                tell(
                    f"{len(missing):,} of the studies' media files are not in {lab.media.folder}, "
                    "so some studies cannot be taken. Is BIDAKU_HOME the right folder?"
                )
            # The first arrivals come before the maintenance process has looked.
            with suppress(OSError):
                MediaWatch(lab).report()
    except (UserError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
    except KeyboardInterrupt:
        raise SystemExit(1) from None


def _links(lab: "Lab", url: str) -> dict[str, str]:
    from bidaku.app import studies
    from bidaku.app.accounts import logins
    from bidaku.app.building.demo import NAME
    from bidaku.app.storage import schema

    with lab.database.read() as connection:
        if logins.has_users(connection):
            links = {"Dashboard": f"{url}/"}
        else:
            with lab.database.write() as writer:
                token = logins.invite(writer, is_admin=True)
            links = {"Create the first admin (works once)": f"{url}/invitation/{token}"}
        demo = studies.find(connection, schema.studies.c.name == NAME)
        if demo and demo.state == "open":
            link = studies.link_tokens(connection, demo.id)["plain"]
            links["Try a study as a participant"] = f"{url}/s/{link}"
    return links


@click.command()
@click.option("--admin", is_flag=True, help="The new account can open every study.")
@click.option("--reset", metavar="NAME", help="Set a new password for this account instead.")
def invite(admin: bool, reset: str | None) -> None:
    """Print a one-time link that makes an account."""
    from bidaku.app.accounts import logins

    with open_lab() as lab:
        with lab.database.write() as connection:
            user_id = logins.user_named(connection, reset).id if reset else None
            token = logins.invite(connection, is_admin=admin, user_id=user_id)
        click.echo(f"{lab.url}/invitation/{token}")


ALL = [serve, invite]

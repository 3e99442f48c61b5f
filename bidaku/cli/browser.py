"""The offer to open the dashboard, which `bidaku serve` makes to whoever is at the terminal."""

import sys
import threading

from bidaku.cli.terminal import tell
from bidaku.operating_system import await_enter


def offer_browser(link: str) -> None:
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        tell("Press Enter to open the dashboard in your browser.")
        threading.Thread(target=_open_on_enter, args=[link], daemon=True).start()


def _open_on_enter(link: str) -> None:
    if await_enter():
        import webbrowser

        if not webbrowser.open(link):
            tell("No browser could be started here. Copy the first link into one.")

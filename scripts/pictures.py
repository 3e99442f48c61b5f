"""What the scripts that draw the manual's pictures share."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from tests.support.server import Server
from tests.support.visitor import log_in_as_admin

FIGURE_SCALE = 125 / 300
"""Figures are drawn for print, at 300 dots to the inch."""


def save_small(png: bytes, path: Path, scale: float = 1) -> None:
    """Save a picture with a palette, which takes a fraction of the space."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture = ImageOps.scale(picture, scale, Image.Resampling.LANCZOS)
    picture.quantize(96, Image.Quantize.FASTOCTREE).save(path, optimize=True)


@contextmanager
def dashboard(width: int, height: int) -> Iterator[tuple[Page, str]]:
    """Yield an admin's page in an empty installation, and the server's address."""
    with (
        tempfile.TemporaryDirectory() as home,
        Lab.open(Settings(home=Path(home), database_url=None, url=None)) as lab,
        Server(lab.settings, "--no-demo", workers=1) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(120_000)
        yield log_in_as_admin(page, lab, server.url), server.url

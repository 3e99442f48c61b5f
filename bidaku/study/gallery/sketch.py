"""The few things that a storyboard is drawn with."""

import io
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from random import Random
from typing import NamedTuple

from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.pictures import render_picture

_LETTER_WIDTH = 0.6
"""A generous guess, as a share of the font's size, since the reader's font is unknown."""
_THUMBNAIL_SIDE = 96
_STYLE = """
svg{--ink:#1f2328;--muted:#59636e;--card:#fff;--edge:#b4bcc6;--blue:#0072b2;--green:#00694d;
--orange:#a85400;font-family:system-ui,"Segoe UI","Noto Sans","DejaVu Sans",sans-serif}
@media(prefers-color-scheme:dark){svg{--ink:#e6e9ed;--muted:#a0a9b4;--card:#1b1f24;--edge:#59636e;
--blue:#56b4e9;--green:#5fd4b0;--orange:#f2c265}}
text{fill:var(--ink);text-anchor:middle;white-space:pre}.muted{fill:var(--muted)}
.name{font-weight:600}.exposure,.sound{fill:var(--blue)}.test{fill:var(--green)}
.screen{fill-opacity:.1}.other,.mark{fill:var(--orange)}
.button{fill:var(--card);stroke:var(--edge)}.right{stroke:var(--green);stroke-width:2}
""".replace("\n", "")


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def centred(self, width: float, height: float) -> "Box":
        x, y = self.x + (self.width - width) / 2, self.y + (self.height - height) / 2
        return Box(x, y, width, height)

    def inset(self, margin: float) -> "Box":
        return self.centred(self.width - 2 * margin, self.height - 2 * margin)

    def split(self, height: float) -> tuple["Box", "Box"]:
        """Return its top, of this height, and the rest."""
        rest = self._replace(y=self.y + height, height=self.height - height)
        return self._replace(height=height), rest

    def rows(self, count: int) -> list["Box"]:
        return [
            self._replace(y=self.y + row * self.height / count, height=self.height / count)
            for row in range(count)
        ]

    def columns(self, count: int) -> list["Box"]:
        return [
            self._replace(x=self.x + column * self.width / count, width=self.width / count)
            for column in range(count)
        ]

    @property
    def attributes(self) -> str:
        return " ".join(f'{name}="{value:.1f}"' for name, value in self._asdict().items())


class Sketch:
    def __init__(self, width: int, height: int, folder: Folder) -> None:
        self._size, self._folder = (width, height), folder
        self._parts: list[str] = []
        self._pictures: dict[str, int] = {}

    def svg(self) -> str:
        width, height = self._size
        root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        pictures = (self._symbol(name, number) for name, number in self._pictures.items())
        return "".join([root, f"<style>{_STYLE}</style>", *pictures, *self._parts, "</svg>"])

    def rectangle(self, box: Box, style: str, radius: float) -> None:
        self._parts.append(f'<rect {box.attributes} rx="{radius}" class="{style}"/>')

    def text(self, box: Box, text: str, size: float, style: str = "") -> None:
        self._line(box, escape(text), len(text), size, style)

    def spoken(self, box: Box, text: str) -> None:
        self._line(box, f'<tspan class="sound">▸ </tspan>{escape(text)}', len(text) + 1, 17, "")

    def stream(self, box: Box, words: Iterable[str]) -> None:
        """Write words with no spaces, as they are heard. Only their colours tell them apart."""
        size, lines = 16, box.rows(int(box.height // 24))
        spans, letters = list[str](), 0
        for index, word in enumerate(words):
            if (letters + len(word)) * size * _LETTER_WIDTH > box.width * 1.2:
                self._line(lines.pop(0), "".join(spans), letters, size, "")
                spans, letters = [], 0
            if not lines:
                return
            spans.append(f'<tspan class="{"other" if index % 2 else ""}">{escape(word)}</tspan>')
            letters += len(word)

    def waveform(self, box: Box, sound: str, is_long: bool) -> None:
        """Draw the sign for a sound. It is no measure of it."""
        rng, count = Random(sound), 30 if is_long else 11
        for bar in box.centred(5 * count, box.height).columns(count):
            self.rectangle(bar.centred(3, rng.uniform(0.2, 0.8) * box.height), "sound", 1.5)

    def microphone(self, box: Box) -> None:
        button = box.centred(110, box.height)
        self.rectangle(button, "button", box.height / 2)
        self._line(button, '<tspan class="mark">● </tspan>Speak', 7, 16, "")

    def picture(self, box: Box, name: str) -> None:
        number = self._pictures.setdefault(name, len(self._pictures))
        side = min(box.width, box.height)
        self._parts.append(f'<use href="#p{number}" {box.centred(side, side).attributes}/>')

    def _line(self, box: Box, markup: str, letters: int, size: float, style: str) -> None:
        size = min(size, box.width / (_LETTER_WIDTH * max(letters, 1)))
        x, y = box.x + box.width / 2, box.y + box.height / 2 + 0.35 * size
        place = f'x="{x:.1f}" y="{y:.1f}" font-size="{size:.1f}"'
        self._parts.append(f'<text {place} class="{style}">{markup}</text>')

    def _symbol(self, name: str, number: int) -> str:
        from PIL import Image

        with Image.open(io.BytesIO(render_picture(name, self._folder))) as picture:
            picture.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
            picture.save(file := io.BytesIO(), "WEBP", quality=60, alpha_quality=40)
        address = f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
        image = f'<image href="{address}" width="100" height="100"/>'
        return f'<symbol id="p{number}" viewBox="0 0 100 100">{image}</symbol>'

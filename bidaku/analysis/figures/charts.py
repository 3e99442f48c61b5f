"""A figure that can be rendered for a page or for print, and the look that all of them share."""

import io
import re
import textwrap
import threading
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

import pandas as pd

from bidaku.analysis.figures.fonts import fonts_for
from bidaku.analysis.trial_table import Sample
from bidaku.operating_system import is_device_name

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Format = Literal["svg", "png", "pdf"]
FORMATS: tuple[Format, ...] = ("svg", "png", "pdf")

INK = "#010101"
"""Black on paper. In an SVG it is found by this value, and made to follow the page's theme."""
PAGE_WIDTH = 7.2
"""Inches: both columns of a journal page."""

# Okabe & Ito's colours, but for the yellow, which is faint on white; then two of Paul Tol's.
_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK),
    *("#999933", "#AA4499"),
)
_MARKERS = "os^DvPX*<>"
_SVG_THEME = (
    b"<style>:root{color:#1f2328}@media (prefers-color-scheme:dark){:root{color:#e6e9ed}}</style>"
)
_DPI = 300
_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.alpha": 0.12,
    "grid.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "figure.labelsize": 8.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.columnspacing": 1.2,
    "lines.solid_capstyle": "round",
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.hashsalt": "bidaku",
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}
# Without dates, one figure always makes the same file.
_SAVING: dict[Format, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}, "transparent": True},
    # Run lengths suit a picture that is mostly blank, and are the quickest to find.
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},
    "pdf": {"metadata": {"CreationDate": None}},
}
# matplotlib's style is global to the process, and charts are drawn in worker threads.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Chart:
    name: str
    """Safe in a file name or a URL."""
    title: str
    caption: str
    """Plain text, which also serves as the alt text."""
    sample: Sample
    draw: Callable[["Figure"], None] = field(repr=False)
    numbers: pd.DataFrame | None = field(default=None, repr=False, compare=False)
    """What it shows, as a table."""
    corner: str = ""
    """What to say of the sample, if not its size."""
    phase: str = ""
    """The phase whose answers it shows, if it is about one."""
    gist: str = ""
    """The caption's sentences that give its numbers."""
    _pictures: dict[Format, bytes] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def labels(self) -> dict[str, str]:
        return {"name": self.name, "title": self.title, "caption": self.caption}

    def render(self, format: Format) -> bytes:
        """Return the picture. SVG follows the page's theme, and the others are on white."""
        self._render([format])
        return self._pictures[format]

    def files(self) -> dict[str, bytes]:
        """Return the picture in every format, by file name."""
        self._render(FORMATS)
        return {f"{self.name}.{format}": self._pictures[format] for format in FORMATS}

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.render("png"), {"width": round(100 * PAGE_WIDTH)}

    def _render(self, wanted: Sequence[Format]) -> None:
        if not (formats := [format for format in wanted if format not in self._pictures]):
            return
        from matplotlib import style
        from matplotlib.figure import Figure
        from matplotlib.layout_engine import ConstrainedLayoutEngine

        with _DRAWING, style.context(["default", _STYLE]):
            figure = Figure(dpi=_DPI, layout=(layout := ConstrainedLayoutEngine()))
            self.draw(figure)
            # Inside the picture, so that a copy of it cannot pass for human data.
            label = self.corner or str(self.sample)
            weight = "bold" if self.sample.simulated else "normal"
            figure.suptitle(label, x=0.99, ha="right", size=8, weight=weight)
            with fonts_for(figure):
                # Left to itself, each format would lay the figure out again.
                layout.execute(figure)
                figure.set_layout_engine(None)
                self._pictures.update({format: _saved(figure, format) for format in formats})


def _saved(figure: "Figure", format: Format) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, **_SAVING[format])
    if format != "svg":
        return file.getvalue()
    themed = file.getvalue().replace(INK.encode(), b"currentColor")
    return themed.replace(b"<defs>", b"<defs>" + _SVG_THEME, 1)


def file_stem(name: str, taken: Collection[str]) -> str:
    """Return `name` made safe in a file name or a URL, and unlike any that is `taken`."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-") or "phase"
    while stem.lower() in map(str.lower, taken) or is_device_name(stem):
        stem += f"-{len(taken) + 1}"
    return stem


class Look(NamedTuple):
    """A series' colour, and a marker that tells it apart when it is printed in grey."""

    colour: str
    marker: str


def look(index: int) -> Look:
    return Look(_COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)])


def key(style: Look, **line: Any) -> "Artist":
    """Return a legend's sample of a line."""
    from matplotlib.lines import Line2D

    return Line2D([], [], color=style.colour, marker=style.marker, markersize=4, **line)


def proportion_axis(axes: "Axes") -> None:
    axes.set_ylim(-0.03, 1.03)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0", ".25", ".50", ".75", "1"])


def category_axis(axes: "Axes", labels: Sequence[str], name: str) -> None:
    """Label the x axis, and size the figure so that the labels have room."""
    room = max(10, 84 // len(labels))
    wrapped = ["\n".join(textwrap.fill(line, room) for line in x.split("\n")) for x in labels]
    axes.set_xticks(range(len(labels)), wrapped)
    figure = cast("Figure", axes.figure)
    lines = max(label.count("\n") for label in wrapped)
    figure.set_size_inches(max(PAGE_WIDTH, 0.8 * len(labels)), 3.5 + 0.15 * lines)
    margin = 0.6 + 0.3 * max(0, 3 - len(labels))
    axes.set_xlim(-margin, len(labels) - 1 + margin)
    axes.set_xlabel(name)

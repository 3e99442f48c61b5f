"""What a trial shows, as a WebP file: the study's own pictures, or generated shapes."""

import io
from colorsys import hls_to_rgb
from math import cos, pi, sin
from random import Random
from typing import TYPE_CHECKING

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_SIDE = 1024
MAX_MEGAPIXELS = 50
_SHAPE_SIDE = 320
_GOLDEN = 0.381966
_NOTES = {"comment", "photoshop", "xmp"}
_LOOKS = {"icc_profile", "transparency"}


def render_picture(name: str, folder: Folder) -> bytes:
    """Drawn afresh, so that no script, location or other metadata reaches a participant."""
    is_shape = "." not in name
    picture = _shape(int(name.removeprefix("shape-"))) if is_shape else _decoded(name, folder)
    picture.save(file := io.BytesIO(), "WEBP", quality=90, method=2)
    return file.getvalue()


def without_notes(content: bytes) -> bytes:
    """A usable picture as it is, unless it has notes, which may say who took it and where."""
    from PIL import Image, ImageOps

    with Image.open(io.BytesIO(content)) as opened:
        if not (opened.getexif() or getattr(opened, "text", None) or _NOTES & opened.info.keys()):
            return content
        upright = ImageOps.exif_transpose(opened)
        upright.info = {name: value for name, value in upright.info.items() if name in _LOOKS}
        upright.save(file := io.BytesIO(), opened.format, quality=95, xmp=b"")
    return file.getvalue()


def _decoded(name: str, folder: Folder) -> "Image":
    from PIL import Image, ImageOps

    try:
        formats = ["PNG", "JPEG", "GIF", "WEBP"]
        with Image.open(io.BytesIO(folder.read(name)), formats=formats) as opened:
            if opened.width * opened.height > MAX_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(opened)
            if picture.mode.startswith("I"):
                # Pillow would clip 16-bit greys to white.
                picture = picture.point(lambda grey: grey / 257)
            picture = picture.convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise UserError(f"{name} has over {MAX_MEGAPIXELS} million pixels. Shrink it.") from None
    except (OSError, SyntaxError, ValueError):
        raise UserError(f"{name} cannot be decoded. Save it again as PNG or JPEG.") from None
    picture.thumbnail((LARGEST_SIDE, LARGEST_SIDE))
    return picture


def _shape(number: int) -> "Image":
    """A nameless blob. Its outline and its markings tell it apart, as well as its colour."""
    from PIL import Image, ImageDraw

    rng, side = Random(number), 2 * _SHAPE_SIDE
    lobes = 2 + number % 6
    waves = [(lobes, 0.34), (1 + rng.randrange(4), 0.2), (lobes + 3 + rng.randrange(7), 0.07)]
    phases = [rng.uniform(0, 2 * pi) for _ in waves]
    outline = []
    for angle in (2 * pi * step / 360 for step in range(360)):
        radius = 1 + sum(
            size * sin(n * angle + p) for (n, size), p in zip(waves, phases, strict=True)
        )
        outline.append(
            (side * (0.5 + 0.29 * radius * cos(angle)), side * (0.5 + 0.29 * radius * sin(angle)))
        )
    hue = number * _GOLDEN % 1
    fill, edge = (
        tuple(round(255 * c) for c in hls_to_rgb(hue, light, 0.65)) for light in (0.62, 0.25)
    )
    picture = Image.new("RGBA", (side, side), (*edge, 0))
    draw = ImageDraw.Draw(picture)
    draw.polygon(outline, fill)
    draw.line([*outline, *outline[:2]], edge, side // 60, "curve")
    for spot in range(spots := number % 5):
        angle, reach = 2 * pi * spot / spots + phases[0], 0.07 * side * (spots > 1)
        draw.circle((side / 2 + reach * cos(angle), side / 2 + reach * sin(angle)), side / 32, edge)
    return picture.resize((_SHAPE_SIDE, _SHAPE_SIDE), Image.Resampling.LANCZOS)

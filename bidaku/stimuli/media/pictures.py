"""What a trial shows, as a WebP file: the study's own pictures, or generated ones."""

import io
import re
from colorsys import hls_to_rgb
from math import cos, pi, sin
from random import Random
from typing import TYPE_CHECKING, Any

from bidaku.errors import UserError
from bidaku.notes import note
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import SHAPE_COLOURS, is_video
from bidaku.stimuli.media.glyphs import glyph
from bidaku.stimuli.media.picture_metadata import without_metadata
from bidaku.stimuli.media.videos import read_video

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_SIDE = 1024
MAX_MEGAPIXELS = 50
_SHAPE_SIDE = 320
_GOLDEN = 0.381966
_COLOURED_SHAPE = re.compile(rf"shape-(\d+)-({'|'.join(SHAPE_COLOURS)})")
_FORMATS = ["PNG", "JPEG", "GIF", "WEBP"]
_ENCODINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True, "method": 0},
}


def render_visual(name: str, folder: Folder) -> tuple[str, bytes]:
    """Return the suffix and content of a picture or a video, as participants get it."""
    return (
        read_video(name, folder)[:2] if is_video(name) else (".webp", render_picture(name, folder))
    )


def render_picture(name: str, folder: Folder) -> bytes:
    """Encode a picture afresh, so that no script, location or other metadata reaches a browser."""
    picture = _generated(name) or _decoded(name, folder)
    picture.save(file := io.BytesIO(), "WEBP", quality=90, method=2)
    return file.getvalue()


def check_visual(name: str, folder: Folder) -> None:
    """Raise what `render_visual` would for a file, more cheaply."""
    (read_video if is_video(name) else _decoded)(name, folder)


def _generated(name: str) -> "Image | None":
    if coloured := _COLOURED_SHAPE.fullmatch(name):
        return _shape(int(coloured[1]), coloured[2])
    kind, _, number = name.partition("-")
    if kind not in ("shape", "glyph") or not number.isdecimal():
        return None
    return _shape(int(number)) if kind == "shape" else glyph(int(number))


def anonymised_picture(content: bytes, name: str = "A picture") -> bytes:
    """Return a picture upright, in sRGB, and without the metadata that may say who took it.

    It is encoded again only if it would look different without that metadata.
    """
    from PIL import Image

    if (bare := without_metadata(content)) == content:
        return content
    with Image.open(io.BytesIO(content), formats=_FORMATS) as opened:
        # A phone's JPEG with a second picture inside is an MPO to Pillow.
        kind = "JPEG" if opened.format == "MPO" else str(opened.format)
        if kind == "GIF":
            return _first_frame(opened)
        picture = _as_shown(opened, name)
    if bare:
        with Image.open(io.BytesIO(bare)) as opened:
            if _look_alike(picture, _as_shown(opened, name)):
                return bare
    is_opaque = picture.getchannel("A").getextrema() == (255, 255)
    picture = picture.convert("RGB") if is_opaque else picture
    picture.info = {}
    picture.save(file := io.BytesIO(), kind, **_ENCODINGS.get(kind, {}))
    return without_metadata(file.getvalue()) or file.getvalue()


def _first_frame(gif: "Image") -> bytes:
    frame = gif.copy()
    frame.info = {name: value for name, value in gif.info.items() if name == "transparency"}
    frame.save(file := io.BytesIO(), "GIF", optimize=False)
    return file.getvalue()


def _look_alike(one: "Image", other: "Image") -> bool:
    """Compare two pictures to within one step, by which an sRGB profile can round a colour."""
    from PIL import ImageChops

    if one.size != other.size:
        return False
    beyond_rounding = ImageChops.difference(one, other).point(lambda steps: int(steps > 1))
    return beyond_rounding.getbbox(alpha_only=False) is None


def _decoded(name: str, folder: Folder) -> "Image":
    from PIL import Image

    try:
        with Image.open(io.BytesIO(folder.read(name)), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            return _as_shown(opened, name, LARGEST_SIDE)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise UserError(f"{name} has over {MAX_MEGAPIXELS} million pixels. Shrink it.") from None
    except (OSError, SyntaxError, ValueError):
        raise UserError(f"{name} cannot be decoded. Save it again as PNG or JPEG.") from None


def _as_shown(opened: "Image", name: str, largest_side: int | None = None) -> "Image":
    """Return the first frame, upright, as sRGB with alpha."""
    from PIL import ImageOps

    picture = ImageOps.exif_transpose(opened)
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit greys to white.
        picture = picture.point(lambda grey: grey / 257)
    profile = opened.info.get("icc_profile")
    if not (profile and picture.mode == "CMYK"):
        picture = picture.convert("RGBA")
    if largest_side:
        picture.thumbnail((largest_side, largest_side))
    return _in_srgb(picture, profile, name) if profile else picture


def _in_srgb(picture: "Image", profile: bytes, name: str) -> "Image":
    """Convert RGBA or CMYK. Colours that sRGB has are kept, and others go to its nearest edge."""
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        mode = "CMYK" if picture.mode == "CMYK" else "RGB"
        is_grey = source.profile.xcolor_space == "GRAY" and _is_grey(picture)
        converted = ImageCms.profileToProfile(
            picture.convert("L" if is_grey else mode),
            source,
            ImageCms.createProfile("sRGB"),
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            outputMode="RGB",
            flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except (ImageCms.PyCMSError, OSError, ValueError):
        note(
            f"{name} has a colour profile that cannot be used, so its colours are taken to be "
            "sRGB, as a browser would take them. If they matter, save it again as sRGB."
        )
        return picture.convert("RGBA")
    assert converted
    converted.putalpha(picture.getchannel("A") if picture.mode == "RGBA" else 255)
    converted.info = {}
    return converted


def _is_grey(picture: "Image") -> bool:
    return len({band.tobytes() for band in picture.split()[:3]}) == 1 and picture.mode == "RGBA"


def _shape(number: int, colour: str | None = None) -> "Image":
    """Draw a novel object, whose outline and markings tell it apart as well as its colour does."""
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
    if colour:
        fill = SHAPE_COLOURS[colour]
        # Black needs a light edge, to show its markings and to stand out on a dark page.
        edge = (170, 170, 170) if colour == "black" else tuple(round(0.4 * c) for c in fill)
    picture = Image.new("RGBA", (side, side), (*edge, 0))
    draw = ImageDraw.Draw(picture)
    draw.polygon(outline, fill)
    draw.line([*outline, *outline[:2]], edge, side // 60, "curve")
    for spot in range(spots := number % 5):
        angle, reach = 2 * pi * spot / spots + phases[0], 0.07 * side * (spots > 1)
        draw.circle((side / 2 + reach * cos(angle), side / 2 + reach * sin(angle)), side / 32, edge)
    return picture.resize((_SHAPE_SIDE, _SHAPE_SIDE), Image.Resampling.LANCZOS)

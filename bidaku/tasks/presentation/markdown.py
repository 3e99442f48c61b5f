"""Experimenters' Markdown as HTML that is safe to put in a page."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from bidaku.stimuli.items import OTHER_PICTURE_SUFFIXES, OTHER_VIDEO_SUFFIXES, is_picture, is_video

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

WORDS_PER_MINUTE = 200
_UNSPACED_WORD = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{1,2}")
"""Chinese and Japanese have no spaces. Two characters are taken for a word."""
_AWAY = re.compile(r"\w+:|//")
_COMMENT = r"<!--(?:(?!-->).)*+-->"
_CODE_OR_COMMENT = re.compile(
    # Code comes first, so that a comment which it quotes is left in it.
    r"(?P<code>(?<!`)(?P<ticks>`++)(?:(?!\n\s*\n).)+?(?<!`)(?P=ticks)(?!`))"
    rf"|^[ \t]*{_COMMENT}[ \t]*\r?$\n?|(?<!\\){_COMMENT}",
    re.DOTALL | re.MULTILINE,
)


@lru_cache(maxsize=256)
def to_html(text: str, pictures: tuple[tuple[str, str | int], ...] = ()) -> str:
    """Render a page. Only these `pictures` are shown, each from an address of ours or by its place
    among a trial's."""
    return str(_parser().render(_without_html_comments(text), {"pictures": dict(pictures)}))


def plain_text(text: str) -> str:
    """Return a page's words on one line, without its markup or pictures."""
    html = to_html(text, tuple((name, 0) for name in pictures_named(text)))
    html = re.sub(r"(?<=\w)</(h\d|li)>", ".", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def pictures_named(text: str) -> list[str]:
    """Return the study's own pictures and videos that the text shows."""
    blocks = _parser().parse(_without_html_comments(text)) if "![" in text else []
    names = (_source(x) for block in blocks for x in block.children or () if x.type == "image")
    return [name for name in dict.fromkeys(names) if _is_own_picture(name)]


def _is_own_picture(name: str) -> bool:
    """One in a format that cannot be shown counts too, so that the check refuses it."""
    is_other = name.lower().endswith(OTHER_PICTURE_SUFFIXES + OTHER_VIDEO_SUFFIXES)
    return (is_picture(name) or is_other) and not _AWAY.match(name)


def _source(image: "Token") -> str:
    return unquote(str(image.attrs["src"]))


def _image(renderer: Any, tokens: Sequence["Token"], at: int, options: Any, env: Any) -> str:
    """Any other picture stays a link, since showing it would be a request to another origin."""
    name = _source(image := tokens[at])
    label = escape(renderer.renderInlineAsText(image.children, options, env))
    if (place := env.get("pictures", {}).get(name)) is None:
        return f'!<a href="{escape(str(image.attrs["src"]))}">{label}</a>'
    source = f'data-picture="{place}"' if isinstance(place, int) else f'src="{escape(place)}"'
    if is_video(name):
        return f'<video {source} aria-label="{label}" controls playsinline></video>'
    return f'<img {source} alt="{label}">'


def without_comments(text: str) -> str:
    """Markdown that gives the same page, less `<!-- notes -->` and `[links]: that-nothing-uses`."""
    text = _without_html_comments(text)
    found: dict[str, Any] = {}
    page = _parser().render(text, found)
    definitions = [*found.get("references", {}).values(), *found.get("duplicate_refs", ())]
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
    for start, end in sorted((each["map"] for each in definitions), reverse=True):
        # In its place a blank line may be needed, to keep two paragraphs apart.
        options = (lines[:start] + blank + lines[end:] for blank in ([], ["\n"]))
        lines = next((x for x in options if _parser().render("".join(x)) == page), lines)
    return "".join(lines)


def _without_html_comments(text: str) -> str:
    if "-->" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", text)


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"html": False})
    parser.add_render_rule("image", _image)
    return parser


def reading_seconds(text: str) -> float:
    """Return how long it takes to read some Markdown or HTML."""
    spaced = _UNSPACED_WORD.sub(" word ", re.sub(r"<.*?>", " ", text))
    return 60 * len(spaced.split()) / WORDS_PER_MINUTE

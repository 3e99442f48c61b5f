"""From a user's file to bytes, and from bytes to text."""

import unicodedata
from contextlib import suppress
from pathlib import Path

from bidaku.errors import UserError

_SAVE_AS = "Save it as UTF-8 text (in Excel, “CSV UTF-8”)."
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(content: bytes) -> bool:
    return content.startswith(_WORKBOOK_SIGNATURES)


def read_bytes(path: str | Path, max_megabytes: float) -> bytes:
    try:
        require_size(Path(path).stat().st_size, path, max_megabytes)
        return Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None


def require_size(size: int, path: str | Path, max_megabytes: float) -> None:
    if size > max_megabytes * 10**6:
        raise UserError(f"{path} is over the limit of {max_megabytes} MB. Shorten it.")


def read_text(path: str | Path, max_megabytes: float) -> str:
    return decode_text(read_bytes(path, max_megabytes), path)


def decode_text(content: bytes, path: str | Path) -> str:
    """A user's text file, in NFC and with its line endings as they are."""
    if is_workbook(content):
        raise UserError(f"{path} is a workbook or an archive, not plain text. {_SAVE_AS}")
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return unicodedata.normalize("NFC", content.decode("utf-8-sig"))

    from charset_normalizer import from_bytes

    # Left to itself the library takes IPA for noise, or for a rare code page.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # Any bytes pass for Windows-1252, so its score must not beat valid UTF-8.
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise UserError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS}")
    return unicodedata.normalize("NFC", str(match))

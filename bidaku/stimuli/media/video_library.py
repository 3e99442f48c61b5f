"""PyAV, which is an extra: it takes 130 MB, and only videos and M4A recordings need it."""

import sys
from importlib.util import find_spec

from bidaku.errors import UserError


def require_av(name: str) -> None:
    """Refuse the named file unless `av` can be imported."""
    if find_spec("av") is None:
        raise UserError(
            f"{name} needs the library for videos and M4A recordings, which is not installed. "
            f"On the computer that runs bidaku, run this and try again: {sys.executable} -m pip "
            "install av"
        )

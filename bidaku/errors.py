"""The one exception that stands for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad input. The message names the place, the cause and the remedy, and is shown as it is.

    Examples
    --------
    >>> try:
    ...     bidaku.learner_named("parsre")
    ... except bidaku.UserError as error:
    ...     print("parser" in str(error))
    True
    """


@contextmanager
def prefixed(place: str) -> Iterator[None]:
    """Put the place, such as a file and line, before the message of any `UserError` within."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None

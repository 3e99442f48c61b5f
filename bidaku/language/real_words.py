"""Whether a spelling is a common word of the participants' own language."""

import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import chain, islice

from bidaku.errors import UserError

REAL_WORD_ZIPF = 2.5
"""A spelling this frequent (once in three million words) counts as a real word."""


def has_word_list(code: str) -> bool:
    import wordfreq

    return code in wordfreq.available_languages()


@cache
def scripts_of_language(code: str) -> frozenset[str]:
    """Return the scripts of the language's commonest words. Rarer ones include foreign names."""
    import wordfreq

    words = islice(chain.from_iterable(wordfreq.get_frequency_list(code)), 50)
    return scripts_of("".join(words))


def scripts_of(text: str) -> frozenset[str]:
    """Return the scripts of its letters, as their Unicode names begin: `LATIN`, `CJK`."""
    return frozenset(unicodedata.name(x, "?").split()[0] for x in text if x.isalpha())


@cache
def real_word_test(code: str) -> Callable[[str], bool]:
    """Return a test for the language with this code, such as `en`. With `none`, nothing passes."""
    if code == "none":
        return lambda _: False
    import wordfreq

    if code not in (codes := wordfreq.available_languages()):
        known = ", ".join(sorted(codes))
        raise UserError(f"there is no word list for `{code}`. Use `none`, or: {known}.")
    # The plain list needs none of the tokenisers that some languages' look-ups would.
    # Its bands are each a hundredth of a Zipf unit wide, from 9 down.
    bands = wordfreq.get_frequency_list(code)[: round(100 * (9 - REAL_WORD_ZIPF))]
    common = set(chain.from_iterable(bands))
    return lambda spelling: spelling.casefold() in common

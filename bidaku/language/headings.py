"""Recognises what a column holds from its heading."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note
from bidaku.tables import column_name

# Each in order of preference.
SOUND_HEADINGS = ("segments", "phonemes", "phones", "ipa", "transcription", "pronunciation")
WORD_HEADINGS = (
    *("form", "onset", "word", "words", "stimulus", "item", "forms", "stimuli", "items", "onsets"),
    *("nonword", "nonwords", "non-word", "nonce", "nonce_word", "pseudoword", "pseudowords"),
    *("wordform", "word_form"),
)
COUNT_HEADINGS = ("count", "counts", "frequency", "freq", "tokens")

_SOUNDS = re.compile(
    r"pron(?!oun\b|omin)|phon|transcr|klatt|arpa|sampa|(\b|_)(ipa|disc|cmu|segments)(\b|_)"
)
_SPELLING = re.compile(r"spell|orth|graphem|written|^(lemma|headword)$")
_FREQUENCY = re.compile(
    r"fre[qk]|fréq|per_?mil|occurrences|^(fpm|ipm|wpm|subtl_?wf|cob(mln)?|cnt|n|n_?tokens)$"
    r"|^(token|word|corpus|raw|total)_?counts?$|^counts?[_.]"
)
_NO_FREQUENCY = re.compile(
    r"log|lg|ln_|zipf|rank|band|class|bin|neigh|gram|bg_|phon|syl|letter|_n(_|$)|_z$|_cd"
)


def names_sounds(name: str) -> bool:
    """Return whether a heading is like `ipa`, `pron` or `phono_cmu`."""
    return _SOUNDS.search(name) is not None


def names_spelling(name: str) -> bool:
    return _SPELLING.search(name) is not None


def names_frequency(name: str) -> bool:
    """Return whether a heading is like `freq_hal`, and not a logarithm or a neighbour's count."""
    return name in COUNT_HEADINGS or bool(
        _FREQUENCY.search(name) and not _NO_FREQUENCY.search(name)
    )


def find_column(wanted: str, names: Sequence[str]) -> str | None:
    """Find a column by its name, or by its number from 1."""
    if (name := column_name(wanted)) in names:
        return name
    numbered = {str(number): each for number, each in enumerate(names, 1)}
    return numbered.get(name.removeprefix("column_"))


def require_column(wanted: str, names: Sequence[str], file: str) -> str:
    if (name := find_column(wanted, names)) is None:
        raise UserError(
            f"{file} has no column named `{wanted:.60}`. It has {listed_columns(names)}."
        )
    return name


def note_columns(file: str, used: Mapping[str, str], names: Sequence[str], more: str = "") -> None:
    """Tell the user which columns were read. `used` says what each of them gave."""
    taken = " and ".join(
        f"the {what} from {_shown(name, 'column ')}" for name, what in used.items()
    )
    left = [name for name in names if name not in used]
    note(f"{file}: read {taken}.{f' Not used: {listed_columns(left)}.' * bool(left)}{more}")


def listed_columns(names: Sequence[str]) -> str:
    return abridged(map(_shown, names), 30)


def _shown(name: str, before: str = "") -> str:
    return name.replace("_", " ") if re.fullmatch(r"column_\d+", name) else f"{before}`{name:.60}`"


class ColumnChoice(NamedTuple):
    """A column that the user could choose for a role. `NAME` or `NUMBER` stands for any."""

    role: str
    column: str = "NAME"
    option: str = "--column"

    def __str__(self) -> str:
        return f"{self.option} {self.role}={self.column}"


class ColumnError(UserError):
    """An error whose remedy is to choose a column. Its arguments are text and `ColumnChoice`s."""

    def worded(self, how_to_choose: Callable[[ColumnChoice], str]) -> str:
        """Return the message, for a page or command that has its own way of choosing."""
        return "".join(x if isinstance(x, str) else how_to_choose(x) for x in self.args)

    def __str__(self) -> str:
        return self.worded(str)

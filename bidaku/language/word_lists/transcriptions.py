"""The words of a list as segments of a feature table, by the conventions that they share."""

import re
from collections.abc import Sequence

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.marks import (
    BOUNDARY_SIGNS,
    BOUNDARY_TAG,
    MORPHEME_MARKS,
    is_ipa,
    look_alikes,
    unenclosed,
)
from bidaku.language.phones import STRESS_MARKS
from bidaku.language.segmentation import Units
from bidaku.language.word_lists.layouts import sample_of
from bidaku.language.word_lists.pronouncing import ARPABET, is_arpabet

MAX_SEGMENTS = 100
"""In one word."""
_OF_SPELLING = re.compile(r"[stcpgw]h|ck|qu|ee|oo|ea|ou|ght|^kn|^wr|mb$|(ll|ss|ff|zz)$")
_SPELT_SHARE = 0.2


def split_word(word: str, features: Features) -> Units:
    """Split a word at its spaces or, if it has none, into the table's segments."""
    bare = word if word[:1] in features.letters else unenclosed(word)
    segments = features.split_spaced(bare) if len(bare.split()) > 1 else features.split(bare)
    if not segments:
        raise UserError("a word is missing. Fill it in, or delete the row.")
    if len(segments) > MAX_SEGMENTS:
        raise UserError(
            f"“{word:.30}…” has more than {MAX_SEGMENTS} segments. Put one word on each line."
        )
    return tuple(segments)


class Transcriptions:
    """Splits the words of one list. A mark that is one of the table's symbols is always a sound."""

    def __init__(self, words: Sequence[str], features: Features) -> None:
        self._features, self._sample = features, sample_of(words)
        text, own = " ".join(words), features.letters
        has_capitals = any(each in features.rows for each in ARPABET)
        self._is_arpabet = not has_capitals and is_arpabet(self._sample)
        meant = look_alikes(text)
        stress = [mark for mark in meant if meant[mark] in STRESS_MARKS and mark not in own]
        joiners = [mark for mark in MORPHEME_MARKS if mark in text and mark not in own]
        self._edges = "".join(mark for mark in BOUNDARY_SIGNS if mark in text and mark not in own)
        self._has_tags = not self._is_arpabet and BOUNDARY_TAG.search(text[:20_000]) is not None
        self._skipped = {ord(mark): meant.get(mark) for mark in (*stress, *joiners)}

    def segments(self, word: str) -> Units:
        if self._is_arpabet:
            return self._from_arpabet(word)
        if self._has_tags:
            word = BOUNDARY_TAG.sub("#", word)
        if self._edges or self._has_tags:
            word = word.strip(f"{self._edges}{'#' * self._has_tags} ")
        return split_word(word.translate(self._skipped) if self._skipped else word, self._features)

    def _from_arpabet(self, word: str) -> Units:
        try:
            segments = tuple([ARPABET[symbol] for symbol in word.upper().split()])
        except KeyError as error:
            raise UserError(
                f"“{error.args[0]:.30}” in “{word:.60}” is no symbol of the ARPAbet. Correct it."
            ) from None
        if 0 < len(segments) <= MAX_SEGMENTS and all(map(self._features.rows.get, segments)):
            return segments
        return split_word(".".join(segments), self._features)

    def remarks(self) -> list[str]:
        """Return notes for the user on how the words were read, each to follow the file's name."""
        if self._is_arpabet:
            return ["the words are in the ARPAbet, and were turned into IPA without their stress."]
        found = []
        if marks := " ".join([*map(chr, self._skipped), *self._edges]):
            found.append(f"these were taken for marks of stress or boundaries, not sounds: {marks}")
        if spelt := self._like_spellings():
            found.append(
                f"words such as “{spelt[0]:.30}” look like spellings, but each letter was taken "
                "for a sound. If they are spellings, give a column of transcriptions."
            )
        return found

    def _like_spellings(self) -> list[str]:
        if not self._features.is_ipa or is_ipa("".join(self._sample)):
            return []
        spelt = [
            word
            for word in self._sample
            if word.isascii() and (found := _OF_SPELLING.search(word))
            if found[0] not in self._features.rows
        ]
        return spelt if len(spelt) >= _SPELT_SHARE * len(self._sample) else []

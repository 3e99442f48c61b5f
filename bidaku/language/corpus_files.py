"""Reading a corpus from a file, and writing its segmentation."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, WordEnds, ranges
from bidaku.language.corpus_format import TAGS, CorpusFormat, Form, Unit
from bidaku.language.corpus_spelling import Speller
from bidaku.language.corpus_tokens import Tokens
from bidaku.language.phones import VOWEL_LETTERS
from bidaku.tables import decode_text, read_bytes, require_size

__all__ = [
    "BUILT_IN",
    "MAX_MEGABYTES",
    "CorpusFormat",
    "Transcript",
    "corpus_bytes",
    "parse_corpus",
    "parse_transcript",
    "read_corpus",
    "read_transcript",
    "segmented_text",
]

MAX_MEGABYTES = 100
MAX_ALPHABET = 1_000_000
BUILT_IN = {"nursery": Path(__file__).with_name("corpora") / "nursery.txt"}

Format = CorpusFormat | Mapping[str, Any] | None

_NUCLEUS = re.compile(f"[{''.join(VOWEL_LETTERS)}ı]+")
_ENOUGH_TO_TELL = 200
"""Fewer tokens than this may all be short by chance."""


@dataclass(frozen=True, eq=False)
class Transcript:
    """A corpus, with what is known of how it was written."""

    corpus: Corpus
    written: Corpus
    """The same units as the file spells them, stress marks and all."""
    lines: NDArray[np.int32]
    """For each utterance, its line in the file."""
    form: Form
    unit: Unit
    joiner: str
    """What stands between the units of a word in this notation."""

    def text(self, ends: WordEnds, joiner: str | None = None) -> str:
        return segmented_text(self.written, ends, self.joiner if joiner is None else joiner)


def read_corpus(source: str | Path, settings: Format = None) -> Corpus:
    """From a path or a built-in name. It has `gold`, unless the file is in the `units` form."""
    return read_transcript(source, settings).corpus


def parse_corpus(content: bytes, name: str | Path, settings: Format = None) -> Corpus:
    return parse_transcript(content, name, settings).corpus


def read_transcript(source: str | Path, settings: Format = None) -> Transcript:
    return parse_transcript(corpus_bytes(source), source, settings)


def corpus_bytes(source: str | Path) -> bytes:
    """A file wins over a built-in corpus of the same name."""
    path = source if Path(source).is_file() else BUILT_IN.get(str(source), source)
    return read_bytes(path, MAX_MEGABYTES)


def parse_transcript(content: bytes, name: str | Path, settings: Format = None) -> Transcript:
    chosen = CorpusFormat.read({} if settings is None else settings)
    require_size(len(content), name, MAX_MEGABYTES)
    text = decode_text(content, name)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_tagged = chosen.word_separator is not None or TAGS.word in text
    form: Form = chosen.format or ("tagged" if is_tagged else "words")
    separators = chosen.separators(form)
    tokens = Tokens.of(text, str(name), separators.word)
    speller = Speller(tokens.types, chosen, separators)
    if form == "words" and chosen.format is None and _are_units(tokens, speller):
        form = "units"
    unit = chosen.unit or _usual_unit(tokens, form, separators.syllable)
    if form == "units":
        spellings = [[each.strip()] if speller.heard(each).strip() else [] for each in tokens.types]
    else:
        spellings = [speller.units(word, unit) for word in tokens.types]
    written, lines = tokens.corpus(spellings)
    if len(written.alphabet) > MAX_ALPHABET:
        raise UserError(f"{name} has over {MAX_ALPHABET:,} different units. Use smaller units.")
    if form == "units":
        written = replace(written, gold=None)
    ids: dict[str, int] = {}
    sounds = [ids.setdefault(speller.sound(each), len(ids)) for each in written.alphabet]
    units = written.units if len(ids) == len(sounds) else np.array(sounds, np.int32)[written.units]
    corpus = replace(written, units=units, alphabet=tuple(ids))
    joiner = separators.syllable if (form, unit) == ("words", "syllable") else ""
    return Transcript(corpus, written, lines, form, unit, joiner)


def segmented_text(corpus: Corpus, ends: WordEnds, joiner: str = "") -> str:
    """An utterance on each line, spaces between words, and `joiner` between a word's units."""
    pieces = [f"{unit}{after}".encode() for unit in corpus.alphabet for after in (joiner, *" \n")]
    sizes = np.fromiter(map(len, pieces), np.int64)
    chosen = 3 * corpus.units + ends
    last = corpus.offsets[1:] - 1
    chosen[last] = 3 * corpus.units[last] + 2
    places = ranges((np.cumsum(sizes) - sizes)[chosen], sizes[chosen])
    return np.frombuffer(b"".join(pieces), np.uint8)[places].tobytes().decode()


def _usual_unit(tokens: Tokens, form: Form, dot: str) -> Unit:
    # A few stray dots must not make a syllable of every other word.
    dotted = sum(dot in word for word in tokens.types) if dot and form == "words" else 0
    return "syllable" if 10 * dotted > len(tokens.types) else "phone"


def _are_units(tokens: Tokens, speller: Speller) -> bool:
    """Whether what stands between the spaces is too short to be words."""
    return all(len(speller.units(word, "phone")) <= 1 for word in tokens.types)

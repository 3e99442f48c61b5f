"""Reading a corpus from a file, and writing its segmentation."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, WordEnds, concatenated
from bidaku.language.corpus_files import conventions, sources
from bidaku.language.corpus_files.boundaries import (
    boundary_signs,
    with_usual_boundaries,
    without_tags,
)
from bidaku.language.corpus_files.spelling import UnitSplitter
from bidaku.language.corpus_files.tokens import Tokens
from bidaku.language.corpus_format import TAGS, CorpusFormat, Form, Unit
from bidaku.language.english import counted
from bidaku.language.phones import LENGTH
from bidaku.notes import note
from bidaku.tables import decode_text, is_workbook, read_bytes, require_size

MAX_MEGABYTES = 100
MAX_ALPHABET = 1_000_000
_OPENING = 20_000
BUILT_IN = {"nursery": Path(__file__).parents[1] / "corpora" / "nursery.txt"}

Format = CorpusFormat | Mapping[str, Any] | None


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
    unheard: str
    """The marks that were not taken for sounds."""

    @property
    def summary(self) -> str:
        """How the file was read, so that a user can see that it was read as meant."""
        corpus = self.corpus
        kind = "unit" if self.form == "units" else self.unit
        summary = (
            f"read as {self.form}; {counted(len(corpus), 'utterance')}, "
            f"{counted(len(corpus.units), kind)}, {len(corpus.alphabet):,} different."
        )
        long = [unit for unit in corpus.alphabet if len(unit) > 1]
        if long and (self.form, self.unit) == ("words", "phone"):
            summary += f" One phone each: {' '.join(long[:20])}{' …' * (len(long) > 20)}."
        signs = [x for x in corpus.alphabet if _is_sign(x)][:40]
        if signs:
            summary += f" Heard as sounds: “{' '.join(signs)}”."
        return summary + (f" Not heard: {' '.join(self.unheard)}" if self.unheard else "")

    def text(self, ends: WordEnds, joiner: str | None = None) -> str:
        return segmented_text(self.written, ends, self.joiner if joiner is None else joiner)


def read_corpus(source: str | Path, settings: Format = None) -> Corpus:
    """Read a corpus of transcribed speech.

    Parameters
    ----------
    source : str or Path
        A file, or the name of a built-in corpus.
    settings : dict, optional
        How the file is written, as for `bidaku segment`: `{"unit": "phone"}`.

    Returns
    -------
    Corpus
        Its utterances, with their true word ends in `gold` unless the file marks none.

    Examples
    --------
    >>> bidaku.read_corpus("nursery", {"unit": "phone"}).gold is not None
    True
    """
    return read_transcript(source, settings).corpus


def parse_corpus(content: bytes, name: str | Path, settings: Format = None) -> Corpus:
    return parse_transcript(content, name, settings).corpus


def read_transcript(source: str | Path, settings: Format = None) -> Transcript:
    return parse_transcript(corpus_bytes(source), source, settings)


def corpus_bytes(source: str | Path) -> bytes:
    """Read the file of this name, or else the built-in corpus."""
    path = source if Path(source).is_file() else BUILT_IN.get(str(source), source)
    return read_bytes(path, MAX_MEGABYTES)


def parse_transcript(content: bytes, name: str | Path, settings: Format = None) -> Transcript:
    text, chosen = _utterances(content, str(name), _checked(settings))
    return _transcript(text, str(name), chosen)


def parse_training(
    content: bytes, name: str | Path, test: Transcript, settings: Format = None
) -> Transcript:
    """Read a text to learn from, in the units of `test`. If it has tags it is read as tagged."""
    text, chosen = _utterances(content, str(name), _checked(settings))
    if test.form != "units":
        chosen = chosen.model_copy(update={"unit": test.unit})
    if _is_tagged(text, chosen) and chosen.format == "units":
        chosen = chosen.model_copy(update={"format": "tagged"})
    training = _transcript(text, str(name), chosen)
    known = set(training.corpus.alphabet)
    disputed = known & set(test.unheard) | set(test.corpus.alphabet) & set(training.unheard)
    if disputed:
        raise UserError(
            f"“{min(disputed)}” looks like a sound in only one of {name} and the text to segment. "
            "Say which marks to ignore, which may be none."
        )
    unknown = np.array([unit not in known for unit in test.corpus.alphabet])
    if unknown[test.corpus.units].mean() > 0.5:
        raise UserError(
            f"Most units of the text to segment, such as “{test.corpus.alphabet[unknown.argmax()]}”"
            f", never occur in {name}. Give that text's format, or the unit of both."
        )
    return training


def _is_sign(unit: str) -> bool:
    """Whether it looks like punctuation, or like a tag such as `<unk>` or `PAUSE`."""
    if len(unit) == 1:
        return unicodedata.category(unit)[0] in "PS"
    return unit[0] + unit[-1] in ("<>", "[]") or (len(unit) > 4 and unit.isupper())


def _checked(settings: Format) -> CorpusFormat:
    return CorpusFormat.read({} if settings is None else settings)


def _utterances(content: bytes, name: str, chosen: CorpusFormat) -> tuple[str, CorpusFormat]:
    """Return the text with only an utterance on each line, and the format in which to read it."""
    require_size(len(content), name, MAX_MEGABYTES)
    text = "" if is_workbook(content) else _text(content, name)
    is_chat = sources.is_chat(text) and bool(chosen.column or chosen.speakers or not chosen.format)
    if chosen.speakers and not is_chat:
        note(f"{name} is no CHAT transcript, so it has no speakers to choose from.")
    if is_chat:
        text = sources.chat_utterances(text, name, chosen.column, chosen.speakers)
        return text, chosen.model_copy(update={"format": chosen.format or "words"})
    # A stated format outweighs the file's name.
    if is_workbook(content) or sources.is_table(text, "" if chosen.format else name, chosen.column):
        return sources.table_utterances(content, name, chosen.column), chosen
    if chosen.column:
        note(f"{name} has no column `{chosen.column}`, so its lines were read whole.")
    is_described = chosen.format or any(each is not None for each in chosen.separators_given[:2])
    if not (is_described or _is_tagged(text[:_OPENING], chosen)):
        conventions.check_plain(text, name)
    return text, chosen


def _text(content: bytes, name: str) -> str:
    text = decode_text(content, name)
    for line_end in ("\r\n", *"\r\x85\u2028\u2029"):
        if line_end[0] in text:
            text = text.replace(line_end, "\n")
    return text


def _is_tagged(text: str, chosen: CorpusFormat) -> bool:
    if chosen.word_separator == " ":
        return bool(chosen.phone_separator)
    return chosen.word_separator is not None or TAGS.word in text


def _transcript(text: str, name: str, chosen: CorpusFormat) -> Transcript:
    if _is_tagged(text, chosen):
        if (chosen.format or "tagged") == "tagged":
            conventions.check_terminators(text, name, chosen.separators("tagged").word)
        form: Form = chosen.format or "tagged"
    else:
        written_text, (text, chosen) = text, with_usual_boundaries(text, name, chosen)
        form = chosen.format or "words"
        if form == "tagged" and text is written_text:
            conventions.check_terminators(text, name, chosen.separators(form).word)
    separators = chosen.separators(form)
    tokens = Tokens.of(text, name, separators.word)
    conventions.check_tags(tokens, separators)
    tokens = without_tags(tokens)
    signs = boundary_signs(text, chosen, tokens.types).replace(separators.word.strip() or " ", "")
    if form == "words" and chosen.format is None and chosen.phone_separator is None:
        plain = UnitSplitter(
            tokens.types, separators, (chosen.ignore or "") + signs, chosen.multigraphs
        )
        form = "units" if conventions.are_units(tokens, plain) else form
    unit = chosen.unit or conventions.usual_unit(tokens, form, separators.syllable)
    meant = conventions.ascii_marks(tokens, unit) if form == "words" else {}
    unheard = chosen.ignore
    if unheard is not None:
        meant = {mark: ipa for mark, ipa in meant.items() if ipa == LENGTH and mark not in unheard}
    elif form == "words" and not separators.phone:
        unheard = conventions.unheard_marks(tokens, unit, meant)
        separators = chosen.model_copy(update={"ignore": unheard}).separators(form)
    else:
        unheard = conventions.unheard_between_units(tokens)
    if meant:
        note(f"{name}: took " + " and ".join(f"{x} for {ipa}" for x, ipa in meant.items()) + ".")
    unheard = "".join(dict.fromkeys(unheard + signs))
    splitter = UnitSplitter(tokens.types, separators, unheard, chosen.multigraphs, meant)
    if form == "units":
        spellings = [[each.strip()] if splitter.is_heard(each) else [] for each in tokens.types]
    else:
        conventions.check_syllables(tokens, form, unit, separators.syllable)
        spellings = [splitter.units(word, unit) for word in tokens.types]
    written, lines = tokens.corpus(spellings)
    if len(written.alphabet) > MAX_ALPHABET:
        raise UserError(f"{name} has over {MAX_ALPHABET:,} different units. Use smaller units.")
    if form == "units":
        written = replace(written, gold=None)
    joiner = separators.syllable if (form, unit) == ("words", "syllable") else ""
    return Transcript(_as_heard(written, splitter), written, lines, form, unit, joiner, unheard)


def _as_heard(written: Corpus, splitter: UnitSplitter) -> Corpus:
    ids: dict[str, int] = {}
    sounds = [ids.setdefault(splitter.sound(each), len(ids)) for each in written.alphabet]
    units = written.units if len(ids) == len(sounds) else np.array(sounds, np.int32)[written.units]
    return replace(written, units=units, alphabet=tuple(ids))


def segmented_text(corpus: Corpus, ends: WordEnds, joiner: str = "") -> str:
    """Write an utterance on each line, with spaces between words and `joiner` between units."""
    pieces = [f"{unit}{after}".encode() for unit in corpus.alphabet for after in (joiner, *" \n")]
    chosen = 3 * corpus.units
    chosen += ends
    last = corpus.offsets[1:] - 1
    chosen[last] = 3 * corpus.units[last] + 2
    if max(map(len, pieces), default=0) <= 8 and "\0" not in joiner:
        # Pieces of one width are quicker to gather, and their padding is quick to remove.
        return np.array(pieces, np.bytes_).take(chosen).tobytes().translate(None, b"\0").decode()
    letters = np.frombuffer(b"".join(pieces), np.uint8)
    return concatenated(letters, np.fromiter(map(len, pieces), np.int64), chosen).tobytes().decode()

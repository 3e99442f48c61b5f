"""Which of a word list's columns holds the sounds, and which the counts."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.headings import (
    COUNT_HEADINGS,
    SOUND_HEADINGS,
    WORD_HEADINGS,
    ColumnChoice,
    ColumnError,
    listed_columns,
    names_frequency,
    names_sounds,
    names_spelling,
)
from bidaku.language.marks import is_ipa, unenclosed
from bidaku.language.word_lists.layouts import ListColumns, sample_of
from bidaku.language.word_lists.pronouncing import is_arpabet
from bidaku.language.word_lists.transcriptions import Transcriptions
from bidaku.tables import missing_values
from bidaku.tables.values import is_number

_ANOTHER_WORD = re.compile(r"foil|note|comment|gloss|translat|plural|target")
EACH_ROW_ONCE = ColumnChoice("count", "none")


def word_column(columns: ListColumns, features: Features, file: str, counted: bool) -> str:
    """Choose the column of words. A list that is not `counted` is one of test items."""
    role = "word" if counted else "test"
    if len(columns.cells) == 1 and not names_spelling(only := next(iter(columns.cells))):
        sample = sample_of(columns.cells[only])
        if all(map(is_number, sample)) and not _reads(sample, features):
            raise UserError(f"{file} has numbers but no words. Put a word on each line.")
        return only
    samples = {name: _present(sample_of(cells)) for name, cells in columns.cells.items()}
    texts = {name: sample for name, sample in samples.items() if not _are_numbers(sample)}
    if not columns.is_headed:
        return _by_content(columns, texts, features, file, role, counted)
    if usual := [name for name in SOUND_HEADINGS if name in texts]:
        return next((name for name in usual if _reads(texts[name], features)), usual[0])
    if named := [name for name in texts if names_sounds(name)]:
        candidates = named + ["onset"] * ("onset" in texts)
        # If none can be read, the first is taken, so that its unknown symbol is named.
        candidates = [x for x in candidates if _reads(texts[x], features)] or candidates[:1]
    else:
        transcribed = [x for x in texts if _is_transcription(texts[x], features)]
        words = [name for name in WORD_HEADINGS if name in texts][:1]
        if words and words[0] not in transcribed:
            candidates = words + [x for x in transcribed if not _ANOTHER_WORD.match(x)]
        else:
            candidates = words or transcribed or [x for x in texts if not names_spelling(x)]
    if len({tuple(columns.cells[name]) for name in candidates}) == 1:
        return candidates[0]
    if not candidates and (spelt := [name for name in texts if names_spelling(name)]):
        problem = f"{file} has spellings under `{spelt[0]}`, and no column of sounds."
        remedy = " Add one named `ipa`, or if the letters are the sounds, say so with "
        raise ColumnError(problem, remedy, ColumnChoice(role, spelt[0]), ".")
    names = listed_columns(candidates or list(columns.cells))
    problem = f"{file}: it is not clear which column holds the words' sounds: {names}."
    raise ColumnError(problem, " Name it `ipa`, or choose it with ", ColumnChoice(role), ".")


def _by_content(
    columns: ListColumns,
    texts: dict[str, list[str]],
    features: Features,
    file: str,
    role: str,
    counted: bool,
) -> str:
    names = list(texts) or list(columns.cells)[:1]
    if len(names) == 1:
        return names[0]
    transcribed = [name for name in names if _is_transcription(texts[name], features)]
    # A test list may have notes, but a lone row is more likely a list written sideways.
    if len(transcribed) == 1 and (len(columns.lines) > 1 or " " in texts[transcribed[0]][0]):
        return transcribed[0]
    if len(columns.lines) > 1 and not counted and transcribed[:1] in ([], names[:1]):
        return names[0]
    filled = zip(columns.lines, columns.cells[names[1]], strict=True)
    line = next(line for line, cell in filled if cell)
    raise ColumnError(
        f"{file}:{line}: this row has more than a word and its count. Put one word on each line, "
        "name the columns `word` and `count` in the first row, or choose one with ",
        ColumnChoice(role, "NUMBER"),
        ".",
    )


def count_column(columns: ListColumns, words: str, file: str) -> str | None:
    others = {name: _present(cells) for name, cells in columns.cells.items() if name != words}
    if columns.is_headed:
        if usual := next((name for name in COUNT_HEADINGS if name in others), None):
            return usual
        candidates = [x for x in others if names_frequency(x) and _are_numbers(others[x])]
    else:
        numbers = [name for name in others if _are_numbers(others[name])]
        before = [
            x for x in numbers if list(columns.cells).index(x) < [*columns.cells].index(words)
        ]
        candidates = [x for x in numbers if not (x in before and _numbers_rows(others[x]))]
        if len(candidates) == 1 and candidates[0] in before:
            problem = (
                f"{file}: the numbers in {listed_columns(candidates)} may or may not be counts."
            )
            raise _unclear_counts(problem, "NUMBER")
    if len(candidates) > 1:
        problem = (
            f"{file} has several columns that could be the counts: {listed_columns(candidates)}."
        )
        raise _unclear_counts(problem, "NAME")
    return next(iter(candidates), None)


def _unclear_counts(problem: str, how: str) -> ColumnError:
    remedy = ColumnChoice("count", how), ", or count each row once with ", EACH_ROW_ONCE
    return ColumnError(problem, " Choose with ", *remedy, ".")


def _present(cells: Sequence[str]) -> list[str]:
    missing = missing_values(cells)
    return [cell for cell in cells if cell not in missing]


def _are_numbers(cells: Sequence[str]) -> bool:
    """Return whether most cells are numbers, so that a mistake in one is reported at its line."""
    sample = sample_of(cells)
    return 2 * sum(map(is_number, sample)) >= len(sample) > 0


def _numbers_rows(cells: Sequence[str]) -> bool:
    return any(list(cells) == list(map(str, range(n, len(cells) + n))) for n in (0, 1))


def _reads(sample: Sequence[str], features: Features) -> bool:
    """Whether most of the cells are words in the table's symbols."""
    reader, count = Transcriptions(sample, features), 0
    for cell in sample:
        with suppress(UserError):
            count += bool(reader.segments(cell))
    return 2 * count > len(sample)


def _is_transcription(sample: Sequence[str], features: Features) -> bool:
    """Whether the cells show that they are no spellings."""
    spaced = [x for x in map(str.split, sample) if x[1:] and all(y in features.rows for y in x)]
    enclosed = [cell for cell in sample if unenclosed(cell) != cell]
    has_ipa = any(is_ipa(cell) or not {*"æðθŋ"}.isdisjoint(cell) for cell in sample)
    return has_ipa or 2 * max(len(spaced), len(enclosed)) > len(sample) or is_arpabet(sample)

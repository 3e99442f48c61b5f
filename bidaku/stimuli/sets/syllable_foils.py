"""Foils that are made of the words' own syllables.

Non-words and part-words are those of Saffran, Aslin & Newport (1996). Part-words that are matched
to the words in frequency follow Aslin, Saffran & Newport (1998).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, permutations
from random import Random

from bidaku.language.phones import STRESS_MARKS, without_stress
from bidaku.language.segmentation import Segmentation, Units, require_dots
from bidaku.options import Path, SettingError
from bidaku.stimuli.context import blaming
from bidaku.stimuli.dealing import refuse_dealt
from bidaku.stimuli.items import (
    Item,
    identity,
)
from bidaku.stimuli.lexicon import draw_form
from bidaku.stimuli.ordering import evenly
from bidaku.stimuli.sets.foils import Foils

FoilsByWord = Mapping[str, Sequence[str]]
MakeFoils = Callable[[list[str]], FoilsByWord]

_MOST_PAIRED = 50
_MATCH_SHARE, _MATCH_COUNT = 0.25, 3


def syllable_foils(
    settings: Foils,
    words: Sequence[str],
    lexicon: Sequence[str],
    heard: Sequence[str],
    is_real: Callable[[str], bool],
    rng: Random,
    path: Path,
) -> dict[str, list[str]]:
    """Generate different foils for each of `words`, which are some of the `lexicon`."""
    are_part_words, taken = settings.kind == "part-words", set(map(identity, lexicon))
    units_of = {word: Segmentation.parse(word).units for word in words}
    syllables = list(dict.fromkeys(each for units in units_of.values() for each in units))
    lengths = set(map(len, units_of.values()))
    counts, straddling = _syllable_runs(heard if are_part_words else (), lengths)
    if settings.heard is False:
        pairs = list(map(" ".join, permutations(words[:_MOST_PAIRED], 2)))
        straddling = {run: None for run in _syllable_runs(pairs, lengths)[1] if not counts[run]}
    with blaming(path):
        require_dots([*syllables, *(each for run in straddling for each in run)])
    speech = without_stress("".join(f".{x.replace(' ', '.')}.\n" for x in heard))

    def is_word(units: Units) -> bool:
        return identity(form := ".".join(units)) in taken or is_real(form)

    def non_word(word: Units) -> Units | None:
        def is_refused(units: Units) -> bool:
            is_heard = f".{without_stress('.'.join(units))}." in speech
            # Stressed otherwise than its word, a foil could be told by that alone.
            return is_heard or is_word(units) or _stresses(units) != _stresses(word)

        return draw_form(syllables, len(word), is_refused, rng)

    def part_word(word: Units) -> Units | None:
        free = [each for each in straddling if len(each) == len(word) and not is_word(each)]
        rng.shuffle(free)
        distance = (lambda each: abs(counts[each] - counts[word])) if settings.matched else len
        return min(free, key=distance, default=None)

    foils: dict[str, list[str]] = {word: [] for word in words}
    for word, units in [*units_of.items()] * settings.count:
        if (foil := (part_word if are_part_words else non_word)(units)) is None:
            problem = f"too few {settings.kind} as long as “{word}” are possible. Add words, or"
            if are_part_words and settings.heard is not False:
                problem = (
                    f"too few part-words as long as “{word}” are heard by everyone in earlier "
                    "phases. Put a stream or sentences before this phase, or"
                )
            raise SettingError(path, f"{problem} list the foils yourself.")
        own = counts[units]
        if settings.matched and abs(own - counts[foil]) > max(_MATCH_SHARE * own, _MATCH_COUNT):
            raise SettingError(
                (*path, "matched"),
                f"“{word}” is heard {own} times, and the nearest part-word {counts[foil]}. "
                "Make other words more frequent with `weights`, and test only the rarer ones.",
            )
        foils[word].append(".".join(foil))
        taken.add(identity(foils[word][-1]))
    return foils


def _stresses(units: Units) -> list[list[str]]:
    return [[mark for mark in STRESS_MARKS if mark in syllable] for syllable in units]


def _syllable_runs(
    heard: Sequence[str], lengths: set[int]
) -> tuple[Counter[Units], dict[Units, None]]:
    """Count each run of syllables that was heard, and list those that straddle one boundary."""
    counts: Counter[Units] = Counter()
    straddling: dict[Units, None] = {}
    for sequence in map(Segmentation.parse, heard):
        units, cuts = sequence.units, set(sequence.cuts)
        edges = {0, *cuts, len(units)}
        word_at = list(accumulate(place in cuts for place in range(len(units))))
        for length in sorted(lengths):
            runs = [units[start : start + length] for start in range(len(units) - length + 1)]
            counts.update(runs)
            for start, (first, last) in enumerate(
                zip(word_at, word_at[length - 1 :], strict=False)
            ):
                if last == first + 1 and not (start in edges and start + length in edges):
                    straddling[runs[start]] = None
    return counts, straddling


def require_synthesised(words: Sequence[Item], path: Path) -> None:
    refuse_dealt(words, ["form"], path)
    if any(word.get("sound") for word in words):
        problem = (
            "these would be synthesised, and the words recorded. List them too, or join both from "
            "recorded syllables with `voice: {recordings: FOLDER}`."
        )
        raise SettingError(path, problem)
    if not all(word.get("form") for word in words):
        raise SettingError(path, "these are made of syllables. Give every word a `form`.")


def foils_beside(
    tokens: Sequence[Item], foils: FoilsByWord, columns: Sequence[str], *, rotate: bool
) -> list[Item]:
    """Give words their foils. If these `rotate`, each round sets them against other words.

    A foil still comes as often as its own word, and meets only words of its length.
    """
    if not rotate:
        return [x | dict(zip(columns, foils[x["form"]], strict=True)) for x in tokens]
    turns: Counter[str] = Counter()
    rounds: defaultdict[tuple[int, int], list[Item]] = defaultdict(list)
    for item in sorted(tokens, key=lambda item: item["form"]):
        rounds[turns[item["form"]], item["form"].count(".")].append(item)
        turns[item["form"]] += 1
    return [
        item | dict(zip(columns, foils[others[(index + turn) % len(others)]["form"]], strict=True))
        for (turn, _), others in rounds.items()
        for index, item in enumerate(others)
    ]


def foils_inside(
    sentences: Sequence[Item], foils: FoilsByWord, columns: Sequence[str], rng: Random
) -> list[Item]:
    """Give each sentence foils in which one of its words is replaced, evenly over places."""
    made = [dict(sentence) for sentence in sentences]
    by_length: defaultdict[int, list[Item]] = defaultdict(list)
    for item in made:
        by_length[len(item["form"].split())].append(item)
    for length, items in by_length.items():
        for item, at in zip(items, evenly(range(length), len(items), rng), strict=True):
            words = item["form"].split()
            for column, foil in zip(columns, foils[words[at]], strict=True):
                item[column] = " ".join([*words[:at], foil, *words[at + 1 :]])
    return made

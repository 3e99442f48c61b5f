"""The tier that a test is about, for learners whose tier nobody has named.

It follows from the test's design, and never from anybody's answers.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import chain

from bidaku.language.features import Features
from bidaku.language.learner_input import LearnerInput
from bidaku.language.segmentation import Units
from bidaku.models.phonotactics.tiers import Tier, segments_of
from bidaku.study import Cell, draw_plan
from bidaku.study.materials.stored import materials_of
from bidaku.study.materials.tables import stimulus_context_of
from bidaku.tasks import TASKS
from bidaku.tasks.trial import Trial

Test = Sequence[tuple[Units, Hashable]]
"""One participant's test items as syllables, each with its right answer or its kind."""
UnkeyedTest = Sequence[tuple[Units, Mapping[str, str]]]
"""The same, each with its columns."""

MOST_LEVELS = 3
"""A column with more names items, and not kinds of item."""
_MOST_KINDS = 6
"""The same, where no column has so few."""
_PLANS = 4


def tier_tested(tests: Sequence[Test], features: Features, after_sentences: bool) -> str:
    """Return `consonants` or `vowels`, if they alone decide each item and the others are filler.

    Otherwise return `each`; but after running speech return `consonants`, which there stand for
    whole syllables.
    """
    found = [tier.name for tier in _tiers(features) if _decides(tier, tests)]
    return found[0] if len(found) == 1 else "consonants" if after_sentences else "each"


def by_kind(
    tests: Sequence[UnkeyedTest], trained: Sequence[Collection[Units]], features: Features
) -> list[Test]:
    """Give each new word of a test with no right answers its kind, by the columns that have few.

    A tier on which nothing is new to anybody is filler, if the other has something new. A column
    that only describes filler, such as a word's vowel in consonant harmony, is no kind of item.
    """
    pairs = list(zip(tests, trained, strict=True))
    tests = [[item for item in test if item[0] not in words] or test for test, words in pairs]
    fillers = [tier for tier in _tiers(features) if not any(_is_new(tier, *x) for x in pairs)]

    def labelled(columns: Sequence[str]) -> list[Test]:
        return [[(word, tuple(map(row.get, columns))) for word, row in test] for test in tests]

    levels: dict[str, set[str]] = {}
    for name, level in chain.from_iterable(row.items() for _, row in chain(*tests)):
        levels.setdefault(name, set()).add(level)
    counts = {name: len(each) for name, each in levels.items() if 1 < len(each) <= _MOST_KINDS}
    if len(fillers) == 1:
        counts = {x: n for x, n in counts.items() if not _decides(fillers[0], labelled([x]))}
    fewest = [name for name, count in counts.items() if count <= MOST_LEVELS]
    return labelled(fewest or list(counts))


def tier_tested_in(cell: Cell) -> str:
    materials, features = materials_of(cell, 1), stimulus_context_of(cell).features
    plans = [draw_plan(cell, materials, "tier", number).trials for number in range(_PLANS)]
    asked = [[x for x in trials if _input(x).probe] for trials in plans]
    heard = [[each for each in map(_input, trials) if not each.probe] for trials in plans]
    tests: Sequence[Test]
    if any(trial.key for trial in chain(*asked)):
        tests = [[item for x in trials if x.key for item in _keyed(x)] for trials in asked]
    else:
        rows = [[(w, x.properties) for x in xs for w in _input(x).utterances[-1:]] for xs in asked]
        tests = by_kind(rows, [{w for x in own for w in x.utterances} for own in heard], features)
    return tier_tested(tests, features, any(any(each.cuts or ()) for each in heard[0]))


def _input(trial: Trial) -> LearnerInput:
    return TASKS[trial.task].learner_input(trial)


def _keyed(trial: Trial) -> Iterator[tuple[Units, Hashable]]:
    words = _input(trial).utterances
    if TASKS[trial.task].response_kind == "category" and len(words) == len(trial.options):
        yield from zip(words, (option == trial.key for option in trial.options), strict=True)
    elif words:
        yield words[-1], trial.key


def _tiers(features: Features) -> list[Tier]:
    return [Tier("consonants", features), Tier("vowels", features)]


def _projected(tier: Tier, word: Units) -> Units:
    return tier.project(tuple(chain(*(segments_of(x, tier.features, True) for x in word))))


def _is_new(tier: Tier, test: UnkeyedTest, trained: Collection[Units]) -> bool:
    known = {_projected(tier, word) for word in trained}
    return any(_projected(tier, word) not in known for word, _ in test)


def _decides(tier: Tier, tests: Sequence[Test]) -> bool:
    """Return whether words alike on the tier have one kind, and on average come two or more."""
    on_tier = {word: _projected(tier, word) for word in {word for word, _ in chain(*tests)}}
    if len({kind for _, kind in chain(*tests)}) < 2 or 2 * len({*on_tier.values()}) > len(on_tier):
        return False
    seen = ({(on_tier[word], kind) for word, kind in test} for test in tests)
    return all(len(pairs) == len(dict(pairs)) for pairs in seen)

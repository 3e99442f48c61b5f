"""Features that mark a place in the word, or recur at its rate, against shuffled languages.

A shuffled language has the same words with the syllables' identities permuted. The statistics of
all features are standardised, and the largest is compared with the largest in each shuffle
(Westfall and Young's max-T), so that trying many features does not raise false alarms.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.phones import is_vowel
from bidaku.study.checks.findings import Remark
from bidaku.study.checks.intended import is_about_segmenting
from bidaku.study.checks.planned_runs import PlannedCell
from bidaku.study.materials.tables import stimulus_context_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SHUFFLES = 999
_ALPHA = 0.05
_FEWEST_WORDS = 4
_CUES = ("marks first syllables", "marks last syllables", "recurs at word rate")
Lexicon = tuple[str, ...]


class FeatureCue(NamedTuple):
    cue: str
    p: float
    """Of a cue as strong, in any feature, in all the variants together."""
    alone: Sequence[int]
    """The variants that would have a cue if each were the only one."""
    exact: Sequence[str]
    """Cues with no exception. In a language of four words, even those can miss significance."""


def feature_cues(groups: Sequence[PlannedCell]) -> Iterator[tuple[PlannedCell, Remark]]:
    by_language: dict[tuple[str | None, tuple[Lexicon, ...]], FeatureCue | None] = {}
    tested = []
    for group in groups:
        for per_run in group.phases:
            phase, firsts = per_run[0].phase, per_run[: len(group.variants)]
            if phase.pause_ms or phase.response_kind == "presses" or not per_run[0].teaches:
                continue
            if not is_about_segmenting(group, per_run[0]):
                continue
            lexicons = tuple(tuple(sorted(set(" ".join(s.sequences).split()))) for s in firsts)
            if (key := (group.cell.design.features, lexicons)) not in by_language and all(lexicons):
                by_language[key] = strongest_cue(lexicons, stimulus_context_of(group.cell).features)
            if strongest := by_language.get(key):
                tested.append((group, per_run[0], strongest))
    for group, planned, (cue, p, alone, exact) in tested:
        # Cells with languages of their own are further chances of a false alarm.
        p = min(p * sum(map(bool, by_language.values())), 1)
        figures = f"strongest: {cue} (p = {p:.3f})"
        if cues := exact or [cue] * (p <= _ALPHA):
            about = f"In `{planned.phase.name}`, words can be found without learning any transition"
            remedy = "Spread such sounds over the places in the word, or draw more `variants`."
            yield group, Remark("feature-cue", (*planned.path, "items"), about, remedy, cues)
        if len(group.variants) > 1:
            figures += f"; {len(alone)} of {len(group.variants)} variants have a cue of their own"
            figures += f" ({', '.join(map(str, alone))})" * bool(alone)
            figures += f", where chance gives {_ALPHA * len(group.variants):.1f}"
        about = (
            f"The words of `{planned.phase.name}` against {_SHUFFLES} shuffled languages, "
            "corrected for the number of features and languages"
        )
        yield group, Remark("features", planned.path, about, figures=figures)


def strongest_cue(lexicons: Sequence[Lexicon], features: Features) -> FeatureCue | None:
    """Return the strongest cue, or None if no feature varies or no word has two syllables."""
    import numpy as np

    words = [[word.split(".") for word in lexicon] for lexicon in lexicons]
    syllables = {syllable for each in words for word in each for syllable in word}
    traits = {syllable: _traits(syllable, features) for syllable in syllables}
    names = sorted({name for each in traits.values() for name in each})
    if not names or all(len(word) == 1 for each in words for word in each):
        return None
    rows = {syllable: [name in each for name in names] for syllable, each in traits.items()}
    rng = np.random.default_rng(0)
    pooled, alone = np.zeros((_SHUFFLES + 1, len(_CUES), len(names))), []
    for number, lexicon in enumerate(words, 1):
        own = sorted({syllable for word in lexicon for syllable in word})
        has = np.array([rows[syllable] for syllable in own], float)
        orders = np.tile(np.arange(len(own)), (_SHUFFLES + 1, 1))
        orders[1:] = rng.permuted(orders[1:], axis=1)
        first, last, cosine, sine = (
            weights[orders] @ (has - has.mean(0)) for weights in _places(lexicon, own)
        )
        scores = np.stack([first, last, np.sqrt(cosine**2 + sine**2)], axis=1)
        pooled += scores
        if len(words) > 1 and _largest(scores)[1] <= _ALPHA:
            alone.append(number)
    index, p = _largest(pooled)
    cue, name = divmod(index, len(names))
    return FeatureCue(f"{names[name]} {_CUES[cue]}", p, alone, _exact_cues(words, traits))


def _exact_cues(
    lexicons: Sequence[Sequence[Sequence[str]]], traits: Mapping[str, set[str]]
) -> list[str]:
    """Find features that all the syllables in one place have, and no others, in every variant."""
    words = [word for lexicon in lexicons for word in lexicon]
    if len(words) < _FEWEST_WORDS or min(map(len, words)) < 2:
        return []
    cues = []
    for place, name in ((0, "first"), (1, "second"), (-1, "last")):
        shared = set.intersection(*(traits[word[place]] for word in words))
        others = (s for word in words for at, s in enumerate(word) if at != place % len(word))
        if only := shared.difference(*(traits[syllable] for syllable in others)):
            cues.append(f"{min(only)} is in every {name} syllable and no other")
    return cues


def _traits(syllable: str, features: Features) -> set[str]:
    """Return the features of its first consonant and first vowel.

    One outside the table has none.
    """
    firsts: dict[str, str] = {}
    with suppress(UserError):
        for segment in features.split(syllable):
            firsts.setdefault("vowel" if is_vowel(segment) else "consonant", segment)
    return {
        f"a [{value}{name}] {kind}" if value in "+-" else f"a [{name}={value}] {kind}"
        for kind, segment in firsts.items()
        for name, value in features.rows[segment].items()
        if value != "0"
    }


def _places(lexicon: Sequence[Sequence[str]], syllables: Sequence[str]) -> "NDArray[np.float64]":
    """Return how often each syllable is first, how often last, and its phase in the word."""
    import numpy as np

    index = {syllable: number for number, syllable in enumerate(syllables)}
    weights = np.zeros((len(syllables), 4))
    for word in (word for word in lexicon if len(word) > 1):
        for at, syllable in enumerate(word):
            angle, share = 2 * np.pi * at / len(word), 1 / len(word)
            edges = (at == 0) - share, (at == len(word) - 1) - share
            weights[index[syllable]] += *edges, np.cos(angle), np.sin(angle)
    return weights.T


def _largest(scores: "NDArray[np.float64]") -> tuple[int, float]:
    """Return the place and p-value of the largest standardised score in row 0, the real one."""
    flat = scores.reshape(len(scores), -1)
    standard = (flat - flat.mean(0)) / (flat.std(0) + 1e-6)
    peaks = standard.max(1)
    return int(standard[0].argmax()), float((peaks >= peaks[0] - 1e-6).mean())

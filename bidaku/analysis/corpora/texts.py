"""A corpus under comparison, with what is known of its language."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

from bidaku.analysis.corpora.complexity import WINDOW
from bidaku.analysis.corpora.places import Places, find_places
from bidaku.analysis.corpora.roots import split_roots
from bidaku.errors import UserError, prefixed
from bidaku.language.corpus import Corpus, WordEnds
from bidaku.language.segmentation import Units
from bidaku.language.tiers import CorpusTier, find_vowels, listed_symbols, vowel_like
from bidaku.options import suggest

FULL = "full"
TIERS = (FULL, "consonants", "vowels")


@dataclass(frozen=True, eq=False, repr=False)
class Text:
    """A segmented corpus with a name, and what is known of its language, for `compare`.

    Parameters
    ----------
    name : str
        Its name in tables and figures.
    corpus : Corpus
        What `read_corpus` returned. Its words must be marked.
    vowels : str, optional
        `ipa`, `br-phono`, or the symbols. It is needed only where the alphabet leaves a doubt.
    roots : list of str, optional
        The language's consonantal roots, in the corpus's symbols.
    places : str, optional
        `arabic`, or classes of consonants: `labial: p b m; dorsal: k g`.
    synthesis : float, optional
        The verb's degree of synthesis, from a typological source.

    Examples
    --------
    >>> bidaku.Text("nursery", bidaku.read_corpus("nursery"))
    Text nursery: ... utterances, ... words, ... different units
    """

    name: str
    corpus: Corpus
    vowels: str | None = None
    roots: Sequence[str] | None = None
    places: str | None = None
    synthesis: float | None = None

    def __post_init__(self) -> None:
        with self._named():
            if self.corpus.gold is None:
                raise UserError("its words are not marked, so nothing can be scored against it.")
            if self.synthesis is not None and not isfinite(self.synthesis):
                raise UserError("its verb synthesis should be a number.")
        # Whatever was stated is checked now, and not after hours of sampling.
        _ = self.vowels and self.vowel_set, self.root_set, self.place_classes

    def __repr__(self) -> str:
        return (
            f"Text {self.name}: {len(self.corpus):,} utterances, {self.gold.sum():,} words, "
            f"{len(self.corpus.alphabet):,} different units"
        )

    @property
    def gold(self) -> WordEnds:
        assert self.corpus.gold is not None
        return self.corpus.gold

    @cached_property
    def vowel_set(self) -> frozenset[str]:
        with self._named():
            return find_vowels(self.corpus.alphabet, self.vowels)

    @property
    def consonants(self) -> frozenset[str]:
        return frozenset(self.corpus.alphabet) - self.vowel_set

    @cached_property
    def root_set(self) -> frozenset[Units]:
        if self.roots is None:
            return frozenset()
        vowels = self.vowel_set
        with self._named():
            return split_roots(self.roots, self.corpus.alphabet, vowels)

    @cached_property
    def place_classes(self) -> Places:
        if self.places is None:
            return {}
        consonants = self.consonants
        with self._named():
            return find_places(self.places, consonants)

    def tier(self, stated: str) -> CorpusTier:
        """Return the tier `full`, `consonants`, `vowels`, or `NAME=SYMBOLS` for those symbols."""
        name, is_listed, symbols = stated.partition("=")
        alphabet = self.corpus.alphabet
        if is_listed:
            kept = frozenset(listed_symbols(symbols, alphabet))
        elif name == FULL:
            kept = frozenset(alphabet)
        elif name in TIERS:
            kept = self.vowel_set if name == "vowels" else self.consonants
        else:
            raise UserError(
                f"There is no tier `{name:.40}`. {suggest(name, TIERS)} "
                "One of your own is written NAME=SYMBOLS."
            )
        with self._named(f", tier {name}"):
            return CorpusTier.of(self.corpus, kept)

    @property
    def notes(self) -> Iterator[str]:
        if "vowel_set" in vars(self):
            yield f"{self.name}: its vowels were taken to be {' '.join(sorted(self.vowel_set))}."
            if odd := " ".join(vowel_like(self.consonants)):
                yield f"{self.name}: these count as consonants, but look like vowels: {odd}."
        for place, members in self.place_classes.items():
            yield f"{self.name}: the {place} class has {' '.join(members)}."
        if self.roots and len(self.root_set) < len(self.roots):
            yield (
                f"{self.name}: {len(self.root_set):,} of the {len(self.roots):,} roots listed were "
                "used. The others are repeats, or do not have three or four consonants."
            )
        if foreign := sorted(
            root for root in self.root_set if not self.consonants.issuperset(root)
        ):
            yield (
                f"{self.name}: {len(foreign):,} of the roots, such as {'-'.join(foreign[0]):.30}, "
                "are not made of its consonants. They cannot be found, and so lower recall."
            )
        if self.gold.sum() == len(self.corpus):
            yield f"{self.name}: every utterance is one word. Check how the file was read."
        if self.gold.sum() < WINDOW:
            yield (
                f"{self.name} has fewer words than the type-token ratio's window of {WINDOW}, "
                "so its complexity is overstated."
            )

    def _named(self, part: str = "") -> AbstractContextManager[None]:
        return prefixed(f"Corpus {self.name}{part}")

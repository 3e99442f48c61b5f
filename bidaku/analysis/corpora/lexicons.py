"""The words that a segmentation proposes: its proto-lexicon."""

from collections import Counter
from collections.abc import Collection

from bidaku.language.corpus import Corpus, WordEnds, word_keys
from bidaku.language.segmentation import Units

Lexicon = Counter[Units]


def lexicon_of(corpus: Corpus, ends: WordEnds) -> Lexicon:
    units = {chr(index + 1): unit for index, unit in enumerate(corpus.alphabet)}
    counts = Counter(word_keys(corpus, ends))
    return Counter({tuple(map(units.__getitem__, key)): count for key, count in counts.items()})


def statistics(corpus: Corpus, lexicon: Lexicon) -> dict[str, float]:
    """The rows of Kastner & Adriaans' Tables 1 and 6. A word's length is a mean over tokens."""
    tokens = lexicon.total()
    return {
        "tokens": tokens,
        "types": len(lexicon),
        "words_per_utterance": tokens / len(corpus),
        "word_length": len(corpus.units) / tokens,
    }


def skeletons(lexicon: Lexicon, vowels: Collection[str], by_token: bool = False) -> Lexicon:
    """Each word's consonants, counted once for each word type that has them, or for each token."""
    found: Lexicon = Counter()
    for word, count in lexicon.items():
        found[tuple([unit for unit in word if unit not in vowels])] += count if by_token else 1
    return found

"""The built-in studies, grouped by the question that they answer."""

from functools import cache
from typing import NamedTuple

from bidaku.study.files.source import BUILT_IN
from bidaku.study.study import Study, load_study


class Entry(NamedTuple):
    name: str
    """That of the built-in study."""
    paradigm: str
    question: str
    source: str = ""
    """The paper that it follows. The study's `departures` say how closely."""


class Topic(NamedTuple):
    key: str
    label: str
    question: str
    entries: tuple[Entry, ...]


_MEYLAN, _LINZEN = "Meylan et al. (2012)", "Linzen & Gallagher (2014)"
TOPICS = (
    Topic(
        "segmentation",
        "Finding words",
        "How do listeners find the words in speech?",
        (
            Entry(
                "triplet-stream",
                "Words in a stream",
                "Do transitional probabilities alone mark where words end?",
                "Saffran, Aslin & Newport (1996)",
            ),
            Entry(
                "stress-cue",
                "Stress against statistics",
                "When stress and transitional probabilities disagree, which wins?",
                "Johnson & Jusczyk (2001)",
            ),
            Entry(
                "tier-stream",
                "Consonant and vowel frames",
                "Can words be found by their consonants alone, or by their vowels?",
                "Newport & Aslin (2004)",
            ),
            Entry(
                "tone-language",
                "A stream with tones",
                "Are a word's tones stored along with its consonants and vowels?",
                "Wang & Saffran (2014)",
            ),
            Entry(
                "frank2010",
                "Limits on segmentation",
                "How much do sentence length, exposure and the number of words matter?",
                "Frank et al. (2010)",
            ),
            Entry(
                "meylan2012-2afc",
                "Word order as a cue",
                "Are words easier to learn when each has its place in the sentence?",
                _MEYLAN,
            ),
        ),
    ),
    Topic(
        "measures",
        "Watching learning",
        "Can learning be measured without a forced choice?",
        (
            Entry(
                "demo",
                "Marking boundaries: a demo",
                "Are words found more often as they recur?",
            ),
            Entry(
                "meylan2012-click",
                "Marking boundaries",
                "How does segmentation improve from one sentence to the next?",
                _MEYLAN,
            ),
            Entry(
                "syllable-detection",
                "Catching a syllable",
                "Are syllables that can be predicted detected sooner?",
                "Batterink et al. (2015)",
            ),
            Entry(
                "chunk-recall",
                "Repeating aloud",
                "Are the stream's words recalled better than its syllables in another order?",
                "Isbilen et al. (2020)",
            ),
        ),
    ),
    Topic(
        "phonology",
        "Sound patterns",
        "Which sound patterns are learned, and how fast?",
        (
            Entry(
                "linzen2014-identity",
                "Phonotactics from a few words",
                "How much exposure does it take to learn particular pairs, and a general pattern?",
                _LINZEN,
            ),
            Entry(
                "linzen2014-control",
                "Phonotactics: the control",
                "Are identical consonants preferred when training has none?",
                _LINZEN,
            ),
            Entry(
                "vowel-harmony",
                "Vowel harmony",
                "Is an alternation extended to stems that were never heard?",
            ),
            Entry(
                "distributional-continuum",
                "Categories from a continuum",
                "Does hearing two peaks along a continuum make two sounds of it?",
                "Maye, Werker & Gerken (2002)",
            ),
        ),
    ),
    Topic(
        "grammar",
        "Grammar",
        "Which rules are picked up from sequences?",
        (
            Entry(
                "nonadjacent",
                "Non-adjacent dependencies",
                "Is it learned that the first word predicts the last, whatever comes between?",
                "Gómez (2002)",
            ),
            Entry(
                "serial-reaction",
                "Serial reaction times",
                "Do people speed up on a word that an earlier one predicts?",
                "Misyak, Christiansen & Tomblin (2010)",
            ),
            Entry(
                "finite-state-grammar",
                "An artificial grammar",
                "Does memorising strings teach the rules that made them?",
                "Reber (1967)",
            ),
            Entry(
                "visual-triplets",
                "Shapes in a stream",
                "Are statistical patterns learned by eye as well as by ear?",
                "Fiser & Aslin (2002)",
            ),
        ),
    ),
    Topic(
        "words",
        "Word learning",
        "How are new words tied to things, remembered and spelt?",
        (
            Entry(
                "cross-situational",
                "Cross-situational learning",
                "Can names be worked out when no single scene gives them away?",
                "Yu & Smith (2007)",
            ),
            Entry(
                "overnight",
                "Overnight consolidation",
                "Does a new word compete with an old one only after a night?",
                "Dumay & Gaskell (2007)",
            ),
            Entry(
                "invented-script",
                "An invented script",
                "Does first hearing a dialect hinder learning to read and spell?",
                "Williams, Panayotov & Kempe (2020)",
            ),
        ),
    ),
    Topic(
        "change",
        "Language change",
        "How do learners and speakers reshape a language?",
        (
            Entry(
                "regularization",
                "Regularization",
                "Do people match unpredictable variation, or make it regular?",
                "Hudson Kam & Newport (2005)",
            ),
            Entry(
                "word-order",
                "Biases in word order",
                "Do speakers drift towards the orders that most languages have?",
                "Culbertson, Smolensky & Legendre (2012)",
            ),
            Entry(
                "iterated-learning",
                "Iterated learning",
                "Does a language gain structure as it passes from learner to learner?",
                "Kirby, Cornish & Smith (2008)",
            ),
            Entry(
                "director-matcher",
                "A communication game",
                "What does using a language with a partner add to passing it on?",
                "Kirby et al. (2015)",
            ),
        ),
    ),
)
ENTRIES = {entry.name: entry for topic in TOPICS for entry in topic.entries}


@cache
def built_in_study(name: str) -> Study:
    """Return one of the `ENTRIES`, and never a file of that name in the working directory."""
    return load_study(BUILT_IN / f"{ENTRIES[name].name}.yaml")

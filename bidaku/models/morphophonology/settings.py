"""What a grammar may contain, what its parts cost, and how long to look for one."""

from pydantic import Field

from bidaku.options import Options


class MdlSettings(Options):
    data_weight: float = Field(10, gt=0, le=10_000)
    """What a bit spent on the words costs. 10 is the same as hearing each word ten times."""
    lexicon_weight: float = Field(1, gt=0, le=10_000)
    """What a bit of the lexicon costs."""
    rule_weight: float = Field(0.6, gt=0, le=10_000)
    """What a bit of the rules costs. At 1, as in the published simulations, sorting the stems of a
    small paradigm into classes can be cheaper than a rule."""
    word_boundary: bool = True
    """Whether rules can see the end of the word, `#`."""
    initial_boundary: bool = False
    """Whether, with `word_boundary`, they can see its start too. The published model cannot."""
    morpheme_boundary: bool = False
    """Whether rules see a `+` after each morpheme. It blocks any context that does not name it."""
    kleene_star: bool = True
    """Whether a context may have a starred bundle, which stands for any number of such sounds."""
    restricted_alphabet: bool = False
    """Whether the lexicon pays only for the segments that it uses, which favours abstract forms."""
    max_context_bundles: int = Field(2, ge=0, le=4)
    """The most bundles and boundaries that the search puts on each side of a rule's context."""
    max_inner_states: int = Field(5, ge=1, le=12)
    """The most lists of morphemes that the search puts in the lexicon."""
    max_rules: int = Field(4, ge=0, le=8)
    """The most rules that the search puts in the grammar."""
    time_limit: float = Field(60, gt=0, le=86_400)
    """Seconds after which the search stops, with the best grammar so far."""
    workers: int = Field(2, ge=1, le=64)
    """How many cores the search may use. The grammar found does not depend on it."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.language.corpus import Corpus, word_ends
from bidaku.language.scores import score, token_tally
from bidaku.language.segmentation import Segmentation

parse = Segmentation.parse


def test_footnote_1_of_meylan_et_al():
    gold = parse("in.di.an go.ril.las eat ba.na.nas")
    scores = score(parse("in.di.an go.ril.las eat.ba.na nas"), gold)
    for measure in ("precision", "recall", "f"):
        assert scores[f"boundary_{measure}"] == pytest.approx(2 / 3)
        assert scores[f"token_{measure}"] == 0.5


def test_no_cuts_leave_boundary_precision_undefined_but_f_zero():
    scores = score(parse("a.b.c"), parse("a b.c"))
    assert (scores["boundary_precision"], scores["boundary_f"], scores["token_f"]) == (None, 0, 0)


def test_other_syllables_are_refused():
    with pytest.raises(ValueError, match="not a segmentation"):
        score(parse("a b"), parse("a c"))


@st.composite
def two_segmentations(draw):
    length = draw(st.integers(1, 9))
    flags = st.lists(st.booleans(), min_size=length - 1, max_size=length - 1)
    return [
        Segmentation(("a",) * length, tuple(gap + 1 for gap, cut in enumerate(draw(flags)) if cut))
        for _ in range(2)
    ]


def spans(segmentation):
    return set(pairwise((0, *segmentation.cuts, len(segmentation.units))))


@given(st.lists(two_segmentations(), min_size=1, max_size=6))
def test_tallies_equal_counting_sets(pairs):
    proposed, gold = zip(*pairs, strict=True)
    arguments = word_ends(proposed), word_ends(gold), Corpus.of([g.units for g in gold]).offsets
    expected = [(len(spans(p) & spans(g)), len(spans(p)), len(spans(g))) for p, g in pairs]
    assert list(zip(*token_tally(*arguments), strict=True)) == expected

from random import Random

import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa as reference_kappa

from bidaku.analysis.coding.agreement import agreements, cohens_kappa
from bidaku.study.settings.coding import Code

ORDER = Code.read({"name": "order", "phase": "test", "categories": ["a", "b"]})
SAID = Code.read({"name": "transcription", "phase": "test"})


def test_kappa_is_that_of_statsmodels():
    rng, worst = Random(1), 0
    for _ in range(500):
        size, fidelity = rng.randint(2, 6), rng.random()
        firsts = rng.choices(
            range(size), [rng.random() for _ in range(size)], k=rng.randint(5, 300)
        )
        pairs = [(x, x if rng.random() < fidelity else rng.randrange(size)) for x in firsts]
        if len({value for pair in pairs for value in pair}) == 1:
            continue
        counts = np.zeros((size, size))
        np.add.at(counts, tuple(zip(*pairs, strict=True)), 1)
        with np.errstate(all="ignore"):
            wanted = reference_kappa(counts, return_results=False)
        worst = max(worst, abs(cohens_kappa(pairs) - wanted))
    assert worst < 1e-12


def test_coders_who_only_ever_gave_one_category_agree_but_have_no_kappa():
    [found] = agreements(ORDER, [{"ada": "a", "bo": "a"}] * 3)
    assert (found.answers, found.agreement, found.kappa) == (3, 1, None)


def test_every_two_coders_are_compared_on_the_answers_that_they_share():
    answers = [{"ada": "a", "bo": "a", "cy": "b"}, {"bo": "b", "ada": "a"}, {"cy": "a"}]
    found = [each[1:5] for each in agreements(ORDER, answers)]
    assert found == [("ada", "bo", 2, 0.5), ("ada", "cy", 1, 0), ("bo", "cy", 1, 0)]


def test_transcriptions_are_compared_in_segments_whatever_their_spacing():
    pairs = [("ba.di ku", "badiku"), ("tʃami", "kami"), ("xxx", "xa"), ("0", "0")]
    [found] = agreements(SAID, [{"ada": first, "bo": second} for first, second in pairs])
    assert (found.agreement, found.kappa) == (0.5, None)
    assert found.distance == pytest.approx((0 + 1 / 4 + 1 + 0) / 4)

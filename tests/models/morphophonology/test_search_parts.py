"""The search's own arithmetic, held to the objective and to slow versions of itself."""

from functools import cache
from itertools import combinations
from random import Random

import numpy as np
import pytest

from bidaku.language.features import Features
from bidaku.models.morphophonology.objective import description_length
from bidaku.models.morphophonology.search import graph
from bidaku.models.morphophonology.search.cover import Market, cheapest_cover
from bidaku.models.morphophonology.search.derivations import misfit, packed
from bidaku.models.morphophonology.search.evidence import edited, edits
from bidaku.models.morphophonology.search.expeditions import Plan, finds
from bidaku.models.morphophonology.search.restarts import has_converged
from bidaku.models.morphophonology.search.task import Task
from bidaku.models.morphophonology.search.underlying import abstracted
from bidaku.models.morphophonology.settings import MdlSettings
from tests.models.morphophonology.random_grammars import random_problem


@pytest.mark.parametrize("seed", [0, 3, 13, 15, 26, 28, 48])
def test_the_compiled_rules_and_running_totals_agree_with_the_objective(seed):
    _, words, features, settings, _ = random_problem(seed)
    task = Task(words, features, settings)

    def exact(paths, rules):
        grammar = graph.grammar(task, paths, rules)
        return description_length(grammar, words, features, settings).total

    found = [*finds(task, Plan(seed, None, is_rough=False))]
    assert found[-1].analysis.is_parsed.all()
    for find in (each for each in found if each.analysis.is_parsed.all()):
        chain = graph.chain_paths(task, find.analysis)
        assert task.total(find.analysis) == pytest.approx(exact(chain, find.analysis.rules))
        # A rewired graph may offer a word a cheaper derivation than the one it came with.
        assert find.total >= exact(find.paths, find.analysis.rules) - 1e-6


def test_distances_and_edits_are_the_shortest():
    task, rng = Task(*random_problem(0)[1:4]), Random(0)

    @cache
    def plain(one, other, is_weighted):
        if not (one and other):
            return len(one + other)
        price = task.desk.edits[one[0], other[0]] if is_weighted else one[0] != other[0]
        gaps = plain(one[1:], other, is_weighted), plain(one, other[1:], is_weighted)
        return min(price + plain(one[1:], other[1:], is_weighted), 1 + min(gaps))

    no_rules, prices, unkept = task.inventory.tables(()), np.ones((1, 2)), np.empty((1, 0), "u1")
    for _ in range(300):
        one, other = (bytes(rng.choices(range(4, 8), k=rng.randint(0, 6))) for _ in range(2))
        pair = packed([one]), packed([other])
        assert misfit(task.desk, no_rules, *pair, prices, np.inf, 0, unkept) == plain(
            one, other, True
        )
        assert len(edits(one, other)) == plain(one, other, False)
        assert edited(one, edits(one, other)) == other


@pytest.mark.parametrize("seed", range(10))
def test_no_add_drop_or_swap_improves_a_cover(seed):
    rng = np.random.default_rng(seed)
    prices = np.where(rng.random((8, 12)) < 0.4, rng.random((8, 12)) * 5, np.inf)
    owner, word = np.nonzero(prices < np.inf)
    spelling, crowding, unclaimed = rng.random(8) * 6, np.arange(10) * 2.0, np.full(12, 8.0)
    starts = np.searchsorted(owner, range(9))
    market = Market(starts, word.copy(), prices[owner, word], spelling, crowding, unclaimed)

    def cost(chosen):
        words = np.vstack([unclaimed, prices[[*chosen]]]).min(axis=0)
        return words.sum() + spelling[[*chosen]].sum() + crowding[len(chosen)]

    found = set(np.flatnonzero(cheapest_cover(market, established=2).is_chosen))
    subsets = (set(each) for size in range(1, 9) for each in combinations(range(8), size))
    near = [each for each in subsets if len(each - found) <= 1 and len(found - each) <= 1]
    assert cost(found) == pytest.approx(min(map(cost, near)))


@pytest.mark.parametrize(
    ("words", "if_all_agree", "if_none_does"), [(5, 5, 30), (25, 10, 100), (5000, 20, 400)]
)
def test_a_short_list_is_given_up_sooner_than_a_long_one(words, if_all_agree, if_none_does):
    assert min(n for n in range(999) if has_converged(words, n, n)) == if_all_agree
    assert min(n for n in range(999) if has_converged(words, n, 0)) == if_none_does


def test_a_series_of_allophones_can_leave_the_lexicon_while_vowels_keep_the_same_contrast():
    having = {"syll": "ie", "cont": "sʃie", "high": "čʃi"}
    features = Features({s: {f: "-+"[s in having[f]] for f in having} for s in "tčsʃie"})
    words = [tuple(word) for word in ("te", "či", "se", "ʃi")]
    task, rng = Task(words, features, MdlSettings(restricted_alphabet=True)), Random(0)
    lexicons = (abstracted(task, task.word_list(), rng).slots[0] for _ in range(300))
    alphabets = [{task.inventory.names[s] for s in b"".join(each)} for each in lexicons]
    assert set("tsie") in alphabets

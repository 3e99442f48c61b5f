from collections import Counter

import numpy as np
import pytest
from scipy.special import gammaln

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Segmentation
from bidaku.models import learner_named
from bidaku.models.random_stream import new_stream
from bidaku.models.segmentation.adaptor import AdaptorGrammarSettings, sampling
from bidaku.models.segmentation.adaptor.cache import TABLES, new_cache
from bidaku.models.segmentation.adaptor.hyperparameters import (
    SCALE,
    SHAPE,
    resample_hyperparameters,
)
from bidaku.models.segmentation.adaptor.sampling import Run
from tests.models.segmentation.exact_posteriors import adaptor_posterior, distance

FIXED = {"discount": 0.3, "concentration": 0.8, "sample_hyperparameters": False}


@pytest.mark.parametrize(
    ("grammar", "text", "block", "sweeps"),
    [
        ("words", "aaaaa", 40, 40_000),
        ("words", "abab ab", 40, 8000),
        ("words", "ababab", 3, 40_000),
        ("collocations", "aaa", 40, 40_000),
        ("collocations", "ab ab a", 40, 10_000),
        ("collocations", "abab", 3, 20_000),
    ],
)
def test_the_sampler_visits_the_exact_posterior_over_pieces_and_tables(
    grammar, text, block, sweeps
):
    utterances = [tuple(each) for each in text.split()]
    settings = AdaptorGrammarSettings(**FIXED, grammar=grammar, block=block)
    run, seen = Run.start(Corpus.of(utterances), settings, np.random.default_rng(0)), Counter()
    for _ in range(sweeps):
        run.sweep()
        ends = (tuple(run.ends(level).tolist()) for level in ("collocations", "words"))
        tables = (int(x.totals[TABLES]) for x in (run.grammar.collocations, run.grammar.words))
        seen[*ends, *tables] += 1
    assert distance(adaptor_posterior(utterances, settings), seen.items()) < 0.03


def test_the_answer_is_each_utterances_most_probable_segmentation():
    utterances = [tuple(each) for each in ["abab", "ab", "abc"]]
    settings = AdaptorGrammarSettings(**FIXED, grammar="words", samples=200, sweeps=400, runs=8)
    corpus, exact = Corpus.of(utterances), list(adaptor_posterior(utterances, settings))
    found = learner_named("adaptor-grammar").learn(corpus, settings).ends.tolist()
    for start, stop in [(0, 4), (4, 6), (6, 9)]:
        marginal = Counter()
        for (ends, *_), mass in exact:
            marginal[ends[start:stop]] += mass
        assert tuple(found[start:stop]) == marginal.most_common(1)[0][0]


def test_tidying_keeps_every_table_with_its_string_size_and_label():
    corpus = Corpus.of_segmented(map(Segmentation.parse, ["a.b c", "c a.b", "a.b a.b c"] * 20))
    run = Run.start(corpus, AdaptorGrammarSettings(concentration=5), np.random.default_rng(0))

    def seating():
        cache, starts = run.grammar.collocations, np.flatnonzero(np.roll(run.analysis.ends, 1))
        seats = run.analysis.seats[starts]
        listed = Counter()
        for key, table in zip(cache.strings.keys, cache.lists.first, strict=True):
            while table:
                listed[key, cache.lists.size[table], run.grammar.label[table]] += 1
                table = cache.lists.following[table]
        return listed, cache.lists.size[seats].tolist(), run.grammar.label[seats].tolist()

    for _ in range(3):
        run.sweep()
        before = seating()
        run.tidy()
        assert seating() == before


def test_hyperparameters_are_drawn_from_their_posterior():
    sizes = np.array([30, 12, 9, 4, 4, 2, 2, 1, 1, 1, 1, 1])
    cache, stream = new_cache(20, 0.1, 1000.0), new_stream(np.random.default_rng(0))
    cache.lists.size[1:13], cache.totals[:] = sizes, (sizes.sum(), len(sizes))
    draws = []
    for _ in range(20_000):
        resample_hyperparameters(cache, stream)
        draws.append((cache.parameters[0], np.log(cache.parameters[1])))

    a, log_b = np.meshgrid(np.linspace(0.001, 0.999, 400), np.linspace(np.log(1e-6), 6, 800))
    b = np.exp(log_b)
    density = SHAPE * log_b - b / SCALE + gammaln(b + 1) - gammaln(b + sizes.sum())
    density += sum(np.log(b + k * a) for k in range(1, len(sizes)))
    density += sum(gammaln(size - a) - gammaln(1 - a) for size in sizes)
    weights = np.exp(density - density.max())
    found = np.mean(draws, axis=0)
    assert found[0] == pytest.approx(np.average(a, weights=weights), abs=0.015)
    assert found[1] == pytest.approx(np.average(log_b, weights=weights), abs=0.5)


@pytest.mark.parametrize("grammar", ["words", "collocations"])
def test_sweeping_in_parts_changes_nothing(grammar, monkeypatch):
    rng = np.random.default_rng(0)
    corpus = Corpus.of([tuple(rng.choice(list("abc"), rng.integers(1, 60))) for _ in range(40)])
    settings = {"grammar": grammar, "sweeps": 20, "runs": 1}
    whole = learner_named("adaptor-grammar").learn(corpus, settings).ends
    monkeypatch.setattr(sampling, "_PART", 25)
    np.testing.assert_equal(learner_named("adaptor-grammar").learn(corpus, settings).ends, whole)

from collections import Counter

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.models import learner_named
from bidaku.models.progress import watching
from bidaku.models.random_stream import new_stream
from bidaku.models.segmentation.gibbs import (
    BigramGibbsSettings,
    UnigramGibbsSettings,
    bigram,
    unigram,
)
from bidaku.models.segmentation.gibbs.annealing import stages, temperature_at
from bidaku.models.segmentation.gibbs.sampler import new_chain, swept
from tests.models.segmentation.exact_posteriors import bigram_posterior, distance, unigram_posterior

# Low concentrations make a count that changes between neighbouring words matter most.
SHARP = {"alpha0": 1.5, "p_word_end": 0.6}
SHARP_BIGRAM = SHARP | {"alpha1": 0.7, "p_utterance_end": 0.3}
TEXTS = ["aaaaa", "abab ab", "aa aba b", "abcabc"]


def visits(sampler, utterances, settings, beta=1.0, samples=10_000):
    rng = np.random.default_rng(0)
    chain = new_chain(Corpus.of(utterances), sampler.model_of(settings), settings.alphabet, rng)
    temperature, stream, seen = temperature_at(beta), new_stream(rng), Counter()
    each = 5 * len(utterances)
    for sample in range(samples):
        if sample % 100 == 0:
            chain = swept(chain, sampler.visit, temperature, 1, stream)
        assert sampler.visit(chain, temperature, 0, each, stream) == each
        seen[tuple(chain.ends.tolist()), int(chain.seating.all_tables[0])] += 1
    return seen.items()


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("beta", [1.0, 0.3])
def test_the_unigram_sampler_visits_the_exact_posterior_raised_to_beta(text, beta):
    utterances = [tuple(each) for each in text.split()]
    settings = UnigramGibbsSettings(**SHARP, alphabet=3)
    exact = [(x, mass**beta) for x, mass in unigram_posterior(utterances, settings, 3)]
    assert distance(exact, visits(unigram, utterances, settings, beta)) < 0.02


@pytest.mark.parametrize("text", TEXTS)
def test_the_bigram_sampler_visits_the_exact_posterior_over_words_and_tables(text):
    utterances = [tuple(each) for each in text.split()]
    settings = BigramGibbsSettings(**SHARP_BIGRAM, alphabet=3)
    exact = bigram_posterior(utterances, settings, 3)
    assert distance(exact, visits(bigram, utterances, settings, samples=25_000)) < 0.02


@pytest.mark.parametrize(
    ("sampler", "settings", "posterior"),
    [
        (unigram, UnigramGibbsSettings, unigram_posterior),
        (bigram, BigramGibbsSettings, bigram_posterior),
    ],
)
def test_words_too_improbable_for_the_fast_arithmetic_are_weighed_exactly(
    sampler, settings, posterior
):
    utterances, chosen = [tuple("abcdefghijk")], settings(p_word_end=0.05, alphabet=10**6)
    exact = posterior(utterances, chosen, 10**6)
    assert distance(exact, visits(sampler, utterances, chosen, samples=20_000)) < 0.03


@pytest.mark.parametrize("sweeps", [1, 7, 10, 25, 20_000])
def test_annealing_uses_every_sweep_and_ends_at_the_posterior(sweeps):
    schedule = [
        (1 / temperature.exponent, count) for temperature, count in stages(sweeps, anneal=True)
    ]
    assert [beta for beta, _ in schedule] == pytest.approx(np.arange(1, 11) / 10)
    assert sum(count for _, count in schedule) == sweeps
    assert schedule[-1][1] > 0


@pytest.mark.parametrize("name", ["unigram-gibbs", "bigram-gibbs"])
def test_counts_are_those_of_the_segmentation_after_many_compactions(name):
    rng, sampler = np.random.default_rng(0), {"u": unigram, "b": bigram}[name[0]]
    corpus = Corpus.of([tuple(map(str, rng.integers(30, size=12))) for _ in range(300)])
    model = sampler.model_of(learner_named(name).settings())
    chain = swept(
        new_chain(corpus, model, None, rng), sampler.visit, temperature_at(0.1), 50, new_stream(rng)
    )
    words = Counter(w for i in range(300) for w in corpus.segmentation(i, chain.ends).words)
    counts = (chain.seating.followers if model.prior.bigram else chain.seating.tables)[2:]
    assert sorted(counts[counts != 0]) == sorted(words.values())
    assert chain.seating.tables.sum() == chain.seating.all_tables[0]


@pytest.mark.parametrize("settings", [{"alphabet": 2}, {"alphabet": 10**6, "longest_word": 50}])
def test_a_probe_that_cannot_be_judged_is_refused_before_any_sweep(settings):
    corpus, sweeps = Corpus.of([tuple("abab"), tuple("c" * 50)], [False, True]), []
    with watching(lambda done, _: sweeps.append(done)), pytest.raises(UserError):
        learner_named("unigram-gibbs").learn(corpus, settings)
    assert not sweeps


@pytest.mark.parametrize("name", ["unigram-gibbs", "bigram-gibbs"])
def test_units_that_only_probes_have_change_nothing_in_training(name):
    training = Corpus.of([tuple("abcabbca"), tuple("cabba")] * 10)
    tested = training.tested_on(Corpus.of([tuple("defghijklmnopqrstuvwxyz")]))
    alone, beside = (learner_named(name).learn(x, {"sweeps": 3}).ends for x in (training, tested))
    assert alone.tolist() == beside[: len(alone)].tolist()

from itertools import accumulate, pairwise

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.scores import token_tally
from bidaku.language.segmentation import Segmentation
from bidaku.models import learner_named
from bidaku.models.random_stream import new_stream
from bidaku.models.segmentation.bayesian import restaurants
from bidaku.models.segmentation.bayesian.word_model import keyed_corpus, new_utterance_chart
from bidaku.models.segmentation.particle_filter import ParticleFilterSettings
from bidaku.models.segmentation.particle_filter.kernel import _parameters, run_filter
from bidaku.models.segmentation.particle_filter.population import new_population
from bidaku.models.segmentation.particle_filter.rejuvenation import rejuvenated
from tests.models.languages import corpus_of, familiarities, lexicon, sentences, token_f
from tests.models.segmentation.exact_posteriors import (
    bigram_posterior,
    distance,
    divisions,
    seatings,
    unigram_posterior,
)
from tests.models.segmentation.plain_particle_filter import BOUNDARY, Particle, plain_filter

FILTER = learner_named("particle-filter")
# Low concentrations make a count that changes within an utterance matter most.
SHARP = {"alpha0": 1.5, "alpha1": 0.7, "p_word_end": 0.6, "p_utterance_end": 0.3}


def exact_posterior(utterances, settings):
    """Every (state, cuts of the last utterance, probability), given all the utterances."""
    worlds, heard = [(Particle(settings), (), 1.0)], set()
    for units in utterances:
        heard.update(units)
        alphabet = settings.alphabet or len(heard)
        worlds = [
            (after, cuts, joint)
            for state, _, mass in worlds
            for cuts, words in divisions(units, settings.longest_word)
            for after, joint in seatings(
                state, mass, list(pairwise([BOUNDARY, *words, BOUNDARY])), alphabet
            )
        ]
    total = sum(mass for *_, mass in worlds)
    return [(state, cuts, mass / total) for state, cuts, mass in worlds]


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("aaaaa", {"alphabet": 3}),
        ("ababab", {}),
        ("abab aba", {"resample_below": 0}),
        ("aa abab cab", {"resample_below": 1}),
        ("ab abab ba", {"resample_below": 1, "resampling": "multinomial", "alphabet": 5}),
        ("abc abcab", {"longest_word": 2}),
        ("aba abab", {"alpha0": 12, "alpha1": 24}),
    ],
)
def test_particles_match_the_exact_posterior_over_tokens_and_tables(text, changes):
    utterances = [tuple(utterance) for utterance in text.split()]
    settings = ParticleFilterSettings(**SHARP | changes, particles=2000)
    exact = [
        ((state.all_tables, *sorted(state.followers.values(), reverse=True)), mass)
        for state, _, mass in exact_posterior(utterances, settings)
    ]
    found = []
    for seed in range(25):
        _, population = run_filter(Corpus.of(utterances), settings, np.random.default_rng(seed))
        counts = population.seatings.followers[:, : population.ids.words.size[0]]
        rows = np.hstack([population.seatings.all_tables, -np.sort(-counts)]).tolist()
        outcomes = (tuple(filter(None, row)) for row in rows)
        found += zip(outcomes, population.weights.tolist(), strict=True)
    assert distance(exact, found) < 0.025


each_model = pytest.mark.parametrize(
    ("model", "posterior"), [("unigram", unigram_posterior), ("bigram", bigram_posterior)]
)
HEARD = [tuple("aaa"), tuple("aab"), tuple("ab")]


def distance_from(posterior, settings, populations):
    found = [
        (tuple(history), weight)
        for each in populations
        for history, weight in zip(each.histories.tolist(), each.weights.tolist(), strict=True)
    ]
    return distance([(ends, mass) for (ends, _), mass in posterior(HEARD, settings, 3)], found)


@each_model
@pytest.mark.parametrize(
    "changes",
    [
        {"particles": 2000, "resample_below": 0, "rejuvenation": 1},
        {"particles": 500, "resample_below": 1, "rejuvenation": 3},
    ],
)
def test_the_particles_histories_match_the_exact_posterior(model, posterior, changes):
    settings = ParticleFilterSettings(**SHARP, **changes, model=model, alphabet=3)
    runs = (run_filter(Corpus.of(HEARD), settings, np.random.default_rng(x)) for x in range(30))
    assert distance_from(posterior, settings, (population for _, population in runs)) < 0.025


@each_model
def test_rejuvenation_alone_brings_one_particle_to_the_exact_posterior(model, posterior):
    settings = ParticleFilterSettings(**SHARP, particles=1, rejuvenation=1, model=model, alphabet=3)
    corpus, rng = Corpus.of(HEARD), np.random.default_rng(0)
    _, population = run_filter(corpus, settings, rng)
    words, keyed, stream = _parameters(settings, 3).model, keyed_corpus(corpus, 3), new_stream(rng)
    chart = new_utterance_chart(keyed, words, 3, 3)
    chain = (rejuvenated(population, words, chart, keyed, 3, 150, stream) for _ in range(10_000))
    assert distance_from(posterior, settings, chain) < 0.025


def test_rejuvenation_helps_one_particle():
    languages = [sentences(lexicon(seed), 60, seed) for seed in range(20)]
    plain, moved = (
        np.mean([token_f(FILTER, gold, {"particles": 1, "rejuvenation": n}) for gold in languages])
        for n in (0, 30)
    )
    assert moved > plain + 0.05


def test_each_utterance_is_reported_from_its_posterior_at_the_time():
    utterances = [tuple("abab"), tuple("aab"), tuple("abb")]
    settings = ParticleFilterSettings(**SHARP, particles=100)
    corpus = Corpus.of(utterances)
    runs = [FILTER.read(corpus, settings, seed).ends for seed in range(3000)]
    for index in range(len(utterances)):
        exact = [each[1:] for each in exact_posterior(utterances[: index + 1], settings)]
        assert distance(exact, [(corpus.segmentation(index, e).cuts, 1) for e in runs]) < 0.035


def test_one_particle_behaves_as_the_plain_filter_does():
    utterances = [tuple("abab"), tuple("abcab")]
    settings = ParticleFilterSettings(**SHARP, particles=1)
    corpus, seeds = Corpus.of(utterances), range(4000)
    ours = [corpus.segmentation(1, FILTER.read(corpus, settings, seed).ends).cuts for seed in seeds]
    plain = [plain_filter(utterances, settings, seed)[1] for seed in seeds]
    plain_cuts = [(tuple(accumulate(map(len, words[:-1]))), 1) for words in plain]
    assert distance([(cuts, 1) for cuts in ours], plain_cuts) < 0.04


def test_familiarity_is_the_exact_posterior_odds_of_the_lexicon_against_the_prior():
    training, probes = [tuple("abab"), tuple("abc")], [tuple("ab"), tuple("c"), tuple("ca")]
    settings = ParticleFilterSettings(**SHARP, particles=10_000)
    worlds = exact_posterior(training, settings)
    odds = np.array(
        [
            sum(mass * state.p1(word, 3) for state, _, mass in worlds)
            / Particle(settings).p1(word, 3)
            for word in probes
        ]
    )
    found = familiarities(FILTER, training, probes, settings)
    assert found == pytest.approx(odds / (1 + odds), abs=0.01)


def test_the_heaviest_particle_is_reported_on_request():
    corpus = Corpus.of([tuple("aaaaaa")])
    settings = ParticleFilterSettings(**SHARP, alphabet=3, resample_below=0, report="heaviest")
    for seed in range(20):
        reading, population = run_filter(corpus, settings, np.random.default_rng(seed))
        tokens = population.seatings.followers[population.weights.argmax()].sum() - 1
        assert reading.ends.sum() == tokens


def test_more_particles_segment_better():
    languages = [sentences(lexicon(seed), 60, seed) for seed in range(20)]
    one, many = (
        np.mean([token_f(FILTER, gold, {"particles": particles}) for gold in languages])
        for particles in (1, 32)
    )
    assert many > one + 0.05


def test_a_very_long_utterance_is_segmented_nearly_as_well_as_short_ones():
    training = sentences(lexicon(0), 150, 0)
    stream = Segmentation.parse(" ".join(map(str, sentences(lexicon(0), 850, 1))))
    corpus = Corpus.of_segmented([*training, stream])
    ends = FILTER.learn(corpus, {"particles": 32}).ends
    scores = token_tally(ends, corpus.gold, corpus.offsets).f
    assert len(stream.units) > 10_000
    # Only the short ones are given the boundaries between sentences.
    assert scores[-1] > scores[50:-1].mean() - 0.1 > 0.4


@pytest.mark.parametrize("alpha", [1e-6, 1e9])
@pytest.mark.parametrize("p_end", [0.001, 0.999])
def test_weights_stay_finite_at_the_ends_of_every_range(alpha, p_end):
    rng = np.random.default_rng(0)
    utterances = [tuple(map(str, rng.integers(20, size=size))) for size in [27, 1, 300, 27] * 5]
    settings = ParticleFilterSettings(
        alpha0=alpha,
        alpha1=alpha,
        p_word_end=p_end,
        p_utterance_end=p_end,
        alphabet=1_000_000,
        longest_word=27,
        resample_below=0,
    )
    reading, population = run_filter(
        Corpus.of(utterances * 3, [False] * 40 + [True] * 20), settings, rng
    )
    assert np.isfinite(population.log_weights).all()
    assert np.isfinite(reading.familiarity[40:]).all()


def test_no_word_is_longer_than_the_longest_allowed():
    corpus = corpus_of(sentences(lexicon(0), 20, 0))
    ends = FILTER.read(corpus, {"longest_word": 3}).ends
    assert np.diff(np.flatnonzero(ends), prepend=-1).max() == 3


def test_counts_survive_the_growth_of_their_tables():
    rng = np.random.default_rng(0)
    corpus = Corpus.of([tuple(map(str, rng.integers(500, size=8))) for _ in range(1000)])
    _, population = run_filter(corpus, ParticleFilterSettings(particles=4), rng)
    assert population.ids.words.size[0] > len(new_population(4, 0, 0).ids.words.keys)
    tables, all_tables, followers, bigrams, _ = population.seatings
    assert (tables.sum(axis=1) == all_tables[:, 0]).all()
    contexts = population.ids.bigrams.keys >> 32
    for particle in range(4):
        by_context = np.bincount(contexts, bigrams[particle], followers.shape[1])
        assert (by_context == followers[particle]).all()
        assert followers[particle, restaurants.BOUNDARY] == len(corpus)


@pytest.mark.parametrize(
    ("units", "settings", "remedy"),
    [
        (100, {"longest_word": 100, "alphabet": 10_000}, "Lower it to 58 or less"),
        (10_000, {"longest_word": 100}, "divide the utterance"),
        (1000, {"particles": 10_000}, "Lower `particles`"),
        (10, {"alphabet": 1}, "the input has 2 different units"),
        (10, {"particles": 0}, "particles"),
    ],
)
def test_limits_are_refused_with_a_remedy(units, settings, remedy):
    with pytest.raises(UserError, match=remedy):
        FILTER.learn(Corpus.of([("a", "b") * (units // 2)]), settings)

"""Learners that need pauses, on speech that has none."""

import numpy as np
import pytest

from bidaku.language.corpus import Corpus
from bidaku.models import learner_named
from bidaku.models.progress import warn_once
from bidaku.models.streams import with_pauses
from tests.models.languages import familiarities

FILTER = learner_named("particle-filter")
WORDS, PART_WORDS = ["abc", "def", "ghi", "jkl"], ["cde", "fgh", "ijk", "lab"]
ITEMS = [*map(tuple, WORDS + PART_WORDS)]
STREAM = tuple("".join(np.random.default_rng(0).choice(WORDS, 400)))


@pytest.fixture
def warnings(caplog):
    warn_once.cache_clear()
    return lambda: [each for each in caplog.messages if "unbroken stream" in each]


def test_as_a_participant_the_particle_filter_finds_the_words_of_a_stream(warnings):
    found = np.mean([familiarities(FILTER, [STREAM], ITEMS, seed=x) for x in range(10)], axis=0)
    assert found[:4].mean() > found[4:].mean() + 0.3
    assert not warnings()


@pytest.mark.parametrize("limits", [{}, {"attention": 0.5}], ids=str)
def test_neither_probes_nor_later_streams_change_how_one_is_heard(limits):
    alone = FILTER.read(Corpus.of([STREAM, ITEMS[0]], [False, True]), limits)
    utterances = [STREAM[:150], STREAM, ITEMS[0], STREAM]
    among = FILTER.read(Corpus.of(utterances, [True, False, True, False]), limits)
    assert among.ends[150:][: len(alone.ends)].tolist() == alone.ends.tolist()
    assert among.familiarity[2] == alone.familiarity[1]
    assert np.isnan(among.familiarity).tolist() == [False, True, False, True]


def test_sentences_beside_a_stream_are_left_whole():
    corpus = Corpus.of([STREAM[:100]] * 5 + [STREAM * 20])
    paused = with_pauses(corpus, np.random.default_rng(0))
    assert paused.offsets[:6].tolist() == corpus.offsets[:6].tolist()
    assert paused.lengths[5:].mean() == pytest.approx(50, abs=7)


@pytest.mark.parametrize("name", ["particle-filter", "puddle"])
def test_whoever_trains_one_on_a_lone_stream_is_told_once(name, warnings):
    learner_named(name).train([STREAM[at : at + 110] for at in range(0, 1000, 40)])
    assert not warnings()
    learner_named(name).train([STREAM]).score("abc")
    assert len(warnings()) == 1

"""`mdl` as a participant in a study."""

from itertools import count

import numpy as np
import pytest

from benchmarks.mdl_participant import TRAINING, accuracy
from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.models import LEARNERS
from bidaku.models.morphophonology import participant
from bidaku.models.morphophonology.inventory import inventory
from bidaku.models.morphophonology.search import best_grammar, induce, restarts
from bidaku.models.morphophonology.search.encoding import hypothesis
from bidaku.models.progress import warn_once, watching

STEMS = ["rad", "kot", "dom", "sad", "nos", "grib", "sup", "xleb", "mal", "lug"]
VOICELESS = str.maketrans("bdg", "ptk")
DEVOICED = [
    word for stem in STEMS for word in (stem[:-1] + stem[-1].translate(VOICELESS), stem + "a")
] + [stem + "u" for stem in STEMS]


def familiarity(heard, asked, **settings):
    corpus = Corpus.of(
        [(word,) for word in (*heard, *asked)], [False] * len(heard) + [True] * len(asked)
    )
    return LEARNERS["mdl"].read(corpus, settings).familiarity[len(heard) :].tolist()


def test_the_built_in_training_set_determines_harmony_and_back_stems_alone_do_not():
    assert accuracy(TRAINING["12 front and 12 back stems"], 1, {}) == {"front": 1, "back": 1}
    assert accuracy(TRAINING["12 back stems only"], 1, {}) == {"front": 0, "back": 1}


def test_a_word_is_priced_by_what_the_lexicon_must_gain_for_it():
    heard, inflected, unanalysed, against_the_rule, with_new_sounds = familiarity(
        DEVOICED, ["radu", "zoba", "zobo", "zob", "ʒiv"]
    )
    assert heard > 0.99 > inflected > unanalysed > against_the_rule == with_new_sounds == 0


def test_a_probe_is_judged_alike_whatever_sounds_the_other_probes_have():
    assert familiarity(DEVOICED, ["toka", "ʒiʃa"])[0] == familiarity(DEVOICED, ["toka"])[0]


def test_syllable_and_word_boundaries_are_no_help():
    corpus = Corpus.of([*map(tuple, DEVOICED), ("zo", "ba")], [False] * len(DEVOICED) + [True])
    found = LEARNERS["mdl"].read(corpus).familiarity
    assert found[-1] == familiarity(DEVOICED, ["zoba"])[0]
    assert np.isnan(found[:-1]).all()


def test_a_slow_computer_learns_the_same_grammar(monkeypatch):
    def grammar():
        participant._learned.cache_clear()
        return LEARNERS["mdl"].train(DEVOICED[:8]).grammar

    expected = grammar()
    hours = count(step=3600)
    for module in (best_grammar, hypothesis, restarts):
        monkeypatch.setattr(module, "monotonic", lambda: next(hours))
    assert grammar() == expected


def test_a_search_that_never_converges_ends_after_a_fixed_amount_of_work(monkeypatch):
    monkeypatch.setattr(restarts.RestartCounts, "has_converged", lambda *_: False)
    monkeypatch.setattr(restarts, "MOST_WORK", 5000)
    found = induce([tuple("ta"), tuple("ki")], inventory("taki"), LEARNERS["mdl"].settings())
    assert found.stopped == "work limit"


def test_a_time_limit_that_is_reached_is_reported(caplog):
    warn_once.cache_clear()
    familiarity(DEVOICED, ["radu"], time_limit=1e-9)
    assert "depend on this computer's speed" in caplog.text


def test_an_interruption_is_not_taken_for_the_end_of_learning():
    def interrupt(*_):
        raise KeyboardInterrupt

    with watching(interrupt), pytest.raises(KeyboardInterrupt):
        LEARNERS["mdl"].train(DEVOICED[:9]).score("rada")


def test_sentences_are_passed_over_without_a_search(monkeypatch):
    monkeypatch.delattr("bidaku.models.morphophonology.participant.induce")
    assert familiarity(["bidakupadogolatu", "padogolatubidaku"], ["bidaku", "kupado"]) == [0.5, 0.5]


def test_a_missing_symbol_and_a_faulty_table_are_refused_by_name():
    with pytest.raises(UserError, match="“ǂ” in “ǂa” is not in the feature table"):
        familiarity(["ǂa"], ["ta"])
    with pytest.raises(UserError, match="“t” is listed twice"):
        familiarity(["ta"], ["ta"], features="segment,syllabic\na,+\nt,-\nt,+")
    assert familiarity(["ǂa"], ["ǂa"], features="segment,syllabic\na,+\nǂ,-")[0] > 0.9

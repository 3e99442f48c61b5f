from bidaku.language.corpus import Corpus
from bidaku.models.alphabet import alphabet_sizes, training_alphabet


def test_a_probes_new_units_count_for_that_probe_alone():
    corpus = Corpus.of(list(map(tuple, ["ab", "xxy", "bc", "x"])), [False, True, False, True])
    assert alphabet_sizes(corpus, None).tolist() == [2, 4, 3, 4]
    assert training_alphabet(corpus) == 3

from collections import Counter
from itertools import pairwise
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from bidaku.stimuli.sets.sequences import Stream, draw_sentences, token_sampler


@given(st.integers(1, 14), st.integers(1, 14), st.integers(1, 70), st.integers())
def test_free_sentences_of_any_shape_are_even_by_position_and_overall(a, b, count, seed):
    length, types = sorted([a, b])
    names = [f"w{index}" for index in range(types)]
    words = [{"form": name} for name in names]

    rows = [
        item["form"].split()
        for item in draw_sentences(words, count, length, None, Random(seed), ())
    ]

    assert [len(set(row)) for row in rows] == [length] * count
    for tokens in [*zip(*rows, strict=True), [word for row in rows for word in row]]:
        counts = [Counter(tokens)[name] for name in names]
        assert max(counts) - min(counts) <= 1


@given(st.integers(4, 8), st.integers(1, 12), st.integers(0, 40), st.integers())
def test_each_round_of_a_stream_has_each_word_equally_often(types, rounds, more, seed):
    words, rng = [{"form": f"w{index}"} for index in range(types)], Random(seed)
    stream = Stream(words=2 * types * rounds + more, rounds=rounds, apart={"form": 2})

    [item] = stream.draw(words, token_sampler(words, None, rng, ()), rng, ())

    tokens = item["form"].split()
    assert len(tokens) == stream.words
    assert all(one != other for one, other in pairwise(tokens))
    size = stream.words // rounds
    assert max((counts := Counter(tokens[:size])).values()) - min(counts.values()) <= 2
    assert max((counts := Counter(tokens)).values()) - min(counts.values()) <= 1


def test_rounds_that_divide_a_stream_have_the_same_words():
    words, rng = [{"form": name} for name in "abcdef"], Random(1)
    [item] = Stream(words=240, rounds=10).draw(words, token_sampler(words, None, rng, ()), rng, ())
    tokens = item["form"].split()
    assert {"".join(sorted(tokens[at : at + 24])) for at in range(0, 240, 24)} == {
        "aaaabbbbccccddddeeeeffff"
    }


def test_a_streams_transitions_are_evened_out():
    words, rng = [{"form": name} for name in "abcd"], Random(0)
    [item] = Stream(words=240).draw(words, token_sampler(words, None, rng, ()), rng, ())
    counts = Counter(pairwise(item["form"].split()))
    assert (len(counts), set(counts.values())) == (12, {19, 20})

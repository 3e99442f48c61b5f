from collections import Counter
from itertools import groupby, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.options import SettingError
from bidaku.stimuli.ordering import Order, in_proportion


def items(*columns):
    """One item for each letter, with a column for each string."""
    return [dict(zip("xyz", values, strict=False)) for values in zip(*columns, strict=True)]


def arranged(things, seed=0, **order):
    return Order.read(order).arrange(things, Random(seed), ("order",))


def least_distance(order, column):
    last, least = {}, len(order)
    for at, item in enumerate(order):
        least = min(least, at - last.get(item[column], -len(order)))
        last[item[column]] = at
    return least


def longest_run(order, column):
    return max(len(list(run)) for _, run in groupby(item[column] for item in order))


def test_no_rule_is_broken_in_300_seeds():
    things, orders = items("abcdef", "yyynnn"), set()
    for seed in range(300):
        order = arranged(things, seed, repeats=4, blocks="x", apart={"x": 3}, max_run={"y": 2})
        assert (least_distance(order, "x") >= 3, longest_run(order, "y") <= 2) == (True, True)
        assert all(len({item["x"] for item in order[n : n + 6]}) == 6 for n in range(0, 24, 6))
        orders.add("".join(item["x"] for item in order))
    assert len(orders) == 300


@pytest.mark.parametrize(
    ("letters", "rule"),
    [
        ("a" * 51 + "b" * 50, {"apart": {"x": 2}}),
        ("a" * 50 + "bcdefg" * 8 + "h", {"apart": {"x": 2}}),
        ("abcd" * 40, {"apart": {"x": 4}}),
        ("a" * 90 + "b" * 29, {"max_run": {"x": 3}}),
    ],
)
def test_a_rule_that_can_only_just_be_kept_is_kept(letters, rule):
    for seed in range(10):
        order = arranged(items(letters), seed, **rule)
        assert Counter(item["x"] for item in order) == Counter(letters)
        assert least_distance(order, "x") >= rule.get("apart", {}).get("x", 1)
        assert longest_run(order, "x") <= 3


@pytest.mark.parametrize(
    ("things", "rule", "says"),
    [
        (items("aaab"), {"apart": {"x": 2}}, "3 of 4 items have `x` “a”"),
        (items("a" * 9 + "b"), {"max_run": {"x": 4}}, "runs of `x` to 4"),
        (items("aabb" * 5, "abab" * 5), {"max_run": {"x": 1, "y": 1}}, "no order was found"),
    ],
)
def test_an_impossible_rule_is_named(things, rule, says):
    with pytest.raises(SettingError, match=says):
        arranged(things, **rule)


def test_one_kind_never_follows_another():
    order = arranged(items("abc" * 30), never=[[{"x": "a"}, {"x": "b"}]])
    pairs = {first["x"] + then["x"] for first, then in pairwise(order)}
    assert pairs == {"aa", "ac", "ba", "bb", "bc", "ca", "cb", "cc"}


def test_the_commonest_item_is_not_crowded_towards_either_end():
    things = items("a" * 40 + "bcdefg" * 10)
    early = sum(
        item["x"] == "a"
        for seed in range(60)
        for item in arranged(things, seed, apart={"x": 2})[:50]
    )
    assert early / 60 == pytest.approx(20, abs=1)


def test_an_item_that_barely_fits_is_as_common_at_the_start_as_at_the_end():
    things = items("a" * 28 + "bcdefghi" * 9)
    orders = [arranged(things, seed, apart={"x": 3}) for seed in range(30)]
    assert {least_distance(order, "x") for order in orders} == {3}
    first, last = (
        sum(item["x"] == "a" for order in orders for item in order[part]) / 30
        for part in (slice(30), slice(-30, None))
    )
    assert first == pytest.approx(last, abs=0.6)


def test_five_thousand_items_keep_their_rules():
    things = [{"x": str(n % 2500), "y": str(n % 2)} for n in range(5000)]
    order = arranged(things, apart={"x": 10}, max_run={"y": 3})
    assert (len(order), least_distance(order, "x") >= 10, longest_run(order, "y")) == (
        5000,
        True,
        3,
    )


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=12), st.integers(1, 300))
def test_weighted_counts_are_within_one_of_their_share(weights, count):
    drawn = Counter(in_proportion(range(len(weights)), weights, count, Random(0)))
    assert drawn.total() == count
    assert all(abs(drawn[n] - count * w / sum(weights)) < 1 + 1e-9 for n, w in enumerate(weights))

from hypothesis import given
from hypothesis import strategies as st

from bidaku.tables.margins import span_of_items

LOOKALIKES = st.sampled_from(["ba", "s", "ms", "n", "[ba]", "sum", "mean", "count", "sd", "Total"])
ITEMS = st.lists(
    st.tuples(LOOKALIKES, st.sampled_from(["old", "new"]), st.integers(1, 9).map(str)),
    min_size=2,
    max_size=7,
)


@given(ITEMS, st.sampled_from([None, "(ms)", "Hz"]), st.sets(st.sampled_from(["Total", "Mean:"])))
def test_units_and_totals_go_and_items_that_look_like_them_stay(items, unit, summaries):
    total = sum(int(number) for *_, number in items)
    figures = {"Total": str(total), "Mean:": f"{total / len(items):.1f}"}
    top = [("", "", unit)] if unit else []
    foot = [(label, "", figures[label]) for label in sorted(summaries)]
    assert span_of_items([*top, *items, *foot]) == range(len(top), len(top) + len(items))


@given(st.lists(st.integers(1, 99), min_size=2, max_size=6))
def test_a_last_word_sum_is_a_total_only_if_its_figure_is(numbers):
    rows = [("ba", str(number)) for number in numbers]
    assert len(span_of_items([*rows, ("sum", str(sum(numbers)))])) == len(rows)
    assert len(span_of_items([*rows, ("sum", str(sum(numbers) + 1))])) == len(rows) + 1

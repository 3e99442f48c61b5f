import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.tables import missing_values, read_numbers, table_of_records

MARKERS = ["null", "NULL", "NA", "na", "N/A", "NaN", "nan", "None", "undefined", "#N/A", ".", ""]


@pytest.mark.parametrize(
    "others", [["1", "0"], ["512.5"], ["1,5"], ["true", "false"], ["TRUE"], ["Yes", "No"]]
)
def test_every_marker_is_missing_beside_numbers_and_truth_values(others):
    assert missing_values([*others, *MARKERS]) == set(MARKERS)


@pytest.mark.parametrize(
    ("values", "missing"),
    [
        (["blick", "nan", "na", "null", "None", "undefined", "."], []),
        (["nan", "na", "null"], []),
        (["old", "new", "NA", "N/A", "#N/A", ""], ["NA", "N/A", "#N/A", ""]),
        (["f", "j", "null"], ["null"]),
        (["left", "right", "None"], ["None"]),
        (["null"], ["null"]),
        (["a", "i", "na"], []),
        (["A", "B", "None"], []),
        (["1", "2", "none"], []),
        (["BA", "KU", "TI", "NA"], []),
        (["A/N", "N/A"], []),
    ],
)
def test_beside_words_a_marker_is_missing_only_if_it_cannot_be_one_of_them(values, missing):
    assert missing_values(values) == set(missing)


@pytest.mark.parametrize(
    "numbers",
    [
        {"12.5": 12.5, ".31": 0.31, "1e-3": 0.001, "+2": 2},
        {"−1.5": -1.5, "1.500": 1.5, "2e−1": 0.2},
        {"1,500": 1500, "31": 31},
        {"1,500": 1500, "1,234,567": 1234567, "12,34,567": 1234567},
        {"1,500": 1500, "0.5": 0.5, "2,000.25": 2000.25},
        {"1,500": 1.5, "0,750": 0.75},
        {"1.500": 1500, "1.234,5": 1234.5},
        {"1.500": 1500, "2.000.000": 2e6},
        {"1 500": 1500, "2\u202f000,5": 2000.5, "3'000": 3000},
        {"0.5": 0.5, "0,25": 0.25},
    ],
)
def test_numbers_are_read_in_their_columns_notation(numbers):
    assert read_numbers([*numbers, "null", ""]) == numbers


@pytest.mark.parametrize("odd", ["ba", "1,2,3", "1 2", "1/2", "-", "inf", "1_000", "e5", "٣", "1,"])
def test_one_value_that_is_no_number_makes_a_column_of_text(odd):
    assert read_numbers(["1", "2", odd]) is None


@pytest.mark.parametrize(
    "values", [["1,500", "2,250"], ["1,500", "2300"], ["1,500", "0,5", "0.5"], ["1,500", "1.250"]]
)
def test_a_number_that_may_mean_two_things_is_named(values):
    with pytest.raises(UserError, match=r"“1,500” may mean 1500 or 1\.5"):
        read_numbers(values)


def test_counts_have_thousands_rather_than_three_decimals():
    assert read_numbers(["1,500", "2,250"], counts=True) == {"1,500": 1500, "2,250": 2250}


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_formatted_numbers_are_read_back(hundredths, marks):
    local = str.maketrans(",.", marks)
    numbers = {f"{each / 100:,.2f}".translate(local): each / 100 for each in hundredths}
    assert read_numbers(numbers) == numbers


def test_records_from_elsewhere_make_a_table():
    table = table_of_records([(3, ["Word", " RT "]), (4, ["", ""]), (7, ("be\u0301",))], "a.json")
    assert (table.columns, table.rows, table.lines) == (("word", "rt"), (("bé", ""),), (7,))


def test_a_count_that_may_be_in_german_thousands_is_named():
    with pytest.raises(UserError, match=r"“1\.500” may be in thousands"):
        read_numbers(["31", "1.500"], counts=True)
    assert read_numbers(["31", "1.500", "0.25"], counts=True)["1.500"] == 1.5


def test_times_in_german_thousands_are_not_taken_for_fractions():
    with pytest.raises(UserError, match=r"“1\.234” may be in thousands"):
        read_numbers(["876", "1.234", "NA", "1.020"])
    assert read_numbers(["2", "1.234"])["1.234"] == 1.234


def test_full_width_digits_are_read():
    numbers = {"１２": 12, "－０．５": -0.5, "１，５００": 1500, "7": 7}
    assert read_numbers([*numbers, "NA"]) == numbers

import pytest

from bidaku.study import review
from tests.support.reviews import concerns, designed, found
from tests.support.small_chains import chained, game
from tests.support.studies import study_of

WORDS = "{rows: [{form: [pa.ti, ku.mo]}]}"


def edited(study, old, new):
    return study_of(study.files["tiny.yaml"].replace(old, new))


def length_of(study):
    [length] = review(study).lengths
    return length


def test_testing_the_taught_meanings_is_no_mistake_in_a_chain_or_a_game():
    study = chained("sample: 3")

    assert concerns(study) == concerns(game()) == set()
    assert found(study)["overlap"].figures == ["75% of meanings"]


def test_a_chain_that_teaches_nothing_or_never_asks_about_a_meaning_is_warned_of():
    training = "task: listen, play: none, show: [picture, label], prompt: Learn this."
    untaught = edited(chained(), training, "task: page, text: Hi")
    narrow = edited(chained(), "key: label", "key: label, items: {where: {shape: 1}}")

    assert concerns(untaught) == {"untaught-language"}
    assert found(narrow)["unasked-meanings"].message.endswith("2-1, 2-2.")


def test_a_first_label_that_is_a_real_word_is_found():
    study = edited(edited(chained(), "kaka", "house"), "language: none", "language: en")

    assert "house" in found(study)["real-words"].message


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("participants_per_cell: 3", {"odd-one-out"}),
        ("participants_per_cell: 3\npairs: {confederate: generalizer}", set()),
        ("participants_per_cell: 2\npairs: {turn_seconds: 10}", {"short-turns"}),
    ],
)
def test_a_game_that_would_strand_or_drop_people_is_warned_of(settings, expected):
    assert concerns(game(settings)) == expected


def test_a_games_length_has_the_partners_moves_and_the_outcomes():
    alone = length_of(edited(game(), "mix: partner", "mix: same-item"))
    paired = length_of(game())
    settings = "pairs: {confederate: generalizer, confederate_seconds: 1, outcome_seconds: 0.5}"
    with_learner = length_of(game(f"participants_per_cell: 1\n{settings}"))

    # The partner types four labels in 5 s each and matches four in 2 s; eight outcomes take 2 s.
    assert 60 * (paired.minutes - alone.minutes) == pytest.approx(4 * 5 + 4 * 2 + 8 * 2)
    assert 60 * (with_learner.minutes - alone.minutes) == pytest.approx(8 * 1.5)
    assert ("up to 5 min" in paired.details, "up to" in with_learner.details) == (True, False)


def test_each_sitting_has_its_own_length_and_needs_its_own_sound_check():
    phases = "{name: first, task: listen}", "{name: second, task: listen, order: {repeats: 9}}"
    study = designed(*phases, items=WORDS, sittings="[{from: second, hours: [12, 36]}]")
    length = length_of(study)

    first, second = length.sitting_minutes
    assert first + second == pytest.approx(length.minutes)
    assert length.minutes == pytest.approx(length_of(designed(*phases, items=WORDS)).minutes)
    assert second > first > 0
    assert "who comes back" in found(study)["no-sound-check"].message

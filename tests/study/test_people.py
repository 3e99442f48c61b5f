"""Who is paid extra, who is left out, and where each sitting sends people."""

import pytest

from bidaku.study.settings.bonuses import Bonus
from bidaku.study.settings.exclusions import Exclusion
from bidaku.study.settings.recruitment import Recruitment


@pytest.mark.parametrize(
    ("rule", "earners"),
    [
        ({"top": 0.25}, {1, 2, 3}),
        ({"top": 0.125}, {1}),
        ({"top": 0.25, "within": "cell"}, {1, 5}),
        ({"at_least": 0.5}, {1, 2, 3, 4, 5}),
    ],
)
def test_a_bonus_goes_to_the_best_and_all_who_tie_with_them(rule, earners):
    means = dict(enumerate([0.9, 0.8, 0.8, 0.6, 0.5, 0.4, 0.3, 0.2], 1))
    cells = {participant: "easy" if participant <= 4 else "hard" for participant in means}
    assert Bonus(amount=1, phase="test", **rule).earners(means, cells) == earners


def test_somebody_unranked_can_reach_the_mark_and_displaces_nobody():
    means = {1: 1.0, 2: 0.8, 3: 0.6, 4: 0.5}
    bonus = Bonus(amount=1, phase="test", top=0.25)
    assert bonus.earners(means, dict.fromkeys(means, "all"), unranked=[1]) == {1, 2}


@pytest.mark.parametrize(
    ("mean", "is_out"),
    [(0.29, True), (0.3, False), (0.1 + 0.2 + 0.6, False), (0.91, True), (None, False)],
)
def test_a_mean_at_an_exclusions_limit_stays(mean, is_out):
    assert Exclusion(reason="Odd", phase="a", below=0.3, above=0.9).leaves_out(mean) == is_out


def test_each_sitting_has_its_own_completion_code_or_none():
    first, *later = ({"prolific": {"completed": code}} for code in ("ONE", "TWO", "THREE"))
    recruitment = Recruitment.read(first | {"later_sittings": later})
    sittings = (recruitment.of_sitting(number).prolific for number in (1, 2, 3, 4))
    assert [each and each.completed for each in sittings] == ["ONE", "TWO", "THREE", None]

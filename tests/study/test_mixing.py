from collections import Counter
from itertools import pairwise

import pytest

from bidaku.analysis.figures.overview import overview
from bidaku.analysis.fitting.fit_tasks import trials_to_fit
from bidaku.analysis.report.methods.procedure import procedure
from bidaku.analysis.study_table import simulated_table
from bidaku.errors import UserError
from bidaku.study import check_study, draw_materials, draw_plan
from bidaku.study.export.first_answers import with_first_answers
from bidaku.study.settings.within import latin_square
from tests.support.manual import ROOT, fenced
from tests.support.reviews import concerns
from tests.support.studies import study_of, tiny

CONFIDENCE, TURNS, SPEEDS = (text for _, text in fenced(ROOT / "docs/how-to/mixing.md"))
FORMS = ["ba", "di", "ku", "po", "ma", "ti", "lo", "fe"]
ROWS = (
    f"{{form: {form}, place: {16 - 2 * n}, pair: p{n // 2}, side: {'ab'[n % 2]}}}"
    for n, form in enumerate(FORMS)
)
ITEMS = f"{{rows: [{', '.join(ROWS)}]}}"
A = "{name: a, task: listen}"
SIDES = "{name: a, task: listen, items: {where: {side: a}}}", "items: {where: {side: b}}"


def b(settings):
    return f"{{name: b, task: yes-no, {settings}}}"


def planned(*phases, who=1):
    return trials_of(tiny(*phases, items=ITEMS), who)


def trials_of(study, who=1):
    [cell, _] = study.cells
    return draw_plan(cell, draw_materials(cell, 1), who, checking=True).trials[1:]


def pattern(trials):
    return "".join(trial.phase for trial in trials)


def form(trial):
    return trial.properties.get("form", trial.stimulus)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("mix: alternate", "ab" * 8),
        ("mix: alternate, items: {count: 4}", "aab" * 4),
        ("mix: {rounds: 2}, items: {count: 4}", "aaaabb" * 2),
        ("mix: alternate, items: {count: 3}", "aabaaabaaab"),
        ("mix: same-item", "ab" * 8),
        ("mix: {how: same-item, rounds: 2}", "aaaabbbb" * 2),
    ],
)
def test_phases_take_turns(settings, expected):
    trials = planned(A, b(settings))
    assert pattern(trials) == expected
    assert [trial.number for trial in trials] == list(range(2, len(expected) + 2))
    assert [trial.phase_trial for trial in trials if trial.phase == "a"] == list(range(1, 9))


def test_shuffled_trials_can_come_anywhere_in_their_round():
    catch = b("mix: {how: shuffle, rounds: 4}, items: {count: 4}")
    patterns = [pattern(planned(A, catch, who=who)) for who in range(10)]
    assert {x[n : n + 3] for x in patterns for n in (0, 3, 6, 9)} == {"aab", "aba", "baa"}


def test_a_column_gives_the_order_by_number():
    trials = planned(SIDES[0], b(f"{SIDES[1]}, mix: {{column: place}}"))
    assert list(map(form, trials)) == FORMS[::-1]


def test_pairs_stay_together_in_shuffled_rounds():
    phases = SIDES[0], b(f"{SIDES[1]}, mix: {{column: pair, shuffle_rounds: yes}}")
    orders = {tuple(map(form, planned(*phases, who=who))) for who in range(5)}
    assert len(orders) > 1
    for order in orders:
        assert [FORMS[FORMS.index(prime) + 1] for prime in order[::2]] == list(order[1::2])


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ("mix: same-item", 16),
        ("mix: {how: same-item, rounds: 2}", 16),
        ("mix: same-item, items: {count: 3}", 3),
        ("mix: same-item, items: {where: {side: b}}", 8),
    ],
)
def test_a_second_response_is_about_an_earlier_trial_and_plays_nothing(settings, count):
    trials = {
        x.number: x for x in planned("{name: a, task: listen, order: {repeats: 2}}", b(settings))
    }
    seconds = [trial for trial in trials.values() if trial.phase == "b"]
    assert len({trial.display["follows"] for trial in seconds}) == len(seconds) == count
    for second in seconds:
        first = trials[second.display["follows"]]
        assert (first.phase, form(first), second.sounds) == ("a", form(second), ())
        assert first.number < second.number


def test_a_third_phase_never_parts_an_item_from_its_second_response():
    third = "{name: c, task: rating, mix: shuffle}"
    for who in range(5):
        assert pattern(planned(A, b("mix: same-item"), third, who=who)).count("ab") == 8


def test_unheard_items_are_kept_out_of_the_phase_that_they_are_mixed_with():
    trials = planned(A, b("mix: alternate, items: {count: 3, unheard: yes}"))
    assert sorted(map(form, trials)) == sorted(FORMS)


@pytest.mark.parametrize(
    ("phases", "problem"),
    [
        ([b("mix: shuffle")], "no items to mix with"),
        ([A, b("mix: {rounds: 9}")], "only 8"),
        ([A, b("mix: {column: pair}")], "is no number"),
        ([A, b("mix: {column: round}")], "has no `round`"),
        ([A, b("mix: same-item, items: {words: 2}")], "Remove `words`"),
        ([A, b("mix: same-item, items: {count: 9}")], "only 8 trials"),
        ([A, b("mix: alternate, items: {heard: yes}")], "use `mix: same-item`"),
        (["{name: a, task: listen, together: 2}", b("mix: same-item")], "several items"),
        ([b("items: {unheard: yes}"), "{name: a, task: listen, mix: shuffle}"], "List it before"),
        (
            [
                "{name: a, task: typed, key: form, rule: {}}",
                "{name: b, task: typed, key: form, rule: {}, mix: shuffle}",
            ],
            "one rule",
        ),
    ],
)
def test_a_mix_that_cannot_be_made_is_refused_at_its_line(phases, problem):
    with pytest.raises(UserError, match=rf"tiny.yaml:1[23]: .*{problem}"):
        planned(*phases)


@pytest.mark.parametrize("text", [CONFIDENCE, TURNS, SPEEDS], ids=lambda text: text[7:20])
def test_the_examples_draw_no_warning(text):
    assert concerns(study_of(text)) == set()


def test_confidence_is_drawn_by_accuracy_and_described():
    study = study_of(CONFIDENCE)
    table = simulated_table(study, 6, "tp", lapse=0.5)
    chart = next(each for each in overview(table) if each.name == "confidence")
    assert "first_correct: 0" in chart.caption
    assert "each followed the same item's trial in “test”" in procedure(study)


def test_a_typed_answer_is_not_copied_into_the_row_of_its_second_response():
    study = tiny("{name: a, task: typed, key: form}", b("mix: same-item"), items=ITEMS)
    answer = {"participant": 1, "response": "my name", "correct": False}
    rows = with_first_answers(((x, dict(answer)) for x in trials_of(study)), [study])
    seconds = {(x["first_response"], x["first_correct"]) for trial, x in rows if trial.phase == "b"}
    assert seconds == {(None, 0)}


def test_a_learner_is_not_fitted_to_a_question_that_presents_nothing():
    text = CONFIDENCE[: CONFIDENCE.index("  - name: confidence")]
    text += "  - {name: why, task: choice, mix: same-item, answers: [guess, memory]}"
    _, table = trials_to_fit(simulated_table(study_of(text), 2, "tp"), None)
    assert table.scored().phases == ["test"]


@pytest.mark.parametrize("count", range(2, 9))
def test_each_level_has_each_place_and_follows_each_other_equally_often(count):
    orders = latin_square("abcdefgh"[:count]).values()
    places = Counter(each for order in orders for each in enumerate(order))
    successions = Counter(each for order in orders for each in pairwise(order))
    assert (len(places), len(successions)) == (count**2, count * (count - 1))
    assert {*places.values(), *successions.values()} == {1 + count % 2}


def test_blocks_change_places_around_the_other_phases():
    study = study_of(SPEEDS)
    frame = simulated_table(study, 2, "tp").to_frame()
    columns = ["speed_order", "phase", "speed", "speed_position"]
    assert frame[columns].drop_duplicates().to_numpy().tolist()[6:] == [
        ["fast-slow", "sound", "", ""],
        ["fast-slow", "learn-fast", "fast", "1"],
        ["fast-slow", "test-fast", "fast", "1"],
        ["fast-slow", "rest", "", ""],
        ["fast-slow", "learn-slow", "slow", "2"],
        ["fast-slow", "test-slow", "slow", "2"],
    ]
    assert "speed varied within participants" in procedure(study)


def test_an_items_column_gives_way_to_a_within_participant_factor():
    study = tiny(SIDES[0], b(SIDES[1]), items=ITEMS, within="{side: {x: a, y: b}}")
    [row] = simulated_table(study, 1, "tp").to_frame().tail(1).itertuples()
    assert (row.side, row.item_side) == ("y", "b")


def test_a_mistake_in_a_moved_phase_is_found_at_its_line():
    wrong = b("items: {count: {by: v_order, x-y: 1, y-x: 99}}")
    with pytest.raises(UserError, match=r"tiny\.yaml:13:"):
        check_study(tiny(A, wrong, items=ITEMS, within="{v: {x: a, y: b}}"))


@pytest.mark.parametrize(
    ("blocks", "problem"),
    [
        ("{x: a, y: e}", "no phase `e`"),
        ("{x: consent, y: a}", "no phase `consent`"),
        ("{x: a, y: a}", "in a block already"),
        ("{x: [a, c, d], y: b}", "`b` comes between"),
        ("{x: a, y: c}", "`d` is mixed"),
        ("{x: a}", "at least 2"),
    ],
)
def test_blocks_that_cannot_be_moved_are_refused(blocks, problem):
    phases = A, b("play: form"), "{name: c, task: listen}", "{name: d, task: listen, mix: shuffle}"
    with pytest.raises(UserError, match=problem):
        tiny(*phases, items=ITEMS, within=f"{{v: {blocks}}}")


def over_days(sittings):
    days = (f"{{name: {name}, task: listen}}" for name in ("first", "a", "b", "between", "c", "d"))
    return tiny(*days, items=ITEMS, within="{v: {x: [a, b], y: [c, d]}}", sittings=sittings)


def test_sittings_that_move_with_their_blocks_are_numbered_as_they_come():
    study = over_days("[{from: b, hours: [1, 2]}, {from: d, hours: [11, 13]}]")
    cell, materials = study.cells[1], check_study(study)[1][0]
    assert [gate.number for gate in draw_plan(cell, materials).gates] == [2, 3]
    assert [each.hours for each in cell.design.sittings] == [(11, 13), (1, 2)]


def test_a_sitting_that_would_part_the_blocks_in_only_one_order_is_refused():
    with pytest.raises(UserError, match="split into sittings at different places"):
        check_study(over_days("[{from: c, hours: [1, 2]}]"))
    for start in ("between", "{by: v_order, x-y: c, y-x: a}"):
        check_study(over_days(f"[{{from: {start}, hours: [1, 2]}}]"))

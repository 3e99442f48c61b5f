"""The numbering of a plan, the names of its columns, and its checkpoints."""

import pytest

from bidaku.errors import UserError
from bidaku.study import draw_materials, draw_plan
from bidaku.study.plans.plan import Checkpoint
from tests.support.studies import phases_of, tiny


def listening_to(row):
    return tiny("{name: a, task: listen, items: items}", items=f"{{rows: [{row}]}}")


def test_trials_are_numbered_through_the_plan_and_within_each_attempt():
    practice = "{name: a, task: boundaries, items: {sentences: 2}, rule: {attempts: 2}}"
    places = [(t.number, t.attempt, t.phase_trial) for t in phases_of(tiny(practice))["a"]]
    assert places == [(2, 1, 1), (3, 1, 2), (4, 2, 1), (5, 2, 2)]


def test_a_column_named_as_one_of_the_exports_is_renamed_unless_that_would_hide_another():
    [trial] = phases_of(listening_to("{form: ba, phase: x, group: y, size: z}"))["a"]
    assert trial.properties == {"item_phase": "x", "item_group": "y", "size": "z"}
    with pytest.raises(UserError, match="would hide"):
        phases_of(listening_to("{form: ba, phase: x, item_phase: y}"))


@pytest.mark.parametrize(
    ("values", "outcome"),
    [([0.1, 0.2], "pass"), ([0.1, 0.3], "flag"), ([0.1, 0], "flag"), ([None, None], "pass")],
)
def test_a_mean_passes_within_its_bounds_or_when_nothing_was_measured(values, outcome):
    checkpoint = Checkpoint("a", 1, 3, [1, 2], {"x": (0.15, 0.15)}, "flag", 4)
    assert checkpoint.decide({n: {"x": x} for n, x in enumerate([*values, 9], 1)}) == outcome


def test_a_pass_skips_the_spare_attempts_and_a_failure_takes_the_next():
    practice = "{name: a, task: boundaries, items: {sentences: 2}, rule: {attempts: 2}}"
    cell = tiny(practice, "{name: b, task: page, text: Done.}").cells[0]
    first, last = draw_plan(cell, draw_materials(cell, 1)).checkpoints
    assert (first.on_failure, last.on_failure) == ("repeat", "screen-out")
    assert (first.next_trial("repeat"), first.next_trial("pass")) == (4, 6)


@pytest.mark.parametrize(("shares", "outcome"), [(["x"], "flag"), ([], "pass")])
def test_a_share_is_zero_where_time_ran_out(shares, outcome):
    checkpoint = Checkpoint("a", 1, 2, [1, 2], {"x": (0.6, None)}, "flag", 3, shares)
    assert checkpoint.decide({1: {"x": 1}, 2: {"timed_out": 1, "correct": False}}) == outcome

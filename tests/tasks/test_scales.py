import pytest

from bidaku.analysis.figures.overview import overview
from bidaku.analysis.report.methods.procedure import procedure
from bidaku.analysis.study_table import simulated_table
from bidaku.errors import UserError
from bidaku.tasks import TASKS
from bidaku.tasks.responses import BadAnswer
from tests.support.studies import phases_of, tiny


def rated(settings):
    learn = "{name: learn, task: listen, items: {sentences: 40}}"
    return tiny(learn, f"{{name: rate, items: {{words: 6, foils: non-words}}, {settings}}}")


@pytest.mark.parametrize(
    ("settings", "answer", "rating"),
    [
        ("task: rating, lowest: 0, scale: 10", 1, 0),
        ("task: rating, lowest: 0, scale: 10", 11, 10),
        ("task: rating, lowest: -3, scale: 3", 2, -2),
        ("task: rating, scale: 100", 100, 100),
        ("task: slider", 0, 0),
        ("task: slider, lowest: -1, scale: 1, step: 0.1", 0.30000000000000004, 0.3),
    ],
)
def test_the_export_has_the_number_on_the_scale(settings, answer, rating):
    trial = phases_of(rated(settings))["rate"][0]
    scored = TASKS[trial.task].read_answer(trial, answer)
    assert (scored.response, scored.scores) == (str(rating), {"rating": rating})


@pytest.mark.parametrize("answer", [-1, 101, 2.5, 1e308, "3", None])
def test_a_slider_refuses_what_is_not_on_it(answer):
    with pytest.raises(BadAnswer):
        TASKS["slider"].read_answer(phases_of(rated("task: slider"))["rate"][0], answer)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("task: slider, lowest: 5, scale: 5", "more than `lowest`"),
        ("task: slider, step: 3", "equal steps"),
        ("task: slider, step: 0.001", "at most 10,000"),
        ("task: rating, scale: 1", "at least 2"),
        ("task: rating, lowest: 0, scale: 2, keys: [a, l]", "3, not 2"),
    ],
)
def test_an_impossible_scale_is_refused(settings, problem):
    with pytest.raises(UserError, match=problem):
        rated(settings)


@pytest.mark.parametrize("task", ["slider", "rating"])
def test_a_long_scale_is_piloted_drawn_and_described(task):
    study = rated(f"task: {task}, lowest: 0, scale: 10")
    table = simulated_table(study, 8, "tp")
    means = table.to_frame().groupby("is_word")["rating"].mean()
    assert 0 <= means["no"] < means["yes"] <= 10
    assert [chart.name for chart in overview(table)] == ["rate"]
    assert "from 0 (“Not at all”) to 10 (“Very much”)" in procedure(study)

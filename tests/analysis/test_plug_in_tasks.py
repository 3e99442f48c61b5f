"""Tasks that share no class with a built-in one get the analyses of their kind of response."""

from dataclasses import replace

import pytest

from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.fitting import fit
from bidaku.analysis.power import PowerSettings, estimate_power
from bidaku.analysis.rates import chances
from bidaku.analysis.report import report
from bidaku.analysis.study_table import simulate
from bidaku.app.building.launch import launch
from bidaku.app.results.datasets import dataset
from bidaku.tasks import TASKS
from bidaku.tasks.keyed_phase import KeyedPhase
from tests.support.studies import finish, join, tiny

HEAR = "{name: hear, task: listen, items: {sentences: 20}}"


def task_of(kind):
    class Mine(KeyedPhase):
        """The participant judges a word."""

        role = "test"
        response_kind = kind
        browser_module = TASKS["typed"].browser_module

        def present(self, item, context):
            steps = tuple("1234567") if kind == "ordinal" else ()
            return replace(self.content(item, context), options=steps)

    return Mine


@pytest.mark.parametrize(
    ("kind", "figure", "outcome"),
    [
        ("binary", "Yes answers", "response"),
        ("ordinal", "Mean rating", "high"),
        ("number", "Mean answer", "I(response > 0.5)"),
    ],
)
def test_a_new_task_gets_the_figure_and_power_of_its_kind(kind, figure, outcome):
    with TASKS.adding("Mine", task_of(kind)):
        study = tiny(HEAR, "{name: judge, task: Mine, items: {words: 3, foils: non-words}}")
        data = simulate(study, 20, "tp", lapse=0.4)
        formula = f"{outcome} ~ is_word"
        settings = PowerSettings(formula=formula, participants=[20], experiments=5)
        power = estimate_power(study, settings, data, workers=1)
        if kind == "binary":
            assert fit(data, ["tp"], task="Mine", resamples=0).observed["yes_rate"].nunique() > 1

    assert power.points[0].power > 0.5
    assert [chart.title for chart, _ in report(data).figures] == [f"{figure}: judge (simulated)"]


def test_a_launched_choice_keeps_options_that_contain_a_bar(lab):
    phase = "{name: pick, task: choice, items: {words: 3}, answers: ['a | b', c, d]}"
    launched = launch(lab, tiny(phase))
    finish(lab, join(lab, launched))
    table = dataset(lab, launched, Inclusion()).table.scored()
    assert set(table.structure["options"]) == {("a | b", "c", "d")}
    assert set(chances(table)) == {1 / 3}

import pytest

from bidaku.analysis.fitting import fit
from bidaku.models import LEARNERS
from tests.analysis.click_study import simulated_table, study_settings

# A small sample can only tell apart values that are well spaced.
GRIDS = {"tp": (0.1, 0.3, 0.6), "parser": (0.008, 0.05, 0.1), "particle-filter": (1, 16)}


@pytest.mark.parametrize(
    ("name", "value"), [("tp", 0.3), ("parser", 0.05), ("particle-filter", 16)]
)
def test_the_fit_recovers_the_model_and_value_behind_simulated_participants(name, value):
    table = simulated_table(28, name, {LEARNERS[name].free: value}, lapse=0.05, seed=1)
    free = {each: {LEARNERS[each].free: grid} for each, grid in GRIDS.items()}
    few = {"runs": 8, "repeats": 2, "resamples": 0}
    fitted = fit(table, list(GRIDS), free=free, settings=study_settings, seed=2, **few)
    best = min(fitted.to_dict()["summary"], key=lambda row: row["rmse"])
    assert (best["learner"], best["rmse_value"]) == (name, value)
    assert list(fitted.panels) == ["12 word types", "8 word types"]

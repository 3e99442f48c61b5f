import csv
import json

import pytest

from tests.support.figures import leave_undrawn


def test_analyze_and_glmm_both_scale_over_the_trials_with_no_answer(bidaku, tmp_path, monkeypatch):
    leave_undrawn(monkeypatch)
    lines = ["participant,trial,cond,correct"]
    for n in range(200):
        answer = "NA" if n % 20 > 9 and n % 3 else int(n * n % 7 < 2 + n % 2)
        lines.append(f"{n // 20},{n % 20 + 1},{'ab'[n % 2]},{answer}")
    (table := tmp_path / "holes.csv").write_text("\n".join(lines))
    model = "--formula", "correct ~ cond * scale(trial)"
    fitted = json.loads(bidaku("glmm", table, *model, "--json").stdout)["fixed_effects"]
    bidaku("analyze", table, "--task", "choice", *model, "--out", tmp_path / "report")
    with (tmp_path / "report/tables/model-coefficients.csv").open(encoding="utf-8-sig") as file:
        reported = [float(row["estimate"]) for row in csv.DictReader(file)]
    assert reported == pytest.approx([each["estimate"] for each in fitted], abs=1e-5)


def test_an_effect_can_be_stated_for_a_term_with_a_named_argument(bidaku):
    term = "scale(phase_trial, scale = FALSE)"
    given = "--formula", f"response ~ {term}", "--effect", f"{term}=0.03"
    small = "--experiments", "2", "--participants", "10"
    assert term in bidaku("power", "linzen2014-identity", *given, *small).stdout

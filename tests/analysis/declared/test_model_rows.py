import pytest

from bidaku.analysis.declared.model_rows import groups, model_rows
from bidaku.analysis.declared.results import fit_analysis
from bidaku.analysis.declared.smaller_rows import TOKEN_COLUMNS
from bidaku.analysis.mixed import parse_formula
from bidaku.analysis.mixed.model_frame import model_frame
from bidaku.analysis.trial_table import NEEDED, TrialTable
from bidaku.options import SettingError
from bidaku.study.settings.analyses import Analysis
from tests.analysis.trial_rows import heard, judged, run, table_of


def rows_for(table, **settings):
    analysis = Analysis.read({"name": "a", "phase": "judge", "formula": "response ~ 1"} | settings)
    return model_rows(table, analysis), analysis


def test_a_token_needs_both_edges_and_counts_every_earlier_hearing():
    trials = [heard("bi.da ku"), ("ku bi.da pa.do ku", "ku bi da pa.do.ku"), ("pa.do", "pa.do")]
    table = table_of(run(1, trials)[::-1], run(2, trials[2:]))
    rows, _ = rows_for(table, phase="segment", rows="tokens", formula="correct ~ 1")
    found = rows.sort_values(["participant", "trial", "position"])[list(TOKEN_COLUMNS)]
    assert found.to_numpy().tolist() == [
        ["ku", 1, 1, 2, 1],
        ["bi.da", 2, 2, 2, 0],
        ["pa.do", 2, 3, 1, 0],
        ["ku", 1, 4, 3, 0],
        ["pa.do", 2, 1, 2, 1],
        ["pa.do", 2, 1, 1, 1],
    ]


def test_a_row_takes_the_first_level_that_suits_it():
    trials = [judged("yes", attested=a, pair=p) for a, p in ["yp", "np", "nq", "nr"]]
    levels = {"old": {"attested": "y"}, "like": {"pair": ["p", "q"]}}
    rows, _ = rows_for(table_of(run(1, trials)), columns={"type": levels})
    assert rows["type"].cat.codes.tolist() == [0, 1, 1, -1]


def test_only_first_attempts_that_pass_the_filter_are_kept_and_grouped():
    trials = [judged("yes"), judged("no"), judged("no", attempt=2)]
    table = table_of(*(run(n, trials, language=x) for n, x in enumerate(["16", "2", "4"])))
    rows, analysis = rows_for(table, where={"language": ["2", "16"]}, each="language")
    found = {level: part["response"].tolist() for level, part in groups(rows, analysis).items()}
    assert list(found.items()) == [("2", [1, 0]), ("16", [1, 0])]


def test_levels_that_look_like_numbers_are_numbers_only_on_request():
    table = table_of(run(1, [judged("yes", pair="x")], language="007"))
    assert rows_for(table)[0]["language"].tolist() == ["007"]
    assert rows_for(table, numeric="language")[0]["language"].tolist() == [7]
    with pytest.raises(SettingError, match="`pair` is “x” in row 1, which is not a number"):
        rows_for(table, numeric="pair")


def test_trials_that_timed_out_count_towards_scale_and_are_not_fitted():
    columns = (*NEEDED, "timed_out", "correct")
    answers = [("yes", 0, 1), ("no", 0, 0), ("yes", 0, 1), ("", 1, 0), ("", 1, 0)]
    cells = [(1, 0, "judge", n, "yes-no", "ba", *each) for n, each in enumerate(answers, 1)]
    table = TrialTable.from_rows(columns, cells)
    rows, analysis = rows_for(table, formula="correct ~ center(trial)")
    (values,) = model_frame(parse_formula(analysis.formula), rows).predictors.values()
    assert values.tolist() == [-2, -1, 0]
    assert len(rows_for(table, formula="response %in% 'yes' ~ center(trial)")[0]) == 3


def test_an_outcome_with_a_third_value_is_refused_and_a_null_is_missing():
    def outcomes(*said):
        table = table_of(run(1, [judged("yes", pair=each) for each in said]))
        return rows_for(table, formula="pair ~ 1")[0]["pair"].fillna(-1).tolist()

    assert outcomes("true", "false", "null") == [1, 0, -1]
    with pytest.raises(SettingError, match="holds “correct”"):
        outcomes("1", "0", "correct")


def test_phases_come_in_the_order_in_which_they_are_listed():
    table = table_of(run(1, [judged("yes", phase="before"), judged("yes", phase="after")]))
    rows, _ = rows_for(table, phase="before, after")
    assert list(rows["phase"].cat.categories) == ["before", "after"]


def test_a_measure_of_the_items_is_a_number_unless_its_levels_are_named():
    def table(step):
        return table_of(run(1, [judged("yes" if n % 2 else "no", pair=n * step) for n in range(9)]))

    measure, model = table(0.25), {"formula": "response ~ pair"}
    assert rows_for(measure, **model)[0]["pair"].sum() == 9
    assert rows_for(measure, **model, coding={"pair": "sum"})[0]["pair"].dtype == "category"
    [problem] = fit_analysis(table(1), rows_for(table(1), **model)[1]).problems
    assert "taken for 9 categories. For a slope, list it under `numeric`" in problem

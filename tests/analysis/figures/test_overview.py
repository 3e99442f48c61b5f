import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import bidaku
from bidaku.analysis.figures.overview import overview
from bidaku.analysis.rates import accuracies, mean_rates, yes_rates
from bidaku.analysis.trial_table import TrialTable
from tests.analysis.links import linked_tables
from tests.analysis.trial_rows import chose, heard, judged, run, table_of
from tests.support.studies import study_of

EVERY_TASK = [heard("ba ku"), judged("yes"), ("ba ku", "ba.ku"), chose(True)]


def axes_of(chart):
    figure = Figure(layout="constrained")
    chart.draw(figure)
    return figure.axes[0]


def test_nothing_scored_gives_no_charts():
    assert overview(table_of()) == []
    assert overview(table_of(run(1, [heard("ba"), chose(None)]))) == []


@pytest.mark.parametrize("factors", [(), ("language",)])
def test_one_trial_of_one_participant_is_enough_for_each_phase(factors):
    charts = overview(table_of(run(1, EVERY_TASK), factors=factors))
    assert [chart.name for chart in charts] == ["judge", "segment", "choose"]
    for chart in charts:
        assert ElementTree.fromstring(chart.render("svg")).tag.endswith("svg")
        assert "simulated" not in chart.title + chart.caption


@pytest.mark.parametrize(
    ("first", "label"),
    [(True, "2 simulated participants"), (False, "1 human and 1 simulated participants, pooled")],
)
def test_simulated_participants_are_named_in_the_title_caption_and_picture(first, label):
    table = table_of(run(1, EVERY_TASK, simulated=first), run(2, EVERY_TASK, simulated=True))
    for chart in overview(table):
        assert "simulated" in chart.title
        assert chart.caption.startswith(label)
        assert label.encode() in chart.render("svg")


def test_the_learning_curve_shows_each_trials_mean():
    right, wrong = ("ba ku", "ba ku"), ("ba ku", "ba.ku")
    (chart,) = overview(table_of(run(1, [wrong, right]), run(2, [wrong, wrong])))
    assert axes_of(chart).collections[0].get_offsets().tolist() == [[1, 0], [2, 0.5]]


def test_accuracy_is_by_participant_and_chance_follows_the_options():
    options = "a | b | c | d"
    rates = accuracies(table_of(run(1, [chose(1, options), chose(0, options)]), run(2, [chose(1)])))
    assert rates[["rate", "chance"]].to_numpy().tolist() == [[0.5, 0.25], [1, 0.5]]


def test_sounds_that_were_played_before_fixed_answers_are_not_counted_as_options():
    abx, picked = (chose(1, "ba | ku | bi") | {"response": each} for each in ("first", "ku"))
    chance = accuracies(table_of(run(1, [abx]), run(2, [picked])))["chance"]
    assert chance.tolist() == pytest.approx([np.nan, 1 / 3], nan_ok=True)


def test_a_typed_answer_to_two_sounds_has_no_chance_level():
    assert accuracies(table_of(run(1, [chose(1) | {"task": "typed"}])))["chance"].isna().all()


def test_yes_rates_have_a_line_for_each_property_with_few_levels():
    def answers(to_new):
        old = [judged("yes", attested="yes", pair=pair) for pair in "ab"]
        return old + [judged(x, attested="no", pair=p) for x, p in zip(to_new, "cd", strict=True)]

    runs = run(1, answers(["yes", "no"]), language=2), run(2, answers(["no", "no"]), language=16)
    (chart,) = overview(table_of(*runs))
    axes = axes_of(chart)
    assert [list(line.get_ydata()) for line in axes.lines] == [[0.5, 0], [1, 1]]
    assert [text.get_text() for text in axes.figure.legends[0].texts] == [
        "attested: no",
        "attested: yes",
    ]


def test_intervals_are_over_participants_not_trials():
    runs = [run(n, [judged("yes" if n % 2 else "no")] * 10) for n in range(100)]
    (mean,) = mean_rates(yes_rates(table_of(*runs)), ["condition"]).itertuples()
    margin = 1.96 * 0.5 / 100**0.5
    assert (mean.low, mean.rate, mean.high) == pytest.approx(
        (0.5 - margin, 0.5, 0.5 + margin), abs=0.015
    )


def test_the_people_of_a_pair_are_resampled_together():
    rows = [
        [row | {"correct": pair % 2} for row in linked_tables.player(pair, side, [1, 1])]
        for pair in range(1, 51)
        for side in (0, 1)
    ]
    chart = overview(linked_tables.table_of(*rows, without=["chain"]))[0]
    assert "intervals over pairs" in chart.caption
    assert chart.numbers["high"][0] - 0.5 == pytest.approx(1.96 * 0.5 / 50**0.5, abs=0.015)


def test_conditions_that_are_numbers_come_in_their_order():
    table = table_of(*(run(x, [chose(1)], language=x) for x in ["30", "-30", "0", "-60"]))
    assert list(overview(table)[0].numbers["condition"]) == ["-60", "-30", "0", "30"]


def test_users_text_is_drawn_as_typed():
    names = [r"$\nosuch$", "_ʃ dʒ ŋ ɡ tʰ ã", "<b>--&"]
    runs = [run(n, EVERY_TASK, language=name) for n, name in enumerate(names)]
    for chart in overview(table_of(*runs)):
        svg = chart.render("svg")
        ElementTree.fromstring(svg)
        assert rb"$\nosuch$" in svg


def test_names_are_safe_and_distinct():
    trials = [chose(1) | {"phase": phase} for phase in ("../a b", "a/b", "ʃ")]
    names = [chart.name for chart in overview(table_of(run(1, trials)))]
    assert names == ["a-b", "a-b-2", "phase"]


def test_the_svg_follows_the_theme_and_print_is_on_white():
    (chart,) = overview(table_of(run(1, [("ba ku", "ba ku")])))
    svg = chart.render("svg")
    assert b"prefers-color-scheme:dark" in svg
    assert b"currentColor" in svg
    assert b"#ffffff" not in svg
    assert b"#000000" not in svg
    assert np.all(imread(io.BytesIO(chart.render("png")))[0, 0] == 1)
    pdf = chart.render("pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf


def test_charts_drawn_in_threads_are_the_same():
    charts = overview(table_of(run(1, EVERY_TASK)))
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda chart: chart.render("svg"), charts))
    assert together == [replace(chart).render("svg") for chart in charts]


def test_many_conditions_with_long_names_still_have_room():
    """matplotlib warns when its layout collapses, and here warnings are errors."""
    name = "a condition with a rather long name, number {}"
    runs = [run(n, EVERY_TASK, language=name.format(n)) for n in range(24)]
    for chart in overview(table_of(*runs)):
        assert chart.render("svg")


def test_a_task_with_no_view_of_its_own_is_drawn_from_its_answers():
    trials = [
        {"phase": "rate", "task": "scale", "response": 6, "attested": "yes"},
        {"phase": "rate", "task": "scale", "response": 2, "attested": "no"},
        {"phase": "type", "task": "typing", "response": "ba", "correct": True},
        {"phase": "say", "task": "typing", "response": "ba"},
    ]
    rated, typed = overview(table_of(run(1, trials), run(2, trials)))
    assert rated.numbers["mean"].tolist() == [2, 6]
    assert "chance" not in typed.caption
    assert b"Chance" not in typed.render("svg")
    assert b"Mean answer" in rated.render("svg")


def test_a_score_that_the_answers_view_does_not_show_has_a_chart_and_is_a_number():
    study = study_of(
        """
title: Recall
contact: lab@example.org
participants_per_cell: 6
language: {words: {lengths: [2, 2, 3]}}
phases:
  - {name: training, task: listen, items: {sentences: 30}}
  - {name: recall, task: typed, items: {words: 3}, key: form}
"""
    )
    data = bidaku.simulate(study, 6, "tp", lapse=0.5)
    charts = {chart.name: chart for chart in overview(data.table)}
    similarity = data.to_frame()["similarity"]
    assert list(charts)[:3] == ["recall", "recall-similarity", "recall-normalised_distance"]
    assert list(charts)[3:] == [f"recall-{x}_recall" for x in ("syllable", "bigram", "trigram")]
    assert similarity.dtype == float
    assert 0 < similarity.mean() < 1
    assert charts["recall-similarity"].numbers["mean"].between(0, 1).all()


def test_the_times_of_wrong_answers_are_left_out():
    columns = ["trial", "correct", "rt_ms"]
    usual = {"participant": 1, "simulated": 0, "phase": "go", "task": "choice", "frame_ms": 17}
    usual |= {"stimulus": "a | b", "response": "a"}
    rows = [[1, 1, 400, *usual.values()], [2, 0, 900, *usual.values()]]
    _, times = overview(TrialTable.from_rows([*columns, *usual], rows))
    assert list(times.numbers["mean"]) == [400]


def test_a_spoken_phase_has_a_figure_of_its_onsets_before_anybody_transcribes():
    columns = ["participant", "trial", "speech_onset_ms"]
    usual = {"simulated": 0, "phase": "say", "task": "speak", "stimulus": "ba", "response": ""}
    rows = [[1, 1, 400], [1, 2, ""], [2, 1, 600]]
    table = TrialTable.from_rows([*columns, *usual], [[*row, *usual.values()] for row in rows])

    [chart] = overview(table)
    assert (chart.name, list(chart.numbers["mean"])) == ("say-onsets", [500])

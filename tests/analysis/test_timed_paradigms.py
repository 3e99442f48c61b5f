"""The built-in studies with steps, and the figures that timed and repeated choices get."""

from collections import Counter
from itertools import cycle

import pytest

from bidaku.analysis.figures.overview import overview
from bidaku.analysis.fitting.fit_tasks import trials_to_fit
from bidaku.study import load_study, review
from tests.analysis.test_paradigms import report_of, simulated_table
from tests.support.studies import phases_of, tiny


@pytest.mark.parametrize("name", ["serial-reaction", "regularization"])
def test_the_study_is_short_and_draws_no_warning(name):
    study = load_study(name)

    assert len(study.files[f"{name}.yaml"].splitlines()) <= 70
    assert {x.name for x in review(study).findings if x.severity != "note"} <= {"no-contact"}


@pytest.mark.parametrize(("cell", "counts"), [(0, [4, 6]), (3, [2, 8])])
def test_every_noun_comes_with_its_particles_in_the_exact_proportion(cell, counts):
    phases = phases_of(load_study("regularization"), cell)
    heard = Counter(trial.stimulus for trial in phases["training"])

    assert sorted(heard.values()) == sorted(counts * 6)
    assert {heard[trial.key] for trial in phases["test"]} == {max(counts)}


@pytest.mark.parametrize("name", ["serial-reaction", "regularization"])
def test_a_pilot_is_above_chance(name):
    study = load_study(name)
    made = report_of(study, simulated_table(study, 8, lapse=0.3))

    [[fitted]] = [x.results.fits for x in made.sections if x.results.analysis.outcome == "correct"]
    assert fitted.model.to_dict()["fixed_effects"][0]["z"] > 2
    assert ("test-entropy-means" in made.tables) == (name == "regularization")


def test_entropy_is_of_each_participants_answers_to_the_same_question():
    items = "{rows: [{form: ba}, {form: di}]}"
    study = tiny("{name: a, task: choice, answers: [x, y], order: {repeats: 4}}", items=items)
    varying = cycle("xxxy")

    def edit(row):
        is_varied = row["participant"] == 1 and row["stimulus"] == "ba"
        row["response"] = next(varying) if is_varied else "xy"[row["stimulus"] == "di"]

    _, chart = overview(simulated_table(study, 2, edit=edit))
    assert list(chart.numbers["entropy"]) == pytest.approx([0.811278 / 2, 0])


def test_no_word_on_the_screen_gives_away_the_next():
    trials = phases_of(load_study("serial-reaction"))["training"]

    for first, middle, last in zip(trials[::3], trials[1::3], trials[2::3], strict=True):
        assert f"{first.key} {middle.key} {last.key}" == last.stimulus
        assert [trial.sounds for trial in (first, last)] == [(first.key,), (last.key,)]
        assert first.display["grid"] == last.display["grid"]
    rows = Counter((t.properties["word_position"], t.options.index(t.key)) for t in trials)
    assert set(rows.values()) == {72}


def test_followed_sentences_have_their_times_drawn_and_are_training_in_a_fit():
    def edit(row):
        if row["task"] == "word-by-word":
            row.update(rt_ms=100 * int(row["word_position"]), frame_ms=16.7)

    table = simulated_table(load_study("serial-reaction"), 2, edit=edit)

    times = next(chart for chart in overview(table) if chart.name == "training-times").numbers
    assert set(times["mean"]) == {100, 200, 300}
    _, fitted = trials_to_fit(table, None)
    assert fitted.scored().phases == ["prediction"]
    assert (fitted.frame["phase"] == "training").sum() == 2 * 144


def test_self_paced_reading_has_its_times_drawn_and_no_answer_to_read_a_question_against():
    study = tiny(
        "{name: read, task: word-by-word, play: none, options: text, alone: yes}",
        "{name: ask, task: yes-no, mix: same-item, show: text}",
        items="{rows: [{text: [Owls sing, Cats dig, Owls dig, Cats sing]}]}",
    )

    def edit(row):
        assert not row.get("first_response")
        if row["task"] == "word-by-word":
            row.update(rt_ms=100 * int(row["word_position"]), frame_ms=16.7)

    charts = {chart.name: chart for chart in overview(simulated_table(study, 2, edit=edit))}
    assert set(charts) == {"read-times", "ask"}
    assert set(charts["read-times"].numbers["mean"]) == {100, 200}

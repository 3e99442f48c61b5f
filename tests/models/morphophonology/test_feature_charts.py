"""Induction with a chart of many languages' sounds, or one with faulty rows."""

import pytest

from bidaku.models.morphophonology.induction import learn, score
from bidaku.models.morphophonology.problem import Given, read_problem
from bidaku.notes import collecting
from tests.language.test_feature_charts import AWKWARD, GENERAL, OWN, WORDS, table


def problem(words, chart, grammar=None):
    grammars = [Given("grammar", grammar.encode())] if grammar else []
    listed, chart = Given("words", "\n".join(words).encode()), Given("chart", chart.encode())
    return read_problem(listed, chart, {"workers": 1, "time_limit": 20}, grammars)


def test_induction_keeps_twins_apart_and_still_finds_the_rule():
    with collecting() as notes:
        twins = problem([*WORDS, "ɳat", "ɳada", "ɳadu"], OWN + AWKWARD)
    assert "the same features: n ɳ" in notes[-1]
    found = learn(twins)
    assert {"ɳad", "nut"} < set(found["lexicon"]["stem"])
    assert len(found["rules"]) == 1
    again = problem(map("".join, twins.words), OWN + AWKWARD, found["grammar"])
    assert score(again)["total_bits"] == pytest.approx(found["total_bits"])


def test_induction_takes_only_its_own_rows_of_a_general_chart():
    assert problem(WORDS, GENERAL).features.rows == table(OWN).rows


def test_induction_weighs_a_fraction_of_a_count():
    grammar = "stem: bat, nut"
    whole, halves = (score(problem([f"bat,{n}", f"nut,{n}"], OWN, grammar)) for n in (1, 0.5))
    assert (whole["data_bits"], halves["data_bits"]) == (2, 1)

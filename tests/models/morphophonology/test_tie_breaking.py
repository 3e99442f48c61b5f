import pytest

from benchmarks.mdl_paradigms import PARADIGMS, outcome
from bidaku.models.morphophonology.notation import written_rule
from bidaku.models.morphophonology.objective import description_length
from bidaku.models.morphophonology.problem import Given, example, read_problem
from bidaku.models.morphophonology.tie_breaking import narrowest_first


def test_a_class_is_renamed_to_the_narrowest_that_costs_and_does_the_same():
    text = example("catalan", "grammar").content.replace(b"/ [+nasal]", b"/ [+anterior]")
    problem = read_problem(example("catalan"), grammars=[Given("odd", text)])
    [(_, odd)] = problem.grammars
    [plain] = narrowest_first([odd], problem)
    assert written_rule(odd.rules[1]) == "[-continuant] → ∅ / [+anterior] _ #"
    assert written_rule(plain.rules[1]) == "[-continuant] → ∅ / [+nasal] _ #"
    before, after = (
        description_length(each, problem.words, problem.features, problem.settings)
        for each in (odd, plain)
    )
    assert after == pytest.approx(before)


@pytest.mark.parametrize("name", ["backness harmony", "no rule, suffixes"])
def test_the_default_weights_find_what_a_small_paradigm_has(name):
    grammar = PARADIGMS[name]
    is_found, learned, intended = outcome(grammar, None, {"workers": 1, "time_limit": 3600})
    assert is_found
    assert learned["total_bits"] <= intended["total_bits"] + 1e-6

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise, product

import pytest

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.grammar import Grammar, Lexicon
from bidaku.models.morphophonology.objective import Bits, description_length, word_list_grammar
from bidaku.models.morphophonology.problem import example, read_problem
from bidaku.models.morphophonology.search import (
    InducedGrammar,
    best_grammar,
    induce,
    restarts,
    warm_up,
)
from bidaku.models.morphophonology.search.encoding import hypothesis
from bidaku.models.morphophonology.settings import MdlSettings
from bidaku.models.progress import watching
from tests.models.morphophonology.plain_scorer import plain_costs
from tests.models.morphophonology.problems import PUBLISHED, published_problem
from tests.models.morphophonology.random_grammars import PHONETIC, random_problem

FEATURES = Features(
    {s: {f: "-+"[s in PHONETIC[f]] for f in PHONETIC} for s in "ptkbdgszmnliyɯueøoa"}
)
ALONE = MdlSettings(workers=1, time_limit=3600)
DEVOICING = (
    "bat bada bado lok loga logo tip tiba tibo mas maza mazo "
    "kut kuta kuto nik nika niko sum suma sumo pel pela pelo"
)
SHORT = "bat bada bado lok loga logo tip tiba tibo mas maza mazo kut kuta kuto"


def forms(text):
    return [tuple(word) for word in text.split()]


def paradigm(*slots):
    choices = ([each.strip("-") for each in slot.split()] for slot in slots)
    return " ".join(map("".join, product(*choices)))


def learned(text, seed=0, on_best=None, **changed):
    return induce(forms(text), FEATURES, ALONE.model_copy(update=changed), seed, on_best)


def states(grammar):
    return [{"".join(morpheme) for morpheme in state} for state in grammar.lexicon.states]


def reaches_its_target(problem):
    _, words, features, settings, target = problem
    total = description_length(target, words, features, settings).total + 0.01

    def on_best(grammar, bits, seconds):
        if bits.total <= total:
            raise KeyboardInterrupt

    settings = settings.model_copy(update={"workers": 1, "time_limit": 3600})
    return induce(words, features, settings, 0, on_best).bits.total <= total


@pytest.mark.parametrize("name", PUBLISHED)
def test_it_matches_or_beats_the_published_grammars(name, reference_data):
    assert reaches_its_target(published_problem(reference_data / "mdl" / name))


@pytest.mark.parametrize("seed", [0, 3, 4, 5, 7, 10, 13, 17, 25, 32])
def test_it_matches_or_beats_random_grammars(seed):
    assert reaches_its_target(random_problem(seed))


@pytest.mark.parametrize("seed", [7006, 7046])
def test_it_finds_paradigms_that_are_worse_than_a_list_until_all_their_rules_are_known(seed):
    assert reaches_its_target(random_problem(seed))


def test_it_finds_an_optional_rule_that_only_two_words_show():
    assert reaches_its_target(random_problem(7088))


def test_the_default_weights_find_the_rule_in_a_small_paradigm():
    seen = []
    found = learned(DEVOICING, on_best=lambda *told: seen.append(told))
    assert found.stopped == "converged"
    assert states(found.grammar)[0] == {"bad", "log", "tib", "maz", "kut", "nik", "sum", "pel"}
    assert [rule.text for rule in found.grammar.rules] == ["[-son] -> [-voice] / _ #"]
    assert found.bits == description_length(found.grammar, forms(DEVOICING), FEATURES, ALONE)
    assert seen[0][0] == word_list_grammar(forms(DEVOICING))
    assert seen[-1][:2] == (found.grammar, found.bits)
    assert all(later[1].total < earlier[1].total for earlier, later in pairwise(seen))


def test_the_result_prints_its_grammar_its_bits_and_how_it_stopped():
    grammar = Grammar(
        Lexicon.chain([forms("bad log"), [(), ("a",)]]), (Rule.parse("d -> t", FEATURES),)
    )
    found = InducedGrammar(grammar, Bits(1, 2, 3, 15), (), "converged", 1.5)
    assert repr(found).splitlines() == [
        "Grammar (morphemes: 2 + 2; rules: 1)",
        "  list 1: bad, log",
        "  list 2: ∅, a",
        "  rule 1: d -> t",
        "15.00 bits (unweighted: lexicon 2.00, rules 3.00, data 1.00)",
        "Stopped after 1.5 s: converged. Ties: 0.",
    ]
    assert len(repr(word_list_grammar(product("ptk", repeat=8)))) < 200


def test_a_problem_prints_its_size_and_the_settings_that_were_changed():
    shown = repr(read_problem(example("catalan"), settings={"max_rules": 2}))
    assert shown.startswith("<Problem: 70 words, 70 tokens; ")
    assert "settings: {'max_rules': 2};" in shown


def test_the_search_stops_when_regular_restarts_agree_on_the_paradigm(monkeypatch):
    monkeypatch.setattr(restarts.RestartCounts, "has_converged", lambda *_: False)
    monkeypatch.setattr(restarts, "restarts_to_settle", lambda _: 3)
    found = learned(DEVOICING, time_limit=120)
    assert found.stopped == "converged"
    assert [len(state) for state in found.grammar.lexicon.states] == [8, 3]


def test_an_easy_problem_starts_no_process(monkeypatch):
    monkeypatch.setattr(restarts, "monotonic", lambda: 0)
    monkeypatch.setattr(restarts, "core_count", lambda: 2)
    monkeypatch.delattr(restarts, "Workers")
    assert learned("ta ta ki", workers=2).stopped == "converged"


def test_it_invents_no_rule_and_finds_three_slots():
    slots = "ku ses no", "bad lig tomp pelu", "en ak izo"
    found = learned(paradigm(*slots))
    assert states(found.grammar) == [set(slot.split()) for slot in slots]
    assert not found.grammar.rules


def test_stems_that_take_different_suffixes_get_states_of_their_own():
    words = f"{paradigm('bad lig tom pes', 'un ak izo')} {paradigm('kul nep sod gim', 'et ola')}"
    found = learned(words, max_rules=0)
    assert plain_costs(found.grammar, FEATURES, ALONE).keys() == set(words.split())
    assert sorted(map(len, states(found.grammar))) == [2, 3, 4, 4]


def test_frequent_bare_stems_skip_the_suffixes():
    stems = "bad lig tom pes kul"
    found = learned(" ".join([paradigm(stems, "un ak izo"), *[stems] * 3]), max_rules=0)
    assert states(found.grammar) == [set(stems.split()), {"un", "ak", "izo"}]


def test_a_rule_at_the_start_of_the_word_needs_its_switch():
    words = paradigm("a- o- e-", "bil dom gun bes tul kim") + " pil tom kun pes tul kim"
    found = learned(words, initial_boundary=True)
    assert [rule.text for rule in found.grammar.rules] == ["[-son] -> [-voice] / # _"]


def test_it_keeps_within_the_limits():
    found = learned(DEVOICING, max_inner_states=1, max_rules=1, max_context_bundles=0)
    assert len(found.grammar.lexicon.states) == 1
    assert all("/" not in rule.text for rule in found.grammar.rules)


def test_ties_are_other_grammars_of_the_same_length():
    words = paradigm("bad lig tom", "s", "un ak izo")
    found = learned(words)
    stems = {min(states(each)[0]) for each in (found.grammar, *found.ties)}
    assert stems == {"bad", "bads"}
    for tie in found.ties:
        bits = description_length(tie, forms(words), FEATURES, ALONE)
        assert bits.total == pytest.approx(found.bits.total)


@pytest.mark.parametrize("text", ["a", "a a a", "ta ta ki", "a" * 60 + " " + "a" * 59])
def test_next_to_no_data_is_no_worse_than_its_list(text):
    listed = description_length(word_list_grammar(forms(text)), forms(text), FEATURES, ALONE)
    assert learned(text).bits.total <= listed.total


def test_the_time_limit_gives_the_best_so_far():
    found = learned(DEVOICING, time_limit=1e-9)
    assert found.stopped == "time limit"
    assert found.bits == description_length(found.grammar, forms(DEVOICING), FEATURES, ALONE)


def test_an_interruption_gives_the_best_so_far():
    seen = []

    def on_best(grammar, bits, seconds):
        seen.append(grammar)
        if len(seen) == 2:
            raise KeyboardInterrupt

    found = learned(DEVOICING, on_best=on_best)
    assert (found.stopped, found.grammar) == ("interrupted", seen[1])


@pytest.mark.parametrize("workers", [1, 2])
def test_a_watcher_can_end_the_search_before_any_gain(workers, monkeypatch):
    def stop(seconds, limit):
        raise InterruptedError(f"{seconds} of {limit}")

    monkeypatch.setattr(restarts, "_SERIAL_SECONDS", -1)
    monkeypatch.setattr(restarts, "core_count", lambda: 2)
    seen = []
    with watching(stop), pytest.raises(InterruptedError, match=r"\d+ of 3600"):
        learned(DEVOICING, on_best=lambda *told: seen.append(told), workers=workers)
    assert len(seen) == 1


def test_compiling_does_not_count_against_the_time_limit(monkeypatch):
    clock = [0]
    for module in (best_grammar, hypothesis, restarts):
        monkeypatch.setattr(module, "monotonic", lambda: clock[-1])
    monkeypatch.setattr(warm_up, "warm_up", lambda: clock.append(5000))
    found = learned("ta ta ki")
    assert (clock, found.stopped, found.seconds) == ([0, 5000], "converged", 0)


@cache
def history(workers):
    seen = []
    found = learned(SHORT, 5, lambda *told: seen.append(told[:2]), workers=workers)
    return seen, found.ties, found.stopped


def test_two_processes_started_from_a_thread_find_what_one_does(monkeypatch):
    monkeypatch.setattr(restarts, "_SERIAL_SECONDS", -1)
    monkeypatch.setattr(restarts, "core_count", lambda: 2)
    with ThreadPoolExecutor(1) as thread:
        assert history(workers=1) == thread.submit(history, workers=2).result()


FRESH_SEARCH = """
import gc, pickle, sys
from numba.extending import is_jitted
from bidaku.models.morphophonology.search import induce, warm_up

def compiled():
    return sum(len(each.signatures) for each in gc.get_objects() if is_jitted(each))

warm_up.warm_up()
before, seen = compiled(), []
induce(*pickle.load(sys.stdin.buffer), 5, lambda *told: seen.append(told[:2]))
pickle.dump((before, compiled(), seen), sys.stdout.buffer)
"""


@pytest.fixture(scope="module")
def in_a_fresh_process():
    """How many functions were compiled after warming up and after a search, and its grammars."""
    output = subprocess.check_output(
        [sys.executable, "-c", FRESH_SEARCH],
        input=pickle.dumps((forms(SHORT), FEATURES, ALONE)),
        env=os.environ | {"PYTHONHASHSEED": "12345"},
    )
    return pickle.loads(output)


def test_nothing_is_left_to_compile_after_warming_up(in_a_fresh_process):
    before, after, _ = in_a_fresh_process
    assert before == after > 0


def test_the_grammars_do_not_depend_on_pythons_hash_seed(in_a_fresh_process):
    seen = history(workers=1)[0]
    assert len(seen) > 2
    assert in_a_fresh_process[2] == seen


@pytest.mark.parametrize(
    ("text", "says"), [("", "no words"), ("ta" * 31, "62 segments"), ("taq", "“q” in “taq”")]
)
def test_words_that_cannot_be_searched_are_refused(text, says):
    with pytest.raises(UserError, match=says):
        learned(text)


def test_features_may_have_named_values_if_each_is_one_word():
    def table(lips):
        places = {"p": lips, "m": lips, "t": "tip", "n": "tip", "a": "0", "i": "palate"}
        return Features({s: {"place": p, "nasal": "-+"[s in "mn"]} for s, p in places.items()})

    words = paradigm("tin pan nan itin apa mati tam nit", "a ti pi").replace("np", "mp")
    rules = induce(forms(words), table("lips"), ALONE).grammar.rules
    assert [rule.text for rule in rules] == ["[+nasal] -> [place=lips] / _ [place=lips]"]
    with pytest.raises(UserError, match="“both lips” of the feature `place`"):
        induce(forms(words), table("both lips"), ALONE)

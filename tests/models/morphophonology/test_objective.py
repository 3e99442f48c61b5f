from itertools import product
from math import inf, log2
from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.grammar import END, START, Grammar, Lexicon
from bidaku.models.morphophonology.objective import (
    derive,
    derive_all,
    description_length,
    word_list_grammar,
)
from bidaku.models.morphophonology.parser import is_inert
from bidaku.models.morphophonology.settings import MdlSettings
from tests.models.morphophonology.plain_scorer import plain_bits, plain_costs
from tests.models.morphophonology.problems import PUBLISHED, published_problem, rows
from tests.models.morphophonology.random_grammars import random_problem, random_rule, surface

ROWS = {"t": "---", "d": "-+-", "n": "-++", "a": "++-", "ã": "+++"}
FEATURES = Features(
    {s: dict(zip(["syll", "voice", "nasal"], row, strict=True)) for s, row in ROWS.items()}
)
SETTINGS = MdlSettings()


def grammar_of(slots, *rules):
    lexicon = Lexicon.chain([map(tuple, slot) for slot in slots])
    return Grammar(lexicon, tuple(Rule.parse(rule, FEATURES, may_be_empty=True) for rule in rules))


def bits(grammar, *words, settings=SETTINGS):
    return description_length(grammar, map(tuple, words), FEATURES, settings)


def wild_grammar(rng, has_cycles):
    """Any graph and any rules: inert, optional, starred, inserting one of several."""
    switches = ["word_boundary", "initial_boundary", "morpheme_boundary", "kleene_star"]
    weights = {f"{part}_weight": rng.uniform(1, 20) for part in ("data", "lexicon", "rule")}
    chosen = {name: rng.random() < 0.6 for name in [*switches, "restricted_alphabet"]}
    settings, count = MdlSettings(**chosen, **weights), rng.randint(1, 3 - has_cycles)
    states = tuple(
        tuple(
            tuple(rng.choices([*ROWS], k=rng.randint(has_cycles, 2)))
            for _ in range(rng.randint(1, 3))
        )
        for _ in range(count)
    )
    order = [START, *range(count), END]
    transitions = {
        (origin, to)
        for (i, origin), (j, to) in product(enumerate(order), repeat=2)
        if origin != END and to != START
        if j == i + 1 or ((j > i or has_cycles) and rng.random() < 0.4)
    }
    texts = [random_rule(rng, FEATURES, settings, optional=0.3) for _ in range(rng.randint(0, 3))]
    # With no deletion, a word of n segments has at most n morphemes, so a cycle can be cut short.
    texts = [text for text in texts if not (has_cycles and "-> 0" in text)]
    rules = tuple(Rule.parse(text, FEATURES, may_be_empty=True) for text in texts)
    return Grammar(Lexicon(states, frozenset(transitions)), rules), settings


@pytest.mark.parametrize("has_cycles", [False, True])
def test_it_agrees_with_the_plain_scorer_on_random_grammars(has_cycles):
    longest = 3 if has_cycles else inf
    short = [word for length in range(4) for word in product(ROWS, repeat=length)]
    for seed in range(150):
        rng = Random(seed)
        grammar, settings = wild_grammar(rng, has_cycles)
        costs = plain_costs(grammar, FEATURES, settings, longest)
        made = [tuple(word) for word in sorted(costs) if len(word) <= longest]
        tokens = rng.choices(made, k=20) if made else []
        found = derive_all(grammar, short + tokens, FEATURES, settings)
        expected = [costs.get("".join(word), inf) for word in short + tokens]
        assert [each.bits if each else inf for each in found] == pytest.approx(expected), seed
        plain = plain_bits(grammar, tokens, FEATURES, settings, longest)
        assert description_length(grammar, tokens, FEATURES, settings) == pytest.approx(plain)


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_the_plain_scorer_on_random_languages(seed):
    _, words, features, settings, grammar = random_problem(seed)
    found = description_length(grammar, words, features, settings)
    assert found.total < inf
    assert found == pytest.approx(plain_bits(grammar, words, features, settings))


def test_whatever_the_rules_give_a_study_has_a_derivation():
    for seed in range(100):
        rng = Random(seed)
        grammar, settings = wild_grammar(rng, has_cycles=False)
        joint = ("+",) * settings.morpheme_boundary
        form = [s for state in grammar.lexicon.states for s in rng.choice(state) + joint]
        said = surface(form, [rule for rule in grammar.rules if not is_inert(rule)], rng.choice)
        assert derive(grammar, tuple(s for s in said if s != "+"), FEATURES, settings)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_grammars_have_their_published_lengths(name, reference_data):
    _, words, features, settings, target = published_problem(reference_data / "mdl" / name)
    given = dict(rows(reference_data / "mdl" / name / "settings.csv"))
    expected = [
        float(given[f"target_{part}_bits"]) for part in ("data", "lexicon", "rule", "total")
    ]
    assert description_length(target, words, features, settings) == pytest.approx(
        expected, abs=0.01
    )
    listed = description_length(word_list_grammar(words), words, features, settings)
    assert listed.total == pytest.approx(float(given["word_list_total_bits"]), abs=0.01)


def test_a_derivation_shows_its_morphemes_and_each_rules_work():
    grammar = grammar_of([["tan", "da"], ["d", ""]], "a -> ã / _ n", "n -> 0 / _ d", "d -> t / _ #")
    found = derive(grammar, tuple("tãt"), FEATURES, SETTINGS)
    assert found.morphemes == ((0, tuple("tan")), (1, ("d",)))
    assert ["".join(f) for f in (found.underlying, *found.forms)] == ["tand", "tãnd", "tãd", "tãt"]
    assert found.bits == 2


def test_a_word_with_no_derivation_makes_the_total_infinite():
    assert bits(grammar_of([["tad"]], "d -> t / _ #"), "tat", "tad").total == inf


def test_a_word_is_parsed_past_any_number_of_deleted_or_empty_morphemes():
    lexicon = Lexicon((((), ("t",), ("a",)),), frozenset({(START, 0), (0, 0), (0, END)}))
    grammar = Grammar(lexicon, (Rule.parse("t -> 0", FEATURES),))
    assert bits(grammar, "aa").data == pytest.approx(2 * log2(6))
    assert bits(grammar, "at").data == inf


def test_a_long_word_with_a_choice_at_every_gap_is_parsed_without_listing_them():
    grammar = grammar_of([["t" * 50]], "0 -> [+syll] / t _ (optional)")
    assert bits(grammar, "tat" * 25).data == pytest.approx(50 * log2(3))


@pytest.mark.parametrize(
    "rule",
    ["[+voice] -> [-voice] / _ #", "[-syll] -> 0 / [+syll -voice]* _", "[+syll] -> [+voice] / _"],
)
def test_an_inert_rule_does_nothing_but_is_paid_for(rule):
    grammar = grammar_of([["tad"]], rule)
    found = bits(grammar, "tad")
    assert found.data == 0 < found.rules
    assert found == pytest.approx(plain_bits(grammar, ["tad"], FEATURES, SETTINGS))


def test_a_segment_costs_what_its_shortest_bundle_does():
    named = grammar_of([["tad"]], "d -> t / a _")
    featured = grammar_of([["tad"]], "[-syll +voice -nasal] -> [-voice] / [+syll -nasal] _")
    assert bits(named, "tat") == bits(featured, "tat")


@pytest.mark.parametrize(
    ("rule", "changed", "says"),
    [
        ("d -> t / _ #", {"word_boundary": False}, "`word_boundary`"),
        ("d -> t / # _", {}, "`initial_boundary`"),
        ("d -> t / _ +", {}, "`morpheme_boundary`"),
        ("d -> t / _ a* t", {"kleene_star": False}, "`kleene_star`"),
        ("d -> t / _ ... t", {}, "no features name"),
    ],
)
def test_a_rule_that_the_settings_cannot_price_is_refused(rule, changed, says):
    with pytest.raises(UserError, match=says):
        bits(grammar_of([["tad"]], rule), "tad", settings=MdlSettings(**changed))


def test_an_unknown_segment_is_named():
    with pytest.raises(UserError, match="“x” in “tax”"):
        bits(grammar_of([["ta"]]), "tax")

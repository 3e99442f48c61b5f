from itertools import product

import pytest

from bidaku.language.features import built_in_features
from bidaku.models.morphophonology.grammar import Grammar, Lexicon
from bidaku.models.morphophonology.grammar_files import parse_grammar
from bidaku.models.morphophonology.inventory import inventory
from bidaku.models.morphophonology.new_words import NewWords
from bidaku.models.morphophonology.objective import derive, description_length
from bidaku.models.morphophonology.settings import MdlSettings

FEATURES = inventory("tdia")


def by_trying_every_morpheme(grammar, word, settings):
    def lexicon_bits(each):
        return description_length(each, [], FEATURES, settings).lexicon

    if found := derive(grammar, word, FEATURES, settings):
        return found.bits
    costs, states = [], grammar.lexicon.states
    forms = [form for length in (1, 2, 3) for form in product(FEATURES.rows, repeat=length)]
    for state, form in product(range(len(states)), forms):
        grown = tuple((*each, form) if at == state else each for at, each in enumerate(states))
        larger = Grammar(Lexicon(grown, grammar.lexicon.transitions), grammar.rules)
        if found := derive(larger, word, FEATURES, settings):
            costs.append(found.bits + lexicon_bits(larger) - lexicon_bits(grammar))
    return min(costs, default=None)


@pytest.mark.parametrize(
    ("rule", "has_boundary"),
    [("d -> t / _ #", False), ("0 -> i / C _ C", False), ("V -> 0 / _ + V", True)],
)
def test_the_new_morpheme_is_the_cheapest_that_there_is(rule, has_boundary):
    grammar = parse_grammar(f"stem: tad, da\nsuffix: 0, a, t\n{rule}", "g", FEATURES)
    settings = MdlSettings(morpheme_boundary=has_boundary)
    new_words = NewWords(grammar, FEATURES, settings)
    for word in map(tuple, ["tat", "dit", "did", "ida", "dai", "dt"]):
        added = new_words.add(word)
        expected = by_trying_every_morpheme(grammar, word, settings)
        assert (added and added.bits) == pytest.approx(expected)


def test_a_rule_reaches_sounds_that_were_never_heard():
    grammar = parse_grammar("stem: tad\nsuffix: 0, a\n[-sonorant] -> [-voice] / _ #", "g", FEATURES)
    new_words = NewWords(grammar, FEATURES, MdlSettings())
    assert new_words.add(tuple(built_in_features().split("luz"))) is None
    assert new_words.add(tuple("luza")).morphemes == (tuple("luz"),)

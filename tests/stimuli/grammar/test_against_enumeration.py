"""Random grammars, against the obvious way to list a language: build all its short strings."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.stimuli.grammar.parser import Parser
from bidaku.stimuli.grammar.proportions import ProportionalDraw
from bidaku.stimuli.grammar.rules import read_grammar
from bidaku.stimuli.grammar.sentences import Bounds, sentences_of
from bidaku.stimuli.grammar.violations import Violations
from bidaku.stimuli.grammar.words import Word

LETTERS, NAMES, LONGEST = "xyz", "ABC", 5


def random_rules(rng):
    """Left and right recursion, empty alternatives, copies and ambiguity all come up."""

    def alternative():
        symbols = rng.choices(LETTERS * 2 + NAMES, k=rng.choice([0, 1, 1, 2, 2, 3]))
        if symbols and rng.random() < 0.2:
            symbols.append("=" + rng.choice(symbols))
        return " ".join(symbols) or "nothing"

    return {name: sorted({alternative() for _ in range(rng.randint(2, 3))}) for name in NAMES}


def language_of(rules, longest):
    strings = {name: set() for name in rules} | {letter: {letter} for letter in LETTERS}
    while True:
        before = sum(map(len, strings.values()))
        for name, alternatives in rules.items():
            for alternative in alternatives:
                made = [("", {})]
                for symbol in alternative.replace("nothing", "").split():
                    made = [
                        (text + part, last | {symbol: part})
                        for text, last in made
                        for part in ([last[symbol[1]]] if "=" in symbol else strings[symbol])
                        if len(text + part) <= longest
                    ]
                strings[name] |= {text for text, _ in made}
        if sum(map(len, strings.values())) == before:
            return strings["A"]


@cache
def usable_grammar(seed):
    rng = Random(seed)
    while True:
        try:
            grammar = read_grammar(rules := random_rules(rng), (), None, ())
            sentences(grammar, 2, LONGEST)
        except UserError:  # It never ends, or has too few sentences or too many derivations.
            continue
        if len(language_of(rules, LONGEST) - {"", *LETTERS}) > 1:
            return rules, grammar


def sentences(grammar, *length):
    return sentences_of(grammar, Bounds(length, (), spaces=True), None, Random(0), ())


@pytest.mark.parametrize("seed", range(40))
def test_the_sentences_and_the_parser_agree_with_the_language(seed):
    rules, grammar = usable_grammar(seed)
    language, parser = language_of(rules, LONGEST), Parser(grammar)
    made = {item["form"].replace(" ", "") for item in sentences(grammar, 2, LONGEST)}
    assert made == {text for text in language if len(text) >= 2}
    for text in (each for size in range(1, LONGEST + 1) for each in product(LETTERS, repeat=size)):
        assert parser.accepts(Word(0, {"form": x}) for x in text) == ("".join(text) in language)


def edited(text, letters):
    for at in range(len(text) + 1):
        yield from (("insert", at + 1, text[:at] + x + text[at:]) for x in letters)
        if at < len(text):
            yield "delete", at + 1, text[:at] + text[at + 1 :]
            yield from (("replace", at + 1, text[:at] + x + text[at + 1 :]) for x in letters)
        if at + 1 < len(text):
            yield "swap", at + 1, text[:at] + text[at + 1] + text[at] + text[at + 2 :]


@pytest.mark.parametrize("seed", range(40))
def test_a_violation_is_the_stated_edit_and_is_refused_only_if_there_is_none(seed):
    rules, grammar = usable_grammar(seed)
    rng, language, items = Random(seed), language_of(rules, LONGEST + 1), sentences(grammar, 2, 5)
    edits = rng.sample(["replace", "swap", "insert", "delete"], rng.randint(1, 3))
    texts = [item["form"].replace(" ", "") for item in items]
    letters = set("".join(texts))
    possible = [
        {x for x in edited(text, letters) if x[0] in edits and x[2] not in language}
        for text in texts
    ]
    violations = Violations(grammar, edits, (), rng, spaces=True)
    if not all(possible):
        with pytest.raises(UserError, match="no violations"):
            violations.attach(items, ["foil"])
        return
    for item, its in zip(violations.attach(items, ["foil"]), possible, strict=True):
        assert (item["foil_edit"], int(item["foil_edit_at"]), item["foil"].replace(" ", "")) in its


@pytest.mark.parametrize("seed", range(40))
def test_every_weighted_choice_is_exact_within_each_group(seed):
    rng = Random(seed)
    weights = {}
    for name in "PQR":
        cuts = [0, *sorted(rng.sample(range(1, 12), rng.randint(1, 3))), 12]
        weights[name] = {f"{name}o{'i' * n}": cuts[n + 1] - cuts[n] for n in range(len(cuts) - 1)}
    rules = {"S": [" ".join(rng.sample("PQRNV", 5))], "N": ["a | b | c"], "V": ["d | e | f | g"]}
    rules |= {name: [f"{word} ({n})" for word, n in each.items()] for name, each in weights.items()}
    items, draw = (
        sentences(read_grammar(rules, (), None, ())),
        ProportionalDraw(rng, (), reuse=True),
    )
    for noun in "abc":
        drawn = draw.draw([item for item in items if item["n"] == noun], 12)
        for name, its in weights.items():
            assert Counter(item[name.lower()] for item in drawn) == its
        assert set(Counter(item["v"] for item in drawn).values()) == {3}


def test_two_weighted_choices_do_not_keep_in_step():
    rules = {"S": ["P Q R"], "P": [f"p{'a' * n} (1)" for n in range(10)]}
    rules |= {"Q": ["ka (3) | po (2)"], "R": ["mi (3) | su (2)"]}
    items, both = sentences(read_grammar(rules, (), None, ())), 0
    for seed in range(200):
        drawn = ProportionalDraw(Random(seed), (), reuse=False).draw(items, 10)
        both += sum((item["q"], item["r"]) == ("ka", "mi") for item in drawn)
    assert both / 2000 == pytest.approx(Fraction(9, 25), abs=0.03)

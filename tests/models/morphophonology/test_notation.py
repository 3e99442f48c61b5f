"""A grammar is written as a phonologist would, and read back."""

import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.language.features import built_in_features, features_from_text
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.grammar import END, START, Grammar, Lexicon
from bidaku.models.morphophonology.grammar_files import parse_grammar
from bidaku.models.morphophonology.notation import written_grammar
from bidaku.models.morphophonology.slots import in_reading_order

IPA = built_in_features()
# Symbols that the notation also uses, and one that two others spell.
AWKWARD = features_from_text(
    "segment,syllabic,voice,long\n0,+,+,-\na:,+,+,+\nε,+,-,-\n-,-,-,-\nt,-,+,-\ns,-,-,+\nts,-,+,+",
    "awkward",
)
BUNDLES = st.sampled_from(["[+voice]", "[-voice]", "[+syllabic]", "[-syllabic +voice]"])
CONTEXTS = st.lists(BUNDLES | BUNDLES.map("{}*".format) | st.sampled_from("#+"), max_size=3)


@st.composite
def grammars(draw, features, symbols):
    morphemes = st.lists(st.sampled_from(symbols), max_size=4).map(tuple)
    states = draw(st.lists(st.lists(morphemes, min_size=1, max_size=25).map(tuple), min_size=1,
                           max_size=5))  # fmt: skip
    inner = range(len(states))
    steps = list(product([START, *inner], [*inner, END]))
    if draw(st.booleans()):
        steps = [(a, b) for a, b in steps if a < b or b == END]
    transitions = frozenset(step for step in steps if draw(st.integers(0, 2)))
    rules = []
    for _ in range(draw(st.integers(0, 3))):
        old, new = draw(BUNDLES), draw(BUNDLES)
        old, new = draw(st.sampled_from([(old, new), ("0", new), (old, "0")]))
        left, right = (" ".join(draw(CONTEXTS)) for _ in range(2))
        kind = draw(st.sampled_from(["", "(optional)", "(obligatory)"]))
        rules.append(Rule.parse(f"{old} -> {new} / {left} _ {right} {kind}", features))
    return Grammar(Lexicon(tuple(states), transitions), tuple(rules))


def meaning(rule):
    return rule.source, rule.target, rule.outcomes, rule.left, rule.right, rule.is_optional


@pytest.mark.parametrize(
    ("features", "symbols"), [(IPA, ["t", "ʃ", "tʃ", "a", "ɪ", "aɪ"]), (AWKWARD, [*AWKWARD.rows])]
)
@given(data=st.data())
def test_any_grammar_is_read_back_as_it_was_written(features, symbols, data):
    grammar = data.draw(grammars(features, symbols))
    text = written_grammar(grammar, features)
    again = parse_grammar(text, "g.txt", features)
    assert again.lexicon == grammar.lexicon
    assert list(map(meaning, again.rules)) == list(map(meaning, grammar.rules))
    assert written_grammar(again, features) == text


def rewritten(text):
    grammar = parse_grammar(text, "g.txt", IPA)
    return written_grammar(Grammar(in_reading_order(grammar.lexicon), grammar.rules), IPA)


def test_stems_and_affixes_are_named_and_put_in_order():
    assert rewritten(
        "b: s, 0\nc: kat, dog\na: un\nword: (a) c b\n0->ə/[+strident]_[+strident] (optional)"
    ).splitlines() == [
        "Lexicon",
        "  word:   (prefix) + stem + suffix",
        "  prefix: un-",
        "  stem:   dog, kat",
        "  suffix: ∅, -s",
        "",
        "Rules, in order",
        "  1. ∅ → ə/[+strident]_[+strident] (optional)",
    ]


def test_classes_of_stems_get_a_template_each_and_a_cycle_gets_its_transitions():
    classes = rewritten("a: kat\nb: dog\nc: s\nd: z\nword: a (c)\nword: b (d)")
    assert re.findall(r"word: +(.*)", classes) == ["stem1 + (suffix2)", "stem2 + (suffix1)"]
    cycle = rewritten("w: ba, ku\nafter start: w\nafter w: w, end")
    assert re.findall(r"after (\w+): +(.*)", cycle) == [("start", "stem"), ("stem", "stem, end")]


def test_a_grammar_as_people_type_it_is_the_same_grammar():
    plain = parse_grammar(
        "stem: ev, dal\nsuffix: ∅, lar\n[+syllabic] -> [-back] / [-back] [-syllabic]* _\nr->0/_ #",
        "plain",
        IPA,
    )
    typed = parse_grammar(
        "# My analysis\r\nLEXICON:\r\nStem : /ev/,\r\n\t/dal/,\r\n\r\nSuffix: Ø, –lar\r\nRules:\r\n"
        "1) V --> [−back] / [-back] C0 ___\r\n2. r → Ø / __ #\r\n---\r\nanything at all",
        "typed",
        IPA,
    )
    assert typed.lexicon == plain.lexicon
    assert [rule.table for rule in typed.rules] == [rule.table for rule in plain.rules]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "g.txt has no morphemes"),
        ("stem: ka\nsuffix s", "g.txt:2: “suffix s” is neither a list nor a rule"),
        ("stem: ka,\n   ǂa", "g.txt:2: “ǂ” in “ǂa” is not in the feature table"),
        ("stem: ka ta", "g.txt:1: “ka ta” has a space"),
        ("stem: ka\nstem: ta", "g.txt:2: the name `stem` is taken"),
        ("stem: ka\nsuffix:", "g.txt:2: `suffix` is empty"),
        ("stem: ka\n\nword: stme", "g.txt:3: there is no list `stme`. Did you mean `stem`"),
        ("stem: ka\nsuffix: s\nword: stem", "g.txt:2: no word has `suffix`"),
        ("stem: ka\nafter stem: end", "g.txt:2: say what a word begins with"),
        ("stem: ka\nword: stem\nafter stem: end", "g.txt:3: use `word` lines or `after` lines"),
        ("a: a\nb: b\nc: k\nword: a b\nword: b c", "g.txt:5: .* would also allow “b”"),
        ("stem: ka\nword: stem stem", "g.txt:2: .* would also allow “stem”"),
        ("stem: ka\nk -> [+voise]", "g.txt:2: there is no feature `voise`. Did you mean `voice`"),
        ("stem: ka\nk -> g / a", "g.txt:2: .* is not a rule"),
        ("stem: ka\nV -> [αback] / [αback] _", "g.txt:2: rules have no α variables"),
        ("stem: ka\nk -> g / _ a a a a a a a", "g.txt:2: a context has at most 6 items"),
        ("stem: ka\n" + "k -> g\n" * 13, "g.txt:14: a grammar has at most"),
    ],
)
def test_a_mistake_is_refused_by_its_line(text, message):
    with pytest.raises(UserError, match=message):
        parse_grammar(text, "g.txt", IPA)

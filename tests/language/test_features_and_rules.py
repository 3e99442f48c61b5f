import subprocess
import sys
from itertools import product

import pytest

from bidaku.errors import UserError
from bidaku.language.features import Features, built_in_features
from bidaku.language.patterns import Pattern
from bidaku.language.phones import is_vowel
from bidaku.language.rules import Rule, derive
from bidaku.language.spelling import Spelling
from bidaku.tables import parse_table

FEATURES = built_in_features()


def own(text):
    return Features.from_table(parse_table(text.encode(), "own.csv"), "own.csv")


def surface(form, *rules, choose=min):
    return derive(form, [Rule.parse(rule, FEATURES) for rule in rules], FEATURES, choose)


def test_the_built_in_table_tells_every_segment_apart_and_knows_its_vowels():
    assert len({tuple(row.values()) for row in FEATURES.rows.values()}) == len(FEATURES.rows)
    assert FEATURES.matching({"syllabic": "+"}) == set(filter(is_vowel, FEATURES.rows))
    assert FEATURES.matching(FEATURES.bundle("[+nasal +labial]")) == {"m"}
    assert FEATURES.split("ˈʤa.ɡi") == ["dʒ", "a", "g", "i"]


@pytest.mark.parametrize("marks", [("-", "+"), ("no", "Yes"), ("0", "1")])
def test_a_users_table_may_spell_its_values_in_many_ways(marks):
    no, yes = marks
    features = own(f"SEGMENT,Voicing,Place\rp,{no},lips\rb,{yes},lips\rsh,{no},palate")
    assert features.matching(features.bundle("-voicing place=lips")) == {"p"}
    assert features.split("shb") == ["sh", "b"]


def test_the_segments_need_not_be_the_first_column():
    assert own("voice,Segment\n+,b\n-,p").rows == {"b": {"voice": "+"}, "p": {"voice": "-"}}


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        (lambda: FEATURES.split("paʁa"), "“ʁ” in “paʁa”"),
        (lambda: FEATURES.bundle("+nasel"), "Did you mean `nasal`"),
        (lambda: FEATURES.bundle("nasal"), "needs a value"),
        (lambda: surface("pa", "p b"), "not a rule"),
        (lambda: surface("pa", "p -> b / a"), "not a rule"),
        (lambda: surface("pa", "[+nasal -> b"), "stray bracket"),
        (lambda: surface("la", "l -> [-voice]"), "turns “l” into a sound that is not"),
    ],
)
def test_a_mistake_is_named(mistake, says):
    with pytest.raises(UserError, match=says):
        mistake()


HARMONY = "[+syllabic] -> [-back -round] / [+syllabic -back] [-syllabic]* _"
NASAL_LOSS, STOP_LOSS = "[+nasal] -> 0 / _ #", "[-continuant] -> 0 / [+nasal] _ #"


@pytest.mark.parametrize(
    ("form", "rules", "expected"),
    [
        ("ˈki.to.mu pu.mu", [HARMONY], "ˈki.te.mi pu.mu"),
        ("ki+mu", [HARMONY], "kimu"),
        ("ki+mu", ["u -> i / i + m _"], "kimi"),
        ("ka.lent ku.zin", [NASAL_LOSS, STOP_LOSS], "ka.len ku.zi"),
        ("ka.lent", [STOP_LOSS, NASAL_LOSS], "ka.le"),
        ("tdd", ["[-sonorant] -> [-voice] / [-voice] _"], "ttt"),
        ("ddt", ["[-sonorant] -> [-voice] / _ [-voice]"], "dtt"),
        ("att", ["[-syllabic] -> 0 / [+syllabic] _"], "a"),
        ("a.pa.t", ["t → ∅", "0 -> ʔ / # _ a"], "ʔa.pa"),
        ("bus", ["0 -> ə / s _ #"], "busə"),
    ],
)
def test_rules_apply_in_order_from_left_to_right(form, rules, expected):
    assert surface(form, *rules) == expected


def test_an_optional_rule_offers_both_outcomes():
    assert {surface("pa", "p -> b (optional)", choose=pick) for pick in (min, max)} == {"pa", "ba"}


def test_patterns_match_as_their_definition_says():
    pattern = Pattern.parse("# [+nasal] ... t* a #", FEATURES)
    for word in (word for length in range(5) for word in product("mta", repeat=length)):
        assert pattern.occurs_in(word) == (len(word) > 1 and word[0] == "m" and word[-1] == "a")


def test_spelling_takes_the_longest_match_and_drops_marks():
    assert Spelling({"ʃ": "sh", "ʧ": "ch", "ŋ": "ng"})("ˈtʃa.ʃiŋ ku") == "chashing ku"


def test_a_rule_may_not_rewrite_a_boundary():
    with pytest.raises(UserError, match="rewrites a boundary"):
        surface("pa", "# -> a")


def test_importing_the_rules_does_not_load_numba():
    script = "import sys, bidaku.language.rules; sys.exit('numba' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0

import pytest

from bidaku.errors import UserError
from bidaku.language.features import Features, features_from_text
from bidaku.language.rules import Rule, derive
from bidaku.notes import collecting
from bidaku.tables import parse_table
from tests.support.learners import PHONOTACTIC, train

OWN = """segment,syllabic,voice,nasal,labial
a,+,+,-,-
u,+,+,-,+
t,-,-,-,-
d,-,+,-,-
p,-,-,-,+
b,-,+,-,+
n,-,+,+,-
"""
AWKWARD = 'ɳ,-,+,+,-\nnt,-,"+,-","+,-",-\nɓ,-,+,?,+\nt͡s,-,-,-,0\nts,-,-,0,0\n'
GENERAL = OWN + AWKWARD + 'aʊ,+,+,-,"-,+"\n˥,0,0,0,0\n'
GENERAL += "".join(f"{chr(code)},-,0,0,+\n" for code in range(0x274, 0x2A3))
WORDS = ["bat", "bada", "badu", "nut", "nuta", "nutu", "dap", "daba", "dabu"]


def table(text, **options):
    return Features.from_table(parse_table(text.encode(), "chart"), "chart", **options)


@pytest.mark.parametrize("chart", [OWN + AWKWARD, GENERAL])
@pytest.mark.parametrize("learner", PHONOTACTIC)
def test_rows_that_no_word_needs_change_no_score(learner, chart):
    plain, awkward = (train(learner, WORDS, table(each)).score("pand") for each in (OWN, chart))
    assert awkward == pytest.approx(plain)


@pytest.mark.parametrize(("word", "message"), [("ɓa", "chart:11: `nasal`"), ("tsa", "twice")])
def test_a_faulty_row_is_named_when_a_word_needs_it(word, message):
    with collecting() as notes, pytest.raises(UserError, match=message):
        table(OWN + AWKWARD).split(word)
    assert "Set aside for a faulty row: ɓ ts" in notes[0]


def test_a_general_chart_does_not_make_one_segment_of_a_cluster():
    chart = features_from_text(table(GENERAL).as_text(), "copy")
    assert chart.split("ˈaʊnt˥") == ["aʊ", "n", "t", "˥"]
    assert chart.split("n͡ta") == chart.split_spaced("nt a") == ["nt", "a"]
    assert table(OWN + AWKWARD).split("ant") == ["a", "nt"]


def test_a_contour_is_a_value_of_its_own():
    chart = table(GENERAL)
    assert chart.matching(chart.bundle("labial=minus_plus")) == {"aʊ"}
    assert "aʊ" not in chart.matching({"labial": "+"}) | chart.matching({"labial": "-"})


def test_a_rule_does_not_choose_between_twins():
    chart = table(OWN + AWKWARD)
    rule = Rule.parse("[+voice -labial -syllabic] -> [+nasal]", chart)
    assert derive("ɳan", [rule], chart, min) == "ɳan"
    with pytest.raises(UserError, match="several rows fit"):
        derive("da", [rule], chart, min)


def test_the_column_of_segments_can_be_chosen():
    text = "symbol,ipa,voice\nP,p,-\nB,b,+\nS,s,-\nZ,z,+"
    with collecting() as notes:
        assert table(text, column="IPA").rows["b"] == {"voice": "+"}
    assert "Not used: `symbol`" in notes[0]

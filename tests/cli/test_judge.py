import csv
from pathlib import Path

import pytest

LEARNERS = ["ngram", "mgl", "maxent", "stage"]


@pytest.fixture
def lists(bidaku):
    words = [f"{c}{v}{d}a" for c in ("p", "t", "k", "pl", "kl") for v in "aiu" for d in "tkmn"]
    Path("heard.txt").write_text("\n".join(words))
    Path("asked.txt").write_text("plupa\nlpupa\nplupa\n")
    return "heard.txt", "asked.txt"


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines()))


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_test_word_gets_a_row_and_a_better_one_scores_higher(bidaku, lists, learner):
    good, bad, again = rows(bidaku("judge", learner, *lists))
    assert list(good) == ["word", "score"]
    assert (good["word"], bad["word"], again) == ("plupa", "lpupa", good)
    assert float(good["score"]) > float(bad["score"])


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_count_is_the_same_as_repeating_the_word(bidaku, lists, learner):
    Path("counted.csv").write_text("word,count\nplata,9\nkupa,2\nlapa,0")
    Path("repeated.txt").write_text("kupa\n" + "plata\n" * 9 + "kupa")
    counted, repeated = (
        bidaku("judge", learner, name, lists[1]).stdout for name in ("counted.csv", "repeated.txt")
    )
    assert counted == repeated


@pytest.mark.parametrize("learner", ["mgl", "maxent", "stage"])
def test_it_says_what_decided_a_word(bidaku, lists, learner):
    found = rows(bidaku("judge", learner, *lists, "--explain", "--set", "tier=all"))
    assert found[1]["pattern"] not in ("", found[0]["pattern"])


def test_a_grammar_is_shown_and_a_saved_one_gives_the_same_scores(bidaku, lists):
    shown = bidaku("judge", "maxent", *lists)
    assert "Tier all:" in shown.stderr
    assert "*[" in shown.stderr
    bidaku("judge", "maxent", *lists, "--grammar", "grammar.csv")
    assert bidaku("judge", "maxent", *lists, "--constraints", "grammar.csv").stdout == shown.stdout


def test_a_file_of_ones_own_is_not_replaced_by_a_grammar(bidaku, lists):
    Path("bans.txt").write_text("*[+low]")
    Path(lists[0]).write_text(Path(lists[0]).read_text("utf-8"), "utf-8-sig")
    for name in ("bans.txt", lists[0]):
        before = Path(name).read_bytes()
        refused = bidaku("judge", "maxent", *lists, "--grammar", name, fails=True)
        assert ("would be replaced" in refused.stderr, Path(name).read_bytes()) == (True, before)
    for learner in ("maxent", "mgl"):
        bidaku("judge", learner, *lists, "--grammar", "grammar.csv")


def test_ones_own_symbols_and_constraints(bidaku):
    Path("features.csv").write_text("segment,syllabic,high\nSH,-,+\nS,-,-\nAA,+,-")
    Path("words.txt").write_text("S AA\nSHAA")
    Path("bans.txt").write_text("*#[+high,-syl]: 2\n\n*AA #: 0.5")
    given = "judge", "maxent", "words.txt", "words.txt", "--features", "features.csv"
    found = rows(bidaku(*given, "--constraints", "bans.txt"))
    assert [row["score"] for row in found] == ["-0.5", "-2.5"]
    Path("bans.txt").write_text("*S\n*[+low]")
    assert "bans.txt:2:" in bidaku(*given, "--constraints", "bans.txt", fails=True).stderr


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_unknown_symbol_is_refused_by_name_and_line(bidaku, lists, learner):
    Path("odd.txt").write_text("pata\npaʘa", "utf-8")
    for given in [("odd.txt", lists[1]), (lists[0], "odd.txt")]:
        result = bidaku("judge", learner, *given, fails=True)
        assert "odd.txt:2: “ʘ”" in result.stderr
        assert not result.stdout


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["maxnet"], "Did you mean `maxent`"),
        (["mgl", "--set", "confidense=0.5"], "Did you mean `confidence`"),
        (["mgl", "--set", "only=+strident"], "no training word has a segment on this tier"),
        (["mgl", "--constraints", "heard.txt"], "Only maxent"),
    ],
)
def test_mistakes_get_a_message(bidaku, lists, given, message):
    assert message in bidaku("judge", given[0], *lists, *given[1:], fails=True).stderr


@pytest.mark.parametrize("learner", LEARNERS)
def test_harmony_is_seen_across_consonants(bidaku, learner):
    pairs = ("ie", "ei", "uo", "ou")
    Path("heard.txt").write_text(
        "\n".join(f"{c}{v}{d}{w}" for c in "ptk" for d in "ptk" for v, w in pairs)
    )
    Path("asked.txt").write_text("pite\npuko\npito\npuke")
    scores = [float(x["score"]) for x in rows(bidaku("judge", learner, "heard.txt", "asked.txt"))]
    assert min(scores[:2]) > max(scores[2:])


def test_a_learner_that_tells_no_words_apart_says_so(bidaku, lists):
    Path("one.txt").write_text("pa")
    assert "same score" in bidaku("judge", "stage", "one.txt", lists[1]).stderr
    assert "same score" not in bidaku("judge", "stage", *lists).stderr


def test_a_lone_segment_is_not_the_best_word_for_having_no_pair(bidaku):
    Path("heard.txt").write_text("pl\nkl\npr\nkr\n" * 3)
    Path("asked.txt").write_text("pl\nŋ", "utf-8")
    heard, lone = rows(bidaku("judge", "mgl", "heard.txt", "asked.txt"))
    assert float(heard["score"]) > float(lone["score"])


def test_columns_are_named_on_standard_error_and_can_be_chosen(bidaku):
    Path("heard.csv").write_text("Word,Said,Freq_A,Freq_B\nknit,nɪt,9,1\nlamb,læm,1,9", "utf-8")
    Path("asked.csv").write_text("Word,Said,Other\nknip,nɪp,læp", "utf-8")
    given = "judge", "ngram", "heard.csv", "asked.csv", "--column", "word=Said", "--column"
    one, other = (bidaku(*given, f"count={name}") for name in ("Freq_A", "Freq_B"))
    assert "counts from column `freq_a`. Not used: `word`, `freq_b`." in one.stderr
    assert rows(one)[0]["word"] == "nɪp"
    assert float(rows(one)[0]["score"]) > float(rows(other)[0]["score"])
    assert rows(bidaku(*given, "count=none", "--column", "Other"))[0]["word"] == "læp"

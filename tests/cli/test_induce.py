import json
from math import log2
from pathlib import Path

import pytest

from benchmarks.mdl_paradigms import words_of
from bidaku.models.morphophonology.problem import example, example_names

WORDS = "rat\nrada\nradu\nkot\nkota\nkotu\ndom\ndoma\ndomu\n"
GRAMMAR = "stem: rad, kot, dom\nsuffix: 0, a, u\n[-sonorant] -> [-voice] / _ #\n"
FEATURES = """segment,sonorant,voice,nasal,back,syll,high,low
t,-,-,-,-,-,-,-\nd,-,+,-,-,-,-,-\nk,-,-,-,+,-,-,-\nr,+,+,-,-,-,-,-\nm,+,+,+,-,-,-,-
a,+,+,-,+,+,-,+\no,+,+,-,+,+,-,-\nu,+,+,-,+,+,+,-
"""


@pytest.fixture
def induce(bidaku):
    for name, text in (("words.txt", WORDS), ("mine.txt", GRAMMAR), ("features.csv", FEATURES)):
        Path(name).write_text(text, "utf-8")
    return lambda *arguments, **more: bidaku("induce", *arguments, **more)


@pytest.fixture
def scored(induce):
    def run(*arguments):
        return json.loads(induce("words.txt", "--grammar", "mine.txt", "--json", *arguments).stdout)

    return run


@pytest.mark.parametrize("name", example_names())
def test_an_example_has_just_the_words_of_its_grammar(name):
    made = words_of(example(name, "grammar").content.decode())
    assert made.content.split() == example(name).content.split()


def test_the_catalan_rules_are_learned_in_order_and_the_report_can_be_scored_again(induce):
    limits = ["--set=workers=1", "--set=max_rules=2", "--set=max_context_bundles=1"]
    run = induce("catalan", *limits, "--derive", "len", "--derive", "bo")
    assert "1. [+nasal] → ∅ / _ #" in run.stdout
    rows = {line[:10].strip(): line[10:].split() for line in run.stdout.splitlines()}
    assert [rows["Rule 1"], rows["Rule 2"]] == [["—", "bo"], ["len", "—"]]
    assert "Weights: total = " in run.stdout
    assert "bits" in run.stderr
    Path("saved.txt").write_text(run.stdout, "utf-8")
    again = induce("catalan", "--grammar", "saved.txt", "--grammar", "catalan", "--json").stdout
    again = json.loads(again)
    assert f"{again['total_bits']:.2f}" == rows["learned gr"][-1]
    assert again["total_bits"] <= again["others"][0]["total_bits"] + 1e-6
    assert again["total_bits"] < again["word_list"]["total_bits"]


def test_a_time_limit_still_gives_a_grammar_of_all_the_words(induce):
    found = json.loads(induce("turkish", "--set", "time_limit=0.001", "--json").stdout)
    assert found["stopped"] == "time limit"
    assert len(found["derivations"]) == 80
    assert found["total_bits"] <= found["word_list"]["total_bits"]


def test_a_users_grammar_gets_the_bits_that_are_counted_by_hand(scored):
    weights = [f"--set={name}_weight=2" for name in ("data", "lexicon", "rule")]
    found = scored("--features", "features.csv", *weights)
    lexicon = 1 + log2(5) * (1 + 3 + 8) + log2(9) * (12 + 6 + 4)
    rules, data = 9 * log2(7 + 5 + 2) + 1, 9 * log2(9)
    parts = [found[f"{part}_bits"] for part in ("lexicon", "rule", "data", "total")]
    assert parts == pytest.approx([lexicon, rules, data, 2 * (lexicon + rules + data)])
    assert found["derivations"][0]["underlying"] == "rad+∅"
    assert found["derivations"][0]["after_each_rule"] == ["rat"]


def test_words_that_a_grammar_cannot_derive_are_named_and_so_is_an_inert_rule(induce, scored):
    Path("mine.txt").write_text(GRAMMAR.replace("[-sonorant]", "[+voice]"), "utf-8")
    found = scored()
    assert (found["total_bits"], found["underivable"]) == (None, ["rat"])
    shown = " ".join(induce("words.txt", "--grammar", "mine.txt").stdout.split())
    assert "cannot derive 1 of the words, so its total is infinite: rat." in shown
    assert "Rule 1 does nothing, because it would turn a, m, o, r, u into no segment" in shown


def test_any_word_is_derived_with_a_new_morpheme_if_it_needs_one(scored):
    known, new, impossible = scored("--derive=radu", "--derive=zuba", "--derive=zub")["asked"]
    assert (known["underlying"], known["new_morphemes"]) == ("rad+u", [])
    assert (new["underlying"], new["new_morphemes"]) == ("zub+a", ["zub"])
    assert impossible == {"word": "zub", "underlying": None}


def test_a_segment_that_is_never_heard_can_be_underlying(scored):
    Path("mine.txt").write_text(GRAMMAR.replace("kot", "qot") + "q -> k", "utf-8")
    found = scored()
    assert found["underivable"] == []
    assert "q" in found["features"]["segments"]


def test_a_voiced_sound_that_is_never_final_does_not_forbid_devoicing(scored):
    Path("words.txt").write_text(WORDS.replace("dom", "vom"), "utf-8")
    Path("mine.txt").write_text(GRAMMAR.replace("dom", "vom"), "utf-8")
    assert scored()["underivable"] == []


@pytest.mark.parametrize("heading", ["key,value\n", ""])
def test_a_settings_file_is_read_and_set_overrides_it(scored, heading):
    rows = "data_weight,25\nkleene_star,false\nrule_weight,3\ntarget_total_bits,12.5\n"
    Path("settings.csv").write_text(heading + rows)
    settings = scored("--settings", "settings.csv", "--set", "rule_weight=2")["settings"]
    assert [settings[key] for key in ("data_weight", "kleene_star", "rule_weight")] == [
        25,
        False,
        2,
    ]


def test_the_default_weights_do_not_depend_on_the_feature_table(scored):
    assert scored("--features", "features.csv")["settings"] == scored()["settings"]
    assert scored()["settings"]["rule_weight"] == 0.6


def test_every_row_of_the_published_settings_can_be_given_to_set(scored, reference_data):
    Path("mine.txt").write_text("stem: " + ", ".join(WORDS.split()), "utf-8")
    for file in sorted(reference_data.glob("mdl/*/settings.csv")):
        rows = dict(line.split(",") for line in file.read_text().splitlines()[1:])
        used = scored(*(f"--set={key}={value}" for key, value in rows.items()))["settings"]
        given = {key: json.loads(x) for key, x in rows.items() if not key.endswith("_bits")}
        assert given.items() <= used.items()


def test_a_published_corpus_is_read_as_it_stands(induce, reference_data):
    folder = reference_data / "mdl" / "turkish_vowel_harmony"
    files = ("--features", folder / "features.csv", "--settings", folder / "settings.csv")
    run = induce(folder / "words.txt", *files, "--set", "time_limit=0.001", "--json")
    assert json.loads(run.stdout)["word_list"]["total_bits"] == pytest.approx(7380.13, abs=0.01)


@pytest.mark.parametrize(
    ("file", "text", "arguments", "message"),
    [
        ("words.txt", "rat\nǂa", [], "words.txt:2: “ǂ” in “ǂa” is not in the feature table"),
        ("words.txt", "rat\nsa", ["--features=features.csv"], "words.txt:2: “s” in “sa” is not"),
        ("features.csv", FEATURES + "#,+,+,+,+,+,+,+", ["--features=features.csv"],
         "features.csv: “#” cannot be a segment"),
        ("features.csv", FEATURES + "ˈa,+,+,+,+,+,+,+", ["--features=features.csv"],
         "features.csv: “ˈa” is found in no word"),
        ("words.txt", "word,count\nrat,2000000", [], "1,000,000 in all"),
        ("words.txt", "word,count\nrat,0", [], "words.txt has no words"),
        ("s.csv", "key,value\nmax_rules,2\ndata_wieght,2", ["--settings=s.csv"],
         "s.csv:3: data_wieght: there is no such setting. Did you mean `data_weight`"),
        ("s.csv", "max_rules,2\nmax_rules,3", ["--settings=s.csv"], "s.csv:2: `max_rules` is set"),
        ("mine.txt", GRAMMAR, ["--grammar=mine.txt", "--set=word_boundary=no"],
         "mine.txt: “[-sonorant] → [-voice] / _ #” needs the setting `word_boundary`"),
        ("mine.txt", GRAMMAR, ["--derive=ǂa"], "“ǂ” in “ǂa” is not in the feature table"),
        ("mine.txt", GRAMMAR, ["--grammar=turkihs"], "The examples are: catalan, turkish"),
    ],
)  # fmt: skip
def test_a_mistake_is_refused_by_name(induce, file, text, arguments, message):
    Path(file).write_text(text, "utf-8")
    assert message in induce("words.txt", *arguments, fails=True).stderr

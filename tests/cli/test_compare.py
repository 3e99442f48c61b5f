import json
from pathlib import Path

import pytest

from tests.support.corpora import sentences
from tests.support.figures import leave_undrawn


@pytest.fixture
def files(bidaku, monkeypatch):
    leave_undrawn(monkeypatch)
    Path("one.txt").write_text("\n".join(sentences()))
    Path("two.txt").write_text("\n".join(sentences(seed=1)).replace("a", "A"))
    Path("roots.txt").write_text("k-t-b\nd-r-s\n")


def test_it_writes_tables_resumes_and_leaves_nothing_of_an_earlier_design(bidaku, files):
    command = "compare one.txt capitals=two.txt --tier consonants --vowels capitals=Aiu --out out"
    first = bidaku(*command.split(), "--roots", "one=roots.txt", "--synthesis", "2")
    assert first.stdout.startswith("On one (consonants), the best learner is")
    assert "Over-segmentation by learner" in first.stdout
    assert "capitals: its vowels were taken to be A i u." in first.stdout
    assert Path("out/roots.csv").exists()
    Path("out/mine.csv").touch()

    second = bidaku(*command.split(), "--json")
    assert "Of 8 runs, 8 were kept" in second.stderr
    assert json.loads(second.stdout) == json.loads(Path("out/comparison.json").read_bytes())
    assert list(Path("out").rglob("roots*")) == []
    assert Path("out/mine.csv").exists()


def test_a_run_is_what_segment_and_score_give(bidaku, files):
    segmented = bidaku("segment", "baseline", "one.txt", "--seed", 3, "--set", "probability=0.2")
    Path("found.txt").write_text(segmented.stdout)
    scores = json.loads(bidaku("score", "found.txt", "one.txt", "--json").stdout)
    command = "compare one.txt --learner baseline --set probability=0.2 --seed 3 --seeds 1"
    compared = json.loads(bidaku(*command.split(), "--json", "--out", "out").stdout)["scores"][-1]
    for level in ("token", "boundary", "lexicon"):
        assert compared[f"{level}_f"] == scores[level]["f"]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("two.txt --tier consonants", "Corpus two: it has symbols that are not IPA: A"),
        ("one.txt --vowels onee=aiu", "Did you mean `one`"),
        ("one.txt --vowels aiu --vowels a", "given twice"),
        ("one.txt one.txt", "Two corpora are called `one`"),
        ("one.txt --synthesis high", "should be a number"),
        ("one.txt --roots none.txt", "none.txt cannot be read"),
        ("one.txt --format units", "words are not marked"),
        ("nursery --unit syllable --tier vowels", "its units are syllables"),
    ],
)
def test_a_mistake_gets_one_message(bidaku, files, arguments, problem):
    assert problem in bidaku("compare", *arguments.split(), "--out", "out", fails=True).stderr

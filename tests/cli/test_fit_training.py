"""Fitting a table of judgments that does not record the training."""

from functools import cache
from pathlib import Path

import pytest

from bidaku.analysis.fitting import fit
from bidaku.analysis.fitting.training import trained_as_in, trained_on_list
from bidaku.analysis.simulation import simulated_rows
from bidaku.analysis.trials import read_trials
from bidaku.errors import UserError
from bidaku.models import LEARNERS
from bidaku.notes import collecting
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from bidaku.tables import csv_chunks, read_table
from tests.analysis.trial_rows import judged, run, table_of
from tests.support.figures import leave_undrawn

STUDY = "linzen2014-identity"
THEIRS = ("fit", "theirs.csv", "--out", "theirs", "--column", "participant=subject")
QUICK = ("--learner", "ngram", "--resamples", 0)
SPELLING = ("--spelling", "j=dʒ,sh=ʃ")


def write(name, columns, rows):
    Path(name).write_bytes(b"".join(csv_chunks(columns, rows)))


def records(path):
    table = read_table(path)
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def spelt(text):
    return text.replace("dʒ", "j").replace("ʃ", "sh").replace(".", "").replace("-", "")


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    leave_undrawn(monkeypatch)


@cache
def experiment():
    study = load_study(STUDY)
    return list(ExportColumns.of([study]).trials), simulated_rows(study, 5, lapse=0.1)


@pytest.fixture
def export(bidaku):
    """One experiment twice: as an export, and as another lab's tables of tests and training."""
    write("export.csv", *experiment())
    trials = records("export.csv")
    for name, task, kept in [
        ("theirs.csv", "yes-no", ["exposures", "attested", "identical", "response"]),
        ("heard.csv", "listen", []),
    ]:
        first = "subject" if kept else "participant"
        rows = [
            [
                x["participant"],
                *(spelt(x[c]) for c in ("stimulus", "pair", "vowels")),
                *map(x.get, kept),
            ]
            for x in trials
            if x["task"] == task
        ]
        write(name, [first, "word", "pair", "vowels", *kept], rows)


@pytest.mark.parametrize(
    "options",
    [
        ("--training", STUDY, "--match", "pair,vowels"),
        ("--training", STUDY, "--column", "stimulus=word"),
        ("--training", "heard.csv", "--column", "stimulus=word", "--study", STUDY),
    ],
)
def test_a_table_without_training_gives_the_fit_of_the_whole_export(bidaku, export, options):
    bidaku(*THEIRS, *options, *SPELLING, *QUICK)
    theirs = records("theirs/grid.csv")
    whole = fit(read_trials("export.csv"), [LEARNERS["ngram"]], resamples=0).grid
    for name in ("rmse", "log_likelihood", "slope"):
        assert [float(x[name]) for x in theirs] == pytest.approx(whole[name].tolist())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--training", STUDY, "--column", "stimulus=word"), "not in IPA, add --spelling"),
        (("--training", STUDY, "--match", "pair", *SPELLING), "12 items with pair"),
        (("--training", STUDY, "--match", "word"), "has no item column `word`"),
        (("--training", "meylan2012-2afc", "--study", STUDY), "no condition with exposures 1"),
        (("--training", "heard.csv", "--study", STUDY), "--column stimulus=NAME"),
        (("--study", STUDY, "--column", "stimulus=word"), "give the words with --training"),
        (("--study", STUDY, "--match", "pair"), "Name one with --training"),
        (("--spelling", "sh"), "as in --spelling sh=ʃ"),
    ],
)
def test_a_mistake_gets_its_remedy(bidaku, export, options, message):
    assert message in bidaku(*THEIRS, *options, fails=True).stderr


def test_a_studys_training_keeps_its_design_and_never_has_the_participants_test_words(export):
    real = read_trials("export.csv")
    frame = trained_as_in(real.where(real.frame["task"] == "yes-no"), load_study(STUDY)).frame

    def consonants(trials):
        heard = trials[trials["task"] == "listen"]
        return sorted(
            heard["participant"] + heard["stimulus"].str.replace("[aeiu]", "", regex=True)
        )

    assert consonants(frame) == consonants(real.frame)
    assert frame.groupby(["participant", "stimulus"])["task"].nunique().max() == 1


def test_a_list_gives_each_condition_its_words_in_rounds(tmp_path):
    path = tmp_path / "heard.csv"
    path.write_text("Language;Word;Count\na;sha;2\na;ku;1\nb;ti;0\n", "utf-16")
    table = table_of(run(1, [judged("yes")]), run(2, [judged("no")], language="b"))
    frame = trained_on_list(table, path, {"sh": "ʃ"}).frame.sort_values(["participant", "trial"])
    assert frame["stimulus"].tolist() == ["ʃa", "ku", "ʃa", "ba", "ba"]
    assert frame["trial"].tolist() == [1, 2, 3, 4, 1]


def test_a_lists_columns_can_be_chosen_and_its_counts_may_have_fractions(tmp_path):
    path = tmp_path / "heard.csv"
    path.write_text("Lang,Word,IPA,Freq\na,sha,ʃa,2.5\na,coo,ku,0.2\nb,tea,ti,1.4\n", "utf-8")
    table = table_of(run(1, [judged("yes")]), run(2, [judged("no")], language="b"))
    columns = {"word": "IPA", "count": "Freq"}
    with pytest.raises(UserError, match="no column `lang`"):
        trained_on_list(table, path, columns=columns)
    with collecting() as said:
        frame = trained_on_list(table, path, columns=columns | {"language": "lang"}).frame
    heard = frame[frame["task"] == "listen"].groupby("participant")["stimulus"].agg(list)
    assert heard.tolist() == [["ʃa", "ku", "ʃa", "ʃa"], ["ti"]]
    assert "their sum is 5 in place of 4.1" in said[0]
    assert "the columns used are ipa, freq, lang. Not used: word." in said[1]


def test_the_command_passes_on_a_lists_columns(bidaku, export):
    Path("heard.csv").write_text("ipa,count\nba.ba,x\n")
    options = ("--training", "heard.csv", "--study", STUDY, "--column", "stimulus=word")
    chosen = ("--training-column", "word=ipa", "--training-column", "count=none")
    said = bidaku(*THEIRS, *options, *chosen, *QUICK, *SPELLING).stderr
    assert "the columns used are ipa. Not used: count." in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,count\nba,0.2\nku,0.8\n", "seem to be proportions"),
        ("word,count\nba,31\nku,1.500\n", "heard.csv:3: the count “1.500” may be in thousands"),
        ("word,count\nba,1\nku,two\n", "heard.csv:3: the count should be a number"),
        ("word,count\n,1\n", "heard.csv:2: `word` is blank"),
        ("ba\nku\n", "needs the heading `word`"),
        ("word,exposures\nba,1\n", "no words for exposures 2"),
        ("word,exposure\nba,1\nba,2\n", "heard.csv: the trials have no column `exposure`"),
        ("word,count\nba,999999\n", "over 2,000,000 trials"),
    ],
)
def test_a_bad_list_is_refused_by_line(bidaku, export, text, message):
    Path("heard.csv").write_text(text)
    options = ("--training", "heard.csv", "--study", STUDY, "--column", "stimulus=word")
    assert message in bidaku(*THEIRS, *options, fails=True).stderr


def test_identity_helps_to_explain_linzen_and_gallaghers_participants(bidaku, reference_data):
    bidaku(
        *("fit", reference_data / "human/linzen_gallagher/identity.csv", "--out", "out"),
        *("--training", STUDY, "--match", "pair,vowels", *SPELLING),
        *("--column", "participant=subject", "--column", "response=y", "--recode", "y:1=yes,0=no"),
        *("--learner", "mgl", "--learner", "maxent"),
    )
    gains = records("out/identity.csv")
    assert len(gains) == 2 * 3
    assert all(float(row["low"]) > 0 for row in gains)

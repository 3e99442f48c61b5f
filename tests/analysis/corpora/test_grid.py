"""The grid as a whole: its tables, and what it keeps."""

import csv
import io
import threading
from dataclasses import replace
from statistics import fmean

import pytest

from bidaku.analysis.corpora import FolderStore, Text, cells, compare, score_tables
from bidaku.analysis.corpora.evaluations import ALL_CUTS, NO_CUTS, TRUE_WORDS
from bidaku.errors import UserError
from bidaku.language.scores import corpus_scores, error_classes
from bidaku.models import LEARNERS, progress
from bidaku.models.reading import Reading
from tests.support.corpora import WORDS, corpus_of, sentences
from tests.support.learners import list_instead

DESIGN = {
    "learners": ["baseline:probability=0.3", "dibs:type=gold"],
    "tiers": ["full", "consonants"],
    "seeds": 4,
    "seed": 7,
}
RANDOM, DIBS = "Random baseline (probability=0.3)", "DiBS (type=gold, supervised)"
TOY = Text("toy", corpus_of(*sentences()), roots=["ktb", "drs", "mlk", "bdr"], places="lips: b f m")
PLAIN = Text("=plain", corpus_of(*sentences(words=WORDS[3:6])))


@pytest.fixture(scope="module")
def result():
    return compare([PLAIN, TOY], DESIGN | {"restore": "before"})


def row(result, table, **wanted):
    [found] = [each for each in result.tables[table].rows if wanted.items() <= each.items()]
    return found


def test_a_score_is_the_mean_of_the_learners_own_runs_with_those_seeds(result):
    tier, baseline = TOY.tier("consonants"), LEARNERS["baseline"]
    runs = [baseline.learn(tier.corpus, {"probability": 0.3}, seed).ends for seed in range(7, 11)]
    for name, corpus, segmentations in [
        ("consonants", tier.corpus, runs),
        ("consonants, restored", TOY.corpus, map(tier.restored, runs)),
    ]:
        found = row(result, "scores", corpus="toy", tier=name, learner=RANDOM)
        scores = [corpus_scores(corpus, ends).boundary.f for ends in segmentations]
        assert found["boundary_f"] == pytest.approx(fmean(scores))
        assert found["boundary_f_low"] < found["boundary_f"] < found["boundary_f_high"]
    once = row(result, "scores", corpus="toy", tier="full", learner=DIBS)
    assert (once["runs"], once["token_f_low"]) == (1, None)


def test_each_learner_and_corpus_counts_once_in_the_error_tables(result):
    def over(text, name, settings, seeds):
        runs = (LEARNERS[name].learn(text.corpus, settings, seed).ends for seed in seeds)
        return fmean(100 * error_classes(text.corpus, x).over / text.gold.sum() for x in runs)

    random = {x: over(x, "baseline", {"probability": 0.3}, range(7, 11)) for x in (TOY, PLAIN)}
    learners = [random[TOY], over(TOY, "dibs", {"type": "gold"}, [0])]
    toy = row(result, "errors_by_corpus", corpus="toy", tier="full")
    assert toy["percent_over"] == pytest.approx(fmean(learners))
    assert toy["percent_total"] == pytest.approx(toy["percent_over"] + toy["percent_correct"])
    assert toy["percent_total"] + toy["percent_under"] + toy["percent_mis"] == pytest.approx(100)
    with_baselines = fmean([*learners, 0, toy["baseline_percent_over"]])
    assert toy["percent_over_with_baselines"] == pytest.approx(with_baselines)
    by_learner = row(result, "errors_by_learner", learner=RANDOM, tier="full")
    assert by_learner["percent_over"] == pytest.approx(fmean(random.values()))
    assert [x["corpus"] for x in result.tables["errors_by_corpus"].rows[:2]] == ["toy", "=plain"]


def test_baselines_are_always_shown_and_supervision_is_always_said(result):
    for name in ("scores", "errors_by_learner", "proto_lexicons", "roots"):
        assert {NO_CUTS, ALL_CUTS, DIBS} <= {each["learner"] for each in result.tables[name].rows}
    for table in result.tables.values():
        assert str(table).count("DiBS") == str(table).count("supervised")
    assert DIBS in result.tables["errors_by_corpus"].caption
    assert f"On toy (full), the best learner is {DIBS}," in result.conclusion


def test_roots_and_places_are_set_beside_the_true_and_unsegmented_lexicons(result):
    true = row(result, "roots", tier="full", learner="True words")
    assert (true["root_precision"], true["root_recall"]) == (3 / 4, 3 / 4)
    # The true words have 11 pairs. First are b and m once each; second are b twice, f and m once.
    unsegmented = row(result, "places", tier="full", learner=NO_CUTS)
    assert unsegmented["true_oe"] == pytest.approx(1 / ((2 + 3) / 11))
    assert unsegmented["oe"] != unsegmented["true_oe"]


def test_tiers_are_tested_against_each_other_only_where_the_seed_matters(result):
    assert {each["within"] for each in result.tables["tests"].rows} == {RANDOM}
    assert {each["first"] for each in result.tables["tests"].rows} == {"full"}
    tested = row(
        result, "tests", corpus="toy", first="full", second="consonants", measure="boundary P"
    )
    assert tested["p"] == pytest.approx(2 / 70)
    constant = compare([TOY], DESIGN | {"learners": ["baseline:probability=1"]})
    assert "tests" not in constant.tables


def test_the_conclusion_names_the_best_learner_and_tests_its_tiers():
    found = compare([TOY], DESIGN | {"learners": DESIGN["learners"][:1]})
    full, consonants = (row(found, "scores", learner=RANDOM, tier=x) for x in DESIGN["tiers"])
    tested = row(found, "tests", measure="boundary F")
    assert (
        f"learner is {RANDOM}, with a token F of {100 * full['token_f']:.1f}," in found.conclusion
    )
    assert found.conclusion.endswith(
        f"{100 * consonants['boundary_f']:.1f} on consonants "
        f"(rank-sum test over seeds, p = {tested['p']:.2g})."
    )
    assert "means over the seeds 7 to 10" in found.methods


def test_a_score_that_few_runs_define_is_not_tested(result):
    full, consonants = (
        replace(each, runs=[{"boundary_precision": value} for value in values])
        for each, values in zip(
            (x for x in result.evaluations if x.learner == RANDOM),
            ([None, 0.5], [0.5, 0.7]),
            strict=False,
        )
    )
    assert not score_tables.tests([full, consonants], {PLAIN: {}}).rows
    assert full.summary(["boundary_precision"])["boundary_precision"] == 0.5


def test_the_files_keep_names_as_text(result, monkeypatch):
    monkeypatch.setattr("bidaku.analysis.figures.charts.FORMATS", ("svg",))
    files = result.files()
    runs = list(csv.DictReader(io.StringIO(files["runs.csv"].decode("utf-8-sig"))))
    assert {each["corpus"] for each in runs} == {"'=plain", "toy"}
    assert [each["seed"] for each in runs if each["learner"] == RANDOM][:4] == ["7", "8", "9", "10"]
    figures = {name[8:-4] for name in files if name.startswith("figures/")}
    assert figures >= {"scores-toy", "roots-toy", "places-toy", "errors_by_corpus", "complexity"}
    words = files["segmentations/toy_full_DiBS-type-gold-supervised.txt"].decode().split()
    lexicon = files["lexicons/toy_full_DiBS-type-gold-supervised.csv"].decode("utf-8-sig")
    counts = {x["word"]: float(x["mean_count"]) for x in csv.DictReader(io.StringIO(lexicon))}
    assert counts == {word: words.count(word) for word in words}


def test_an_interrupted_grid_resumes_and_gives_the_same_result(tmp_path):
    def interrupt(done, total):
        if done >= 0.4 * total:
            raise KeyboardInterrupt

    store = FolderStore(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        compare([TOY], DESIGN, store=store, workers=1, progress=interrupt)
    kept = sorted(tmp_path.iterdir())
    assert len(kept) == 4
    kept[0].write_bytes(kept[0].read_bytes()[:-3])
    resumed = compare([TOY], DESIGN, store=store, workers=2)
    assert resumed.reused == 3
    assert resumed.to_dict() == compare([TOY], DESIGN, workers=1).to_dict()


def test_nothing_stale_is_served(monkeypatch):
    def reused(text=TOY, **changes):
        return compare([text], DESIGN | {"tiers": ["consonants"]} | changes, store=store).reused

    store, lines = {}, sentences()
    assert (reused(), reused(), reused(replace(TOY, name="renamed"))) == (0, 5, 5)
    assert reused(seed=9) == 3
    assert reused(learners=["baseline:probability=0.31"]) == 0
    assert reused(replace(TOY, vowels="aiul", roots=None)) == 0
    assert reused(Text("toy", corpus_of(*lines[:-1], "bafa bafa"))) == 0
    assert reused(Text("toy", corpus_of(*(line.replace(" ", "", 1) for line in lines)))) == 0
    monkeypatch.setattr(cells, "code_version", lambda: "another release")
    monkeypatch.setattr("bidaku.analysis.corpora.grid.code_version", cells.code_version)
    assert reused() == 0


def test_a_long_run_shows_progress_and_gives_up_when_another_fails(monkeypatch):
    started, ended, seen = threading.Event(), threading.Event(), []

    def kernel(corpus, settings, rng):
        if settings.probability:
            assert started.wait(10)
            raise UserError("it is too long.")
        try:
            while not ended.wait(0.01):
                progress.report(1, 4)
                started.set()
        finally:
            ended.set()
        return Reading.blank(corpus)

    list_instead(monkeypatch, replace(LEARNERS["baseline"], kernel=kernel))
    design = {"learners": ["baseline:probability=0", "baseline"], "seeds": 1}
    with pytest.raises(UserError, match=r"Random baseline on toy \(full\): it is too long"):
        compare([TOY], design, workers=2, progress=lambda done, total: seen.append(done / total))
    assert ended.wait(10)
    assert set(seen) == {1 / 8}


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"learners": ["pudle"]}, "Did you mean `puddle`"),
        ({"learners": ["ngram"]}, "marks no boundaries"),
        ({"learners": ["puddle:window"]}, "setting=value"),
        ({"learners": ["puddle:window=0"]}, "Learner puddle: window"),
        ({"settings": {"sweeps": 10}}, "None of the learners"),
        ({"tiers": ["consonant"]}, "Did you mean `consonants`"),
        ({"tiers": ["full=ptk"]}, "name of its own"),
        ({"tiers": ["clicks=ǀǁ"]}, "toy, tier clicks: none"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 100, "tiers": [f"t{x}=k" for x in range(100)]}, "10,100 runs"),
    ],
)
def test_a_design_is_refused_before_anything_runs(changes, problem):
    with pytest.raises(UserError, match=problem):
        compare([TOY], DESIGN | changes, store=(store := {}))
    assert not store


def test_a_learner_from_outside_is_run_again_since_it_may_have_been_edited():
    def cutting(everywhere):
        def kernel(corpus, settings, rng):
            reading = Reading.blank(corpus)
            return reading._replace(ends=reading.ends | everywhere)

        return replace(LEARNERS["tp"], name="mine", title="Mine", kernel=kernel)

    store = {}
    results = [compare([TOY], {"learners": [cutting(x)]}, store=store) for x in (False, True)]
    assert [row(each, "scores", learner="Mine")["boundary_recall"] for each in results] == [0, 1]
    assert results[1].to_dict()["design"]["learners"] == ["mine"]


@pytest.mark.parametrize(("count", "pairs", "ratio"), [("types", 1, 2), ("tokens", 3, 4 / 3)])
def test_pairs_of_one_place_are_counted_over_types_or_tokens(count, pairs, ratio):
    text = Text("few", corpus_of("bafa bafa", "bafa kata"), places="lips: b f")
    found = row(compare([text], {"learners": ["tp"], "count": count}), "places", learner=TRUE_WORDS)
    assert (found["pairs"], found["oe"], found["true_oe"]) == pytest.approx((pairs, ratio, ratio))

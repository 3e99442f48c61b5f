import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import pandas as pd
import pytest
from matplotlib.figure import Figure

from bidaku.analysis.declared.check import check_analyses
from bidaku.analysis.declared.results import fit_analysis
from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.layout import Layout
from bidaku.analysis.report import report
from bidaku.analysis.report.account import Account
from bidaku.analysis.report.columns import report_table
from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.analysis.report.methods.procedure import procedure
from bidaku.analysis.report.results.coefficients import coefficient_chart
from bidaku.analysis.report.results.tables import model_tables
from bidaku.analysis.trial_files import read_dataset
from bidaku.app.results.datasets import dataset
from bidaku.study import load_study
from bidaku.study.settings.analyses import Analysis
from bidaku.tasks import Phase
from bidaku.tasks.builtin.boundaries import Boundaries
from tests.analysis.report.awkward_study import COUNTED
from tests.analysis.trial_rows import judged, run, table_of
from tests.support.figures import leave_undrawn
from tests.support.media import recording
from tests.support.studies import rows_of, tiny


def test_every_run_is_accounted_for(awkward_report):
    tables = awkward_report.tables
    assert [tuple(row.values()) for row in rows_of(tables["exclusions"].csv())] == [
        ("Experimenter's preview", "0", "1"),
        ("Simulated", "0", "1"),
        ("Another version of the study", "1", "0"),
        ("Excluded by an experimenter", "1", "0"),
        ("Screened out", "1", "0"),
        ("Quit", "1", "0"),
        ("Timed out", "1", "0"),
        ("Not yet finished", "1", "0"),
        ("Flagged by a rule", "1", "0"),
        ("Analysed", str(COUNTED), "0"),
    ]
    assert "catch" in [row["detail"] for row in rows_of(tables["left-out"].csv())]
    assert f"leave out 7 of {COUNTED + 7} runs" in awkward_report.methods["Participants"]


def test_an_anonymous_account_lacks_the_experimenters_reason(awkward):
    data = dataset(*awkward, Inclusion())
    named, anonymous = (Account.of(data, is_anonymous=x).tables[-1].csv() for x in (False, True))
    assert (b"injected" in named, b"injected" in anonymous) == (True, False)


@pytest.mark.parametrize(
    ("settings", "sample"),
    [
        ({}, (COUNTED, 0)),
        ({"unfinished": True}, (COUNTED + 3, 0)),
        ({"flagged": True}, (COUNTED + 1, 0)),
        ({"simulated": True}, (COUNTED, 1)),
        ({"simulated": True, "people": False}, (0, 1)),
        ({"versions": [1]}, (1, 0)),
    ],
)
def test_a_study_and_its_export_count_the_same_runs(awkward, awkward_export, settings, sample):
    live = dataset(*awkward, Inclusion(**settings))
    read = read_dataset(awkward_export / "trials.csv", None, Inclusion(**settings), live.study)
    assert live.table.sample == read.table.sample == sample
    assert sorted(live.runs["reason"]) == sorted(read.runs["reason"])


def test_conditions_named_like_missing_values_are_modelled(awkward, awkward_report):
    check_analyses(awkward[1].study)
    [fit] = awkward_report.sections[0].results.fits
    assert (fit.model.observations, fit.problems) == (COUNTED * 9, [])


def test_the_page_has_no_script_no_request_and_none_of_the_users_markup(awkward_report):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html := awkward_report.html())
    assert not {"script", "link", "iframe"} & {tag for tag, _ in tags}
    targets = [each[key] for _, each in tags for key in ("src", "href") if key in each]
    assert sum(target.startswith("data:image/svg") for target in targets) == 8
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert not re.search(r"url\(|@import", html)
    assert "Declared &lt;b&gt;before" in html


def test_simulated_answers_are_labelled_and_a_model_too_big_for_them_is_explained(awkward):
    steps = []
    data = dataset(*awkward, Inclusion(people=False, simulated=True))
    made = report(data, data.study.shared.analyses[:1], progress=lambda *step: steps.append(step))
    files = made.files()
    assert b"Simulated data: 1 simulated participant" in files["report.html"]
    assert b"1 simulated participant" in files["figures/test.svg"]
    assert {row["sample"] for row in rows_of(files["tables/test-means.csv"])} == {str(made.sample)}
    assert files["figures/test.pdf"].startswith(b"%PDF")
    assert "“kinds” has no results. The model could not be fitted." in made.missing[-1]
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


def test_a_report_on_nobody_says_so(awkward):
    data = dataset(*awkward, Inclusion(people=False))
    made = report(data)
    assert made.missing == [
        "There are no answers to analyse. Every run so far is left out, for the reasons below."
    ]
    assert "Procedure" in made.html()


def test_a_study_that_declares_nothing_is_described_in_place_of_an_earlier_report(
    awkward, tmp_path, monkeypatch
):
    leave_undrawn(monkeypatch)
    data = dataset(*awkward, Inclusion(versions=[1]))
    report(data).save(tmp_path)
    assert (tmp_path / "analysis.R").exists()
    report(replace(data, study=None)).save(tmp_path)
    assert (tmp_path / "figures/test.png").exists()
    assert not (tmp_path / "analysis.R").exists()


def test_the_methods_have_each_conditions_true_numbers():
    assert (
        "to 8, 16, 32, 64 or 128 items (when “exposures” was 1, 2, 4, 8 and 16, respectively)."
        in procedure(load_study("linzen2014-identity"))
    )
    assert (
        "The lexicon had 8 words (3 with 2 syllables, 2 with 3 and 3 with 4) in the conditions "
        "“1313”, “2222” and “random8”; and 12 words (4 with 2 syllables, 4 with 3 and 4 with 4) "
        "in the other conditions."
    ) in design_and_materials(load_study("meylan2012-click"))


def test_a_task_with_no_description_gets_a_plain_sentence(monkeypatch):
    monkeypatch.setattr(Boundaries, "describe", Phase.describe)
    assert "participants did 3 boundaries trials." in procedure(tiny())


def test_linzen_and_gallaghers_responses_give_their_likelihood_ratio_tests(reference_data):
    folder, study = reference_data / "human/linzen_gallagher", load_study("linzen2014-identity")
    signs = {"1": "yes", "-1": "no"}
    recode = {"y": {"1": "yes", "0": "no"}, "attested": signs, "identical": signs}
    layout = Layout({"participant": "subject", "response": "y"}, recode=recode)
    table = read_dataset(folder / "identity.csv", layout, study=study).table
    fits = {fit.level: fit for fit in fit_analysis(table, study.shared.analyses[0]).fits}
    for published in json.loads((folder / "published_lrt.json").read_text()):
        found = {test.term: test.chisq for test in fits[str(published["exposures"])].tests["drop"]}
        exact = published["exact_laplace_chisq"]
        assert found[published["dropped"]] == pytest.approx(exact, abs=1e-3)
    _, attested, identical, _ = fits["1"].model.coefficients
    assert identical.p < 0.05 < attested.p


def test_the_methods_give_the_prompt_the_questions_and_the_recordings():
    phases = (
        "{name: judge, task: yes-no, items: items, prompt: Is it good?, order: {repeats: 3}}",
        "{name: about, task: form, questions: [{name: age, ask: Your age?}]}",
    )
    assets = {"a.wav": recording(seconds=0.2), "b.wav": recording(seconds=0.4)}
    study = tiny(*phases, items="{rows: [{sound: [a.wav, b.wav]}]}", assets=assets)
    said = design_and_materials(study) + procedure(study)
    for fact in (
        "2 recordings of 200–400 ms",
        "2 items in 6 trials",
        "“Is it good?” ",
        "“Your age?”",
    ):
        assert fact in said
    assert "synthesised" not in said


def test_estimates_have_intervals_and_their_baselines_are_stated(awkward_report):
    for row in rows_of(awkward_report.tables["kinds-coefficients"].csv()):
        margin = (float(row["high"]) - float(row["low"])) / 2
        assert margin == pytest.approx(1.96 * float(row["se"]), rel=1e-3)
    assert re.search(r"was \w+-coded with .+ as", awkward_report.methods["Analysis"])
    assert re.findall(r"<b>Figure (\d)", awkward_report.html()) == list("12345678")
    assert awkward_report.charts[0].name == "kinds-effects"


def test_a_figure_may_be_grouped_by_a_factor_that_is_named_like_a_statistic():
    frame = pd.DataFrame({"test": ["early"], "p": ["low"], "rate": [0.5]})
    assert report_table("a", "", frame).cells == [["early", "low", "0.500"]]


def test_the_figure_and_the_table_have_the_corrected_interval_and_p():
    said = {"a": 3, "b": 9, "c": 14, "d": 8, "e": 16, "f": 19}
    trials = [(pair, "yes" if pair > "c" else "no", count) for pair, count in said.items()]
    runs = (
        run(n, [judged("yes" if n < count else "no", pair=x, attested=y) for x, y, count in trials])
        for n in range(20)
    )
    analysis = Analysis(name="a", phase="judge", formula="response ~ attested + (1 | pair)")
    results = fit_analysis(table_of(*runs), analysis)
    effect = results.fits[0].model.coefficients[1]
    coefficient_chart(results, "a").draw(figure := Figure())
    [bar] = figure.axes[0].collections[0].get_segments()
    assert bar[:, 0] == pytest.approx([effect.low, effect.high])
    assert effect.high - effect.estimate > 2.5 * effect.se
    table = next(model_tables(results, "a"))
    shown = dict(zip(dict(table.headings), table.cells[1], strict=True))
    assert shown["corrected p"] == f"{effect.small_sample_p:.3f}"[1:] != shown["p as in R"]

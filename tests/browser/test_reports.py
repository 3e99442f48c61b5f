"""From answers to the results section, without a terminal."""

from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.app.building.launch import launch
from bidaku.app.participants.pilot import Directly, simulate
from bidaku.app.results.history import when_declared
from bidaku.app.studies import SelectedVersions
from tests.support.studies import join, study_of, tiny
from tests.support.visitor import PATIENT, go_to, is_drawn, log_in_as_admin

JUDGING = """
title: Judging
participants_per_cell: 20
items:
  rows:
    - {form: [pa.ki, pi.ka], part: learn, attested: yes, vowel: a}
    - {form: pu.ko, part: test, attested: yes, vowel: u}
    - {form: pe.ke, part: test, attested: yes, vowel: e}
    - {form: nu.so, part: test, attested: no, vowel: u}
    - {form: me.ge, part: test, attested: no, vowel: e}
phases:
  - {name: consent, task: consent, text: Do you agree?}
  - {name: training, task: listen, items: {where: {part: learn}}}
  - {name: test, task: yes-no, items: {where: {part: test}}}
analyses:
  - {name: main, phase: test, formula: response ~ vowel + (1 | participant)}
"""


# The other long visits are on SQLite.
@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_the_report_a_model_of_ones_own_and_power(lab, server, page):
    launched = launch(lab, study := study_of(JUDGING))
    simulate(Directly(lab, launched), study, Simulator(learner_for(study), lapse=0.2), 12)
    log_in_as_admin(page, lab, server.url)

    go_to(page, "Report")
    page.get_by_role("button", name="Write the report").click()
    assert is_drawn(page.get_by_role("img", name="Yes answers: test (simulated)"))
    expect(page.get_by_text("before anybody had started")).to_be_visible()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the whole report").click()
    assert is_drawn(opened.value.get_by_role("img").first)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download with").click()
    with ZipFile(download.value.path()) as bundle:
        assert {"report.html", "analysis.R", "figures/test.pdf"} <= set(bundle.namelist())

    for formula, seen in [("atested", "Did you mean `attested`?"), ("attested", "attestedyes")]:
        page.get_by_label("Formula").fill(f"response ~ {formula} + (1 | participant)")
        page.get_by_role("button", name="Fit", exact=True).click()
        expect(page.get_by_text(seen).first).to_be_visible(**PATIENT)

    go_to(page, "Power")
    page.get_by_label("Experiments").fill("10")
    page.get_by_label("Sample sizes").fill("10, 20")
    page.get_by_role("button", name="Estimate power").click()
    assert is_drawn(page.get_by_role("img", name="Power against sample size"))
    expect(page.get_by_label("Sample sizes")).to_have_value("10, 20")


def test_analyses_that_change_after_people_have_started_are_reported_as_such(lab):
    def declared(predictor, **more):
        model = f"[{{name: a, phase: segment, formula: correct ~ {predictor}}}]"
        launched = launch(lab, tiny(analyses=model, **more))
        join(lab, launched)
        with lab.database.read() as connection:
            return when_declared(connection, SelectedVersions([launched], launched)).split(", ")[1]

    assert (
        declared("group")
        == declared("group", contact="x")
        == "before anybody had started the study."
    )
    assert declared("phase_trial") == "after 2 had started the study."

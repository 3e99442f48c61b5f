"""An experimenter's visit."""

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from tests.support.pages import on_sqlite
from tests.support.preloaded import PreloadedServer
from tests.support.server import free_port
from tests.support.stand_ins import Proxy, standing_in
from tests.support.studies import finish, join, link, tiny
from tests.support.visitor import (
    PASSWORD,
    PATIENT,
    Participant,
    create_account,
    downloaded,
    go_to,
    is_drawn,
    log_in_as_admin,
    start_from,
)


@on_sqlite
def test_a_new_server_opens_on_a_labelled_demo_that_can_be_fitted(new_settings, page):
    with PreloadedServer(new_settings()) as server:
        try_link = server.process.stdout.readline().split()[-1]
        create_account(page, server.greeting.split()[-1])

        expect(page.get_by_text("not from people")).to_be_visible()
        expect(page.locator("#counts")).to_contain_text("24 complete")
        assert is_drawn(page.get_by_role("img", name="Learning curves: segment (simulated)"))
        expect(page.get_by_label("Participant link")).to_have_value(try_link)

        go_to(page, "Models")
        page.get_by_role("button", name="Fit models").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        assert is_drawn(page.get_by_role("img", name="Models fitted"))
        fits = downloaded(page, "fit.csv")
        assert [row["learner"] for row in fits] == ["tp", "parser", "particle-filter"]
        # The demo's participants lapse, so only a measure that allows for it can name their model.
        scores = [
            row for row in downloaded(page, "comparison.csv") if row["measure"] == "lapse_rmse"
        ]
        assert min(scores, key=lambda row: float(row["held_out"]))["learner"] == "tp"
        assert fits[0]["rmse_value"] == "0.7"

        Participant(page, None).agree(try_link)
        expect(page.locator("[data-task=sound-check]")).to_be_visible()


@on_sqlite
def test_launch_preview_watch_download_pause_and_close(lab, server, new_page):
    page = log_in_as_admin(
        new_page(permissions=["clipboard-read", "clipboard-write"]), lab, server.url
    )
    start_from(page, "linzen2014-identity", "My first study", "Launch as it is")
    expect(page.get_by_role("button", name="Pause")).to_be_visible(**PATIENT)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    url = page.evaluate("navigator.clipboard.readText()")

    go_to(page, "Conditions")
    with page.expect_navigation():
        page.get_by_label("exposures").select_option(label="16")
    with page.expect_response("**/media/*") as sound:
        page.get_by_role("button", name="ʃa.ʃe").first.click()
    assert sound.value.ok
    with page.expect_popup() as preview:
        page.get_by_role("button", name="Preview").click()
    expect(preview.value.get_by_text("not counted")).to_be_visible()
    expect(preview.value.get_by_role("button", name="I agree")).to_be_enabled()

    go_to(page, "Overview")
    expect(page.locator("#counts")).to_contain_text("0 complete · 0 answers")
    expect(page.locator("#next-step")).to_contain_text("Next: invite people")
    finish(lab, Participant(visitor := new_page(), lab).agree(url).token)
    expect(page.locator("#counts")).to_contain_text("1 complete")
    expect(page.locator("#next-step")).to_contain_text("1 of 350 people has finished")
    assert is_drawn(page.get_by_role("img", name="Yes answers: test"))

    go_to(page, "Participants")
    page.get_by_role("link", name="Participant 2").click()
    shown = page.locator("tbody tr")
    expect(shown.last).to_contain_text("English")
    count = shown.count()
    go_to(page, "Data")
    assert len(downloaded(page, "Download trials.csv")) == count
    assert len(downloaded(page, "Download participants.csv")) == 1

    for button, seen in [("Pause", "is paused"), ("Reopen", "I agree"), ("Close", "has closed")]:
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        visitor.goto(url)
        expect(visitor.get_by_text(seen)).to_be_visible()


@on_sqlite
def test_everybodys_text_stays_text(lab, server, start, new_page):
    markup = "<img src=x onerror=alert(1)></script></textarea>"
    form = f"{{name: ask, task: form, questions: [{{name: a, ask: '{markup}', required: yes}}]}}"
    text = {"title": f"'{markup}'", "contact": f"'{markup}'", "debrief": f"'{markup}'"}
    study = tiny(form, factors=f"{{group: ['{markup}']}}", wording=f"{{saved: '{markup}'}}", **text)
    participant = start(study).finish(lambda trial: {"a": markup})
    dashboard = log_in_as_admin(new_page(), lab, server.url)

    def shows_it_as_text(page):
        expect(page.locator("body")).to_contain_text(markup)
        expect(page.locator("img[src=x]")).to_have_count(0)

    shows_it_as_text(participant.page)
    for path in ("", "/conditions", "/participants", "/participants/1", "/file"):
        dashboard.goto(f"{server.url}/studies/tiny{path}")
        shows_it_as_text(dashboard)


@pytest.mark.parametrize("strips", [True, False])
@on_sqlite
def test_a_run_a_login_and_an_export_work_under_a_sub_path(new_settings, page, new_page, strips):
    with standing_in(Proxy) as proxy:
        base = f"{proxy.url}/lab/bidaku"
        with (
            Lab.open(new_settings(url=base)) as lab,
            PreloadedServer(lab.settings, "--no-demo", port=free_port()) as server,
        ):
            proxy.prefix, proxy.strips, proxy.target = "/lab/bidaku", strips, server.port
            url = base + link(lab, launch(lab, tiny()))
            assert Participant(new_page(), lab).agree(url).finish().code

            create_account(page, server.greeting.split()[-1])
            expect(page.get_by_label("Participant link")).to_have_value(url)
            page.get_by_role("button", name="Log out").click()
            page.goto(f"{base}/studies/tiny/data")
            page.get_by_label("Name").fill("admin")
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Log in").click()

            assert len(downloaded(page, "Download trials.csv")) == 4
    assert proxy.received == []


def test_exclude_pay_and_erase(lab, server, page):
    launched = launch(lab, tiny(bonuses="[{amount: 2, phase: segment, top: 1}]"))
    for _ in range(3):
        finish(lab, join(lab, launched))
    log_in_as_admin(page, lab, server.url)

    page.goto(f"{server.url}/studies/tiny/participants/1")
    page.get_by_label("Reason").fill("did not listen")
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("excluded: did not listen")).to_be_visible()
    page.goto(f"{server.url}/studies/tiny/participants/2")
    page.get_by_label("to confirm").fill("2")
    page.get_by_role("button", name="Erase").click()
    expect(page.locator("tbody tr")).to_have_count(2)

    go_to(page, "Pay")
    page.get_by_label("Pay by today's ranking").check()
    page.get_by_role("button", name="Make the list").click()
    assert [row["amount"] for row in downloaded(page, "bonuses-1.csv")] == ["2.00"]
    expect(page.get_by_text("Nothing is owed")).to_be_visible()

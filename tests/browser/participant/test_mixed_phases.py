from playwright.sync_api import expect

from tests.support.manual import ROOT, fenced
from tests.support.studies import exported, join, right_answer, study_of, tiny
from tests.support.visitor import hurry

CONSENT = "phases:\n  - {name: consent, task: consent, text: Do you agree?}\n"
CONFIDENCE, TURNS, SPEEDS = (
    text.replace("phases:\n", CONSENT).replace("  - {name: sound, task: sound-check}\n", "")
    for _, text in fenced(ROOT / "docs/how-to/mixing.md")
)


def rows(participant):
    expect(participant.page.locator(".code")).to_be_visible()
    return exported(participant.lab, participant.launched)[1:]


def other_option(trial):
    return 3 - right_answer(trial)


def test_confidence_is_exported_with_its_choice_even_after_a_reload(start, page):
    study = study_of(CONFIDENCE.replace("sentences: 24", "sentences: 6").replace("s: 8", "s: 4"))
    participant = start(study, hurry(page, 20))
    while participant.trial().phase != "test":
        participant.answer()
    participant.answer(other_option)
    expect(page.get_by_role("slider")).to_be_enabled()
    page.reload()
    answers = rows(participant.finish())[6:]
    assert [row["first_correct"] for row in answers[1::2]] == ["0", "1", "1", "1"]
    for first, second in zip(answers[::2], answers[1::2], strict=True):
        assert (second["first_trial"], second["first_response"]) == (
            first["trial"],
            first["response"],
        )
        assert (second["rating"], second["stimulus"]) == ("100", "")


def test_a_failed_criterion_repeats_all_the_mixed_phases_with_one_notice(start, page):
    participant, noticed = start(study_of(TURNS), hurry(page, 20)), []
    while trial := participant.trial():
        noticed += [trial.phase] * page.get_by_text("Please try again").count()
        is_wrong = (trial.phase, trial.attempt) == ("recognise", 1)
        participant.answer(other_option if is_wrong else right_answer)
        if trial.display.get("feedback"):
            page.locator(".trial > .primary").click()
    phases = [row["phase"] for row in rows(participant)]
    assert noticed == ["study"]
    assert phases[:16] == ["study", "study", "recognise", "recognise"] * 4
    phases.remove("catch")
    assert phases[16:] == ["direct", "match"] * 4


def test_a_catch_trial_waits_for_its_answer_among_paced_trials(start, page):
    paced = "{name: learn, task: listen, paced: yes, trial_gap_ms: 50, order: {shuffle: no}}"
    catch = "{name: catch, task: typed, key: form, mix: same-item, items: {where: {form: di}}}"
    study = tiny(paced, catch, items="{rows: [{form: [ba, di, ku]}]}")
    participant = start(study)
    page.get_by_role("textbox").fill("di")
    participant.press("Next")
    taken = [(row["stimulus"], row["correct"]) for row in rows(participant)]
    assert taken == [("ba", ""), ("di", ""), ("", "1"), ("ku", "")]


def test_two_arrivals_get_the_blocks_in_opposite_orders(start, page, lab):
    study = study_of(SPEEDS.replace("sentences: 12", "sentences: 2").replace("s: 4,", "s: 2,"))
    participant = start(study, hurry(page, 20))
    answers = [row for row in rows(participant.finish()) if row["speed"]]
    blocks = dict.fromkeys((row["speed"], row["speed_position"]) for row in answers)
    assert list(blocks) == list(zip(answers[0]["speed_order"].split("-"), "12", strict=True))
    join(lab, participant.launched)
    people = exported(lab, participant.launched, "participants.csv")
    assert {row["speed_order"] for row in people} == {"slow-fast", "fast-slow"}

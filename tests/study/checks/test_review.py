import pytest

from bidaku.errors import UserError
from bidaku.stimuli.media.audio import render
from bidaku.study import draw_plan, load_study, review
from bidaku.study.checks import planned_runs
from bidaku.study.export.used_columns import unused_columns
from bidaku.study.files.source import built_in_names
from bidaku.study.materials.stored import with_stored
from bidaku.study.plans import size
from tests.support.reviews import concerns, designed, found
from tests.support.studies import tiny

ITEMS = "{rows: [{form: [pa.ti, ku.mo, le.su]}]}"
LISTEN = "{name: training, task: listen}"


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_study_is_far_within_the_limits_and_lacks_only_a_contact(name, monkeypatch):
    monkeypatch.setattr(size, "MAX_SOUNDS", size.MAX_SOUNDS // 4)
    monkeypatch.setattr(size, "MAX_SPEECH_HOURS", size.MAX_SPEECH_HOURS // 4)
    monkeypatch.setattr(planned_runs, "_EXTRA_TRIALS", 1500)
    reviewed = review(study := load_study(name))
    assert list(map(len, reviewed.materials)) == [cell.design.variants for cell in study.cells]
    assert not reviewed.blocking
    assert [finding.name for finding in reviewed.warnings] == ["no-contact"]
    assert "needless-accept" not in [finding.name for finding in reviewed.findings]
    assert not unused_columns(with_stored(study, reviewed.materials))


def test_a_finding_names_only_the_factors_that_it_depends_on():
    phase = (
        "{name: a, task: listen, items: {by: group, long: {where: {form: pa.ti}}, short: items}, "
        "order: {repeats: 2, shuffle: no}}"
    )
    study = designed(phase, items=ITEMS, factors="{group: [long, short], list: [1, 2, 3]}")
    [finding] = [each for each in review(study).findings if each.name == "repeated-trials"]
    assert finding.cells == ["group long"]


def test_the_plans_are_those_that_people_get():
    study = designed("{name: training, task: listen, items: {count: 2}}", items=ITEMS)
    [cell], [[materials]] = study.cells, review(study).materials
    plans = [run.plan for run in planned_runs.plan_cell(study, cell, [materials]).runs]
    assert plans == [draw_plan(cell, materials, "person", 1, n) for n in (1, 2, 3, 4)]


def test_a_missing_contact_or_sound_check_is_warned_of():
    assert concerns(designed(LISTEN, items=ITEMS, contact='""')) == {"no-contact"}
    assert "no-sound-check" in concerns(tiny(checks="{language: none}"))
    written = "{name: read, task: listen, play: none, show: form, prompt: Read.}"
    assert not concerns(tiny(written, checks="{language: none}", factors="{}"))


@pytest.mark.parametrize(("task", "language"), [("listen", "en"), ("typed", "nl")])
def test_a_silent_phase_that_asks_people_to_listen_is_warned_of(task, language):
    def study(settings):
        phase = f"{{name: a, task: {task}, show: form, {settings}}}"
        return designed(phase, items=ITEMS, wording=f"{{language: {language}}}")

    fix = found(study("play: none"))["nothing-to-hear"].fix
    assert fix.changes == {("phases", 1, "prompt"): ""}
    assert not concerns(study("play: none, prompt: ''")) | concerns(study(""))


def test_an_accepted_warning_is_listed_with_its_reason_and_a_needless_one_is_noted():
    checks = "{language: none, accept: {no-contact: Run in person., repeats: None.}}"
    study = designed(LISTEN, items=ITEMS, contact='""', checks=checks)
    assert not review(study).warnings
    assert found(study)["no-contact"].accepted == "Run in person."
    assert found(study)["needless-accept"].message.endswith("repeats.")


@pytest.mark.parametrize(
    ("accept", "message"),
    [
        ("false-claim: Never mind.", "cannot be accepted"),
        ("real-word: Fine.", "Did you mean `real-words`"),
        ("real-words: ''", "give the reason"),
    ],
)
def test_only_a_known_warning_can_be_accepted(accept, message):
    with pytest.raises(UserError, match=f"design.yaml:4: .*{message}"):
        designed(LISTEN, items=ITEMS, checks=f"{{accept: {{{accept}}}}}")


def test_a_finding_is_merged_across_the_cells_that_have_it():
    items = "{rows: [{form: {by: list, a: pa pa, b: ti ti, c: pa ti}}]}"
    findings = review(designed(LISTEN, items=items, factors="{list: [a, b, c]}")).findings
    [finding] = [each for each in findings if each.name == "repeats"]
    assert (finding.cells, finding.message[-7:]) == (["a", "b"], "pa, ti.")


def test_the_estimate_of_sound_matches_what_is_rendered():
    study = designed("{name: e, task: listen, pause_ms: 50, items: {stream: 30}}", items=ITEMS)
    [cell], reviewed = study.cells, review(study)
    deliveries = {phase.name: phase.delivery(cell.design.voice) for phase in cell.design.phases}
    trials = draw_plan(cell, reviewed.materials[0][0], "person", 1, 1).trials
    wavs = [render(t.sounds[0], deliveries[t.phase], cell.folder) for t in trials if t.attempt == 1]
    seconds = sum((len(wav) - 44) / int.from_bytes(wav[28:32], "little") for wav in wavs)
    [length] = reviewed.lengths
    assert 60 * length.sound_minutes == pytest.approx(seconds, abs=0.05)
    assert 60 * length.minutes == pytest.approx(seconds + 8 + 1, abs=0.05)


def test_a_stream_longer_than_the_time_out_is_warned_of():
    def study(minutes):
        phase = "{name: e, task: listen, items: {stream: 150}}"
        return designed(phase, items=ITEMS, voice="{}", timeout_minutes=minutes)

    assert concerns(study(1)) == {"time-out"}
    assert not concerns(study(2))


def test_cells_of_very_different_lengths_are_warned_of():
    def study(levels):
        phase = "{name: t, task: listen, order: {repeats: {by: times}}}"
        return designed(phase, items=ITEMS, factors=f"{{times: {levels}}}")

    assert concerns(study([1, 60])) == {"unequal-lengths"}
    assert not concerns(study([50, 60]))

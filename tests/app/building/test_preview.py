"""The example participant of a working copy, and the process that draws it."""

import os
import re
import time

import pytest

from bidaku.app.building.launch import launch
from bidaku.app.building.preview import side_process
from bidaku.app.building.preview.side_process import GivenUp, Subject, in_side_process
from bidaku.stimuli.media.audio import from_pieces, render
from bidaku.study import draw_materials, draw_plan
from tests.support.builder import Builder
from tests.support.dashboard import contents
from tests.support.pages import on_sqlite
from tests.support.studies import tiny

pytestmark = on_sqlite
DESIGN = "/studies/tiny/design"
STUDY = tiny(
    "{name: learn, task: listen, items: {stream: {words: 150}}, skip: {by: group, a: yes, b: no}}",
    "{name: pick, task: choice, items: {words: 60, foils: non-words}, feedback: yes}",
)


@pytest.fixture
def admin(lab, app):
    launch(lab, tiny(), state=None)
    (builder := Builder(app, "admin")).write(STUDY.files["tiny.yaml"])
    return builder


def planned(phase, *, variant=1, number=1):
    cell = STUDY.cells[1]
    plan = draw_plan(cell, draw_materials(cell, variant), "person", variant, number)
    return [trial for trial in plan.trials if trial.phase == phase]


def test_the_example_is_the_plan_that_a_person_would_get_and_nothing_is_stored(lab, admin):
    before = contents(lab)
    shown = admin.get(f"{DESIGN}/trials?open=phase-2&group=1&person=3&first=50").json
    own = planned("pick", variant=2, number=2)[50:]
    assert [each["number"] for each in shown["trials"]] == [each.number for each in own]
    assert all(trial.stimulus in shown["html"] for trial in own)
    assert "51–60 of 60" in shown["html"]

    token = {"X-CSRFToken": admin.get(f"{DESIGN}/state").json["csrf"]}
    right = own[0].options.index(own[0].key) + 1
    for response in (1, 2):
        answer = {"trial": own[0].number, "response": response}
        mark = admin.client.post(shown["marks"], json=answer, headers=token).json
        assert (mark["correct"], mark["option"]) == (response == right, right)
    assert contents(lab) == before
    assert "skips" in admin.get(f"{DESIGN}/trials?open=phase-1&group=0").json["note"]


def test_a_long_stream_comes_whole_in_pieces_even_after_the_study_has_changed(admin):
    [[pieces]] = [
        x["audio"] for x in admin.get(f"{DESIGN}/trials?open=phase-1&group=1").json["trials"]
    ]
    admin.write("title: [")
    heard = from_pieces([admin.get(f"{DESIGN}/media/{name}").data for name in pieces])
    design, [trial] = STUDY.cells[1].design, planned("learn")
    assert len(pieces) > 2
    assert heard == render(trial.sounds[0], design.phases[1].delivery(design.voice), STUDY.folder)
    for wrong in (pieces[0] + "99", "x.sound0-0", pieces[0].replace("~1~", "~9~")):
        assert admin.get(f"{DESIGN}/media/{wrong}").status_code in (400, 404)


def test_runaway_work_is_ended_and_not_tried_again_until_the_study_changes(
    new_settings, monkeypatch
):
    first = in_side_process(os.getpid)
    assert first == in_side_process(os.getpid) != os.getpid()
    monkeypatch.setattr(side_process, "MOST_SECONDS", 0.1)
    with pytest.raises(GivenUp):
        in_side_process(sum, range(10**12), subject=Subject("runaway", "1"))
    with pytest.raises(GivenUp):
        in_side_process(time.sleep, 0, subject=Subject("runaway", "1"))
    assert in_side_process(os.getpid, subject=Subject("runaway", "2")) != first
    monkeypatch.setattr(side_process, "MOST_BYTES", 1)
    with pytest.raises(GivenUp):
        in_side_process(time.sleep, 30)


def test_a_stream_is_written_out_with_its_length_and_its_words_counts(admin):
    shown = admin.get(f"{DESIGN}/trials?open=phase-1&group=1").json
    [stream] = planned("learn")[0].sounds
    assert re.fullmatch(rf"Plays for [\d.]+ (s|min): {stream}", shown["trials"][0]["heard"])
    assert all(f"{word} ×50" in shown["html"] for word in stream.split())


def test_a_test_of_new_items_is_not_shown_while_its_training_cannot_be_drawn(admin):
    study = tiny(
        "{name: learn, task: listen, items: {count: 2}}",
        "{name: judge, task: yes-no, items: {count: 1, unheard: yes}}",
    )
    for count, shown in [("2", 1), ("two", 0)]:
        admin.write(study.files["tiny.yaml"].replace("count: 2", f"count: {count}"))
        assert len(admin.get(f"{DESIGN}/trials?open=phase-2").json["trials"]) == shown

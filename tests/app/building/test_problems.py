"""The Design page's list of problems, and its timeline."""

import html
import json
import re

import pytest

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.launch import launch
from bidaku.app.building.preview.drawing import Size, survey
from bidaku.app.building.problems.fixing import can_apply, with_fix
from bidaku.app.building.problems.listing import as_problem, problems_of
from bidaku.app.building.problems.wording import in_labels
from bidaku.app.building.timeline import timeline_of
from bidaku.app.storage.media import Media
from bidaku.fixes import Fix
from bidaku.study import review
from bidaku.study.files.document import Document
from tests.support.builder import LISTED, Builder, copy_of, work_off
from tests.support.media import recording
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, study_of, tiny

pytestmark = on_sqlite
TOP = TINY[: TINY.index("  - {name: segment")]


def text_with(*phases, top=TOP):
    return top + "".join(f"  - {each}\n" for each in phases)


@pytest.fixture
def drawn(new_settings, tmp_path):
    def draw(text):
        return survey(CopyFiles(Media(tmp_path), "tiny.yaml", {"tiny.yaml": text}, {}), seconds=60)

    return draw


@pytest.fixture
def admin(lab, app):
    launch(lab, tiny(), state=None)
    return Builder(app, "admin")


def mistakes(found):
    return {each.path for each in found.faults if each.severity == "mistake"}


def listed(admin):
    page = admin.get("/studies/tiny/design/parts").text
    entries = re.findall(r"(?s)<li data-severity=.*?</li>", page)
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", each)).split()) for each in entries]


def review_now(lab, admin):
    admin.post("/studies/tiny/design/review")
    work_off(lab)


def test_every_mistake_is_found_at_once_and_the_other_phases_are_drawn(drawn):
    found = drawn(
        text_with(
            "{name: gone, task: page, text: Hi, skip: yes}",
            "{name: learn, task: listen, items: {sentences: 2}, replay: often, fade_s: 100}",
            "{name: pick, task: choice, items: {words: 2}}",
            "{name: judge, task: yes-no, items: {words: {by: group, a: 4}}}",
            "{name: spell, task: typed, items: {words: 2}, colour: red, max_length: x}",
            top=TOP.replace("50", "many"),
        )
    )
    assert mistakes(found) == {
        ("participants_per_cell",),
        ("phases", 2, "replay"),
        ("phases", 2, "fade_s"),
        ("phases", 3, "items", "foils"),
        ("phases", 4, "items", "words"),
        ("phases", 5, "colour"),
        ("phases", 5, "max_length"),
    }
    assert [x.details for x in found.faults if x.path[:2] == ("phases", 4)] == [
        ["This is in the group “b”."]
    ]
    assert found.sizes[0][4].trials == 4
    assert 4 not in found.sizes[1]


def test_a_mistake_in_a_phases_settings_hides_none_in_its_items(drawn):
    found = drawn(text_with("{name: learn, task: listen, items: {where: {no: x}}, replay: often}"))
    assert mistakes(found) == {("phases", 1, "replay"), ("phases", 1, "items", "where")}
    assert drawn(text_with("{name: learn, task: listen, replay: often}")).sizes[0].keys() == {0}


def test_a_remedy_names_controls_and_choices_as_the_page_does(new_settings):
    text = text_with("{name: learn, task: listen, items: {count: {by: group, a: 1, b: 2}}}")
    form = StudyForm("tiny.yaml", {"tiny.yaml": text})
    assert in_labels("lower `count`, or use `engine: kal`.", ("phases", 1, "order"), form) == (
        "Lower “Number of trials”, or use “Voice › Synthesiser” set to “Built in (American, male)”."
    )


def test_what_fails_only_because_of_another_mistake_is_not_listed(drawn):
    phases = [
        "{name: learn, task: listen, items: {sentences: 9}, replay: often}",
        "{name: sure, task: rating, mix: same-item}",
        "{name: pick, task: choice, items: {words: 2, foils: part-words}}",
    ]
    text = text_with(*phases) + "bonuses: [{amount: 1, phase: pick, top: 1}]\n"
    assert mistakes(drawn(text)) == {("phases", 1, "replay")}
    no_language = text.replace("often", "1").replace("[2, 2, 3]", "[2, x]")
    assert mistakes(drawn(no_language)) == {("language", "words", "lengths", 1)}
    assert drawn(no_language).sizes[0].keys() == {0}


@pytest.mark.parametrize("phases", ["3", "[]", "[a, {}]", "[{name: [], task: {a: b}, skip: x}]"])
def test_a_file_of_any_shape_has_a_timeline_and_a_mistake(drawn, phases):
    text = f"title: T\nwithin: 3\nsittings: x\nphases: {phases}\n"
    for each in (text, text.replace("within: 3\n", "")):
        assert mistakes(found := drawn(each))
        assert len(timeline_of(Document("", each), found.sizes, 0).rows) == 1


def test_a_choice_with_no_foils_leads_to_its_foils_in_the_controls_words(drawn):
    text = text_with("{name: pick, task: choice, items: {words: 2}}")
    form = StudyForm("tiny.yaml", {"tiny.yaml": text})
    [problem] = [as_problem(each, form) for each in drawn(text).faults]
    assert "foils" in problem.label
    assert problem.control.startswith("phases-1-items-foils")
    assert f"“{form.label_at(('phases', 1, 'options'))}”" in problem.message

    said = "tiny.yaml:3: phases[1]: give `pick` `fade_s: 5`, as in `{a: b}`."
    fade = form.label_at(("phases", 1, "fade_s")) or "fade_s"
    assert in_labels(said, ("phases", 1), form) == f"Give “pick” “{fade}” set to “5”."


def test_a_mistake_in_one_group_leads_to_that_groups_control(drawn):
    text = text_with("{name: judge, task: yes-no, items: {words: {by: group, a: 4}}}")
    form = StudyForm("tiny.yaml", {"tiny.yaml": text})
    [problem] = [as_problem(each, form) for each in drawn(text).faults]
    assert problem.label == "judge › Number of trials › b"


def test_missing_recordings_are_listed_by_row_and_outlast_other_edits(lab, admin):
    admin.write(LISTED)
    rows = b"form,sound\nba,a.wav\nku,b.wav\nmi,c.wav"
    admin.upload({"words.csv": rows, "a.wav": recording(), "c.wav": b"RIFF"})
    admin.edit("design/controls", {"open": "about", "title": "Another"})
    review_now(lab, admin)
    found = [x for x in problems_of(lab, copy_of(lab)) if x.severity == "mistake"]
    assert [each.query["row"] for each in found] == ["2", "3"]

    admin.upload({"b.wav": recording(), "c.wav": recording()})
    assert not [each for each in listed(admin) if each.startswith("Mistake")]


def test_a_warning_follows_its_phase_outlasts_a_mistake_and_is_mended_by_its_button(lab, admin):
    admin.write(TINY + "# The end.\n")
    review_now(lab, admin)
    intro = "  - {name: intro, task: page, text: Hello, wait_s: x}\n  - {name: segment"
    admin.write(TINY.replace("  - {name: segment", intro) + "# The end.\n")
    review_now(lab, admin)
    assert {"Mistake: intro", "Warning: segment"} <= {
        " ".join(x.split()[:2]) for x in listed(admin)
    }

    admin.edit("design/controls", {"open": "phase-1", "phases-1-wait_s": ""})
    page = admin.get("/studies/tiny/design/parts").text
    [fix] = re.findall(r'name="fix" value="([^"]*)">Add a sound check', page)
    admin.edit("design/fix", {"fix": html.unescape(fix)})
    assert not [each for each in listed(admin) if "sound off" in each or "Mistake" in each]
    text = copy_of(lab).files["tiny.yaml"]
    assert [x.name for x in study_of(text).shared.phases][1:] == ["intro", "sound", "segment"]
    assert "# The end." in text


def test_a_warning_is_accepted_with_a_reason(lab, admin):
    review_now(lab, admin)
    asked = {"accept": "no-sound-check", "reason": " "}
    assert admin.edit("design/fix", asked).status_code == 400
    admin.edit("design/fix", asked | {"reason": "We sit: beside them"})
    assert not [each for each in listed(admin) if "sound off" in each]
    accepted = study_of(copy_of(lab).files["tiny.yaml"]).shared.checks.accept
    assert accepted == {"no-sound-check": "We sit: beside them"}


def test_a_mistake_that_only_the_full_check_finds_stays_until_it_is_checked_again(lab, admin):
    admin.write(TINY + "analyses: [{name: a, phase: segment, formula: f_score ~ colour}]\n")
    review_now(lab, admin)
    admin.edit("design/controls", {"open": "about", "title": "Another"})
    assert any(each.startswith("Mistake: Analyses") for each in listed(admin))
    admin.write(TINY)
    review_now(lab, admin)
    assert not any(each.startswith("Mistake") for each in listed(admin))


def test_each_findings_remedy_mends_it_in_a_study_that_skips_a_phase(new_settings):
    text = text_with(
        "{name: gone, task: page, text: Hi, skip: yes}",
        "{name: learn, task: listen, items: {stream: {words: 400}}, fade_s: 0}",
    )
    text += "timeout_minutes: 0.5\nchecks: {accept: {one-ear: No longer so.}}\n"
    mended = []
    while finding := next((x for x in review(study_of(text)).findings if x.fix), None):
        assert finding.name not in mended
        mended.append(finding.name)
        assert f"{finding.fix.label}: " in str(finding)
        text = with_fix(text, finding.fix)
    assert set(mended) >= {"stream-edges", "no-sound-check", "time-out", "needless-accept"}


def test_a_remedy_never_overwrites_a_short_form_or_the_groups_values(admin):
    settings = {"phases": [{"items": "a.csv", "fade_s": {"by": "group", "a": "0", "b": "1"}}]}
    for path in (("items", "heard"), ("fade_s",)):
        assert not can_apply(Fix("", {("phases", 0, *path): "5"}), settings)
    for sent in (
        "x",
        json.dumps(["", [[["phases", 9, "a"], "b"]], False]),
        '["",[[["a"],1]],true]',
    ):
        assert admin.edit("design/fix", {"fix": sent}).status_code == 400


def test_the_timeline_has_skips_mixes_sittings_and_each_groups_order(new_settings):
    text = text_with(
        "{name: one, task: listen, skip: {by: group, a: no, b: yes}}",
        "{name: two, task: yes-no}",
        "{name: sure, task: rating, mix: same-item}",
    )
    text += "sittings: [{from: two, hours: [20, 28]}]\n"
    sizes = {0: {0: Size(1, 5), 1: Size(12, 120), 2: Size(1, 4), 3: Size(1, 3)}}
    a, b = timeline_of(Document("", text), sizes, 0).rows
    assert [[block.name for block in run] for run in a.runs][1:] == [["one"], ["two", "sure"]]
    assert (a.blocks[1].amount, a.length, b.length) == ("12 trials · 2.0 min", "2.2 min", "")
    assert (a.blocks[2].pause, b.blocks[1].is_skipped) == ("20–28 h later", True)

    within = text + "within: {talker: {x: [one], y: [two, sure]}}\n"
    rows = timeline_of(Document("", within), {}, 0).rows
    assert [row.blocks[1].name for row in rows] == ["one", "two"] * 2


def test_many_groups_share_the_rows_of_those_with_the_same_phases(new_settings):
    text = text_with("{name: one, task: listen, skip: {by: group, a: no, b: yes}}")
    text = text.replace("factors:", "factors:\n  list: [1, 2, 3, 4, 5, 6]")
    sizes = {cell: {1: Size(10 + cell, 10)} for cell in range(0, 12, 2)}
    rows = timeline_of(Document("", text), sizes, 0).rows
    assert [row.label for row in rows] == ["a (6 groups)", "b (6 groups)"]
    assert rows[0].blocks[1].amount == "10–20 trials · 10 s"

"""Edits that save themselves: beside a colleague's, sent twice, and undone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.app.building import history
from bidaku.app.building.launch import launch
from bidaku.app.building.merging import Clash, merged_text
from tests.support.builder import LISTED, Builder, copy_of, current
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, study_of, tiny

SENTENCES = {"open": "phase-1", "phase": "segment", "phases-1-prompt": "Mine"}


@pytest.fixture
def admin(app, launched):
    return Builder(app, "admin")


def text_of(lab):
    return copy_of(lab).files["tiny.yaml"]


def about(admin, base=None, **fields):
    return admin.edit("design/controls", {"open": "about", **fields}, base=base)


def test_two_editors_changes_to_different_settings_are_both_kept(lab, admin):
    seen = admin.state()
    about(admin, contact="theirs")
    admin.write(TINY.lstrip().replace("sentences: 3", "sentences: 4") + "# Mine\n", base=seen)
    about(admin, seen, title="Mine")
    design = study_of(text_of(lab)).shared
    assert (design.title, design.contact, design.phases[1].items.sentences) == ("Mine", "theirs", 4)
    assert text_of(lab).endswith("# Mine\n")
    assert current(lab).study.shared.title == "A tiny study"


@on_sqlite
def test_a_change_that_is_saved_while_another_is_worked_out_is_kept(lab, launched, admin):
    def change(copy):
        if "theirs" not in text_of(lab):
            about(admin, contact="theirs")
        copy.files[copy.file] += "# Mine\n"

    history.save(lab, launched.id, admin.state(), change)
    assert text_of(lab) == TINY.lstrip().replace("lab@example.org", "theirs") + "# Mine\n"


@on_sqlite
def test_a_change_to_the_same_setting_waits_for_its_authors_choice(lab, admin):
    seen = admin.state()
    about(admin, contact="theirs")
    late = about(admin, seen, contact="mine")
    assert (late.status_code, late.json["theirs"][-1]) == (409, "+contact: theirs")
    assert "mine" not in text_of(lab)
    about(admin, seen, contact="mine", overrule="yes")
    assert "contact: mine" in text_of(lab)


@on_sqlite
def test_an_edit_reaches_its_phase_after_a_colleague_has_moved_it(lab, admin):
    seen = admin.state()
    added = "  - {name: hi, task: yes-no}\n  - {name: segment, replay: 1"
    admin.write(TINY.replace("  - {name: segment", added))
    assert admin.edit("design/controls", SENTENCES, base=seen).status_code == 409
    admin.edit("design/controls", SENTENCES | {"overrule": "yes"}, base=seen)
    assert [x.prompt == "Mine" for x in study_of(text_of(lab)).shared.phases[1:]] == [False, True]

    admin.write(TINY.replace("name: segment", "name: other"))
    gone = admin.edit("design/controls", SENTENCES | {"overrule": "yes"}, base=seen)
    assert "no longer has the phase “segment”" in gone.json["error"]


@on_sqlite
def test_a_setting_for_a_phase_that_a_colleague_has_removed_joins_no_other(lab, admin):
    kept, gone = (f"  - name: {name}\n    task: {name}\n" for name in ("rating", "typed"))
    seen = admin.write(TINY + kept + gone).json["state"]
    admin.write(TINY + kept)
    late = admin.edit("design/controls", {"open": "phase-3", "phases-3-prompt": "Type"}, base=seen)
    assert (late.status_code, text_of(lab)) == (409, TINY + kept)


@on_sqlite
def test_typing_that_waited_behind_a_new_phase_reaches_the_phase_that_was_shown(lab, admin):
    admin.write(
        TINY.replace("  - {name: segment", "  - {name: hi, task: yes-no}\n  - {name: segment")
    )
    admin.edit("design/controls", SENTENCES)
    assert [x.prompt == "Mine" for x in study_of(text_of(lab)).shared.phases[1:]] == [False, True]


@on_sqlite
def test_a_request_that_is_sent_again_makes_its_change_once(lab, admin):
    seen = admin.state()
    for _ in range(2):
        assert admin.edit("design/phases/copy", {"open": "phase-1"}, base=seen).status_code == 200
    assert len(study_of(text_of(lab)).shared.phases) == 3


@on_sqlite
def test_undo_leaves_a_colleagues_later_change(lab, admin):
    step = about(admin, title="Mine").json
    about(admin, contact="theirs")
    undone = admin.edit("design/restore", {"to": step["before"]}, base=step["state"]).json
    assert text_of(lab) == TINY.lstrip().replace("lab@example.org", "theirs")
    admin.edit("design/restore", {"to": undone["before"]}, base=undone["state"])
    assert text_of(lab).startswith("title: Mine\ncontact: theirs")


@on_sqlite
def test_a_lists_rows_are_merged_and_restored(lab, launched, admin):
    def rewrite(base, rows):
        def change(copy):
            copy.assets["words.csv"] = lab.media.store(rows)

        return history.save(lab, launched.id, base, change)

    admin.write(LISTED)
    rewrite(None, b"form\nba\nku\n")
    seen = admin.state()
    rewrite(seen, b"form\nbi\nku\n")
    rewrite(seen, b"form\nba\nko\n")
    assert lab.media.read(copy_of(lab).assets["words.csv"]) == b"form\nbi\nko\n"
    admin.edit("design/restore", {"to": seen})
    assert lab.media.read(copy_of(lab).assets["words.csv"]) == b"form\nba\nku\n"


@on_sqlite
def test_only_this_studys_own_stored_states_can_be_restored(lab, admin):
    launch(lab, tiny(name="other", title="Secret"))
    own = admin.state()
    about(admin, title="Later")
    lab.media.find(own.partition("-")[0] + ".upload").unlink()
    for state in (admin.state("other"), "made-up", own):
        assert "no longer kept" in admin.edit("design/restore", {"to": state}).json["error"]
    assert about(admin, own, title="Stale").status_code == 409
    assert "Later" in text_of(lab)


@on_sqlite
def test_an_edit_that_cannot_be_made_is_refused_and_not_passed_over(lab, admin):
    assert about(admin, colour="red").json["refused"]
    assert admin.write("#" * 300_000).json["refused"]
    assert admin.edit("design/phases/move", {"open": "phase-1", "to": 7}).json["refused"]
    assert not copy_of(lab).changed


@on_sqlite
def test_the_file_editor_marks_every_mistake_and_the_design_page_survives_bad_yaml(admin):
    admin.write(TINY.replace("contact", "contcat").replace("sentences: 3", "sentences: x"))
    page = admin.get("/studies/tiny/file").text
    assert all(f'data-line="{line}"' in page for line in (3, TINY.count("\n")))
    admin.write("title: [")
    assert "cannot be read" in admin.get("/studies/tiny/design").text
    assert "not valid YAML" in admin.get("/studies/tiny/design/parts").text


_EDITS = st.dictionaries(st.integers(0, 7), st.sampled_from(["", "x{}\n", "x{}\ny{}\n"]))


@given(_EDITS, _EDITS)
def test_a_merge_has_both_sides_lines_or_is_refused(mine, theirs):
    def edited(**sides):
        lines = [f"{n}\n" for n in range(8)]
        for who, edits in sides.items():
            for n, new in edits.items():
                lines[n] = new.replace("{}", f"{who}{n}")
        return "".join(lines)

    texts = edited(), edited(a=mine), edited(b=theirs)
    if mine.keys().isdisjoint(theirs):
        assert merged_text(*texts) == edited(a=mine, b=theirs)
    elif any(mine[n] or theirs[n] for n in mine.keys() & theirs.keys()):
        with pytest.raises(Clash):
            merged_text(*texts)

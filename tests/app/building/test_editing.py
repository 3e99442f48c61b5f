import re
import tracemalloc

import pytest
from sqlalchemy import null, update

from bidaku.app.accounts import roles
from bidaku.app.building import uploads
from bidaku.app.building.launch import launch
from bidaku.app.storage import schema
from bidaku.study import review
from tests.support.builder import LISTED, Builder, copy_of, current, hidden, work_off
from tests.support.dashboard import contents
from tests.support.media import recording, zipped
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, join, link, study_of, tiny

LONGER = TINY.replace("sentences: 3", "sentences: 4")
ONE_WORD = TINY.replace("[2, 2, 3]", "[2]")


@pytest.fixture
def admin(app):
    return Builder(app, "admin")


@pytest.fixture
def draft(lab):
    return launch(lab, tiny(), state=None)


def test_whoever_begins_a_study_owns_it_and_nobody_can_take_its_name(lab, app, admin):
    ada, bob = Builder(app, "ada"), Builder(app, "bob")
    form = {"study": "demo", "name": "mine"}
    waiting = ada.post("/launches", form).location
    assert "exists already" in bob.post("/launches", form).text
    assert "exists already" in bob.upload({"a.yaml": TINY.encode()}, "/uploads", name="mine").text
    work_off(lab)

    assert ada.get(waiting).location == "/studies/mine"
    assert (current(lab, "mine").state, current(lab, "mine").version) == ("open", 1)
    assert [each.get("/studies/mine/team").status_code for each in (ada, bob)] == [200, 404]
    ada.post("/studies/mine/team", {"member": "Bob", "role": "viewer"})
    assert bob.get("/studies/mine").status_code == 200
    ada.post("/studies/mine/team", {"member": "ada", "role": ""})
    assert "cannot change your own role" in ada.get("/studies/mine/team").text


def test_an_edit_waits_then_becomes_a_version_and_leaves_a_pause(lab, launched, admin):
    admin.post("/studies/tiny/state", {"state": "paused"})
    admin.edit("design/controls", {"open": "about", "contact": "the lab"})
    assert "stays at version 1" in admin.get("/studies/tiny/build").text
    admin.write(LONGER)
    assert current(lab).stamp == launched.stamp
    assert "Apply as version 2" in admin.get("/studies/tiny/build").text
    admin.send("build", to="apply")
    assert (current(lab).version, current(lab).state) == (2, "paused")
    page = admin.get("/studies/tiny/build").text
    assert "No changes are waiting" in page
    assert "Looking for warnings" in page


@on_sqlite
def test_wording_is_a_revision_and_a_new_design_must_be_confirmed(lab, launched, admin):
    join(lab, launched)
    admin.write(TINY + "debrief: Bye.")
    assert "Apply as a revision" in admin.get("/studies/tiny/build").text
    admin.send("build", to="apply")
    assert (current(lab).version, current(lab).revision) == (1, 2)

    admin.write(LONGER)
    assert "Leave behind the one person in version 1" in admin.get("/studies/tiny/build").text
    admin.send("build", to="apply")
    assert "needs your confirmation" in admin.get("/studies/tiny/build").text
    assert current(lab).version == 1
    admin.send("build", {"may_leave_people": "on"}, to="apply")
    assert current(lab).version == 2

    admin.write(TINY)
    assert "Resume version 1" in admin.get("/studies/tiny/build").text
    admin.send("build", {"new_version": ""}, to="apply")
    assert current(lab).version == 3


@on_sqlite
def test_the_number_of_warnings_stands_beside_launch(lab, draft, admin):
    assert "Looking for warnings" in admin.get("/studies/tiny/build").text
    admin.send("build", to="check/warnings")
    count = len(review(draft.study).warnings)
    assert count
    assert f">{count} warning" in admin.get("/studies/tiny/build").text


@on_sqlite
def test_a_mistake_is_saved_and_shown_at_its_line(lab, launched, admin):
    admin.write(TINY.replace("contact", "contcat"))
    assert 'data-line="3"' in admin.get("/studies/tiny/file").text
    admin.write("title: [")
    assert "not valid YAML" in admin.get("/studies/tiny/file").text
    admin.write(ONE_WORD)
    admin.send("build", to="apply")
    page = admin.get("/studies/tiny/file").text
    assert "2 different words" in page
    assert "lengths: [2]" in page
    admin.send("build", to="discard")
    assert not copy_of(lab).changed
    assert len(contents(lab)["versions"]) == 1


@on_sqlite
def test_a_failed_check_marks_its_field_and_one_stored_as_text_is_still_shown(lab, draft, admin):
    admin.write(ONE_WORD)
    admin.send("build", to="apply")
    page = admin.get("/studies/tiny/design/parts?open=phase-1").text
    [marked] = re.findall(r'class="control-problem" id="(\S+)"', page)
    assert marked.startswith("phases-1-items")
    assert "segment › " in page

    lab.database.write_one(update(schema.jobs).values(result=null()))
    for view in ("design/parts", "file", "build"):
        assert "2 different" in admin.get(f"/studies/tiny/{view}").text


@on_sqlite
def test_a_draft_opens_only_as_it_was_checked(lab, draft, admin):
    checked = hidden(admin.get("/studies/tiny/build"))
    admin.write(LONGER)
    assert admin.post("/studies/tiny/launch", checked).status_code == 400
    assert "Check it first" in admin.send("build", to="launch").text
    assert admin.post("/studies/tiny/state", {"state": "open"}).status_code == 400
    admin.send("build", to="apply")
    admin.post("/studies/tiny/launch", hidden(admin.get("/studies/tiny/build")))
    admin.write(TINY)
    assert "not opened yet" in admin.get(link(lab, draft)).text

    admin.send("build", to="discard")
    admin.send("build", to="launch")
    assert (current(lab).state, current(lab).version) == ("open", 1)
    assert current(lab).study.files["tiny.yaml"] == LONGER


@on_sqlite
def test_an_edit_made_while_a_launch_waits_is_not_launched_unseen(lab, draft, admin):
    admin.post("/studies/tiny/launch", hidden(admin.get("/studies/tiny/build")))
    admin.write(LONGER)
    work_off(lab)
    assert (current(lab).state, current(lab).stamp) == ("draft", draft.stamp)


def test_a_launch_from_the_command_line_is_followed_or_else_not_undone(lab, launched, admin):
    admin.write(LONGER)
    admin.send("build", to="apply")
    launch(lab, tiny(title="Second"))
    assert "Second" in admin.get("/studies/tiny/file").text

    admin.write(LONGER)
    launch(lab, tiny(title="Third"))
    admin.edit("design/controls", {"open": "about", "seed": "4"})
    assert "<del>-title: Third" in admin.get("/studies/tiny/build").text
    assert "would undo" in admin.send("build", to="apply").text
    admin.send("build", {"replace": "on"}, to="apply")
    assert current(lab).study.shared.seed == 4


def test_only_a_draft_can_be_deleted(lab, draft, admin):
    join(lab, draft, "preview", cell=0, variant=1)
    launch(lab, tiny(name="live"))
    for name, typed in [("tiny", "tin"), ("live", "live")]:
        assert admin.post(f"/studies/{name}/delete", {"confirm": typed}).status_code == 400
    admin.post("/studies/tiny/delete", {"confirm": "tiny"})
    assert [row.name for row in contents(lab)["studies"]] == ["live"]


def test_barring_needs_access_to_the_other_study(lab, app, admin):
    ada = Builder(app, "ada")
    launch(lab, tiny(name="private"))
    ada.upload({"tiny.yaml": f"{TINY}recruitment: {{bar: [private]}}".encode()}, "/uploads")
    assert "study of this name" in ada.get("/studies/tiny/build").text
    assert not current(lab).study.shared.recruitment.bar


@on_sqlite
def test_an_uploaded_study_with_a_file_missing_is_kept_and_can_be_completed(lab, admin):
    study = {"my/tiny.yaml": LISTED, "my/words.csv": "Sound;Kind\na.wav;x", "my/spare.txt": "x"}
    admin.upload({"my.zip": zipped(study)}, "/uploads")
    assert "no file a.wav" in admin.get("/studies/tiny/build").text
    assert "<code>kind</code>" in admin.get("/studies/tiny/files/list?path=words.csv").text
    admin.upload({"1.zip": zipped({"one/a.wav": recording()}), "2.zip": zipped({"two/b.wav": ""})})
    admin.send("build", to="apply")
    assert not copy_of(lab).changed
    assert "spare.txt" in copy_of(lab).assets

    admin.upload({"A.wav": recording(hz=880)})
    assert copy_of(lab).changed == ["one/a.wav"]
    admin.post("/studies/tiny/files/remove", {"path": ["one/a.wav", "tiny.yaml"]})
    assert sorted(copy_of(lab).assets) == ["spare.txt", "two/b.wav", "words.csv"]
    assert admin.get(f"/media/{copy_of(lab).assets['words.csv']}").status_code == 404


@on_sqlite
def test_an_upload_that_fits_a_pattern_waits_as_a_change(lab, admin):
    named = {"items": '{files: "{form}.wav"}', "assets": {"ba.wav": recording()}}
    launch(lab, tiny("{name: hear, task: listen, items: items}", **named))
    for decision, version in [("discard", 1), ("apply", 2)]:
        admin.upload({"ku.wav": recording(hz=880), "notes.txt": b"x"})
        assert copy_of(lab).changed == ["ku.wav"]
        assert "Apply as version 2" in admin.get("/studies/tiny/build").text
        admin.send("build", to=decision)
        assert (current(lab).version, copy_of(lab).changed) == (version, [])
    assert "ku" in str(contents(lab)["variants"][-1].media)


@on_sqlite
def test_a_new_recording_waits_as_a_change_only_if_the_voice_would_say_it(lab, admin):
    spoken = "items: {rows: [{form: [ˈba.ku]}]}\nvoice: {recordings: .}"
    text = f"title: T\nparticipants_per_cell: 2\nphases: [{{name: a, task: listen}}]\n{spoken}"
    launch(lab, study_of(text, "tiny", {"ba.wav": recording(), "ku.wav": recording(hz=300)}))
    admin.upload({"ˈku.wav": recording(hz=660)})
    assert not copy_of(lab).changed
    admin.upload({"ˈba.wav": recording(hz=880)})
    assert copy_of(lab).changed == ["ˈba.wav"]
    assert "ˈba.wav" in admin.get("/studies/tiny/build").text
    admin.send("build", to="apply")
    assert (current(lab).version, copy_of(lab).changed) == (2, [])


@on_sqlite
def test_a_shared_zip_loads_as_the_same_study(lab, launched, admin):
    admin.upload({"tiny.zip": admin.get("/studies/tiny/share?with-data").data}, "/uploads")
    assert not copy_of(lab, "tiny-2").changed
    stimuli = [(row.materials, row.media) for row in contents(lab)["variants"]]
    assert stimuli[:4] == stimuli[4:]


@on_sqlite
def test_a_refused_file_does_not_cost_the_others(lab, draft, admin, monkeypatch):
    monkeypatch.setitem(uploads.LIMITS, "file", 0.002)
    monkeypatch.setitem(uploads.LIMITS, "study", 0.003)
    sent = {"big.wav": b"x" * 2001, "bad.zip": b"x", "out.zip": zipped({"../a": "x"})}
    admin.upload(sent | {"a.wav": b"x" * 2000, "b.wav": b"x" * 2000, "c.yaml": b"a: b"})
    assert list(copy_of(lab).assets) == ["a.wav"]
    page = admin.get("/studies/tiny/files").text
    for reason in ("over the limit", "not a zip", "outside its", "does not fit", "a study file"):
        assert reason in page


@on_sqlite
def test_only_an_editors_upload_may_be_large(lab, app, draft, admin):
    viewer, large = Builder(app, "viewer"), {"a.wav": b"x" * 2 * 10**6}
    with lab.database.write() as connection:
        roles.set_role(connection, draft.id, viewer.account.id, "viewer")
    assert viewer.upload(large).status_code == 413
    assert Builder(app).upload(large, "/uploads").status_code == 413
    assert admin.upload(large, "/studies/tiny/file").status_code == 413
    assert admin.upload(large).status_code == 302
    declared = {
        "CONTENT_LENGTH": str(501 * 10**6),
        "CONTENT_TYPE": "multipart/form-data; boundary=x",
    }
    assert admin.client.post("/studies/tiny/uploads", environ_overrides=declared).status_code == 413


@on_sqlite
def test_a_large_upload_is_never_in_memory(lab, draft, admin):
    files = {"a.wav": bytes(20 * 10**6), "b.zip": zipped({"b.wav": bytes(30 * 10**6)})}
    admin.upload({"c.wav": b"c"})
    tracemalloc.start()
    admin.upload(files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(copy_of(lab).assets) == 3
    assert peak < 8 * 10**6


@on_sqlite
def test_a_copy_has_the_files_but_not_the_recruiters_codes(lab, draft, admin):
    admin.write(LISTED + "recruitment: {prolific: {completed: C1}}\n")
    admin.upload({"words.csv": b"form\nba"})
    admin.send("build", {"name": "second"}, to="copy")
    assert current(lab, "second").study.files == {"second.yaml": LISTED}
    assert list(copy_of(lab, "second").launched_assets) == ["words.csv"]
    assert "exists already" in admin.send("build", {"name": "second"}, to="copy").text


@on_sqlite
def test_a_file_that_the_study_no_longer_uses_is_kept(lab, draft, admin):
    admin.upload({"words.csv": b"form\nba"})
    for text in (LISTED, TINY):
        admin.edit("file", {"file:tiny.yaml": text, "file:words.csv": "x"})
        admin.send("build", to="apply")
    copy = copy_of(lab)
    assert not copy.launched_assets
    assert (list(copy.assets), list(copy.files)) == (["words.csv"], ["tiny.yaml"])


@on_sqlite
def test_an_upload_is_never_served_as_a_page(lab, draft, admin):
    admin.upload(dict.fromkeys(["a.html", "a.svg", "a.png"], b"<b>"))
    for suffix, kind in {"html": "application", "svg": "application", "png": "image"}.items():
        with admin.get(f"/studies/tiny/files/content?path=a.{suffix}") as reply:
            assert reply.mimetype.partition("/")[0] == kind

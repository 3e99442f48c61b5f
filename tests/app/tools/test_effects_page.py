"""The tool that puts learners through the classic experiments."""

import io
from zipfile import ZipFile

import pytest

from tests.support.dashboard import Experimenter
from tests.support.pages import on_sqlite
from tests.support.tools import download, run, shown

FORM = {"learner": "tp", "others": "tp:measure=btp\r\n", "experiment": "perruchet2008", "seed": "1"}
FORM["participants"] = "16"


@pytest.fixture
def owner(app, only_svg, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return Experimenter(app, "owner")


@on_sqlite
def test_a_comparison_runs_as_a_job_and_only_its_owner_sees_it(app, lab, owner):
    page = owner.post("/effects", {"title": "<i>Mine"}).location
    assert "Gómez 2002" in shown(owner.get(page))
    text = run(lab, owner, page, **FORM)
    assert "backward-transitions tp contradicted" in text
    assert "doi:10.3758/MC.36.7.1299" in text
    assert "<i>" not in owner.get(page).text
    with ZipFile(io.BytesIO(download(owner, page, "effects.zip").data)) as archive:
        assert "studies/perruchet2008/perruchet2008.yaml" in archive.namelist()
    picture = download(owner, page, "effects.svg")
    assert b"<svg" in picture.data
    other = Experimenter(app, "other")
    assert [other.get(x).status_code for x in (page, picture.request.path)] == [404, 404]
    assert app.test_client().get("/effects").status_code == 302


@on_sqlite
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"experiment": []}, "Tick at least one"),
        ({"others": "tp:decay=much"}, "decay: should be a number"),
        ({"participants": "5000"}, "less than or equal to 1024"),
        ({"experiment": "none"}, "There is no experiment"),
    ],
)
def test_a_mistake_in_the_form_is_named(owner, change, message):
    reply = owner.post(owner.post("/effects", {}).location, FORM | change)
    assert reply.status_code == 400
    assert message in shown(reply)

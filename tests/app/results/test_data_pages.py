import re

from sqlalchemy import update

from bidaku.app.storage import schema
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.studies import exported, finish, join, rows_of, run_of


def test_people_are_shown_by_default_and_never_beside_simulated_runs(lab, launched, app):
    admin = Experimenter(app, "admin")
    model = run_of(lab, finish(lab, join(lab, launched, "simulated"))).id

    def listed(query=""):
        page = admin.get(f"/studies/tiny/participants{query}").text
        return list(map(int, re.findall(r">Participant (\d+)<", page))), "not from people" in page

    def exported(query=""):
        rows = rows_of(admin.get(f"/studies/tiny/data/participants.csv{query}").data)
        return [int(row["participant"]) for row in rows]

    assert listed() == ([model], True)
    person = run_of(lab, finish(lab, join(lab, launched))).id
    assert (listed(), listed("?show=simulated")) == (([person], False), ([model], True))
    assert (exported(), exported("?include-simulated")) == ([person], [model, person])


@on_sqlite
def test_nobody_is_erased_without_their_number(lab, launched, app):
    run = run_of(lab, join(lab, launched))
    erase = f"/studies/tiny/participants/{run.id}/erase"
    assert "Nothing was erased" in Experimenter(app, "admin").post(erase, {"confirm": "99"}).text
    assert len(contents(lab)["runs"]) == 1


def test_signs_of_automation_and_devices_are_shown_and_exported_but_exclude_nobody(
    lab, app, launched
):
    admin = Experimenter(app, "admin", is_admin=True)
    person, program = (run_of(lab, finish(lab, join(lab, launched))) for _ in range(2))
    device = {"browser": "Firefox", "browser_version": 140, "system": "Linux", "input": "mouse"}
    with lab.database.write() as connection:
        seen = {"device": device, "signs": {"webdriver": 1, "too_fast": 3}}
        connection.execute(update(schema.runs).filter_by(id=program.id).values(seen))

    page = admin.get("/studies/tiny/participants?signs=1").text

    assert "1 shows signs of automation" in page
    assert f"Participant {person.id}<" not in page
    for text in ("Firefox 140 on Linux, mouse", "automated browser", "impossibly fast answers × 3"):
        assert text in page
    assert "2 participants count" in admin.get("/studies/tiny").text
    _, row = exported(lab, launched, "participants.csv")
    assert (row["browser_version"], row["automation_signs"]) == ("140", "too_fast webdriver")

import re

from tests.support.dashboard import Experimenter, contents
from tests.support.studies import finish, join, rows_of, run_of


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


def test_nobody_is_erased_without_their_number(lab, launched, app):
    run = run_of(lab, join(lab, launched))
    erase = f"/studies/tiny/participants/{run.id}/erase"
    assert "Nothing was erased" in Experimenter(app, "admin").post(erase, {"confirm": "99"}).text
    assert len(contents(lab)["runs"]) == 1

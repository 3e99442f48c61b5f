from bidaku.app.accounts import roles
from bidaku.app.building.launch import launch
from tests.support.dashboard import Experimenter
from tests.support.studies import tiny


def test_a_role_in_one_study_gives_nothing_in_another(lab, launched, app):
    _, ada = Experimenter(app, "admin"), Experimenter(app, "ada")
    launch(lab, tiny(name="hers"), new_for=ada.account.id)
    assert [ada.get(f"/studies/{name}/data").status_code for name in ("hers", "tiny")] == [200, 404]
    with lab.database.read() as connection:
        assert [each.name for each in roles.visible_studies(connection, ada.account)] == ["hers"]


def test_a_coder_sees_no_results_and_a_viewer_hears_no_answers(lab, launched, app):
    _, ada = Experimenter(app, "admin"), Experimenter(app, "ada")
    for role, refused in [("coder", "data"), ("viewer", "coding")]:
        with lab.database.write() as connection:
            roles.set_role(connection, launched.id, ada.account.id, role)
        assert ada.get(f"/studies/tiny/{refused}").status_code == 403

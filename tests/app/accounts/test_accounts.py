import re
from datetime import timedelta

import pytest

from bidaku.app.accounts import logins
from bidaku.app.storage.database import now
from tests.support.dashboard import Experimenter, contents
from tests.support.visitor import PASSWORD


def invitation(lab, **options):
    with lab.database.write() as connection:
        return f"/invitation/{logins.invite(connection, **options)}"


def accept(app, page, name, password=PASSWORD):
    return Experimenter(app).post(page, {"name": name, "password": password}, form_on=page)


def log_in(app, password=PASSWORD, name="ada", path="/login"):
    return Experimenter(app).post(path, {"name": name, "password": password})


def later(monkeypatch, **how_long):
    monkeypatch.setattr(logins, "now", lambda: now() + timedelta(**how_long))


def test_the_first_admin_link_works_once_and_ends_all_the_others(lab, app, client):
    first, second = invitation(lab, is_admin=True), invitation(lab, is_admin=True)
    assert accept(app, first, "ada", "short").status_code == 400
    assert accept(app, first, "two words").status_code == 400
    assert accept(app, first, "ada").status_code == 302
    assert [client.get(page).status_code for page in (first, second)] == [410, 410]


def test_neither_passwords_nor_links_are_stored_as_typed(lab, app, monkeypatch):
    monkeypatch.undo()
    Experimenter(app, "ada")
    token = invitation(lab).rsplit("/", 1)[1]
    stored = str(contents(lab))
    assert "scrypt:8192:8:10$" in stored
    assert PASSWORD not in stored
    assert token not in stored


def test_an_invitation_expires(lab, client, monkeypatch):
    page = invitation(lab)
    later(monkeypatch, days=8)
    assert client.get(page).status_code == 410


def test_guessing_is_throttled_for_that_name_and_for_a_while(app, monkeypatch):
    Experimenter(app, "ada"), Experimenter(app, "bob")
    assert [log_in(app, "wrong").status_code for _ in range(11)] == [401] * 10 + [429]
    assert log_in(app, name=" ADA ").status_code == 429
    assert log_in(app, name="bob").status_code == 302
    later(monkeypatch, minutes=16)
    assert log_in(app, name=" ADA ").status_code == 302


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_guessing_at_many_names_is_throttled_too(app, monkeypatch):
    Experimenter(app, "ada")
    monkeypatch.setattr(logins, "FAILURES_IN_ALL", 2)
    assert [log_in(app, name=name).status_code for name in "abc"] == [401, 401, 429]


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_new_password_ends_the_accounts_other_reset_links(lab, app, client):
    ada = Experimenter(app, "ada").account.id
    first, second = invitation(lab, user_id=ada), invitation(lab, user_id=ada)
    accept(app, first, "ada", "a brand new password")
    assert client.get(second).status_code == 410


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("onward", "location"),
    [("/studies/x", "/studies/x"), ("//example.org", "/"), ("https://example.org/studies/", "/")],
)
def test_logging_in_leads_only_to_our_own_pages(app, onward, location):
    Experimenter(app, "ada")
    assert log_in(app, path=f"/login?next={onward}").location == location


@pytest.mark.parametrize(
    ("path", "form"),
    [("/logout", {}), ("/account", {"old": PASSWORD, "password": "another long password"})],
)
def test_a_copied_cookie_stops_working(app, client, path, form):
    ada = Experimenter(app, "ada")
    client.set_cookie("bidaku", ada.client.get_cookie("bidaku").value)
    assert client.get("/").status_code == 200
    ada.post(path, form)
    assert client.get("/").status_code == 302


def test_a_reset_link_replaces_the_password_and_removal_ends_access(lab, app):
    admin, ada = Experimenter(app, "admin"), Experimenter(app, "ada")
    accept(app, invitation(lab, user_id=ada.account.id), "ignored", "a brand new password")
    assert [log_in(app, each).status_code for each in (PASSWORD, "a brand new password")] == [
        401,
        302,
    ]
    admin.post("/people/remove", {"name": "ada"})
    assert log_in(app, "a brand new password").status_code == 401
    assert admin.post("/people/remove", {"name": "admin"}).status_code == 400


def test_removing_an_admin_ends_their_links_and_nobody_elses(lab, app, client):
    admin, leaving = Experimenter(app, "admin"), Experimenter(app, "zoe\u0308", is_admin=True)

    def link_from(person, form):
        return re.search(r"/invitation/[\w-]+", person.post("/people", form).text)[0]

    ended = [link_from(leaving, form) for form in ({"is_admin": "on"}, {"reset": "admin"})]
    ended.append(invitation(lab, made_by=None))
    kept = [link_from(admin, {}), invitation(lab)]
    admin.post("/people/remove", {"name": "Zo\u00eb"})
    assert [client.get(link).status_code for link in ended + kept] == [410] * 3 + [200] * 2


def test_a_password_reset_lifts_the_lock_out(lab, app):
    ada = Experimenter(app, "ada").account.id
    for _ in range(logins.FAILURES_PER_NAME):
        log_in(app, "a wrong password")
    assert log_in(app).status_code == 429
    accept(app, invitation(lab, user_id=ada), "ada", "a brand new password")
    assert log_in(app, "a brand new password").status_code == 302


def test_a_login_over_https_is_never_sent_without_it(app):
    Experimenter(app, "ada")
    cookies = [
        app.test_client().get("/login", base_url=f"{scheme}://localhost").headers["Set-Cookie"]
        for scheme in ("http", "https")
    ]
    assert ["Secure" in cookie for cookie in cookies] == [False, True]

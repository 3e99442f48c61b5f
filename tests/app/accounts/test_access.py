"""Every route, with every role."""

import pytest

from bidaku.app import jobs
from bidaku.app.accounts import roles
from bidaku.app.building.launch import launch
from bidaku.app.participants import payments
from bidaku.app.tools import workspaces
from bidaku.app.tools.views import TOOLS
from tests.support.dashboard import Experimenter, contents
from tests.support.studies import finish, join, link, run_of, tiny

LADDER = ["visitor", "outsider", "viewer", "editor", "owner", "admin"]
PUBLIC = {"static", "accounts.log_in", "accounts.invitation"}
WITHOUT_ACCOUNT = ("entry.", "participant.", "speech.", "media.", "health.")
# These need a study of their own, and their roles are checked in tests/app/results.
TESTED_APART = ("coding.", "chains.")
LEAST_ROLE = {
    "outsider": """studies.index accounts.account accounts.log_out editing.launch_built_in
        editing.upload_study gallery.index gallery.about gallery.picture gallery.short_run
        gallery.screen gallery.media gallery.mark""",
    "viewer": """studies.overview studies.live studies.conditions studies.preview
        editing.next_step_now
        data.participants data.participant data.downloads data.download
        modelling.models modelling.result checking.check reporting.report reporting.power""",
    "editor": """studies.change_state data.find data.exclude data.share data.recordings
        modelling.fit recruiting.due_list
        modelling.simulate modelling.stop recruiting.links paying.pay paying.payment_export
        paying.make_list paying.bonus_list
        checking.warnings
        reporting.write reporting.fit_model reporting.estimate reporting.preregister
        editing.manage editing.steps editing.apply editing.open_draft editing.launching
        editing.copy_study editing.discard editor.file editor.save uploading.files
        design.page design.parts design.former_address design.state design.review design.controls
        design.phase design.fix design.restore
        preview.screen preview.trials preview.media preview.mark
        uploading.upload uploading.remove uploading.content uploading.as_read
        grid.rows grid.marks grid.sound grid.picture grid.change""",
    "owner": "data.erase editing.team editing.delete",
    "admin": "accounts.people accounts.remove",
}
NEEDS = {endpoint: role for role, names in LEAST_ROLE.items() for endpoint in names.split()}
NEEDS |= {f"{tool.name}.{view}": "outsider" for tool in TOOLS for view in ("index", "upload")}
UPLOADERS_ONLY = {
    f"{tool.name}.{view}" for tool in TOOLS for view in ("show", "run", "stop", "delete", "result")
}


@pytest.fixture
def scene(lab, app):
    """Experimenters by role, and each guarded request, for a study with something of everything."""
    launched = launch(lab, tiny(bonuses="[{amount: 1, phase: segment, top: 1}]"))
    people = {role: Experimenter(app, role, is_admin=role == "admin") for role in LADDER[:0:-1]}
    people["visitor"] = Experimenter(app)
    with lab.database.write() as connection:
        for role in ("viewer", "editor", "owner"):
            roles.set_role(connection, launched.id, people[role].account.id, role)
    run = run_of(lab, finish(lab, join(lab, launched)))
    maker = Experimenter(app, "maker").account.id
    job = jobs.claim(lab, jobs.submit(lab, "fit", "topic", {}, study_id=launched.id, user_id=maker))
    jobs.finish(lab, job, jobs.Outcome({}, {"trials.csv": b"x"}))
    values = {"name": "tiny", "run_id": run.id, "job_id": job.id, "file": "trials.csv"}
    values["design"], values["action"] = "demo", "add"
    [values["list_id"]] = payments.make_list(lab, launched, "plain")
    requests = [
        (rule.endpoint, method, rule.build({key: values[key] for key in rule.arguments})[1])
        for rule in app.url_map.iter_rules()
        if rule.endpoint not in PUBLIC | UPLOADERS_ONLY
        and not rule.endpoint.startswith(WITHOUT_ACCOUNT + TESTED_APART)
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    ]
    assert {endpoint for endpoint, *_ in requests} == NEEDS.keys()
    return people, sorted(requests, key=lambda request: request[0] == "accounts.log_out")


def send(person, method, path):
    with person.get(path) if method == "GET" else person.post(path) as reply:
        return reply.status_code, reply.location or "", reply.data


def test_each_role_reaches_what_it_should_and_changes_nothing_else(lab, scene):
    people, requests = scene
    for rank, role in enumerate(LADDER):
        allowed = [request for request in requests if NEEDS[request[0]] in LADDER[: rank + 1]]
        changing = [request for request in allowed if request[1] != "GET"]
        harmless, before = [each for each in requests if each not in changing], contents(lab)
        for request in harmless + changing:
            status, location, _ = send(people[role], *request[1:])
            is_refused = status in (403, 404) or "/login?" in location
            assert (is_refused != (request in allowed), status < 500) == (True, True), (
                role,
                request,
            )
            assert request != harmless[-1] or contents(lab) == before, role


def test_no_form_is_taken_without_its_token(lab, scene):
    people, requests = scene
    before = contents(lab)
    for path in ["/login", *(path for _, method, path in requests if method == "POST")]:
        assert "out of date" in people["admin"].client.post(path).text
    assert contents(lab) == before


def test_one_studys_pages_do_not_reach_anothers_runs_or_files(lab, scene):
    people, requests = scene
    other = launch(lab, tiny(name="other"))
    with lab.database.write() as connection:
        roles.set_role(connection, other.id, people["outsider"].account.id, "owner")
    by_id = [
        (m, p) for _, m, p in requests if p.startswith("/studies/") and any(map(str.isdigit, p))
    ]
    assert len(by_id) == 6
    for method, path in by_id:
        assert send(people["outsider"], method, path.replace("tiny", "other"))[0] == 404
    assert "/studies/tiny" not in people["outsider"].get("/").text


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_an_upload_is_reached_by_its_uploader_alone(lab, app, tool):
    uploader, admin = Experimenter(app, "uploader"), Experimenter(app, "admin", is_admin=True)
    upload = workspaces.Upload("a private title", {}, {})
    mine, theirs = (
        workspaces.create(lab, tool.name, x.account.id, upload) for x in (uploader, admin)
    )
    job = jobs.claim(lab, jobs.submit(lab, tool.name, "topic", {}, workspace_id=mine))
    jobs.show_so_far(lab, job, jobs.Outcome({}, {"found.csv": b"x"}))
    values = {"workspace_id": mine, "job_id": job.id, "file": "found.csv"}
    before = contents(lab)
    for endpoint in (each for each in UPLOADERS_ONLY if each.startswith(f"{tool.name}.")):
        [rule] = app.url_map.iter_rules(endpoint)
        [method] = rule.methods - {"HEAD", "OPTIONS"}
        path = rule.build({key: values[key] for key in rule.arguments})[1]
        assert send(admin, method, path)[0] == 404
        assert "/login?" in send(Experimenter(app), method, path)[1]
        assert method == "GET" or "out of date" in uploader.client.post(path).text
    assert contents(lab) == before
    assert admin.get(f"/{tool.name}").text.count(upload.title) == 1
    for person, workspace, status in [(uploader, mine, 200), (admin, theirs, 404)]:
        path = f"/{tool.name}/{workspace}/results/{job.id}/found.csv"
        assert send(person, "GET", path)[0] == status


def test_a_viewer_is_shown_no_link_key_token_or_code(lab, scene):
    people, requests = scene
    rows = contents(lab)
    secrets = [rows["studies"][0].pilot_key, rows["runs"][0].token, rows["runs"][0].code]
    secrets += [row.token for row in rows["links"]]
    pages = b"".join(send(people["viewer"], "GET", path)[2] for _, _, path in requests)
    assert not [secret for secret in secrets if secret.encode() in pages]


def test_only_participant_pages_can_be_framed_and_none_runs_inline_script(lab, launched, app):
    admin = Experimenter(app, "admin")
    for path, is_frameable in [
        *((path, False) for path in ("/", "/login", "/studies/tiny", "/nowhere")),
        *((path, True) for path in (link(lab, launched), f"/run/{join(lab, launched)}")),
    ]:
        headers = admin.get(path).headers
        policy = headers["Content-Security-Policy"]
        assert ("frame-ancestors 'none'" not in policy) == is_frameable
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy
        assert headers["Referrer-Policy"] == "same-origin"


def test_no_address_is_stored_and_participants_get_no_cookie(lab, launched, app):
    client = app.test_client()
    client.environ_base.update(REMOTE_ADDR="203.0.113.77", HTTP_X_FORWARDED_FOR="203.0.113.77")
    form = {"ticket": "t" * 20, "version": 1}
    run = client.post(link(lab, launched), data=form, follow_redirects=True).request.path
    assert client.post(f"{run}/answers", json={"trial": 2, "response": []}).status_code == 200
    assert client.get_cookie("bidaku") is None
    assert "203.0.113" not in str(contents(lab))


def test_simulating_through_http_takes_the_pilot_key(lab, launched, client):
    arrival = {"key": "0" * 32, "ticket": "t" * 20, "learner": "tp"}
    assert client.post("/pilot", json=arrival).status_code == 400
    assert not contents(lab)["runs"]

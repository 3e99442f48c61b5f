import re

from sqlalchemy import select

from bidaku.app.building.launch import launch
from bidaku.app.operations.job_handlers import perform
from bidaku.app.storage.schema import jobs
from tests.support.dashboard import Experimenter
from tests.support.studies import tiny

PAGE = "/studies/tiny/check?cell=1&variant=2"


def polled(lab, admin):
    admin.post(PAGE, form_on=PAGE)
    with lab.database.read() as connection:
        queued = connection.scalars(select(jobs.c.id).filter_by(state="queued")).all()
    for job_id in queued:
        perform(lab, job_id)
    return admin.get(PAGE).text


def test_the_page_shows_findings_pictures_and_sounds_until_the_study_changes(lab, launched, app):
    admin = Experimenter(app, "admin", is_admin=True)
    assert "Checking the design" in admin.get(PAGE).text
    page = polled(lab, admin)
    assert "no-sound-check" in page
    assert "first participant of variant 2" in page
    assert "data-live" not in page
    pictures = re.findall(r'src="(\S+/results/\S+)"', page)
    sounds = re.findall(r'data-play="(.*?)"', page)
    assert (len(pictures), len(sounds)) == (2, page.count("<polygon"))
    for path, kind in [(pictures[0], "image/svg+xml"), (sounds[0], "audio/flac")]:
        with admin.get(path) as reply:
            assert reply.mimetype == kind

    launch(lab, tiny(checks="{accept: {no-sound-check: We sit beside them.}}"))
    assert "Checking the design" in admin.get(PAGE).text

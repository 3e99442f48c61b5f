import io
import re

import soundfile

from tests.support.builder import LISTED, Builder
from tests.support.dashboard import contents
from tests.support.m4a import LENGTH, ONSET, from_an_iphone, onset
from tests.support.pages import on_sqlite


@on_sqlite
def test_a_phones_recording_is_uploaded_launched_and_heard_on_time(lab, app):
    admin = Builder(app, "admin")
    files = {"tiny.yaml": LISTED.encode(), "words.csv": b"sound\nba", "ba.M4A": from_an_iphone()}
    admin.upload(files, "/uploads")
    admin.send("build", to="apply")
    assert admin.get(admin.post("/studies/tiny/preview", {}).location).status_code == 200
    heard = []
    for name in set(
        re.findall(r"\w+\.(?:chunks|flac)", str([x.media for x in contents(lab)["variants"]]))
    ):
        samples, _ = soundfile.read(io.BytesIO(lab.media.read_sound([name])))
        heard.append((len(samples), onset(samples)))
    assert (LENGTH, ONSET) in heard

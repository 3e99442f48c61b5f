"""A voice's own recordings, from upload to a shared study."""

import io
from zipfile import ZipFile

import pytest

from bidaku.app.building.launch import launch
from bidaku.study import load_study
from tests.study.test_recorded_voice import HUMS, WORDS, samples_of
from tests.support.builder import Builder
from tests.support.dashboard import contents
from tests.support.media import zipped
from tests.support.pages import on_sqlite

STUDY = f"""
title: Joined
contact: lab@example.org
participants_per_cell: 2
items: {WORDS}
voice: {{recordings: RECORDINGS}}
phases:
  - {{name: catch, task: detect, items: {{stream: {{words: 12, targets: xu, replace: 2}}}}}}
  - {{name: judge, task: yes-no, voice: {{level_db: -30}}}}
"""
LIST = "form,sound,speaker\n" + "".join(f"{name},{name}.wav,Private\n" for name in HUMS)


@on_sqlite
@pytest.mark.parametrize("recordings", ["parts", "parts.csv"])
def test_parts_are_uploaded_previewed_launched_and_shared(lab, app, tmp_path, recordings):
    files = {f"parts/{name}.wav": content for name, content in HUMS.items()}
    files |= {"tiny.yaml": STUDY.replace("RECORDINGS", recordings), "parts.csv": LIST}
    admin = Builder(app, "admin")
    admin.upload({"tiny.zip": zipped(files | {"parts/unused.wav": HUMS["bi"]})}, "/uploads")
    admin.send("build", to="apply")
    assert admin.get(admin.post("/studies/tiny/preview", {}).location).status_code == 200
    [variant] = contents(lab)["variants"]
    [name] = variant.media["catch"]["xu"]
    assert (samples_of(lab.media.read_sound([name])) == samples_of(HUMS["xu"])).all()

    with admin.get("/studies/tiny/share") as reply:
        (tmp_path / "again.zip").write_bytes(reply.data)
        shared = ZipFile(io.BytesIO(reply.data))
    parts = {name.rpartition("parts/")[2] for name in shared.namelist() if "parts/" in name}
    assert parts == {f"{name}.wav" for name in HUMS}
    assert not any(b"Private" in shared.read(name) for name in shared.namelist())
    launch(lab, load_study(tmp_path / "again.zip"))
    assert all(each.media == variant.media for each in contents(lab)["variants"])

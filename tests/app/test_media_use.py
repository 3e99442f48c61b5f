import os

import pytest

from bidaku.app import media_use
from bidaku.app.building import drafts
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.errors import UserError
from bidaku.operating_system import is_root
from tests.support.studies import tiny

SLOWER = "{consonant_ms: 30, vowel_ms: 40}"


def names(lab):
    return {path.name for path in lab.media.files()}


def age(lab):
    for path in lab.media.folder.rglob("*.*"):
        os.utime(path, (0, 0))


def sweep_twice(lab):
    media_use.sweep(lab, media_use.sweep(lab, set()))


def test_only_media_that_nothing_names_is_deleted(lab):
    launch(lab, tiny())
    launched = launch(lab, tiny(voice=SLOWER))
    with drafts.editing(lab, launched.id) as copy:
        copy.assets["list.csv"] = lab.media.store(b"form\nba\n")
    wanted = names(lab)
    launch(lab, tiny(name="draft", seed=5), state=None)
    replaced = names(lab) - wanted
    launch(lab, tiny(name="draft", voice=SLOWER), state=None)
    (fragment := lab.media.folder / "killed.partial").touch()
    age(lab)

    unused = media_use.sweep(lab, set())
    assert replaced
    assert unused == replaced <= names(lab)
    media_use.sweep(lab, unused)
    assert names(lab) == wanted
    assert not fragment.exists()


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_storing_again_mends_a_file_that_was_cut_short(lab):
    name = lab.media.store(b"sound", ".wav")
    lab.media.find(name).write_bytes(b"so")
    assert lab.media.read(lab.media.store(b"sound", ".wav")) == b"sound"


@pytest.mark.parametrize("was_there", [False, True])
def test_what_a_launch_has_just_stored_is_kept(lab, was_there):
    if was_there:
        lab.media.store(b"sound", ".wav")
        age(lab)
    name = lab.media.store(b"sound", ".wav")
    sweep_twice(lab)
    assert names(lab) == {name}


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_a_server_on_the_wrong_database_deletes_nothing(lab, launched, new_settings):
    before = names(lab)
    age(lab)
    with Lab.open(new_settings(home=lab.home)) as mistaken:
        sweep_twice(mistaken)
    assert names(lab) == before


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_a_forgotten_database_url_does_not_start_a_second_database(lab, launched):
    with pytest.raises(UserError, match="Set BIDAKU_DATABASE_URL"):
        Lab.open(lab.settings.model_copy(update={"database_url": None}))
    assert not lab.settings.sqlite_file.exists()


@pytest.mark.skipif(not is_root(), reason="only root can write another user's folder")
def test_root_leaves_no_files_in_another_users_media(lab):
    lab.media.folder.mkdir()
    os.chown(lab.media.folder, 10001, 10001)
    with pytest.raises(UserError, match="sudo -u '#10001'"):
        launch(lab, tiny())
    assert not names(lab)

import io

import pytest
import soundfile

from bidaku.analysis.exclusions import Inclusion
from bidaku.app.building.launch import launch
from bidaku.app.building.unfinished import PLACEHOLDER
from bidaku.app.participants.counts import count_runs
from bidaku.app.participants.enrolment import new_ticket
from bidaku.app.results.datasets import dataset
from bidaku.errors import UserError
from bidaku.study import load_study
from bidaku.study.files.source import Source
from tests.support.dashboard import contents
from tests.support.grid_files import JUDGED
from tests.support.media import recording
from tests.support.pages import on_sqlite
from tests.support.studies import exported, finish, join, link, open_trials, run_of, study_of, tiny

CHANGED = "{name: segment, task: boundaries, items: {sentences: 5}}"


@on_sqlite
def test_all_audio_is_ready_at_launch_and_has_its_exact_length(lab, client):
    steps = []
    launched = launch(lab, tiny(), lambda done, total: steps.append((done, total)))
    stored = set(lab.media.files())
    assert steps[-1] == (len(stored), len(stored))

    for _ in range(4):
        for trial in client.get(f"/run/{join(lab, launched)}/screen").json["trials"]:
            seconds = soundfile.info(io.BytesIO(lab.media.read_sound(trial["audio"][0]))).duration
            assert seconds == pytest.approx(0.06 * len(trial["display"]["syllables"]))
    assert set(lab.media.files()) == stored


def test_editing_makes_a_new_version_and_leaves_runs_in_progress_alone(lab, launched, client):
    early = join(lab, launched)
    trials = open_trials(lab, early)

    edited = launch(lab, tiny(CHANGED, factors="{size: [x, y]}"))

    assert (edited.version, link(lab, edited)) == (2, link(lab, launched))
    assert open_trials(lab, early) == trials
    finish(lab, early)
    finish(lab, join(lab, edited))
    with lab.database.read() as connection:
        assert count_runs(connection, edited, "person").total == {"complete": 1}
    rows = exported(lab, edited, "participants.csv")
    assert [(r["version"], r["answered"], bool(r["group"]), bool(r["size"])) for r in rows] == [
        ("1", "4", True, False),
        ("2", "6", False, True),
    ]


def test_consent_to_an_older_version_is_asked_for_again(lab, launched, client):
    launch(lab, tiny(CHANGED))
    reply = client.post(link(lab, launched), data={"ticket": new_ticket(), "version": 1})
    assert "read it again" in reply.text
    assert not contents(lab)["runs"]


@on_sqlite
def test_a_launch_does_not_undo_one_that_was_made_meanwhile(lab, launched):
    theirs = []

    def meanwhile(done, total):
        theirs[:] = theirs or [launch(lab, tiny(contact="them@example.org"))]

    with pytest.raises(UserError, match="somebody else"):
        launch(lab, tiny(CHANGED), meanwhile)


@on_sqlite
def test_a_changed_list_is_a_new_version_and_figures_are_of_that_alone(lab):
    files = tiny("{name: hear, task: listen, items: {from: list.csv}}").files

    def launched_with(word):
        return launch(lab, load_study(Source.frozen("tiny", files, {"list.csv": b"form\n" + word})))

    finish(lab, join(lab, launched_with(b"ba.du")))
    assert launched_with(b"ba.du").version == 1
    finish(lab, join(lab, second := launched_with(b"ki.go")))
    assert second.version == 2
    assert dataset(lab, second, Inclusion()).table.sample.human == 1


@on_sqlite
@pytest.mark.parametrize(
    ("settings", "added"),
    [
        ('items: {files: "{form}.wav"}', "ku.wav"),
        ("items: {rows: [{form: ˈba}]}\nvoice: {recordings: .}", "ˈba.wav"),
    ],
)
def test_a_new_recording_that_the_study_finds_by_itself_is_a_new_version(lab, settings, added):
    def version_with(*names):
        assets = {name: recording(300 + 100 * n) for n, name in enumerate(names)}
        return launch(lab, study_of(JUDGED + settings, assets=assets)).version

    assert version_with("ba.wav") == version_with("ba.wav", "spare.ogg") == 1
    assert version_with("ba.wav", added) == 2


@on_sqlite
def test_another_dictionary_for_the_design_check_is_no_new_version(lab):
    for words in (b"CAT  K AE1 T\n", b"DOG  D AO1 G\n"):
        study = tiny(checks="{pronunciations: own.dict}", assets={"own.dict": words})
        assert (launch(lab, study).version, study.assets) == (1, ["own.dict"])


@on_sqlite
def test_starting_text_is_never_opened_to_participants(lab):
    study = tiny(f"{{name: hello, task: page, text: {PLACEHOLDER}}}")
    launch(lab, study, state=None)
    with pytest.raises(UserError, match="“hello” still has its starting text"):
        launch(lab, study)
    assert launch(lab, tiny("{name: hello, task: page, text: Hello}")).state == "open"


def test_raising_the_target_keeps_the_version_and_its_counts(lab):
    first = launch(lab, tiny(participants_per_cell=1))
    join(lab, first), join(lab, first)
    raised = launch(lab, tiny(participants_per_cell=2, contact="new@example.org"))
    assert run_of(lab, join(lab, raised)).version_id == first.version_id


def test_the_same_seed_gives_the_same_assignments_and_trials(lab):
    def first_people(name):
        launched = launch(lab, tiny(name=name))
        tokens = [join(lab, launched) for _ in range(6)]
        return [(run_of(lab, token).cell, open_trials(lab, token)) for token in tokens]

    assert first_people("one") == first_people("other")


@on_sqlite
@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"language": "{vowels: [a, y], words: {lengths: [2, 2]}, sentence_length: 2}"}, "y"),
        ({"language": "{words: {lengths: [2]}}"}, "4 different words"),
        ({"recruitment": "{bar: [tinny]}"}, "Did you mean `tiny`"),
    ],
)
def test_a_launch_that_fails_changes_nothing(lab, launched, change, says):
    before = contents(lab), set(lab.media.files())
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{says}"):
        launch(lab, tiny(**change))
    assert (contents(lab), set(lab.media.files())) == before

"""The example package's learner, through every command and form that takes a learner."""

import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from bidaku.analysis.corpora.cells import GridCell
from bidaku.analysis.corpora.settings import LearnerVariant
from bidaku.analysis.learner_choice import able_learners, learner_for, usual_learners_for
from bidaku.app.building.launch import launch
from bidaku.app.web import create_app
from bidaku.errors import UserError
from bidaku.models import LEARNERS, Corpus
from bidaku.testing import check_learner
from tests.support.dashboard import Experimenter
from tests.support.figures import leave_undrawn
from tests.support.plug_in import EXAMPLE
from tests.support.studies import TINY, tiny
from tests.support.tools import upload

NAME = "successor-variety"
CHOICES = (
    "{name: training, task: listen, items: {sentences: 6}}",
    "{name: test, task: choice, items: {words: 3, foils: non-words}}",
)


@pytest.fixture
def learner(monkeypatch):
    leave_undrawn(monkeypatch)
    monkeypatch.syspath_prepend(EXAMPLE)
    example = import_module("bidaku_example.learner").LEARNER
    with LEARNERS.adding(NAME, example):
        yield example


def test_it_is_short_conforms_and_shows_its_state(learner):
    assert len((EXAMPLE / "bidaku_example/learner.py").read_text("utf-8").splitlines()) < 40
    check_learner(NAME)
    model = learner.train(["bi da ku pa", "bi da go la", "ku pa bi da"])
    assert model.state.set_index("unit").variety["da"] == 2
    assert str(model.segment("bi da ku pa")) == "bi.da ku.pa"


def test_installed_it_is_found_by_its_entry_point(example_installed):
    command = [sys.executable, "-m", "bidaku", "segment", NAME, "-", "--format", "units"]
    done = subprocess.run(command, input=b"a b c\na b d\na b c\n", capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"ab c"


def test_it_judges_word_lists_and_is_compared(learner, bidaku):
    Path("heard.txt").write_text("pat\npak\n")
    Path("asked.txt").write_text("pa\ntp\n")
    judged = bidaku("judge", NAME, "heard.txt", "asked.txt", "--grammar", "state.csv")
    assert judged.stdout.split() == ["word,score", "pa,1.0", "tp,0.0"]
    assert Path("state.csv").read_text("utf-8-sig").split() == ["unit,variety", "p,1", "a,2"]
    options = ["--learner", NAME, "--workers", 1, "--json", "--out", "out"]
    compared = bidaku("compare", "nursery", *options)
    assert "Successor variety" in compared.stdout


def test_a_study_file_names_it_for_pilots_fits_and_power(learner, bidaku):
    Path("tiny.yaml").write_text(TINY + f"learners: {{{NAME}: {{variety: 1}}}}\n")
    bidaku("launch", "tiny.yaml")
    assert NAME in bidaku("simulate", "tiny", "--participants", 4).stdout
    options = ["--learner", NAME, "--workers", 1]
    few = ["--repeats", 2, "--resamples", 20]
    fitted = bidaku("fit", "tiny", "--include-simulated", "--out", "out", *options, *few)
    assert "Successor variety" in fitted.stdout
    power = ["--participants", 4, "--experiments", 2, "--json", *options]
    assert NAME in bidaku("power", "vowel-harmony", *power).stdout


def test_the_dashboards_forms_offer_it(learner, lab):
    launch(lab, tiny(*CHOICES))
    admin = Experimenter(create_app(lab), "admin", is_admin=True)
    assert f'value="{NAME}"' in admin.get("/studies/tiny/models?show=simulated").text
    assert f'name="{NAME}.variety"' in admin.get(upload(admin).location).text


def test_it_is_offered_only_as_far_as_it_is_able(learner):
    clicks, choices = tiny(), tiny(*CHOICES)
    assert learner in usual_learners_for(clicks)
    for changes, able, unable in (
        ({"segments": False}, choices, clicks),
        ({"judges": False}, clicks, choices),
    ):
        with LEARNERS.adding(NAME, limited := replace(learner, **changes)):
            assert limited in able_learners(able)
            assert limited not in able_learners(unable) + usual_learners_for(unable)
            with pytest.raises(UserError, match=f"`{NAME}` cannot"):
                learner_for(unable, NAME)


def test_its_results_are_not_reused_since_it_may_have_been_edited(learner):
    variant, corpus = LearnerVariant(learner, learner.settings(), ()), Corpus.of([("a", "b")])
    assert GridCell("", corpus, variant, 0).key != GridCell("", corpus, variant, 0).key


def test_an_entry_point_must_be_a_learner_of_its_own_name(learner):
    for name, entry, problem in (("other", learner, "calls itself"), ("x", print, "a `Learner`")):
        with pytest.raises(UserError, match=problem), LEARNERS.adding(name, entry):
            pass

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from bidaku.analysis.effects.catalogue import experiments
from bidaku.analysis.effects.participants import Participant, obstacle
from bidaku.analysis.productions.simulated import predictions_of
from bidaku.language.spelling import Spelling
from bidaku.models import LEARNERS
from bidaku.models.variant import variants_of
from bidaku.study import review

ALL = experiments()
[TP] = variants_of(["tp"], {})


def participant(name, cell=0):
    return Participant.draw(ALL[name].cells()[cell], 0, 0)


@pytest.mark.parametrize("name", [name for name, each in ALL.items() if not each.study])
def test_each_study_passes_the_design_check(name):
    found = review(ALL[name].load()).findings
    assert [x.name for x in found if x.severity != "note" and not x.accepted] == ["no-contact"]


@pytest.mark.parametrize("name", ALL)
def test_each_condition_names_real_columns_and_has_trials(name):
    experiment, seen = ALL[name], set()
    for cell in experiment.cells():
        person = Participant.draw(cell, 0, 0)
        columns, judged = set(cell.levels), person.familiarities(TP)
        columns.update(*(x.properties for x in person.trials if x.phase == "test"))
        for label, condition in experiment.conditions.items():
            assert condition.where.keys() <= columns
            if condition.holds(cell.levels) and len(person.choices(condition, [judged])):
                seen.add(label)
    assert seen == set(experiment.conditions)
    for effect in experiment.effects:
        assert {*experiment.weights(effect), *filter(None, [effect.if_above_chance])} <= seen


def test_effects_have_their_own_names_and_a_null_one_has_a_premise():
    effects = [effect for each in ALL.values() for effect in each.effects]
    assert len({each.name for each in effects}) == len(effects)
    assert all(x.if_above_chance or x.if_reproduced for x in effects if x.is_null)


def test_every_learner_of_speech_can_take_at_least_15_experiments():
    for learner in (each for each in LEARNERS.values() if each.kernel):
        assert sum(not obstacle(learner, each) for each in ALL.values()) >= 15


def test_every_cross_situational_learner_can_take_those_with_objects():
    for learner in (each for each in LEARNERS.values() if each.associates):
        taken = [x.name for x in ALL.values() if not obstacle(learner, x)]
        assert taken == [x.name for x in ALL.values() if x.needs in ("meanings", "scenes")]


def test_a_trend_is_measured_so_that_peoples_own_is_their_range():
    experiment = ALL["frank2010-vocabulary"]
    weights = experiment.weights(experiment.effects[0])
    assert sum(weights.values()) == pytest.approx(0)
    assert sum(w * experiment.published[x] for x, w in weights.items()) == pytest.approx(0.219)


def test_a_learner_judges_as_it_does_in_any_simulation():
    person, [parser] = participant("giroux2009"), variants_of(["parser"], {})
    usual = predictions_of(parser.learner, {}, person.trials, Spelling(), person.seed)
    found = person.familiarities(parser)
    assert len(found) == 32
    assert found == {index: [x.familiarity for x in usual[index]] for index in found}


@pytest.mark.parametrize(("cell", "cue", "other"), [(0, "ftp", "btp"), (1, "btp", "ftp")])
def test_only_one_direction_marks_perruchet_and_desaultys_words(cell, cue, other):
    person, condition = (
        participant("perruchet2008", cell),
        [*ALL["perruchet2008"].conditions.values()][cell],
    )
    means = [
        person.choices(condition, [person.familiarities(variant)]).mean(axis=0)
        for variant in variants_of([f"tp:measure={cue}", f"tp:measure={other}"], {})
    ]
    assert np.ravel(means) == pytest.approx([1, 0.2, 0.2, 0.33], abs=0.03)
    [stream] = [each.sounds[0] for each in person.trials if each.phase == "exposure"]
    counts = Counter(map(".".join, pairwise(stream.replace(" ", ".").split("."))))
    tested = [counts[x] for each in person.trials if each.phase == "test" for x in each.options]
    assert np.mean(tested) == pytest.approx(70, abs=5)


def test_each_participant_hears_a_language_of_their_own():
    cell = ALL["kurumada2013"].cells()[0]
    heard = [Participant.draw(cell, 0, number).trials[-1].key for number in (0, 1, 0)]
    assert heard[0] == heard[2] != heard[1]

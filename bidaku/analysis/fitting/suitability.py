"""Which learners suit these trials, and what about the trials would make a comparison empty."""

from collections.abc import Iterator, Sequence

import numpy as np

from bidaku.analysis.fitting.fit_tasks.base import FitTask
from bidaku.analysis.fitting.fit_tasks.choices import ReferentChoiceTask
from bidaku.analysis.fitting.fit_tasks.judgments import Ratings
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.learner_choice import usual_learners
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.english import listed
from bidaku.models import LEARNERS
from bidaku.models.learner import Learner

_WORTH_A_NOTE = 0.1
"""Of the test items, the share that may have no unit of the training."""


def learners_for(cohort: Cohort, table: TrialTable, named: Sequence[Learner]) -> list[Learner]:
    """Return those that are named, if they can take the trials, or else the usual ones."""
    task = cohort.task
    if task is ReferentChoiceTask:
        named = named or [each for each in LEARNERS.values() if each.associates]
    elif not named:
        named = usual_learners(task.needs_segmenter or table.has_sentences or _is_speech(cohort))
    for learner in named:
        if problem := _inability(learner, task):
            raise UserError(f"`{learner.name}` {problem}")
    return list({learner.name: learner for learner in named}.values())


def _inability(learner: Learner, task: type[FitTask]) -> str:
    if task is ReferentChoiceTask:
        able = listed(each.name for each in LEARNERS.values() if each.associates)
        return "" if learner.associates else f"does not pair words with referents. {able} do."
    if learner.associates:
        return "pairs words with referents, and these trials have none. Name another."
    if learner.kernel is None:
        return "only produces, so it cannot be fitted. Name another."
    is_unable = task.needs_segmenter and not learner.segments
    return "marks no boundaries, so it has no curve to fit." * is_unable


def _is_speech(cohort: Cohort) -> bool:
    """Where no word boundaries are written, sentences are known by being longer than test items."""
    lengths: tuple[list[int], list[int]] = [], []
    for task in (person.fit_task for person in cohort.people):
        for utterance, is_probe in zip(task.utterances, task.probes.tolist(), strict=True):
            lengths[is_probe].append(len(utterance.units))
    heard, tested = lengths
    return bool(heard) and bool(np.mean(heard) > max(tested))


def require_overlap(cohort: Cohort, learners: Sequence[Learner]) -> list[str]:
    """Refuse a test that has nothing in common with the training. Return a note if it has little.

    Learners of words generalise to new syllables through their phones, so they are not refused.
    """
    tasks = [person.fit_task for person in cohort.people]
    if all(isinstance(x, ReferentChoiceTask) and x.choices.knows_nothing for x in tasks):
        raise UserError(
            "No word was tested with a referent that it had come with, so every learner would "
            "guess. Check that training and test name them alike, and that no rows were lost."
        )
    names = listed(x.name for x in learners if x.kernel and x.learns_from == "speech")
    strange = [item for task in tasks for item in _unheard(task)]
    tested = sum(int(task.probes.sum()) for task in tasks if not task.probes.all())
    if not names or len(strange) <= _WORTH_A_NOTE * tested:
        return []
    problem = f"no unit that the participant heard in training, such as “{strange[0]:.40}”"
    if len(strange) == tested and all(x.learns_from == "speech" for x in learners):
        raise UserError(
            f"The test items all have {problem}, so {names} could only guess. Write both alike, "
            "with dots between syllables, or fit a learner of words, such as ngram."
        )
    return [f"{len(strange) / tested:.0%} of the test items have {problem}."]


def _unheard(task: FitTask) -> Iterator[str]:
    pairs = list(zip(task.utterances, task.probes.tolist(), strict=False))
    heard = {unit for utterance, is_probe in pairs if not is_probe for unit in utterance.units}
    return (str(x) for x, is_probe in pairs if heard and is_probe and heard.isdisjoint(x.units))


def trial_notes(cohort: Cohort, scored: TrialTable) -> Iterator[str]:
    """Yield what a reader should know about the trials."""
    if cohort.task.is_judged and len(cohort.observed) <= len(cohort.decisions.biases) + 1:
        yield (
            "The link has a parameter for every point on the curves, so r and RMSE cannot tell "
            "learners apart. Go by the likelihood, or fit more kinds of item."
        )
    if cohort.scale and cohort.scale.is_merged:
        yield (
            f"For the link, the ratings were merged into {len(cohort.scale.values)} steps. The "
            "observed means are of the ratings themselves."
        )
    if issubclass(cohort.task, Ratings) and len(scored.phases) > 1:
        given = scored.structure["answer"].groupby(scored.frame["phase"], observed=True)
        ranges = [f"{phase} ({own.min():g} to {own.max():g})" for phase, own in given]
        yield (
            f"The ratings in {listed(ranges)} share one link. If their scales or questions "
            "differ, fit each phase alone."
        )
    if cohort.untrained:
        yield (
            f"The trials have no training for {cohort.untrained} of the participants, in whose "
            "place a learner learns nothing. Check that no `listen` rows were lost."
        )

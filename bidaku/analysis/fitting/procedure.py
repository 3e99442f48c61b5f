"""The fit, from a table of trials to its result."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from math import ceil

import numpy as np

from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.fitting.attention import tier_notes, tier_tested_by
from bidaku.analysis.fitting.comparison import compare
from bidaku.analysis.fitting.fit_tasks import trials_to_fit
from bidaku.analysis.fitting.luck import run_luck
from bidaku.analysis.fitting.methods import FitMethods
from bidaku.analysis.fitting.parameters import BATCH
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import R
from bidaku.analysis.fitting.predictions import Answers, Baseline, Fitted
from bidaku.analysis.fitting.recovery import EXPERIMENTS_IN_A_JOB, recover
from bidaku.analysis.fitting.resampling import SPLITS, halves
from bidaku.analysis.fitting.result import Fit
from bidaku.analysis.fitting.runs import run_learners, stream
from bidaku.analysis.fitting.search import CellSettings, Free, Search, plan_searches
from bidaku.analysis.fitting.suitability import learners_for, require_overlap, trial_notes
from bidaku.analysis.learner_choice import usual_learners_for
from bidaku.analysis.simulation import learner_settings
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.english import counted, listed
from bidaku.models import learner_named
from bidaku.models.learner import Learner
from bidaku.parallel import Workers, one_blas_thread

_FEW = 10
_RUNS, _REPEATS, _FEWEST_REPEATS = 90, 8, 2
_UNITS_FOR_A_SETTING, _UNITS_TO_START = 2_500_000, 1_500
"""What one setting's runs may read in all by default, and what starting a run costs."""


@one_blas_thread()
def fit(
    table: TrialTable | Dataset,
    learners: Sequence[Learner | str] | None = None,
    *,
    settings: CellSettings | None = None,
    free: Mapping[str, Free] | None = None,
    task: str | None = None,
    by: Sequence[str] = (),
    bias_by_condition: bool = False,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    announce: Callable[[str], None] | None = None,
    runs: int | None = None,
    repeats: int | None = None,
    resamples: int = 1000,
    recovery: int = 0,
    most_settings: int = 300,
) -> Fit:
    """Find the settings at which each learner is most like the participants, and compare them.

    Parameters
    ----------
    table : Dataset
        If it knows its study, that gives the default `learners` and `settings`.
    learners : list of str or Learner, optional
        By default, the usual ones for the task.
    settings : dict, optional
        The learners' settings in each cell. By default, the study's, or else their own.
    free : dict, optional
        By learner, which settings to search together. It overrides `settings` for those. A
        learner that it leaves out has its usual one searched, and then its `limits` if it learns
        online from speech, unless `settings` gives that one a value. One with an `identity` switch
        is fitted with it and without it, unless `free` or `settings` names the switch.
    task : str, optional
        The task or phase to fit, if there are several.
    by : list of str
        For choices and judgments, the item columns whose means make the curves.
    bias_by_condition : bool
        Whether each condition has its own readiness to click, say yes or rate highly.
    seed : int
        The same seed gives the same result, whatever the `workers` or `cluster`.
    workers : int, optional
        By default, one for each core.
    cluster : str, optional
        A Dask scheduler's address.
    progress : callable, optional
        It is told how many jobs are done, and out of how many.
    announce : callable, optional
        It is told which learners will be fitted, before any of them runs.
    runs, repeats : int, optional
        A random learner runs at least `runs` times in each condition, and takes each
        participant's place at least `repeats` times. They are 90 and 8, or in a large study as
        few as a quarter of that.
    resamples : int
        Of the participants, to compare the learners. With 0 there is no comparison.
    recovery : int
        How many experiments to simulate from each learner, to see whether the fit finds it.
    most_settings : int
        Of more combinations than this, this many are drawn at random.

    Returns
    -------
    Fit
        Its `conclusion` and `methods` are paragraphs, and `summary` is a DataFrame.
        `save(folder)` writes what `bidaku fit` does.

    Examples
    --------
    >>> data = bidaku.simulate(bidaku.load_study("demo"), 6, "tp", lapse=0.1)
    >>> len(bidaku.fit(data, ["tp"], resamples=0).summary)
    1
    """
    counts = (each for each in (runs, repeats, most_settings) if each is not None)
    if min(seed, resamples, recovery) < 0 or min(counts) < 1:
        raise UserError(
            "The seed must be 0 or more, as must `resamples` and `recovery`. "
            "`runs`, `repeats` and `most_settings` must be 1 or more."
        )
    if isinstance(table, Dataset):
        if table.study:
            learners = learners or usual_learners_for(table.study)
            settings = settings or learner_settings(table.study)
        table = table.table
    named = as_learners(learners)
    fit_task, table = trials_to_fit(table, task, named)
    scored = table.first_attempts(fit_task.response_kind)
    if by and fit_task.needs_segmenter:
        raise UserError("Kinds of item apply to choices and judgments, not to clicks. Remove --by.")
    if bias_by_condition and not fit_task.is_ordered:
        raise UserError("A choice has no bias, so --bias-by-condition does not apply. Remove it.")
    cohort = Cohort.of(table, fit_task, by, bias_by_condition)
    searches, notes = plan_fit(cohort, table, named, settings, free, most_settings, seed)
    notes += trial_notes(cohort, scored)
    smallest, size = min(cohort.sizes.items(), key=lambda item: item[1])
    if size < 2 and (resamples or recovery):
        resamples = recovery = 0
        notes.append(
            "The learners are not compared, because that needs two participants in every "
            f"condition, and “{smallest}” has one."
        )
    elif size < _FEW and resamples:
        notes.append(
            f"Condition “{smallest}” has only {size} participants, so intervals are rough."
        )
    if announce:
        announce(announcement(searches, str(scored.sample)))

    comparing = 3 + ceil(resamples / BATCH) if resamples else 0
    later_jobs = len(searches) * (1 + comparing + ceil(recovery / EXPERIMENTS_IN_A_JOB))
    pool = Workers(workers, progress, later_jobs, cluster=cluster)
    times = _runs_for_each(cohort, runs, repeats)
    outputs = run_learners(cohort, searches, times, seed, pool)
    answers = Answers.of(cohort, cohort.answers)
    splits = halves(answers.people.sizes, SPLITS, stream(seed, "splits"))
    # Every output would take longer to send to a process than to link, but resamples would not.
    has_processes, pool.processes = pool.processes, False
    jobs = ((cohort, *each, answers, splits) for each in zip(searches, outputs, strict=True))
    fitted, baseline = pool.map(Fitted.of, jobs), Baseline.of(cohort, answers, splits)
    compared = None
    if resamples:
        lucks = pool.map(run_luck, ((*x, answers, seed) for x in zip(fitted, outputs, strict=True)))
        pool.processes = has_processes
        compared = compare(fitted, lucks, baseline, answers, resamples, seed, pool)
    return Fit(
        sample=scored.sample,
        made=FitMethods(cohort, searches, seed, times, resamples, by, recovery),
        panels=fit_task.panels(table),
        answers=answers,
        fitted=fitted,
        baseline=baseline,
        comparison_rows=compared,
        recovery_rows=recover(fitted, answers, times, recovery, seed, pool) if recovery else [],
        notes=[*notes, *filter(None, (_flatness(x, answers) for x in fitted))],
    )


def as_learners(given: Sequence[Learner | str] | None) -> list[Learner]:
    return [learner_named(each) if isinstance(each, str) else each for each in given or ()]


def plan_fit(
    cohort: Cohort,
    table: TrialTable,
    named: Sequence[Learner],
    settings: CellSettings | None,
    free: Mapping[str, Free] | None,
    most_settings: int,
    seed: int,
) -> tuple[list[Search], list[str]]:
    """Return each learner's candidates, all checked, and what a reader should know of them."""
    chosen, task, free = learners_for(cohort, table, named), cohort.task, free or {}
    if absent := sorted(free.keys() - {learner.name for learner in chosen}):
        raise UserError(f"`{absent[0]}` has settings to search, but is not among those fitted.")
    searches, tested_tier = [], cache(partial(tier_tested_by, table, task.response_kind))
    for learner in chosen:
        fixed = {
            condition: settings(learner.name, levels) if settings else {}
            for condition, levels in cohort.levels.items()
        }
        for condition, own in fixed.items():
            if learner.attends_to_tier and "tier" not in own:
                fixed[condition] = {**own, "tier": tested_tier()}
        wanted = free.get(learner.name)
        searches += plan_searches(learner, wanted, fixed, task.limits, most_settings, seed)
    notes = [
        f"{search.title}: {search.on_grid} of its {search.combinations:,} combinations of "
        "settings were tried, drawn at random."
        for search in searches
        if search.on_grid < search.combinations
    ]
    return searches, notes + tier_notes(searches) + require_overlap(cohort, chosen)


def _runs_for_each(cohort: Cohort, runs: int | None, repeats: int | None) -> dict[str, int]:
    """Return how often a random learner takes a participant's place, by condition."""
    heard = (each for person in cohort.people for each in person.fit_task.utterances)
    work = sum(len(each.units) for each in heard) + _UNITS_TO_START * len(cohort.people)
    usual = min(max(_UNITS_FOR_A_SETTING // work, _FEWEST_REPEATS), _REPEATS)
    runs, repeats = runs or _RUNS * usual // _REPEATS, repeats or usual
    return {name: max(repeats, ceil(runs / size)) for name, size in cohort.sizes.items()}


def announcement(searches: Sequence[Search], data: str) -> str:
    names = listed(f"{x.name} ({counted(len(x), 'setting')})" for x in searches)
    return f"Fitting {names} to {data}."


def _flatness(fitted: Fitted, answers: Answers) -> str:
    title, cohort = fitted.search.title, fitted.predictions.cohort
    if fitted.predictions.is_flat:
        alike = "ties on every choice" if not cohort.task.is_ordered else "scores everything alike"
        return f"{title} {alike}, at every setting, so its fit says nothing about learning."
    varies = len(cohort.observed) > 2 and cohort.observed[cohort.task.score_name].std() > 1e-6
    if varies and np.isnan(fitted.best(R)[2]):
        return f"{title} predicts the same mean everywhere, at every setting, so it has no r."
    if len(cohort.observed) > 1 and fitted.is_constant(answers):
        return f"{title} fits best where it gives every {cohort.task.decision} the same chances."
    return ""

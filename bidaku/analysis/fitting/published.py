"""Fitting learners to a paper's means, where its trials were never published.

Learners take the study, and each setting and link gives a mean for every row of the paper's table.
With no participants to hold out, each row is held out in turn, and predicted by the settings that
fit the others best. The model that learns nothing predicts the mean of the others.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, cycle, product
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.figures.curves import FittedCurves
from bidaku.analysis.fit_tables import verdict_on
from bidaku.analysis.fitting.comparison import called, defined, lead
from bidaku.analysis.fitting.fit_tasks import trials_to_fit
from bidaku.analysis.fitting.fit_tasks.choices import Choices
from bidaku.analysis.fitting.methods import FitMethods, record_files
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import FLATTEST, Array
from bidaku.analysis.fitting.predictions import TEMPERATURES, own_probabilities
from bidaku.analysis.fitting.procedure import announcement, as_learners, plan_fit
from bidaku.analysis.fitting.published_table import item_columns, matched_rows, read_means
from bidaku.analysis.fitting.resampling import bootstrap
from bidaku.analysis.fitting.runs import LearnerOutput, run_learners, stream
from bidaku.analysis.fitting.search import CellSettings, Free, Search
from bidaku.analysis.learner_choice import usual_learners_for
from bidaku.analysis.result import Files, ListedResult, Part
from bidaku.analysis.result_table import ResultTable, Row, ShownColumn
from bidaku.analysis.simulation import learner_settings
from bidaku.analysis.study_table import simulated_table
from bidaku.analysis.trial_table import Sample
from bidaku.errors import UserError
from bidaku.models.learner import Learner
from bidaku.models.link import choice_probabilities, yes_probabilities
from bidaku.parallel import Workers, one_blas_thread
from bidaku.study import Study

_PLACES_IN_A_CELL, _REPEATS = 24, 4
_RESAMPLED_PLACES = 25
"""How many resamples of the simulated participants show the luck of the learners' own means."""
_LAPSES, _BIASES = np.arange(0, 1, 0.05), np.arange(-4, 4.1, 0.25)


class _Model(NamedTuple):
    search: Search
    links: Sequence[str]
    means: Array
    """By each candidate's each link, and by row."""
    resampled: Array
    """The same for each resample of the simulated participants."""

    def describe(self, index: int) -> str:
        candidate, link = divmod(index, len(self.links))
        return f"{self.search.describe(candidate)}, {self.links[link]}"

    def closest(self, observed: Array) -> int:
        return int(np.square(self.means - observed).sum(axis=1).round(9).argmin())

    def held_out(self, draws: Array) -> Array:
        """Return each row's prediction in each draw, at the settings that fit the others best."""
        found = []
        for observed, means in zip(draws, chain([self.means], cycle(self.resampled)), strict=False):
            errors = np.square(means - observed)
            others = (errors.sum(axis=1, keepdims=True) - errors).round(9)
            found.append(means[others.argmin(axis=0), np.arange(len(observed))])
        return np.array(found)


@dataclass(frozen=True, eq=False, repr=False)
class MeansFit(ListedResult):
    """Learners fitted to published means, and compared on each mean when it is held out."""

    listing = "fit-files.json"
    made: FitMethods
    observed: pd.DataFrame
    models: Sequence[_Model]
    draws: Array
    """The means, and then, if their standard errors are known, what they might have been."""
    notes: list[str]

    @property
    def summary(self) -> pd.DataFrame:
        """Each learner's best settings, r and RMSE, and its gain over learning nothing."""
        return pd.DataFrame(self._rows)

    @property
    def conclusion(self) -> str:
        ranked = sorted(range(len(self.models)), key=lambda index: self._errors[index][0])
        top, winner = self._rows[ranked[0]], self.models[ranked[0]].search
        said = [
            f"{winner.title} predicts held-out means best, with an RMSE of {top['held_out']:.3f}.",
            _verdict("the mean of the other rows", lead(self._baseline, self._errors[ranked[0]])),
        ]
        if top["r"] is None:
            return f"{said[0]} It gives every row the same mean, so that says nothing of learning."
        rivals = [x for x in ranked if self.models[x].search.learner is not winner.learner]
        for rival in rivals[:1]:
            ahead = lead(self._errors[rival], self._errors[ranked[0]])
            said.append(_verdict(self.models[rival].search.title, ahead))
        if len(self.draws) == 1:
            return " ".join([*said, "To tell if that is reliable, add `se`, or `sd` and `n`."])
        noise = np.sqrt(self.draws[1:].var(axis=0).mean())
        return " ".join([*said, f"Noise in the means alone gives an RMSE of {noise:.3f}."])

    @property
    def methods(self) -> str:
        """A paragraph on how the fit was made."""
        return self.made.of_means(len(self.observed))

    def iter_files(self) -> Files:
        yield from record_files(self, self.made)
        yield from super().iter_files()

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        columns = {
            "title": ShownColumn("model"),
            "held_out": ShownColumn("held-out RMSE"),
            "gain": ShownColumn("gain", interval="[]"),
            "r": ShownColumn("best r"),
            "rmse": ShownColumn("best RMSE"),
            "setting": ShownColumn("at"),
        }
        curves = self.observed.assign(**{x.search.name: self._curve(x) for x in self.models})
        title = f"Fitted to {len(curves)} published means."
        return {
            "fit": ResultTable("fit", title, self._rows, columns, missing="undefined"),
            "curves": ResultTable("curves", "Published and fitted means", curves),
        }

    @property
    def charts(self) -> list[Chart]:
        task, sizes = (
            self.made.cohort.task,
            self.observed.groupby("condition", observed=True)["n"].max(),
        )
        models = [
            FittedCurves(row["title"], row["setting"], row["rmse"], self._curve(model))
            for row, model in zip(self._rows, self.models, strict=True)
        ]
        factors = " / ".join(next(iter(self.made.cohort.levels.values())))
        shown = {"curves": self.observed, "models": models, "panels": {}, "factors": factors}
        draw = partial(task.draw, logged_label="Published", **shown)
        caption = "Filled marks are each model at its best RMSE. Hollow marks are published means."
        title, sample = f"Models fitted to published {task.subject}", Sample(int(sizes.sum()), 0)
        return [Chart("fit", title, caption, sample, draw, corner="Published means")]

    def overview(self) -> list[Part]:
        return [*self.printed(), "\n".join(self.notes)]

    def printed(self) -> list[Part]:
        return [fill(self.conclusion, 100), self.tables["fit"]]

    def _curve(self, model: _Model) -> pd.Series:
        return pd.Series(model.means[model.closest(self.draws[0])], self.observed.index)

    @cached_property
    def _errors(self) -> list[Array]:
        """Each learner's held-out RMSE, on each of `draws`."""
        return [_rmse(x.held_out(self.draws), self.draws) for x in self.models]

    @property
    def _baseline(self) -> Array:
        others = self.draws.sum(axis=1, keepdims=True) - self.draws
        return _rmse(others / (self.draws.shape[1] - 1), self.draws)

    @cached_property
    def _rows(self) -> list[Row]:
        rows, observed = [], self.draws[0]
        for model, errors in zip(self.models, self._errors, strict=True):
            curve, gain = self._curve(model).to_numpy(), lead(self._baseline, errors)
            varies = observed.std() > 1e-6 and curve.std() > FLATTEST * observed.std()
            rows.append(
                {
                    "learner": model.search.name,
                    "title": model.search.title,
                    "setting": model.describe(model.closest(observed)),
                    "r": defined(np.corrcoef(curve, observed)[0, 1] if varies else np.nan),
                    "rmse": float(_rmse(curve, observed)),
                    "held_out": float(errors[0]),
                    "baseline": float(self._baseline[0]),
                    **called("gain", gain),
                }
            )
        return rows


@one_blas_thread()
def fit_means(
    study: Study,
    means: str | Path,
    learners: Sequence[Learner | str] | None = None,
    *,
    settings: CellSettings | None = None,
    free: Mapping[str, Free] | None = None,
    task: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    announce: Callable[[str], None] | None = None,
    repeats: int = _REPEATS,
    resamples: int = 1000,
    most_settings: int = 300,
) -> MeansFit:
    """Fit learners to a table of mean accuracies or yes-rates, from the study that gave them.

    The table has a column for each of the study's factors, `mean`, and if they are known `se`, or
    `sd` and `n`. It may have `phase` and item columns. The other arguments are those of `fit`.
    """
    listed = read_means(means)
    trials = simulated_table(study, _PLACES_IN_A_CELL * len(study.cells), seed=seed)
    if "phase" in listed and listed["phase"].nunique() == 1:
        task = task or listed["phase"].iloc[0]
    named = as_learners(learners) or usual_learners_for(study)
    fit_task, trials = trials_to_fit(trials, task, named)
    if not issubclass(fit_task, Choices) and fit_task.response_kind != "binary":
        raise UserError(
            f"Means can be fitted for choices and yes/no answers, not {fit_task.subject}. Name "
            "another phase with --fit-to."
        )
    by = item_columns(listed, trials, str(means))
    cohort = Cohort.of(trials, fit_task, list(by.values()))
    counted, observed = matched_rows(listed, cohort, by, str(means))
    settings = settings or learner_settings(study)
    searches, notes = plan_fit(cohort, trials, named, settings, free, most_settings, seed)
    if announce:
        announce(announcement(searches, f"{len(listed)} published means"))
    runs, pool = dict.fromkeys(cohort.sizes, repeats), Workers(workers, progress, cluster=cluster)
    outputs = zip(searches, run_learners(cohort, searches, runs, seed, pool), strict=True)
    places = bootstrap([*cohort.sizes.values()], _RESAMPLED_PLACES, stream(seed, "places"))
    weights = np.vstack([np.ones(len(cohort.people)), places])[:, cohort.decisions.owners, None]
    shares = np.hstack([x / x.sum(axis=0) for x in weights * counted])
    models = [_model(cohort, shares, *each) for each in outputs]
    notes += [
        f"{x.search.title} predicts the same for every row, at every setting."
        for x in models
        if np.ptp(x.means, axis=1).max() < 1e-6
    ]
    errors = listed["se"].to_numpy()
    noise = stream(seed, "means").normal(size=(resamples * np.isfinite(errors).all(), len(errors)))
    draws = listed["mean"].to_numpy() + np.vstack([np.zeros(len(errors)), errors * noise])
    made = FitMethods(cohort, searches, seed, runs, len(noise), [*by.values()])
    return MeansFit(made, observed, models, draws, notes)


def _model(
    cohort: Cohort, shares: Array, search: Search, outputs: Sequence[Sequence[LearnerOutput]]
) -> _Model:
    """`shares` says how much each decision counts towards each row, in each resample in turn."""
    found, temperatures = [], np.array(TEMPERATURES.values, float)
    name, others = ("bias", _BIASES) if cohort.task.is_judged else ("lapse", _LAPSES)
    guess = 1 / cohort.decisions.sizes @ shares
    for own, temperature in product((own_probabilities(x)[0] for x in outputs), temperatures):
        if cohort.task.is_judged:
            found += [yes_probabilities(own[:, 0], temperature, x) @ shares for x in others]
        else:
            plain = choice_probabilities(own, temperature)[:, 0] @ shares
            found += [plain + lapse * (guess - plain) for lapse in others]
    links = [f"temperature {x:g}, {name} {y:g}" for x, y in product(temperatures, others)]
    means = np.reshape(found, (len(found), 1 + _RESAMPLED_PLACES, -1)).swapaxes(0, 1)
    return _Model(search, links, means[0], means[1:])


def _rmse(predicted: Array, observed: Array) -> Array:
    return np.asarray(np.sqrt(np.square(predicted - observed).mean(axis=-1)))


def _verdict(rival: str, ahead: Row) -> str:
    said = f"Its lead over {rival} is {ahead['advantage']:z.3f}"
    if ahead["low"] is None:
        return f"{said}."
    verdict = verdict_on(ahead)
    return f"{said} [{ahead['low']:z.3f}, {ahead['high']:z.3f}], which is {verdict}."

"""Power by simulation, as in Green and MacLeod (2016).

Each experiment takes real plans, which give the design matrices X and Z, and draws its answers from
the generating model:

    b ~ N(0, Σ),    y ~ the analysis's family, at η = Xβ + Zb

The declared model is fitted to what trimming leaves of y. Power is the share of experiments in
which a test has p < α.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bidaku.analysis.declared.trimming import trimmed
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.mixed import MixedModel
from bidaku.analysis.mixed.design import ModelMatrices
from bidaku.analysis.mixed.estimation import FitProblem, draw_responses
from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.inference.multiplicity import adjusted
from bidaku.analysis.mixed.inference.significance import Effect, TermTest
from bidaku.analysis.mixed.model_frame import Responses
from bidaku.analysis.mixed.variables import Factor
from bidaku.analysis.power.generating_model import GeneratingModel
from bidaku.analysis.power.planned import PlannedModel, design_of
from bidaku.analysis.power.result import DetectionCounts, Power
from bidaku.analysis.power.settings import PowerSettings
from bidaku.analysis.power.sources import generating_model_for
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.parallel import Workers
from bidaku.study import Study
from bidaku.study.settings.analyses import AGAINST_CHANCE, Analysis

_BATCH = 20
"""Experiments that share one draw of plans. It is fixed, so that results are too."""
_WALD = ("wald", "anova")
_MULTIPLES = (0.25, 0.5, 1, 1.5, 2)
_WORTH_PROCESSES = 3_000_000
"""Less `_work` than this is done before other processes would have loaded their libraries."""


def estimate_power(
    study: Study,
    settings: PowerSettings | Mapping[str, Any],
    pilot: TrialTable | Dataset | None = None,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Power:
    """Simulate and test many experiments at each sample size.

    Parameters
    ----------
    study : Study
        Its first declared analysis is the model, unless `settings` name another.
    settings : dict
        Those of `bidaku power`, such as `effects`, `learner`, `participants` and `experiments`.
    pilot : Dataset, optional
        Data from which to take the effects and their spread.
    workers : int, optional
        How many processes. By default, one for each core if the job is long.
    cluster : str, optional
        A Dask scheduler's address. Neither this nor `workers` changes the result.
    progress : callable, optional
        It is told how many experiments are done, and out of how many.

    Returns
    -------
    Power
        Its `tables["power"].frame` has the share of experiments that found each effect.

    Examples
    --------
    >>> settings = {"effects": {"attested": 0.3}, "participants": [35], "experiments": 5}
    >>> power = bidaku.estimate_power(bidaku.load_study("linzen2014-identity"), settings)
    >>> len(power.points) > 0
    True
    """
    settings = PowerSettings.read(settings)
    planned = PlannedModel.of(study, settings)
    # Under treatment coding, Wald's test of a term is not of the main effect that `anova` tests.
    usual = "anova" if "anova" in planned.analysis.tests else "wald"
    settings = settings.model_copy(update={"test": settings.test or usual})
    sizes = _sizes(planned, settings)
    pilot = pilot.table if isinstance(pilot, Dataset) else pilot
    generating_model = generating_model_for(planned, settings, pilot)
    tallies = {size: DetectionCounts() for size in sizes}
    if workers is None and _work(planned, settings, sizes) < _WORTH_PROCESSES:
        workers = 1
    pool = Workers(workers, cluster=cluster, processes=True)
    jobs = ([batch] for batch in _batches(planned, generating_model, settings, sizes))
    done = 0
    for size, tally in pool.each(_Batch.run, jobs):
        tallies[size] += tally
        done += tally.experiments
        if progress:
            progress(done, len(sizes) * settings.experiments)
    if not any(tally.rejections or tally.failures for tally in tallies.values()):
        raise UserError("The model tests nothing. Add a predictor, or declare its `chance`.")
    if not any(tally.rejections for tally in tallies.values()):
        raise UserError(f"No simulated experiment could be fitted. {tallies[sizes[-1]].problem}")
    return Power(planned, settings, generating_model, tallies)


def _sizes(planned: PlannedModel, settings: PowerSettings) -> list[int]:
    cells = len(planned.study.cells)
    if min(settings.participants, default=cells) < cells:
        raise UserError(f"The model has {cells} conditions, so it needs as many participants.")
    usual = (cells * max(2, round(each * planned.size / cells)) for each in _MULTIPLES)
    return sorted(set(settings.participants or usual))


def _work(planned: PlannedModel, settings: PowerSettings, sizes: list[int]) -> float:
    """Return rows times columns, over all the fits. Each costs a microsecond or two."""
    design = planned.design
    columns = len(design.x.names) + sum(len(term.z.names) for term in design.random)
    fits = settings.experiments * (1 if settings.test in _WALD else len(set(design.x.terms)))
    return fits * columns * sum(sizes) * len(design.rows) / design.rows.nunique()


@dataclass(frozen=True, eq=False)
class _Batch:
    rows: pd.DataFrame
    analysis: Analysis
    """It trims only by the outcome, and has any `chance` that is to be tested."""
    generating_model: GeneratingModel
    settings: PowerSettings
    size: int
    numbers: range

    def run(self) -> tuple[int, DetectionCounts]:
        truth, tally = self.generating_model, DetectionCounts()
        try:
            design, problem = self._prepared(self.rows)
        except FitError as error:
            return self.size, DetectionCounts.of_failures(error, len(self.numbers))
        family = truth.scale.family
        trials = family.responses(design.frame, {})[0].trials
        for number in self.numbers:
            rng = np.random.default_rng([self.settings.seed, self.size, number])
            y = draw_responses(
                design, truth.beta, truth.covariances, trials, rng, family, truth.auxiliary
            )
            y = y._replace(levels=tuple(truth.scale.levels[int(x) - 1] for x in y.levels))
            try:
                model = self._fitted(design, problem, y, rng)
                tests, alpha = list(self.tests(model)), self.settings.alpha
                found = Counter({each.term: int(each.small_sample_p < alpha) for each in tests})
                plain = Counter({each.term: int(each.p < alpha) for each in tests})
                rows = len(design.rows), model.observations
                tally += DetectionCounts(1, int(model.singular), found, plain, *rows)
            except FitError as error:
                tally += DetectionCounts.of_failures(error, 1)
        return self.size, tally

    def _prepared(self, rows: pd.DataFrame) -> tuple[ModelMatrices, FitProblem]:
        truth, design = self.generating_model, design_of(rows, self.analysis)
        widths = [len(term.z.names) for term in design.random]
        if design.x.names != truth.names or widths != list(map(len, truth.covariances)):
            raise FitError("rank deficiency", "Some of the plans drawn lack a factor's level.")
        return design, FitProblem.of(design, truth.scale.family)

    def _fitted(
        self, design: ModelMatrices, problem: FitProblem, y: Responses, rng: np.random.Generator
    ) -> MixedModel:
        """Fit the rows that are not lost or trimmed."""
        truth, analysis = self.generating_model, self.analysis
        if analysis.trim or truth.kept < 1:
            left = self.rows.loc[design.rows]
            if analysis.trim:
                left = left.assign(**{analysis.trim[0].column: truth.scale.as_recorded(y)})
            left, _ = trimmed(left[rng.random(len(left)) < truth.kept], analysis)
            y = y.take(design.rows.get_indexer(left.index))
            if y.levels:
                codes, levels = Factor(y.values.astype(int), y.levels).without_unused()
                y = Responses(codes.astype(float), y.trials, levels)
            try:
                design, problem = self._prepared(self.rows.loc[left.index])
            except UserError as error:
                raise FitError(
                    "rank deficiency", f"Too little is left after trimming. {error}"
                ) from None
        return MixedModel(design, problem, y, problem.fit(y), analysis.outcome)

    def tests(self, model: MixedModel) -> Iterator[Effect | TermTest]:
        """Test each term, each coefficient of a term with several, and what else is declared."""
        analysis = self.analysis
        if model.terms:
            yield from model.term_tests(self.settings.test or "wald")
        elif analysis.chance is None:
            yield from model.coefficients
        if self.settings.test == "wald":
            terms = dict(zip(model.design.x.names, model.design.x.terms, strict=True))
            sizes = Counter(terms.values())
            yield from (each for each in model.coefficients if sizes[terms[each.term]] > 1)
        compared = [
            replace(model.compare(each.factor, each.levels, each.against), term=str(each))
            for each in analysis.comparisons
        ]
        yield from adjusted(compared, analysis.adjust or "none")
        for simple in analysis.simple_effects:
            grid, adjust = model.reference_grid(), analysis.adjust or "tukey"
            for found in grid.differences(simple.factor, simple.within, "link", adjust):
                name = ", ".join(f"{column}: {level}" for column, level in found.levels.items())
                yield replace(found.effect, term=name)
        if signal := analysis.signal:
            yield replace(model.compare(signal.factor, signal.levels, signal.against), term="d′")
        if analysis.chance is not None:
            yield replace(model.against_chance(analysis.chance), term=AGAINST_CHANCE)


def _batches(
    planned: PlannedModel,
    generating_model: GeneratingModel,
    settings: PowerSettings,
    sizes: list[int],
) -> Iterator[_Batch]:
    """Yield batches of consecutive participants from a pool, as balanced as they were dealt."""
    cells = len(planned.study.cells)
    rules = planned.trimming.of_outcome
    analysis = planned.analysis.model_copy(update={"trim": rules, "chance": planned.chance})
    columns = dict.fromkeys(
        [*planned.design.formula.columns, *(x for y in rules for x in y.within)]
    )
    rows = planned.rows(2 * sizes[-1] // cells + 1)[list(columns)]
    for size in sizes:
        for start in range(0, settings.experiments, _BATCH):
            # Sizes draw from pools of their own length, so that one never affects another.
            rng = np.random.default_rng([settings.seed, size, start, 1])
            first = cells * int(rng.integers(size // cells + 1))
            numbers = range(start, min(start + _BATCH, settings.experiments))
            sample = rows[(first <= rows.index) & (rows.index < first + size)].reset_index(
                drop=True
            )
            yield _Batch(sample, analysis, generating_model, settings, size, numbers)

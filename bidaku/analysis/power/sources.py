"""Where the true effects come from: a pilot, a learner, or only what is stated."""

import numpy as np
import pandas as pd

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.model import fit_design
from bidaku.analysis.mixed.variables import Factor
from bidaku.analysis.power.generating_model import GeneratingModel
from bidaku.analysis.power.outcome_scale import OutcomeScale, is_time
from bidaku.analysis.power.planned import PlannedModel, design_of
from bidaku.analysis.power.plausibility import require_plausible
from bidaku.analysis.power.settings import RESIDUAL, PowerSettings
from bidaku.analysis.simulation import Simulator, supervision
from bidaku.analysis.study_table import simulate
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError

_ASSUMED_INTERCEPT_SD = 0.5
_ASSUMED_SLOPE_SD = 0.25
"""For each SD of the predictor."""
_LEARNERS = 200


def generating_model_for(
    planned: PlannedModel, settings: PowerSettings, pilot: TrialTable | None
) -> GeneratingModel:
    """Return a pilot's, a learner's or the stated model. By default a learner is asked."""
    wants_learner = settings.learner or settings.learner_settings
    if pilot is not None and wants_learner:
        raise UserError("The effects can come from a pilot or from a learner. Choose one.")
    if pilot is not None:
        if not pilot.sample.human:
            _require_no_times(planned)
        rows = planned.modelled(pilot)
        answered = planned.answered(rows).index
        used = pilot.where(pd.Series(pilot.frame.index.isin(answered), pilot.frame.index))
        base, source = _fitted_to(planned, pilot, f"a pilot of {used.sample}"), "pilot"
    elif wants_learner or not settings.states_sizes:
        _require_no_times(planned)
        base, source = _from_learner(planned, settings), "learner"
    else:
        base, source = _assumed(planned), "assumed"
    model = base.with_stated(planned, settings, source)
    require_plausible(model, planned, settings)
    return model


def _require_no_times(planned: PlannedModel) -> None:
    if time := next(filter(is_time, planned.design.formula.response), None):
        raise UserError(
            f"Learners give no response times, so they cannot stand in for people's `{time}`. Take "
            "the effects from people's answers (--pilot), or only from sizes that you state: a "
            f"baseline, a change and an SD (--baseline MS --change TERM=MS --sd {RESIDUAL}=SD)."
        )


def _assumed(planned: PlannedModel) -> GeneratingModel:
    design, covariances = planned.design, []
    for term in design.random:
        spreads = term.z.values.std(axis=0)
        sds = [_ASSUMED_SLOPE_SD / each if each else _ASSUMED_INTERCEPT_SD for each in spreads]
        covariances.append(np.diag(np.square(sds)))
    names, scale = design.x.names, OutcomeScale.of(planned)
    return GeneratingModel("stated sizes", names, np.zeros(len(names)), tuple(covariances), scale)


def _from_learner(planned: PlannedModel, settings: PowerSettings) -> GeneratingModel:
    learner = learner_for(planned.study, settings.learner)
    name = learner.name + supervision(learner, settings.learner_settings, planned.study)
    name += Simulator(learner, settings.learner_settings).attention(planned.study)
    given = settings.learner_settings, settings.lapse, settings.seed
    table = simulate(planned.study, _LEARNERS, learner, *given).table
    return _fitted_to(planned, table, f"the learner {name} ({table.sample})")


def _fitted_to(planned: PlannedModel, table: TrialTable, origin: str) -> GeneratingModel:
    analysis, design, rows = planned.analysis, planned.design, planned.modelled(table)
    if (answered := planned.answered(rows)).empty:
        raise UserError(f"There are no answers to `{analysis.phase}` to fit in {origin}.")
    for variable, values in design.values.items():
        # A coefficient must mean the same in the pilot as in the study.
        if isinstance(values, Factor) and variable.column in rows.select_dtypes("category"):
            sample = planned.sample[variable.column]
            if sample.dtype != "category" or not set(values.levels) <= set(sample.cat.categories):
                continue  # Its levels are made by the formula.
            found = set(answered[variable.column].dropna())
            if found != set(planned.answered(planned.sample)[variable.column].dropna()):
                raise UserError(
                    f"In the study `{variable.column}` is {', '.join(values.levels)}, but in "
                    f"{origin} it is {', '.join(sorted(found)):.200}. They must be the same."
                )
            ordered = rows[variable.column].cat.set_categories(sample.cat.categories)
            rows = rows.assign(**{variable.column: ordered})
    try:
        model = fit_design(design_of(rows, analysis), {}, planned.family)
    except FitError as error:
        raise UserError(
            f"The model cannot be fitted to {origin}. {error} Or state the effects, from: "
            f"{', '.join(design.x.names)}."
        ) from None
    if model.design.x.names != design.x.names:
        raise UserError(f"The conditions in {origin} are not the study's. State the effects.")
    fit, scale = model.estimates, OutcomeScale.of(planned, model.design)
    kept = planned.share_kept(table) if planned.losses else 1
    return GeneratingModel(
        origin, design.x.names, fit.beta, fit.covariances, scale, fit.auxiliary, kept
    )

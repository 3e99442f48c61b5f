"""`glmm`: from a formula and a table to a fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from bidaku.analysis.mixed import misspellings
from bidaku.analysis.mixed.design import Coding, build_design
from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.families import family_of
from bidaku.analysis.mixed.formula import Formula, parse_formula
from bidaku.analysis.mixed.model import MixedModel, fit_design
from bidaku.analysis.mixed.model_frame import ModelFrame, model_frame
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.tables import cell_text

if TYPE_CHECKING:
    from bidaku.analysis.exclusions import Dataset
    from bidaku.analysis.trial_table import Sample, TrialTable


def glmm(
    frame: "pd.DataFrame | TrialTable | Dataset",
    formula: str | Formula,
    *,
    family: str = "binomial",
    link: str | None = None,
    reml: bool = True,
    coding: Coding | Mapping[str, Coding] = "treatment",
    reference: Mapping[str, Any] | None = None,
    phase: str | Sequence[str] = (),
) -> MixedModel:
    """Fit a mixed model, as R's `glmer`, `lmer` with lmerTest, or `clmm` does.

    Text columns are numbers if every value is one; categorical columns are always factors. As in
    R, `scale(x)` and the like use all the rows, and then those with a missing value are left out.

    Parameters
    ----------
    frame : DataFrame or Dataset
        Of a dataset, the rows are those that a report would take: first attempts, answered in time.
        For other rows, choose from its `to_frame()`.
    formula : str
        As in lme4. The outcome may be transformed, as in `log(rt_ms) ~ type + (1 | item)`.
    family : "binomial", "gaussian", "ordinal", "gamma" or "poisson"
        The outcome's distribution.
    link : str, optional
        "logit" or "probit" for a binomial or ordinal outcome; "log", "identity" or "inverse" for
        a gamma one. The first is the default.
    reml : bool
        Whether a Gaussian model is fitted by REML, or else by maximum likelihood.
    coding : "treatment", "sum" or dict
        How factors are coded. A dict gives it for each column.
    reference : dict, optional
        Makes a column a factor and names its baseline: the level coded 0 under treatment coding
        and −1 under sum coding, or the response that counts as 0.
    phase : str or list of str, optional
        Which phases of a dataset. It is needed if several tests have the formula's columns.

    Returns
    -------
    MixedModel
        Its `fixed_effects` and `random_effects` are DataFrames, as are its tests.

    Raises
    ------
    UserError
        If the model cannot be estimated. The message says why.

    References
    ----------
    Bates, Mächler, Bolker & Walker (2015). Fitting linear mixed-effects models using lme4.

    Examples
    --------
    >>> data = bidaku.simulate(bidaku.load_study("triplet-stream"), 6, "tp", lapse=0.3)
    >>> len(bidaku.glmm(data, "correct ~ 1 + (1 | participant)").fixed_effects)
    1
    """
    parsed = parse_formula(formula) if isinstance(formula, str) else formula
    baselines = {name: cell_text(level) for name, level in (reference or {}).items()}
    chosen = family_of(family, link, reml=reml)
    rows, sample, notes = _rows_of(frame, parsed, [phase] if isinstance(phase, str) else phase)

    def fit(variables: ModelFrame) -> MixedModel:
        model = fit_design(build_design(variables, coding, baselines), baselines, chosen)
        return replace(model, sample=sample, data_notes=notes)

    def refit(table: pd.DataFrame) -> MixedModel:
        return fit(model_frame(parsed, table, baselines))

    variables = model_frame(parsed, rows, baselines)
    try:
        return fit(variables)
    except FitError as error:
        raise misspellings.blame(error, variables, rows, refit) from None


def _rows_of(
    data: "pd.DataFrame | TrialTable | Dataset", formula: Formula, phases: Sequence[str]
) -> tuple[pd.DataFrame, "Sample | None", list[str]]:
    if isinstance(data, pd.DataFrame):
        if phases:
            raise UserError("`phase` is for a dataset. Choose a DataFrame's rows beforehand.")
        return data, None, []
    # Fitting a plain table should not cost the import of studies and tasks.
    from bidaku.analysis.exclusions import Dataset
    from bidaku.analysis.mixed import study_rows

    table = Dataset.of(data).table
    columns = study_rows.as_variables(table, table.frame, formula)
    for name in phases:
        look_up("phase", name, dict.fromkeys(table.phases))
    phases = phases or study_rows.only_test(table, columns, formula, 'phase="{}"')
    rows, sample, note = study_rows.trials_of(table, columns, formula, phases)
    return rows, sample, [note]

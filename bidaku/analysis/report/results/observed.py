"""The answers that a model was fitted to, in their own units, for sentences and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bidaku.analysis.declared.model_rows import groups
from bidaku.analysis.declared.results import AnalysisResults, GroupFit
from bidaku.analysis.mixed import MixedModel
from bidaku.analysis.mixed.families.ordinal import scores
from bidaku.analysis.mixed.inference.transformations import Transformation
from bidaku.analysis.mixed.variables import Factor
from bidaku.errors import UserError

_MEASURES = {
    "rt_ms": ("response time", "ms"),
    "detection_ms": ("detection time", "ms"),
    "speech_onset_ms": ("speech onset", "ms"),
}


@dataclass(frozen=True, eq=False)
class Observed:
    fit: GroupFit
    model: MixedModel
    rows: pd.DataFrame
    """With each factor as the model has it."""
    modelled: pd.Series
    """Each row's outcome: a proportion, a rating, or a number after any transformation."""
    transformation: Transformation
    is_undone: bool = True
    """False if the outcome's transformation has no inverse."""

    @classmethod
    def of(cls, results: AnalysisResults) -> list[Self]:
        """Return one for each model that could be fitted."""
        if results.rows is None or not any(fit.model for fit in results.fits):
            return []
        parts = groups(results.rows, results.analysis)
        return [cls._of(fit, fit.model, parts[fit.level]) for fit in results.fits if fit.model]

    @classmethod
    def _of(cls, fit: GroupFit, model: MixedModel, given: pd.DataFrame) -> Self:
        design, y = model.design, model.y
        rows = given[design.frame.kept].reset_index(drop=True)
        for variable, factor in design.values.items():
            if isinstance(factor, Factor):
                made = pd.Categorical.from_codes(factor.codes, pd.Index(factor.levels))
                own = rows[variable.column].dtype if variable.column in rows else None
                # Coding moves the baseline, but a reader expects the study's own order.
                if isinstance(own, pd.CategoricalDtype) and {*own.categories} >= {*factor.levels}:
                    made = made.reorder_categories(
                        [x for x in own.categories if x in made.categories]
                    )
                rows[variable.column] = made
        values = pd.Series(scores(y)[y.values.astype(int)] if y.levels else y.values / y.trials)
        try:
            back = Transformation.of(design.frame) if model.dispersion else Transformation()
        except UserError:
            return cls(fit, model, rows, values, Transformation(), is_undone=False)
        return cls(fit, model, rows, values, back)

    @property
    def is_proportion(self) -> bool:
        return self.model.family.name == "binomial"

    @property
    def measure(self) -> tuple[str, str]:
        """What a mean of the answers is called, and its unit."""
        formula, success = self.model.design.formula, self.model.success
        outcome = formula.outcome[0]
        if self.is_proportion:
            name, _, answer = success.partition(" = ") if outcome.is_column else ("", "", "")
            if name == "correct":
                return "proportion correct", ""
            if name == "response" and answer in ("1", "yes", ""):
                return "proportion of “yes” answers", ""
            if formula.outcome[1:]:
                return f"proportion of {outcome if outcome.is_column else 'successes'}", ""
            if success.startswith("I(") and success.endswith(")"):
                success = success[2:-1]
            if answer:
                success = f"{name} “{'yes' if answer == '1' else answer}”"
            return f"proportion of trials with {success}", ""
        if len(outcome.columns) > 1 or not self.is_undone:
            return str(outcome), ""
        [column] = outcome.columns
        if self.model.y.levels and column == "response":
            return "rating", ""
        return _MEASURES.get(column, (column.replace("_", " "), ""))

    @property
    def predictors(self) -> list[str]:
        """The columns of the fixed effects, in the formula's order."""
        design = self.model.design
        variables = (each for term in design.formula.fixed for each in term)
        names = (
            name
            for each in variables
            for name in ([each.column] if isinstance(design.values[each], Factor) else each.columns)
        )
        return list(dict.fromkeys(names))

    def undone(self, values: pd.Series) -> pd.Series:
        return pd.Series(self.transformation.undone(values.to_numpy(float))[0], values.index)

    def people(self, where: Mapping[str, Sequence[str]]) -> pd.Series:
        """Return each participant's mean over the rows with these levels."""
        keep = np.ones(len(self.rows), bool)
        for name, levels in where.items():
            keep &= self.rows[name].isin(levels).to_numpy()
        values, participants = self.undone(self.modelled)[keep], self.rows["participant"][keep]
        weights = pd.Series(self.model.y.trials * np.ones(len(keep)))[keep]
        sums = (x.groupby(participants, observed=True).sum() for x in (values * weights, weights))
        return (next(sums) / next(sums)).dropna()

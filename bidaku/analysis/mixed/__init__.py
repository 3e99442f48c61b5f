"""Mixed models, with lme4's formulas and the answers of glmer, lmerTest, clmm and emmeans.

From a formula and a table to a fitted model, in order:

    expressions, functions, formula     parse the formula
    variables, arithmetic, evaluation   work out its variables as R would
    model_frame, design, whitening      choose the rows, and build X and Z
    families/                           read the outcome, and give its distribution
    fitting/, estimation                maximise the likelihood
    diagnosis, misspellings, failure    say why there is no maximum
    inference/                          test the estimates, and give the means that they imply
    model, summary                      what a user holds, and how it prints

`regression` has `glmm`, which takes all these steps, and `study_rows` the trials that it takes.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bidaku.analysis.mixed.formula import Formula, parse_formula

if TYPE_CHECKING:
    from bidaku.analysis.mixed.model import MixedModel
    from bidaku.analysis.mixed.regression import glmm

__all__ = ["Formula", "MixedModel", "glmm", "parse_formula"]


def __getattr__(name: str) -> Any:
    # Checking a formula should not cost the import of pandas and numba.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("bidaku.analysis.mixed.regression"), name)

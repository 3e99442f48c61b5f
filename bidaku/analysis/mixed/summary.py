"""The tables of a mixed model, laid out like those of lme4's `summary`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd

from bidaku.analysis.mixed.design import RandomDesign
from bidaku.analysis.mixed.inference.marginal_means import Estimate
from bidaku.analysis.mixed.inference.significance import Effect, TermTest
from bidaku.analysis.mixed.variables import Floats
from bidaku.analysis.result_table import ResultTable, Row, ShownColumn

_AS_IN_LME4 = ("term", "estimate", "se", "df", "z", "t", "p")


def size_text(value: float) -> str:
    """Show four figures, but a time in milliseconds in full."""
    return format(value, ".0f" if 999.95 <= abs(value) < 1e7 else "#.4g").replace("-", "−")


_COLUMNS = {
    "term": ShownColumn(""),
    **{name: ShownColumn(name, size_text) for name in ("estimate", "se", "sd", "low", "high")},
    **{
        x: ShownColumn(x.replace("_", " "), size_text) for x in ("ratio", "ratio_low", "ratio_high")
    },
    **{name: ShownColumn(name, ".2f") for name in ("z", "t", "chisq")},
    "f": ShownColumn("F", ".2f"),
    "df": ShownColumn("df", ".4g"),
    "denominator_df": ShownColumn("denominator df", ".4g"),
    "p": ShownColumn("p", ".3g"),
    "small_sample_df": ShownColumn("corrected df", ".3g"),
    "small_sample_p": ShownColumn("corrected p", ".3g"),
    "correlations": ShownColumn("correlations"),
}


@dataclass(frozen=True)
class VarianceComponent:
    """The covariance of one random term's effects over the levels of its group."""

    group: str
    levels: int
    terms: list[str]
    sd: list[float]
    correlation: list[list[float | None]]
    """A correlation is None if either effect does not vary."""
    covariance: list[list[float]]
    singular: bool

    @classmethod
    def of(cls, term: RandomDesign, covariance: Floats, singular: bool, unit: float) -> Self:
        sd = np.sqrt(covariance.diagonal())
        varies = sd * np.abs(term.z.values).max(axis=0) > 1e-4 * unit
        correlation = [
            [
                float(covariance[i, j] / sd[i] / sd[j]) if varies[i] and varies[j] else None
                for j in range(len(sd))
            ]
            for i in range(len(sd))
        ]
        sizes = sd.tolist(), correlation, covariance.tolist()
        return cls(term.group, term.levels, list(term.z.names), *sizes, singular)


def table_of_tests(title: str, tests: Sequence[Effect | TermTest | Estimate]) -> ResultTable:
    return shown_table(title, [each.row() for each in tests])


def frame_of_tests(
    kind: type[Effect | TermTest], rows: Sequence[Effect | TermTest | Estimate]
) -> pd.DataFrame:
    """Return a DataFrame that has its columns even if it has no rows."""
    columns = None if rows else [field.name for field in fields(kind)]
    return pd.DataFrame([each.row() for each in rows], columns=columns)


def as_in_lme4(effect: Effect) -> dict[str, Any]:
    return {key: value for key, value in effect.row().items() if key in _AS_IN_LME4}


def random_effect_rows(components: Sequence[VarianceComponent]) -> list[Row]:
    return [
        {"group": each.group, "levels": each.levels, "term": term, "sd": sd}
        for each in components
        for term, sd in zip(each.terms, each.sd, strict=True)
    ]


def table_of_variances(components: Sequence[VarianceComponent]) -> ResultTable:
    """Return each random effect's SD, and its correlations with the earlier effects of its term."""
    rows = [
        {
            "term": f"{term} | {each.group} ({each.levels} levels)",
            "sd": each.sd[i],
            "correlations": " ".join(
                "    –" if r is None else f"{r:5.2f}" for r in each.correlation[i][:i]
            ),
        }
        for each in components
        for i, term in enumerate(each.terms)
    ]
    return shown_table("Random effects", rows)


def shown_table(title: str, rows: Sequence[Row]) -> ResultTable:
    columns = {x: _COLUMNS.get(x, ShownColumn(x, ".4g")) for row in rows for x in row}
    return ResultTable("", title, rows, columns)

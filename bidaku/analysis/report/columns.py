"""How the report heads and rounds its tables, in APA style."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from bidaku.analysis.result_table import ResultTable, ShownColumn


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else "> .999" if p > 0.9995 else f"{p:.3f}".removeprefix("0")


def p_in_sentence(p: float, name: str = "p") -> str:
    shown = p_value(p)
    return f"{name} {'= ' * shown.startswith('.')}{shown}"


_COLUMNS = {
    "se": ShownColumn("SE"),
    "z": ShownColumn("z", "z.2f"),
    "p": ShownColumn("p as in R", p_value),
    "small_sample_df": ShownColumn("corrected df", lambda x: "> 999" if x > 999 else f"{x:.1f}"),
    "small_sample_p": ShownColumn("corrected p", p_value),
    "t": ShownColumn("t", "z.2f"),
    "f": ShownColumn("F", "z.2f"),
    "df": ShownColumn("df", lambda x: f"{x:.1f}".removesuffix(".0")),
    "denominator_df": ShownColumn("denominator df", ".1f"),
    "ratio_low": ShownColumn("from"),
    "ratio_high": ShownColumn("to"),
    "d_prime": ShownColumn("d′"),
    "false_alarms": ShownColumn("false alarms"),
    "bayes_factor": ShownColumn("BF₁₀", ".3g"),
    "smallest": ShownColumn("holds from"),
    "largest": ShownColumn("to"),
    "sd": ShownColumn("SD"),
    "r": ShownColumn("r", "z.2f"),
    "rate": ShownColumn("proportion"),
    "chisq": ShownColumn("χ²", "z.2f"),
    "low": ShownColumn("95% CI from"),
    "high": ShownColumn("to"),
    "token_f": ShownColumn("token F"),
    "log_likelihood": ShownColumn("log-likelihood", "z.2f"),
}


def report_table(
    name: str,
    title: str,
    frame: pd.DataFrame,
    special: Mapping[str, ShownColumn] | None = None,
    **options: Any,
) -> ResultTable:
    """Return a table that shows every column: in the usual way for its name, unless `special`."""
    known = {**_COLUMNS, **(special or {})}
    columns = {column: known.get(column, ShownColumn(column)) for column in frame.columns}
    return ResultTable(name, title, frame, columns, missing="", **options)

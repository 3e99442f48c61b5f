"""An R script that repeats a report's exclusions and models with lme4.

Users' text reaches it only through `literal`. Formulas are written anew from their parsed form,
with names of our own choosing.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bidaku.analysis.declared import Results
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.mixed.formula import Formula, Term, Variable, parse_formula
from bidaku.analysis.report.rendering import render
from bidaku.analysis.trials import INPUT_TASKS
from bidaku.errors import UserError
from bidaku.study.analyses import Analysis
from bidaku.tables import column_name

CONVERTED = "converted-trials.csv"
_UNSAFE = re.compile(r'[^ -~]|["\\]')
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}


class _Code(str):
    """R that we wrote, as opposed to text."""


def literal(value: Any) -> str:
    """Text, flags and nested lists of them as R constants, in ASCII."""
    if isinstance(value, _Code):
        return value
    if isinstance(value, str):
        return f'"{_UNSAFE.sub(_escaped, value)}"'
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, Mapping):
        if all(map(_is_plain, value)):
            return f"list({', '.join(f'{key} = {literal(each)}' for key, each in value.items())})"
        # A tag is translated to the locale's encoding, and a string is not.
        return f"setNames({_call('list', value.values())}, {literal(list(value))})"
    return _call("c" if all(isinstance(each, str) for each in value) else "list", value)


def _call(function: str, values: Iterable[Any]) -> str:
    return f"{function}({', '.join(map(literal, values))})"


def _escaped(match: re.Match[str]) -> str:
    return f"\\U{{{ord(match.group()):x}}}"


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*", name)) and name not in _RESERVED


@dataclass(frozen=True)
class _Translation:
    """A formula in R, with what each of its names stands for."""

    formula: Formula
    rows: pd.DataFrame
    analysis: Analysis

    def symbol(self, column: str, kind: str) -> str:
        """A column's own name if that is safe, and the column is of this kind already."""
        name = column_name(column)
        if not _is_plain(name):
            name = f"Column{self.formula.columns.index(column)}"
        is_number = pd.api.types.is_numeric_dtype(self.rows[column])
        return name if is_number == (kind == "number") else f"{name}.{kind}"

    def kind(self, variable: Variable) -> str:
        if variable.functions:
            return "factor" if variable.functions == ("factor",) else "number"
        return "number" if pd.api.types.is_numeric_dtype(self.rows[variable.column]) else "factor"

    def term(self, term: Term) -> str:
        return ":".join(
            str(
                Variable(self.symbol(each.column, kind), each.functions if kind == "number" else ())
            )
            for each in term
            for kind in [self.kind(each)]
        )

    def sum(self, terms: Sequence[Term]) -> str:
        return " + ".join([str(int(() in terms)), *(self.term(term) for term in terms if term)])

    @property
    def code(self) -> _Code:
        random = [
            f"({self.sum(terms)} | {':'.join(self.symbol(by.column, 'factor') for by in group)})"
            for terms, group in self.formula.random
        ]
        outcome = self.symbol(self.formula.response[0], "number")
        return _Code(" +\n    ".join([f"{outcome} ~ {self.sum(self.formula.fixed)}", *random]))

    @property
    def variables(self) -> dict[str, str]:
        """How the script makes each of the formula's columns."""
        outcome = self.formula.response[0]
        made = {self.symbol(outcome, "number"): f"yes_or_no({_column(outcome)})"}
        for variable in self.formula.groups:
            made[self.symbol(variable.column, "factor")] = f"category({_column(variable.column)})"
        for variable in self.formula.predictors:
            name, kind = variable.column, self.kind(variable)
            if kind == "number":
                made[self.symbol(name, kind)] = f"number({_column(name)})"
            else:
                coding = self.analysis.coding.get(name, "treatment")
                rest = map(literal, (self.levels(name), coding, self.analysis.reference.get(name)))
                made[self.symbol(name, kind)] = f"category({_column(name)}, {', '.join(rest)})"
        return made

    def levels(self, name: str) -> list[str]:
        column = self.rows[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            return list(column.cat.categories)
        return [f"{value:.15g}" for value in sorted(column.dropna().unique())]


def _column(name: str) -> str:
    return f"rows[[{literal(column_name(name))}]]"


def r_script(data: Dataset, results: Sequence[Results]) -> str:
    return render(
        "analysis.R.jinja",
        r=literal,
        is_export=data.is_export,
        file=(data.source or "trials.csv") if data.is_export else CONVERTED,
        rules=data.rules if data.is_export else [],
        reads_participants=data.is_export and "failed" in data.runs,
        expected=sum(data.table.sample),
        input_tasks=INPUT_TASKS,
        has_tokens=any(each.analysis.rows == "tokens" for each in results),
        models=[_model(each) for each in results],
    )


def _model(results: Results) -> dict[str, Any] | None:
    """None for an analysis that this table lacks the columns of."""
    analysis, rows = results.analysis, results.rows
    try:
        formula = parse_formula(analysis.formula)
    except UserError:
        return None
    if rows is None or not set(formula.columns) <= set(rows.columns):
        return None
    translation = _Translation(formula, rows, analysis)

    numbers = set(rows.select_dtypes("number").columns) - {analysis.outcome}

    def wanted(values: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        return {
            column_name(name): _Code(f"number({literal(each)})") if name in numbers else each
            for name, each in values.items()
        }

    return {
        "analysis": analysis,
        "where": wanted(analysis.where),
        "columns": {
            column_name(name): {level: wanted(each) for level, each in levels.items()}
            for name, levels in analysis.columns.items()
        },
        "each": analysis.each and column_name(analysis.each),
        "formula": translation.code,
        "variables": translation.variables,
        "comparisons": [
            {
                "name": str(each),
                "factor": translation.symbol(each.factor, "factor"),
                "levels": each.levels,
                "against": each.against,
            }
            for each in analysis.comparisons
            if each.factor in formula.columns
        ],
    }

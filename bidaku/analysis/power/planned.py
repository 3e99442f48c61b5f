"""The model that a study will fit, and the rows that its participants' plans will give it."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from bidaku.analysis.declared.guessing import guessed_table
from bidaku.analysis.declared.model_rows import groups, model_rows
from bidaku.analysis.declared.outcomes import chance_level, family_for
from bidaku.analysis.declared.smaller_rows import MADE_COLUMNS
from bidaku.analysis.declared.trimming import trimmed
from bidaku.analysis.declared.usual import usual_outcome, usual_phase
from bidaku.analysis.links.independence import linking_column, why_no_power
from bidaku.analysis.mixed import parse_formula
from bidaku.analysis.mixed.design import ModelMatrices, build_design
from bidaku.analysis.mixed.families import Family
from bidaku.analysis.mixed.functions import is_orthogonal
from bidaku.analysis.mixed.model_frame import model_frame
from bidaku.analysis.power.settings import PowerSettings
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.study import Study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.settings.analyses import Analysis, Trim
from bidaku.tasks.base import Phase

_ANSWERED = {"correct", "detection_ms"}
"""Of the columns that are made for tokens and targets, those that no plan gives."""
_OF_THE_OUTCOME = ("family", "link", "chance", "signal")
_HIGH = "high"
"""An outcome that a formula may name: whether a rating is above the middle of its scale."""
_SAMPLED = 16
_GUESSES_A_STEP, _MOST_GUESSES = 20, 2000


class Trimming(NamedTuple):
    """The declared rules, by what they look at."""

    of_plans: tuple[Trim, ...]
    of_outcome: tuple[Trim, ...]
    of_others: tuple[Trim, ...]
    """Measures that are not simulated, such as the time of an answer whose accuracy is."""


@dataclass(frozen=True, eq=False)
class PlannedModel:
    study: Study
    """With only the cells that the model is about."""
    analysis: Analysis
    """Narrowed to one model, if it was declared for each level of a column."""

    @classmethod
    def of(cls, study: Study, settings: PowerSettings) -> Self:
        tests = [phase.name for phase in study.phases if phase.role == "test"]
        if tests and all(linking_column(study, each) for each in tests):
            raise UserError(why_no_power(study, dict.fromkeys(tests)))
        analysis = _chosen_analysis(study, settings)
        if refusal := why_no_power(study, analysis.phases):
            raise UserError(refusal)
        rows = cls(study, analysis).rows(2).dropna(subset=parse_formula(analysis.formula).response)
        if rows.empty:
            wanted = [f"{name} = {' or '.join(each)}" for name, each in analysis.where.items()]
            having = " and ".join([f"phase = {analysis.phase}", *wanted])
            raise UserError(f"No trial of {study.name} has {having}, and a `{analysis.outcome}`.")
        if analysis.each:
            level, rows = next(iter(groups(rows, analysis).items()))
            where = {**analysis.where, analysis.each: (level,)}
            analysis = analysis.model_copy(update={"where": where})
        cells = tuple(study.cells[index] for index in sorted(set(rows.index % len(study.cells))))
        return cls(replace(study, cells=cells), analysis)

    @property
    def size(self) -> int:
        """How many participants the study file asks for."""
        return sum(cell.design.participants_per_cell for cell in self.study.cells)

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Enough plans to show every level, and enough guesses to cover a rating scale."""
        rows = self.rows(_SAMPLED)
        if self.is_rated:
            guesses = self.answered(rows)[parse_formula(self.analysis.formula).response[0]]
            if (wanted := min(_GUESSES_A_STEP * guesses.nunique(), _MOST_GUESSES)) > len(guesses):
                return self.rows(ceil(_SAMPLED * wanted / len(guesses)))
        return rows

    @property
    def is_rated(self) -> bool:
        """Whether the outcome is made from a rating, on a scale of steps or along a line."""
        column, *others = parse_formula(self.analysis.formula).response
        return not others and all(
            each.response_kind in ("ordinal", "number")
            and column in ("response", *each.score_columns)
            for each in self._phases
        )

    def is_share(self, column: str) -> bool:
        return all(column in ("correct", *each.shares) for each in self._phases)

    @property
    def _phases(self) -> list[Phase]:
        return [each for each in self.study.phases if each.name in self.analysis.phases]

    @cached_property
    def design(self) -> ModelMatrices:
        """The matrices of a sample of plans, which name the coefficients and random effects."""
        return design_of(self.sample, self.analysis)

    @cached_property
    def family(self) -> Family:
        return family_for(self._guessed, self.analysis, self._guessed_rows)

    @cached_property
    def chance(self) -> float | None:
        """The level to test the mean against, unless an intercept of 0 stands for it."""
        level = chance_level(self._guessed, self.analysis, self._guessed_rows)
        return None if level == 0.5 and self.analysis.chance is None else level

    @cached_property
    def trimming(self) -> Trimming:
        table, rules = self._guessed, self.analysis.trim
        planned = {*table.factors, *table.properties, "trial", "phase_trial"}
        planned |= set(MADE_COLUMNS[self.analysis.rows]) - _ANSWERED
        measured = parse_formula(self.analysis.formula).response
        drawn = set(measured) if len(measured) == 1 and self.family.name != "binomial" else set()
        return Trimming(
            tuple(each for each in rules if each.column in planned - drawn),
            tuple(each for each in rules if each.column in drawn),
            tuple(each for each in rules if each.column not in planned | drawn),
        )

    @cached_property
    def losses(self) -> list[str]:
        """What leaves rows out of the analysis, and is not simulated."""
        causes = [f"trimming by {each.column}" for each in self.trimming.of_others]
        causes += ["the filter on `correct`"] * self._filters_by_accuracy
        return list(dict.fromkeys(causes + ["missed targets"] * self._times_targets))

    def rows(self, per_cell: int) -> pd.DataFrame:
        """Return the model's rows, indexed by the order in which participants are dealt, from 0.

        The outcomes are guesses, which only hold the place of simulated ones.
        """
        table = self._guessed if per_cell == _SAMPLED else guessed_table(self.study, per_cell)
        cell, number = divmod(pd.factorize(table.frame["participant"])[0], per_cell)
        rows = self._before_losses(table)
        return rows.set_axis((number * len(self.study.cells) + cell)[rows.index])

    def modelled(self, table: TrialTable) -> pd.DataFrame:
        """Return the rows that trimming leaves. Those with no answer stay: `scale` uses them."""
        return trimmed(model_rows(table, self.analysis), self.analysis)[0]

    def share_kept(self, table: TrialTable) -> float:
        """Return the share of a table's rows that its `losses` leave."""
        rules = self.trimming.of_plans + self.trimming.of_others
        left = trimmed_by(model_rows(table, self.analysis), self.analysis, rules)
        return len(self.answered(left)) / len(self.answered(self._before_losses(table)))

    def answered(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.dropna(subset=parse_formula(self.analysis.formula).response)

    def _before_losses(self, table: TrialTable) -> pd.DataFrame:
        """Return the rows whoever was right, since people are right more often than guesses."""
        analysis = self.analysis
        if self._filters_by_accuracy:
            where = {**analysis.where, "correct": ("0", "1")}
            analysis = analysis.model_copy(update={"where": where})
        rows = model_rows(table, analysis)
        if self._times_targets:
            rows = rows.fillna({"detection_ms": rows["detection_ms"].median()})
        return trimmed_by(rows, analysis, self.trimming.of_plans) if analysis.trim else rows

    @property
    def _filters_by_accuracy(self) -> bool:
        modelled = parse_formula(self.analysis.formula).columns
        return "correct" in self.analysis.where and "correct" not in modelled

    @property
    def _times_targets(self) -> bool:
        outcome = parse_formula(self.analysis.formula).response
        return self.analysis.rows == "targets" and "detection_ms" in outcome

    @cached_property
    def _guessed(self) -> TrialTable:
        return guessed_table(self.study, _SAMPLED)

    @cached_property
    def _guessed_rows(self) -> pd.DataFrame:
        return model_rows(self._guessed, self.analysis)


def trimmed_by(rows: pd.DataFrame, analysis: Analysis, rules: tuple[Trim, ...]) -> pd.DataFrame:
    return trimmed(rows, analysis.model_copy(update={"trim": rules}))[0]


def design_of(rows: pd.DataFrame, analysis: Analysis) -> ModelMatrices:
    """Return the design matrices, with the columns of `poly` scaled to an SD of 1.

    An effect then means the same in any sample, whereas R's columns shrink as rows are added. No
    test depends on their scale.
    """
    frame = model_frame(parse_formula(analysis.formula), rows, analysis.reference)
    polynomials = {
        variable: np.asarray(values) * np.sqrt(len(rows))
        for variable, values in frame.predictors.items()
        if is_orthogonal(variable.expression)
    }
    frame = replace(frame, predictors={**frame.predictors, **polynomials})
    return build_design(frame, analysis.coding, analysis.reference)


def _chosen_analysis(study: Study, settings: PowerSettings) -> Analysis:
    declared = {analysis.name: analysis for analysis in study.shared.analyses}
    tests = {phase.name: phase for phase in study.phases if phase.role == "test"}
    if not ((usual := usual_phase(list(tests.values()))) or declared):
        raise UserError(f"{study.name} has no phase with answers to model.")
    if declared or settings.analysis:
        base = look_up("analysis", settings.analysis or next(iter(declared)), declared).model_dump()
    elif usual and settings.formula:
        base = {"name": "stated", "phase": usual.name, "where": {}}
    else:
        outcome = usual_outcome(usual)
        predictor = next(iter([*study.shared.factors, *ExportColumns.of([study]).properties, "1"]))
        raise UserError(
            f"{study.name} declares no analysis, so there is no model to simulate. Add one under "
            f"`analyses`, or give a formula such as “{outcome} ~ {predictor} + (1 | participant)”."
        )
    if settings.phase:
        base["phase"] = look_up("phase", settings.phase, tests).name
    if settings.formula:
        formula = parse_formula(settings.formula)
        # A declared baseline is about a column's own levels, and not those of I(kind == "old").
        named = {x.column for x in formula.predictors if x.is_column or x.is_plain_factor}
        for key in ("coding", "reference"):
            base[key] = {name: each for name, each in base.get(key, {}).items() if name in named}
        base["comparisons"] = [c for c in base.get("comparisons", ()) if c["factor"] in named]
        base["simple_effects"] = [
            x for x in base.get("simple_effects", ()) if named >= {x["factor"], *x["within"]}
        ]
        if base.get("signal") and base["signal"]["factor"] not in named:
            base |= {"signal": None, "link": "probit"}
        if base.get("formula") and parse_formula(base["formula"]).outcome != formula.outcome:
            base |= dict.fromkeys(_OF_THE_OUTCOME)
        base["each"] = None if base.get("each") in formula.columns else base.get("each")
        base["formula"] = settings.formula
    phase = tests.get(base["phase"].split(",")[0])
    is_split = _HIGH in parse_formula(base["formula"]).response
    if is_split and phase and phase.response_kind == "ordinal":
        base["columns"] = {_HIGH: _halves_of_scale(study, phase.name)} | base.get("columns", {})
    base["where"] |= {name: [level] for name, level in settings.where.items()}
    return Analysis.read(base)


def _halves_of_scale(study: Study, phase: str) -> dict[str, Any]:
    table = guessed_table(study, 2)
    if not (steps := table.structure["options"][table.frame["phase"] == phase].iloc[-1]):
        raise UserError(
            f"The trials of `{phase}` do not list the steps of their scale, so `{_HIGH}` is not "
            "known. Use a comparison such as I(response > 3)."
        )
    middle = (len(steps) + 1) // 2
    return {"yes": {"response": steps[middle:]}, "no": {"response": steps[:middle]}}

"""The analyses that a study declares, to fix them before any data comes in."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from bidaku.asking import Ask
from bidaku.language.english import comma_separated
from bidaku.options import ONE_OR_A_LIST, Options, listed_if_alone, problem_at, shorthand
from bidaku.stimuli.items import OneOrMore
from bidaku.tasks.base import Name
from bidaku.tasks.pass_rule import ANSWER_TIMES, looks_like_seconds

Filter = Annotated[dict[str, OneOrMore], Ask(keys="predictors", offers="values", entry="filter")]
"""Columns, and the values that a row must have in each."""
Test = Literal["sequential", "drop", "anova"]
FamilyName = Literal["binomial", "gaussian", "ordinal", "gamma", "poisson"]
AGAINST_CHANCE = "chance"
"""The name of the test of the overall mean against chance."""
_ONE_OR_MORE = BeforeValidator(listed_if_alone)
_JOINED = BeforeValidator(lambda x: ", ".join(map(str, x)) if isinstance(x, list) else x)
_PhaseNames = Annotated[tuple[str, ...], shorthand(lambda names: re.findall(r"[^,\s]+", names))]
_LevelsOfColumn = Annotated[dict[str, Filter], Ask(entry="level")]


class PlannedComparison(Options):
    factor: Annotated[str, Ask("Predictor", offers="predictors", hint="")]
    """A categorical predictor of the formula."""
    levels: Annotated[OneOrMore, Ask("Levels", offers="values", hint="Several are averaged.")]
    """One of its levels, or several to average."""
    against: Annotated[OneOrMore, Ask("Against", offers="values", hint="")]
    """The level or levels to subtract."""
    name: Annotated[str, Ask("Name of the comparison", hint="")] = ""
    """What the report and `bayes_factors` call it."""

    @model_validator(mode="after")
    def _sides_differ(self) -> Self:
        if both := set(self.levels) & set(self.against):
            raise problem_at(("against",), f"“{min(both)}” is on both sides. Remove one.")
        return self

    def __str__(self) -> str:
        sides = " against ".join(map(" and ".join, (self.levels, self.against)))
        return self.name or f"{self.factor}: {sides}"


class SimpleEffect(Options):
    factor: Annotated[
        str, Ask("Predictor", offers="predictors", hint="Every pair of its levels is compared.")
    ]
    """A predictor. Every pair of its levels is compared."""
    within: Annotated[
        tuple[str, ...],
        ONE_OR_A_LIST,
        Ask("At each level of", first=True, offers="predictors", hint=""),
    ] = ()
    """Other predictors. The comparisons are made at each combination of their levels."""


class Trim(Options):
    column: Annotated[
        str, Ask("Measure", offers="measures", words={"": "The outcome's time"}, hint="")
    ] = ""
    """The measure that decides: by default the outcome's time, or else `rt_ms`. A row that lacks it
    stays."""
    below: Annotated[float | None, Ask("Leave out under", first=True, hint="")] = None
    """Leave out rows under this."""
    above: Annotated[float | None, Ask("Leave out over", first=True, hint="")] = None
    """Leave out rows over this."""
    sds: Annotated[
        float | None, Ask("Then beyond so many SDs", first=True, when={"mads": False}, hint="")
    ] = Field(None, gt=0)
    """Then leave out rows more than so many SDs from the mean."""
    mads: Annotated[
        float | None, Ask("Or so many median absolute deviations", when={"sds": False}, hint="")
    ] = Field(None, gt=0)
    """Or so many median absolute deviations from the median, scaled as SDs, as by R's `mad`."""
    within: Annotated[
        tuple[str, ...],
        ONE_OR_A_LIST,
        Ask(
            "Measured within each",
            first=True,
            when={"sds|mads": True},
            offers="predictors",
            hint="",
        ),
    ] = ()
    """Take the mean and the spread within each combination of these, such as `participant`."""

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        if (self.below, self.above, self.sds, self.mads) == (None,) * 4:
            raise problem_at((), "it needs a limit: `below`, `above`, `sds` or `mads`.")
        if self.sds and self.mads:
            raise problem_at(("mads",), "give either this or `sds`.")
        if self.within and not (self.sds or self.mads):
            raise problem_at(("within",), "this needs `sds` or `mads`. Add one.")
        return self


def require_limits(measure: str, below: float | None, above: float | None, *path: int) -> None:
    """Raise a validator's error if the limits are the wrong way round, or in seconds."""
    if below is not None and above is not None and below > above:
        problem = "what is below the one limit or above the other is left out, so nothing stays."
        raise problem_at((*path, "above"), f"{problem} Swap them.")
    if measure in ANSWER_TIMES and looks_like_seconds(below, above):
        raise problem_at(path, f"`{measure}` is in milliseconds. Write 200 for 0.2 s.")


class Analysis(Options):
    """A mixed model of the first attempts at one phase."""

    name: Annotated[Name, Ask("Name of the analysis", hint="")]
    """Its name in the report, and in the names of its files."""
    description: Annotated[str, Ask("Question that it answers", hint="")] = ""
    """The question that it answers."""
    phase: Annotated[str, _JOINED, Ask("Answers from", offers="tests", like=_PhaseNames, hint="")]
    """The phase whose answers it models; or several, such as the tests of each block."""
    rows: Annotated[
        Literal["trials", "tokens", "targets"],
        Ask(
            "One row for each",
            hint="",
            offers={
                "trials": "Trial",
                "tokens": "True word of a segmented sentence",
                "targets": "Target in a stream",
            },
        ),
    ] = "trials"
    """`tokens` makes [a row](analyses.md#words-and-targets) of each true word in a `boundaries`
    phase, and `targets` of each target in a `detect` phase."""
    where: Annotated[Filter, Ask("Only rows where", hint="")] = Field(default_factory=dict)
    """Keep only rows with these values, as in `{correct: 1}`."""
    each: Annotated[str | None, Ask("Fit separately for each", offers="predictors", hint="")] = None
    """A column. The model is fitted separately at each of its levels."""
    columns: Annotated[
        dict[Name, dict[str, Filter]],
        Ask(
            "New columns",
            entry="new column",
            like=dict[Name, _LevelsOfColumn],
            hint="A row takes the first level that it suits.",
        ),
    ] = Field(default_factory=dict)
    """New columns. A row takes the first level whose values it has; `{}` suits any row."""
    formula: Annotated[
        str,
        Ask(
            "Formula",
            control="formula",
            hint="As in lme4. It follows the choices above, or you can write your own.",
        ),
    ] = Field(min_length=1, max_length=1000)
    """As in lme4. The outcome may be `correct`, `response`, `rating`, `log(rt_ms)` or a score."""
    family: Annotated[
        FamilyName | None, Ask("Family", words={"": "To suit the outcome"}, hint="")
    ] = None
    """By default `binomial` for yes and no, `ordinal` for a rating scale, or else `gaussian`."""
    link: Annotated[
        Literal["logit", "probit", "log", "identity", "inverse"] | None,
        Ask("Link", words={"": "The family's usual one"}, hint=""),
    ] = None
    """By default the family's usual one, or `probit` with `signal`."""
    trim: Annotated[
        tuple[Trim, ...],
        _ONE_OR_MORE,
        Ask("Trimming", entry="trimming rule", start={"below": "200"}, hint=""),
    ] = Field((), max_length=10)
    """Rows to leave out for an extreme value, as in `{below: 200, sds: 3, within: participant}`.
    Each of several rules sees what the earlier ones left."""
    numeric: Annotated[
        tuple[str, ...], ONE_OR_A_LIST, Ask("Read as numbers", offers="predictors", hint="")
    ] = ()
    """Factors and item properties to read as numbers. The others are categories."""
    coding: Annotated[
        dict[str, Literal["treatment", "sum"]],
        Ask(
            "Contrasts",
            keys="predictors",
            entry="contrast",
            hint="Under Sum, the baseline is −1 and the other level +1. Choose it under Baselines.",
        ),
    ] = Field(default_factory=dict)
    """Each category's contrasts; `treatment` unless stated. Of two levels, `sum` makes 1 and -1."""
    reference: Annotated[
        dict[str, str],
        Ask("Baselines", keys="predictors", offers="values", entry="baseline", hint=""),
    ] = Field(default_factory=dict)
    """Each category's baseline, or with `sum` the level coded -1."""
    tests: Annotated[
        tuple[Test, ...],
        ONE_OR_A_LIST,
        Ask(
            "More tests",
            hint="",
            offers={
                "sequential": "Likelihood ratios, adding terms in order",
                "drop": "Likelihood ratios, dropping each term",
                "anova": "Type III Wald tests",
            },
        ),
    ] = ()
    """Likelihood-ratio tests, beside Wald's: `sequential` enters the terms in order, and `drop`
    takes out one at a time. The random effects stay in both. `anova` gives type III Wald tests."""
    comparisons: Annotated[
        tuple[PlannedComparison, ...],
        _ONE_OR_MORE,
        Ask("Planned comparisons", entry="comparison", hint=""),
    ] = ()
    """Planned comparisons between levels, as in `{factor: kind, levels: old, against: new}`."""
    simple_effects: Annotated[
        tuple[SimpleEffect, ...],
        _ONE_OR_MORE,
        Ask("Simple effects", entry="simple effect", hint=""),
    ] = ()
    """Comparisons of every pair of a predictor's levels, as in `{factor: kind, within: group}`."""
    adjust: Annotated[
        Literal["none", "holm", "bonferroni", "fdr"] | None,
        Ask(
            "Correction for several comparisons", words={"": "Tukey's for simple effects"}, hint=""
        ),
    ] = None
    """The correction for making several comparisons, simple effects or tests against chance. By
    default simple effects get Tukey's, and the others none."""
    means: Annotated[
        tuple[str, ...], ONE_OR_A_LIST, Ask("Estimated means for", offers="predictors", hint="")
    ] = ()
    """The predictors whose estimated marginal means are given. By default, the categorical ones."""
    chance: Annotated[float | None, Ask("Chance level")] = None
    """What guessing would give, such as 0.25 or the middle of a scale. The means are tested
    against it. For `correct`, it is by default one over the number of options."""
    signal: Annotated[
        PlannedComparison | None,
        Ask("Report d′ and criterion", hint="The levels are those that deserve a yes."),
    ] = None
    """For d′ and criterion: the `levels` of a `factor` that deserve a yes, `against` the others."""
    bayes_factors: Annotated[
        dict[str, float],
        Ask(
            "Bayes factors",
            keys="predictors",
            entry="predicted effect",
            hint="A term, and the effect that you predict on the model's scale.",
        ),
    ] = Field(default_factory=dict)
    """The effect that you predict, on the model's scale, for a term, a coefficient, a named
    comparison or `chance`, as in `{group: 0.5}`."""
    figure: Annotated[
        tuple[str, ...],
        ONE_OR_A_LIST,
        Ask(
            "Draw the figure by",
            offers="predictors",
            hint="Along the axis, in colours, and in panels.",
        ),
    ] = Field((), max_length=3)
    """Up to three columns that its [figure](report.md#figures) is drawn by: along the axis, in
    colours and in panels. By default, the predictors."""

    @property
    def phases(self) -> list[str]:
        return comma_separated(self.phase)

    @property
    def outcome(self) -> str:
        return self.formula.partition("~")[0].strip().strip("`")

    @property
    def columns_in_settings(self) -> set[str]:
        """The columns that it names outside its formula."""
        filters = [each for levels in self.columns.values() for each in levels.values()]
        trimmed = [name for each in self.trim for name in (each.column, *each.within)]
        named = {*self.where, *self.numeric, *self.figure, *trimmed, *filter(None, [self.each])}
        return named.union(*filters)

    @field_validator("trim")
    @classmethod
    def _trims_a_measure(cls, rules: tuple[Trim, ...], info: ValidationInfo) -> tuple[Trim, ...]:
        times = re.findall(r"\w+_ms\b", info.data.get("formula", "").partition("~")[0])
        usual = next(iter(times), "rt_ms")
        rules = tuple(x.model_copy(update={"column": x.column or usual}) for x in rules)
        for index, rule in enumerate(rules):
            require_limits(rule.column, rule.below, rule.above, index)
        return rules

    @model_validator(mode="after")
    def _detects_with_answers(self) -> Self:
        if self.signal and self.outcome == "correct":
            problem = "d′ is of the answers that were yes, not of the right ones. Model `response`."
            raise problem_at(("signal",), problem)
        return self

    @model_validator(mode="after")
    def _predicts_effects(self) -> Self:
        for term, size in self.bayes_factors.items():
            if not 1e-9 < abs(size) < 1e9:
                problem = "give the effect that you expect if there is one, such as 0.5 or -30."
                raise problem_at(("bayes_factors", term), problem)
        return self

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if "~" not in self.formula or not self.outcome:
            example = "correct ~ length + (1 | participant)"
            raise problem_at(("formula",), f"it needs an outcome and a ~, as in `{example}`.")
        return self

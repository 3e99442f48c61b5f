"""Power at each sample size, as rows, a figure and files."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from math import floor, log10, sqrt
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bidaku.analysis.figures.charts import INK, PAGE_WIDTH, Chart, look, proportion_axis
from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.formula import INTERCEPT
from bidaku.analysis.mixed.functions import is_orthogonal
from bidaku.analysis.power.generating_model import Assumption, GeneratingModel
from bidaku.analysis.power.outcome_scale import halvings_of
from bidaku.analysis.power.planned import PlannedModel
from bidaku.analysis.power.settings import PowerSettings
from bidaku.analysis.result import Files, Part, Result, as_json
from bidaku.analysis.result_table import ResultTable, ShownColumn
from bidaku.analysis.trial_table import Sample
from bidaku.language.english import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TARGET = 0.8
_FEW_LEVELS = 40
_PRINTED = ("participants", "power", "interval", "uncorrected", "failed", "singular")
_TESTS = {
    "wald": "Wald tests",
    "anova": "type III Wald tests",
    "sequential": "likelihood-ratio tests, with terms entered in order",
    "drop": "likelihood-ratio tests, with one term dropped",
}


@dataclass(frozen=True)
class DetectionCounts:
    """How many simulated experiments were run, and in how many each test was significant."""

    experiments: int = 0
    singular: int = 0
    rejections: Counter[str] = field(default_factory=Counter)
    uncorrected: Counter[str] = field(default_factory=Counter)
    """Rejections by lme4's tests, which make no allowance for few participants or items."""
    rows_drawn: int = 0
    rows_fitted: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    """The fits that failed, by cause."""
    problem: str = ""
    """The first failure's message."""

    @classmethod
    def of_failures(cls, error: FitError, count: int) -> "DetectionCounts":
        return cls(count, failures=Counter({error.cause: count}), problem=str(error))

    def __add__(self, other: "DetectionCounts") -> "DetectionCounts":
        rejections = self.rejections.copy()
        rejections.update(other.rejections)  # Unlike +, this keeps a test that never rejects.
        return DetectionCounts(
            self.experiments + other.experiments,
            self.singular + other.singular,
            rejections,
            self.uncorrected + other.uncorrected,
            self.rows_drawn + other.rows_drawn,
            self.rows_fitted + other.rows_fitted,
            self.failures + other.failures,
            self.problem or other.problem,
        )


class Point(NamedTuple):
    """The power of one test at one sample size."""

    test: str
    participants: int
    power: float
    """`significant` over `experiments`: a fit that failed found nothing."""
    low: float
    high: float
    """With `low`, Wilson's 95% interval. It covers simulation error, and not wrong assumptions."""
    significant: int
    experiments: int
    failed: int
    singular: int
    uncorrected: float
    """The power of the test as lme4 gives it."""


def _label(assumption: Assumption) -> str:
    """Return the option that would state it."""
    if assumption.kind != "share":
        return f"--{assumption.kind} {assumption.name}"
    return "--kept" if assumption.name == "kept" else f"--shares, of {assumption.name}"


def _wilson(hits: int, count: int) -> tuple[float, float]:
    """Return Wilson's (1927) interval. Importing scipy.stats takes longer than a small job."""
    z = NormalDist().inv_cdf(0.975)
    centre, margin = hits + z**2 / 2, z * sqrt(hits * (1 - hits / count) + z**2 / 4)
    return max(0, centre - margin) / (count + z**2), min(1, (centre + margin) / (count + z**2))


@dataclass(frozen=True, eq=False, repr=False)
class Power(Result):
    """The power of each test at each sample size. `tables["power"].frame` has it as a DataFrame."""

    planned: PlannedModel
    settings: PowerSettings
    generating_model: GeneratingModel
    detections: Mapping[int, DetectionCounts]
    """The counts at each sample size, in rising order."""

    @cached_property
    def curves(self) -> dict[str, list[Point]]:
        tests = dict.fromkeys(
            test for counts in self.detections.values() for test in counts.rejections
        )
        return {test: [self._point(test, size) for size in self.detections] for test in tests}

    def _point(self, test: str, size: int) -> Point:
        counts = self.detections[size]
        hits, count = counts.rejections[test], counts.experiments
        low, high = _wilson(hits, count)
        rest = counts.failures.total(), counts.singular, counts.uncorrected[test] / count
        return Point(test, size, hits / count, low, high, hits, count, *rest)

    @property
    def points(self) -> list[Point]:
        return [point for curve in self.curves.values() for point in curve]

    @property
    def enough(self) -> dict[str, int | None]:
        """For each test, the smallest size tried at which power reaches 80%."""
        return {
            test: next((point.participants for point in curve if point.power >= TARGET), None)
            for test, curve in self.curves.items()
        }

    @property
    def description(self) -> str:
        analysis, settings = self.planned.analysis, self.settings
        where = "".join(f", {name} {' or '.join(each)}" for name, each in analysis.where.items())
        return (
            f"Power of {_TESTS[str(settings.test)]}, corrected for small samples, "
            f"at α = {settings.alpha:g} in "
            f"{self.planned.study.name} (phase {analysis.phase}{where}), from "
            f"{settings.experiments} simulated experiments at each size, with 95% intervals. "
            f"The true effects come from {self.generating_model.origin}."
        )

    @property
    def notes(self) -> list[str]:
        family = self.planned.family
        notes = [*self._units(), *self.planned.design.notes(family.link.unit), *self._losses()]
        notes += [
            f"The effects of {variable} are for one SD of each of its columns."
            for variable in self.planned.design.values
            if is_orthogonal(variable.expression)
        ]
        if (cells := len(self.planned.study.cells)) > 1:
            notes.append(f"Participants are totals, dealt evenly to {cells} conditions.")
        sources = {each.source for each in self.generating_model.assumptions}
        if "assumed" in sources:
            notes.append("Power depends on the values marked as assumed. State them if you can.")
        if "pilot" in sources:
            notes.append(
                "A pilot's estimates are noisy. State the smallest effect that matters too."
            )
        if "learner" in sources:
            notes.append("People may show other effects than a learner does, and differ more.")
        if (declared := self.planned.analysis.tests) and self.settings.test not in declared:
            notes.append(
                f"The analysis also declares {_TESTS[declared[0]]}. For their power, choose that "
                f"test (--test {declared[0]})."
            )
        notes += self._few_levels()
        for size, counts in self.detections.items():
            if counts.failures:
                causes = ", ".join(f"{cause} {count}" for cause, count in counts.failures.items())
                notes.append(
                    f"With {size} participants, {counts.failures.total()} of {counts.experiments} "
                    f"fits failed ({causes}). They count as not significant."
                )
        return notes

    def _units(self) -> Iterator[str]:
        truth, scale = self.generating_model, self.generating_model.scale
        yield f"The model is {scale.family.name}, and its effects and SDs are in {scale.unit}."
        if not (truth.has_units and truth.has_baseline):
            return
        halvings, at = halvings_of(self.planned.design), (truth.intercept, truth.auxiliary)
        sizes = [
            f"{name} makes a difference of {change:.3g}"
            for name, effect in zip(truth.names, truth.beta, strict=True)
            if effect and name != INTERCEPT
            if np.isfinite(change := scale.change_of(effect, halvings[name], *at))
        ]
        if scale.family.auxiliary_name:
            sizes.append(f"the residual SD is about {truth.in_units(truth.trial_sd):.3g}")
        yield "; ".join([f"At the intercept {scale.name} is {truth.value_at(0):.4g}", *sizes]) + "."

    def _losses(self) -> Iterator[str]:
        counts, kept = sum(self.detections.values(), DetectionCounts()), self.generating_model.kept
        if causes := self.planned.losses:
            yield (
                f"For {listed(causes)}, {1 - kept:.0%} of the rows were left out at random. To "
                "change that, state the share that is kept."
            )
        if self.planned.trimming.of_outcome:
            share = counts.rows_fitted / counts.rows_drawn
            yield f"Each experiment was trimmed as declared, and {share:.1%} of its rows were left."

    def _few_levels(self) -> Iterator[str]:
        x, unit = self.planned.design.x, self.generating_model.trial_sd
        for term, covariance in zip(
            self.planned.design.random, self.generating_model.covariances, strict=True
        ):
            if (
                "participant" in term.group
                or term.levels >= _FEW_LEVELS
                or covariance.max() <= 1e-4 * unit**2
            ):
                continue
            first = np.unique(term.level, return_index=True)[1]
            steady = (x.values == x.values[first[term.level]]).all(axis=0)
            if names := dict.fromkeys(t for t in compress(x.terms, steady) if t != INTERCEPT):
                yield (
                    f"Tests of {', '.join(names)} rest on only {term.levels} levels of "
                    f"{term.group}. More of those may help when more participants do not. "
                    "Uncorrected, such tests reject too often when there is no effect."
                )

    @property
    def _decimals(self) -> int:
        """Enough to show the assumptions, which are tiny if they are of 1 / rt_ms."""
        return max(3, 1 - floor(log10(self.generating_model.trial_sd)))

    @property
    def chart(self) -> Chart:
        sample = Sample(0, sum(self.detections) * self.settings.experiments)
        return Chart(
            "power",
            "Power against sample size",
            self.description,
            sample,
            self._draw,
            corner=f"{self.settings.experiments} simulated experiments at each size",
        )

    @property
    def charts(self) -> list[Chart]:
        return [self.chart]

    def _draw(self, figure: "Figure") -> None:
        figure.set_size_inches(PAGE_WIDTH, 3.4 + 0.09 * len(self.curves))
        axes = figure.subplots()
        sizes = list(self.detections)
        # Side by side, so that intervals at one size do not hide each other.
        gap = (sizes[-1] - sizes[0]) * min(0.006, 0.04 / len(self.curves))
        for index, curve in enumerate(self.curves.values()):
            x = [size + gap * (index - (len(self.curves) - 1) / 2) for size in sizes]
            colour, marker = look(index)
            axes.plot(x, [p.power for p in curve], color=colour, marker=marker, ms=4)
            axes.vlines(x, [p.low for p in curve], [p.high for p in curve], colour, linewidth=1)
        for level, label in ((TARGET, f"{TARGET:.0%}"), (self.settings.alpha, "α")):
            axes.axhline(level, color=INK, linewidth=0.6, linestyle=(0, (4, 3)), zorder=1)
            axes.text(1.01, level, label, va="center", transform=axes.get_yaxis_transform())
        proportion_axis(axes)
        axes.set(xticks=sizes, xlabel="Participants", ylabel="Power")
        design = self.planned.design.x
        titles = {term: term.replace(":", " × ") for term in design.terms}
        titles |= dict(zip(design.names, design.titles, strict=True))
        labels = [titles.get(test, test) for test in self.curves]
        columns = 2 if max(map(len, labels)) > 22 else 4
        figure.legend(axes.lines[: len(labels)], labels, loc="outside lower center", ncols=columns)

    def to_dict(self) -> dict[str, Any]:
        return {
            "description": self.description,
            "analysis": self.planned.analysis.name,
            "formula": self.planned.analysis.formula,
            "family": self.planned.family.name,
            "link": self.planned.family.link.name,
            "planned_participants": self.planned.size,
            "settings": self.settings.model_dump(mode="json"),
            "assumptions": [each._asdict() for each in self.generating_model.assumptions],
            "decimals": self._decimals,
            "power": [point._asdict() for point in self.points],
            "enough": self.enough,
            "failures": {
                str(size): dict(counts.failures) for size, counts in self.detections.items()
            },
            "notes": self.notes,
        }

    @property
    def tables(self) -> dict[str, ResultTable]:
        points = [point._asdict() for point in self.points]
        assumed = [each._asdict() for each in self.generating_model.assumptions]
        tables = ResultTable("power", "Power", points), ResultTable("assumptions", "Truth", assumed)
        return {table.name: table for table in tables}

    def overview(self) -> list[Part]:
        assumed = [
            {"": _label(each), "value": each.value, "source": each.source}
            for each in self.generating_model.assumptions
        ]
        truth = {name: ShownColumn(name, f"z.{self._decimals}f") for name in assumed[0]}
        points = [x._asdict() | {"interval": f"{x.low:.3f} to {x.high:.3f}"} for x in self.points]
        columns = {"test": ShownColumn("")} | {name: ShownColumn(name) for name in _PRINTED}
        return [
            f"{self.description}\n{self.planned.analysis.formula}",
            ResultTable("", "Truth", assumed, truth),
            ResultTable("", "Test", points, columns),
            "\n".join(self.notes),
        ]

    def iter_files(self) -> Files:
        yield "power.json", as_json(self.to_dict()).encode()
        yield from super().iter_files()

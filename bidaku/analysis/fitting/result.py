"""What a fit returns: its conclusion, tables, figures and files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis import fit_tables
from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.figures.curves import FittedCurves
from bidaku.analysis.fitting import tables
from bidaku.analysis.fitting.charts.comparison import comparison_chart, recovery_chart
from bidaku.analysis.fitting.comparison import ModelComparison
from bidaku.analysis.fitting.fit_tasks.base import FitTask
from bidaku.analysis.fitting.individuals import individual_rows
from bidaku.analysis.fitting.methods import FitMethods, record_files
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD, RMSE, Array, defined_measures
from bidaku.analysis.fitting.predictions import Answers, Baseline, Fitted
from bidaku.analysis.result import Files, ListedResult, Part
from bidaku.analysis.result_table import ResultTable, Row
from bidaku.analysis.trial_table import Sample
from bidaku.models.learner import Learner, spelled

_LINE = 100
_NAMING_LEARNERS = ("learner", "better", "worse", "generator", "winner", "source")


class ComparisonFrames(NamedTuple):
    """The tables of a `ModelComparison`, which describes their columns, as DataFrames."""

    scores: pd.DataFrame
    differences: pd.DataFrame
    parameters: pd.DataFrame
    identity: pd.DataFrame
    limits: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ListedResult):
    """Learners fitted to participants' answers, and compared on held-out participants."""

    listing = "fit-files.json"
    sample: Sample
    made: FitMethods
    panels: Mapping[str, Sequence[str]]
    answers: Answers
    fitted: Sequence[Fitted]
    baseline: Baseline
    comparison_rows: ModelComparison | None
    recovery_rows: list[Row]
    notes: list[str]
    """What a reader of the results should be told."""

    @property
    def cohort(self) -> Cohort:
        return self.made.cohort

    @property
    def task(self) -> type[FitTask]:
        return self.cohort.task

    @property
    def conclusion(self) -> str:
        """Who wins on held-out likelihood, how reliably, and how near the ceiling."""
        return fit_tables.conclusion(self.to_dict())

    @property
    def methods(self) -> str:
        """A paragraph on how the fit was made."""
        return self.made.of_trials(str(self.sample))

    @cached_property
    def individuals(self) -> pd.DataFrame:
        """Each participant's own settings and link, under each learner."""
        return pd.DataFrame(individual_rows(self.fitted, self.baseline, self.answers))

    @property
    def summary(self) -> pd.DataFrame:
        """Each learner's best r and best RMSE, and the value at which it reaches each."""
        return pd.DataFrame(self._summary_rows)

    @property
    def comparison(self) -> ComparisonFrames | None:
        """The held-out comparison, or None if the learners were not compared."""
        if self.comparison_rows is None:
            return None
        rows = (getattr(self.comparison_rows, name) for name in ComparisonFrames._fields)
        return ComparisonFrames(*map(pd.DataFrame, rows))

    @property
    def recovery(self) -> pd.DataFrame:
        """For each `measure`, the `share` of each `generator`'s experiments that a `winner` won."""
        return pd.DataFrame(self.recovery_rows)

    @property
    def orderings(self) -> pd.DataFrame:
        """Conditions by mean score within each panel: the participants', then each learner's."""
        return pd.DataFrame(self._ordering_rows)

    @property
    def learners(self) -> tuple[Learner, ...]:
        return tuple(dict.fromkeys(x.search.learner for x in self.fitted))

    @property
    def titles(self) -> dict[str, str]:
        return {x.search.name: x.search.title for x in self.fitted}

    @cached_property
    def measures(self) -> dict[str, str]:
        """Each measure's title, by name."""
        titles = {x.name: x.title for x in defined_measures([own.counts for own in self.fitted])}
        return titles | {LIKELIHOOD.name: f"{LIKELIHOOD.title} per {self.task.decision}"}

    @property
    def participants(self) -> int:
        """How many there are in all, the simulated ones included."""
        return sum(self.sample)

    @property
    def simulated(self) -> int:
        return self.sample.simulated

    @property
    def observed(self) -> pd.DataFrame:
        return self.cohort.observed

    @cached_property
    def predicted(self) -> Array:
        """Mean scores, by row of `grid` that has an RMSE, and by row of `observed`."""
        return np.vstack([*map(tables.candidate_curves, self.fitted)])

    @cached_property
    def grid(self) -> pd.DataFrame:
        """Each measure for each `learner` and `value` of its `parameter`, and its link."""
        rows = [row for each in self.fitted for row in tables.grid_rows(each, self.answers)]
        frame = pd.DataFrame(rows, dtype=object)
        return frame.infer_objects().assign(value=frame["value"])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """`observed`, and each learner at its best RMSE; also with lapses, and without limits."""
        return tables.fitted_curves(self.fitted)

    @cached_property
    def _summary_rows(self) -> list[Row]:
        return [tables.summary_row(each) | self._sizes for each in self.fitted]

    @cached_property
    def _ordering_rows(self) -> list[Row]:
        labels = {self.task.score_name: self._observed_label} | self.titles
        return [*tables.ordering_rows(self.curves, labels, self.panels)]

    @cached_property
    def chart(self) -> Chart:
        models = []
        for each in self.fitted:
            search, (candidate, variant, rmse) = each.search, each.best(RMSE)
            setting, (name, values) = search.describe(candidate), each.counts.variants(RMSE)
            setting += f", {name} {spelled(values[variant])}" * bool(name)
            models.append(FittedCurves(search.title, setting, rmse, self.curves[search.name]))
        results = "; ".join(f"{x.title}, {x.rmse:.3f} at {x.setting}" for x in models)
        legend = self.task.legend.format(people=self._observed_label.lower())
        return Chart(
            "fit",
            f"Models fitted to {self.task.subject}{self.sample.warning}",
            f"{self.sample}. {legend} Best RMSE: {results}.",
            self.sample,
            partial(
                self.task.draw,
                curves=self.observed,
                models=models,
                panels=self.panels,
                logged_label=self._observed_label,
                factors=" / ".join(next(iter(self.cohort.levels.values()))),
            ),
        )

    @cached_property
    def charts(self) -> list[Chart]:
        """`chart`, then those of the comparison and the recovery matrix, if they were made."""
        charts, labels = [self.chart], (self.titles, self.measures, self.sample)
        if compared := self.comparison_rows:
            charts.append(comparison_chart(compared.scores, compared.resamples, *labels))
        if self.recovery_rows:
            charts.append(recovery_chart(self.recovery_rows, *labels))
        return charts

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        """Every row says how many participants were simulated, and which learners supervised."""
        compared = self.comparison_rows or ModelComparison()
        contents: dict[str, tuple[str, pd.DataFrame | list[Row]]] = {
            "fit": ("Best fits", self._summary_rows),
            "grid": ("Every setting tried", self.grid),
            "curves": ("Observed and fitted curves", self.curves),
            "orderings": ("Order of the conditions", self._ordering_rows),
            "comparison": ("Held-out scores", compared.scores),
            "differences": ("Differences between models", compared.differences),
            "parameters": ("Fitted parameters", compared.parameters),
            "identity": ("What the identity variable gains", compared.identity),
            "limits": ("What the limits gain", compared.limits),
            "individuals": ("Each participant's own fit", self.individuals),
            "recovery": ("Model recovery", self.recovery_rows),
        }
        found = {}
        for name, (title, content) in contents.items():
            if len(content):
                # As objects, so that a whole number beside a blank is not written as a float.
                frame = pd.DataFrame(content, dtype=object)
                frame = frame.drop(columns=list(self._sizes), errors="ignore")
                frame = frame.assign(supervised=self._supervised_in(frame), **self._sizes)
                found[name] = ResultTable(name, title + self.sample.warning, frame)
        return found

    def iter_files(self) -> Files:
        yield from record_files(self, self.made)
        yield from super().iter_files()

    def overview(self) -> list[Part]:
        return [self.conclusion, fit_tables.best_scores(self.to_dict()), "\n".join(self.notes)]

    def printed(self) -> list[Part]:
        """Return the conclusion, the held-out scores, the best fits and then the recovery."""
        stored = self.to_dict()
        parts: list[Part] = [fill(self.conclusion, _LINE)]
        if self.comparison_rows:
            parts += fit_tables.held_out_tables(stored, self.sample)
        parts.append(fit_tables.best_scores(stored))
        if self.recovery_rows:
            parts.append(fit_tables.recovery_rates(stored, self.recovery_rows))
        return parts

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain data, in which None stands for undefined."""
        return {
            "sample": str(self.sample),
            "summary": self._summary_rows,
            "orderings": self._ordering_rows,
            "comparison": self.comparison_rows and vars(self.comparison_rows),
            "titles": self.titles,
            "measures": list(self.measures.items()),
            "notes": self.notes,
            "has_random_runs": self.made.has_random_runs,
            "decision": self.task.decision,
            "learners": {x.search.name: x.search.learner.name for x in self.fitted},
            "flat": [x.search.name for x in self.fitted if x.predictions.is_flat],
            "constant": [x.search.name for x in self.fitted if x.is_constant(self.answers)],
        }

    def _supervised_in(self, table: pd.DataFrame) -> list[str]:
        """Return, for each row, the supervised learners that it is about."""
        supervised = [x.search for x in self.fitted if x.search.is_supervised]
        return [
            ", ".join(x.name for x in supervised if x.name in table or {x.name, x.title} & set(row))
            for row in table.filter(_NAMING_LEARNERS).to_numpy().tolist()
        ]

    @property
    def _sizes(self) -> dict[str, int]:
        return {"participants": self.participants, "simulated": self.simulated}

    @property
    def _observed_label(self) -> str:
        if not self.simulated:
            return "Participants"
        return "Human and simulated participants" if self.sample.human else "Simulated participants"
